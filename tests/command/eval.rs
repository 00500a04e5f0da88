//! `rcacf eval`.

use std::fs;

use rcacf::Config;
use rcacf::background::{AllPatches, NoBackground};
use rcacf::eval::{Protocol, find_targets, read_results};
use rcacf::restoration::{Ridge, Wiener};
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::footage;
use crate::footage::command::{Ended, Run, rcacf};
use crate::footage::{assert_holds, truth_text, write, write_sequence};

/// A folder that holds the data set `set`, and exact boxes for it in `exact`.
fn with_data_set(sequences: &[(&str, u32)]) -> TempDir {
    let root = tempdir().unwrap();
    for &(name, frame_count) in sequences {
        write_sequence(&root.path().join("set").join(name), frame_count);
        write(root.path().join(format!("exact/{name}.txt")), truth_text(frame_count));
    }
    root
}

fn eval(root: &TempDir, options: &str) -> Ended {
    rcacf(root.path(), &["eval", "set"]).args(options.split_whitespace()).run()
}

fn read(root: &TempDir, name: &str) -> String {
    fs::read_to_string(root.path().join(name)).unwrap()
}

/// The cells of the table whose title starts with `title`, without its header.
fn table<'a>(report: &'a str, title: &str) -> Vec<Vec<&'a str>> {
    let section = report.split("## ").find(|section| section.starts_with(title)).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|')).skip(2);
    rows.map(|row| row.trim_matches('|').split(" | ").map(str::trim).collect()).collect()
}

#[test]
fn the_report_scores_presets_and_other_trackers_side_by_side() {
    let root = with_data_set(&[("a", 6), ("b", 8), ("c", 4)]);
    let report = eval(&root, "--preset fast,paper --jitter 2 --results exact").succeeds().stdout;
    let overall = table(&report, "Overall: 3 targets, one pass, 2 start boxes");
    assert_eq!([overall[0][0], overall[1][0], overall[1][3]], ["fast", "paper", "1.000 ± 0.000"]);
    assert!(overall[0][4].parse::<f64>().unwrap() > 0.0);
    assert_eq!(overall[2], ["exact", "0.952", "1.000", "1.000", ""]);
    assert_eq!(table(&report, "By target").len(), 9);
    assert_eq!(table(&report, "Halves")[1][..2], ["fast", "even (1)"]);
    assert_eq!(table(&report, "Status")[0][..4], ["fast", "IoU above 0.5", "30", "100.0 % (30)"]);
}

#[test]
fn a_part_of_a_subset_is_called_a_part_everywhere() {
    let root = with_data_set(&[("Deer", 71), ("Other", 2)]);
    let report = eval(&root, "--subset TB-50 --no-run --results exact --out out").succeeds().stdout;
    assert_holds(&report, "These are not scores on TB-50. Not scored: Basketball, Biker,");
    for text in [&report, &read(&root, "out/success.svg"), &read(&root, "out/summary.json")] {
        assert_holds(text, "1 of the 50 targets of TB-50");
    }
    assert_eq!(table(&report, "AUC by attribute"), [["exact", "0.952", "0.952", "0.952", "0.952"]]);
    assert_holds(read(&root, "out/precision-MB.svg"), "motion blur: 1 target");
    eval(&root, "--subset tb-50 --targets other")
        .fails_with(&["no chosen target belongs to TB-50"]);
}

#[test]
fn saved_boxes_score_what_the_summary_says_and_are_never_overwritten() {
    let root = with_data_set(&[("a", 24)]);
    let options = "--preset fast --restoration cls --selector all --protocol tre --out out";
    eval(&root, options).succeeds();
    assert!(read(&root, "out/boxes/fast-cls-all/a_tre02.txt").starts_with("33.000,42.000,24.000,"));
    let summary: Value = read(&root, "out/summary.json").parse().unwrap();
    let auc = summary["trackers"][0]["targets"]["a"]["auc"].as_f64().unwrap();

    let again = eval(&root, "--protocol tre --no-run --results out/boxes/fast-cls-all").succeeds();
    assert_eq!(table(&again.stdout, "Overall: 1 target, TRE")[0][1], format!("{auc:.3}"));
    eval(&root, options).fails_with(&["out: --out needs a new or empty folder"]);
}

#[test]
fn the_papers_study_has_a_row_for_each_variant() {
    let root = with_data_set(&[("a", 6)]);
    let report = eval(&root, "--study paper --out out").succeeds().stdout;
    assert_eq!(table(&report, "Overall").len(), 18);

    let targets = find_targets(root.path().join("set")).unwrap();
    let plain = Config::paper().with_selector(NoBackground);
    for (label, config) in [
        ("plain filter, Wiener, anchor", plain.clone().with_restoration(Wiener::default())),
        (
            "plain filter, no restoration, no anchor",
            plain.with_restoration(Ridge).with_anchor_weight(0.0),
        ),
        (
            "four patches, no restoration, anchor",
            Config::paper().with_selector(AllPatches).with_restoration(Ridge),
        ),
    ] {
        let folder = root.path().join("out/boxes").join(label);
        let saved = read_results(folder, label, &targets, Protocol::OnePass).unwrap();
        footage::assert_is_track_of(&config, &saved.targets[0].runs[0].boxes);
    }
}

#[test]
fn altered_footage_is_declared() {
    let root = with_data_set(&[("a", 9)]);
    let report = eval(&root, "--preset fast --alter mirror,drop-frames").succeeds().stdout;
    assert_holds(report, "one pass, altered (mirror, drop-frames)");
    assert_holds(eval(&root, "--alter drop-frames").succeeds().stdout, "\n5 frames.");
}

#[test]
#[cfg(unix)]
fn a_folders_name_stays_text_in_tables_and_plots() {
    let root = with_data_set(&[("a", 2)]);
    fs::rename(root.path().join("exact"), root.path().join("<b>|&")).unwrap();
    let report = eval(&root, "--no-run --results <b>|& --out out").succeeds().stdout;
    assert_eq!(table(&report, "Overall")[0][0], r"\<b>\|\&");
    assert_holds(read(&root, "out/success.svg"), "&lt;b&gt;|&amp;");
}

#[test]
fn mistakes_are_named() {
    let root = with_data_set(&[("a", 3)]);
    eval(&root, "--targets a,z").fails_with(&["no target is named \"z\""]);
    eval(&root, "--jitter 101").fails_with(&["101 jittered runs"]);
    eval(&root, "--results exact --results ./exact").fails_with(&["two trackers are called"]);
    write(root.path().join("set/a/img/0002.png"), "damaged");
    eval(&root, "").fails_with(&["0002.png: cannot decode"]);
}

#[test]
fn the_list_holds_each_targets_frames_and_truth() {
    let root = with_data_set(&[("a", 3), ("b", 2)]);
    let (lines, targets) =
        (eval(&root, "--list").succeeds().stdout, find_targets(root.path().join("set")).unwrap());
    assert_eq!(lines.lines().count(), 2);
    for (line, target) in lines.lines().zip(targets) {
        let (listed, last): (Value, _) =
            (serde_json::from_str(line).unwrap(), target.frames().len() - 1);
        assert_eq!(listed["name"], target.name());
        assert_eq!(
            root.path().join(listed["frames"][last].as_str().unwrap()),
            target.frames()[last]
        );
        assert_eq!(listed["truth"][last][0], target.truth()[last].unwrap().x);
    }
}
