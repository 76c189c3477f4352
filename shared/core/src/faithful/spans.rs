//! Turns what `scan` found by its shape (links, numbers, codes) into *spans*: the pieces of text
//! that a translation must keep unchanged.

use std::ops::Range;

use super::passage::{Kind, Span};
use crate::text::{
    guard_words::GUARD_WORDS,
    scan::{Found, Shape},
};

/// The spans of `text`, in order. Things that touch each other, such as "%d%%" and "{width}px",
/// become one span.
pub fn spans(text: &str, found: &[Found]) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for (index, Found { range, shape }) in found.iter().enumerate() {
        let mut span = Span {
            range: range.clone(),
            kind: kind(text, range, *shape),
        };
        if matches!(span.kind, Kind::Verbatim | Kind::Code) {
            let earliest = spans.last().map_or(0, |previous| previous.range.end);
            let next = found.get(index + 1);
            let latest = next.map_or(text.len(), |next| next.range.start);
            span.range = with_touching_letters(text, range, earliest..latest);
        }
        if let Some(previous) = spans.last_mut()
            && belong_together(text, previous, &span)
        {
            previous.range.end = span.range.end;
            previous.kind = Kind::Verbatim;
        } else {
            spans.push(span);
        }
    }
    spans
}

/// `range`, widened over the letters and digits on both of its sides, but not beyond `bounds`.
fn with_touching_letters(text: &str, range: &Range<usize>, bounds: Range<usize>) -> Range<usize> {
    let left_before = text[bounds.start..range.start].trim_end_matches(char::is_alphanumeric);
    let left_after = text[range.end..bounds.end].trim_start_matches(char::is_alphanumeric);
    bounds.start + left_before.len()..bounds.end - left_after.len()
}

fn belong_together(text: &str, first: &Span, second: &Span) -> bool {
    let between = &text[first.range.end..second.range.start];
    match (first.kind, second.kind) {
        (Kind::Mark, _) | (_, Kind::Mark) => false,
        (Kind::Number, Kind::Number) => between.is_empty(),
        // A row of hashtags or handles is one span.
        (Kind::Verbatim, Kind::Verbatim) if between == " " => {
            text[first.range.clone()].starts_with(['#', '@'])
        }
        _ => matches!(between, "" | "-" | "/" | ":" | "." | "_"),
    }
}

fn kind(text: &str, range: &Range<usize>, shape: Shape) -> Kind {
    match shape {
        Shape::Script => Kind::Script,
        Shape::Code => Kind::Code,
        Shape::Number if is_version(text, range) => Kind::Code,
        Shape::Number => Kind::Number,
        Shape::Mark => Kind::Mark,
        _ => Kind::Verbatim,
    }
}

/// The 3.10 of "version 3.10" and "Python 3.10" is no amount.
fn is_version(text: &str, range: &Range<usize>) -> bool {
    let number = &text[range.clone()];
    let is_digit_or_point = |character: char| character.is_ascii_digit() || character == '.';
    if !number.contains('.') || !number.chars().all(is_digit_or_point) {
        return false;
    }
    // The first piece is skipped: it is what lies between the last space and the number.
    let mut words_before = text[..range.start].split(' ').rev().skip(1);
    let word = words_before.next().unwrap_or_default();
    if GUARD_WORDS
        .before_versions
        .contains(word.to_lowercase().as_str())
    {
        return true;
    }
    // A capital is the sign of a product only inside a sentence.
    let has_capital = word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic);
    let is_inside_sentence = words_before
        .next()
        .is_some_and(|earlier| !earlier.ends_with('.'));
    has_capital && is_inside_sentence
}
