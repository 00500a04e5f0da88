//! Boxes and the debug view, drawn on a frame.

use anyhow::Result;
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use plotters::prelude::{BitMapBackend, DrawingBackend, RGBColor, ViridisRGB};
use plotters::style::Color;
use rcacf::{BoundingBox, Status, Tracker};

const TRACKING: RGBColor = RGBColor(0, 230, 60);
const UNCERTAIN: RGBColor = RGBColor(255, 200, 0);
const LOST: RGBColor = RGBColor(255, 30, 30);
const SEARCH_WINDOW: RGBColor = RGBColor(255, 255, 255);
const BACKGROUND_PATCH: RGBColor = RGBColor(40, 140, 255);

/// Thin lines gain a pixel for each time that this fits into the frame's shorter side.
const SIDE_PER_LINE_PIXEL: u32 = 540;
/// How many response maps fit along the frame's shorter side.
const MAPS_PER_SIDE: u32 = 3;

pub fn annotate(image: &mut RgbImage, trackers: &[Tracker], debug: bool) -> Result<()> {
    let shorter_side = image.width().min(image.height());
    let thin = 1 + shorter_side / SIDE_PER_LINE_PIXEL;
    if debug {
        let side = (shorter_side / MAPS_PER_SIDE).min(image.width() / trackers.len() as u32).max(1);
        for (place, tracker) in (0..).zip(trackers) {
            outline(image, tracker.response_map().window(), SEARCH_WINDOW, thin)?;
            for &patch in tracker.background_patches() {
                outline(image, patch, BACKGROUND_PATCH, thin)?;
            }
            let map = imageops::resize(&heat_map(tracker), side, side, FilterType::Triangle);
            imageops::replace(image, &map, place * i64::from(side), 0);
        }
    }
    for estimate in trackers.iter().map(Tracker::estimate) {
        let color = match estimate.status {
            Status::Tracking => TRACKING,
            Status::Uncertain => UNCERTAIN,
            Status::Lost => LOST,
        };
        outline(image, estimate.bbox, color, 2 * thin)?;
    }
    Ok(())
}

/// Draws just inside the box's edge.
fn outline(image: &mut RgbImage, bbox: BoundingBox, color: RGBColor, thickness: u32) -> Result<()> {
    let size = image.dimensions();
    let mut canvas = BitMapBackend::with_buffer(image, size);
    let [left, top, right, bottom] =
        [bbox.x, bbox.y, bbox.x + bbox.width, bbox.y + bbox.height].map(|edge| edge.round() as i32);
    let thickness = thickness as i32;
    for (from, to) in [
        ((left, top), (right, top + thickness)),
        ((left, bottom - thickness), (right, bottom)),
        ((left, top), (left + thickness, bottom)),
        ((right - thickness, top), (right, bottom)),
    ] {
        canvas.draw_rect(from, to, &color.to_backend_color(), true)?;
    }
    Ok(())
}

/// The response, from dark blue at its least to yellow at its peak.
fn heat_map(tracker: &Tracker) -> RgbImage {
    let map = tracker.response_map();
    let (side, values) = (map.side(), map.values());
    let least = values.iter().copied().fold(f32::INFINITY, f32::min);
    let range = values.iter().map(|value| value - least).fold(f32::MIN_POSITIVE, f32::max);
    RgbImage::from_fn(side as u32, side as u32, |x, y| {
        let height = (values[y as usize * side + x as usize] - least) / range;
        Rgb(ViridisRGB::get_color(height).rgb().into())
    })
}
