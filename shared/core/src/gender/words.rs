//! Splits text into words, so that spacing around punctuation makes no difference: "Sue's co-pilot"
//! gives "sue", "s", "co" and "pilot". A *clause* here is only a run of words with no comma, full
//! stop or the like between them.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The punctuation that ends a clause.
const CLAUSE_MARKS: [char; 10] = [',', '.', ';', ':', '!', '?', '(', ')', '–', '—'];

pub(super) struct Word {
    /// The word as [`fold`] leaves it.
    pub text: String,
    /// Its place in the original text, in bytes.
    pub span: Range<usize>,
    pub capitalised: bool,
    /// Whether it is the text's first word, or one of [`CLAUSE_MARKS`] comes before it.
    pub opens_clause: bool,
    /// Whether a hyphen joins it to the word before.
    pub hyphenated: bool,
    /// Whether it is spelt so as to include both genders: "Lehrer*in".
    pub is_inclusive: bool,
}

/// The words of `text`. Apostrophes and quotation marks split a word too, in the lexicon as in a
/// translation, so Hebrew acronyms, which hold one, match however they are spaced.
pub(super) fn split(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    // In a text that is all in capitals, they say nothing about a word.
    let is_shouted = is_in_capitals(text) && text.contains(' ');
    for span in word_spans(text) {
        let spelling = &text[span.clone()];
        let gap = words
            .last()
            .map(|previous| &text[previous.span.end..span.start]);
        words.push(Word {
            text: fold(spelling),
            span,
            capitalised: spelling.starts_with(char::is_uppercase) && !is_shouted,
            opens_clause: gap.is_none_or(|gap| gap.contains(CLAUSE_MARKS)),
            hyphenated: gap == Some("-"),
            is_inclusive: false,
        });
    }
    words
}

/// The byte range of each run of letters, digits and combining marks.
fn word_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, character) in text.char_indices() {
        let end = start + character.len_utf8();
        if character.is_alphanumeric() || is_combining_mark(character) {
            match spans.last_mut() {
                Some(word) if word.end == start => word.end = end,
                _ => spans.push(start..end),
            }
        }
    }
    spans
}

/// The word in small letters and in Unicode's NFC, with no combining marks left, such as Hebrew
/// vowel points, and with Russian ё as е.
pub(super) fn fold(word: &str) -> String {
    word.nfc()
        .flat_map(char::to_lowercase)
        .filter(|&letter| !is_combining_mark(letter))
        .map(|letter| if letter == 'ё' { 'е' } else { letter })
        .collect()
}

/// Gives `word` the letter case of `model`: small letters, a capital first, or all capitals.
pub(crate) fn with_capitals_of(model: &str, word: &str) -> String {
    let mut letters = word.chars();
    let Some(first) = letters.next() else {
        return String::new();
    };
    if is_in_capitals(model) {
        word.to_uppercase()
    } else if model.starts_with(char::is_uppercase) {
        first.to_uppercase().chain(letters).collect()
    } else {
        first.to_lowercase().chain(letters).collect()
    }
}

/// One capital alone may be the start of a sentence, or an abbreviation.
fn is_in_capitals(word: &str) -> bool {
    word.matches(char::is_uppercase).count() > 1 && !word.contains(char::is_lowercase)
}

/// Questions about a place among some words, which may be past their end.
pub(super) trait Places {
    /// The word in small letters, or an empty text past the end.
    fn at(&self, index: usize) -> &str;

    /// Whether the text starts or ends at `index`, or punctuation such as a comma stands there.
    fn follows_pause(&self, index: usize) -> bool;

    /// The word `index`, unless punctuation stands before it.
    fn joined(&self, index: usize) -> &str {
        if self.follows_pause(index) {
            ""
        } else {
            self.at(index)
        }
    }

    /// The word before `index`, unless punctuation stands between them.
    fn before(&self, index: usize) -> &str {
        if self.follows_pause(index) {
            ""
        } else {
            self.at(index - 1)
        }
    }
}

impl Places for [Word] {
    fn at(&self, index: usize) -> &str {
        self.get(index).map_or("", |word| &word.text)
    }

    fn follows_pause(&self, index: usize) -> bool {
        index == 0 || self.get(index).is_none_or(|word| word.opens_clause)
    }
}

/// The words from `start` on, for as long as they continue the clause of the word before `start`.
pub(super) fn rest_of_clause(words: &[Word], start: usize) -> impl Iterator<Item = &str> {
    words[start..]
        .iter()
        .take_while(|word| !word.opens_clause)
        .map(|word| word.text.as_str())
}

/// The indices of the words before `index` in its clause, nearest first.
pub(super) fn before_in_clause(words: &[Word], index: usize) -> impl Iterator<Item = usize> {
    (0..index)
        .rev()
        .take_while(|&before| !words[before + 1].opens_clause)
}

/// The word just before `index`, if it is in the same clause.
pub(super) fn previous_in_clause(words: &[Word], index: usize) -> Option<&str> {
    let previous = before_in_clause(words, index).next()?;
    Some(&words[previous].text)
}

/// The word just after `index`, if it is in the same clause.
pub(super) fn next_in_clause(words: &[Word], index: usize) -> Option<&str> {
    rest_of_clause(words, index + 1).next()
}

pub(crate) fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}
