use super::gallery;
use crate::parameters::parameters;

parameters! {
    struct Params {
        gallery: gallery::Params = gallery::Params::default(),
        /// The share of the box that must be in the frame for the gallery to learn. Past the frame's
        /// edge a patch shows smears, by which nothing should be recognised.
        wholly_visible: f32 = 0.9,
        /// The weight of colour contrast against similarity, and the contrast assumed with no cue.
        color_weight: f32 = 0.8,
        neutral_contrast: f32 = 0.2,
        /// How fast recognition rises and falls. It falls slowly, so that one blurred frame is no loss.
        recognition_rates: (f32, f32) = (0.5, 0.2),
        /// How fast the baseline follows, once it rests on enough frames.
        baseline_rate: f32 = 0.06,
        /// A new filter fits its own patch too well: later frames reach about this share of its peak.
        first_peak_share: f32 = 0.6,
        first_similarity: f32 = 0.6,
        /// Presence is this share of the relative peak, or the similarity less this margin.
        presence_peak_weight: f32 = 0.7,
        presence_margin: f32 = 0.1,
        /// Continuity with no peak and no drop, then what each adds, and the relative peak's cap.
        continuity_base: f32 = 0.58,
        continuity_peak_weight: f32 = 0.3,
        continuity_drop_weight: f32 = 0.9,
        continuity_peak_cap: f32 = 1.2,
        /// A drop in similarity is measured against at least this.
        least_drop_scale: f32 = 0.85,
        /// After this many lost frames, the target has to be proved before it counts as found.
        gone_after: u32 = 3,
        /// The confidence in a box that is not yet proved.
        unproved: f32 = 0.2,
        /// The least recognition that proves a return, outright and as a share of the baseline.
        return_recognition: (f32, f32) = (0.4, 0.5),
        /// The least similarity that does, as a share of the baseline.
        return_similarity: f32 = 0.45,
        /// The frames for which the search goes on after a find, which may be of a look-alike.
        probation: u32 = 30,
        /// The least recognition of a place that a search found, outright and as a share of the
        /// baseline. It is high, since some of a frame's many places are bound to look a little right.
        find_recognition: (f32, f32) = (0.5, 0.55),
        /// How far such a place must lead the box.
        find_lead: f32 = 0.15,
        /// What its relative peak adds to its recognition, and the relative peak that adds nothing.
        find_peak_bonus: (f32, f32) = (0.3, 0.6),
    }
}
