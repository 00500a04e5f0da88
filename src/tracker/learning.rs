//! The only steps that change the model. None of them can fail.

use std::mem::swap;

use nalgebra::Vector2;

use super::Tracker;
use super::pose::Pose;
use super::steps::Observation;
use super::workspace::Workspace;

/// Colours say nothing of position within the box, so they may be learned faster than the filter.
const COLOR_RATE: f32 = 0.05;
/// The learning rates for a corrected box whose content the filter knows, and for one that it does
/// not.
const CORRECTION_RATES: (f32, f32) = (0.1, 0.5);
/// The share of its usual peak at which the filter knows a corrected box's content.
const KNOWN: f32 = 0.5;

impl Tracker {
    /// Goes on from an observation and, unless the target is lost, blends in what it showed.
    pub(super) fn accept(&mut self, observation: Observation) {
        let Observation { pose, gate, lesson } = observation;
        (self.model.pose, self.model.gate) = (pose, gate);
        let Some(lesson) = lesson else { return };
        self.keep_filter();
        let offset = self.work.window.offset_of(pose.target.center);
        self.learn_window(offset, self.config.settings.learning_rate);
        self.model.template.learn(&self.work.close_up, &lesson.alignment);
        if let Some(likeness) = lesson.trusted {
            self.model.gallery.learn(&self.work.close_up, likeness);
        }
    }

    /// Takes `pose` as the truth about the target that the workspace has just looked at.
    pub(super) fn adopt(&mut self, pose: Pose) {
        let (model, Workspace { fourier, window, response, close_up, .. }) =
            (&mut self.model, &mut self.work);
        response.correlate(&model.filter, &window.spectrum);
        let peak = response.peak(fourier, None);
        let is_in_box = peak.offset.norm() < window.grid.target_side() / 2.0;
        let is_known = is_in_box && model.gate.strength(peak.height) > KNOWN;
        if is_known {
            // Otherwise the next update would go back to where the model has the target's middle.
            model.statistics.shift(fourier, peak.offset);
            model.filter.shift(fourier, peak.offset);
        }
        model.template.reset(close_up);
        model.gallery.add(close_up);
        (model.pose, model.gate, model.search_turn) = (pose, model.gate.assured(), 0);
        let (known, unknown) = CORRECTION_RATES;
        self.learn_window(Vector2::zeros(), if is_known { known } else { unknown });
    }

    /// Keeps the filter that was just solved, and the background that it was solved with.
    pub(super) fn keep_filter(&mut self) {
        swap(&mut self.model.filter, &mut self.work.filter);
        swap(&mut self.model.background, &mut self.work.context.power);
    }

    /// Blends in the window, in which the target is `offset` cells from the middle.
    fn learn_window(&mut self, offset: Vector2<f32>, rate: f32) {
        let (model, work) = (&mut self.model, &mut self.work);
        model.statistics.learn(&mut work.fourier, &work.window.spectrum, offset, rate);
        if let Some((cue, colors)) = work.color_cue.as_ref().zip(model.colors.as_mut()) {
            cue.teach(colors, offset, COLOR_RATE.max(rate));
        }
    }
}
