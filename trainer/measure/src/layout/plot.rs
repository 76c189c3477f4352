//! Dot plots as SVG files that need nothing else, so that they can be saved and put in a paper.

use maud::{Markup, html};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// The colours of Okabe and Ito, which colour-blind readers can tell apart, after a grey for the
/// first series.
const COLOURS: [&str; 7] = [
    "#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
];
const LABELS_WIDTH: f64 = 190.0;
const AXIS_LENGTH: f64 = 420.0;
const MARGIN: f64 = 14.0;
const LINE_HEIGHT: f64 = 17.0;
/// Each series has a lane of its own in a row, so that no interval lies on another.
const LANE_HEIGHT: f64 = 9.0;
const ROW_PADDING: f64 = 5.0;
/// What a `data:` address cannot hold as it is.
const RESERVED: &AsciiSet = &CONTROLS.add(b'#').add(b'%').add(b'?').add(b'<').add(b'>');

pub struct DotPlot<'a> {
    pub title: &'a str,
    pub series: &'a [String],
    pub rows: Vec<PlotRow>,
}

pub struct PlotRow {
    pub label: String,
    /// One for each series.
    pub dots: Vec<Dot>,
}

pub struct Dot {
    /// NaN is not drawn.
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

/// It runs between two round numbers, and includes 0.
struct Axis {
    low: i32,
    high: i32,
    step: i32,
}

impl Axis {
    fn spanning(values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().fold(0.0, f64::min);
        let most = values.fold(1.0, f64::max);
        let step = if most - least > 60.0 { 20 } else { 10 };
        Self {
            low: (least / f64::from(step)).floor() as i32 * step,
            high: (most / f64::from(step)).ceil() as i32 * step,
            step,
        }
    }

    fn x(&self, value: f64) -> f64 {
        let share = (value - f64::from(self.low)) / f64::from(self.high - self.low);
        (10.0 * (LABELS_WIDTH + AXIS_LENGTH * share)).round() / 10.0
    }
}

impl DotPlot<'_> {
    pub fn svg(&self) -> String {
        let dots = self.rows.iter().flat_map(|row| &row.dots);
        let ends = dots.flat_map(|dot| dot.interval.unwrap_or([dot.value; 2]));
        let axis = Axis::spanning(ends);
        let top = self.top_of_row(0);
        let bottom = self.top_of_row(self.rows.len());
        let width = LABELS_WIDTH + AXIS_LENGTH + 2.0 * MARGIN;
        let height = bottom + LINE_HEIGHT + MARGIN;
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } font-family="sans-serif" font-size="12"
            {
                title { (self.title) }
                rect width=(width) height=(height) fill="white" {}
                (self.heading())
                @for tick in (axis.low..=axis.high).step_by(axis.step as usize) {
                    @let x = axis.x(tick.into());
                    line x1=(x) x2=(x) y1=(top) y2=(bottom) stroke="#ddd" {}
                    text x=(x) y=(bottom + LINE_HEIGHT) text-anchor="middle" { (tick) }
                }
                @for (index, row) in self.rows.iter().enumerate() {
                    (self.row(row, index, &axis))
                }
                line x1=(LABELS_WIDTH) x2=(LABELS_WIDTH + AXIS_LENGTH) y1=(bottom) y2=(bottom)
                    stroke="#555" {}
            }
        };
        svg.into_string()
    }

    /// The title, and a line of the legend for each series.
    fn heading(&self) -> Markup {
        html! {
            text x=(MARGIN) y=(MARGIN + 8.0) font-weight="bold" { (self.title) }
            @for (series, name) in self.series.iter().enumerate() {
                @let y = MARGIN + 8.0 + LINE_HEIGHT * (series + 1) as f64;
                circle cx=(MARGIN + 4.0) cy=(y - 4.0) r="3.5" fill=(colour(series)) {}
                text x=(MARGIN + 14.0) y=(y) { (name) }
            }
        }
    }

    fn top_of_row(&self, index: usize) -> f64 {
        let series_count = self.series.len() as f64;
        let row_height = 2.0 * ROW_PADDING + LANE_HEIGHT * series_count;
        MARGIN + LINE_HEIGHT * (series_count + 1.0) + row_height * index as f64
    }

    fn row(&self, row: &PlotRow, index: usize, axis: &Axis) -> Markup {
        let top = self.top_of_row(index);
        let middle = (top + self.top_of_row(index + 1)) / 2.0;
        let indent = if row.label.starts_with(' ') {
            12.0
        } else {
            0.0
        };
        html! {
            line x1=(MARGIN) x2=(LABELS_WIDTH + AXIS_LENGTH) y1=(top) y2=(top) stroke="#eee" {}
            text x=(MARGIN + indent) y=(middle + 4.0) { (row.label.trim()) }
            @for (series, dot) in row.dots.iter().enumerate() {
                @let y = top + ROW_PADDING + LANE_HEIGHT * (series as f64 + 0.5);
                @if let Some([low, high]) = dot.interval {
                    line x1=(axis.x(low)) x2=(axis.x(high)) y1=(y) y2=(y)
                        stroke=(colour(series)) stroke-width="2" {}
                }
                @if !dot.value.is_nan() {
                    circle cx=(axis.x(dot.value)) cy=(y) r="3.5" fill=(colour(series)) {}
                }
            }
        }
    }
}

fn colour(series: usize) -> &'static str {
    COLOURS[series % COLOURS.len()]
}

/// Shows `svg` in a report, with a link that saves it as `name`.svg.
pub fn figure(name: &str, description: &str, svg: &str) -> Markup {
    let address = format!(
        "data:image/svg+xml;charset=utf-8,{}",
        utf8_percent_encode(svg, RESERVED)
    );
    html! {
        figure {
            img src=(address) alt=(description);
            p.note {
                a href=(address) download={ (name) ".svg" } { "Save as SVG" }
            }
        }
    }
}
