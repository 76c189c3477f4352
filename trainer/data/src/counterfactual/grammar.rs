//! One language's nouns and determiners, and how they combine into a phrase. In German, the
//! determiner `dem` with the feminine of "doctor" gives "der Ärztin".

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use doctora_core::{
    Form,
    languages::{
        files::{DECLENSIONS, DETERMINERS, KIN, NOUNS},
        rows::Row,
    },
};

use super::{
    by_form::ByForm,
    files::{Files, cell},
};

/// What a table has in place of no word or no ending.
const NOTHING: &str = "-";
/// The case of a noun that has no determiner.
const NOMINATIVE: &str = "nom";
/// The names of the plural's cases start with this, as `pl.dat` does.
const PLURAL: &str = "pl";

pub struct Grammar {
    /// Occupations and roles, by their English words.
    pub nouns: BTreeMap<String, Noun>,
    /// Family words, by their English words.
    pub kin: BTreeMap<String, Noun>,
    /// By the key that a sentence's slot names, such as `dem` in `{dem A}`.
    determiners: HashMap<String, Determiner>,
}

pub type Noun = ByForm<NounForm>;

/// The masculine or the feminine of a noun.
pub struct NounForm {
    singular: String,
    plural: String,
    /// By the name of a case and number.
    endings: HashMap<String, String>,
    /// The sound that it starts with, such as "vowel", where that changes a determiner.
    start: String,
}

struct Determiner {
    /// The case and number of the noun that follows it.
    case: String,
    words: ByForm<DeterminerForm>,
}

/// The masculine or the feminine of a determiner.
struct DeterminerForm {
    usual: String,
    /// By the start of the noun that follows.
    special: HashMap<String, String>,
}

/// An inflected noun with what stands before it.
pub struct Phrase {
    /// The determiner ends in a space, unless it is empty or elided, as "l'" is.
    determiner: String,
    pub noun: String,
}

impl Grammar {
    pub fn new(files: &Files, language: &str) -> Result<Self> {
        let declensions = files.rows(&DECLENSIONS, language);
        let determiners = files.table(&DETERMINERS, language, |row| {
            parse_determiner(row).map(Some)
        })?;
        let nouns = files.table(&NOUNS, language, |row| parse_noun(row, &declensions))?;
        let kin = files.table(&KIN, language, |row| parse_noun(row, &declensions))?;
        // Each is collected from its last row to its first, so that the first row for a word wins.
        Ok(Self {
            nouns: nouns.into_iter().rev().collect(),
            kin: kin.into_iter().rev().collect(),
            determiners: determiners.into_iter().rev().collect(),
        })
    }

    pub fn has_determiner(&self, key: &str) -> bool {
        self.determiners.contains_key(key)
    }

    /// This language's word for an English occupation or role, which must be among its `nouns`.
    pub fn singular(&self, english_noun: &str, form: Form) -> &str {
        &self.nouns[english_noun].get(form).singular
    }

    /// Makes the determiner agree with the noun, and puts the noun in the determiner's case.
    pub fn phrase(&self, determiner_key: Option<&str>, noun: &Noun, form: Form) -> Phrase {
        let noun = noun.get(form);
        match determiner_key.and_then(|key| self.determiners.get(key)) {
            Some(determiner) => Phrase {
                determiner: determiner.words.get(form).before(noun),
                noun: noun.in_case(&determiner.case),
            },
            None => Phrase {
                determiner: String::new(),
                noun: noun.in_case(NOMINATIVE),
            },
        }
    }
}

impl Phrase {
    pub fn to_text(&self, is_capital: bool) -> String {
        let text = format!("{}{}", self.determiner, self.noun);
        let mut letters = text.chars();
        match letters.next() {
            Some(first) if is_capital => first.to_uppercase().chain(letters).collect(),
            _ => text,
        }
    }
}

/// A row's English word and its noun. A row without a plural gives `None`: such rows serve only to
/// recognise people in text, and not to generate it.
fn parse_noun(row: &Row, declensions: &[Row]) -> Result<Option<(String, Noun)>> {
    if cell(row, &["masculine plural", "plural"]).is_err() {
        return Ok(None);
    }
    let english = cell(row, &["english", "word", "key"])?;
    let noun = Noun {
        masculine: NounForm::parse(row, Form::Masculine, declensions)?,
        feminine: NounForm::parse(row, Form::Feminine, declensions)?,
    };
    Ok(Some((english.to_owned(), noun)))
}

impl NounForm {
    fn parse(row: &Row, form: Form, declensions: &[Row]) -> Result<Self> {
        let endings = endings(row, form, declensions)?;
        let singular = cell(row, &[form.into(), "word"])?;
        let plural = cell(row, &[&format!("{form} plural"), "plural"])?;
        Ok(Self {
            singular: singular.into(),
            plural: plural.into(),
            endings,
            start: start(row, form).into(),
        })
    }

    fn in_case(&self, case: &str) -> String {
        let stem = if case.starts_with(PLURAL) {
            &self.plural
        } else {
            &self.singular
        };
        match self.endings.get(case) {
            Some(ending) if ending != NOTHING => format!("{stem}{ending}"),
            _ => stem.clone(),
        }
    }
}

/// The endings of the class that a noun's row names. A language without cases has none.
fn endings(noun: &Row, form: Form, declensions: &[Row]) -> Result<HashMap<String, String>> {
    if declensions.is_empty() {
        return Ok(HashMap::new());
    }
    let class = cell(noun, &[&format!("{form} class")])?;
    let declension = declensions
        .iter()
        .find(|declension| declension.get("class") == Some(class))
        .with_context(|| format!("declensions.tsv has no class {class:?}"))?;
    Ok(declension
        .cells()
        .map(|(case, ending)| (case.into(), ending.into()))
        .collect())
}

/// The `start` cell has one word for both forms, or the masculine's and then the feminine's.
fn start(noun: &Row, form: Form) -> &str {
    let mut sounds = noun.get("start").unwrap_or_default().split(' ');
    let masculine = sounds.next();
    let feminine = sounds.next().or(masculine);
    let sound = match form {
        Form::Masculine => masculine,
        Form::Feminine => feminine,
    };
    sound.unwrap_or_default()
}

/// A row's key and its determiner.
fn parse_determiner(row: &Row) -> Result<(String, Determiner)> {
    let case = cell(row, &["form"])?.into();
    let words = ByForm {
        masculine: DeterminerForm::parse(row, Form::Masculine)?,
        feminine: DeterminerForm::parse(row, Form::Feminine)?,
    };
    let key = cell(row, &["key"])?.into();
    Ok((key, Determiner { case, words }))
}

impl DeterminerForm {
    fn parse(row: &Row, form: Form) -> Result<Self> {
        let heading = format!("{form} before a ");
        let special = row.cells().filter_map(|(column, word)| {
            let start = column.strip_prefix(&heading)?;
            Some((start.to_owned(), word.to_owned()))
        });
        Ok(Self {
            usual: cell(row, &[form.into()])?.into(),
            special: special.collect(),
        })
    }

    /// The word as it stands before `noun`, with the space between them if they have one.
    fn before(&self, noun: &NounForm) -> String {
        let word = self.special.get(&noun.start).unwrap_or(&self.usual);
        match word.as_str() {
            NOTHING => String::new(),
            elided if elided.ends_with('\'') => elided.into(),
            whole => format!("{whole} "),
        }
    }
}
