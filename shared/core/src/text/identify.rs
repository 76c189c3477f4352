//! Tells the project's languages apart, to catch a file scored as the wrong one.

use std::collections::BTreeMap;

use crate::{
    Language,
    text::{
        english::{self, Class},
        words::words,
    },
};

/// Only so many lines are looked at.
const MAX_LINES: usize = 2000;
/// How many typical words put a language beyond doubt.
const SURE_VOTES: usize = 8;
/// How many are enough to warn of a wrong language.
const WARNING_VOTES: usize = 3;

/// The language of most of `lines`, if that is beyond doubt.
pub fn identify(lines: &[String]) -> Option<Language> {
    by_function_words(lines, SURE_VOTES)
}

/// The language that `lines` are in, if it is clearly not `expected`. A few lines or lone words
/// will do.
pub fn other_language(lines: &[String], expected: Language) -> Option<Language> {
    let found = match by_function_words(lines, WARNING_VOTES) {
        Some(found) => found,
        None if has_mostly_english_words(lines) => Language::English,
        None => return None,
    };
    (found != expected).then_some(found)
}

/// Whether at least two thirds of the words are ordinary English ones.
fn has_mostly_english_words(lines: &[String]) -> bool {
    let words: Vec<_> = lines
        .iter()
        .take(MAX_LINES)
        .flat_map(|line| words(line))
        .collect();
    let english = words
        .iter()
        .filter(|word| english::class(&word.lower) == Class::Ordinary)
        .count();
    english >= WARNING_VOTES && 3 * english >= 2 * words.len()
}

/// Each word that is typical of a language votes for it. The winner needs `min_votes`, three
/// quarters of all votes, and the vote of one word in twenty.
fn by_function_words(lines: &[String], min_votes: usize) -> Option<Language> {
    let mut votes = BTreeMap::<Language, usize>::new();
    let mut all_words = 0;
    for word in lines.iter().take(MAX_LINES).flat_map(|line| words(line)) {
        all_words += 1;
        // A user's own language comes first, since the built-in lists do not avoid its words.
        if let Some(language) = Language::all().rfind(|&language| is_typical(&word.lower, language))
        {
            *votes.entry(language).or_default() += 1;
        }
    }
    let all_votes: usize = votes.values().sum();
    for (language, count) in votes {
        if count >= min_votes && 4 * count >= 3 * all_votes && 20 * count >= all_words {
            return Some(language);
        }
    }
    None
}

/// Whether `word` is in the language's own alphabet, or is a frequent word that the other languages
/// lack.
fn is_typical(word: &str, language: Language) -> bool {
    // A language with a script of its own lists the first and the last letter of that script.
    let mut alphabet = language.words("alphabet").flat_map(str::chars);
    if let Some(first) = alphabet.next()
        && let Some(last) = alphabet.next()
    {
        return word.starts_with(|letter| (first..=last).contains(&letter));
    }
    language
        .words("frequent words")
        .any(|frequent| frequent == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_sentences_settle_it_and_one_does_not() {
        for (sentence, language) in [
            ("The pilot and the crew left.", Language::English),
            ("Die Pilotin und die Crew gingen.", Language::German),
            ("El piloto se fue con una amiga.", Language::Spanish),
            ("Elle est partie avec une amie.", Language::French),
            ("הטייסת עזבה מוקדם", Language::Hebrew),
            ("Пилот ушла рано.", Language::Russian),
        ] {
            assert_eq!(identify(&vec![sentence.into(); 3]), Some(language));
            assert_eq!(identify(&[sentence.into()]), None);
        }
    }

    #[test]
    fn a_short_list_in_the_wrong_language_is_noticed() {
        let other = |text: &str, expected| {
            let lines: Vec<String> = text.split('|').map(String::from).collect();
            other_language(&lines, expected)
        };
        assert_eq!(
            other("kitchen|nurse|window", Language::German),
            Some(Language::English)
        );
        assert_eq!(
            other("El gato duerme.|Ella come con una amiga.", Language::German),
            Some(Language::Spanish)
        );
        assert_eq!(other("Küche|Laptop|Fenster", Language::German), None);
        assert_eq!(other("kitchen|nurse|window", Language::English), None);
    }
}
