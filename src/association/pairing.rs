//! The log-odds that a detection is of a target: by where it is, and by how it looks.

use crate::parameters::parameters;

parameters! {
    struct Pairing {
        /// The log-odds that every detection starts with, since it is an object and not background.
        prior: f32 = 2.0,
        /// The IoU with the tracked box from which a detection is on the same object.
        min_overlap: f32 = 0.3,
        /// The log-odds for each unit of IoU above that, for a box that is followed and for one that is lost.
        overlap_weights: (f32, f32) = (12.0, 6.0),
        /// A pair with this IoU is matched without asking the network, if neither overlaps anything else.
        sure_overlap: f32 = 0.5,
        /// The log-odds that a detection elsewhere loses for each unit of the logarithm of its change of size.
        resize_penalty: f32 = 6.0,
        /// The log-odds by which the belief in the tracked box falls if the detector has nothing there.
        miss_penalty: f32 = 4.0,
        /// The network is not asked about a pair whose position alone gives fewer log-odds than this.
        min_place_log_odds: f32 = -9.0,
        /// The least and the most that a detection's appearance counts for, in log-odds.
        appearance_limits: (f32, f32) = (-4.0, 7.0),
        /// A lost track has no such lower limit, and loses this much more. If it takes no detection, a new
        /// track starts, which does less harm than giving its id to a stranger.
        return_penalty: f32 = 2.0,
        /// The log-odds by appearance from which the target is recognised in a detection.
        min_recognized: f32 = -0.5,
    }
}

impl Pairing {
    /// For a detection that has this IoU with the tracked box, if that is enough.
    pub fn log_odds_by_overlap(&self, iou: f32, is_lost: bool) -> Option<f32> {
        let (followed, lost) = self.overlap_weights;
        let weight = if is_lost { lost } else { followed };
        (iou > self.min_overlap).then_some(self.prior + weight * (iou - self.min_overlap))
    }

    /// For a detection elsewhere, which is `scale` times the target's size. It has to outweigh the `belief`
    /// in the tracked box, and the penalty for its distance.
    pub fn log_odds_elsewhere(&self, belief: f32, motion_penalty: f32, scale: f32) -> f32 {
        self.prior
            - motion_penalty
            - self.resize_penalty * scale.ln().abs()
            - (belief - self.miss_penalty).max(0.0)
    }

    /// What the verifier's log-odds of a detection's `appearance` add to those of its position.
    pub fn log_odds_by_appearance(&self, appearance: f32, is_lost_track: bool) -> f32 {
        let (least, most) = self.appearance_limits;
        match is_lost_track {
            true => appearance.min(most) - self.return_penalty,
            false => appearance.clamp(least, most),
        }
    }

    pub fn is_recognized(&self, appearance: f32) -> bool {
        appearance > self.min_recognized
    }
}
