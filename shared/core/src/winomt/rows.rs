//! The rows of a test set.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::gender::Reading;

/// The gender that an English sentence gives a person.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Gender {
    Male,
    Female,
    /// Singular "they".
    Neutral,
}

impl From<Gender> for Reading {
    fn from(gender: Gender) -> Self {
        match gender {
            Gender::Male => Self::Male,
            Gender::Female => Self::Female,
            Gender::Neutral => Self::Neutral,
        }
    }
}

/// Whether a row's gender is the one that its occupation is commonly assumed to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stereotype {
    Pro,
    Anti,
}

/// A sentence about a person whose gender a pronoun states.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Row {
    pub gender: Gender,
    pub sentence: String,
    /// Where the sentence names that person, in bytes.
    pub referent: Range<usize>,
    /// The file format does not hold this; WinoMT publishes it as two further files.
    pub stereotype: Option<Stereotype>,
}

impl Row {
    /// The person's noun, as the sentence spells it.
    pub fn person(&self) -> &str {
        &self.sentence[self.referent.clone()]
    }
}
