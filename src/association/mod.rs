//! A detector's record on one target: whether it still sees the target, and so whether a track is confirmed
//! or over. Nothing here sees a pixel.

mod pairing;

pub(crate) use pairing::Pairing;

use crate::Result;
use crate::parameters::{check, parameters};
use crate::simd::ramp;

parameters! {
    struct Params {
        pairing: Pairing = Pairing::default(),

        /// How far a box moves towards its detection, as a share of the way: one frame after the last match,
        /// and `drift_frames` after it. The longer the box was on its own, the more it has drifted.
        gains: (f32, f32) = (0.3, 0.6),
        drift_frames: f32 = 10.0,
        /// A box that has this IoU with its new place is only moved. Otherwise the filter is fitted anew.
        min_agreement: f32 = 0.8,
        /// The share of a detection that another may cover, if it is to become the initial template.
        max_cover: f32 = 0.3,
        /// The log-odds by appearance from which a detection may become the initial template of a target that
        /// the caller gave. A wrong template would turn down all the true detections after it.
        min_template_log_odds: f32 = 3.5,
        /// The least frames for which the caller's target keeps an initial template.
        template_period: u32 = 8,
        /// The most credit, in frames. More carries a target through a longer lapse of the detector, and keeps
        /// a box that has slipped for longer.
        max_credit: f32 = 20.0,
        /// The log-odds that the tracked box loses for each frame of debt.
        debt_penalty: f32 = 3.0,
        /// The most that it loses, if the target is the caller's.
        max_debt_penalty: f32 = 5.0,

        /// The least score of a detection that starts a track, and of one that needs no confirming.
        birth_score: f32 = 0.5,
        sure_score: f32 = 0.85,
        /// The credit that confirms a track.
        confirming_credit: f32 = 2.0,
        /// A detection that has this IoU with a tracked box starts no track.
        duplicate_overlap: f32 = 0.3,
        /// The frames for which a track outlives its last sighting. More gives more objects their old id back,
        /// and more strangers too.
        max_lost_frames: u32 = 60,
        /// The frames after which new objects are worth looking for, even if no target is in doubt.
        longest_pause: f32 = 20.0,
        /// The frames of doubt, summed over the targets, that are worth a run of the detector.
        doubt_limit: f32 = 8.0,
    }
}

impl Params {
    pub fn check(&self) -> Result<()> {
        check("birth_score", self.birth_score, -1e6..=1e6)?;
        check("sure_score", self.sure_score, -1e6..=1e6)?;
        check("max_lost_frames", self.max_lost_frames as f32, 1.0..=100_000.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Association {
    pub params: Params,
    /// None for a target that the caller gave.
    pub track: Option<Track>,
    /// The frames on which the detector has seen the target, less those on which it has not. A run stands for
    /// all the frames since the one before. None until it has seen the target at all.
    pub credit: Option<f32>,
    /// The numbers of the last frames in which it ran, and in which it had a box for the target.
    pub run_at: u64,
    pub matched_at: u64,
    /// The number of the frame that the initial template is from.
    pub template_from: u64,
}

/// Of a target that a detection started.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    pub class: Option<u32>,
    /// Until it is, the track is not reported.
    pub is_confirmed: bool,
    /// Of the detection that gave the initial template, unless that was late or partly covered.
    pub template_score: Option<f32>,
}

impl Association {
    /// For a target that starts in the frame numbered `now`.
    pub fn new(params: Params, track: Option<Track>, now: u64) -> Self {
        Self {
            params,
            track,
            credit: track.map(|_| 0.0),
            run_at: now,
            matched_at: now,
            template_from: now,
        }
    }

    pub fn class(&self) -> Option<u32> {
        self.track?.class
    }

    pub fn may_be_of(&self, class: Option<u32>) -> bool {
        self.class().zip(class).is_none_or(|(own, other)| own == other)
    }

    pub fn is_tentative(&self) -> bool {
        self.track.is_some_and(|track| !track.is_confirmed)
    }

    /// The frames by which the detector has missed the target for longer than its credit.
    pub fn debt(&self) -> f32 {
        self.credit.map_or(0.0, |credit| (-credit).max(0.0))
    }

    /// The tracked box's `log_odds`, less a penalty if the detector keeps finding it empty. A patch of
    /// background is very like itself, so its appearance counts only up to a limit.
    pub fn discounted(&self, log_odds: f32) -> f32 {
        let Params { debt_penalty, max_debt_penalty, pairing, .. } = self.params;
        let (_, most) = pairing.appearance_limits;
        let limit = if self.track.is_some() { f32::INFINITY } else { max_debt_penalty };
        let penalty = (debt_penalty * self.debt()).min(limit);
        if penalty > 0.0 { log_odds.min(most) - penalty } else { log_odds }
    }

    /// The share of the way to its detection that the box goes in the frame numbered `now`.
    pub fn gain(&self, now: u64) -> f32 {
        let Params { gains: (least, most), drift_frames, .. } = self.params;
        least + (most - least) * ramp(self.unmatched_for(now) as f32, (1.0, drift_frames))
    }

    /// Whether a detection is to become the initial template. It has a `score` if nothing covers it. A track
    /// keeps its best detection, which tells it from the others. The caller's target takes a recent one.
    pub fn prefers(&self, score: Option<f32>, appearance: f32, now: u64) -> bool {
        let Params { template_period, birth_score, min_template_log_odds, .. } = self.params;
        let is_due = now.saturating_sub(self.template_from) >= template_period.into();
        match self.track {
            Some(track) => {
                score > track.template_score && self.params.pairing.is_recognized(appearance)
            }
            None => is_due && score >= Some(birth_score) && appearance > min_template_log_odds,
        }
    }

    pub fn took_template(&mut self, score: Option<f32>, now: u64) {
        self.template_from = now;
        self.track.iter_mut().for_each(|track| track.template_score = score);
    }

    pub fn unmatched_for(&self, now: u64) -> u32 {
        now.saturating_sub(self.matched_at).try_into().unwrap_or(u32::MAX)
    }

    /// Whether the detector's last run had no box for the target.
    pub fn was_missed(&self) -> bool {
        self.matched_at < self.run_at
    }

    /// After a run in the frame numbered `now` that had no box for the target.
    pub fn miss(&mut self, now: u64) {
        let frames = now.saturating_sub(self.run_at) as f32;
        let max_debt = self.params.max_credit;
        (self.credit, self.run_at) =
            (self.credit.map(|credit| (credit - frames).max(-max_debt)), now);
    }

    /// After one that had.
    pub fn hit(&mut self, now: u64) {
        let frames = now.saturating_sub(self.run_at) as f32;
        let credit = (self.credit.unwrap_or(0.0).max(0.0) + frames).min(self.params.max_credit);
        (self.credit, self.run_at, self.matched_at) = (Some(credit), now, now);
        if let Some(track) = &mut self.track {
            track.is_confirmed |= credit >= self.params.confirming_credit;
        }
    }

    /// Whether a track is over, in the frame numbered `now`, when its box has been in doubt for some frames.
    pub fn has_ended(&self, now: u64, doubted_for: u32) -> bool {
        let limit = self.params.max_lost_frames;
        let is_overdue = self.unmatched_for(now) > limit && self.debt() > 0.0;
        self.track.is_some()
            && (self.is_tentative() && self.was_missed() || is_overdue || doubted_for > limit)
    }
}
