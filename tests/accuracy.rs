//! Each preset keeps its accuracy on the real footage that `docs/evaluation.md` lists.
#![cfg(feature = "eval")]

mod footage;

use rcacf::Config;
use rcacf::eval::{self, Contender, Protocol};

/// One lost target moves a single run's AUC by 0.015, so a floor holds for a mean of several.
const PROTOCOL: Protocol = Protocol::Jitter(5);

/// The floors are for `paper`, `fast` and `default`.
fn assert_above(variable: &str, target_count: usize, floors: [f64; 3]) {
    let contenders = [
        Contender::new("paper", Config::paper()),
        Contender::new("fast", Config::fast()),
        Contender::new("default", Config::default()),
    ];
    let targets = eval::find_targets(footage::real(variable)).unwrap();
    assert_eq!(targets.len(), target_count, "the floors hold for one set of targets");

    let outcomes = eval::run(&targets, &contenders, PROTOCOL, || ()).unwrap();
    let mut below = Vec::new();
    for (outcome, floor) in outcomes.iter().zip(floors) {
        let auc = outcome.summary(|_| true).unwrap().curves.figures().auc;
        println!("{}: AUC {auc:.3}, floor {floor}", outcome.label);
        if auc < floor {
            below.push(&outcome.label);
        }
    }
    assert!(below.is_empty(), "below the floor: {below:?}");
}

#[test]
#[ignore = "needs the 39 targets in RCACF_OTB"]
fn each_preset_stays_above_its_floor_on_otb() {
    assert_above("RCACF_OTB", 39, [0.345, 0.685, 0.68]);
}

#[test]
#[ignore = "needs the 47 targets in RCACF_WILD"]
fn each_preset_stays_above_its_floor_on_the_wild_set() {
    assert_above("RCACF_WILD", 47, [0.355, 0.595, 0.625]);
}
