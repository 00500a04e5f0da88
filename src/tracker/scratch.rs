use crate::color::Likelihood;
use crate::dcf::{Background, Response, SearchRegion, Solution};
use crate::features::TargetPatch;
use crate::fft::Fft;
use crate::{Config, Result};

/// The memory that a frame is observed in. It depends on the config alone, and nothing in it carries
/// over from one call to the next, so any number of targets can take turns with it.
#[derive(Clone)]
pub(crate) struct Scratch {
    pub fft: Fft,
    pub buffers: Buffers,
}

/// Room for each of the larger values that the stages hand on.
#[derive(Clone)]
pub(crate) struct Buffers {
    pub region: SearchRegion,
    pub response: Response,
    pub background: Background,
    pub solution: Solution,
    pub likelihood: Option<Likelihood>,
    pub patch: TargetPatch,
}

impl Scratch {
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
        Ok(Self { fft, buffers })
    }
}
