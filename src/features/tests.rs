use std::f32::consts::TAU;

use super::*;
use crate::simd::testing::{assert_levels_agree, bytes};
use crate::{Frame, PixelFormat};

const CELLS: usize = 32;

/// The channels of an RGB picture that is exactly one patch.
fn extract(extractor: &dyn FeatureExtractor, picture: impl Fn(usize) -> Vec<u8>) -> Vec<f32> {
    let side = CELLS * extractor.cell_size();
    let pixels = picture(side);
    let frame = Frame::new(&pixels, side as u32, side as u32, PixelFormat::Rgb8).unwrap();
    let patch = Patch::new(&frame, frame.bounds(), CELLS, extractor.cell_size()).unwrap();
    let count: usize = extractor.channel_groups().iter().map(|group| group.channels).sum();
    let mut channels = vec![f32::NAN; count * CELLS * CELLS];
    extractor.extract(&patch, &mut channels, &mut vec![f32::NAN; extractor.scratch_len(side)]);
    channels
}

/// A straight edge through the middle, which is brighter towards `turns` of a circle.
fn edge(turns: f32, contrast: f32) -> impl Fn(usize) -> Vec<u8> {
    move |side| {
        let (sin, cos) = (turns * TAU).sin_cos();
        let from_middle = |index: usize| index as f32 - side as f32 / 2.0;
        let along = |at: usize| from_middle(at % side) * cos + from_middle(at / side) * sin;
        (0..side * side)
            .flat_map(|at| [(128.0 + contrast * (along(at) / 3.0).tanh()) as u8; 3])
            .collect()
    }
}

fn at_middle(channels: &[f32]) -> Vec<f32> {
    channels.chunks(CELLS * CELLS).map(|grid| grid[CELLS / 2 * (CELLS + 1)]).collect()
}

#[test]
fn each_extractor_gives_the_same_on_every_instruction_set() {
    let mixed = Stack::new(Hog::light(), Color::with_cell_size(3));
    let extractors: [&dyn FeatureExtractor; 5] =
        [&Hog::default(), &Hog::light(), &Color::default(), &Intensity::default(), &mixed];
    for extractor in extractors {
        // Each colour is one step stronger than the last, so that no rounding decides a tie.
        let picture = |side: usize| {
            bytes(1, side * side)
                .into_iter()
                .flat_map(|byte| [1, 2, 3].map(|gain| byte / 3 * gain))
                .collect()
        };
        assert_levels_agree(1e-4, || extract(extractor, picture));
    }
}

#[test]
fn an_edge_shows_in_the_channels_of_its_direction() {
    let (fine, coarse) = ([0.0, 26.6, 45.0, 63.4], [0.0, 45.0]);
    for (hog, degrees) in [(Hog::default(), &fine[..]), (Hog::light(), &coarse)] {
        let orientations = 2 * degrees.len();
        for direction in 0..2 * orientations {
            let turns = (direction / degrees.len()) as f32 / 4.0
                + degrees[direction % degrees.len()] / 360.0;
            let cell = at_middle(&extract(&hog, edge(turns, 100.0)));
            let (strengths, polarities) = cell[1..].split_at(orientations);
            let own = direction % orientations;
            for (other, strength) in strengths.iter().enumerate().filter(|&(other, _)| other != own)
            {
                assert!(
                    *strength < 0.3 * strengths[own],
                    "{direction} leaks into {other}: {cell:?}"
                );
            }
            assert_eq!(polarities[own] > 0.0, direction < orientations, "{direction}: {cell:?}");
        }
    }
}

#[test]
fn gradient_channels_hardly_change_with_the_contrast() {
    let [faint, strong] =
        [25.0, 125.0].map(|contrast| at_middle(&extract(&Hog::default(), edge(0.03, contrast))));
    approx::assert_abs_diff_eq!(faint[..], strong[..], epsilon = 0.02);
}

#[test]
fn a_stack_averages_the_finer_extractor_over_the_coarser_ones_cells() {
    let picture = |side: usize| bytes(2, 3 * side * side);
    let stacked = extract(&Stack::new(Intensity::default(), Color::default()), picture);
    let (grey, color) = stacked.split_at(CELLS * CELLS);
    approx::assert_abs_diff_eq!(grey, &color[..grey.len()], epsilon = 1e-5);
}
