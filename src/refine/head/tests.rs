use super::*;
use crate::simd::testing::on_each_level;

/// The crops of `training/export.py`.
fn test_crop(view: i32) -> Vec<u8> {
    let value = |at: i32| {
        let (color, y, x) = (at / 4096, at / 64 % 64, at % 64);
        let (left, top) = (x - 16 - 2 * view, y - 16 + view);
        let is_inside = (0..32 + view).contains(&left) && (0..32 + 2 * view).contains(&top);
        if is_inside {
            120 + (left / 5 * 7 + top / 6 * 3 + color) % 5 * 30
        } else {
            (x + 2 * y + 9 * color) % 60
        }
    };
    (0..3 * 4096).map(|at| value(at) as u8).collect()
}

#[test]
fn the_network_gives_the_training_frameworks_answers() {
    let expected =
        include_str!("answers.txt").split_whitespace().map(|number| number.parse().unwrap());
    let expected: Vec<f32> = expected.collect();
    let answer = || {
        let mut activations = Activations::new();
        let views = [0, 1, 2].map(|view| {
            NETWORK.describe(Patch::zeros(CROP).fill(&test_crop(view)), &mut activations);
            activations.view.clone()
        });
        let Output { edges, presence, overlap } =
            NETWORK.decide([&views[0], &views[1]], &mut activations);
        [&edges[..], &[presence, overlap].map(sigmoid)].concat()
    };
    for (level, actual) in on_each_level(answer) {
        let is_close =
            actual.iter().zip(&expected).filter(|(a, b)| (*a - *b).abs() < 2e-3).count() == 6;
        assert!(is_close, "{level:?} gives {actual:?}, not {expected:?}");
    }
    // The square's true edges, so that the answers are not merely the same but right.
    approx::assert_abs_diff_eq!(
        expected[..4],
        [-0.375, -0.5625, 0.6875, 0.5625][..],
        epsilon = 0.08
    );
}
