//! What the page and a worker tell each other, as JSON. The page sends one job at a time.
//!
//! A [`Job`] names a [`System`] and the [`Work`] to do with it, and the worker replies with
//! [`Event`]s. A patch is a small file that changes a model.

use doctora_core::{
    Language, Pipeline,
    site::{Answer, Asset, ModelAssets, Work},
};
use serde::{Deserialize, Serialize};

/// The browser's cache of the model files that a worker has unpacked and checked.
pub const DOWNLOADS_CACHE: &str = "doctora-models";
/// The browser's cache of the whole site as it is served. `offline.js` names it too.
pub const OFFLINE_CACHE: &str = "doctora-offline";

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

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Job(Box<Job>),
    /// Try the device on made-up weights, and time a model of this `config.json`.
    Test(Asset),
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
    /// The model's files are here, and are being made into a translator.
    Loading,
    Working,
    Answered {
        answer: Answer,
        milliseconds: f64,
    },
    /// The job's system could not be downloaded or loaded. The message is for the visitor.
    Unloadable(String),
    /// The system could not do this work. The message is for the visitor.
    Refused(String),
    Tested(DeviceTest),
    /// The worker cannot go on.
    Broken(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeviceTest {
    /// A small model's logits, which every device should give alike.
    pub logits: Vec<f32>,
    /// A GPU that is emulated in software is not timed, since that would take many minutes.
    pub speed: Option<Speed>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Speed {
    pub sentence_milliseconds: f64,
    pub batch_sentences_per_second: f64,
}
