//! Scores as cells of Markdown tables, and as JSON.

use doctora_core::metrics::{Estimate, McNemar};
use doctora_measure::layout::p_value;
use serde::Serialize;

/// A difference from the baseline gets a star below this p-value, as [`LEGEND`] says.
const SIGNIFICANCE: f64 = 0.05;

pub const LEGEND: &str = "± is half of the 95% interval over resampled test sets. \
    \\* differs from the baseline at p < 0.05, by the paired bootstrap.\n";

/// A score, and how it differs from a baseline's on the same sentences.
#[derive(Clone, Serialize)]
pub struct Score {
    pub value: f64,
    interval: Option<[f64; 2]>,
    pub change: f64,
    change_interval: Option<[f64; 2]>,
    p_value: f64,
}

impl Score {
    pub fn new(own: &Estimate, baseline: &Estimate) -> Self {
        let comparison = own.compare(baseline);
        Self {
            value: round(own.value),
            interval: own.interval().map(round_interval),
            change: round(comparison.difference),
            change_interval: comparison.interval.map(round_interval),
            p_value: round(comparison.p_value),
        }
    }

    pub fn is_significant(&self) -> bool {
        self.p_value < SIGNIFICANCE
    }

    /// The change for a sentence: "+1.5 points (within the noise)".
    pub fn change_in_words(&self) -> String {
        let standing = if self.is_significant() {
            "beyond"
        } else {
            "within"
        };
        format!("{:+.1} points ({standing} the noise)", self.change)
    }

    /// The score with half of its 95% interval, and a star if it differs from the baseline's.
    pub fn cell(&self, decimals: usize) -> String {
        let Some([low, high]) = self.interval else {
            return String::new();
        };
        let margin = (high - low) / 2.0;
        let star = if self.is_significant() { "\\*" } else { "" };
        format!("{:.decimals$} ±{margin:.1}{star}", self.value)
    }
}

/// Rounds to three decimals.
fn round(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

fn round_interval(bounds: [f64; 2]) -> [f64; 2] {
    bounds.map(round)
}

pub const MCNEMAR_HEADER: [&str; 3] = ["Fixed", "Broken", "p"];

/// The cells under [`MCNEMAR_HEADER`]. A row of the test set is "fixed" if the baseline got it
/// wrong and the system right, and "broken" the other way round.
pub fn mcnemar_cells(test: &McNemar) -> [String; 3] {
    [
        test.fixed.to_string(),
        test.broken.to_string(),
        p_value(test.p_value),
    ]
}

/// A Markdown table under a heading. Each row starts with a label, in a column without a header.
pub struct Table {
    text: String,
}

impl Table {
    pub fn new(title: &str, header: &[impl AsRef<str>]) -> Self {
        let mut table = Self {
            text: format!("\n## {title}\n\n"),
        };
        table.add_row("", header);
        table.text += &"|---".repeat(1 + header.len());
        table.text += "|\n";
        table
    }

    pub fn add_row(&mut self, label: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let mut columns = vec![escape(label)];
        for cell in cells {
            columns.push(escape(cell.as_ref()));
        }
        self.text += &format!("| {} |\n", columns.join(" | "));
    }

    pub fn into_markdown(self) -> String {
        self.text
    }
}

fn escape(cell: &str) -> String {
    cell.replace('|', "\\|").replace('<', "&lt;")
}
