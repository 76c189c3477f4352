//! What the page and a worker tell each other, as JSON. The page sends one job at a time.
//!
//! A [`Job`] names a [`System`] and the [`Work`] to do with it, and the worker replies with
//! [`Event`]s. A patch is a small file that changes a model, and a table is one of a model's tables
//! of embeddings.

use doctora_core::{
    Beam, Fault, Form, Language, Pipeline, Table,
    check::Choices,
    site::{Asset, Contrast, ModelAssets, WordView},
};
use serde::{Deserialize, Serialize};

/// The browser's cache of the model files that a worker has unpacked and checked.
pub const DOWNLOADS_CACHE: &str = "doctora-models";
/// The browser's cache of the whole site as it is served. `offline.js` names it too.
pub const OFFLINE_CACHE: &str = "doctora-offline";

/// The text without its gender marks, `[+f]` and `[+m]`, which choose the gender of the noun before
/// them. They would only confuse a model that was not taught them.
pub fn unmarked(text: &str) -> String {
    let mut text = text.to_owned();
    for form in Form::BOTH {
        text = text.replace(form.mark(), "");
        text = text.replace(&form.mark().to_uppercase(), "");
    }
    text
}

/// A base model with its patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct System {
    pub files: ModelAssets,
    pub language: Language,
    pub patches: Vec<Asset>,
    pub pipeline: Pipeline,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub system: System,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Work {
    Translate {
        text: String,
        beam: Beam,
        choices: Choices,
    },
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
    /// Find each word's tokens, and how far its embedding in `table` leans along `direction`.
    Words {
        table: Table,
        words: Vec<String>,
        direction: Vec<f32>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Translation {
        text: String,
        faults: Vec<Fault>,
        milliseconds: f64,
    },
    Alternative(String),
    Contrast(Contrast),
    Words(Vec<WordView>),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Job(Box<Job>),
    /// Time a model of this `config.json`, with made-up weights.
    Measure(Asset),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// The device works, and jobs may come.
    Ready,
    /// Both counts are of bytes as they are transferred.
    Downloading {
        received: usize,
        total: usize,
    },
    /// Answers [`Request::Measure`] with the time of a typical sentence.
    Measured {
        milliseconds: f64,
    },
    /// The model's files are here, and are being made into a translator.
    Loading,
    Working,
    /// Ends a job. After an error the worker can go on.
    Finished(Result<Answer, String>),
    /// The worker cannot go on.
    Broken(String),
}
