//! Boxes, names, trails and the debug view, drawn on a frame.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use font8x8::{BASIC_FONTS, GREEK_FONTS, LATIN_FONTS, UnicodeFonts};
use image::imageops::{self, FilterType};
use image::{Rgb, RgbImage};
use plotters::prelude::{BitMapBackend, DrawingBackend, HSLColor, RGBColor, ViridisRGB};
use plotters::style::Color;
use rcacf::files::{Cast, Mark};
use rcacf::{BoundingBox, MultiTracker, ResponseMap, Status};

const TRACKING: RGBColor = RGBColor(0, 230, 60);
const UNCERTAIN: RGBColor = RGBColor(255, 200, 0);
const LOST: RGBColor = RGBColor(255, 30, 30);
const SEARCH_WINDOW: RGBColor = RGBColor(255, 255, 255);
const BACKGROUND_PATCH: RGBColor = RGBColor(40, 140, 255);

/// Thin lines gain a pixel for each time that this fits into the frame's shorter side.
const SIDE_PER_LINE_PIXEL: u32 = 540;
/// How many response maps fit along the frame's shorter side.
const MAPS_PER_SIDE: u32 = 3;
/// The pixels along a side of a letter, where lines are thinnest.
const LETTER: u32 = 8;
const TRAIL_FRAMES: usize = 60;

pub struct Painter {
    /// Each target's last few centres, if they are drawn.
    trails: Option<HashMap<usize, VecDeque<(i32, i32)>>>,
}

impl Painter {
    pub fn new(has_trails: bool) -> Self {
        Self { trails: has_trails.then(HashMap::new) }
    }

    pub fn paint(
        &mut self,
        image: &mut RgbImage,
        number: usize,
        marks: &[Mark],
        cast: &Cast,
        debugged: Option<&MultiTracker>,
    ) -> Result<()> {
        let thin = 1 + image.width().min(image.height()) / SIDE_PER_LINE_PIXEL;
        if let Some(tracker) = debugged {
            draw_views(image, tracker, thin)?;
        }
        if let Some(trails) = &mut self.trails {
            trails.retain(|&target, _| marks.iter().any(|mark| mark.target == target));
        }
        for mark in marks {
            let (bbox, size) = (mark.bounding_box(), image.dimensions());
            let color = match mark.status {
                _ if cast.is_detected() && mark.status != Status::Lost => own_color(mark.target),
                Status::Tracking => TRACKING,
                Status::Uncertain => UNCERTAIN,
                Status::Lost => LOST,
            };
            if let Some(trail) =
                self.trails.as_mut().map(|trails| trails.entry(mark.target).or_default())
            {
                trail.push_front((bbox.center().x as i32, bbox.center().y as i32));
                trail.truncate(if mark.status == Status::Lost { 0 } else { TRAIL_FRAMES });
                BitMapBackend::with_buffer(image, size)
                    .draw_path(trail.iter().copied(), &color.stroke_width(thin))?;
            }
            outline(image, bbox, color, 2 * thin)?;
            write(
                image,
                cast.name(mark.target),
                (bbox.x.round() as i64, bbox.y.round() as i64),
                color,
                thin,
            );
        }
        write(image, &number.to_string(), (0, image.height().into()), SEARCH_WINDOW, thin);
        Ok(())
    }
}

/// Steps of the golden angle keep the hues of any few targets apart.
fn own_color(target: usize) -> RGBColor {
    const GOLDEN_TURN: f64 = 0.381_966;
    let (red, green, blue) = HSLColor((target as f64 * GOLDEN_TURN).fract(), 1.0, 0.6).rgb();
    RGBColor(red, green, blue)
}

fn draw_views(image: &mut RgbImage, tracker: &MultiTracker, thin: u32) -> Result<()> {
    let count = tracker.estimates().len().max(1) as u32;
    let side =
        (image.width().min(image.height()) / MAPS_PER_SIDE).min(image.width() / count).max(1);
    for (place, (response, patches)) in
        (0..).zip(tracker.estimates().filter_map(|(id, _)| tracker.views(id)))
    {
        outline(image, response.window(), SEARCH_WINDOW, thin)?;
        for &patch in patches {
            outline(image, patch, BACKGROUND_PATCH, thin)?;
        }
        let map = imageops::resize(&heat_map(&response), side, side, FilterType::Triangle);
        imageops::replace(image, &map, place * i64::from(side), 0);
    }
    Ok(())
}

/// Black letters on a tag whose bottom left is at `corner`, or as near as the frame allows.
fn write(image: &mut RgbImage, text: &str, corner: (i64, i64), color: RGBColor, scale: u32) {
    let glyph = |letter| {
        BASIC_FONTS
            .get(letter)
            .or(LATIN_FONTS.get(letter))
            .or(GREEK_FONTS.get(letter))
            .or(BASIC_FONTS.get('?'))
    };
    let glyphs = Vec::from_iter(text.chars().filter_map(glyph));
    let tag = RgbImage::from_fn(
        (glyphs.len() as u32 * LETTER + 1) * scale,
        (LETTER + 1) * scale,
        |x, y| {
            let (x, y) = ((x / scale).wrapping_sub(1), (y / scale).wrapping_sub(1));
            let row = glyphs.get((x / LETTER) as usize).and_then(|glyph| glyph.get(y as usize));
            Rgb(if row.is_some_and(|row| row >> (x % LETTER) & 1 == 1) {
                [0; 3]
            } else {
                color.rgb().into()
            })
        },
    );
    let within = |at: i64, whole: u32, part: u32| at.min(i64::from(whole) - i64::from(part)).max(0);
    let (left, top) = (
        within(corner.0, image.width(), tag.width()),
        within(corner.1 - i64::from(tag.height()), image.height(), tag.height()),
    );
    imageops::replace(image, &tag, left, top);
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
fn heat_map(map: &ResponseMap) -> RgbImage {
    let (side, values) = (map.side(), map.values());
    let least = values.iter().copied().fold(f32::INFINITY, f32::min);
    let range = values.iter().map(|value| value - least).fold(f32::MIN_POSITIVE, f32::max);
    RgbImage::from_fn(side as u32, side as u32, |x, y| {
        let height = (values[y as usize * side + x as usize] - least) / range;
        Rgb(ViridisRGB::get_color(height).rgb().into())
    })
}
