//! When the network is asked about the tracked box. A call takes longer than the rest of a frame, so its
//! last answer stands for as long as a new one is unlikely to change anything.

use crate::parameters::parameters;

parameters! {
    struct Params {
        /// The most frames from one answer to the next, for a clear target that changes its shape and for a
        /// rigid one.
        periods: (f32, f32) = (1.0, 6.0),
        /// The same for a box that is in doubt, and for one that is lost.
        doubtful_period: u32 = 1,
        lost_period: u32 = 4,
        /// A box is in doubt if its log-odds with the last answer are less than this,
        min_settled_log_odds: f32 = 2.0,
        /// or if the filter's second peak has more than this share of its first.
        max_second_peak: f32 = 0.6,
        /// The network is asked at once if the filter and the alignment have moved this far, in log-odds,
        /// towards the opposite verdict.
        max_dissent: f32 = 0.6,
    }
}

/// The network's last answer on the tracked box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LastAnswer {
    pub log_odds: f32,
    /// What the filter and the alignment added to it.
    pub support: f32,
    /// The frames since.
    pub age: u32,
}

/// What is known of the box before the network is asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Situation {
    pub is_clear: bool,
    pub is_lost: bool,
    /// What the filter and the alignment add to the network's log-odds.
    pub support: f32,
    /// From 0 for a target that changes its shape to 1.
    pub rigidity: f32,
    pub second_peak: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Schedule {
    pub params: Params,
    /// None if the box has jumped since.
    pub last: Option<LastAnswer>,
}

impl Schedule {
    pub fn new(params: Params) -> Self {
        Self { params, last: None }
    }

    /// The network's last log-odds, unless it is time to ask again.
    pub fn standing_answer(&self, now: Situation) -> Option<f32> {
        let last = self.last?;
        let change = now.support - last.support;
        let dissent = if now.is_lost { change } else { -change };
        let stands = dissent < self.params.max_dissent
            && last.age < self.period(now, last.log_odds + now.support) - 1;
        stands.then_some(last.log_odds)
    }

    fn period(&self, now: Situation, log_odds: f32) -> u32 {
        let Params { periods: (changing, rigid), min_settled_log_odds, max_second_peak, .. } =
            self.params;
        if now.is_lost {
            self.params.lost_period
        } else if now.is_clear
            && log_odds > min_settled_log_odds
            && now.second_peak < max_second_peak
        {
            (changing + now.rigidity * (rigid - changing)).round() as u32
        } else {
            self.params.doubtful_period
        }
    }

    /// After a frame in which the network gave these log-odds, beside this support.
    pub fn answered(self, log_odds: f32, support: f32) -> Self {
        Self { last: Some(LastAnswer { log_odds, support, age: 0 }), ..self }
    }

    /// After a frame in which it was not asked.
    pub fn waited(self) -> Self {
        let older = |last: LastAnswer| LastAnswer { age: last.age.saturating_add(1), ..last };
        Self { last: self.last.map(older), ..self }
    }

    pub fn forget(&mut self) {
        self.last = None;
    }
}
