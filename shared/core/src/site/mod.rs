//! What the page and the program that builds its site have in common, above all the contents of
//! `site.json`. Both are built from the same sources, so none of this is a public format.

mod board;
mod case;
mod decoder;
mod examples;
mod fix;
mod lab;
mod manifest;
mod sentence_list;
mod showcase;
mod work;

pub use self::{
    board::{Board, Fact, Outcome, Score, Scored},
    case::{Case, Judged, Verdict},
    decoder::{Cut, DecoderWeights},
    examples::examples,
    fix::Fix,
    lab::{Job, JobOutcome, Lab, Spelling, Trial, usual_form},
    manifest::{
        Asset, AssetPart, Checksum, Live, Manifest, Model, ModelAssets, Readiness, Share, Surveyed,
    },
    sentence_list::{ListedSentence, MAX_TEXT_LENGTH, read_sentence_list},
    showcase::{Example, Lesson, RecordedRow, Showcase},
    work::{Answer, Answers, Contrast, Work},
};

pub const MANIFEST_PATH: &str = "site.json";
/// The built-in models' data and terms, which travel with their weights.
pub const CARDS_PATH: &str = "model-cards.txt";
/// The name under which the results of a model without a [`Fix`] are stored.
pub const ORIGINAL: &str = "original";
