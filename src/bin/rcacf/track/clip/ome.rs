//! The OME-XML that tells what each page of an OME-TIFF is.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use roxmltree::{Document, Node};

use super::stack::{Plane, Stack, seconds};

const MAX_PLANES: usize = 1_000_000;

/// None if `description` is not OME-XML, or names no plane of its own file.
pub fn parse(description: &str) -> Result<Option<Stack>> {
    if !description.contains("openmicroscopy.org/Schemas/OME") {
        return Ok(None);
    }
    let document = Document::parse(description.trim_end_matches('\0'))?;
    let (root, mut planes, mut intervals) = (document.root_element(), Vec::new(), Vec::new());
    let all_pixels = children(root, "Image").flat_map(|image| children(image, "Pixels"));
    for (series, pixels) in all_pixels.enumerate() {
        add_planes(pixels, series, root.attribute("UUID"), &mut planes)?;
        intervals.push(time(pixels, "TimeIncrement").filter(|&seconds| seconds > 0.0));
    }
    intervals.dedup();
    let interval = if let [shared] = intervals[..] { shared } else { None };
    Ok((!planes.is_empty()).then_some(Stack { planes, interval }))
}

/// Each `TiffData` gives a run of pages, which go through the channels, slices and moments in the
/// `DimensionOrder`. It may be of another file, which has another `uuid`.
fn add_planes(
    pixels: Node,
    series: usize,
    uuid: Option<&str>,
    planes: &mut Vec<Plane>,
) -> Result<()> {
    let order = pixels.attribute("DimensionOrder").and_then(|order| order.strip_prefix("XY"));
    let order = order.filter(|order| order.len() == 3 && "CZT".chars().all(|c| order.contains(c)));
    let order = order.context("it has no DimensionOrder")?;
    // The three colours of an RGB page count as channels.
    let colors = children(pixels, "Channel").find_map(|it| number(it, "SamplesPerPixel"));
    let size = |axis: char| {
        let samples = colors.filter(|_| axis == 'C').unwrap_or(1).max(1);
        (number(pixels, &format!("Size{axis}")).unwrap_or(1) / samples).max(1)
    };
    let total = order.chars().map(size).try_fold(1, usize::checked_mul);
    let total = total.filter(|total| planes.len().saturating_add(*total) <= MAX_PLANES);
    let total = total.with_context(|| format!("it states more than {MAX_PLANES} planes"))?;

    let [channel, slice, moment] = ['C', 'Z', 'T'].map(|axis| {
        let step = order.chars().take_while(|&faster| faster != axis).map(size).product();
        Dimension { axis, size: size(axis), step }
    });
    let index_of = |node, prefix: &str| -> usize {
        [&channel, &slice, &moment].iter().map(|dimension| dimension.offset(node, prefix)).sum()
    };
    let times: HashMap<_, _> =
        children(pixels, "Plane").map(|it| (index_of(it, "The"), time(it, "DeltaT"))).collect();

    for run in children(pixels, "TiffData") {
        let file = children(run, "UUID").find_map(|file| file.text());
        if file.zip(uuid).is_some_and(|(file, own)| file.trim() != own) {
            continue;
        }
        let (first, first_page) = (index_of(run, "First"), number(run, "IFD"));
        let count = number(run, "PlaneCount").unwrap_or(first_page.map_or(total, |_| 1));
        planes.extend((first..total).zip(0..count).map(|(index, later)| Plane {
            page: first_page.unwrap_or(0).min(MAX_PLANES) + later,
            moment: moment.place(index),
            channel: channel.place(index),
            slice: slice.place(index),
            series,
            seconds: times.get(&index).copied().flatten(),
        }));
        ensure!(planes.len() <= MAX_PLANES, "it lists more than {MAX_PLANES} planes");
    }
    Ok(())
}

struct Dimension {
    axis: char,
    size: usize,
    /// The planes from one of its places to the next.
    step: usize,
}

impl Dimension {
    fn place(&self, index: usize) -> usize {
        index / self.step % self.size
    }

    /// The planes before the place that an attribute such as `FirstZ` gives.
    fn offset(&self, node: Node, prefix: &str) -> usize {
        number(node, &format!("{prefix}{}", self.axis)).unwrap_or(0).min(self.size) * self.step
    }
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'a str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

fn number(node: Node, key: &str) -> Option<usize> {
    node.attribute(key)?.parse().ok()
}

fn time(node: Node, key: &str) -> Option<f64> {
    seconds(node.attribute(key), node.attribute(format!("{key}Unit").as_str()))
}
