//! Each preset keeps its accuracy on the real footage that `docs/evaluation.md` lists.

use std::sync::LazyLock;

use rcacf::Config;
use rcacf::eval::{self, Contender, Outcome, Protocol, Target};

use crate::footage;

/// One lost target moves a single run's AUC by 0.015, so a floor holds for a mean of several.
const PROTOCOL: Protocol = Protocol::Jitter(5);
/// The half of the wild set that no weight was fitted on.
const CHECK: &str = "ctc-DIC-C2DH-HeLa-01_id21 ctc-DIC-C2DH-HeLa-01_id5 davis-bmx-trees davis-camel \
    davis-dance-twirl davis-rhino dtb70-MountainBike6 manakin-demo \
    osu-person1 osu-person2 rgbt234-diamond_infrared rgbt234-diamond_visible \
    uav123-boat5 uav123-car16_1 uav123-car16_2 uav123-person12_1 \
    uav123-person12_2 uav123-truck4_1 uav123-truck4_2 uav123-wakeboard4 \
    uavdt-S1606 vot-polarbear vottir-horse";

static WILD_TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| targets("RCACF_WILD", 47));
static WILD: LazyLock<Vec<Outcome>> = LazyLock::new(|| run(&WILD_TARGETS));

fn targets(variable: &str, count: usize) -> Vec<Target> {
    let targets = eval::find_targets(footage::real(variable)).unwrap();
    assert_eq!(targets.len(), count, "the floors hold for one set of targets");
    targets
}

/// Of `default`, `fast` and `paper`.
fn run(targets: &[Target]) -> Vec<Outcome<'_>> {
    let contenders =
        Config::PRESETS.map(|name| Contender::new(name, Config::preset(name).unwrap()));
    eval::run(targets, &contenders, PROTOCOL, || ()).unwrap()
}

/// The wild set's outcomes on the targets that have one of these `names`, with spaces between them.
fn wild(names: &str) -> Vec<Outcome<'static>> {
    let mut outcomes = WILD.clone();
    for outcome in &mut outcomes {
        outcome.targets.retain(|one| names.split(' ').any(|name| one.target.is_named(name)));
        assert_eq!(outcome.targets.len(), names.split(' ').count());
    }
    outcomes
}

/// The floors are for `default`, `fast` and, if there is a third, `paper`.
#[track_caller]
fn assert_above(outcomes: &[Outcome], floors: &[f64]) {
    let aucs = Vec::from_iter(
        outcomes.iter().map(|it| it.summary(|_| true).unwrap().curves.figures().auc),
    );
    println!("AUC {aucs:.3?}, floors {floors:?}");
    assert!(aucs.iter().zip(floors).all(|(auc, floor)| auc >= floor), "{aucs:.3?}");
}

#[test]
#[ignore = "needs the 39 targets in RCACF_OTB"]
fn each_preset_stays_above_its_floor_on_otb() {
    assert_above(&run(&targets("RCACF_OTB", 39)), &[0.71, 0.695, 0.345]);
}

#[test]
#[ignore = "needs the 47 targets in RCACF_WILD"]
fn each_preset_stays_above_its_floor_on_the_wild_set() {
    assert_above(&WILD, &[0.635, 0.61, 0.355]);
    assert_above(&wild(CHECK), &[0.615, 0.59, 0.3]);
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn the_status_and_the_calibration_hold_on_unseen_footage() {
    // One clip has most of the missed boxes. Each start box that loses it adds a tenth to their share.
    let verdicts = wild(CHECK).into_iter().zip([(0.92, 0.3), (0.92, 0.25)]).map(|(outcome, (least, most))| {
        let ([on, off], error) = (tracking_shares(&outcome), outcome.calibration().unwrap().error);
        println!("{}: tracking on {on:.3} of good boxes and {off:.3} of missed ones; calibration error {error:.3}", outcome.label);
        on >= least && off <= most && error < 0.1
    });
    assert_eq!(Vec::from_iter(verdicts), [true; 2]);
}

/// The shares of frames with an IoU above 0.5, and of those with no overlap, that are `Tracking`.
fn tracking_shares(outcome: &Outcome) -> [f64; 2] {
    let report = outcome.status_report();
    [report.on_target, report.off_target]
        .map(|counts| counts.tracking as f64 / counts.total() as f64)
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn a_box_that_has_left_its_walker_is_often_not_tracking() {
    let walkers = [1, 3, 4, 5, 7].map(|id| format!("mot15-ADL-Rundle-6_id{id}")).join(" ");
    let shares = Vec::from_iter(wild(&walkers).iter().map(|outcome| tracking_shares(outcome)[1]));
    println!("walkers: tracking on {shares:.3?} of missed boxes");
    assert!(shares[0] < 0.55 && shares[1] < 0.35);
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn the_box_holds_the_whole_of_someone_who_changes_pose_or_of_a_car_that_turns() {
    assert_above(
        &wild("uav123-wakeboard10 dtb70-Surfing06 davis-breakdance davis-car-roundabout"),
        &[0.71, 0.67],
    );
}

#[test]
#[ignore = "needs RCACF_WILD"]
fn a_faint_target_is_followed_over_still_ground() {
    assert_above(&wild("uav123-truck4_1 rgbt234-diamond_infrared amcom-rng22_08"), &[0.44, 0.41]);
}
