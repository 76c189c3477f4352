//! Reads people's genders from text. [`find_people`] says whose gender an English text states.
//!
//! The [`Detector`] finds the people of an English sentence in its translation, and gives a
//! [`Reading`] for each: the gender that the translation gives them. For "the doctor", "die Ärztin"
//! reads as female. It sees only the two texts, and says so when it cannot find or read a person.

mod cues;
mod detector;
mod english;
mod grammar;
pub(crate) mod inclusive;
mod lists;
mod nouns;
mod portrayal;
mod signs;
mod singular_they;
mod stated;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;

use serde::Serialize;

#[doc(hidden)]
pub use self::cues::{find_cues, swap_genders};
pub use self::{
    detector::Detector,
    singular_they::without_singular_they,
    stated::{
        GenderWord, Naming, Person, Questions, Statement, Verdict, Voices, find_everybody,
        find_everybody_with, find_people,
    },
};
pub(crate) use self::{
    english::{is_listed, is_rare_noun, mentions, people, pronoun_gender, surely_names_person},
    portrayal::{Portrayal, Showing},
    signs::{Certainty, Inflection, Slot},
    stated::OpenPronoun,
    words::{overlap, with_capitals_of},
};

/// What a translation makes of a person.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Reading {
    Male,
    Female,
    /// The words fit anybody: "l'analyste", "das Opfer".
    Neutral,
    /// The noun and its article disagree: "die Arzt".
    Conflicting,
    /// A feminine ending on a noun that does not take it: "CEOin".
    Invented,
    NotFound,
}

impl Reading {
    /// What two groups of words about one person say together.
    fn joined_with(self, other: Self) -> Self {
        match (self, other) {
            (Self::Invented | Self::NotFound, _) | (_, Self::Neutral) => self,
            (Self::Neutral, _) => other,
            _ if self == other => self,
            _ => Self::Conflicting,
        }
    }
}

/// A person in a translation.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub reading: Reading,
    /// The noun, with its article if it has one, in bytes. `None` if the person was not found.
    pub span: Option<Range<usize>>,
}
