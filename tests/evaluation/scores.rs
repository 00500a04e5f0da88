//! Scores, protocols and result files.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use approx::assert_abs_diff_eq;
use rcacf::eval::{
    self, Alteration, Contender, Curves, Outcome, Protocol, Run, StatusCounts, Target,
    TargetOutcome,
};
use rcacf::{BoundingBox, Config, Status};
use tempfile::{TempDir, tempdir};

use crate::footage;
use crate::footage::{assert_holds, true_box, truth_text, write, write_sequence};

const FAR_AWAY: BoundingBox = BoundingBox::new(900.0, 900.0, 24.0, 24.0);

fn data_set(frame_counts: &[u32]) -> (TempDir, Vec<Target>) {
    let root = tempdir().unwrap();
    for (index, &count) in frame_counts.iter().enumerate() {
        write_sequence(&root.path().join(format!("clip{index}")), count);
    }
    let targets = eval::find_targets(root.path()).unwrap();
    (root, targets)
}

/// A run that is exact on the first `held` frames and far away on the rest.
fn run_holding(target: &Target, held: u32) -> Run {
    let frames = 0..target.frames().len() as u32;
    let boxes = frames.map(|index| if index < held { true_box(index) } else { FAR_AWAY });
    Run { boxes: boxes.collect(), ..Run::default() }
}

fn outcome(protocol: Protocol, targets: Vec<TargetOutcome>) -> Outcome {
    Outcome { label: String::new(), protocol, targets }
}

fn precision(outcome: &Outcome) -> f64 {
    outcome.summary(|_| true).unwrap().curves.figures().precision
}

#[test]
fn overlap_must_pass_its_threshold_and_distance_may_equal_it() {
    let truth = BoundingBox::new(0.0, 0.0, 60.0, 10.0);
    let figures = |x| Curves::of([(truth, BoundingBox { x, ..truth })]).figures();
    assert_abs_diff_eq!(figures(0.0).auc, 20.0 / 21.0);
    // A shift of 20 leaves an IoU of exactly 0.5.
    assert_abs_diff_eq!(figures(20.0).auc, 10.0 / 21.0);
    assert_eq!((figures(20.0).success, figures(20.0).precision), (0.0, 1.0));
    assert_eq!((figures(19.9).success, figures(20.1).precision), (1.0, 0.0));
}

#[test]
fn targets_weigh_the_same_whatever_their_length() {
    let (_root, targets) = data_set(&[2, 10, 4]);
    let on_targets = targets.iter().map(|t| TargetOutcome::new(t, vec![run_holding(t, 2)]));
    let outcome = outcome(Protocol::OnePass, on_targets.collect());
    assert_abs_diff_eq!(precision(&outcome), (1.0 + 0.2 + 0.5) / 3.0);
    assert_eq!(outcome.halves().map(|half| half.unwrap().curves.figures().precision), [0.75, 0.2]);
    assert_eq!(outcome.summary(|_| false), None);
}

#[test]
fn the_first_frame_counts_as_true_and_absent_frames_do_not_count() {
    let (root, _) = data_set(&[4]);
    write(root.path().join("clip0/groundtruth_rect.txt"), "1,1,9,9\nNaN,1,1,1\n0,0,0,0\n1,1,9,9");
    let targets = eval::find_targets(root.path()).unwrap();
    let curves = TargetOutcome::new(&targets[0], vec![run_holding(&targets[0], 0)]).curves;
    assert_eq!(curves.figures().precision, 0.5);
}

#[test]
fn jitter_reports_the_mean_and_deviation_of_its_runs() {
    let (_root, targets) = data_set(&[10]);
    let runs = [2, 5, 8].map(|held| run_holding(&targets[0], held)).to_vec();
    let outcome = outcome(Protocol::Jitter(3), vec![TargetOutcome::new(&targets[0], runs)]);
    assert_abs_diff_eq!(precision(&outcome), 0.5);
    let spread = outcome.summary(|_| true).unwrap().spread.unwrap();
    assert_abs_diff_eq!(spread.precision, 0.3, epsilon = 1e-12);
}

