//! What `doctora site` tells the page in `site.json`. Both are built from the same sources, so this
//! is no public format.

use serde::{Deserialize, Serialize};

use crate::{DebiasRecipe, Language, Method};

pub const MANIFEST_PATH: &str = "site.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub models: Vec<Model>,
    /// Path of WinoMT's `en.txt`, if it could be had.
    pub winomt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub language: Language,
    pub files: ModelAssets,
    /// The patches that are part of the model as it was named.
    pub own_patches: Vec<Asset>,
    /// The patches that the project trained for it.
    pub tuned: Vec<(Fix, Asset)>,
    /// A patch for each method, single table and token scope; combinations apply several.
    pub erasers: Vec<(DebiasRecipe, Asset)>,
}

/// Any way of debiasing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fix {
    Counterfactual,
    OnePerson,
    Erase(Method),
}

impl Fix {
    pub const ALL: [Self; 5] = [
        Self::Counterfactual,
        Self::OnePerson,
        Self::Erase(Method::Hard),
        Self::Erase(Method::Inlp),
        Self::Erase(Method::Leace),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Counterfactual => "counterfactual",
            Self::OnePerson => "one-person",
            Self::Erase(method) => method.into(),
        }
    }
}

impl std::fmt::Display for Fix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

impl std::str::FromStr for Fix {
    type Err = strum::ParseError;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|fix| fix.name() == name).ok_or(strum::ParseError::VariantNotFound)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelAssets {
    pub config: Asset,
    pub tokenizer: Asset,
    pub weights: Asset,
}

/// A gzipped file, named after its contents so that a cached copy is never stale. The worker unpacks
/// it, since static hosts compress only the types that they know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    pub path: String,
    pub transferred: usize,
    /// Unpacked, as the hash is.
    pub bytes: usize,
    pub sha256: String,
}
