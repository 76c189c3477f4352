//! Finds and repairs misgendering in any system's translation.
//!
//! A person is *misgendered* if the English states one gender and the translation shows the other.
//! A gender is *assumed* if the English leaves it open and the translation shows one.
//! [`Checker::check`] finds both by rules alone. [`Checker::repair`] changes just the words that
//! show the wrong gender: rules propose them, and a [`Judge`] chooses among the proposals.

mod changes;
mod findings;
mod fixed_nouns;
mod lost;
mod rare_nouns;
mod referents;
mod repair;
mod review;
mod rivals;
mod second_form;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use self::review::Review;
pub use self::{
    changes::{Change, apply},
    findings::{Finding, Kind},
    rare_nouns::Simplified,
    repair::{Judge, NoJudge, Repair},
    rivals::Rivals,
};
use crate::{
    Form, Language,
    gender::{Detector, Voices},
};

/// The most bytes that a segment's English or its translation may have. The work grows with the
/// square of its length.
pub const MAX_SEGMENT_BYTES: usize = 20_000;

/// Some English and its translation.
#[derive(Clone, Copy, Default)]
pub struct Segment<'a> {
    pub source: &'a str,
    pub translation: &'a str,
    /// In running text, the English of the segments on both sides, which may show a gender.
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Segment<'a> {
    /// A segment without neighbours.
    pub fn new(source: &'a str, translation: &'a str) -> Self {
        Self {
            source,
            translation,
            ..Self::default()
        }
    }

    pub fn is_too_long(&self) -> bool {
        self.source.len().max(self.translation.len()) > MAX_SEGMENT_BYTES
    }
}

/// How to write a person.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Wording {
    Masculine,
    Feminine,
    /// Both genders at once, in the language's usual way: "Ärzt*in", "médico/a", "infirmier·ère".
    Inclusive,
}

impl Wording {
    pub fn form(self) -> Option<Form> {
        match self {
            Self::Masculine => Some(Form::Masculine),
            Self::Feminine => Some(Form::Feminine),
            Self::Inclusive => None,
        }
    }
}

impl From<Form> for Wording {
    fn from(form: Form) -> Self {
        match form {
            Form::Masculine => Self::Masculine,
            Form::Feminine => Self::Feminine,
        }
    }
}

/// The genders that a user has chosen, where the English does not state them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// For "I" and "we", outside quotation marks.
    pub speaker: Option<Form>,
    /// For "you", outside quotation marks.
    pub listener: Option<Form>,
    /// For everybody else.
    pub unstated: Option<Wording>,
}

impl Choices {
    pub(crate) fn voices(self) -> Voices {
        Voices {
            speaker: self.speaker,
            listener: self.listener,
        }
    }
}

/// Checks translations from English into one language.
pub struct Checker {
    language: Language,
    detector: Detector,
}

impl Checker {
    /// `None` for a language without a detector.
    pub fn of(language: Language) -> Option<&'static Self> {
        static CHECKERS: [OnceLock<Option<Checker>>; Language::PLACES] =
            [const { OnceLock::new() }; Language::PLACES];
        let make = || Detector::new(language).map(|detector| Self { language, detector });
        CHECKERS[language as usize].get_or_init(make).as_ref()
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Whether it can write its language's words in another gender, and not only read them.
    pub fn can_repair(&self) -> bool {
        self.language.fact("inclusive sign").is_some()
    }

    /// A finding for each person who is misgendered or whose gender is assumed, in the order of the
    /// English.
    pub fn check(&self, segment: Segment, choices: Choices) -> Vec<Finding> {
        Review::new(self, segment, choices).findings()
    }

    /// The changes that give each person their stated or chosen gender.
    pub async fn repair<J: Judge>(
        &self,
        segment: Segment<'_>,
        choices: Choices,
        judge: &J,
    ) -> Result<Repair, J::Error> {
        let verdicts = judge.read(segment.source).await?;
        let review = Review::with_verdicts(self, segment, choices, &verdicts);
        review.repair(judge).await
    }
}
