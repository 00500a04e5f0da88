//! The steps of [`Tracker::update`]. Those that can fail write to the workspace alone.

use std::mem::swap;

use nalgebra::{Point2, Vector2};

use super::Tracker;
use super::model::Pose;
use super::workspace::Workspace;
use crate::appearance::{Alignment, Likeness, Template};
use crate::confidence::{Evidence, Gate};
use crate::filter::value_at;
use crate::sampling::Region;
use crate::{Frame, Result, Status, search};

/// Where the filter and the colour cue put the target, and how strongly.
pub(super) struct Sighting {
    pub target: Region,
    pub peak: f32,
    color_contrast: Option<f32>,
}

/// What a frame showed, not yet learned.
pub(super) struct Observation {
    pub pose: Pose,
    pub gate: Gate,
    likeness: Likeness,
    alignment: Option<Alignment>,
}

impl Tracker {
    /// Where the filter in hand puts the target, in the window around `center`.
    pub(super) fn find_provisional(
        &mut self,
        frame: &Frame,
        center: Point2<f32>,
    ) -> Result<Region> {
        let Workspace { fourier, window, response, color_cue, .. } = &mut self.work;
        let mut target = self.model.pose.target.moved_to(center).touching(frame.bounds());
        // The taper hides what is far from the middle, so a long move earns a second look.
        let looks = if self.config.settings.support_constraint
            && self.model.gate.lost_for < knob!("nolook", 3.0) as u32
        {
            2
        } else {
            1
        };
        for _ in 0..looks {
            window.look(frame, target, fourier)?;
            response.correlate(&self.model.filter, &window.spectrum);
            let offset = response.peak(fourier, None).offset;
            target = window.target_at(offset);
            if offset.norm() < knob!("second", 0.5) * window.grid.target_side() {
                break;
            }
        }
        if let Some(cue) = color_cue {
            cue.read(window.features.patch());
        }
        Ok(target)
    }

    /// Selects among the patches beside the last position, and blends the choice into a copy of B.
    pub(super) fn select_background(
        &mut self,
        frame: &Frame,
        provisional: &Region,
        rate: f32,
    ) -> Result<()> {
        let Workspace { fourier, window, context, response, .. } = &mut self.work;
        context.select(&*self.config.selector, frame, window, response, provisional);
        context.measure(frame, window, fourier, &self.model.background, rate)
    }

    /// Solves for the restored filter, with the anchor and the selected background.
    pub(super) fn solve(&mut self) -> Result<()> {
        let Workspace { fourier, context, solver, filter, .. } = &mut self.work;
        let background = (self.config.settings.background_weight, &context.power[..]);
        solver.solve(fourier, &self.model.statistics, &*self.config.restoration, background, filter)
    }

    /// Where the filter just solved and the colour cue together put the target.
    pub(super) fn find_final(&mut self) -> Sighting {
        let Workspace { fourier, window, filter, response, color_cue, .. } = &mut self.work;
        response.correlate(filter, &window.spectrum);
        let weight = self.config.settings.color_weight * self.model.gate.usual_peak;
        let cue = color_cue.as_mut().zip(self.model.colors.as_ref());
        let cue = cue
            .map(|(cue, colors)| cue.respond(colors, fourier))
            .inspect(|cue| response.add(cue, weight));
        let joint = response.peak(fourier, None);
        let color_contrast = cue.map(|cue| value_at(cue, fourier, joint.offset));
        let peak = joint.height - weight * color_contrast.unwrap_or(0.0);
        Sighting { target: window.target_at(joint.offset), peak, color_contrast }
    }

    /// Takes a close-up of a sighting, for the target's size and angle and for the confidence.
    pub(super) fn examine(&mut self, frame: &Frame, sighting: &Sighting) -> Result<Observation> {
        let (model, close_up, freedom) =
            (&self.model, &mut self.work.close_up, self.config.settings.freedom);
        let Sighting { mut target, peak, color_contrast } = *sighting;
        if self.work.window.grid.offset(&model.pose.target, target.center).norm()
            < knob!("still", 0.0)
            && freedom.size
        {
            target = model.pose.target;
        }
        close_up.take(frame, &target)?;
        let likeness = model.gallery.compare(close_up);
        let gate = model.gate.judge(&Evidence {
            peak,
            likeness: likeness.score,
            first: likeness.first,
            color_contrast,
        });
        self.debug = [
            peak,
            peak / model.gate.usual_peak,
            gate.recognition,
            model.gate.usual_likeness,
            likeness.score,
            likeness.first,
            0.0,
            color_contrast.unwrap_or(0.0),
            0.0,
            0.0,
            target.angle,
            0.0,
        ];
        if gate.status() == Status::Lost {
            let guess = if peak > knob!("follow", 0.15) * gate.usual_peak {
                target.center
            } else {
                model.pose.target.center
            };
            return Ok(Observation {
                pose: model.pose.guessed_at(guess, frame.bounds()),
                gate,
                likeness,
                alignment: None,
            });
        }
        let alignment = (freedom.size || freedom.angle)
            .then(|| model.template.align(close_up, &target, freedom));
        let target = alignment.map_or(target, |alignment| alignment.apply(&target));
        Ok(Observation {
            pose: model.pose.seen_at(&target, frame.bounds()),
            gate,
            likeness,
            alignment,
        })
    }

