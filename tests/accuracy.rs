//! Each preset keeps its accuracy on real footage: the 39 OTB targets that `docs/evaluation.md`
//! lists, in the folder that `RCACF_OTB` names.
#![cfg(feature = "eval")]

mod footage;

use rcacf::Config;
use rcacf::eval::{self, Contender, Protocol};

/// One lost target moves a single run's AUC by 0.015, so a floor holds for a mean of several.
const PROTOCOL: Protocol = Protocol::Jitter(5);

#[test]
#[ignore = "needs the 39 targets in RCACF_OTB"]
fn each_preset_stays_above_its_floor() {
    let (contenders, floors): (Vec<_>, Vec<_>) = [
        (Contender::new("paper", Config::paper()), 0.37),
        (Contender::new("fast", Config::fast()), 0.63),
        (Contender::new("default", Config::default()), 0.655),
    ]
    .into_iter()
    .unzip();
    let targets = eval::find_targets(footage::real("RCACF_OTB")).unwrap();
    assert_eq!(targets.len(), 39, "the floors hold for one set of targets");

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
