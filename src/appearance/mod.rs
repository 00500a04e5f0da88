//! A close-up of the target, apart from the filter: it gives the size, and checks the filter's answer.

mod alignment;

use std::sync::Arc;

use nalgebra::Vector2;

pub(crate) use alignment::Alignment;

use crate::features::{Color, FeatureMap, Hog, Stack};
use crate::fourier::Taper;
use crate::sampling::Region;
use crate::simd::*;
use crate::{Frame, Result};

/// The cells along a side of a close-up: a row is one vector.
const SIDE: usize = LANES;
const CELLS: usize = SIDE * SIDE;

/// The features of the target and a margin, one grid after another.
#[derive(Clone)]
pub(crate) struct CloseUp {
    features: FeatureMap,
    pub values: Buffer,
    /// Only the target's own cells, centred and of length 1, so that a dot product is a correlation.
    pub signature: Buffer,
    pub focus: Taper,
    core: Taper,
}

pub(crate) fn padding() -> f32 {
    knob!("apad", 1.6)
}

impl CloseUp {
    pub fn new() -> Result<Self> {
        let hog =
            Hog { cell: 4, ori: knob!("aori", 6.0) as usize, mode: knob!("amode", 0.0) as usize };
        let features = FeatureMap::new(Arc::new(Stack::new(hog, Color::default())), SIDE)?;
        let values = Buffer::zeros(features.channel_count() * CELLS);
        let target = SIDE as f32 / padding();
        let bump = |reach: f32, flat: f32| {
            Taper::new(SIDE, |at| {
                at.map(|at| {
                    Taper::bell(
                        (at.abs() - flat * target / 2.0).max(0.0),
                        (reach - flat) * target / 2.0,
                    )
                })
                .product()
            })
        };
        Ok(Self {
            features,
            signature: values.clone(),
            values,
            focus: bump(knob!("freach", 1.5), knob!("fflat", 0.8)),
            core: bump(knob!("creach", 1.2), knob!("cflat", 0.6)),
        })
    }

    pub fn take(&mut self, frame: &Frame, target: &Region) -> Result<()> {
        self.features.describe(frame, &target.scaled(Vector2::repeat(padding())))?;
        let core = self.core.weights();
        let area = sum(core);
        let outputs =
            self.values.chunks_exact_mut(CELLS).zip(self.signature.chunks_exact_mut(CELLS));
        for ((grid, (offset, gain)), (values, signature)) in self.features.channels().zip(outputs) {
            let mean = dot(grid, core) / area;
            let keep = mean * knob!("scent", 1.0) + offset * (1.0 - knob!("scent", 1.0));
            let offset = mean * knob!("acent", 1.0) + offset * (1.0 - knob!("acent", 1.0));
            vectorized!(simd => {
                for at in (0..CELLS).step_by(LANES) {
                    let value = load(simd, grid, at);
                    store((value - offset) * gain, values, at);
                    store((value - keep) * gain * load(simd, core, at), signature, at);
                }
            })
        }
        let gain = 1.0 / (dot(&self.signature, &self.signature) + knob!("sfloor", 0.01)).sqrt();
        vectorized!(_simd => self.signature.iter_mut().for_each(|value| *value *= gain));
        Ok(())
    }
}

/// What the target has looked like.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Appearance {
    pub template: Buffer,
    pub recent: Buffer,
    pub slow: Buffer,
    pub views: Vec<Buffer>,
    pub next: usize,
    pub age: u32,
}

pub(crate) fn ncc(a: &[f32], unit: &[f32]) -> f32 {
    dot(a, unit) / (dot(a, a) + 1e-6).sqrt()
}

impl Appearance {
    pub fn new(first: &CloseUp) -> Self {
        Self {
            template: first.values.clone(),
            recent: first.signature.clone(),
            slow: first.signature.clone(),
            views: vec![first.signature.clone(); knob!("views", 8.0) as usize],
            next: 1,
            age: 0,
        }
    }

    pub fn best_view(&self, close_up: &CloseUp) -> f32 {
        self.views.iter().map(|view| dot(view, &close_up.signature)).fold(0.0, f32::max)
    }

    pub fn learn(&mut self, close_up: &CloseUp, trust: f32, sure: bool) {
        self.age = self.age.saturating_add(1);
        let warm = knob!("awarm", 0.0) / (1.0 + self.age as f32);
        blend(&mut self.template, &close_up.values, trust * knob!("arate", 0.025).max(warm));
        blend(&mut self.recent, &close_up.signature, trust * knob!("rrate", 0.1));
        blend(&mut self.slow, &close_up.signature, trust * knob!("lrate", 0.01));
        if sure
            && self.age % knob!("vevery", 10.0) as u32 == 0
            && self.best_view(close_up) < knob!("vnew", 0.7)
        {
            self.views[self.next].copy_from_slice(&self.recent);
            let gain = 1.0 / (dot(&self.recent, &self.recent) + 1e-6).sqrt();
            self.views[self.next].iter_mut().for_each(|v| *v *= gain);
            self.next = self.next % (self.views.len() - 1) + 1;
        }
    }
}
