//! Two analyses side by side. The *baseline* is the one that the other is compared with.

use maud::{Markup, html};

use super::{Analysis, Source, table::Figure};
use crate::layout::{self, columns};

const UNCHANGED: &str = "The two have the same vectors, so every measure is the same.";
const UNCHANGED_TABLE: &str = "A trained patch changes the layers that read and write the vectors, \
    and leaves the tables alone. Of the debiasing methods, only an eraser changes a table, and \
    only the one that its --table names. To see what a patch does to translations, use `doctora \
    evaluate`.";

pub struct Comparison {
    pub baseline: Analysis,
    /// The baseline's, and then the other's.
    pub names: [String; 2],
    /// Why nothing differs, if the vectors are the same.
    pub note: Option<String>,
}

/// Says why two sources give equal figures, if they must. `are_models` tells that they are tables
/// of models, and not files.
pub fn explain_sameness(source: &Source, baseline: &Source, are_models: bool) -> Option<String> {
    let is_same = source.vectors.words == baseline.vectors.words
        && source.vectors.values == baseline.vectors.values;
    is_same.then(|| {
        if are_models {
            format!("{UNCHANGED} {UNCHANGED_TABLE}")
        } else {
            UNCHANGED.into()
        }
    })
}

impl Comparison {
    pub fn text(&self, analysis: &Analysis) -> String {
        let mut text = columns(&self.cells(analysis));
        text.extend(self.note.iter().map(|note| format!("{note}\n")));
        text
    }

    pub(super) fn html(&self, analysis: &Analysis) -> Markup {
        html! {
            h2 { "Against " (self.names[0]) }
            @if let Some(note) = &self.note {
                p.verdict { (note) }
            }
            (layout::table(&self.cells(analysis)))
        }
    }

    fn cells(&self, analysis: &Analysis) -> Vec<[String; 4]> {
        let [baseline_name, name] = self.names.clone();
        let mut rows = vec![[String::new(), baseline_name, name, "change".into()]];
        for (before, after) in self.baseline.figures().into_iter().zip(analysis.figures()) {
            let decimals = after.decimals;
            let text = |figure: &Figure| match figure.value {
                Some(value) => format!("{value:.decimals$}"),
                None => "too few words".into(),
            };
            let change = before.value.zip(after.value);
            let change = change.map(|(before, after)| format!("{:+.decimals$}", after - before));
            rows.push([
                after.label.clone(),
                text(&before),
                text(&after),
                change.unwrap_or_default(),
            ]);
        }
        rows
    }
}
