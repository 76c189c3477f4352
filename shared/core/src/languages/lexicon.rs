//! The nouns for people, and the words that state a gender, in each language.

use std::sync::{LazyLock, OnceLock};

use super::{
    Language,
    files::{self, DataFile},
    own,
    rows::Row,
};

/// In a noun table, a form that the language lacks.
pub const NO_FORM: &str = "-";

/// An English noun for a person, which leaves the gender open.
pub struct EnglishNoun {
    pub word: &'static str,
    pub plural: Option<&'static str>,
    pub is_occupation: bool,
    /// Whether every language translates it.
    pub is_core: bool,
    /// Whether the generator leaves it out.
    pub is_extra: bool,
}

/// One translation of an English noun for a person: "doctor", "Arzt", "Ärztin".
#[derive(Clone, Copy)]
pub struct Noun {
    pub english: &'static str,
    pub masculine: Option<&'static str>,
    pub feminine: Option<&'static str>,
    pub masculine_plural: Option<&'static str>,
    pub feminine_plural: Option<&'static str>,
    pub class: NounClass,
    /// The masculine's row of `declensions.tsv`.
    pub declension: Option<&'static str>,
}

impl Noun {
    fn from_row(english: &'static str, row: &'static Row) -> Self {
        let form = |column| row.get(column).filter(|&form| form != NO_FORM);
        let class = row.get("flag").and_then(|flag| flag.parse().ok());
        Self {
            english,
            masculine: form("masculine"),
            feminine: form("feminine"),
            masculine_plural: form("masculine plural"),
            feminine_plural: form("feminine plural"),
            class: class.unwrap_or(NounClass::Regular),
            declension: form("masculine class"),
        }
    }
}

/// The `flag` column of a noun table.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum NounClass {
    Regular,
    /// Has one grammatical gender whoever it names. The form is in `masculine`.
    Fixed,
    /// A German masculine that takes -n or -en outside the nominative.
    Weak,
    /// A German noun that declines as an adjective.
    Adjectival,
}

/// A file's rows in each language, which are read when first asked for.
pub(crate) struct Tables {
    file: &'static DataFile,
    rows: [OnceLock<Vec<Row>>; Language::PLACES],
}

impl Tables {
    pub const fn new(file: &'static DataFile) -> Self {
        let rows = [const { OnceLock::new() }; Language::PLACES];
        Self { file, rows }
    }

    pub fn of(&self, language: Language) -> &[Row] {
        self.rows[language as usize].get_or_init(|| own::table(self.file, language.code()))
    }
}

fn noun_rows(language: Language) -> &'static [Row] {
    static NOUNS: Tables = Tables::new(&files::NOUNS);
    NOUNS.of(language)
}

pub fn english_nouns() -> impl Iterator<Item = EnglishNoun> {
    noun_rows(Language::English).iter().map(|row| EnglishNoun {
        word: row.get("word").unwrap_or_default(),
        plural: row.get("plural"),
        is_occupation: row.get("kind") == Some("occupation"),
        is_core: row.get("core").is_some(),
        is_extra: row.get("extra").is_some(),
    })
}

/// Every translation of every English noun. The usual one of each comes first.
pub fn nouns(target: Language) -> impl Iterator<Item = Noun> {
    let rows = noun_rows(target).iter();
    rows.filter_map(|row| Some(Noun::from_row(row.get("english")?, row)))
}

/// Every translation of every English noun or title that states a gender, with its opposite:
/// "mother", "Vater", "Mutter".
pub fn gendered_translations(target: Language) -> Vec<Noun> {
    static GENDERED: Tables = Tables::new(&files::GENDERED);
    let mut nouns = Vec::new();
    for row in GENDERED.of(target) {
        let english = row.get("english").unwrap_or_default().split(' ');
        nouns.extend(english.map(|english| Noun::from_row(english, row)));
    }
    nouns
}

/// The usual words for each occupation that every language translates, in both genders where the
/// language has them.
pub fn occupations(language: Language) -> Vec<&'static str> {
    let english = english_nouns().filter(|noun| noun.is_core && noun.is_occupation);
    if language == Language::English {
        return english.map(|noun| noun.word).collect();
    }
    let mut words = Vec::new();
    for occupation in english {
        if let Some(usual) = nouns(language).find(|noun| noun.english == occupation.word) {
            words.extend(usual.masculine);
            words.extend(usual.feminine);
        }
    }
    words
}

/// Masculine and feminine English nouns and titles.
pub fn gendered_nouns() -> impl Iterator<Item = (&'static str, &'static str)> {
    files::pairs(files::GENDERED.english())
}

/// Masculine and feminine first names.
pub fn first_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    static NAMES: LazyLock<Vec<Row>> = LazyLock::new(|| own::table(&files::NAMES, "en"));
    NAMES
        .iter()
        .filter_map(|row| row.get("masculine").zip(row.get("feminine")))
}

/// English words that have a capital and are no people's names.
pub fn proper_words() -> impl Iterator<Item = &'static str> {
    files::words(files::PROPER_WORDS.english())
}

/// Masculine and feminine words that differ in gender alone, such as "man" and "woman". The first
/// pair is the language's "he" and "she".
pub fn definitional_pairs(
    language: Language,
) -> impl Iterator<Item = (&'static str, &'static str)> {
    files::pairs(files::DEFINITIONAL.of(language))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use unicode_normalization::is_nfc;

    use super::*;

    #[test]
    fn every_language_translates_the_core_nouns_and_only_english_ones() {
        let english = BTreeSet::from_iter(english_nouns().map(|noun| noun.word));
        let core = english_nouns().filter(|noun| noun.is_core);
        let core = BTreeSet::from_iter(core.map(|noun| noun.word));
        assert!(core.len() > 300);
        for language in Language::all().skip(1) {
            let translated = BTreeSet::from_iter(nouns(language).map(|noun| noun.english));
            assert!(
                translated.is_superset(&core) && translated.is_subset(&english),
                "{language}"
            );
            assert!(is_nfc(files::NOUNS.of(language)), "{language}");
            assert!(
                nouns(language).all(|noun| noun.masculine.or(noun.feminine).is_some()),
                "{language}"
            );
            let mut flags = noun_rows(language).iter().filter_map(|row| row.get("flag"));
            assert!(
                flags.all(|flag| flag.parse::<NounClass>().is_ok()),
                "{language}"
            );
        }
    }

    #[test]
    fn definitional_pairs_differ_and_occupations_come_in_both_genders() {
        for language in Language::all() {
            assert!(
                definitional_pairs(language)
                    .filter(|(he, she)| he != she)
                    .count()
                    >= 20,
                "{language}"
            );
        }
        let german = occupations(Language::German);
        assert!(
            ["Arzt", "Ärztin", "Krankenpfleger", "Krankenschwester"]
                .iter()
                .all(|word| german.contains(word))
        );
    }
}
