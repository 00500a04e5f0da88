//! The evidence from a candidate's position: how far it is, and what else is known to be there.

use nalgebra::Point2;

use super::verify::{Answer, Verified};
use super::{Scene, Stages};
use crate::distractors::Distractors;
use crate::lifecycle::{Candidate, Candidates};
use crate::network::APART;

/// No answer of the network outweighs this.
const RULED_OUT: f32 = 40.0;

impl Stages {
    /// The frame's candidates, by their appearance and their position together. The tracked box was `expected` at a
    /// point.
    pub(super) fn weigh(
        &self,
        scene: Scene,
        verified: &Verified,
        expected: Point2<f32>,
        distractors: &Distractors,
    ) -> Candidates {
        let expected = self.refiner.outline.around(&self.motion.target.moved_to(expected)).center;
        let others =
            verified.rival().map(|rival| self.unexamined(rival)).into_iter().chain(verified.found);
        let challengers = others.map(|other| self.as_challenger(other, scene, distractors));
        let is_look_alike = |(answer, rival): (&Answer, Candidate)| {
            distractors.is_look_alike(rival.log_odds, answer.suggestion.log_odds)
        };
        let own = self.in_context(verified.own, scene, expected, distractors);
        Candidates {
            own: Candidate { log_odds: self.association.discounted(own.log_odds), ..own },
            challenger: challengers.max_by(|a, b| a.log_odds.total_cmp(&b.log_odds)),
            has_look_alike: verified
                .answer
                .as_ref()
                .zip(verified.rival())
                .is_some_and(is_look_alike),
        }
    }

    /// Whatever else scores well while the target `is_held` is a distractor. While the target is lost, the
    /// known ones are followed further.
    pub(super) fn watch_distractors(
        &self,
        scene: Scene,
        is_held: bool,
        verified: &Verified,
        distractors: &mut Distractors,
    ) {
        let (own, home) = (verified.own, self.home(scene).center);
        let seen = verified.rival().into_iter().chain(verified.found).chain([own]);
        for Candidate { target, log_odds } in seen {
            if is_held && own.target.offset_of(target.center).amax() > APART {
                distractors.add(&target, log_odds);
            } else if self.lifecycle.is_lost() && distractors.explains(&target, home) {
                distractors.follow(&target, log_odds);
            }
        }
    }

    /// With the penalties for being outside the frame, on a distractor, or on a surer target's object.
    fn in_context(
        &self,
        Candidate { target, log_odds }: Candidate,
        scene: Scene,
        expected: Point2<f32>,
        distractors: &Distractors,
    ) -> Candidate {
        let penalty = self.verifier.visibility_penalty(target.visibility(scene.frame.bounds()))
            + distractors.params.penalty * f32::from(distractors.explains(&target, expected))
            + RULED_OUT * f32::from(scene.is_claimed(&target));
        Candidate { target, log_odds: log_odds - penalty }
    }

    /// A challenger also pays for its distance, for a low score, and for being on any other object.
    fn as_challenger(
        &self,
        other: Candidate,
        scene: Scene,
        distractors: &Distractors,
    ) -> Candidate {
        let home = self.home(scene);
        let Candidate { target, log_odds } =
            self.in_context(other, scene, home.center, distractors);
        let distance = (target.center - home.center).norm() / home.side();
        let frames = self.lifecycle.searched_for();
        let for_motion = self.verifier.motion_penalty(distance, frames, distractors.ambiguity);
        let for_score = self.verifier.shortfall_penalty(other.log_odds);
        let for_object = RULED_OUT * f32::from(scene.has_other_at(&target));
        Candidate { target, log_odds: log_odds - for_motion - for_object - for_score }
    }
}
