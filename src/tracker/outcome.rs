//! What a decision does to the box, and how the box is reported.

use nalgebra::Vector2;

use super::propose::Proposal;
use super::verify::Verified;
use super::{Scene, Stages};
use crate::dcf::Detection;
use crate::distractors::Distractors;
use crate::lifecycle::{Action, Lifecycle};
use crate::motion::{Measurement, Motion};
use crate::redetect::Lead;
use crate::refine::{Outline, Refinement};
use crate::schedule::Schedule;
use crate::{Estimate, RotatedBox, Status};

/// The small part of the stages, as it will be after a frame.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub lifecycle: Lifecycle,
    pub motion: Motion,
    pub outline: Outline,
    pub schedule: Schedule,
    pub distractors: Distractors,
    /// The place that a search verified.
    pub lead: Option<Lead>,
}

/// How the box got there.
#[expect(clippy::large_enum_variant, reason = "an update may not allocate")]
pub(super) enum Way<'s> {
    Followed(Observation<'s>),
    /// By the alignment alone.
    Shortcut,
    Coasted,
    Jumped,
}

/// What there is to learn from a frame. Its larger parts are borrowed from the scratch memory.
pub(super) struct Observation<'s> {
    pub proposal: Proposal<'s>,
    pub verified: Verified<'s>,
    pub refinement: Refinement<'s>,
}

impl Stages {
    /// The state after this frame, and what the box is to do.
    pub(super) fn decide(
        &self,
        scene: Scene,
        proposal: &Proposal,
        verified: &Verified,
    ) -> (Outcome, Action) {
        let before = if scene.hint.is_some() { self.lifecycle.take_hint() } else { self.lifecycle };
        let mut outcome = Outcome { schedule: verified.schedule, ..self.carried_over(scene) };
        let candidates = self.weigh(scene, verified, proposal.expected, &outcome.distractors);
        let (after, action) = before.decide(candidates);
        let is_held = action == Action::Follow && !before.is_searching() && !after.is_searching();
        self.watch_distractors(scene, is_held, verified, &mut outcome.distractors);
        (Outcome { lifecycle: after, ..outcome }, action)
    }

    /// Moves the box of an `outcome` that has the new state already.
    pub(super) fn act<'s>(
        &self,
        action: Action,
        scene: Scene,
        outcome: Outcome,
        proposal: Proposal<'s>,
        verified: Verified<'s>,
    ) -> (Outcome, Way<'s>) {
        let (lifecycle, bounds) = (outcome.lifecycle, scene.frame.bounds());
        match action {
            Action::Follow => {
                // During a crossing, the network's box may span both look-alikes.
                let answer = verified.answer.as_ref().filter(|_| !lifecycle.is_crossing());
                let suggestion = answer.map(|answer| answer.suggestion);
                let refinement =
                    self.refiner.refine(proposal.aligned, suggestion, lifecycle.confidence());
                let motion = self.moved_to(&refinement, &lifecycle, scene);
                let outcome = Outcome { motion, outline: refinement.fusion.outline, ..outcome };
                (outcome, Way::Followed(Observation { proposal, verified, refinement }))
            }
            Action::Coast => {
                let Detection { target, peak } = proposal.detection;
                let is_free = !scene.has_other_at(&verified.own.target);
                let guess =
                    (target.center, if is_free { self.verifier.relative(peak) } else { 0.0 });
                let motion = self.motion.guessed_at(guess, self.mode(), scene.camera, bounds);
                (Outcome { motion, ..outcome }, Way::Coasted)
            }
            Action::Jump(target) => {
                let motion = self.motion.placed_at(&target, bounds);
                let schedule = Schedule::new(self.schedule.params);
                (Outcome { motion, outline: Outline::default(), schedule, ..outcome }, Way::Jumped)
            }
        }
    }

    /// The motion of a box that was followed.
    fn moved_to(&self, refinement: &Refinement, lifecycle: &Lifecycle, scene: Scene) -> Motion {
        let (Refinement { target, aligned, fusion }, bounds) = (refinement, scene.frame.bounds());
        if scene.hint.is_some() {
            return self.motion.placed_at(target, bounds);
        }
        let seen = Measurement {
            target: *target,
            misfit: aligned.alignment.misfit,
            is_sure: lifecycle.is_clear(),
        };
        let motion = self.motion.seen_at(&seen, self.mode(), scene.camera, bounds);
        let step = fusion.outline.around(&motion.target).center - self.outlined().center;
        let is_return = self.lifecycle.is_lost();
        Motion {
            velocity: if is_return { Vector2::zeros() } else { self.motion.per_interval(step) },
            ..motion
        }
    }

    /// One frame later, before anything has been seen in it.
    pub(super) fn carried_over(&self, scene: Scene) -> Outcome {
        let distractors = self.distractors.predicted(scene.camera, scene.frame.bounds());
        Outcome { schedule: self.schedule.waited(), distractors, ..self.outcome() }
    }

    /// As things stand.
    pub(super) fn outcome(&self) -> Outcome {
        let Self { lifecycle, motion, schedule, distractors, .. } = *self;
        Outcome {
            lifecycle,
            motion,
            outline: self.refiner.outline,
            schedule,
            distractors,
            lead: None,
        }
    }

    /// The box that the caller sees.
    pub(super) fn reported_box(&self) -> RotatedBox {
        reported_box(&self.motion, &self.refiner.outline)
    }

    pub(super) fn report(&self, Outcome { lifecycle, motion, outline, .. }: &Outcome) -> Estimate {
        let rotated_box = reported_box(motion, outline);
        // A turn would change the sides of the upright box.
        let angle = if self.refiner.params.follows_size { rotated_box.angle } else { 0.0 };
        let confidence = lifecycle.confidence();
        Estimate {
            bbox: RotatedBox { angle, ..rotated_box }.bbox(),
            confidence,
            status: Status::of(confidence),
            rotated_box,
            velocity: motion.velocity,
            is_corrected: false,
        }
    }
}

/// With its angle from −π to π.
fn reported_box(motion: &Motion, outline: &Outline) -> RotatedBox {
    let (sin, cos) = motion.target.angle.sin_cos();
    RotatedBox {
        angle: sin.atan2(cos),
        ..outline.around(&motion.target).scaled(motion.reported_share)
    }
}
