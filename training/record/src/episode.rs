//! A stretch of a clip, in which something may befall the target.

use std::ops::Range;

use fastrand::Rng;
use image::{Rgb, RgbImage};
use rcacf::BoundingBox;
use rcacf::nalgebra::{Point2, Vector2};

pub type Stored = RgbImage;

pub struct Clip {
    pub frames: Vec<Stored>,
    pub truth: Vec<Option<BoundingBox>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mishap {
    None,
    /// To another clip.
    Cut,
    Blank,
    Snow,
    /// The target is painted over with the ground beside it.
    Erased,
    /// The same, and the other clip's target is this many sides away.
    Impostor(Vector2<f32>),
    /// The other clip's target passes in front.
    Passer(Vector2<f32>),
}

pub struct Episode<'a> {
    clip: &'a Clip,
    other: &'a Clip,
    indices: Vec<usize>,
    pub mishap: Mishap,
    pub during: Range<usize>,
    /// What the camera has done by the end of the mishap.
    pub zoom: f32,
    pub pan: Vector2<f32>,
    gains: [f32; 3],
    /// The gain of the grey in which the frames before the mishap are shown, if they are.
    night: Option<f32>,
    /// The boxes are this much too large, which lets the background win.
    slack: f32,
    seed: u64,
}

pub struct Shot {
    pub picture: RgbImage,
    pub truth: Option<BoundingBox>,
    /// The share of the target that shows.
    pub visible: f32,
}

impl<'a> Episode<'a> {
    /// From a random frame on, forwards or backwards, and maybe faster than it was filmed.
    pub fn new(clip: &'a Clip, other: &'a Clip, has_mishap: bool, rng: &mut Rng) -> Self {
        let shown = (0..clip.truth.len()).filter(|&index| clip.truth[index].is_some());
        let (first, last) = (rng.choice(Vec::from_iter(shown)).unwrap_or(0), clip.truth.len() - 1);
        let (stride, start) =
            ([1, 1, 1, 2, 2, 3][rng.usize(..6)], if rng.bool() { first } else { 2 * last - first });
        let bounced = |time: usize| (start + stride * time) % (2 * last);
        let begins = rng.usize(15..60);
        let during =
            begins..begins + if rng.u8(..4) == 0 { rng.usize(0..6) } else { rng.usize(10..50) };
        let len = if has_mishap { during.end + 35 } else { (2 * last / stride).min(250) };
        let direction = |rng: &mut Rng| Vector2::new(rng.f32() - 0.5, rng.f32() - 0.5).normalize();
        let mishap = match rng.u8(..12) {
            _ if !has_mishap => Mishap::None,
            0..3 => Mishap::Cut,
            3 => [Mishap::Blank, Mishap::Blank, Mishap::Snow][rng.usize(..3)],
            4..7 => Mishap::Erased,
            7..9 => Mishap::Impostor(direction(rng) * [0.0, 1.5, 3.0][rng.usize(..3)]),
            _ => Mishap::Passer(direction(rng)),
        };
        let has_moved = !matches!(mishap, Mishap::None | Mishap::Passer(_));
        let mut maybe = |chance: f32, reach: f32| {
            if has_moved && rng.f32() < chance { reach * (2.0 * rng.f32() - 1.0) } else { 0.0 }
        };
        let (zoom, pan, light) = (
            maybe(0.3, 0.8).exp(),
            Vector2::new(maybe(0.6, 0.3), maybe(0.4, 0.2)),
            maybe(0.15, 0.6),
        );
        let gains = [(); 3].map(|()| (light * (0.5 + rng.f32())).exp());
        let night = (has_moved && rng.u8(..8) == 0).then(|| 0.3 + 0.7 * rng.f32());
        let slack = if !has_mishap && rng.u8(..3) == 0 { 1.3 + 0.7 * rng.f32() } else { 1.0 };
        let indices = (0..len).map(|time| bounced(time).min(2 * last - bounced(time))).collect();
        Self {
            clip,
            other,
            indices,
            mishap,
            during,
            zoom,
            pan,
            gains,
            night,
            slack,
            seed: rng.u64(..),
        }
    }

    pub fn shots(&self) -> impl Iterator<Item = Shot> {
        self.indices.iter().enumerate().map(|(time, &index)| {
            let (frame, truth) = (&self.clip.frames[index], self.clip.truth[index]);
            let picture = RgbImage::from_raw(frame.width(), frame.height(), frame.to_vec())
                .unwrap_or_default();
            let shot =
                Shot { picture, truth: truth.map(|truth| self.loosened(truth)), visible: 1.0 };
            match time {
                _ if self.during.contains(&time) => self.befall(shot, time),
                _ if time < self.during.start => self.darken(shot),
                _ => self.reframe(shot),
            }
        })
    }

    fn darken(&self, mut shot: Shot) -> Shot {
        if let Some(gain) = self.night {
            shot.picture
                .pixels_mut()
                .for_each(|Rgb(pixel)| *pixel = [(f32::from(pixel[1]) * gain) as u8; 3]);
        }
        shot
    }

