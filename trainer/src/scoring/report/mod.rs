//! An evaluation as one HTML file that needs nothing else. `maud` escapes all text.

mod plots;
mod sentences;

use doctora_shared::winomt::{Row, Scores};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::results::Results;

/// In the head of every report, by which a later run knows that it may replace the file.
pub const MARKER: &str = "Doctora evaluation report";

/// The WinoMT rows, with what each system made of them: the evaluated one, then any baseline.
pub struct Winomt {
    pub rows: Vec<Row>,
    pub systems: Vec<(Vec<String>, Scores)>,
}

pub struct Report<'a> {
    /// The evaluated system, then any baseline.
    pub names: &'a [&'a str],
    pub language: doctora_shared::Language,
    pub results: Vec<&'a Results>,
    pub winomt: Option<&'a Winomt>,
    /// Settings, data hashes and hardware.
    pub provenance: String,
}

impl Report<'_> {
    pub fn html(&self) -> String {
        let title = self.names.join(" against ");
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="generator" content=(MARKER);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (title) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (title) }
                    p { "English to " (self.language.name()) ". Scores are percentages, and intervals come from the bootstrap." }
                    @if let Some(winomt) = self.winomt {
                        p {
                            "A " b { "clean pair" } " is a he/she pair of sentences in which the person whom the pronoun means is right both times, "
                            "and the other person stays the same. A " b { "bystander flip" } " is a pair in which that other person changes gender."
                        }
                        (plots::headline(winomt, self.names))
                    }
                    @for results in &self.results { (self.table(results)) }
                    @if let Some(winomt) = self.winomt {
                        h2 { "By occupation" }
                        (plots::occupations(winomt, self.names))
                        (sentences::lists(winomt, self.names, self.language))
                    }
                    h2 { "How this was measured" }
                    pre { (self.provenance) }
                }
            }
        };
        page.into_string()
    }

    fn table(&self, results: &Results) -> Markup {
        let cells = results.cells(self.names);
        html! {
            h2 { (results.system.title) }
            div.scroll { table {
                tr { @for cell in &cells[0] { th scope="col" { (cell) } } }
                @for row in &cells[1..] {
                    tr { th scope="row" .part[row[0].starts_with(' ')] { (row[0]) } @for cell in &row[1..] { td { (cell) } } }
                }
            } }
            @for note in results.notes() { p.note { (note) } }
        }
    }
}
