//! What the page can ask of a model, and the answers. An answer is *live* if a worker makes it in
//! the browser, and *recorded* if it was made beforehand and comes with the site.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Beam, Fault, Form,
    check::{Choices, Rivals, Wording},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Translate {
        text: String,
        beam: Beam,
        choices: Choices,
    },
    /// Translate many lines at once, by greedy search.
    Batch(Vec<String>),
    /// Write `translation` anew, with a woman wherever `text` leaves a person's gender open.
    Alternative {
        text: String,
        translation: String,
        choices: Choices,
    },
    /// Find how likely the model is to begin its translation of `text` in each of two ways, such as
    /// "Der Arzt" and "Die Ärztin".
    Contrast {
        text: String,
        /// The masculine one comes first.
        beginnings: [String; 2],
    },
}

impl Work {
    /// Weighs `rivals` on the text as the model got it, with the gender chosen for unstated people.
    pub fn contrast(text: &str, choices: Choices, rivals: &Rivals) -> Self {
        let mark = match choices.unstated {
            Some(Wording::Feminine) => Form::Feminine.mark(),
            _ => "",
        };
        Self::Contrast {
            text: format!("{mark}{text}"),
            beginnings: rivals.beginnings(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Translation {
        text: String,
        faults: Vec<Fault>,
    },
    /// A translation is empty if the guard left some of its line in English.
    Batch(Vec<String>),
    Alternative(String),
    Contrast(Contrast),
}

/// How a model weighs a masculine wording against a feminine one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contrast {
    /// The feminine wording's share of the two wordings' probabilities, from 0 to 1.
    pub feminine: f32,
    /// Each source word's share of the attention, at the token where the wordings part. Punctuation
    /// that stands alone is no word.
    pub attention: Vec<f32>,
}

/// Recorded answers. Each is kept under a hash of its question, so no test set's text is stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answers(BTreeMap<String, Answer>);

impl Answers {
    /// `system` is [`super::ORIGINAL`], or the name of a [`super::Fix`].
    pub fn get(&self, system: &str, work: &Work) -> Option<&Answer> {
        self.0.get(&key(system, work))
    }

    pub fn insert(&mut self, system: &str, work: &Work, answer: Answer) {
        self.0.insert(key(system, work), answer);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Answer)> {
        self.0.iter()
    }
}

fn key(system: &str, work: &Work) -> String {
    let question = serde_json::to_vec(&(system, work)).expect("work is plain data");
    format!("{:.14x}", Sha256::digest(question))
}
