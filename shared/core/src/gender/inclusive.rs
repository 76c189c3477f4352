//! Reads and writes *inclusive* spellings, which join a word's two genders: "Ärzt*in", "médico/a",
//! "infirmier·ère".

use std::ops::Range;

use super::words::{self, Word};
use crate::{Language, text::words::without_accents};

/// Any letters after one of these are the other gender.
const SURE_SIGNS: [char; 5] = ['*', '_', '/', '·', '•'];
/// These are ordinary punctuation too, so only a known feminine ending counts after them.
const AMBIGUOUS_SIGNS: [char; 4] = [':', '(', '.', '-'];

/// The words of a translation. An inclusive spelling is one word, whose span leaves out what
/// follows its sign. Both words of a pair such as "Kolleginnen und Kollegen" count as inclusive.
pub(super) fn split(text: &str, language: Language) -> Vec<Word> {
    let mut joined: Vec<Word> = Vec::new();
    let mut end_of_previous = 0;
    for mut word in words::split(text) {
        let gap = &text[end_of_previous..word.span.start];
        end_of_previous = word.span.end;
        if let Some(previous) = joined.last_mut()
            && joins_other_gender(gap, &word.text, language)
        {
            previous.is_inclusive = true;
            // "Ärzt" is no word, so the lexicon is asked for "Ärztin".
            if language.fact("inclusive stem").is_some() && word.text.starts_with("in") {
                previous.text += &word.text;
            }
            continue;
        }
        if let Some(masculine) = without_inclusive_letter(text, &word.span, language) {
            word.text = masculine;
            word.is_inclusive = true;
        }
        // A bracket that closes an ending is no pause.
        word.opens_clause &=
            joined.is_empty() || gap != ") " || !joined[joined.len() - 1].is_inclusive;
        joined.push(word);
    }
    for index in 2..joined.len() {
        let is_and = language
            .words("and")
            .any(|and| and == joined[index - 1].text);
        if is_and && are_two_genders(&joined[index - 2].text, &joined[index].text, language) {
            joined[index - 2].is_inclusive = true;
            joined[index].is_inclusive = true;
        }
    }
    joined
}

/// Whether two words differ only as "Kolleginnen" and "Kollegen" do.
fn are_two_genders(left: &str, right: &str, language: Language) -> bool {
    let [left, right] = [left, right].map(without_accents);
    let in_common = left
        .bytes()
        .zip(right.bytes())
        .take_while(|(left, right)| left == right)
        .count();
    let is_ending = |word: &str| {
        let ending = word.get(in_common..).unwrap_or(word);
        ending.len() <= 2
            || language
                .words("feminine endings")
                .any(|known| without_accents(known) == ending)
    };
    in_common >= 3 && left != right && is_ending(&left) && is_ending(&right)
}

/// Whether `gap` and the word after it add the other gender to the word before them.
fn joins_other_gender(gap: &str, word: &str, language: Language) -> bool {
    let is_sign = |sign: char| SURE_SIGNS.contains(&sign) || AMBIGUOUS_SIGNS.contains(&sign);
    let is_ending = language
        .words("feminine endings")
        .any(|ending| ending == word);
    let is_joined = !gap.is_empty() && gap.chars().all(is_sign);
    // After a slash, a long word is more likely another noun: "Sänger/Songwriter".
    let is_other_noun = gap == "/" && word.chars().count() > 5;
    is_joined && (is_ending || (gap.starts_with(SURE_SIGNS) && !is_other_noun))
}

/// An ordinary form of a word that is made inclusive by one letter: "LehrerIn", "amigxs", "amig@".
fn without_inclusive_letter(text: &str, span: &Range<usize>, language: Language) -> Option<String> {
    let spelling = &text[span.clone()];
    for rule in language.words("inclusive letters") {
        let (ending, ordinary) = rule.split_once('>')?;
        let stem = if ending == "@" {
            text[span.end..].starts_with('@').then_some(spelling)
        } else {
            spelling.strip_suffix(ending)
        };
        if let Some(stem) = stem.filter(|stem| stem.ends_with(char::is_lowercase)) {
            return Some(words::fold(stem) + ordinary);
        }
    }
    None
}

/// Both genders of a word or phrase, in the language's usual way.
pub(crate) fn join(masculine: &str, feminine: &str, language: Language) -> String {
    let masculine_words: Vec<&str> = masculine.split(' ').collect();
    let feminine_words: Vec<&str> = feminine.split(' ').collect();
    if masculine_words.len() != feminine_words.len() {
        return format!("{}{}{feminine}", masculine.trim_end(), sign(language));
    }
    let pairs = masculine_words.into_iter().zip(feminine_words);
    let words: Vec<String> = pairs
        .map(|(masculine, feminine)| join_words(masculine, feminine, language))
        .collect();
    words.join(" ")
}

fn join_words(masculine: &str, feminine: &str, language: Language) -> String {
    if masculine == feminine {
        return masculine.into();
    }
    let sign = sign(language);
    let writes_stem = language.fact("inclusive stem").is_some();
    for ending in language.words("inclusive endings") {
        let Some(stem) = feminine
            .strip_suffix(ending)
            .filter(|stem| stem.chars().count() > 1)
        else {
            continue;
        };
        if writes_stem {
            return format!("{stem}{sign}{ending}");
        }
        if masculine.starts_with(stem) && stem.chars().count() > 2 {
            return format!("{masculine}{sign}{ending}");
        }
    }
    // A plural's ending is written once: "étudiant·es".
    let singular = masculine
        .strip_suffix('s')
        .filter(|_| feminine.ends_with('s'))
        .unwrap_or(masculine);
    if let Some(ending) = feminine.strip_prefix(singular) {
        return format!("{singular}{sign}{ending}");
    }
    if let Some(ending) = masculine.strip_prefix(feminine) {
        return format!("{feminine}{sign}{ending}");
    }
    // The second of two small words loses the capital that opens a sentence: "Der*die".
    let is_noun = language.fact("capital nouns").is_some() && masculine.chars().count() > 3;
    if is_noun {
        format!("{masculine}{sign}{feminine}")
    } else {
        format!(
            "{masculine}{sign}{}",
            words::with_capitals_of("a", feminine)
        )
    }
}

fn sign(language: Language) -> &'static str {
    language.fact("inclusive sign").unwrap_or("/")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Language::*;

    #[test]
    fn each_language_joins_its_genders_in_its_own_way_and_reads_them_back() {
        for (language, masculine, feminine, expected) in [
            (German, "Arzt", "Ärztin", "Ärzt*in"),
            (German, "Kollegen", "Kolleginnen", "Kolleg*innen"),
            (German, "Der", "Die", "Der*die"),
            (German, "ein", "eine", "ein*e"),
            (German, "neuer", "neue", "neue*r"),
            (Spanish, "médico", "médica", "médico/a"),
            (Spanish, "profesores", "profesoras", "profesores/as"),
            (Spanish, "el", "la", "el/la"),
            (Spanish, "él", "ella", "él/ella"),
            (French, "infirmier", "infirmière", "infirmier·ère"),
            (French, "étudiants", "étudiantes", "étudiant·es"),
            (French, "directeur", "directrice", "directeur·rice"),
            (French, "un", "une", "un·e"),
        ] {
            assert_eq!(join(masculine, feminine, language), expected);
            let words = split(expected, language);
            assert!(words.len() == 1 && words[0].is_inclusive, "{expected}");
        }
    }
}
