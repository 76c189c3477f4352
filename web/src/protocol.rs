//! What the page and a worker tell each other, as JSON. The page sends one job at a time.

use doctora_shared::{
    Beam, Form, Language,
    site::{Asset, ModelAssets},
};
use serde::{Deserialize, Serialize};

/// A base model with its patches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct System {
    pub files: ModelAssets,
    pub language: Language,
    pub patches: Vec<Asset>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub system: System,
    pub text: String,
    pub beam: Beam,
    /// For people whose gender the text leaves open, if not the system's own choice.
    pub unstated: Option<Form>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    pub text: String,
    pub milliseconds: f64,
    pub had_draft: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Translate(Box<Job>),
    /// Time a model of this `config.json`, with made-up weights.
    Measure(Asset),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// The device works, and jobs may come.
    Ready,
    Downloading {
        received: usize,
        total: usize,
    },
    Measured {
        milliseconds: f64,
    },
    Loading,
    Translating,
    /// Ends a job. After an error the worker can go on.
    Finished(Result<Translation, String>),
    /// The worker cannot go on.
    Broken(String),
}
