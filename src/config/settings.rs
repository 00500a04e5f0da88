//! The numbers and switches that a user can set. One table gives each its setter, its getter and its
//! key in a file.

use std::fmt;

use super::Config;

macro_rules! settings {
    ($($(#[$about:meta])* $setter:ident, $name:ident: $kind:ty = $stage:ident.$field:ident;)*) => {
        impl Config {$(
            $(#[$about])*
            pub fn $setter(mut self, $name: $kind) -> Self {
                self.$stage.$field = $name;
                self
            }

            #[doc = concat!("See [`", stringify!($setter), "`](Self::", stringify!($setter), ").")]
            pub fn $name(&self) -> $kind {
                self.$stage.$field
            }
        )*}

        impl fmt::Debug for Config {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct("Config")
                    .field("preset", &self.preset)
                    .field("features", &self.features().name())
                    .field("restoration", &self.restoration().name())
                    .field("selector", &self.selector().name())
                    .field("patch_side", &self.patch_side())
                    $(.field(stringify!($name), &self.$name()))*
                    .finish()
            }
        }

        /// A config as a file has it. What is missing comes from the preset.
        #[cfg(feature = "serde")]
        #[derive(Default, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(super) struct Data {
            pub preset: Option<String>,
            pub patch_side: Option<usize>,
            $($name: Option<$kind>,)*
            pub features: Option<Vec<crate::features::Recipe>>,
            pub restoration: Option<crate::restoration::Recipe>,
            pub selector: Option<crate::background::Recipe>,
        }

        #[cfg(feature = "serde")]
        impl Data {
            pub(super) fn of_settings(config: &Config) -> Self {
                Self { $($name: Some(config.$name()),)* ..Self::default() }
            }

            pub(super) fn apply_settings(&self, config: &mut Config) {
                $(config.$stage.$field = self.$name.unwrap_or(config.$name());)*
            }
        }
    };
}

settings! {
    /// Sets the search region's side over the target's, from 1.5 to 8. A wider search region allows faster
    /// motion, and leaves fewer cells for the target.
    with_padding, padding: f32 = dcf.padding;
    /// Sets the σ of the Gaussian label as a share of the target's side, from 0.01 to 0.5.
    with_label_width, label_width: f32 = dcf.label_width;
    /// Sets the share of the filter's model that each frame replaces, from 0 to 1.
    with_learning_rate, learning_rate: f32 = dcf.learning_rate;
    /// Sets the share of the model that is replaced before the background is selected and the filter is
    /// solved again, from 0, which is at each of its looks, to 1.
    with_solve_after, solve_after: f32 = dcf.solve_after;
    /// Sets the most frames from one look of the filter to the next, from 1 to 16. In between, a target
    /// that is sure and moves as predicted is followed by its alignment alone, and its confidence stands.
    with_filter_period, filter_period: u32 = shortcut.period;
    /// Sets a, the weight of the first frame's patch against drift, from 0 to 100.
    with_anchor_weight, anchor_weight: f32 = dcf.anchor_weight;
    /// Sets λ, how strongly the selected background is suppressed, from 0 to 10,000.
    with_background_weight, background_weight: f32 = dcf.background_weight;
    /// Sets the colour cue's weight against the filter's usual peak, from 0, which is off, to 10.
    with_color_weight, color_weight: f32 = color.weight;
    /// Sets the share of the target's own velocity that is expected to carry on into the next frame,
    /// from 0 to 1. Less suits a target that darts about.
    with_momentum, momentum: f32 = motion.momentum;
    /// Sets whether the camera's motion is measured, to tell where the target will be.
    with_camera_motion, camera_motion: bool = motion.follows_camera;
    /// Sets whether the filter is confined to the target's extent.
    with_support_constraint, support_constraint: bool = dcf.support_constraint;
    /// Sets whether the box follows the target's width and height.
    with_size_following, size_following: bool = refine.follows_size;
    /// Sets whether the network is used, which recognises the target and ties the box to its outline.
    /// Without it, the confidence comes from the filter and the alignment alone.
    with_box_head, box_head: bool = network.is_on;
    /// Sets whether the search region turns with the target. `bbox` is upright either way.
    with_angle_following, angle_following: bool = refine.follows_angle;
    /// Sets whether the whole frame is searched while the target is lost.
    with_redetection, redetection: bool = redetect.is_on;
    /// Sets the least score with which a [detection](crate::MultiTracker::match_detections) starts a track.
    /// One with less can still be matched with a target.
    with_birth_score, birth_score: f32 = association.birth_score;
    /// Sets the least score with which a new track is reported at once. With less, it is tentative until
    /// the detector's next runs confirm it.
    with_sure_score, sure_score: f32 = association.sure_score;
    /// Sets the frames for which a track that a detector started is kept after it was last seen, from 1 to
    /// 100,000. An object that returns within them gets its old id.
    with_max_lost_frames, max_lost_frames: u32 = association.max_lost_frames;
}