    fn befall(&self, Shot { mut picture, truth, .. }: Shot, time: usize) -> Shot {
        let stranger = (time..)
            .map(|time| time % self.other.truth.len())
            .find_map(|at| Some((at, self.other.truth[at]?)));
        let (Some((at, stranger)), frame) = (stranger, bounds(&picture)) else {
            unreachable!("a clip shows its target")
        };
        let (other, mut visible) = (&self.other.frames[at], 0.0);
        let grown = |bbox: BoundingBox, factor: f32, sides: Vector2<f32>| {
            BoundingBox::from_center(
                bbox.center() + sides.component_mul(&bbox.size()),
                bbox.size() * factor,
            )
        };
        match (self.mishap, truth) {
            (Mishap::None, _) => visible = 1.0,
            (Mishap::Cut, _) => paint(&mut picture, frame, other, bounds(other)),
            (Mishap::Blank, _) => {
                picture.fill(if self.seed.is_multiple_of(2) { 0 } else { self.seed as u8 })
            }
            (Mishap::Snow, _) => Rng::with_seed(self.seed ^ time as u64).fill(&mut picture),
            (_, None) => {}
            (Mishap::Erased | Mishap::Impostor(_), Some(truth)) => {
                let (ground, side) = (
                    &self.clip.frames[self.indices[time]],
                    (frame.center().x - self.first().center().x).signum(),
                );
                // Ground from beside it, or one column of that drawn out.
                let beside = grown(truth, 1.25, Vector2::new(1.3 * side, 0.0));
                let beside = if self.seed.is_multiple_of(3) {
                    BoundingBox::from_center(beside.center(), [1.0, beside.height])
                } else {
                    beside
                };
                paint(&mut picture, grown(truth, 1.25, Vector2::zeros()), ground, beside);
                if let Mishap::Impostor(sides) = self.mishap {
                    paint(&mut picture, grown(truth, 1.0, sides), other, stranger);
                }
            }
            (Mishap::Passer(direction), Some(truth)) => {
                let progress =
                    2.0 * (time - self.during.start) as f32 / self.during.len() as f32 - 1.0;
                let cover = grown(truth, 1.3, direction * 1.5 * progress * progress.abs());
                paint(&mut picture, cover, other, stranger);
                visible = 1.0 - cover.intersection_area(&truth) / truth.area();
            }
        }
        Shot { picture, truth: truth.filter(|_| visible > 0.0), visible }
    }

    fn reframe(&self, Shot { mut picture, truth, visible }: Shot) -> Shot {
        let frame = bounds(&picture);
        let pivot = self.clip.truth[self.indices[self.during.end]].unwrap_or(self.first()).center();
        let inwards = self
            .pan
            .abs()
            .component_mul(&frame.size())
            .component_mul(&(frame.center() - pivot).map(f32::signum));
        let moved = |bbox: BoundingBox| {
            BoundingBox::from_center(
                pivot + inwards + (bbox.center() - pivot) * self.zoom,
                bbox.size() * self.zoom,
            )
        };
        if self.zoom != 1.0 || self.pan != Vector2::zeros() {
            let source = picture.clone();
            paint(
                &mut picture,
                frame,
                &source,
                BoundingBox::from_center(
                    pivot + (frame.center() - pivot - inwards) / self.zoom,
                    frame.size() / self.zoom,
                ),
            );
        }
        if self.gains != [1.0; 3] {
            picture.pixels_mut().for_each(|Rgb(pixel)| {
                *pixel = [0, 1, 2].map(|at| (f32::from(pixel[at]) * self.gains[at]) as u8)
            });
        }
        Shot {
            picture,
            truth: truth
                .map(moved)
                .filter(|truth| truth.intersection_area(&frame) > 0.5 * truth.area()),
            visible,
        }
    }

    pub fn first(&self) -> BoundingBox {
        self.loosened(self.clip.truth[self.indices[0]].unwrap_or_default())
    }

    fn loosened(&self, bbox: BoundingBox) -> BoundingBox {
        BoundingBox::from_center(bbox.center(), bbox.size() * self.slack)
    }
}

fn bounds(picture: &impl image::GenericImageView) -> BoundingBox {
    BoundingBox::new(0.0, 0.0, picture.width() as f32, picture.height() as f32)
}

/// Fills `to` with the nearest pixels of `from` in `source`, whose border repeats.
fn paint<C: std::ops::Deref<Target = [u8]>>(
    picture: &mut RgbImage,
    to: BoundingBox,
    source: &image::ImageBuffer<Rgb<u8>, C>,
    from: BoundingBox,
) {
    let (sides, source_sides) =
        ([picture.width(), picture.height()], [source.width(), source.height()]);
    let [columns, rows] = [0, 1].map(|axis| {
        let clamped = |point: Point2<f32>| (point[axis].round() as u32).min(sides[axis]);
        let mapped = |at: u32| {
            from.top_left()[axis]
                + (at as f32 + 0.5 - to.top_left()[axis]) * from.size()[axis] / to.size()[axis]
        };
        Vec::from_iter(
            (clamped(to.top_left())..clamped(to.bottom_right()))
                .map(|at| (at as usize, (mapped(at) as u32).min(source_sides[axis] - 1) as usize)),
        )
    });
    let (pixels, source) = (picture.as_chunks_mut::<3>().0, source.as_chunks().0);
    for (row, source_row) in rows {
        let (row, source_row) = (
            &mut pixels[row * sides[0] as usize..],
            &source[source_row * source_sides[0] as usize..],
        );
        columns.iter().for_each(|&(column, source_column)| row[column] = source_row[source_column]);
    }
}
