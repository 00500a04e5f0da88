//! The life of a target: its states, and every transition between them. Nothing here sees a pixel.
//!
//! The *belief* is the running log-odds that the tracked box is on the target. The confidence is a logistic
//! function of the belief, and the [`Status`] that a user sees comes from the confidence alone. A
//! *challenger* is another place where the target may be.
//!
//! In each frame, [`Lifecycle::decide`] updates the belief and takes the first transition that applies:
//!
//! | Transition | When | To |
//! |---|---|---|
//! | `relocate` | A challenger has gathered enough evidence | `Tracked`, at the challenger |
//! | `suspect` | The box is in doubt, and a challenger has some evidence | `Tentative` |
//! | `lose` | The status is `Lost` | `Lost` |
//! | `doubt` | The belief is low, and no crossing explains that | `Doubtful` |
//! | `meet_look_alike` | The state is `Tracked` or `Crossing`, and a look-alike is beside the box | `Crossing` |
//! | `follow` | Otherwise | `Tracked`, once any crossing has timed out |
//!
//! The caller can step in from any state. A correction or a matched detection leads to `Tracked`, by
//! `correct` or `relocate`. A late box that is elsewhere leads to `Lost`, by `refute`.
//!
//! | State | The box | The search | What is learned |
//! |---|---|---|---|
//! | `Tracked` | Follows the filter | Only for distractors | The appearance, and the templates if the status is `Tracking` |
//! | `Crossing` | Follows the filter, with a strong prior on its trajectory | None | The appearance |
//! | `Doubtful` | Follows the filter | The whole frame | The appearance, more slowly as the confidence falls |
//! | `Lost` | Coasts on its trajectory | The whole frame | Nothing |
//! | `Tentative` | As in `Lost` if the status is `Lost`, and otherwise as in `Doubtful` | Only the challenger | Likewise |
//!
//! The *appearance* is the correlation filter, the colour histograms and the alignment's running template.
//! The *templates* are the network's online template and the search's sketch.

#[cfg(test)]
mod tests;

use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::simd::{ramp, sigmoid};
use crate::{BoundingBox, RotatedBox, Status};

parameters! {
    struct Params {
        /// The share of the belief that carries over to the next frame. A larger share survives one bad
        /// frame better, and notices a loss later.
        memory: f32 = 0.5,
        /// The belief is never more than this above a frame's log-odds, so that a plain loss shows at once.
        max_lag: f32 = 2.0,
        /// The least and the most belief, so that it can change quickly after a long run either way.
        belief_limits: (f32, f32) = (-7.0, 8.0),
        /// The slope and the offset that turn the belief into the logit of an IoU above 0.5.
        calibration_slope: f32 = 0.48,
        calibration_offset: f32 = 0.35,
        /// The confidences at which nothing is learned from the box, and at which it is learned in full.
        learning_confidences: (f32, f32) = (0.1, 0.5),
        /// Under this belief the frame is searched. A higher one finds a better place sooner, and takes time.
        min_tracked_belief: f32 = 0.5,
        /// A challenger gains evidence only by what it scores above these log-odds.
        min_log_odds: f32 = -1.2,
        /// The evidence that a new challenger starts with. Its first box is rough, and so scores low.
        initial_evidence: f32 = 0.5,
        /// The evidence at which the box jumps to the challenger.
        confirming_evidence: f32 = 3.2,
        /// The frames that a crossing lasts after the look-alike was last seen.
        crossing_frames: u32 = 18,
    }
}

/// The belief in a box that the caller gave, whose confidence rounds to 1.
pub(crate) const CERTAIN: f32 = 40.0;

impl Params {
    /// The chance of an IoU above 0.5, at this belief.
    pub fn confidence_at(&self, belief: f32) -> f32 {
        sigmoid(self.calibration_slope * belief + self.calibration_offset)
    }

    /// Undoes [`confidence_at`](Self::confidence_at).
    #[cfg(feature = "serde")]
    pub fn belief_at(&self, confidence: f32) -> f32 {
        let logit = (confidence / (1.0 - confidence)).ln();
        ((logit - self.calibration_offset) / self.calibration_slope).clamp(-CERTAIN, CERTAIN)
    }
}

/// A place where the target may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub target: RotatedBox,
    /// The log-odds that it is the target, by its appearance and its position.
    pub log_odds: f32,
}

/// What one frame showed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidates {
    /// The tracked box, where the filter put it in this frame.
    pub own: Candidate,
    /// The best other place: the network's second peak, or what a search found.
    pub challenger: Option<Candidate>,
    /// Whether something beside the box scores nearly as well as the box does.
    pub has_look_alike: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Tracked,
    /// A look-alike is so near that only their motion tells the two apart.
    Crossing {
        frames_left: u32,
    },
    /// The box may be wrong, so the frame is searched for a better place.
    Doubtful {
        frames: u32,
    },
    Lost {
        frames: u32,
    },
    /// Doubtful or lost, while evidence is adding up for another place, as in Wald's sequential test.
    Tentative {
        frames: u32,
        place: RotatedBox,
        evidence: f32,
    },
}

/// What the box does in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    Follow,
    Coast,
    Jump(RotatedBox),
}

/// Each transition returns a new value, so a decision can be made without being kept.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lifecycle {
    pub params: Params,
    pub state: State,
    /// The running log-odds of the box being on the target.
    pub belief: f32,
}

