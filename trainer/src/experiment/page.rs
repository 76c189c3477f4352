//! An experiment's findings as one HTML file: the verdict, the plots, and the paper's tables.

use doctora_measure::layout::{self, plot};
use maud::{PreEscaped, html};
use pulldown_cmark::{Event, Options, Parser};

use super::Findings;

const GENERATOR: &str = "Doctora experiment report";

pub struct Plot {
    /// The name under which it is saved.
    pub name: String,
    pub description: String,
    pub svg: String,
}

/// `provenance` says how the experiment was run.
pub fn html(findings: &Findings, provenance: &str) -> String {
    let (heading, tables) = findings.tables.split_once('\n').unwrap_or_default();
    // Names come from the user's recipe, so whatever looks like HTML is shown as text.
    let events = Parser::new_ext(tables, Options::ENABLE_TABLES).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    });
    let mut tables = String::new();
    pulldown_cmark::html::push_html(&mut tables, events);

    let body = html! {
        p.verdict { (findings.verdict) }
        p { (findings.definitions) }
        @for plot in &findings.plots {
            (plot::figure(&plot.name, &plot.description, &plot.svg))
        }
        div.scroll { (PreEscaped(tables)) }
        h2 { "How this was measured" }
        pre { (provenance) }
    };
    layout::page(GENERATOR, heading.trim_start_matches("# "), body)
}
