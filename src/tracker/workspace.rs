use nalgebra::Vector2;

use super::Config;
use super::context::Context;
use super::grid::Grid;
use super::window::Window;
use crate::appearance::CloseUp;
use crate::color_model::ColorCue;
use crate::filter::{Response, Solver};
use crate::fourier::{Fourier, Spectrum, Taper};
use crate::sampling::Region;
use crate::{Frame, Result};

/// ρ for each of ADMM's steps, where the features' power is 1. A third step tracks no better.
const COUPLINGS: [f32; 2] = [0.06, 1.0];

/// The plans and scratch memory of one tracker. Nothing here carries over from frame to frame.
#[derive(Clone)]
pub(super) struct Workspace {
    pub fourier: Fourier,
    pub window: Window,
    pub context: Context,
    pub solver: Solver,
    /// w, solved with this frame's background.
    pub filter: Spectrum,
    pub response: Response,
    pub color_cue: Option<ColorCue>,
    pub close_up: CloseUp,
}

impl Workspace {
    /// The workspace for a target that started at `first_size`.
    pub fn new(config: &Config, first_size: Vector2<f32>, target: Region) -> Result<Self> {
        let settings = &config.settings;
        settings.check()?;
        let grid = Grid::new(config, first_size)?;
        let mut fourier = Fourier::new(grid.side);
        let window = Window::new(config, &fourier, grid, target)?;
        let (channels, label_width) =
            (window.features.channel_count(), settings.label_width * grid.target_side());
        let mut solver = Solver::new(&fourier, channels, label_width);
        if settings.support_constraint {
            let mask = Taper::new(grid.side, |cell| Taper::coverage(cell, grid.target_cells));
            solver = solver.confined_to(mask, &COUPLINGS);
        }
        let color_cue = (settings.color_weight > 0.0)
            .then(|| ColorCue::new(&mut fourier, config.features.cell_size(), grid.target_cells));
        Ok(Self {
            context: Context::new(&fourier, &grid, channels, settings.layout),
            solver,
            filter: Spectrum::zeros(&fourier, channels),
            response: Response::new(&fourier, label_width),
            color_cue,
            close_up: CloseUp::new(settings.close_up)?,
            window,
            fourier,
        })
    }

    /// Reads all that is learned from a target whose place is known.
    pub fn look_at(&mut self, frame: &Frame, target: Region) -> Result<()> {
        self.window.look(frame, target, &mut self.fourier)?;
        self.read_colors();
        self.close_up.take(frame, &target)
    }

    /// Shows the colour cue the window's pixels.
    pub fn read_colors(&mut self) {
        if let Some(cue) = &mut self.color_cue {
            cue.read(self.window.features.patch());
        }
    }
}
