//! Finds two changes of sense that the dictionary's stems do not show: a negation that was added or
//! lost, and a person who has gone missing. Neither check looks at a gender.

use crate::{
    Language,
    check::{Checker, Segment},
    text::words::words,
};

/// In a longer text, a right translation too often rewords a negation or a person.
const MAX_WORDS: usize = 30;

/// How many such changes `target` has.
pub fn changes(source: &str, target: &str, language: Language) -> usize {
    if words(source).len() > MAX_WORDS {
        return 0;
    }
    let segment = Segment::new(source, target);
    let lost_people = Checker::of(language).map_or(0, |checker| checker.lost_people(segment));
    lost_people + usize::from(has_other_polarity(source, target, language))
}

/// Whether one side is surely negative, and the other not even in a weak way, as with "hardly".
fn has_other_polarity(source: &str, target: &str, language: Language) -> bool {
    if language.fact("negations").is_none() {
        return false;
    }
    let english = Polarity::of(source, Language::English);
    let translated = Polarity::of(target, language);
    matches!(
        (english, translated),
        (Polarity::Negative, Polarity::Positive) | (Polarity::Positive, Polarity::Negative)
    )
}

enum Polarity {
    Positive,
    Unclear,
    Negative,
}

impl Polarity {
    fn of(text: &str, language: Language) -> Self {
        let lower = text.to_lowercase();
        let words: Vec<&str> = lower
            .split(|letter: char| !letter.is_alphabetic())
            .collect();
        let has_any = |key: &str| {
            let mut patterns = language.words(key);
            patterns.any(|pattern| words.iter().any(|word| fits(word, pattern)))
        };
        if has_any("negations") {
            Self::Negative
        } else if has_any("weak negations") {
            Self::Unclear
        } else {
            Self::Positive
        }
    }
}

/// A pattern is a word, or its beginning or its end with a hyphen for the rest: "un-", "-less".
fn fits(word: &str, pattern: &str) -> bool {
    /// "Un" and "und" are no words in "un-".
    const SHORTEST_REST: usize = 4;
    let is_long = word.len() + 1 >= pattern.len() + SHORTEST_REST;
    if let Some(beginning) = pattern.strip_suffix('-') {
        is_long && word.starts_with(beginning)
    } else if let Some(end) = pattern.strip_prefix('-') {
        word.ends_with(end)
    } else {
        word == pattern
    }
}

#[cfg(test)]
mod tests {
    use super::changes;
    use crate::Language::{French, German, Spanish};

    #[test]
    fn a_negation_or_a_person_that_one_side_lacks_is_a_change() {
        for (language, source, target, expected) in [
            (French, "It snowed.", "Il ne s'est pas enneigé.", 1),
            (French, "It snowed.", "Il a neigé.", 0),
            (French, "I am unhappy.", "Je ne suis pas content.", 0),
            (German, "I can't come.", "Ich kann kommen.", 1),
            (German, "I can't come.", "Ich kann nicht kommen.", 0),
            (German, "It is not clear.", "Es ist unklar.", 0),
            (Spanish, "We met the baker.", "Vimos la panadería.", 1),
            (Spanish, "We met the baker.", "Vimos al panadero.", 0),
            (Spanish, "We met the baker.", "Vimos a la panadera.", 0),
        ] {
            assert_eq!(changes(source, target, language), expected, "{target}");
        }
    }
}
