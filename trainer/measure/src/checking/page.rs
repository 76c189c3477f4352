//! A check's findings as an HTML file.

use std::ops::Range;

use doctora_core::check::Kind;
use maud::{Markup, html};

use super::{Checked, Located};
use crate::layout;

/// A browser would take too long over more findings of one kind.
const MAX_LISTED: usize = 5000;

pub fn render(checked: &Checked) -> String {
    let body = html! {
        p { (checked.summary()) }
        p.note {
            "A person is misgendered if the English states one gender and the translation shows the other. "
            "A gender is assumed if the English leaves it open and the translation shows one. "
            "Both are found by rules, which miss some and now and then err."
        }
        h2 { "Misgendered" }
        (list(checked, Kind::Misgendered))
        h2 { "Assumed" }
        @if checked.assumed().total() > 0 {
            (layout::table(&checked.assumed_table(usize::MAX)))
        }
        details {
            summary { "Each of them" }
            (list(checked, Kind::Assumed))
        }
    };
    layout::page(
        "doctora check",
        &format!("Gender in {}", checked.document.name),
        body,
    )
}

fn list(checked: &Checked, kind: Kind) -> Markup {
    let count = checked.of_kind(kind).count();
    html! {
        @if count == 0 {
            p { "None." }
        }
        @for located in checked.of_kind(kind).take(MAX_LISTED) {
            (entry(located, checked.language.code()))
        }
        @if count > MAX_LISTED {
            p { "These are the first " (MAX_LISTED) " of " (count) ". " code { "--json" } " gives them all." }
        }
    }
}

fn entry(located: &Located, language: &str) -> Markup {
    let Located {
        segment,
        unit,
        finding,
    } = located;
    html! {
        dl {
            dt { "Segment " (segment) ", " (unit.place) }
            dd { strong { (finding.reason) } }
            dt { "English" }
            dd { (unit.source) }
            dt { "Translation" }
            dd lang=(language) dir="auto" { (with_marks(unit.translation(), &finding.spans)) }
            @if let Some(proposal) = located.proposal() {
                dt { @if finding.kind == Kind::Misgendered { "Proposed" } @else { "Otherwise" } }
                dd lang=(language) { (proposal) }
            }
        }
    }
}

fn with_marks(text: &str, spans: &[Range<usize>]) -> Markup {
    let end_before = |index: usize| index.checked_sub(1).map_or(0, |before| spans[before].end);
    html! {
        @for (index, span) in spans.iter().enumerate() {
            (text[end_before(index)..span.start])
            mark { u { (text[span.clone()]) } }
        }
        (text[end_before(spans.len())..])
    }
}
