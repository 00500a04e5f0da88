use super::{gallery, rule};
use crate::parameters::parameters;

parameters! {
    struct Params {
        gallery: gallery::Params = gallery::Params::default(),
        rule: rule::Params = rule::Params::default(),
        /// The share of the box that must be in the frame for the gallery to learn. Past the frame's
        /// edge a patch shows smears, by which nothing should be recognised.
        wholly_visible: f32 = 0.9,
        /// How fast the cues' recent means follow, and their usual values.
        recent_rate: f32 = 0.3,
        usual_rate: f32 = 0.02,
        /// How fast the cues' late values follow, and the most that they fall in a frame.
        lately_rates: (f32, f32) = (0.2, 0.02),
        /// The confidence is at most 1 less this many times a sudden drop in similarity.
        hiding: f32 = 0.9,
        /// From this drop on, each unit of it also costs these log-odds.
        shocking: f32 = 0.35,
        shock_toll: f32 = 10.0,
        /// The gallery learns only while the drop is less than this, or it would learn an occluder.
        clear: f32 = 0.2,
        /// The distance in grey from the first view at which the light has changed, and colours say little.
        relit: f32 = 0.2,
        /// Then, or if it was gone, a target that is this like the first view has these log-odds at least.
        unmistakable: f32 = 0.6,
        unmistakable_log_odds: f32 = 2.0,
        /// How fast the baseline follows, once it rests on enough frames.
        baseline_rate: f32 = 0.06,
        /// A new filter fits its own patch too well: later frames reach about this share of its peak.
        first_peak_share: f32 = 0.6,
        first_similarity: f32 = 0.6,
        /// The usual similarity with the first view under which the target has changed.
        changed: f32 = 0.5,
        /// The confidence under which the box head is asked more often.
        doubtful: f32 = 0.4,
        /// What the relative peak adds to recognition, and the sum from which a place is promising.
        promise_by_peak: f32 = 0.5,
        promising: f32 = 0.65,
        /// A box is learned from not at all up to the first confidence, and in full from the second.
        learning: (f32, f32) = (0.0, 0.36),
        /// After this many lost frames, the target has to be proved before it counts as found.
        gone_after: u32 = 3,
        /// The confidence in a box that is not yet proved.
        unproved: f32 = 0.2,
        /// The confidence in a box that was moved to where the target has lately been seen.
        reopened: f32 = 0.4,
        /// The similarity that shows a find to be no look-alike: at least, and over the look-alikes' own.
        least_telling: f32 = 0.72,
        telling_margin: f32 = 0.2,
        /// It falls by this in each frame, since the target goes on changing.
        telling_decline: f32 = 0.0005,
        /// With this much, nothing is ever taken for a look-alike.
        most_telling: f32 = 0.8,
        /// The most confidence in a find until then.
        untold: f32 = 0.45,
        /// The share of a box that another object must cover to be taken for an occluder.
        covered: f32 = 0.6,
        /// Proof is a sum of log-odds. This share of it lasts from one frame to the next.
        proof_memory: f32 = 0.8,
        /// What is added to a frame's log-odds, in the box and at a search's find.
        box_bias: f32 = 1.3,
        find_bias: f32 = 1.6,
        /// The proof that is needed at least.
        least_proof: f32 = 0.5,
        /// What is added for each unit of the logarithms of the distance in sides, and of the frames gone.
        proof_by_distance: f32 = 1.0,
        proof_by_time: f32 = 0.4,
        /// What is added for ambiguity, and for ambiguity times the speed that the way would have taken.
        proof_by_ambiguity: f32 = 1.5,
        proof_by_speed: f32 = 3.0,
    }
}
