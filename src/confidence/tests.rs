use super::*;
use crate::features::testing::{TARGET, patch_of};

const CLEAR: Readings = Readings {
    peak: 0.6,
    rival: 0.2,
    color_contrast: Some(0.35),
    misfit: 0.1,
    head: Some(HeadReading { presence: 7.0, agreement: 0.92, overlap: 0.9 }),
    visibility: 1.0,
    surprise: 0.02,
    speed: 0.03,
    side: 40.0,
};
const NOTHING: Readings = Readings {
    peak: 0.05,
    rival: 1.0,
    color_contrast: Some(0.0),
    misfit: 1.0,
    head: Some(HeadReading { presence: -5.0, agreement: 0.5, overlap: 0.5 }),
    ..CLEAR
};

/// With and without a box head, after runs of frames that show the target or do not.
fn after(runs: &[(bool, usize)]) -> [ConfidenceEstimator; 2] {
    let patches = [2, 1].map(|seed| patch_of(seed, &TARGET));
    [true, false].map(|has_head| {
        let mut stage = ConfidenceEstimator::new(Params::default(), &patches[1], 1.0, has_head);
        for is_shown in runs.iter().flat_map(|&(is_shown, frames)| vec![is_shown; frames]) {
            let (readings, patch) =
                (if is_shown { CLEAR } else { NOTHING }, &patches[usize::from(is_shown)]);
            let readings = Readings { head: readings.head.filter(|_| has_head), ..readings };
            let verdict = stage.judge(Subject::Tracked, readings, stage.gallery.compare(patch));
            stage.learn(&verdict, (verdict.status() != Status::Lost).then_some(patch), 1.0);
        }
        stage
    })
}

#[test]
fn a_loss_leaves_the_baseline_alone_and_ends_when_the_target_is_back() {
    let [held, gone, back] = [(0, 0), (9, 0), (9, 3)]
        .map(|(away, back)| after(&[(true, 20), (false, away), (true, back)]));
    for index in 0..2 {
        let statuses = [&held, &gone, &back].map(|stages| Status::of(stages[index].confidence));
        assert_eq!(statuses, [Status::Tracking, Status::Lost, Status::Tracking]);
        assert_eq!(gone[index].baseline.peak, held[index].baseline.peak);
        assert!(gone[index].is_gone() && !back[index].is_gone());
    }
}

#[test]
fn the_needed_proof_grows_with_the_distance_the_time_and_the_ambiguity() {
    let [[brief, _], [long, _]] = [3, 200].map(|frames| after(&[(true, 5), (false, frames)]));
    let least = brief.needed_proof(0.0, 0.0);
    assert!(
        [brief.needed_proof(5.0, 0.0), brief.needed_proof(0.0, 1.0), long.needed_proof(0.0, 0.0)]
            .iter()
            .all(|&more| more > least + 0.2)
    );
}

#[test]
fn no_cue_lowers_the_fitted_confidence_by_rising() {
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..50 {
        let inputs = Inputs::from_fn(|_, _| rng.f32());
        for cue in 0..3 * model::CUES {
            let raised = inputs + Inputs::ith(cue, 0.2);
            assert!(model::log_odds(&raised) >= model::log_odds(&inputs) - 1e-5, "cue {cue}");
        }
    }
}