#[test]
fn statuses_are_counted_by_how_good_the_box_was() {
    use Status::{Lost, Tracking, Uncertain};

    let (_root, targets) = data_set(&[6]);
    let mut run = run_holding(&targets[0], 3);
    run.boxes[5] = BoundingBox { width: 6.0, ..true_box(5) };
    run.statuses = vec![Tracking, Uncertain, Lost, Lost, Tracking];
    run.update_time = Duration::from_millis(500);
    let outcome = outcome(Protocol::OnePass, vec![TargetOutcome::new(&targets[0], vec![run])]);
    let report = outcome.status_report();
    assert_eq!(report.on_target, StatusCounts { tracking: 1, uncertain: 1, lost: 0 });
    assert_eq!(report.drifting, StatusCounts { tracking: 1, uncertain: 0, lost: 0 });
    assert_eq!(report.off_target, StatusCounts { tracking: 0, uncertain: 0, lost: 2 });
    assert_eq!(outcome.summary(|_| true).unwrap().frames_per_second, Some(10.0));
}

#[test]
fn jittered_starts_are_distinct_within_a_pixel_and_the_first_is_true() {
    let truth = [Some(true_box(0))];
    let starts = Protocol::Jitter(eval::MAX_JITTER_RUNS).starts(&truth).unwrap();
    assert_eq!(starts[0].bbox, true_box(0));
    assert_eq!(starts[..5], Protocol::Jitter(5).starts(&truth).unwrap());
    for (index, start) in starts.iter().enumerate() {
        assert!((start.bbox.center() - true_box(0).center()).norm() <= 1.0);
        assert!(!starts[..index].contains(start));
    }
    assert_holds(Protocol::Jitter(0).starts(&truth).unwrap_err(), "0 jittered runs");
}

#[test]
fn spatial_starts_are_the_benchmarks_twelve() {
    let starts = Protocol::Spatial.starts(&[Some(BoundingBox::new(0.0, 0.0, 100.0, 200.0))]);
    let whole = |b: BoundingBox| [b.x, b.y, b.width, b.height].map(|value| value.round() as i32);
    let boxes = Vec::from_iter(starts.unwrap().iter().map(|start| whole(start.bbox)));
    let shifts = [[-10, 0, 100, 200], [10, 0, 100, 200], [0, -20, 100, 200], [0, 20, 100, 200]];
    let corners = [[-10, -20, 110, 220], [0, -20, 110, 220], [-10, 0, 110, 220], [0, 0, 110, 220]];
    let scalings = [[10, 20, 80, 160], [5, 10, 90, 180], [-5, -10, 110, 220], [-10, -20, 120, 240]];
    assert_eq!(boxes, [shifts, corners, scalings].concat());
}

#[test]
fn a_scaled_run_is_scored_at_the_true_scale() {
    let (_root, targets) = data_set(&[6]);
    let folder = tempdir().unwrap();
    for (number, start) in (1..).zip(Protocol::Spatial.starts(targets[0].truth()).unwrap()) {
        let bbox = |index| BoundingBox::from_center(true_box(index).center(), start.bbox.size());
        let row =
            |b: BoundingBox| format!("{},{},{},{}\n", b.x + 1.0, b.y + 1.0, b.width, b.height);
        let rows = String::from_iter((0..6).map(bbox).map(row));
        write(folder.path().join(format!("clip0_sre{number:02}.txt")), rows);
    }
    let outcome = eval::read_results(&folder, "", &targets, Protocol::Spatial).unwrap();
    let last_overlap =
        |run: &Run| run.scored_pairs(&targets[0]).last().map(|(a, b)| a.iou(b)).unwrap();
    let overlaps = Vec::from_iter(outcome.targets[0].runs.iter().map(last_overlap));
    let expected = [[1.0; 4], [1.0 / 1.21; 4], [1.0; 4]].concat();
    assert_abs_diff_eq!(overlaps[..], expected[..], epsilon = 1e-4);
}

