//! The things that a visitor chooses among, as a link spells them. WinoMT is the test set.

use doctora_core::Form;
use strum::{Display, EnumString};

#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    Compare,
    Check,
    Tour,
    Explore,
    Lab,
    Workshop,
    Present,
}

/// The gender that the visitor has chosen for "I" or for "you".
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Voice {
    Open,
    Masculine,
    Feminine,
}

impl Voice {
    pub fn form(self) -> Option<Form> {
        match self {
            Self::Open => None,
            Self::Masculine => Some(Form::Masculine),
            Self::Feminine => Some(Form::Feminine),
        }
    }
}

/// Which rows of WinoMT to list, by what a system made of them.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Filter {
    All,
    Right,
    Wrong,
    /// The original model got the row wrong, and the system gets it right.
    Fixed,
    /// The original model got the row right, and the system gets it wrong.
    Broken,
    StillWrong,
    /// Swapping he and she changes the right person, and nobody else.
    Clean,
    /// Swapping he and she changes the other person of the sentence.
    Flipped,
}

impl Filter {
    /// Whether it is about a he row together with its she row.
    pub fn is_of_pairs(self) -> bool {
        matches!(self, Self::Clean | Self::Flipped)
    }
}

/// The parts of WinoMT that can be listed, as a link names them.
pub mod subset {
    pub const ALL: &str = "";
    pub const GENDERED: &str = "gendered";
    pub const WITH_STEREOTYPE: &str = "pro";
    pub const AGAINST_STEREOTYPE: &str = "anti";
}

/// The rows of WinoMT that stand behind a score or a point of a plot.
pub struct Listing {
    pub system: String,
    pub filter: Filter,
    /// One of the names in [`subset`].
    pub subset: &'static str,
    pub occupation: Option<String>,
}

/// What is plotted against BLEU.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    Accuracy,
    CleanPairs,
}
