//! Restores letters that a model means but its vocabulary lacks: T5 writes `<unk>rztin` for "Ärztin".
//!
//! A gap is filled from whichever agrees better with the letters around it: a word of the source,
//! as for a name, or a stem from the target language's `spelling.txt`.

use std::collections::HashSet;

use crate::{Language, lexicon};

/// Stands for an unknown token in decoded text. It is a noncharacter, so real text has none.
pub(crate) const GAP: char = '\u{fdd0}';
/// Stands for the edge of a word.
const EDGE: char = ' ';

#[derive(Clone)]
pub(crate) struct Speller {
    alphabet: HashSet<char>,
    stems: Vec<Filling>,
}

/// Characters outside the alphabet, with the rest of their word.
#[derive(Clone)]
struct Filling {
    /// Nearest first.
    before: Vec<char>,
    text: String,
    after: Vec<char>,
}

impl Speller {
    /// `alphabet` holds the characters that the model can write.
    pub fn new(alphabet: HashSet<char>, language: Option<Language>) -> Self {
        let file = match language {
            Some(Language::German) => include_str!("../../lexicons/de/spelling.txt"),
            Some(Language::Spanish) => include_str!("../../lexicons/es/spelling.txt"),
            Some(Language::French) => include_str!("../../lexicons/fr/spelling.txt"),
            _ => "",
        };
        let stems = lexicon::lines(file).flat_map(|stem| fillings(&stem.replace(['^', '$'], " "), &alphabet));
        Self { stems: stems.collect(), alphabet }
    }

    /// `translation` with its gaps filled, or `None` if one has no known filling.
    pub fn restore(&self, translation: &str, source: &str) -> Option<String> {
        if !translation.contains(GAP) {
            return Some(translation.into());
        }
        let from_source = fillings(&format!(" {source} "), &self.alphabet);
        let mut used = vec![false; from_source.len()];
        let mut padded: Vec<char> = format!(" {translation} ").chars().collect();
        padded.dedup_by(|next, previous| *next == GAP && *previous == GAP);

        let mut restored = String::new();
        for (position, &character) in padded.iter().enumerate().take(padded.len() - 1).skip(1) {
            if character != GAP {
                restored.push(character);
                continue;
            }
            let gap = Filling::around(&padded, position..position + 1, |character| character != GAP);
            let stems = self.stems.iter().filter(|stem| stem.agreement(&gap) == stem.context_length());
            let stem = stems.max_by_key(|stem| stem.context_length());
            // Reversed, because `max_by_key` takes the last of equals and the source's order should hold.
            let copies = (0..used.len()).rev().filter(|&index| from_source[index].may_be_copied_to(&gap));
            let copy = copies.max_by_key(|&index| (from_source[index].agreement(&gap), !used[index]));
            match copy.filter(|&index| from_source[index].agreement(&gap) >= stem.map_or(0, Filling::context_length)) {
                Some(index) => {
                    used[index] = true;
                    restored.push_str(&from_source[index].text);
                }
                None => restored.push_str(&stem?.text),
            }
        }
        Some(restored)
    }
}

/// Every run of characters in `text` that `alphabet` lacks.
fn fillings(text: &str, alphabet: &HashSet<char>) -> Vec<Filling> {
    let known = |character: char| character == ' ' || alphabet.contains(&character);
    let text: Vec<char> = text.chars().collect();
    let mut start = 0;
    let runs = text.chunk_by(|&left, &right| known(left) == known(right)).filter_map(|run| {
        start += run.len();
        (!known(run[0])).then(|| Filling::around(&text, start - run.len()..start, known))
    });
    runs.collect()
}

impl Filling {
    fn around(text: &[char], span: std::ops::Range<usize>, known: impl Fn(char) -> bool) -> Self {
        let rest_of_word = |characters: &mut dyn Iterator<Item = &char>| {
            let mut context = Vec::new();
            for &character in characters.take_while(|&&character| known(character)) {
                context.push(if character.is_alphanumeric() { character } else { EDGE });
                if !character.is_alphanumeric() {
                    break;
                }
            }
            context
        };
        Self {
            before: rest_of_word(&mut text[..span.start].iter().rev()),
            after: rest_of_word(&mut text[span.end..].iter()),
            text: text[span].iter().collect(),
        }
    }

    fn context_length(&self) -> usize {
        self.before.len() + self.after.len()
    }

    /// How many characters agree, counting outwards from the gap and ignoring case.
    fn agreement(&self, gap: &Self) -> usize {
        let common = |left: &[char], right: &[char]| {
            left.iter().zip(right).take_while(|(left, right)| left.eq_ignore_ascii_case(right)).count()
        };
        common(&self.before, &gap.before) + common(&self.after, &gap.after)
    }

    /// A symbol may land anywhere, but a letter only in a word that resembles its own.
    fn may_be_copied_to(&self, gap: &Self) -> bool {
        !self.text.contains(char::is_alphabetic) || self.agreement(gap) >= self.context_length().min(2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(language: Language, source: &str, translation: &str, expected: Option<&str>) {
        let alphabet = (' '..='z').filter(|&character| character != '<').chain("äöüßéèàç".chars()).collect();
        let restored =
            Speller::new(alphabet, Some(language)).restore(&translation.replace('#', &GAP.to_string()), source);
        assert_eq!(restored.as_deref(), expected);
    }

    #[test]
    fn the_language_spells_its_own_words() {
        let german = Some("Die Ärztin fährt nach Österreich; Ältere kaufen Öl.");
        check(Language::German, "", "Die #rztin fährt nach #sterreich; #ltere kaufen #l.", german);
        let french = Some("À Noël, sa sœur naïve vit l'œuvre. Ça va.");
        check(Language::French, "", "# No#l, sa s#ur na#ve vit l'#uvre. #a va.", french);
    }

    #[test]
    fn names_and_symbols_come_from_the_source() {
        check(Language::German, "Ángel is a doctor", "#ngel ist #rztin", Some("Ángel ist Ärztin"));
        check(Language::German, "Peña met Íñigo", "##igo traf Pe#a", Some("Íñigo traf Peña"));
        check(Language::French, "I 😀 you 🎉 if a < b", "Je # toi # si a # b", Some("Je 😀 toi 🎉 si a < b"));
    }

    #[test]
    fn a_gap_with_no_known_filling_is_not_guessed() {
        check(Language::German, "Peña", "Ein W#rt", None);
    }
}
