//! Takes a line apart into its *layout*, which is kept, and the *cells* between, which are
//! translated. In `| Name | Price |`, the bars and spaces are layout, and each word is a cell.
//!
//! A *break* is whatever ends a cell, such as a tab, a bar or `<br>`. A *mark* is `[+f]` or `[+m]`,
//! which tells a debiased model what gender to write.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{
    decorations::{self, Decoration},
    passage::Passage,
    spans::spans,
};
use crate::{
    Form,
    text::{
        english,
        scan::{Found, Shape, scan},
        source::INVISIBLE,
        words::range_in,
    },
};

/// An indent, and any bullets, numbers, quote signs, heading signs and check boxes after it.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let marker = r"[-*+•◦‣▪·–—] | \#{1,6} | // | \[[\x20xX]\] | \[[0-9]+\]
        | \(? (?: [0-9]{1,3} (?: \.[0-9]{1,3} )* | [a-z] | [ivx]{2,4} | [IVX]{2,4} ) [.)]
        | \(? [A-Z] \)";
    let pattern = format!(r"(?x) ^ \s* (?: [>|]+ \s* | (?: {marker} ) \s+ )*");
    Regex::new(&pattern).expect("the pattern is valid")
});

pub enum Part {
    Kept(String),
    Cell(Cell),
}

pub struct Cell {
    /// As it was typed.
    pub original: String,
    /// The text to translate, without its decorations.
    pub passage: Passage,
    /// The tags, emphasis and emoji that were taken out, to be put back in the translation.
    pub decorations: Vec<Decoration>,
}

/// What a line needs to know of the model and the request.
#[derive(Clone, Copy)]
pub struct Setting {
    pub takes_marks: bool,
    pub unstated: Form,
    pub line: usize,
}

/// The layout and the cells of `line`, in order.
pub fn parse(line: &str, mut setting: Setting) -> Vec<Part> {
    let is_visible = |character: &char| !INVISIBLE.contains(character);
    let line: String = line.nfc().filter(is_visible).collect();
    // A leading mark may stand before or after the bullet.
    let unmarked = setting.take_leading_mark(&line);
    let opening = opening(unmarked);
    let text = setting.take_leading_mark(&unmarked[opening.len()..]);

    let found = shapes_with_breaks(text, setting.takes_marks);
    let mut parts = vec![Part::Kept(opening.into())];
    let mut start = 0;
    for up_to_break in found.split_inclusive(|found| found.shape == Shape::Break) {
        let (separator, in_cell) = up_to_break.split_last().expect("each cell ends at a break");
        let cell = start..separator.range.start;
        add_cell(&mut parts, text, cell, in_cell, setting);
        parts.push(Part::Kept(text[separator.range.clone()].into()));
        start = separator.range.end;
    }
    parts
}

/// The shapes in `text`, with a break at the end of each cell.
fn shapes_with_breaks(text: &str, takes_marks: bool) -> Vec<Found> {
    let mut all = scan(text);
    for found in &mut all {
        match found.shape {
            Shape::Symbol if ends_clause(text, &found.range) => found.shape = Shape::Break,
            // A model that takes no marks must not see one, so it is set aside as an emoji is.
            Shape::Mark if !takes_marks => found.shape = Shape::Symbol,
            _ => {}
        }
    }
    // The end of the line ends its last cell.
    all.push(Found {
        range: text.len()..text.len(),
        shape: Shape::Break,
    });
    all
}

/// Whether `symbol` stands where a full stop would be, as in "Nice work 👍 see you tomorrow", but
/// not in "I ❤️ Paris".
fn ends_clause(text: &str, symbol: &Range<usize>) -> bool {
    let mut words_before = text[..symbol.start].split_whitespace().rev();
    let follows_two_words = words_before.nth(1).is_some();
    let mut words_after = text[symbol.end..].split_whitespace();
    let next = words_after.next().unwrap_or_default();
    let starts_sentence =
        next.starts_with(char::is_uppercase) && english::is_ordinary(&next.to_lowercase());
    let own = &text[symbol.clone()];
    follows_two_words && (own.starts_with(shows_feeling) || (starts_sentence && !own.is_ascii()))
}

/// Whether a symbol that starts with `first` is a face, a hand, a heart, or a face that is typed.
fn shows_feeling(first: char) -> bool {
    let is_face = matches!(first, '😀'..='🙏' | '🤐'..='🤯' | '🥰'..='🥺');
    let is_hand = matches!(first, '👋'..='👏');
    let is_heart = matches!(first, '💓'..='💜' | '❤');
    let is_typed_face = matches!(first, ':' | ';');
    is_face || is_hand || is_heart || is_typed_face
}

fn opening(text: &str) -> &str {
    OPENING.find(text).map_or("", |opening| opening.as_str())
}

impl Setting {
    /// A mark at the start of a line chooses the form for everybody in it whose gender is unstated.
    fn take_leading_mark<'a>(&mut self, text: &'a str) -> &'a str {
        if !self.takes_marks {
            return text;
        }
        let Some((form, rest)) = Form::strip_mark(text) else {
            return text;
        };
        self.unstated = form;
        rest.trim_start_matches(' ')
    }
}

/// Adds the cell at `whole`, with the spaces and symbols at its edges as layout.
fn add_cell(
    parts: &mut Vec<Part>,
    text: &str,
    whole: Range<usize>,
    mut found: &[Found],
    setting: Setting,
) {
    let trimmed = |range: Range<usize>| range_in(text, text[range].trim_matches(is_padding));
    let mut range = trimmed(whole.clone());
    while let [first, rest @ ..] = found
        && first.shape == Shape::Symbol
        && first.range.start <= range.start
    {
        let after_symbol = first.range.end.clamp(range.start, range.end);
        range = trimmed(after_symbol..range.end);
        found = rest;
    }
    while let [rest @ .., last] = found
        && last.shape == Shape::Symbol
        && last.range.end >= range.end
    {
        let before_symbol = last.range.start.clamp(range.start, range.end);
        range = trimmed(range.start..before_symbol);
        found = rest;
    }
    let cell = Cell::new(&text[range.clone()], shapes_inside(found, &range), setting);
    parts.push(Part::Kept(text[whole.start..range.start].into()));
    parts.push(Part::Cell(cell));
    parts.push(Part::Kept(text[range.end..whole.end].into()));
}

/// Those of `found` that lie in `range`, with positions that count from its start.
fn shapes_inside(found: &[Found], range: &Range<usize>) -> Vec<Found> {
    found
        .iter()
        .filter(|found| range.start <= found.range.start && found.range.end <= range.end)
        .map(|found| Found {
            range: found.range.start - range.start..found.range.end - range.start,
            shape: found.shape,
        })
        .collect()
}

fn is_padding(character: char) -> bool {
    character.is_whitespace() || character.is_control()
}

impl Cell {
    fn new(text: &str, found: Vec<Found>, setting: Setting) -> Self {
        let stripped = decorations::strip(text, found);
        let spans = spans(&stripped.text, &stripped.found);
        let decorations = decorations::anchor(&stripped, &spans);
        let passage = Passage::new(&stripped.text, spans, setting.unstated, setting.line);
        Self {
            original: text.into(),
            passage,
            decorations,
        }
    }
}
