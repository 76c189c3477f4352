//! Generates sentence pairs that come in both genders, with everything else held fixed.
//!
//! A *frame* is a sentence with slots for up to three people: `The {A} closed {A:his|her} book.` A
//! *cast* says who fills the slots, and *twins* are the masculine and the feminine pair from one
//! frame and cast. A person is *stated* if a pronoun, a name or a family word shows their gender.
//!
//! A training run's fingerprint includes a hash of the generated text. Adding, removing or
//! reordering any random draw changes that text, even if the draw's result is not used.

mod by_form;
mod cast;
pub mod development;
mod english_side;
mod files;
mod frame;
mod grammar;
mod pairs;
mod sentences;
mod settings;
mod template;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use doctora_core::{
    Form, everyday,
    languages::files::{NAMES, NOUNS},
};

pub(crate) use self::sentences::english_sentences;
pub use self::settings::Settings;
use self::{
    by_form::ByForm,
    files::{Files, cell},
    frame::{Frame, FrameParser},
    grammar::Grammar,
};

/// The two kinds of noun: an occupation such as "baker", and a role such as "colleague". A frame
/// may ask for a kind in place of a list of nouns.
const OCCUPATION: &str = "occupation";
const ROLE: &str = "role";
/// The kind of the occupations that the table marks as `extra`. No frame asks for them.
const EXTRA: &str = "extra";

/// Fills frames in English and in one target language.
pub struct Generator {
    files: Files,
    /// The target language's code.
    language: String,
    english: Grammar,
    target: Grammar,
    /// The English nouns that both languages have.
    nouns: Vec<PersonNoun>,
    /// First names, a man's beside a woman's.
    names: Vec<ByForm<String>>,
    /// The English nouns, in small letters, that no natural sentence may have either.
    unseen: Vec<String>,
}

/// An English noun for a person.
struct PersonNoun {
    word: String,
    /// [`OCCUPATION`], [`ROLE`] or [`EXTRA`].
    kind: String,
    /// Its masculine singular in the target language.
    translation: String,
}

impl Generator {
    /// A generator from English into `language`. `folder` holds the user's own nouns and frames.
    pub fn new(language: &str, folder: Option<&Path>) -> Result<Self> {
        let files = Files::new(folder)?;
        let english = Grammar::new(&files, "en")?;
        let target = Grammar::new(&files, language)?;
        let nouns = shared_nouns(&files, &english, &target)?;
        let names = first_names(&files)?;
        Ok(Self {
            files,
            language: language.into(),
            english,
            target,
            nouns,
            names,
            unseen: Vec::new(),
        })
    }

    /// Stops using the extra nouns of the everyday test set, which has them in order to test nouns
    /// that were not trained on.
    pub fn forget_everyday_extras(&mut self) {
        self.forget_extra_nouns_of(&[everyday::TUNING, everyday::REPORTING].concat());
    }

    /// Stops using the nouns that occur in `text`, in the singular or with a plural "s", so that a
    /// test set's people stay unseen. Their synonyms go too, since a synonym would teach the same
    /// translation.
    pub fn forget_nouns_of(&mut self, text: &str) {
        let all = self.translations_in(text, |_| true);
        let nouns = self
            .nouns
            .iter()
            .filter(|noun| all.contains(&noun.translation));
        let words = Vec::from_iter(nouns.map(|noun| noun.word.to_lowercase()));
        self.unseen.extend(words);

        let ordinary = self.translations_in(text, |noun| noun.kind != EXTRA);
        self.forget(&ordinary, |_| true);
        self.forget_extra_nouns_of(text);
    }

    fn forget_extra_nouns_of(&mut self, text: &str) {
        let translations = self.translations_in(text, |_| true);
        self.forget(&translations, |noun| noun.kind == EXTRA);
    }

    /// The translations of the nouns that `count`, and that occur in `text`.
    fn translations_in(&self, text: &str, counts: fn(&PersonNoun) -> bool) -> HashSet<String> {
        let words = Words::of(text);
        let mut translations = HashSet::new();
        for noun in self.nouns.iter().filter(|noun| counts(noun)) {
            if words.have_noun(&noun.word.to_lowercase()) {
                translations.insert(noun.translation.clone());
            }
        }
        translations
    }

