//! From places to candidates: each one's exact box, and the log-odds that it is the target by its appearance.

use nalgebra::Vector2;

use super::propose::Proposal;
use super::{Buffers, Scene, Scratch, Stages};
use crate::dcf::Detection;
use crate::fft::Fft;
use crate::lifecycle::Candidate;
use crate::network::{self, Crop, Extent, Network, Peak};
use crate::refine::{Alignment, Suggestion};
use crate::schedule::{Schedule, Situation};
use crate::verifier::Readings;
use crate::{Frame, Result, RotatedBox};

/// What the verifier made of the filter's proposal.
pub(super) struct Verified<'s> {
    pub own: Candidate,
    /// The place that a search turned up.
    pub found: Option<Candidate>,
    pub readings: Readings,
    /// If the network was asked.
    pub answer: Option<Answer<'s>>,
    /// As it is after this frame.
    pub schedule: Schedule,
}

pub(super) struct Answer<'s> {
    pub crop: &'s Crop,
    pub suggestion: Suggestion,
    /// The network's second peak.
    rival: Option<Candidate>,
}

impl Verified<'_> {
    pub fn rival(&self) -> Option<Candidate> {
        self.answer.as_ref()?.rival
    }
}

impl Stages {
    /// The filter's proposal. A search may have `found` another place.
    pub(super) fn verify_own<'s>(
        &self,
        scene: Scene,
        proposal: &Proposal,
        found: Option<Candidate>,
        crop: Option<&'s mut Crop>,
    ) -> Verified<'s> {
        let Self { verifier, schedule, refiner, lifecycle, .. } = self;
        let readings = self.readings(proposal.detection.peak, &proposal.aligned.alignment);
        let target = refiner.outline.around(&proposal.aligned.target);
        let situation = Situation {
            is_clear: lifecycle.is_clear(),
            is_lost: lifecycle.is_lost(),
            support: verifier.support(&readings),
            rigidity: refiner.rigidity(&proposal.aligned),
            second_peak: proposal.second_peak,
        };
        // Before the box jumps to another place, the network is asked about the old one again.
        let is_challenged = found.is_some_and(|found| found.log_odds > lifecycle.belief.max(0.0));
        let standing =
            schedule.standing_answer(situation).filter(|_| scene.hint.is_none() && !is_challenged);
        let asked = self.network().zip(crop).filter(|_| standing.is_none());
        let answer = asked.map(|(network, crop)| self.ask(network, scene.frame, &target, crop));
        let fresh = answer.as_ref().map(|answer| answer.suggestion.log_odds);
        let own = Candidate { target, log_odds: verifier.log_odds(&readings, fresh.or(standing)) };
        let schedule =
            fresh.map_or(schedule.waited(), |fresh| schedule.answered(fresh, situation.support));
        Verified { own, found, readings, answer, schedule }
    }

    fn ask<'s>(
        &self,
        network: &Network,
        frame: &Frame,
        target: &RotatedBox,
        crop: &'s mut Crop,
    ) -> Answer<'s> {
        let scores = network.predict(crop.sample(frame, target));
        let own = scores.peak_within(network::SAME_PLACE);
        let rival = scores.peak_apart_from(&own).map(|peak| self.candidate_at(peak, target));
        let surroundings = target.scaled(Vector2::repeat(Extent::Wide.context())).bbox();
        let in_frame = surroundings.intersection_area(&frame.bounds()) / surroundings.area();
        let Candidate { target, log_odds } = self.candidate_at(own, target);
        Answer { crop, suggestion: Suggestion { target, log_odds, in_frame }, rival }
    }

    /// The best candidate around a rough `place`.
    pub(super) fn verify_near(
        &self,
        frame: &Frame,
        place: RotatedBox,
        fft: &mut Fft,
        buffers: &mut Buffers,
        mut crop: Option<&mut Crop>,
    ) -> Result<Candidate> {
        const NOTICEABLE_TURN: f32 = 0.3;
        let first = self.examine(frame, place, fft, buffers, crop.as_deref_mut())?;
        // The network and the filter saw the target at the wrong angle, so they look again.
        let has_turned = (first.target.angle - place.angle).abs() > NOTICEABLE_TURN;
        if has_turned { self.examine(frame, first.target, fft, buffers, crop) } else { Ok(first) }
    }

    /// What is seen at a box that a detector or a caller gave. If it `may_have_moved`, the best place around
    /// it counts. The scratch memory `is_described` if it holds that very place already.
    pub(super) fn verify_box(
        &self,
        frame: &Frame,
        place: RotatedBox,
        may_have_moved: bool,
        is_described: bool,
        Scratch { fft, buffers, crop, .. }: &mut Scratch,
    ) -> Result<Candidate> {
        let Some((network, crop)) = self.network().zip(crop.as_mut()) else {
            return self.verify_near(frame, place, fft, buffers, None);
        };
        let reach = if may_have_moved { network::NEARBY } else { network::SAME_PLACE };
        let scores = network.predict(if is_described { crop } else { crop.sample(frame, &place) });
        let seen = self.candidate_at(scores.peak_within(reach), &place);
        let target = RotatedBox { angle: self.motion.target.angle, ..seen.target };
        let (_, alignment) = self.refiner.align_once(frame, &target, &mut buffers.patch)?;
        // The filter is not asked, so its peak counts as usual.
        let readings = self.readings(self.verifier.usual_peak, &alignment);
        Ok(Candidate { log_odds: self.verifier.log_odds(&readings, Some(seen.log_odds)), ..seen })
    }

    /// The network finds the place if there is one, and the filter if there is not.
    fn examine(
        &self,
        frame: &Frame,
        place: RotatedBox,
        fft: &mut Fft,
        buffers: &mut Buffers,
        crop: Option<&mut Crop>,
    ) -> Result<Candidate> {
        /// From this rigidity on, the alignment's box is better than the network's.
        const RIGID: f32 = 0.5;
        let Self { verifier, refiner, .. } = self;
        let size = if refiner.params.follows_size { place.size } else { self.outlined().size };
        let place = RotatedBox { size, ..place }.touching(frame.bounds());
        let seen = self.network().zip(crop).map(|(network, crop)| {
            self.candidate_at(network.predict(crop.sample(frame, &place)).peak(), &place)
        });
        let is_unlikely = |seen: &Candidate| seen.log_odds < verifier.params.min_promising_log_odds;
        if let Some(seen) = seen.filter(is_unlikely) {
            return Ok(self.unexamined(seen));
        }
        let place = seen.map_or(place, |seen| seen.target);
        let Detection { target: detected, peak } = self.evaluate(frame, place, fft, buffers)?;
        let is_there = place.offset_of(detected.center).amax() < network::SAME_PLACE;
        let is_known = verifier.relative(peak) > self.dcf.params.known_peak;
        let start = if seen.is_none() || is_there && is_known { detected } else { place };
        let aligned = refiner.align_anew(frame, start, &mut buffers.patch)?;
        let readings =
            self.readings(if seen.is_none() || is_there { peak } else { 0.0 }, &aligned.alignment);
        let is_exact = seen.is_none() || refiner.rigidity(&aligned) > RIGID;
        Ok(Candidate {
            target: if is_exact { aligned.alignment.apply(&aligned.target, 1.0) } else { place },
            log_odds: verifier.log_odds(&readings, seen.map(|seen| seen.log_odds)),
        })
    }

    fn candidate_at(&self, peak: Peak, around: &RotatedBox) -> Candidate {
        let follows_size = self.refiner.params.follows_size;
        let size = if follows_size { peak.target.size } else { self.outlined().size };
        Candidate {
            target: RotatedBox { size, angle: around.angle, ..peak.target }.within_limits(),
            log_odds: self.verifier.with_quality(peak.log_odds, peak.quality),
        }
    }

    /// Unless it is turned off, or has no templates yet.
    pub(super) fn network(&self) -> Option<&Network> {
        self.network.as_ref().filter(|_| !self.awaits_initial_template)
    }

    /// For a place that only the network has looked at.
    pub(super) fn unexamined(&self, seen: Candidate) -> Candidate {
        Candidate {
            log_odds: self.verifier.unexamined(seen.log_odds, self.refiner.usual_misfit),
            ..seen
        }
    }

    fn readings(&self, peak: f32, alignment: &Alignment) -> Readings {
        let (misfit, initial_similarity) = (alignment.misfit, alignment.initial_similarity);
        Readings { peak, misfit, usual_misfit: self.refiner.usual_misfit, initial_similarity }
    }
}
