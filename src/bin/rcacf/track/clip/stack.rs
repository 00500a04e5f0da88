//! What the pages of an image file are. Those of a microscope's stack are channels and slices too.

use std::collections::{BTreeSet, HashMap};
use std::num::NonZeroUsize;

use anyhow::{Context, Result, bail, ensure};
use rcacf::eval::ImageFile;

use super::ome;
use crate::messages::complain;

/// The part of a stack that is tracked.
#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
pub struct Choice {
    /// The channel of an ImageJ or OME stack, counted from 1
    #[arg(long, value_name = "N")]
    channel: Option<NonZeroUsize>,

    /// The slice (Z) of an ImageJ or OME stack, counted from 1
    #[arg(long, value_name = "N")]
    slice: Option<NonZeroUsize>,

    /// The series of an OME file, such as a stage position, counted from 1
    #[arg(long, value_name = "N")]
    series: Option<NonZeroUsize>,
}

pub struct Stack {
    /// At least one.
    pub planes: Vec<Plane>,
    /// The seconds from one moment to the next.
    pub interval: Option<f64>,
}

/// A page, and its place in the stack. All count from 0.
#[derive(Clone, Copy, Default)]
pub struct Plane {
    pub page: usize,
    pub moment: usize,
    pub channel: usize,
    pub slice: usize,
    pub series: usize,
    pub seconds: Option<f64>,
}

/// One of a stack's dimensions, other than time.
struct Axis {
    option: &'static str,
    plural: &'static str,
    chosen: Option<NonZeroUsize>,
    place: fn(&Plane) -> usize,
}

impl Stack {
    pub fn of(file: &ImageFile, name: &str) -> Result<Self> {
        let (description, pages) = (file.description().unwrap_or_default(), file.page_count());
        if description.starts_with("ImageJ=") {
            return Ok(Self::of_imagej(description, pages));
        }
        let Some(stack) = ome::parse(description).context("its OME-XML cannot be read")? else {
            return Ok(Self::interleaved(pages, 1, 1, None));
        };
        if let others @ 1.. = pages.saturating_sub(stack.planes.len()) {
            complain(format_args!(
                "{name}: {others} pages are not in its OME-XML, and are left out"
            ));
        }
        Ok(stack)
    }

    fn of_imagej(description: &str, pages: usize) -> Self {
        let values: HashMap<_, _> = description.lines().filter_map(|l| l.split_once('=')).collect();
        let [channels, slices] = ["channels", "slices"]
            .map(|key| values.get(key).and_then(|count| count.parse().ok()).unwrap_or(1).max(1));
        let interval = seconds(values.get("finterval").copied(), values.get("tunit").copied());
        Self::interleaved(pages, channels, slices, interval.filter(|&seconds| seconds > 0.0))
    }

    /// In ImageJ's order: the channel changes fastest, then the slice.
    fn interleaved(pages: usize, channels: usize, slices: usize, interval: Option<f64>) -> Self {
        let plane = |page| Plane {
            page,
            channel: page % channels,
            slice: page / channels % slices,
            moment: page / channels / slices,
            ..Plane::default()
        };
        Self { planes: (0..pages).map(plane).collect(), interval }
    }

    /// One plane for each moment, in order.
    ///
    /// ImageJ calls the pages of any plain stack slices, even those of a film. So if the stack
    /// `is_whole_clip` and has only one moment, another of its axes stands for time.
    pub fn narrowed(mut self, choice: Choice, is_whole_clip: bool, name: &str) -> Result<Self> {
        let mut lacks_time = is_whole_clip && self.count(|plane| plane.moment) == 1;
        for Axis { option, plural, chosen, place } in choice.axes() {
            match (chosen, self.count(place)) {
                (Some(chosen), count) => {
                    self.planes.retain(|plane| place(plane) == chosen.get() - 1);
                    ensure!(
                        !self.planes.is_empty(),
                        "it has no {option} {chosen} among its {count}"
                    );
                }
                (None, 1) => {}
                (None, count) if lacks_time => {
                    complain(format_args!(
                        "{name}: it has one moment, so its {count} {plural} are taken for frames"
                    ));
                    self.planes.iter_mut().for_each(|plane| plane.moment = place(plane));
                    lacks_time = false;
                }
                (None, count) => bail!("it has {count} {plural}: pick one with --{option}"),
            }
        }
        self.planes.sort_by_key(|plane| plane.moment);
        Ok(self)
    }

    fn count(&self, place: fn(&Plane) -> usize) -> usize {
        BTreeSet::from_iter(self.planes.iter().map(place)).len()
    }
}

impl Choice {
    /// The likeliest to stand for time comes first.
    fn axes(self) -> [Axis; 3] {
        let axis = |option, plural, chosen, place| Axis { option, plural, chosen, place };
        [
            axis("slice", "slices", self.slice, |plane| plane.slice),
            axis("series", "series", self.series, |plane| plane.series),
            axis("channel", "channels", self.channel, |plane| plane.channel),
        ]
    }
}

/// A time in one of OME's units, or in one that people type into ImageJ.
pub fn seconds(number: Option<&str>, unit: Option<&str>) -> Option<f64> {
    let unit = match unit.unwrap_or("s").trim() {
        "ns" => 1e-9,
        "µs" | "us" | "usec" | r"\u00B5s" => 1e-6,
        "ms" | "msec" => 1e-3,
        "s" | "sec" | "second" | "seconds" => 1.0,
        "min" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => 86_400.0,
        _ => return None,
    };
    Some(number?.trim().parse::<f64>().ok()? * unit).filter(|seconds| seconds.is_finite())
}
