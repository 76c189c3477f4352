//! The report's lists of the sentences behind the scores, with their translations.

use std::ops::Range;

use maud::{Markup, html};

use crate::scoring::results::{Results, Scored};

struct List {
    title: &'static str,
    /// Places among the test's lines.
    lines: Vec<usize>,
}

pub(super) fn lists(results: &Results) -> Markup {
    let has_several = results.challengers().count() > 1;
    html! {
        @for system in results.challengers() {
            @for list in choose_lines(system, results.baseline()) {
                details {
                    summary {
                        (list.title)
                        @if has_several { " in " (system.name) }
                        ": " (list.lines.len())
                    }
                    @for line in list.lines {
                        (sentence(results, system, line))
                    }
                }
            }
        }
    }
}

/// The lines that are right only in `system` (fixed), and those that are right only in the baseline
/// (broken). Without a baseline, it gives the lines that are wrong.
fn choose_lines(system: Scored, baseline: Option<Scored>) -> Vec<List> {
    let items = &system.section.items;
    if items.iter().all(|item| item.is_right.is_none()) {
        return Vec::new();
    }
    let is_right = |scored: Scored, line: usize| scored.section.items[line].is_right == Some(true);
    let (right, wrong): (Vec<usize>, Vec<usize>) =
        (0..items.len()).partition(|&line| is_right(system, line));
    let Some(baseline) = baseline else {
        return vec![List {
            title: "Wrong",
            lines: wrong,
        }];
    };
    let fixed = right.into_iter().filter(|&line| !is_right(baseline, line));
    let broken = wrong.into_iter().filter(|&line| is_right(baseline, line));
    vec![
        List {
            title: "Fixed",
            lines: fixed.collect(),
        },
        List {
            title: "Broken",
            lines: broken.collect(),
        },
    ]
}

/// The English and any reference, then any baseline's translation, then that of `system`.
fn sentence(results: &Results, system: Scored, line: usize) -> Markup {
    let item = &system.section.items[line];
    let row = results.winomt.as_ref().map(|winomt| &winomt.rows[line]);
    html! {
        dl {
            @if let Some(row) = row {
                dt { (row.gender) }
                dd { (highlighted(&row.sentence, Some(row.referent.clone()))) }
            } @else {
                dt { "English" }
                dd { (item.source) }
                dt { "Reference" }
                dd lang=[results.language] dir="auto" { (item.reference) }
            }
            @for shown in results.baseline().into_iter().chain([system]) {
                (translation(results, shown, line))
            }
        }
    }
}

fn translation(results: &Results, system: Scored, line: usize) -> Markup {
    let text = &system.section.items[line].translation;
    let referent = results
        .winomt
        .as_ref()
        .map(|winomt| &winomt.systems[system.index].scores.verdicts[line].referent);
    html! {
        dt {
            (system.name)
            @if let Some(referent) = referent {
                ": " (referent.reading.to_string().replace('_', " "))
            }
        }
        dd lang=[results.language] dir="auto" {
            (highlighted(text, referent.and_then(|referent| referent.span.clone())))
        }
    }
}

fn highlighted(text: &str, span: Option<Range<usize>>) -> Markup {
    html! {
        @if let Some(span) = span {
            (text[..span.start])
            mark { (text[span.clone()]) }
            (text[span.end..])
        } @else {
            (text)
        }
    }
}
