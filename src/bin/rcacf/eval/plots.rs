//! Success, precision and calibration plots, as SVG.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use rcacf::eval::{Figures, Outcome, Target};

use super::report::{Report, count_of_targets};

const FONT: &str = "sans-serif";
const CHART_SIZE: (u32, u32) = (640, 500);
const LEGEND_TOP: i32 = 64;
const LEGEND_ROW_HEIGHT: i32 = 22;
/// The viewer picks the font, so this is a generous guess.
const LEGEND_LETTER_WIDTH: u32 = 8;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes extend them.
const COLORS: [RGBColor; 7] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(230, 159, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
/// The lengths of a dash and of the gap after it.
const DASHES: [(u32, u32); 2] = [(9, 5), (2, 4)];

struct Plot {
    name: &'static str,
    legend_title: &'static str,
    x_label: &'static str,
    x_end: f64,
    y_label: &'static str,
}

/// A tracker's label, its curve, and the figure by which it is ranked.
type Line<'a> = (&'a str, Vec<(f64, f64)>, f64);

const SUCCESS: Plot = Plot {
    name: "Success",
    legend_title: "AUC",
    x_label: "Overlap threshold (IoU)",
    x_end: 1.0,
    y_label: "Share of frames",
};
const PRECISION: Plot = Plot {
    name: "Precision",
    legend_title: "At 20 px",
    x_label: "Centre error threshold (px)",
    x_end: 50.0,
    ..SUCCESS
};
const CALIBRATION: Plot = Plot {
    name: "Calibration",
    legend_title: "Mean gap",
    x_label: "Confidence",
    x_end: 1.0,
    y_label: "Share of frames with IoU above 0.5",
};

/// Each plot's file name and text: overall, and for each attribute.
pub fn draw_all(report: &Report) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    let mut draw_group = |suffix: &str, scope: &str, include: &dyn Fn(&Target) -> bool| {
        let trackers: Vec<_> = (report.outcomes.iter())
            .filter_map(|outcome| Some((outcome.label.as_str(), outcome.summary(include)?.curves)))
            .collect();
        for (plot, is_success) in [(&SUCCESS, true), (&PRECISION, false)] {
            let lines = trackers.iter().map(|(label, curves)| {
                let Figures { auc, precision, .. } = curves.figures();
                let (curve, figure) = if is_success {
                    (&curves.success[..], auc)
                } else {
                    (&curves.precision[..], precision)
                };
                let step = plot.x_end / (curve.len() - 1) as f64;
                (
                    *label,
                    (0..).zip(curve).map(|(i, &share)| (f64::from(i) * step, share)).collect(),
                    figure,
                )
            });
            files.push((
                format!("{}{suffix}.svg", plot.name.to_lowercase()),
                plot.draw(scope, lines.collect())?,
            ));
        }
        anyhow::Ok(())
    };
    draw_group("", &report.scope(), &|_| true)?;
    for (attribute, count) in report.attributes() {
        let scope = format!("{attribute}: {}, {}", count_of_targets(count), report.conditions());
        draw_group(&format!("-{}", attribute.code()), &scope, &|t| attribute.applies_to(t))?;
    }
    let mut lines = Vec::from_iter(report.outcomes.iter().filter_map(calibration));
    if !lines.is_empty() {
        lines.push(("perfect", vec![(0.0, 0.0), (1.0, 1.0)], 0.0));
        files.push(("calibration.svg".to_owned(), CALIBRATION.draw(&report.scope(), lines)?));
    }
    Ok(files)
}

fn calibration<'a>(outcome: &'a Outcome) -> Option<Line<'a>> {
    outcome.calibration().map(|it| (outcome.label.as_str(), it.points, it.error))
}

impl Plot {
    fn draw(&self, scope: &str, lines: Vec<Line>) -> Result<String> {
        let letters = lines.iter().map(|(label, ..)| label.chars().count()).max().unwrap_or(0);
        // A tracker keeps its style from plot to plot, whatever its rank.
        let mut ranked = Vec::from_iter(lines.into_iter().enumerate());
        ranked.sort_by(|(_, (.., a)), (_, (.., b))| b.total_cmp(a));
        let width = CHART_SIZE.0 + 100 + LEGEND_LETTER_WIDTH * letters as u32;
        let legend_y = |row: usize| LEGEND_TOP + LEGEND_ROW_HEIGHT * row as i32;
        let height = CHART_SIZE.1.max(legend_y(ranked.len() + 1) as u32);

        let mut svg = String::new();
        {
            let page = SVGBackend::with_string(&mut svg, (width, height)).into_drawing_area();
            page.fill(&WHITE)?;
            page.draw(&Text::new(self.name, (62, 10), (FONT, 24)))?;
            page.draw(&Text::new(scope, (62, 36), (FONT, 16)))?;
            let (chart_area, legend) = page.split_horizontally(CHART_SIZE.0);
            let mut chart = (ChartBuilder::on(&chart_area).margin(12).margin_top(LEGEND_TOP))
                .x_label_area_size(42)
                .y_label_area_size(50)
                .build_cartesian_2d(0.0..self.x_end, 0.0..1.0)?;
            (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1)))
                .label_style((FONT, 16))
                .x_label_formatter(&|x| format!("{}", (x * 10.0).round() / 10.0))
                .x_desc(self.x_label)
                .y_desc(self.y_label)
                .draw()?;

            legend.draw(&Text::new(self.legend_title, (40, legend_y(0)), (FONT, 16)))?;
            for (row, &(style, (label, ref points, figure))) in ranked.iter().enumerate().rev() {
                draw_line(
                    &page,
                    points.iter().map(|point| chart.backend_coord(point)).collect(),
                    style,
                )?;

                let y = legend_y(row + 1);
                draw_line(&legend, vec![(4, y + 5), (32, y + 5)], style)?;
                legend.draw(&Text::new(format!("{figure:.3} {label}"), (40, y), (FONT, 16)))?;
            }
            page.present()?;
        }
        Ok(svg)
    }
}

fn draw_line(
    area: &DrawingArea<SVGBackend, Shift>,
    points: Vec<(i32, i32)>,
    style: usize,
) -> Result<()> {
    let stroke = COLORS[style % COLORS.len()].stroke_width(2);
    match (style / COLORS.len()).checked_sub(1).map(|round| DASHES[round % DASHES.len()]) {
        None => area.draw(&PathElement::new(points, stroke))?,
        Some((dash, gap)) => area.draw(&DashedPathElement::new(points, dash, gap, stroke))?,
    }
    Ok(())
}
