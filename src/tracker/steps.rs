//! The steps by which a frame is observed. They write to the workspace alone.

use nalgebra::Point2;

use super::Tracker;
use super::pose::Pose;
use super::workspace::Workspace;
use crate::appearance::{Alignment, Likeness};
use crate::confidence::{Evidence, Gate};
use crate::filter::value_at;
use crate::sampling::Region;
use crate::{BoundingBox, Frame, Result, Status};

/// The taper hides what is far from the window's middle, so a move of more than this many target
/// sides earns a second look.
const LONG_MOVE: f32 = 0.5;
/// A move of fewer cells than this is within the filter's own bias, and is left to the alignment.
const SHORT_MOVE: f32 = 0.08;
/// The share of the box that must be in the frame for the gallery to learn. Past the frame's edge a
/// close-up shows smears, by which nothing should be recognised.
const WHOLLY_VISIBLE: f32 = 0.9;

/// Where the filter and the colour cue put the target, and how strongly.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    pub target: Region,
    /// The height of the joint response.
    pub score: f32,
    /// The filter's part of it.
    pub peak: f32,
    color_contrast: Option<f32>,
}

/// What a frame showed.
pub(super) struct Observation {
    pub pose: Pose,
    pub gate: Gate,
    /// None if the target is lost.
    pub lesson: Option<Lesson>,
}

impl Observation {
    /// For a place that a search or a hint gave: the way there is no motion of the target's.
    pub fn after_jump(self) -> Self {
        Self { pose: self.pose.at_rest(), ..self }
    }
}

/// How to learn from the close-up in the workspace.
pub(super) struct Lesson {
    pub alignment: Alignment,
    /// Its likeness, if it is sure enough for the gallery.
    pub trusted: Option<Likeness>,
}

impl Tracker {
    /// Where the filter in hand puts the target, in the window around `expected`.
    pub(super) fn find_provisional(
        &mut self,
        frame: &Frame,
        expected: Point2<f32>,
    ) -> Result<Region> {
        // During a search, the time for a second look goes to the tiles.
        let looks = if self.is_searching() { 1 } else { 2 };
        let Workspace { fourier, window, response, .. } = &mut self.work;
        let mut target = self.model.pose.target.moved_to(expected).touching(frame.bounds());

        for _ in 0..looks {
            window.look(frame, target, fourier)?;
            response.correlate(&self.model.filter, &window.spectrum);
            let offset = response.peak(fourier, None).offset;
            target = window.target_at(offset);
            if offset.norm() < LONG_MOVE * window.grid.target_side() {
                break;
            }
        }
        self.work.read_colors();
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
        self.work.response.correlate(&self.work.filter, &self.work.window.spectrum);
        self.sight(None)
    }

    /// The confidence in a sighting and, unless that is too low, the exact place, size and angle.
    pub(super) fn examine(&mut self, frame: &Frame, mut sighting: Sighting) -> Result<Observation> {
        let last = self.model.pose;
        if self.work.window.grid.offset(&last.target, sighting.target.center).norm() < SHORT_MOVE {
            sighting.target = last.target;
        }
        let (evidence, likeness) = self.inspect(frame, &sighting)?;
        let gate = self.model.gate.judge(&evidence);
        if gate.status() == Status::Lost {
            let strength = gate.strength(sighting.peak);
            let pose = last.at_rest().guessed_at(sighting.target.center, strength, frame.bounds());
            return Ok(Observation { pose, gate, lesson: None });
        }
        let (template, freedom) = (&self.model.template, self.config.settings.freedom);
        let alignment =
            template.align(&self.work.close_up, &sighting.target, freedom, gate.confidence);
        let pose = last.seen_at(&alignment.apply(&sighting.target), frame.bounds());
        let is_trusted = gate.status() == Status::Tracking && evidence.visibility > WHOLLY_VISIBLE;
        let lesson = Lesson { alignment, trusted: is_trusted.then_some(likeness) };
        Ok(Observation { pose, gate, lesson: Some(lesson) })
    }

    /// Adds the colour cue to the filter's response, and finds the peak outside `avoided`.
    pub(super) fn sight(&mut self, avoided: Option<BoundingBox>) -> Sighting {
        let Workspace { fourier, window, response, color_cue, .. } = &mut self.work;
        let weight = self.config.settings.color_weight * self.model.gate.usual.peak;
        let cue = color_cue.as_mut().zip(self.model.colors.as_ref());
        let cue = cue.map(|(cue, colors)| cue.respond(colors, fourier));
        if let Some(cue) = cue {
            response.add(cue, weight);
        }
        let joint = response.peak(fourier, avoided);
        let color_contrast = cue.map(|cue| value_at(cue, fourier, joint.offset));
        let peak = joint.height - weight * color_contrast.unwrap_or(0.0);
        Sighting {
            target: window.target_at(joint.offset),
            score: joint.height,
            peak,
            color_contrast,
        }
    }

    /// Takes a close-up of a sighting, and compares it with the gallery.
    pub(super) fn inspect(
        &mut self,
        frame: &Frame,
        sighting: &Sighting,
    ) -> Result<(Evidence, Likeness)> {
        let Sighting { target, peak, color_contrast, .. } = *sighting;
        self.work.close_up.take(frame, &target)?;
        let likeness = self.model.gallery.compare(&self.work.close_up);
        let visibility = target.visibility(frame.bounds());
        Ok((Evidence { peak, likeness: likeness.score, color_contrast, visibility }, likeness))
    }
}
