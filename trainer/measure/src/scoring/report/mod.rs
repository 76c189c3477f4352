//! The results of one or more tests as one HTML file.

mod plots;
mod sentences;
mod summary;

use maud::{Markup, html};

use super::results::Results;
use crate::layout;

const GENERATOR: &str = "Doctora evaluation report";

pub struct Report<'a> {
    /// At least one. All are of the same systems.
    pub tests: &'a [Results],
    /// What a reader must know of how the systems ran, such as whether they had the guard.
    pub conditions: Option<&'a str>,
    /// Settings, data hashes and hardware.
    pub provenance: Option<String>,
}

impl Report<'_> {
    pub fn html(&self) -> String {
        let first = &self.tests[0];
        let body = html! {
            @for results in self.tests {
                p.verdict { (summary::verdict(results)) }
            }
            p.note {
                @if let Some(language) = first.language {
                    "English to " (language.name()) ". "
                }
                "Scores are out of 100, and intervals come from the bootstrap. "
                (self.conditions.unwrap_or_default())
            }
            @for results in self.tests {
                (section(results))
            }
            h2 { "How this was measured" }
            @for results in self.tests {
                p.note { (results.signature()) }
            }
            @if let Some(provenance) = &self.provenance {
                pre { (provenance) }
            }
        };
        layout::page(GENERATOR, &title(first), body)
    }
}

fn title(results: &Results) -> String {
    let names: Vec<&str> = results.challengers().map(|system| system.name).collect();
    match results.baseline() {
        Some(baseline) => format!("{} against {}", names.join(", "), baseline.name),
        None => names.join(", "),
    }
}

fn section(results: &Results) -> Markup {
    html! {
        h2 { (results.layout().title) }
        p { (results.layout().definitions) }
        (plots::measures(results))
        (layout::table(&results.cells()))
        @for note in results.notes() {
            p.note { (note) }
        }
        @if let Some(winomt) = &results.winomt {
            (plots::occupations(winomt, &results.lineup.names))
        }
        (sentences::lists(results))
    }
}