#[test]
fn the_other_toolkits_scores_follow_their_rules() {
    let (_root, targets) = data_set(&[5, 11]);
    let scores = |confidence_when_wrong: f32| {
        let on_target = |target| {
            let mut run = run_holding(target, 3);
            run.confidences = vec![confidence_when_wrong; run.boxes.len() - 1];
            run.confidences[..2].fill(0.8);
            TargetOutcome::new(target, vec![run])
        };
        outcome(Protocol::OnePass, targets.iter().map(on_target).collect())
            .toolkit_scores(|_| true)
            .unwrap()
    };
    let f_score = |precision: f64, recall: f64| 2.0 * precision * recall / (precision + recall);
    let (honest, bold, recall) = (scores(0.1), scores(0.9), (2.0 / 5.0 + 2.0 / 11.0) / 2.0);
    assert_abs_diff_eq!(
        honest.normalized_precision,
        (3.0 / 5.0 + 3.0 / 11.0) / 2.0,
        epsilon = 1e-9
    );
    assert_abs_diff_eq!(honest.average_overlap, 4.0 / 14.0, epsilon = 1e-9);
    assert_abs_diff_eq!(honest.f_score, f_score(1.0, recall), epsilon = 1e-9);
    assert_abs_diff_eq!(
        bold.f_score,
        f_score((2.0 / 4.0 + 2.0 / 10.0) / 2.0, recall),
        epsilon = 1e-9
    );
}

#[test]
fn a_run_that_starts_on_a_blank_frame_is_lost() {
    let (root, targets) = data_set(&[3]);
    let black = image::RgbImage::new(footage::WIDTH, footage::HEIGHT);
    black.save(root.path().join("clip0/img/0001.png")).unwrap();
    let contenders = [Contender::new("", Config::fast())];
    let outcomes = eval::run(&targets, &contenders, Protocol::OnePass, || ()).unwrap();
    assert_eq!(outcomes[0].targets[0].runs[0].statuses, [Status::Lost; 2]);
}

#[test]
fn temporal_starts_are_even_leave_twenty_frames_and_avoid_absences() {
    let frames = |truth: &[_]| -> Vec<_> {
        Protocol::Temporal.starts(truth).unwrap().iter().map(|start| start.frame).collect()
    };
    let mut truth = Vec::from_iter((0..115).map(|index| Some(true_box(index))));
    assert_eq!(frames(&truth), Vec::from_iter((0..=95).step_by(5)));
    // With 56 possible starts, the toolkit's floor(1 + 56k/19) less 1.
    assert_eq!(frames(&truth[..75])[..8], [0, 2, 5, 8, 11, 14, 17, 20]);
    assert_eq!(frames(&truth[..75])[17..], [50, 53, 55]);
    assert_eq!(frames(&truth[..10]), [0]);
    truth[2..94].fill(None);
    assert_eq!(frames(&truth), [0, 1, 94, 95]);
}

#[test]
fn every_protocol_decodes_a_frame_once_and_its_files_score_the_same() {
    let (_root, targets) = data_set(&[22]);
    let contenders = [Contender::new("a", Config::fast()), Contender::new("b", Config::paper())];
    for (protocol, runs) in
        [(Protocol::Jitter(2), 2), (Protocol::Spatial, 12), (Protocol::Temporal, 3)]
    {
        let decoded = AtomicUsize::new(0);
        let count = || _ = decoded.fetch_add(1, Ordering::Relaxed);
        let outcomes = eval::run(&targets, &contenders, protocol, count).unwrap();
        assert_eq!(decoded.into_inner(), 22);
        assert_ne!(outcomes[0].targets[0].runs[0].boxes, outcomes[1].targets[0].runs[0].boxes);
        for outcome in outcomes {
            assert_eq!((outcome.targets[0].runs.len(), precision(&outcome)), (runs, 1.0));
            let folder = tempdir().unwrap();
            eval::write_results(&folder, &outcome).unwrap();
            let read = eval::read_results(&folder, "", &targets, protocol).unwrap();
            let [ran, read] = [outcome, read].map(|o| o.targets[0].curves.figures().auc);
            assert_abs_diff_eq!(ran, read, epsilon = 1e-3);
        }
    }
}

