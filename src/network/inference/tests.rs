use super::*;
use crate::simd::testing::on_each_level;

/// The crops of `training/export.py`: a checked square on stripes, which moves and grows.
fn test_crop(view: usize) -> Vec<u8> {
    let shade = |at: usize| {
        let (color, y, x) = (at / (CROP * CROP), at / CROP % CROP, at % CROP);
        let (left, top) = (x.wrapping_sub(32 + 3 * view), (y + 2 * view).wrapping_sub(32));
        match left < 32 + view && top < 32 + 2 * view {
            true => 120 + (left / 5 * 7 + top / 6 * 3 + color) % 5 * 30,
            false => (x + 2 * y + 9 * color) % 60,
        }
    };
    (0..3 * CROP * CROP).map(|at| shade(at) as u8).collect()
}

/// The six outputs of each cell, for the third crop with the first two as templates.
fn outputs() -> Vec<f32> {
    let mut activations = Activations::new();
    let [initial, online] = [(0, [0.0, 0.0], [1.0, 1.0]), (1, [0.1, -0.05], [1.05, 1.1])].map(
        |(view, center, size)| {
            let mut memory = Memory::blank();
            LAYERS.describe(&test_crop(view), &mut activations);
            memory.learn(activations.embeddings(), center.into(), size.into());
            memory
        },
    );
    LAYERS.describe(&test_crop(2), &mut activations);
    LAYERS
        .predict([&initial, &online], &mut activations)
        .iter()
        .flat_map(|cell| cell[..6].to_vec())
        .collect()
}

#[test]
fn every_instruction_set_gives_pytorchs_outputs() {
    let expected = include_str!("answers.txt").split_whitespace().map(|word| word.parse().unwrap());
    let expected: Vec<f32> = expected.collect();
    for (level, outputs) in on_each_level(outputs) {
        assert_eq!(outputs.len(), expected.len());
        // PyTorch works in floats, so the difference is what quantising costs.
        for (output, tolerance) in [0.15, 0.03, 0.03, 0.03, 0.03, 0.07].into_iter().enumerate() {
            let gaps =
                outputs.iter().zip(&expected).skip(output).step_by(6).map(|(a, b)| (a - b).powi(2));
            let error = (gaps.sum::<f32>() / (CELLS * CELLS) as f32).sqrt();
            assert!(error < tolerance, "{level:?}: output {output} is off by {error}");
        }
    }
}
