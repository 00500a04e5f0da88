//! What the Object Tracking Benchmark says of its targets: scored frames, subsets and attributes.
//!
//! The facts are those of Y. Wu, J. Lim and M.-H. Yang, "Object Tracking Benchmark" (2015), and of
//! its toolkit.

mod entries;

use std::fmt;

use entries::ENTRIES;

/// One of OTB's 100 targets.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// The benchmark's name for it, such as `Jogging-1`.
    pub name: &'static str,
    /// The number of the first image that is scored.
    pub first_frame: usize,
    /// The number of the last image that is scored.
    pub last_frame: usize,
    /// The number of the image that the first row of the truth describes.
    pub first_annotated: usize,
    /// The subsets that hold it.
    pub subsets: &'static [Subset],
    /// What makes it hard.
    pub attributes: &'static [Attribute],
}

impl Entry {
    /// The entry of this name, in any letter case. `Jogging.1` and `Jogging_1` stand for
    /// `Jogging-1`, and `Human4` for `Human4-2`, its only target.
    pub fn find(name: &str) -> Option<&'static Self> {
        let name = name.replace(['.', '_'], "-");
        let name = if name.eq_ignore_ascii_case("Human4") { "Human4-2" } else { &name };
        ENTRIES.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// How many frames are scored.
    pub fn frame_count(&self) -> usize {
        self.last_frame - self.first_frame + 1
    }
}

/// A list of targets on which results are published.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subset {
    /// The 51 targets of the 2013 paper.
    Otb2013,
    /// The 50 harder targets of the 2015 paper.
    Tb50,
    /// All 100 targets.
    Otb100,
}

impl Subset {
    /// The subset's targets.
    pub fn entries(self) -> impl Iterator<Item = &'static Entry> {
        ENTRIES.iter().filter(move |entry| entry.subsets.contains(&self))
    }
}

impl fmt::Display for Subset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Otb2013 => "OTB-2013",
            Self::Tb50 => "TB-50",
            Self::Otb100 => "OTB-100",
        })
    }
}

/// A difficulty with which OTB tags its targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// The light on the target changes.
    IlluminationVariation,
    /// The target's size changes.
    ScaleVariation,
    /// The target is partly or wholly hidden.
    Occlusion,
    /// The target is not rigid.
    Deformation,
    /// Motion smears the target.
    MotionBlur,
    /// The target moves far between two frames.
    FastMotion,
    /// The target turns in the image's plane.
    InPlaneRotation,
    /// The target turns another side to the camera.
    OutOfPlaneRotation,
    /// Some of the target leaves the frame.
    OutOfView,
    /// The surroundings look like the target.
    BackgroundClutter,
    /// The target covers few pixels.
    LowResolution,
}

impl Attribute {
    /// All eleven, in the benchmark's order.
    pub const ALL: [Self; 11] = [
        Self::IlluminationVariation,
        Self::ScaleVariation,
        Self::Occlusion,
        Self::Deformation,
        Self::MotionBlur,
        Self::FastMotion,
        Self::InPlaneRotation,
        Self::OutOfPlaneRotation,
        Self::OutOfView,
        Self::BackgroundClutter,
        Self::LowResolution,
    ];

    /// The benchmark's abbreviation, such as `OCC`.
    pub fn code(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::IlluminationVariation => ("IV", "illumination variation"),
            Self::ScaleVariation => ("SV", "scale variation"),
            Self::Occlusion => ("OCC", "occlusion"),
            Self::Deformation => ("DEF", "deformation"),
            Self::MotionBlur => ("MB", "motion blur"),
            Self::FastMotion => ("FM", "fast motion"),
            Self::InPlaneRotation => ("IPR", "in-plane rotation"),
            Self::OutOfPlaneRotation => ("OPR", "out-of-plane rotation"),
            Self::OutOfView => ("OV", "out of view"),
            Self::BackgroundClutter => ("BC", "background clutter"),
            Self::LowResolution => ("LR", "low resolution"),
        }
    }
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().1)
    }
}