    /// Keeps this frame's filter and background, and blends in the target.
    pub(super) fn learn(&mut self, observation: &Observation) {
        self.keep_filter();
        self.learn_window(
            self.work.window.offset_of(observation.pose.target.center),
            self.config.settings.learning_rate,
        );
        let (model, close_up) = (&mut self.model, &self.work.close_up);
        if let Some(alignment) = &observation.alignment {
            model.template.learn(close_up, alignment, knob!("arate", 0.015));
        }
        if observation.gate.confidence >= knob!("vconf", 0.5) {
            model.gallery.learn(close_up, observation.likeness);
        }
    }

    /// The part of learning that reads the window, in which the target is `offset` cells from the middle.
    fn learn_window(&mut self, offset: Vector2<f32>, rate: f32) {
        let (model, work) = (&mut self.model, &mut self.work);
        model.statistics.learn(&mut work.fourier, &work.window.spectrum, offset, rate);
        if let Some((cue, colors)) = work.color_cue.as_ref().zip(model.colors.as_mut()) {
            cue.teach(colors, offset, knob!("crate", 0.05).max(rate));
        }
    }

    /// Takes `pose` as the truth about the target that the workspace has just looked at.
    pub(super) fn adopt(&mut self, pose: Pose) {
        let (model, Workspace { fourier, window, response, close_up, .. }) =
            (&mut self.model, &mut self.work);
        response.correlate(&model.filter, &window.spectrum);
        let peak = response.peak(fourier, None);
        let is_known = model.gate.is_promising(peak.height)
            && peak.offset.norm() < window.grid.target_side() / 2.0;
        if is_known {
            // Otherwise the next update would go back to where the model has the target's middle.
            model.statistics.shift(fourier, peak.offset);
            model.filter.shift(fourier, peak.offset);
        }
        model.template = Template::new(close_up);
        model.gallery.add(close_up);
        (model.pose, model.gate, model.tiles_searched) =
            (pose, Gate::new(model.gate.usual_peak), 0);
        self.learn_window(
            Vector2::zeros(),
            if is_known { knob!("known", 0.1) } else { knob!("unknown", 0.5) },
        );
    }

    pub(super) fn keep_filter(&mut self) {
        swap(&mut self.model.filter, &mut self.work.filter);
        swap(&mut self.model.background, &mut self.work.context.power);
    }

    /// The tiles to search on this frame.
    pub(super) fn search_effort(&self) -> u32 {
        match self.model.gate.status() {
            _ if !self.config.settings.redetection => 0,
            Status::Tracking => 0,
            Status::Uncertain => knob!("utiles", 0.0) as u32,
            Status::Lost => 2,
        }
    }

    /// Searches the next tiles, and returns a place that is more like the target than the box is.
    pub(super) fn search(&mut self, frame: &Frame) -> Result<Option<Point2<f32>>> {
        let turns = 0..self.search_effort();
        let (model, Workspace { fourier, window, response, close_up, .. }) =
            (&self.model, &mut self.work);
        let Pose { target, last_seen, .. } = model.pose;
        let step = window.grid.window(&target).size * knob!("tstep", 0.6);
        let mut best: Option<(f32, Region)> = None;
        for turn in turns {
            let tile = search::tile(
                model.tiles_searched.wrapping_add(turn),
                last_seen,
                step,
                frame.bounds(),
            );
            window.scan(frame, target.moved_to(tile), fourier)?;
            response.correlate(&model.filter, &window.spectrum);
            let peak =
                response.peak(fourier, Some(window.grid.area(window.offset_of(target.center))));
            if model.gate.is_promising(peak.height)
                && best.is_none_or(|(height, _)| peak.height > height)
            {
                best = Some((peak.height, window.target_at(peak.offset)));
            }
        }
        let Some((_, candidate)) = best else { return Ok(None) };
        close_up.take(frame, &candidate)?;
        Ok(model
            .gate
            .is_convincing(model.gallery.compare(close_up).score)
            .then_some(candidate.center))
    }
}
