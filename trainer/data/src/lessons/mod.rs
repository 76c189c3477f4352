//! What the learned reader is trained on. A *lesson* is an English text with the right answers for
//! some of its words: whether each is a noun for a person, and what the text says of their gender.

mod public;
mod written;

use std::{ops::Range, path::Path};

use anyhow::Result;
use doctora_core::{
    Form,
    gender::{Questions, Statement},
};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

pub struct Lesson {
    pub questions: Questions,
    pub answers: Vec<Answer>,
}

/// `None` means that the question is not asked.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The word, in bytes.
    pub span: Range<usize>,
    pub is_person: Option<bool>,
    /// It is never merely possible.
    pub gender: Option<Statement>,
}

/// Where lessons come from.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// The generator's frames whose paths start with this.
    Frames(String),
    /// A file of marked sentences. Its path starts at the recipe.
    Sentences(String),
    /// The English of `models/sentences`.
    TranslatedSentences,
    GTag,
    Gap,
    Winogrande,
}

impl Source {
    /// Its lessons, each once, with newly drawn nouns and genders. `folder` holds the recipe.
    pub fn lessons(&self, folder: &Path, rng: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
        match self {
            Self::Frames(prefix) => written::frames(prefix, rng),
            Self::Sentences(name) => written::sentences(&folder.join(name), rng),
            Self::TranslatedSentences => written::translated_sentences(rng),
            Self::GTag => public::g_tag(),
            Self::Gap => public::gap(),
            Self::Winogrande => public::winogrande(rng),
        }
    }
}

impl Lesson {
    fn new(text: &str) -> Self {
        Self {
            questions: Questions::about(text),
            answers: Vec::new(),
        }
    }

    /// The last word inside `span` that could be a person's noun.
    fn word_in(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let is_inside = |word: &&Range<usize>| span.start <= word.start && word.end <= span.end;
        self.questions.words.iter().rfind(is_inside).cloned()
    }

    /// Teaches that the noun in `span` is a person's. A gender that no word of the text shows, such
    /// as a first name's, counts as unstated.
    fn add_person(&mut self, span: &Range<usize>, gender: Option<Form>) {
        let is_shown = |form: &Form| self.questions.cues.iter().any(|cue| cue.form == *form);
        let gender = gender
            .filter(is_shown)
            .map_or(Statement::Unstated, Statement::Stated);
        if let Some(span) = self.word_in(span) {
            self.answers.push(Answer {
                span,
                is_person: Some(true),
                gender: Some(gender),
            });
        }
    }

    /// Teaches that the other words are no nouns for people, apart from those that touch `doubtful`.
    fn add_things(&mut self, doubtful: &[Range<usize>]) {
        for word in &self.questions.words {
            let touches = |span: &Range<usize>| span.start < word.end && word.start < span.end;
            let is_answered = self.answers.iter().any(|answer| touches(&answer.span));
            if !is_answered && !doubtful.iter().any(touches) {
                self.answers.push(Answer {
                    span: word.clone(),
                    is_person: Some(false),
                    gender: None,
                });
            }
        }
    }
}
