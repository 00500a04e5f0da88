//! The life of a target: its states, and every change between them. Nothing here sees a pixel.
//!
//! | State | The box | What is learned | Entered by |
//! |---|---|---|---|
//! | `Tracked` | Follows the filter | Everything | `follow`, `relocate`, `correct` |
//! | `Crossing` | The same, held to its course | The filter, the colours and the alignment | `meet_look_alike` |
//! | `Uncertain` | Follows the filter, while the frame is searched | The same, more slowly | `doubt` |
//! | `Lost` | Coasts, while the frame is searched | Nothing | `lose`, `refute` |
//! | `Tentative` | As in those two, while one challenger is watched | As in those two | `suspect` |
//!
//! [`Lifecycle::decide`] picks the transition. Only the caller can `correct` or `refute`.

#[cfg(test)]
mod tests;

use crate::geometry::Affine;
use crate::parameters::parameters;
use crate::simd::sigmoid;
use crate::{BoundingBox, RotatedBox, Status};

parameters! {
    struct Params {
        /// The share of the belief that carries over to the next frame. More rides out a bad frame, and
        /// notices a loss later.
        memory: f32 = 0.5,
        /// The most by which the belief stays above a frame's log-odds, so that a plain loss shows at once.
        max_lag: f32 = 2.0,
        /// The least and the most belief, so that neither a loss nor a return has much to undo.
        belief_limits: (f32, f32) = (-7.0, 8.0),
        /// The slope and the offset that turn the belief into the logit of an IoU above 0.5.
        calibration: (f32, f32) = (0.5, 0.5),
        /// A box is learned from not at all up to the first confidence, and in full from the second.
        learning: (f32, f32) = (0.1, 0.5),
        /// The belief under which the frame is searched. More finds a better place sooner, and takes time.
        min_tracked_belief: f32 = 1.0,
        /// The log-odds that a challenger must pass for a frame to count in its favour.
        min_log_odds: f32 = -1.2,
        /// The evidence that a new challenger starts with, since its first box is rough, and the evidence
        /// at which it is confirmed.
        evidence: (f32, f32) = (0.5, 3.2),
        /// The frames that a crossing is taken to last after the look-alike was last seen.
        crossing_frames: u32 = 18,
    }
}

/// The belief in a box that the caller gave, whose confidence rounds to 1.
pub(crate) const CERTAIN: f32 = 40.0;

impl Params {
    /// The chance of an IoU above 0.5, at this belief.
    pub fn confidence_at(&self, belief: f32) -> f32 {
        let (slope, offset) = self.calibration;
        sigmoid(slope * belief + offset)
    }

    /// Undoes [`confidence_at`](Self::confidence_at).
    #[cfg(feature = "serde")]
    pub fn belief_at(&self, confidence: f32) -> f32 {
        let (slope, offset) = self.calibration;
        (((confidence / (1.0 - confidence)).ln() - offset) / slope).clamp(-CERTAIN, CERTAIN)
    }
}

/// A place where the target may be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Candidate {
    pub target: RotatedBox,
    /// Of its being the target, by its look and by its place.
    pub log_odds: f32,
}

/// What one frame showed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidates {
    /// Where the filter followed the box to.
    pub own: Candidate,
    /// The best other place: the network's second peak, or what a search found.
    pub challenger: Option<Candidate>,
    /// Whether something beside the box looks as much like the target.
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
    Uncertain {
        frames: u32,
    },
    Lost {
        frames: u32,
    },
    /// Uncertain or lost, while evidence is adding up for another place, as in Wald's sequential test.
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

/// It is small, so each decision gives a whole new one.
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
        // A target that overlaps its look-alike scores low for that reason alone.
        let is_crossing = has_look_alike || self.is_crossing();
        let is_doubted =
            now.is_lost() || now.belief < self.params.min_tracked_belief && !is_crossing;
        let next = match challenge {
            Some((challenger, evidence)) if evidence >= self.params.evidence.1 => {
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
        self.entering(State::Uncertain { frames: self.searched_for().saturating_add(1) })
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

    /// Whoever vouches for the candidate, the box is then at least as likely to be right as wrong.
    pub fn relocate(self, candidate: &Candidate) -> Self {
        self.entering(State::Tracked).believing(candidate.log_odds.max(0.0))
    }

    /// The caller says where to look, so what spoke against the old place no longer counts.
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

    /// A challenger has to beat the box, and not only the chance that the target is nowhere.
    fn evidence_for(&self, challenger: &Candidate, own: &Candidate) -> f32 {
        /// In sides.
        const SAME_CHALLENGER: f32 = 1.5;
        let so_far = match self.state {
            State::Tentative { place, evidence, .. }
                if place.offset_of(challenger.target.center).amax() < SAME_CHALLENGER =>
            {
                evidence
            }
            _ => self.params.evidence.0,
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

    pub fn status(&self) -> Status {
        Status::of(self.confidence())
    }

    pub fn is_crossing(&self) -> bool {
        matches!(self.state, State::Crossing { .. })
    }

    pub fn is_lost(&self) -> bool {
        self.status() == Status::Lost
    }

    /// The frames for which the box has been in doubt, or 0.
    pub fn searched_for(&self) -> u32 {
        match self.state {
            State::Tracked | State::Crossing { .. } => 0,
            State::Uncertain { frames }
            | State::Lost { frames }
            | State::Tentative { frames, .. } => frames,
        }
    }

    /// Whether what the box shows may be taken as a view of the target and of nothing else.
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
