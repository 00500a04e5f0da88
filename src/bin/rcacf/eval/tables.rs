//! The report as Markdown, which also reads well on a terminal.

use comfy_table::presets::ASCII_MARKDOWN;
use comfy_table::{CellAlignment, Table};
use rcacf::eval::{Figures, StatusCounts, Summary};

use super::report::{ABSENCE_RULE, Report, frame_count, was_run_here};

type Figure = fn(&Figures) -> f64;

const FIGURES: [(&str, Figure); 3] = [
    ("AUC", |figures| figures.auc),
    ("Success at 0.5", |figures| figures.success),
    ("Precision at 20 px", |figures| figures.precision),
];

/// The overall table comes last, where a terminal leaves it in sight.
pub fn markdown(report: &Report, with_targets: bool) -> String {
    let mut sections = Vec::new();
    if with_targets {
        sections.extend(by_target(report));
    }
    sections.extend(FIGURES.into_iter().filter_map(|figure| by_attribute(report, figure)));
    let last = [statuses(report), toolkits(report), halves(report), overall(report)];
    sections.extend(last.into_iter().flatten());

    let mut notes = format!("{} frames. {ABSENCE_RULE}\n", frame_count(report.targets));
    if let Some((subset, missing)) = report.coverage().filter(|(_, missing)| !missing.is_empty()) {
        notes +=
            &format!("These are not scores on {subset}. Not scored: {}.\n", missing.join(", "));
    }
    sections.push(notes);
    sections.join("\n")
}

fn by_target(report: &Report) -> Option<String> {
    let rows = report.targets.iter().flat_map(|target| {
        report.outcomes.iter().filter_map(|outcome| {
            let summary = outcome.summary(|other| other.name() == target.name())?;
            Some(score_row(&[target.name(), &outcome.label], &summary))
        })
    });
    section("By target", score_header(&["Target", "Tracker"]), 2, rows)
}

fn by_attribute(report: &Report, (name, figure): (&str, Figure)) -> Option<String> {
    report.attributes().next()?;
    let columns = report.attributes().map(|(attribute, n)| format!("{} ({n})", attribute.code()));
    let rows = report.outcomes.iter().map(|outcome| {
        let cells = report.attributes().filter_map(|(attribute, _)| {
            let summary = outcome.summary(|target| attribute.applies_to(target))?;
            Some(format!("{:.3}", figure(&summary.curves.figures())))
        });
        row(&[&outcome.label], cells)
    });
    section(&format!("{name} by attribute (targets)"), row(&["Tracker"], columns), 1, rows)
}

fn statuses(report: &Report) -> Option<String> {
    let rows = report.outcomes.iter().filter(|outcome| was_run_here(outcome)).flat_map(|outcome| {
        let statuses = outcome.status_report();
        let kinds = [
            ("IoU above 0.5", statuses.on_target),
            ("IoU up to 0.5", statuses.drifting),
            ("no overlap", statuses.off_target),
            ("target absent", statuses.absent),
        ];
        let seen = kinds.into_iter().filter(|(_, counts)| counts.total() > 0);
        seen.map(|(kind, counts)| row(&[&outcome.label, kind], status_cells(counts)))
    });
    let header = row(&["Tracker", "Frames with", "Count", "Tracking", "Uncertain", "Lost"], []);
    section("Status", header, 2, rows)
}

fn status_cells(counts: StatusCounts) -> impl Iterator<Item = String> {
    let total = counts.total();
    let shares = [counts.tracking, counts.uncertain, counts.lost]
        .map(|count| format!("{:.1} % ({count})", 100.0 * count as f64 / total as f64));
    [total.to_string()].into_iter().chain(shares)
}

fn toolkits(report: &Report) -> Option<String> {
    let rows = report.outcomes.iter().filter_map(|outcome| {
        let scores = outcome.toolkit_scores(|_| true)?;
        let figures = [scores.normalized_precision, scores.average_overlap, scores.f_score];
        Some(row(&[&outcome.label], figures.map(|figure| format!("{figure:.3}"))))
    });
    let header = row(&["Tracker", "Normalised precision", "AO", "Long-term F-score"], []);
    section("Other toolkits' scores", header, 1, rows)
}

fn halves(report: &Report) -> Option<String> {
    report.targets.get(1)?;
    let rows = report.outcomes.iter().flat_map(|outcome| {
        ["odd", "even"].into_iter().zip(outcome.halves()).filter_map(|(half, summary)| {
            let summary = summary?;
            Some(score_row(
                &[&outcome.label, &format!("{half} ({})", summary.target_count)],
                &summary,
            ))
        })
    });
    section("Halves: alternate targets by name", score_header(&["Tracker", "Half"]), 2, rows)
}

fn overall(report: &Report) -> Option<String> {
    let rows = (report.outcomes.iter())
        .filter_map(|outcome| Some(score_row(&[&outcome.label], &outcome.summary(|_| true)?)));
    section(&format!("Overall: {}", report.scope()), score_header(&["Tracker"]), 1, rows)
}

fn score_header(names: &[&str]) -> Vec<String> {
    row(&[names, &FIGURES.map(|(name, _)| name), &["Frames/s"]].concat(), [])
}

fn score_row(names: &[&str], summary: &Summary) -> Vec<String> {
    let figures = summary.curves.figures();
    let scores = FIGURES.map(|(_, figure)| match &summary.spread {
        Some(spread) => format!("{:.3} ± {:.3}", figure(&figures), figure(spread)),
        None => format!("{:.3}", figure(&figures)),
    });
    let speed = summary.frames_per_second.map(|speed| format!("{speed:.0}")).unwrap_or_default();
    row(names, scores.into_iter().chain([speed]))
}

pub fn row(names: &[&str], numbers: impl IntoIterator<Item = String>) -> Vec<String> {
    names.iter().map(|name| escape(name)).chain(numbers).collect()
}

/// Keeps a folder's name from being read as markup, or by the terminal.
fn escape(name: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '|' | '<' | '[' | '`' | '*' | '&' => format!("\\{c}"),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    name.chars().map(escape).collect()
}

/// A titled table with numbers after its `name_columns`, or nothing if it has no rows.
pub fn section(
    title: &str,
    header: Vec<String>,
    name_columns: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> Option<String> {
    let mut table = Table::new();
    table.load_style(ASCII_MARKDOWN).set_header(header).add_rows(rows);
    for column in table.column_iter_mut().skip(name_columns) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    (!table.is_empty()).then(|| format!("## {title}\n\n{table}\n"))
}
