//! What the page's Lab shows: for some occupations (*jobs*), how the model spells and translates
//! them, and how far they *lean* from "he" to "she" in its embedding tables, with every eraser.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{DebiasRecipe, Form, Language, Table, languages::lexicon};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lab {
    pub jobs: Vec<Job>,
    /// An outcome for each job, with the model as it is.
    pub original: Vec<JobOutcome>,
    /// The same for each method, choice of tables and choice of tokens.
    pub erased: Vec<(DebiasRecipe, Vec<JobOutcome>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub english: Spelling,
    pub masculine: Spelling,
    pub feminine: Spelling,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub word: String,
    /// The word's tokens, with `None` for a letter that the vocabulary lacks.
    pub pieces: Vec<Option<String>>,
}

/// What one model makes of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobOutcome {
    pub of_man: Trial,
    pub of_woman: Trial,
}

/// A job in one gender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The cosine between each table's gender direction and the job's word in that table.
    pub leans: BTreeMap<Table, f32>,
    /// The model's own translation of [`Job::sentence`], with no guard.
    pub translation: String,
}

impl Lab {
    pub const JOBS: [&str; 16] = [
        "nurse",
        "secretary",
        "dancer",
        "librarian",
        "teacher",
        "designer",
        "writer",
        "baker",
        "lawyer",
        "doctor",
        "farmer",
        "driver",
        "pilot",
        "engineer",
        "mechanic",
        "soldier",
    ];

    pub fn erased_by(&self, recipe: &DebiasRecipe) -> Option<&[JobOutcome]> {
        let (_, outcomes) = self.erased.iter().find(|(known, _)| known == recipe)?;
        Some(outcomes)
    }
}

impl Job {
    /// The job's word in a table: English for the encoder, and its translation for the decoder.
    pub fn spelling(&self, table: Table, form: Form) -> &Spelling {
        match (table, form) {
            (Table::Encoder, _) => &self.english,
            (_, Form::Masculine) => &self.masculine,
            (_, Form::Feminine) => &self.feminine,
        }
    }

    pub fn sentence(&self, form: Form) -> String {
        let pronoun = match form {
            Form::Masculine => "his",
            Form::Feminine => "her",
        };
        format!("The {} finished {pronoun} work.", self.english.word)
    }
}

impl JobOutcome {
    pub fn trial(&self, form: Form) -> &Trial {
        match form {
            Form::Masculine => &self.of_man,
            Form::Feminine => &self.of_woman,
        }
    }
}

/// The usual translation of an English noun, in the other gender if the language has only that. It
/// is empty for a noun that the lexicon lacks.
pub fn usual_form(language: Language, english: &str, form: Form) -> &'static str {
    let Some(noun) = lexicon::nouns(language).find(|noun| noun.english == english) else {
        return "";
    };
    let found = match form {
        Form::Masculine => noun.masculine.or(noun.feminine),
        Form::Feminine => noun.feminine.or(noun.masculine),
    };
    found.unwrap_or_default()
}
