//! Real targets, with their frames in memory.

use image::RgbImage;
use rcacf::eval::{self, Target};
use rcacf::{BoundingBox, Config, Estimate, Frame, Tracker};

pub fn frame(picture: &RgbImage) -> Frame<'_> {
    picture.try_into().unwrap()
}

pub fn presets() -> [Config; 2] {
    [Config::fast(), Config::default()]
}

pub fn wild_set() -> Vec<Target> {
    eval::find_targets(super::real("RCACF_WILD")).unwrap()
}

/// The 39 OTB targets, and then the 47 wild ones.
pub fn both_sets() -> Vec<Target> {
    [eval::find_targets(super::real("RCACF_OTB")).unwrap(), wild_set()].concat()
}

pub fn named(variable: &str, name: &str) -> Target {
    eval::find_named_targets(super::real(variable), &[name]).unwrap().remove(0)
}

pub fn pictures(target: &Target) -> impl Iterator<Item = RgbImage> {
    target.frames().iter().map(|path| eval::read_image(path).unwrap().into_rgb8())
}

pub fn start(target: &Target, first: &RgbImage, config: &Config) -> Tracker {
    Tracker::init(&frame(first), target.truth()[0].unwrap(), config).unwrap()
}

/// An estimate for every frame, from the box `first`.
pub fn follow(target: &Target, first: BoundingBox, config: &Config) -> Vec<Estimate> {
    let mut pictures = pictures(target);
    let mut tracker = Tracker::init(&frame(&pictures.next().unwrap()), first, config).unwrap();
    [tracker.estimate()]
        .into_iter()
        .chain(pictures.map(|picture| tracker.update(&frame(&picture)).unwrap()))
        .collect()
}

/// The success AUC of a box for each frame.
pub fn auc(target: &Target, boxes: impl IntoIterator<Item = BoundingBox>) -> f64 {
    let pairs =
        target.truth().iter().zip(boxes).filter_map(|(truth, bbox)| Some(((*truth)?, bbox)));
    eval::Curves::of(pairs).figures().auc
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}
