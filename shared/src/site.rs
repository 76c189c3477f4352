//! What `doctora site` tells the page in `site.json`. Both are built from the same sources, so this
//! is no public format.

use serde::{Deserialize, Serialize};

use crate::{DebiasRecipe, Language};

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
    /// A patch for each method, single table and token scope; combinations apply several.
    pub erasers: Vec<(DebiasRecipe, Asset)>,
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
