//! Restores letters that a model means but its vocabulary lacks: T5 writes `<unk>rztin` for
//! "Ärztin". The place of such an unknown token is a *gap*.
//!
//! A gap is filled from a word of the source that agrees with the letters around it, as "Peña" does
//! with `Pe<unk>a`. For any other gap, the model chooses among the language's letters. It cannot
//! write them, so it is shown a *likeness* of each, such as "ä" for "Ä" or "oe" for "œ".

use std::{collections::HashSet, ops::Range};

use crate::{Language, languages::files};

/// Stands for an unknown token in decoded text. It is a noncharacter, so real text has none.
pub const GAP: char = '\u{fdd0}';
/// Stands for the edge of a word.
const EDGE: char = ' ';
/// A source word may fill a gap if this many characters around the gap agree with it. Where the
/// word has fewer, all must agree. The edge of a word counts as a character.
const MIN_AGREEMENT: usize = 2;

#[derive(Clone)]
pub struct Speller {
    alphabet: HashSet<char>,
    /// The target language's letters that `alphabet` lacks.
    letters: Vec<Letter>,
}

#[derive(Clone)]
struct Letter {
    letter: char,
    /// Spellings that the model can write in the letter's place, with spaces between them.
    likenesses: &'static str,
    /// Whether it is a word on its own, as "À" is. Such a letter is guessed only for a gap that
    /// stands alone, and the others only for a gap in a word.
    is_word: bool,
}

/// A letter that might fill a gap.
pub struct Guess {
    pub letter: char,
    /// The translation up to the end of the gap's word, in letters that the model can write.
    pub beginning: String,
}

/// A run of characters that the model cannot write, or a gap, with the rest of its word: the "ñ" of
/// "Peña", with "Pe" and "a".
#[derive(Clone)]
struct Filling {
    /// The characters before it, nearest first.
    before: Vec<char>,
    text: String,
    after: Vec<char>,
}

impl Speller {
    /// `alphabet` holds the characters that the model can write.
    pub fn new(alphabet: HashSet<char>, language: Option<Language>) -> Self {
        let file = language.map_or("", |language| files::LETTERS.of(language));
        let mut letters = Vec::new();
        for (letter, rest) in files::pairs(file) {
            let letter = letter.parse().expect("the first column is one letter");
            if !alphabet.contains(&letter) {
                let likenesses = rest.trim_end_matches("\tword");
                letters.push(Letter {
                    letter,
                    likenesses,
                    is_word: likenesses != rest,
                });
            }
        }
        Self { alphabet, letters }
    }

    /// The language's letters that the model cannot write.
    pub fn missing_letters(&self) -> impl Iterator<Item = char> {
        self.letters.iter().map(|missing| missing.letter)
    }

    /// `translation` with those gaps filled that `source` explains. A run of gaps becomes one.
    pub fn copy_from(&self, source: &str, translation: &str) -> String {
        if !translation.contains(GAP) {
            return translation.into();
        }
        let from_source = fillings(&format!(" {source} "), &self.alphabet);
        let mut used = vec![false; from_source.len()];
        let mut padded: Vec<char> = format!(" {translation} ").chars().collect();
        padded.dedup_by(|next, previous| *next == GAP && *previous == GAP);

        let mut restored = String::new();
        let inside_padding = 1..padded.len() - 1;
        for position in inside_padding {
            if padded[position] != GAP {
                restored.push(padded[position]);
                continue;
            }
            let gap = Filling::around(&padded, position..position + 1, |other| other != GAP);
            match best_copy(&from_source, &used, &gap) {
                Some(index) => {
                    used[index] = true;
                    restored.push_str(&from_source[index].text);
                }
                None => restored.push(GAP),
            }
        }
        restored
    }

    /// The ways of filling the gap between `before` and `after`.
    pub fn guesses(&self, before: &str, after: &str) -> Vec<Guess> {
        let rest_of_word = after.split([' ', '-']).next().unwrap_or_default();
        let starts_word = !before.ends_with(char::is_alphabetic);
        let stands_alone = starts_word && !rest_of_word.starts_with(char::is_alphabetic);
        let mut guesses = Vec::new();
        for candidate in &self.letters {
            let may_fit = if candidate.letter.is_uppercase() {
                starts_word
            } else {
                !before.is_empty()
            };
            if !may_fit || candidate.is_word != stands_alone {
                continue;
            }
            for likeness in candidate.likenesses.split(' ') {
                guesses.push(Guess {
                    letter: candidate.letter,
                    beginning: [before, likeness, rest_of_word].concat(),
                });
            }
        }
        guesses
    }
}

