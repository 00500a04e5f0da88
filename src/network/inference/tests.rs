use super::*;
use crate::simd::testing::on_each_level;

/// The crops of `training/export.py`: a checked square on stripes, which moves and grows.
fn test_crop(view: usize, extent: Extent) -> Vec<u8> {
    let side = extent.pixels();
    let margin = (Extent::Wide.pixels() - side) / 2;
    let shade = |at: usize| {
        let (color, y, x) = (at / (side * side), at / side % side + margin, at % side + margin);
        let (left, top) = (x.wrapping_sub(32 + 3 * view), (y + 2 * view).wrapping_sub(32));
        match left < 32 + view && top < 32 + 2 * view {
            true => 120 + (left / 5 * 7 + top / 6 * 3 + color) % 5 * 30,
            false => (x + 2 * y + 9 * color) % 60,
        }
    };
    (0..3 * side * side).map(|at| shade(at) as u8).collect()
}

fn described(view: usize, extent: Extent) -> Activations {
    let mut activations = Activations::new(extent);
    LAYERS.describe(&test_crop(view, extent), &mut activations);
    activations
}

/// The six outputs of each cell, for the third crop with the first two as templates.
fn outputs(extent: Extent) -> Vec<f32> {
    let [initial, online] = [(0, [0.0, 0.0], [1.0, 1.0]), (1, [0.1, -0.05], [1.05, 1.1])].map(
        |(view, center, size)| {
            let mut memory = Memory::blank();
            memory.learn(&described(view, extent), center.into(), size.into());
            memory
        },
    );
    let mut activations = described(2, extent);
    let cells = LAYERS.predict([&initial, &online], &mut activations);
    cells.iter().flat_map(|cell| cell[..6].to_vec()).collect()
}

#[test]
fn a_narrow_crop_shows_the_target_where_a_wide_one_does() {
    let best_cell = |extent: Extent| {
        let outputs = outputs(extent);
        let cells = outputs.as_chunks::<6>().0.iter().enumerate();
        let (index, cell) = cells.max_by(|a, b| a.1[0].total_cmp(&b.1[0])).unwrap();
        (extent.cell_center(index), cell[0], cell[1..5].to_vec())
    };
    let (center, score, edges) = best_cell(Extent::Wide);
    for (level, narrow) in on_each_level(|| best_cell(Extent::Narrow)) {
        assert!(narrow.0 == center && narrow.1 > score - 1.0, "{level:?}: {narrow:?}, {score}");
        approx::assert_abs_diff_eq!(narrow.2[..], edges[..], epsilon = 0.1);
    }
}

#[test]
fn every_instruction_set_gives_pytorchs_outputs() {
    let expected = include_str!("answers.txt").split_whitespace().map(|word| word.parse().unwrap());
    let expected: Vec<f32> = expected.collect();
    for (level, outputs) in on_each_level(|| outputs(Extent::Wide)) {
        assert_eq!(outputs.len(), expected.len());
        // PyTorch works in floats, so the difference is what quantising costs.
        for (output, tolerance) in [0.15, 0.03, 0.03, 0.03, 0.03, 0.07].into_iter().enumerate() {
            let gaps =
                outputs.iter().zip(&expected).skip(output).step_by(6).map(|(a, b)| (a - b).powi(2));
            let error = (gaps.sum::<f32>() / (outputs.len() / 6) as f32).sqrt();
            assert!(error < tolerance, "{level:?}: output {output} is off by {error}");
        }
    }
}