#[test]
fn altered_footage_is_scored_in_the_original_coordinates() {
    use Alteration::{DropFrames, Enlarge, Mirror};

    let (_root, targets) = data_set(&[9]);
    let run = |alterations: &[Alteration]| {
        let altered = [alterations.iter().copied().fold(targets[0].clone(), Target::altered)];
        let contenders = [Contender::new("", Config::fast())];
        let outcomes = eval::run(&altered, &contenders, Protocol::OnePass, || ()).unwrap();
        outcomes[0].targets[0].runs[0].boxes.clone()
    };
    for (alterations, frame_count) in
        [(&[Mirror][..], 9), (&[Enlarge], 9), (&[DropFrames], 5), (&[Mirror, Enlarge], 9)]
    {
        let boxes = run(alterations);
        assert_eq!(boxes.len(), frame_count);
        assert!(boxes[frame_count - 1].iou(&true_box(8)) > 0.8, "{alterations:?}: {boxes:?}");
        assert_ne!(boxes, run(&[]));
    }
}

#[test]
fn a_result_file_must_be_there_and_whole_and_its_gaps_keep_the_last_box() {
    let (_root, targets) = data_set(&[3]);
    let folder = tempdir().unwrap();
    let read = || eval::read_results(&folder, "", &targets, Protocol::OnePass);
    assert_holds(read().unwrap_err(), "clip0.txt is missing");
    write(folder.path().join("CLIP0.TXT"), truth_text(2));
    assert_holds(read().unwrap_err(), "CLIP0.TXT: 2 rows, but the run has 3 frames");
    write(folder.path().join("CLIP0.TXT"), truth_text(2) + "NaN,NaN,NaN,NaN");
    assert_eq!(read().unwrap().targets[0].runs[0].boxes, [0, 1, 1].map(true_box));
}

#[test]
#[ignore = "needs the 39 targets in RCACF_OTB and their authors' boxes in RCACF_PUBLISHED"]
fn published_boxes_score_their_known_figures() {
    let targets = eval::find_targets(footage::real("RCACF_OTB")).unwrap();
    assert_eq!(targets.len(), 39);
    for (tracker, auc, precision) in [
        ("ECO", 0.672, 0.898),
        ("ECO-HC", 0.623, 0.843),
        ("Staple", 0.543, 0.745),
        ("KCF", 0.424, 0.633),
        ("Struck", 0.401, 0.553),
    ] {
        let folder = footage::real("RCACF_PUBLISHED").join(tracker);
        let outcome = eval::read_results(folder, tracker, &targets, Protocol::OnePass).unwrap();
        let figures = outcome.summary(|_| true).unwrap().curves.figures();
        assert_abs_diff_eq!(figures.auc, auc, epsilon = 0.0005);
        assert_abs_diff_eq!(figures.precision, precision, epsilon = 0.0005);
    }
}

#[test]
#[ignore = "needs the 47 targets in RCACF_WILD and NanoTrack's boxes in RCACF_WILD_RESULTS"]
fn nanotracks_boxes_score_what_the_toolkits_give() {
    let targets = eval::find_targets(footage::real("RCACF_WILD")).unwrap();
    let folder = footage::real("RCACF_WILD_RESULTS");
    let outcome = eval::read_results(folder, "", &targets, Protocol::OnePass).unwrap();
    let auc = outcome.summary(|_| true).unwrap().curves.figures().auc;
    let scores = outcome.toolkit_scores(|_| true).unwrap();
    let figures = [auc, scores.normalized_precision, scores.average_overlap, scores.f_score];
    assert_abs_diff_eq!(figures[..], [0.583, 0.6959, 0.5805, 0.5844][..], epsilon = 0.0005);
}