/// The index of the filling that agrees best with `gap`. In a tie, the first that is not yet `used`
/// wins.
fn best_copy(fillings: &[Filling], used: &[bool], gap: &Filling) -> Option<usize> {
    // The indices are reversed because `max_by_key` takes the last in a tie, and the first in the
    // source should win.
    (0..fillings.len())
        .rev()
        .filter(|&index| fillings[index].may_be_copied_to(gap))
        .max_by_key(|&index| (fillings[index].agreement(gap), !used[index]))
}

/// Every run of characters in `text` that `alphabet` lacks.
fn fillings(text: &str, alphabet: &HashSet<char>) -> Vec<Filling> {
    let is_known = |character: char| character == ' ' || alphabet.contains(&character);
    let characters: Vec<char> = text.chars().collect();
    let mut fillings = Vec::new();
    let mut start = 0;
    for run in characters.chunk_by(|&left, &right| is_known(left) == is_known(right)) {
        let end = start + run.len();
        if !is_known(run[0]) {
            fillings.push(Filling::around(&characters, start..end, is_known));
        }
        start = end;
    }
    fillings
}

/// The first of `characters`, up to an unknown one, or up to and with the [`EDGE`] of their word.
fn rest_of_word<'a>(
    characters: impl Iterator<Item = &'a char>,
    is_known: impl Fn(char) -> bool,
) -> Vec<char> {
    let mut rest = Vec::new();
    for &character in characters {
        if !is_known(character) {
            break;
        }
        if !character.is_alphanumeric() {
            rest.push(EDGE);
            break;
        }
        rest.push(character);
    }
    rest
}

/// How many characters both start with, ignoring case.
fn common_start(left: &[char], right: &[char]) -> usize {
    left.iter()
        .zip(right)
        .take_while(|(left, right)| left.eq_ignore_ascii_case(right))
        .count()
}

impl Filling {
    fn around(text: &[char], span: Range<usize>, is_known: impl Fn(char) -> bool) -> Self {
        Self {
            before: rest_of_word(text[..span.start].iter().rev(), &is_known),
            after: rest_of_word(text[span.end..].iter(), &is_known),
            text: text[span].iter().collect(),
        }
    }

    fn context_length(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// How many characters agree, counting outwards from the gap and ignoring case.
    fn agreement(&self, gap: &Self) -> usize {
        common_start(&self.before, &gap.before) + common_start(&self.after, &gap.after)
    }

    /// A symbol, such as an emoji, may fill any gap that no letter follows. Otherwise the word
    /// around the gap must resemble the filling's own word.
    fn may_be_copied_to(&self, gap: &Self) -> bool {
        let is_between_words = !gap.after.iter().any(|character| character.is_alphabetic());
        let is_symbol = !self.text.contains(char::is_alphabetic);
        let needed_agreement = self.context_length().min(MIN_AGREEMENT);
        (is_symbol && is_between_words) || self.agreement(gap) >= needed_agreement
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speller(language: Language) -> Speller {
        let alphabet = (' '..='z')
            .filter(|&character| character != '<')
            .chain("äöüÜßéèàç".chars())
            .collect();
        Speller::new(alphabet, Some(language))
    }

    fn check(source: &str, translation: &str, expected: &str) {
        let restored = speller(Language::German)
            .copy_from(source, &translation.replace('#', &GAP.to_string()));
        assert_eq!(restored.replace(GAP, "#"), expected);
    }

    #[test]
    fn names_and_symbols_come_from_the_source() {
        check("Peña met Íñigo", "##igo traf Pe#a", "Íñigo traf Peña");
        check(
            "I 😀 you 🎉 if a < b",
            "Je # toi # si a # b",
            "Je 😀 toi 🎉 si a < b",
        );
    }

    #[test]
    fn a_gap_in_another_word_is_left_to_the_model() {
        check(
            "Ángel is a doctor 😀",
            "#ngel ist #rztin #",
            "Ángel ist #rztin 😀",
        );
        check("Peña", "Ein W#rt", "Ein W#rt");
    }

    #[test]
    fn a_capital_is_guessed_only_at_the_start_of_a_word() {
        let guesses = speller(Language::German).guesses("Sie isst ", "pfel gern.");
        assert!(
            guesses
                .iter()
                .any(|guess| guess.letter == 'Ä' && guess.beginning == "Sie isst äpfel")
        );
        assert!(guesses.iter().all(|guess| guess.letter != 'Ü'));
        let guesses = speller(Language::French).guesses("Sa s", "ur rit.");
        assert!(
            guesses
                .iter()
                .any(|guess| guess.letter == 'œ' && guess.beginning == "Sa soeur")
        );
        assert!(guesses.iter().all(|guess| guess.letter.is_lowercase()));
        let alone = speller(Language::French).guesses("", " Paris");
        assert_eq!(
            Vec::from_iter(alone.iter().map(|guess| guess.letter)),
            ['À']
        );
    }
}
