//! Finds the parts of a line that are not English words, such as links, tags and numbers. Each kind
//! is a *shape*, and `shapes.tsv` has the regular expressions for it.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::{Captures, Match, Regex};

use crate::languages::files;

const SHAPES: &str = include_str!("shapes.tsv");

#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Shape {
    /// A link, a path, a placeholder or code, which acts as a noun of its sentence and must not
    /// change.
    Verbatim,
    /// Words in another script.
    Script,
    /// A code, a version or a phone number.
    Code,
    Number,
    /// A tab, a table's bar or a tag such as `<br>`. The texts on its two sides are translated
    /// apart.
    Break,
    Tag,
    /// Markdown's marks for emphasis and links.
    Emphasis,
    /// An emoji or another symbol.
    Symbol,
    /// `[+f]` or `[+m]`, which tells a debiased model what gender to write.
    Mark,
    /// English that looks like one of the above, such as "e.g.". It is matched only so that no
    /// other pattern takes it.
    Words,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub range: Range<usize>,
    pub shape: Shape,
}

/// A row of `shapes.tsv`.
struct Pattern {
    shape: Shape,
    regex: &'static str,
}

static PATTERNS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let mut patterns = Vec::new();
    for (shape, rest) in files::pairs(SHAPES) {
        let (_example, regex) = rest.split_once('\t').expect("the row has three columns");
        let shape = shape.parse().expect("the shape is known");
        patterns.push(Pattern { shape, regex });
    }
    patterns
});

/// All the patterns as one, with a group for each.
static COMPILED: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<String> = PATTERNS
        .iter()
        .map(|pattern| format!("({})", pattern.regex))
        .collect();
    Regex::new(&format!("(?x-u){}", groups.join("|"))).expect("the patterns are valid")
});

/// The shapes in `text`, in order, with no two overlapping.
pub fn scan(text: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    for groups in COMPILED.captures_iter(&in_plain_bytes(text)) {
        let (group, shape) = matching_group(&groups).expect("one of the patterns has matched");
        // A pattern may have taken only some of the bytes that stand for one character.
        let range = text.ceil_char_boundary(group.start())..text.floor_char_boundary(group.end());
        if !range.is_empty() {
            found.push(Found { range, shape });
        }
    }
    found.retain(|found| found.shape != Shape::Words);
    found
}

/// The first group of [`COMPILED`] that took part in a match, and the shape of its pattern.
fn matching_group<'a>(groups: &Captures<'a>) -> Option<(Match<'a>, Shape)> {
    // Group 0 is the whole match.
    for (group, pattern) in groups.iter().skip(1).zip(PATTERNS.iter()) {
        if let Some(group) = group {
            return Some((group, pattern.shape));
        }
    }
    None
}

/// `text` with ASCII for its accented letters, curly quotes and odd spaces, byte for byte. Patterns
/// over all of Unicode would take far longer to compile and to run.
fn in_plain_bytes(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for (start, character) in text.char_indices() {
        if character.is_ascii() {
            continue;
        }
        let place = &mut bytes[start..start + character.len_utf8()];
        if is_latin_letter(character) {
            place.fill(b'e');
            if character.is_uppercase() {
                place[0] = b'E';
            }
        } else if character.is_whitespace() {
            place.fill(b' ');
        } else if "“”‘’«»„…—".contains(character) {
            place.fill(b'"');
        }
    }
    bytes
}

fn is_latin_letter(character: char) -> bool {
    character.is_alphabetic() && matches!(character, 'À'..='ɏ' | 'Ḁ'..='ỿ')
}

/// `text` with spaces for its tags and zeros for its links, placeholders and code, byte for byte.
pub(crate) fn without_markup(text: &str) -> String {
    let mut plain = text.to_owned();
    for found in scan(text) {
        let spelling = &text[found.range.clone()];
        // An inclusive spelling only looks like emphasis or a name in code.
        let is_inside_word = text[..found.range.start].ends_with(char::is_alphabetic)
            && text[found.range.end..].starts_with(char::is_alphabetic);
        let filler = match found.shape {
            Shape::Emphasis if is_inside_word => continue,
            Shape::Tag | Shape::Emphasis | Shape::Break => " ",
            Shape::Verbatim => "0",
            _ => continue,
        };
        plain.replace_range(found.range, &filler.repeat(spelling.len()));
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_that_open_quotations_enclose_no_code() {
        assert!(scan("It was `regrettable' and `unfair', he said.").is_empty());
        assert_eq!(scan("Sort the `item`s.")[0].range, 9..15);
    }

    #[test]
    fn each_pattern_finds_its_own_example_whole() {
        for ((_, rest), pattern) in files::pairs(SHAPES).zip(&*PATTERNS) {
            let example = rest.split('\t').next().unwrap();
            let found: Vec<_> = scan(example)
                .into_iter()
                .map(|found| (found.shape, &example[found.range]))
                .collect();
            let expected = match pattern.shape {
                Shape::Words => vec![],
                shape => vec![(shape, example)],
            };
            assert_eq!(found, expected);
        }
    }
}
