//! Targets and the report as JSON.

use rcacf::eval::{Figures, Outcome, StatusCounts, Summary, Target};
use serde_json::{Map, Value, json};

use super::report::{ABSENCE_RULE, Report, frame_count, was_run_here};

pub fn target(target: &Target) -> serde_json::Result<Value> {
    let truth =
        target.truth().iter().map(|row| row.map(|bbox| [bbox.x, bbox.y, bbox.width, bbox.height]));
    let frames = serde_json::to_value(target.frames())?;
    Ok(json!({ "name": target.name(), "frames": frames, "truth": Vec::from_iter(truth) }))
}

pub fn summary(report: &Report) -> serde_json::Result<String> {
    let subset = report.coverage().map(|(subset, missing)| {
        json!({ "name": subset.to_string(), "complete": missing.is_empty(), "missing": missing })
    });
    serde_json::to_string_pretty(&json!({
        "version": env!("CARGO_PKG_VERSION"),
        "scope": report.scope(),
        "subset": subset,
        "alterations": report.alterations,
        "frames": frame_count(report.targets),
        "absence_rule": ABSENCE_RULE,
        "trackers": Value::from_iter(report.outcomes.iter().map(|outcome| tracker(report, outcome))),
    }))
}

fn tracker(report: &Report, outcome: &Outcome) -> Value {
    let by_target = report.targets.iter().map(|target| {
        (target.name().to_owned(), scores(outcome.summary(|other| other.name() == target.name())))
    });
    let by_attribute = report.attributes().map(|(attribute, _)| {
        (
            attribute.code().to_owned(),
            scores(outcome.summary(|target| attribute.applies_to(target))),
        )
    });
    let statuses = was_run_here(outcome).then(|| outcome.status_report()).map(|statuses| {
        json!({
            "on_target": counts(statuses.on_target),
            "drifting": counts(statuses.drifting),
            "off_target": counts(statuses.off_target),
            "absent": counts(statuses.absent),
        })
    });
    let overall = outcome.summary(|_| true);
    json!({
        "label": outcome.label,
        "protocol": outcome.protocol.to_string(),
        "success_curve": overall.as_ref().map(|summary| &summary.curves.success[..]),
        "precision_curve": overall.as_ref().map(|summary| &summary.curves.precision[..]),
        "overall": scores(overall),
        "toolkits": outcome.toolkit_scores(|_| true).map(|scores| json!({
            "normalized_precision": scores.normalized_precision,
            "average_overlap": scores.average_overlap,
            "f_score": scores.f_score,
        })),
        "halves": outcome.halves().map(scores),
        "targets": Map::from_iter(by_target),
        "attributes": Map::from_iter(by_attribute),
        "statuses": statuses,
    })
}

fn scores(summary: Option<Summary>) -> Value {
    let Some(summary) = summary else { return Value::Null };
    let mut scores = figures(summary.curves.figures());
    scores["spread"] = summary.spread.map(figures).into();
    scores["frames_per_second"] = summary.frames_per_second.into();
    scores["target_count"] = summary.target_count.into();
    scores
}

fn figures(Figures { auc, success, precision }: Figures) -> Value {
    json!({ "auc": auc, "success": success, "precision": precision })
}

fn counts(StatusCounts { tracking, uncertain, lost }: StatusCounts) -> Value {
    json!({ "tracking": tracking, "uncertain": uncertain, "lost": lost })
}
