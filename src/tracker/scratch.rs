use nalgebra::Vector2;

use crate::color::Likelihood;
use crate::dcf::{Background, Response, SearchRegion, Solution};
use crate::features::TargetPatch;
use crate::fft::Fft;
use crate::motion::{Camera, Thumbnail};
use crate::network::Crop;
use crate::redetect::Sweep;
use crate::sampling::{Effort, Patch};
use crate::simd::LANES;
use crate::{BoundingBox, Config, Frame, Result, RotatedBox};

/// The memory that a frame is observed in. It depends on the config alone, and nothing in it carries
/// over from one call to the next, so any number of targets can take turns with it.
#[derive(Clone)]
pub(crate) struct Scratch {
    pub fft: Fft,
    pub buffers: Buffers,
    pub crop: Option<Crop>,
    pub sweep: Option<Sweep>,
    hashed: Patch,
}

/// Room for each of the larger values that the filter and the alignment hand on.
#[derive(Clone)]
pub(crate) struct Buffers {
    pub region: SearchRegion,
    pub response: Response,
    pub background: Background,
    pub solution: Solution,
    pub likelihood: Option<Likelihood>,
    pub patch: TargetPatch,
}

/// The memory that the camera's motion is observed in, if it is.
#[derive(Clone)]
pub(crate) struct CameraScratch(pub Option<Thumbnail>);

impl Scratch {
    pub fn for_config(config: &Config) -> Result<Self> {
        Self::new(config, config.dcf.grid_side(&*config.strategies.features)?)
    }

    pub fn new(config: &Config, grid_side: usize) -> Result<Self> {
        config.check()?;
        let (fft, features) = (Fft::new(grid_side, grid_side), &config.strategies.features);
        let region = SearchRegion::new(features.clone(), &fft)?;
        let buffers = Buffers {
            response: Response::new(&fft),
            background: Background::new(&config.dcf, &region, &fft),
            solution: Solution::new(&fft, region.channel_count()),
            likelihood: (config.color.weight > 0.0)
                .then(|| Likelihood::new(&fft, features.cell_size())),
            patch: TargetPatch::new(config.refine.gradients)?,
            region,
        };
        let (crop, sweep) = (
            config.network.is_on.then(|| Crop::new(config.network.extent)),
            config.redetect.is_on.then(Sweep::new),
        );
        Ok(Self { fft, buffers, crop, sweep, hashed: Patch::zeros(LANES) })
    }

    /// A hash of some pixels in and around `target`.
    pub fn fingerprint(&mut self, frame: &Frame, target: &RotatedBox) -> u32 {
        let surroundings = BoundingBox::from_center(target.center, target.size * 2.0);
        self.hashed.sample(frame, &surroundings.into(), Effort::ROUGH);
        let levels = self.hashed.levels()[1].iter().zip(1u32..);
        levels.fold(0, |hash, (&level, place)| {
            hash.wrapping_add((level as u32).wrapping_mul(place.wrapping_mul(0x9e37_79b9) >> 7))
        })
    }
}

impl CameraScratch {
    pub fn new(config: &Config) -> Self {
        Self(config.motion.follows_camera.then(Thumbnail::new))
    }

    pub fn new_camera(&self) -> Option<Camera> {
        self.0.as_ref().map(Camera::new)
    }

    /// How far the scene has moved in the picture, in pixels.
    pub fn observe(&mut self, camera: &Option<Camera>, frame: &Frame) -> Vector2<f32> {
        let shift = camera
            .as_ref()
            .zip(self.0.as_mut())
            .map(|(camera, thumbnail)| camera.observe(thumbnail.sample(frame)));
        shift.unwrap_or_default().component_mul(&frame.bounds().size())
    }

    /// Goes on from `frame`, whatever the motion to it.
    pub fn skip_to(&mut self, camera: &mut Option<Camera>, frame: &Frame) {
        if let Some((camera, thumbnail)) = camera.as_mut().zip(self.0.as_mut()) {
            camera.learn(thumbnail.sample(frame), camera.shift);
        }
    }

    /// Goes on from the frame that was last observed, which had moved by `pixels`.
    pub fn commit(&self, camera: &mut Option<Camera>, frame: &Frame, pixels: Vector2<f32>) {
        if let Some((camera, thumbnail)) = camera.as_mut().zip(self.0.as_ref()) {
            camera.learn(thumbnail, pixels.component_div(&frame.bounds().size()));
        }
    }
}
