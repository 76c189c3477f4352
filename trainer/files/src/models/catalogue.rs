//! `models/catalogue.toml`: the published models that Doctora knows. A *source* is a model on the
//! Hugging Face hub that is *pinned* to one revision and to its files' checksums.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

use super::shipped;

#[derive(Deserialize)]
pub struct Catalogue {
    /// The hub id of the source that finds matching sentences in two languages, for mining.
    pub sentence_encoder: String,
    /// By hub id.
    pub sources: BTreeMap<String, Source>,
    /// Names for hub ids, which are not pinned and run at full precision.
    pub aliases: BTreeMap<String, Alias>,
}

#[derive(Deserialize)]
pub struct Source {
    pub revision: String,
    /// By file name.
    pub sha256: BTreeMap<String, String>,
    /// The checksum of its weights in int8. It is a CRC because it is checked at every start, and
    /// so must be quick.
    pub int8_crc32: u32,
    /// The same for its weights in coarse steps, if Doctora uses it so.
    pub coarse_crc32: Option<u32>,
}

/// A short name's model: `source` is its hub id, and `target` the language that it translates into.
#[derive(Deserialize)]
pub struct Alias {
    pub source: String,
    pub target: String,
}

/// Every name that `--model` knows.
pub fn names() -> Vec<&'static str> {
    let mut systems = Vec::from_iter(shipped::all());
    // The bases come first.
    systems.sort_by_key(|system| matches!(system.kind, shipped::Kind::Tuned { .. }));
    let shipped = systems.into_iter().map(|system| system.name.as_str());
    shipped
        .chain(CATALOGUE.aliases.keys().map(String::as_str))
        .collect()
}

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../../models/catalogue.toml"))
        .expect("the catalogue is valid")
});
