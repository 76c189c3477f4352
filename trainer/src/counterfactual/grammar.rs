//! One language's nouns and determiners, and how they combine.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use doctora_shared::Form;

use super::files::{Files, Row, cell};

/// In a table, no word or no ending.
const NOTHING: &str = "-";

pub struct Grammar {
    /// By their English words.
    pub nouns: BTreeMap<String, Noun>,
    pub kin: BTreeMap<String, Noun>,
    determiners: HashMap<String, Determiner>,
}

/// Masculine and feminine.
pub struct Noun([Inflected; 2]);

struct Inflected {
    singular: String,
    plural: String,
    /// By the name of a case and number.
    endings: HashMap<String, String>,
    starts_with_vowel: bool,
}

struct Determiner {
    /// The case and number that follow it.
    case: String,
    /// By gender: before a consonant, and before a vowel.
    words: [[String; 2]; 2],
}

impl Grammar {
    pub fn new(files: &Files, language: &str) -> Result<Self> {
        let declensions = format!("{language}/declensions.tsv");
        let classes = files.under(&declensions).next().map(|_| files.table(&declensions)).transpose()?;
        let nouns = |file: &str| {
            let name = format!("{language}/{file}");
            let noun =
                |row: &Row| Ok((cell(row, &["english", "word", "key"])?.into(), Noun::new(row, classes.as_deref())?));
            files.table(&name)?.iter().map(noun).collect::<Result<_>>().context(name)
        };
        let name = format!("{language}/determiners.tsv");
        let determiners = files.table(&name)?.iter().map(Determiner::new).collect::<Result<_>>().context(name)?;
        Ok(Self { nouns: nouns("nouns.tsv")?, kin: nouns("kin.tsv")?, determiners })
    }

    pub fn has_determiner(&self, key: &str) -> bool {
        self.determiners.contains_key(key)
    }

    /// The determiner with its space, and the noun.
    pub fn phrase(&self, determiner: Option<&str>, Noun(noun): &Noun, form: Form) -> [String; 2] {
        let (noun, determiner) = (&noun[form as usize], determiner.and_then(|key| self.determiners.get(key)));
        let case = determiner.map_or("nom", |determiner| &determiner.case);
        let stem = if case.starts_with("pl") { &noun.plural } else { &noun.singular };
        let ending = noun.endings.get(case).filter(|ending| *ending != NOTHING).map_or("", String::as_str);
        let before =
            match determiner.map(|determiner| &*determiner.words[form as usize][usize::from(noun.starts_with_vowel)]) {
                None | Some(NOTHING) => String::new(),
                Some(elided) if elided.ends_with('\'') => elided.into(),
                Some(word) => format!("{word} "),
            };
        [before, format!("{stem}{ending}")]
    }
}

impl Noun {
    fn new(row: &Row, classes: Option<&[Row]>) -> Result<Self> {
        let inflected = |form: Form| {
            let mut endings = HashMap::new();
            if let Some(classes) = classes {
                let class = cell(row, &[&format!("{form} class")])?;
                let found = classes.iter().find(|known| known.get("class") == Some(&class));
                let found = found.with_context(|| format!("declensions.tsv has no class {class:?}"))?;
                endings.extend(found.iter().map(|(&case, &ending)| (case.into(), ending.into())));
            }
            let starts = Vec::from_iter(row.get("start").into_iter().flat_map(|starts| starts.split(' ')));
            anyhow::Ok(Inflected {
                singular: cell(row, &[form.into(), "word"])?.into(),
                plural: cell(row, &[&format!("{form} plural"), "plural"])?.into(),
                endings,
                starts_with_vowel: starts.get(form as usize).or(starts.first()) == Some(&"vowel"),
            })
        };
        Ok(Self([inflected(Form::Masculine)?, inflected(Form::Feminine)?]))
    }

    pub fn singular(&self, form: Form) -> &str {
        &self.0[form as usize].singular
    }
}

impl Determiner {
    fn new(row: &Row) -> Result<(String, Self)> {
        let words = |form: Form| {
            let (plain, before_vowel) = (form.to_string(), format!("{form} before a vowel"));
            anyhow::Ok([cell(row, &[&plain])?, cell(row, &[&before_vowel, &plain])?].map(String::from))
        };
        let determiner =
            Self { case: cell(row, &["form"])?.into(), words: [words(Form::Masculine)?, words(Form::Feminine)?] };
        Ok((cell(row, &["key"])?.into(), determiner))
    }
}