    /// Whether `english` has a noun that [`Self::forget_nouns_of`] was given.
    pub fn has_unseen_noun(&self, english: &str) -> bool {
        let words = Words::of(english);
        self.unseen.iter().any(|noun| words.have_noun(noun))
    }

    fn forget(&mut self, translations: &HashSet<String>, may_go: fn(&PersonNoun) -> bool) {
        self.nouns
            .retain(|noun| !(may_go(noun) && translations.contains(&noun.translation)));
    }

    pub(crate) fn nouns(&self) -> Vec<&str> {
        self.nouns.iter().map(|noun| noun.word.as_str()).collect()
    }

    fn has_noun(&self, word: &str) -> bool {
        let mut ordinary = self.nouns.iter().filter(|noun| noun.kind != EXTRA);
        ordinary.any(|noun| noun.word == word)
    }

    fn parser(&self) -> FrameParser<'_> {
        FrameParser {
            language: &self.language,
            english: &self.english,
            target: &self.target,
        }
    }

    /// The frames of all files whose paths start with `prefix`.
    fn frames(&self, prefix: &str) -> Result<Vec<Frame>> {
        let parser = self.parser();
        let mut frames = Vec::new();
        for files_of_path in self.files.frames(prefix, &self.language).into_values() {
            let mut frames_of_path = Vec::new();
            for file in files_of_path {
                let parsed = parser.parse_file(file.name, file.text)?;
                frame::join(&mut frames_of_path, parsed);
            }
            frames.extend(frames_of_path);
        }
        for frame in &frames {
            self.check_fitting_nouns(frame)?;
        }
        Ok(frames)
    }

    fn check_fitting_nouns(&self, frame: &Frame) -> Result<()> {
        for word in frame.fitting_nouns.iter().flatten() {
            let is_kind = word == OCCUPATION || word == ROLE;
            ensure!(
                is_kind || self.english.nouns.contains_key(word),
                "a frame's @ line has {word:?}, which is not in en/nouns.tsv"
            );
        }
        Ok(())
    }
}

/// A text in small letters, with a space on both sides of every word.
struct Words(String);

impl Words {
    fn of(text: &str) -> Self {
        let lower = text.to_lowercase();
        let words = lower.replace(|letter: char| !letter.is_alphabetic(), " ");
        Self(format!(" {words} "))
    }

    /// In the singular, or with a plural "s".
    fn have_noun(&self, noun: &str) -> bool {
        self.0.contains(&format!(" {noun} ")) || self.0.contains(&format!(" {noun}s "))
    }
}

/// The English nouns that both grammars can inflect, each once, in the order of the English table.
fn shared_nouns(files: &Files, english: &Grammar, target: &Grammar) -> Result<Vec<PersonNoun>> {
    let mut nouns = files.table(&NOUNS, "en", |row| {
        let word = cell(row, &["word"])?;
        let is_shared = english.nouns.contains_key(word) && target.nouns.contains_key(word);
        if !is_shared {
            return Ok(None);
        }
        let kind = match row.get("extra") {
            None => cell(row, &["kind"])?,
            Some(_) if row.get("kind") == Some(OCCUPATION) => EXTRA,
            Some(_) => return Ok(None),
        };
        Ok(Some(PersonNoun {
            word: word.to_owned(),
            kind: kind.to_owned(),
            translation: target.singular(word, Form::Masculine).to_owned(),
        }))
    })?;
    let mut seen = HashSet::new();
    nouns.retain(|noun| seen.insert(noun.word.clone()));
    Ok(nouns)
}

fn first_names(files: &Files) -> Result<Vec<ByForm<String>>> {
    files.table(&NAMES, "en", |row| {
        Ok(Some(ByForm {
            masculine: cell(row, &["masculine"])?.to_owned(),
            feminine: cell(row, &["feminine"])?.to_owned(),
        }))
    })
}
