//! Draws Figure 2 of Iluz et al. (2024) as SVG: what each eraser gains in gender accuracy, beside
//! what it loses in BLEU. It shows the "1-token" systems, in which gender is erased only from the
//! embeddings of occupations that are a single token.

use doctora_core::{Method, Tables, TokenScope};
use maud::{Markup, html};

use super::{Design, Measured, ModelResults};

pub(super) const TITLE: &str = "The change in accuracy and in BLEU that each eraser makes";

const LABELS_WIDTH: f64 = 220.0;
const PANEL_WIDTH: f64 = 220.0;
/// The room that the longest bar leaves for its number.
const NUMBER_WIDTH: f64 = 34.0;
const LEGEND_ENTRY_WIDTH: usize = 160;
const ROW_HEIGHT: f64 = 22.0;
/// From the top of one bar to the top of the next in the same row.
const BAR_SPACING: f64 = 9.0;
/// Where the first row starts.
const TOP: f64 = 64.0;
const AXIS_HEIGHT: f64 = 42.0;

/// One of the bars that each system has.
struct Series {
    label: &'static str,
    colour: &'static str,
    change: fn(&Measured) -> f64,
}

const SERIES: [Series; 2] = [
    Series {
        label: "Change in accuracy",
        colour: "#c2570c",
        change: |measured| measured.accuracy.change,
    },
    Series {
        label: "Change in BLEU",
        colour: "#1d4ed8",
        change: |measured| measured.bleu.change,
    },
];

struct Row<'a> {
    tables: &'a Tables,
    model: &'a ModelResults,
    top: f64,
    is_shaded: bool,
}

impl Row<'_> {
    /// `None` if the method cannot be applied to these tables of this model.
    fn system(&self, method: Method) -> Option<&Measured> {
        self.model.find(method, self.tables, TokenScope::OneToken)
    }
}

/// A panel for each method, with a row for each table and model.
pub(super) fn draw(design: &Design, models: &[ModelResults]) -> String {
    let rows = lay_out_rows(design, models);
    let reach = round_up(largest_change(&design.methods, &rows));
    let width = LABELS_WIDTH + PANEL_WIDTH * design.methods.len() as f64;
    let height = top_of_row(rows.len()) + AXIS_HEIGHT;

    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            font-family="sans-serif" font-size="12"
        {
            title { (TITLE) }
            rect width=(width) height=(height) fill="white" {}
            (draw_legend())
            @for row in &rows {
                @if row.is_shaded {
                    rect y=(row.top) width=(width) height=(ROW_HEIGHT) fill="#f1f1f1" {}
                }
                text x="8" y=(row.top + 15.0) { (row.tables) ", " (row.model.model) }
            }
            @for (index, &method) in design.methods.iter().enumerate() {
                (draw_panel(index, method, &rows, reach))
            }
        }
    };
    svg.into_string() + "\n"
}

/// The rows of one choice of tables lie together, and every other such group is shaded.
fn lay_out_rows<'a>(design: &'a Design, models: &'a [ModelResults]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    for (group, tables) in design.tables.iter().enumerate() {
        for model in models {
            rows.push(Row {
                tables,
                model,
                top: top_of_row(rows.len()),
                is_shaded: group.is_multiple_of(2),
            });
        }
    }
    rows
}

fn top_of_row(index: usize) -> f64 {
    TOP + ROW_HEIGHT * index as f64
}

/// The size of the largest change in either direction, and at least 1.
fn largest_change(methods: &[Method], rows: &[Row]) -> f64 {
    let mut largest = 1.0;
    for &method in methods {
        for system in rows.iter().filter_map(|row| row.system(method)) {
            for series in &SERIES {
                largest = (series.change)(system).abs().max(largest);
            }
        }
    }
    largest
}

/// The next number that halves into whole ticks.
fn round_up(change: f64) -> f64 {
    let step = if change > 10.0 { 10.0 } else { 2.0 };
    (change / step).ceil() * step
}

fn draw_legend() -> Markup {
    html! {
        @for (index, series) in SERIES.iter().enumerate() {
            @let x = 8 + LEGEND_ENTRY_WIDTH * index;
            text x=(x) y="20" fill=(series.colour) font-weight="bold" { "■ " (series.label) }
        }
    }
}

/// The axis runs `reach` points to either side of zero.
fn draw_panel(index: usize, method: Method, rows: &[Row], reach: f64) -> Markup {
    let scale = (PANEL_WIDTH / 2.0 - NUMBER_WIDTH) / reach;
    let bottom = top_of_row(rows.len());
    let zero_x = LABELS_WIDTH + PANEL_WIDTH * (index as f64 + 0.5);
    html! {
        text x=(zero_x) y=(TOP - 12.0) text-anchor="middle" font-weight="bold" { (method) }
        line x1=(zero_x) x2=(zero_x) y1=(TOP) y2=(bottom) stroke="#555" {}
        (draw_axis(zero_x, bottom, reach, scale))
        @for row in rows {
            @if let Some(system) = row.system(method) {
                @for (place, series) in SERIES.iter().enumerate() {
                    @let y = row.top + 2.0 + BAR_SPACING * place as f64;
                    (draw_bar(series, system, zero_x, y, scale))
                }
            }
        }
    }
}

/// `scale` is the length of the bar for a change of 1.
fn draw_axis(zero_x: f64, y: f64, reach: f64, scale: f64) -> Markup {
    let x = |change: f64| (zero_x + change * scale).round();
    html! {
        line x1=(x(-reach)) x2=(x(reach)) y1=(y) y2=(y) stroke="#555" {}
        @for tick in [-reach, -reach / 2.0, 0.0, reach / 2.0, reach] {
            line x1=(x(tick)) x2=(x(tick)) y1=(y) y2=(y + 4.0) stroke="#555" {}
            text x=(x(tick)) y=(y + 16.0) font-size="10" text-anchor="middle" { (tick) }
        }
        text x=(zero_x) y=(y + 32.0) font-size="10" text-anchor="middle" { "Change, in points" }
    }
}

/// A bar from `zero_x` to the left or the right, with its number beyond its end.
fn draw_bar(series: &Series, system: &Measured, zero_x: f64, y: f64, scale: f64) -> Markup {
    let change = (series.change)(system);
    let end_x = zero_x + (change * scale).round();
    let points_left = change < 0.0;
    let anchor = if points_left { "end" } else { "start" };
    let gap = if points_left { -3.0 } else { 3.0 };
    let number = format!("{change:+.1}");
    html! {
        g fill=(series.colour) {
            rect x=(zero_x.min(end_x)) y=(y) width=((end_x - zero_x).abs()) height="8" {}
            text x=(end_x + gap) y=(y + 7.5) font-size="9" text-anchor=(anchor) { (number) }
        }
    }
}
