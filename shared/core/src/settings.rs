//! The choices that the command line, the page and stored files have in common, with their
//! spellings. Most are about erasing gender from a *table*, a matrix with an embedding for each
//! token. A model's tables are *tied* if one matrix serves the encoder and both ends of the
//! decoder.

use std::{collections::BTreeSet, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The error for text that names no valid setting. Its message says what would be valid.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSetting(String);

/// How many hypotheses the search keeps. One is greedy search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "usize")]
pub struct Beam(usize);

impl Beam {
    pub const GREEDY: Self = Self(1);
    pub(crate) const WIDE: Self = Self(4);
    const MAX_WIDTH: usize = 32;

    pub fn width(self) -> usize {
        self.0
    }
}

impl TryFrom<usize> for Beam {
    type Error = InvalidSetting;

    fn try_from(width: usize) -> Result<Self, InvalidSetting> {
        if !(1..=Self::MAX_WIDTH).contains(&width) {
            let rule = format!("the beam is a whole number from 1 to {}", Self::MAX_WIDTH);
            return Err(InvalidSetting(rule));
        }
        Ok(Self(width))
    }
}

impl fmt::Display for Beam {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Beam {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        // Text that is no number gets the same message as a number that is out of range.
        let width: usize = text.parse().unwrap_or(0);
        Self::try_from(width)
    }
}

/// A way of erasing gender from word embeddings.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Hard-Debias (Bolukbasi et al. 2016).
    Hard,
    /// Iterative null-space projection (Ravfogel et al. 2020).
    Inlp,
    /// Least-squares concept erasure (Belrose et al. 2023).
    Leace,
}

/// One of a translator's three embedding tables.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Table {
    Encoder,
    DecoderInput,
    DecoderOutput,
}

/// The tables to debias. Written as `tied`, `tied-target`, or tables joined by commas.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Tables {
    /// Each table on its own, with the words of its own language; the others stay as they are.
    Untied(BTreeSet<Table>),
    /// The one table that serves as all three, with English words.
    Tied,
    /// The one table that serves as all three, with the target language's words.
    TiedTarget,
}

impl From<Table> for Tables {
    fn from(table: Table) -> Self {
        Self::Untied([table].into())
    }
}

impl FromStr for Tables {
    type Err = InvalidSetting;

    fn from_str(text: &str) -> Result<Self, InvalidSetting> {
        const CHOICES: &str = "choose encoder, decoder-input, decoder-output or several of them \
            joined by commas; or tied or tied-target alone";
        match text {
            "tied" => Ok(Self::Tied),
            "tied-target" => Ok(Self::TiedTarget),
            _ => match text.split(',').map(Table::from_str).collect() {
                Ok(tables) => Ok(Self::Untied(tables)),
                Err(_) => Err(InvalidSetting(CHOICES.into())),
            },
        }
    }
}

impl fmt::Display for Tables {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Untied(tables) => {
                let names: Vec<String> = tables.iter().map(Table::to_string).collect();
                formatter.write_str(&names.join(","))
            }
            Self::Tied => formatter.write_str("tied"),
            Self::TiedTarget => formatter.write_str("tied-target"),
        }
    }
}

impl TryFrom<String> for Tables {
    type Error = InvalidSetting;

    fn try_from(text: String) -> Result<Self, InvalidSetting> {
        text.parse()
    }
}

impl From<Tables> for String {
    fn from(tables: Tables) -> Self {
        tables.to_string()
    }
}

/// The rows of a table to debias.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
pub enum TokenScope {
    /// Occupations that are a single token.
    #[serde(rename = "1-token")]
    #[strum(serialize = "1-token")]
    OneToken,
    /// Every token of every occupation.
    #[serde(rename = "n-token")]
    #[strum(serialize = "n-token")]
    NToken,
    /// The whole vocabulary.
    #[serde(rename = "all")]
    #[strum(serialize = "all")]
    All,
}

/// A part of a model that training can leave as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// All three token tables.
    Embeddings,
    Encoder,
    Decoder,
    /// Within the decoder, the projections that make keys and values of the encoder's states.
    Memory,
}

impl Part {
    /// Whether `parts` name this part, or a larger part that contains it.
    pub fn is_among(self, parts: &[Self]) -> bool {
        parts.contains(&self) || (self == Self::Memory && parts.contains(&Self::Decoder))
    }
}

/// How to erase gender, from which tables, and from which of their rows. These are the three
/// choices that Iluz et al. (2024) compare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebiasRecipe {
    pub method: Method,
    pub tables: Tables,
    pub tokens: TokenScope,
}

impl DebiasRecipe {
    /// The encoder's table and 1-token occupations.
    pub fn usual(method: Method) -> Self {
        Self {
            method,
            tables: Table::Encoder.into(),
            tokens: TokenScope::OneToken,
        }
    }

    /// A recipe for each of its tables. Their patches together do what its own patch does.
    #[doc(hidden)]
    pub fn for_single_tables(&self) -> Vec<Self> {
        let singles = match self.tables.clone() {
            Tables::Untied(tables) => tables.into_iter().map(Tables::from).collect(),
            tied => vec![tied],
        };
        let with_table = |tables| Self { tables, ..*self };
        singles.into_iter().map(with_table).collect()
    }

    /// Every combination. The token scope varies fastest, and the method slowest.
    pub fn grid(methods: &[Method], table_choices: &[Tables], scopes: &[TokenScope]) -> Vec<Self> {
        let mut recipes = Vec::new();
        for &method in methods {
            for tables in table_choices {
                for &tokens in scopes {
                    recipes.push(Self {
                        method,
                        tables: tables.clone(),
                        tokens,
                    });
                }
            }
        }
        recipes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_have_one_spelling_and_tied_stands_alone() {
        let respell = |text: &str| text.parse::<Tables>().ok().map(String::from);
        assert_eq!(
            respell("decoder-output,encoder,encoder").as_deref(),
            Some("encoder,decoder-output")
        );
        assert_eq!(respell("tied-target").as_deref(), Some("tied-target"));
        for invalid in ["", "tied,encoder", "decoder"] {
            assert_eq!(respell(invalid), None, "{invalid}");
        }
    }
}