impl Lifecycle {
    /// For a box that the caller gave.
    pub fn new(params: Params) -> Self {
        Self { params, state: State::Tracked, belief: CERTAIN }
    }

    /// The state after a frame, and what the box does in it.
    pub fn decide(
        self,
        Candidates { own, challenger, has_look_alike }: Candidates,
    ) -> (Self, Action) {
        let now = self.having_seen(&own);
        let challenge =
            challenger.map(|challenger| (challenger, now.evidence_for(&challenger, &own)));
        let has_look_alike = has_look_alike && !self.is_searching();
        // A target that overlaps its look-alike scores low for that reason alone.
        let is_crossing = has_look_alike || self.is_crossing();
        let is_doubted =
            now.is_lost() || now.belief < self.params.min_tracked_belief && !is_crossing;
        let next = match challenge {
            Some((challenger, evidence)) if evidence >= self.params.confirming_evidence => {
                return (now.relocate(&challenger), Action::Jump(challenger.target));
            }
            Some((challenger, evidence)) if is_doubted && evidence > 0.0 => {
                now.suspect(challenger.target, evidence)
            }
            _ if now.is_lost() => now.lose(),
            _ if is_doubted => now.doubt(),
            _ if has_look_alike => now.meet_look_alike(),
            _ => now.follow(),
        };
        (next, if next.is_lost() { Action::Coast } else { Action::Follow })
    }

    fn follow(self) -> Self {
        match self.state {
            State::Crossing { frames_left: left @ 2.. } => {
                self.entering(State::Crossing { frames_left: left - 1 })
            }
            _ => self.entering(State::Tracked),
        }
    }

    fn meet_look_alike(self) -> Self {
        self.entering(State::Crossing { frames_left: self.params.crossing_frames })
    }

    fn doubt(self) -> Self {
        self.entering(State::Doubtful { frames: self.searched_for().saturating_add(1) })
    }

    fn lose(self) -> Self {
        self.entering(State::Lost { frames: self.searched_for().saturating_add(1) })
    }

    fn suspect(self, place: RotatedBox, evidence: f32) -> Self {
        self.entering(State::Tentative {
            frames: self.searched_for().saturating_add(1),
            place,
            evidence,
        })
    }

    /// The box moves to a candidate that a search or a detector has confirmed. The belief is then at least 0.
    pub fn relocate(self, candidate: &Candidate) -> Self {
        self.entering(State::Tracked).believing(candidate.log_odds.max(0.0))
    }

    /// The caller says where to look, so the evidence against the old place is dropped.
    pub fn take_hint(self) -> Self {
        self.believing(self.belief.max(0.0))
    }

    /// The caller says that the box is on something else.
    pub fn refute(self) -> Self {
        self.believing(f32::NEG_INFINITY).lose()
    }

    pub fn correct(self) -> Self {
        Self::new(self.params)
    }

    fn having_seen(self, own: &Candidate) -> Self {
        let Params { memory, max_lag, belief_limits: (_, most), .. } = self.params;
        self.believing(
            own.log_odds + (memory * (self.belief.min(most) - own.log_odds)).min(max_lag),
        )
    }

    /// The challenger's evidence so far. In each frame it gains what it scores above the tracked box.
    fn evidence_for(&self, challenger: &Candidate, own: &Candidate) -> f32 {
        /// Within this many box sides of the last one, a challenger is the same object.
        const SAME_CHALLENGER: f32 = 1.5;
        let so_far = match self.state {
            State::Tentative { place, evidence, .. }
                if place.offset_of(challenger.target.center).amax() < SAME_CHALLENGER =>
            {
                evidence
            }
            _ => self.params.initial_evidence,
        };
        so_far + challenger.log_odds - self.belief.max(own.log_odds).max(self.params.min_log_odds)
    }

    fn entering(self, state: State) -> Self {
        Self { state, ..self }
    }

    fn believing(self, log_odds: f32) -> Self {
        let (least, most) = self.params.belief_limits;
        Self { belief: log_odds.clamp(least, most), ..self }
    }

    pub fn confidence(&self) -> f32 {
        self.params.confidence_at(self.belief)
    }

    /// The share of their usual rates at which the stages learn from the box.
    pub fn learning_gain(&self) -> f32 {
        ramp(self.confidence(), self.params.learning_confidences)
    }

    pub fn status(&self) -> Status {
        Status::of(self.confidence())
    }

    pub fn is_crossing(&self) -> bool {
        matches!(self.state, State::Crossing { .. })
    }

    pub fn is_lost(&self) -> bool {
        self.status() == Status::Lost
    }

    pub fn is_searching(&self) -> bool {
        self.searched_for() > 0
    }

    /// The frames for which the box has been in doubt, or 0.
    pub fn searched_for(&self) -> u32 {
        match self.state {
            State::Tracked | State::Crossing { .. } => 0,
            State::Doubtful { frames }
            | State::Lost { frames }
            | State::Tentative { frames, .. } => frames,
        }
    }

    /// Whether the box surely shows the target and no look-alike, so that it may become a template.
    pub fn is_clear(&self) -> bool {
        self.state == State::Tracked && self.status() == Status::Tracking
    }

    /// In the pixels of a changed camera, whose frames have these bounds.
    pub fn map(&mut self, map: &Affine, frame: BoundingBox) {
        if let State::Tentative { place, .. } = &mut self.state {
            *place = place.mapped(map).within_limits().touching(frame);
        }
    }
}
