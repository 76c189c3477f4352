//! `models/catalogue.toml`.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Catalogue {
    /// By hub id.
    pub sources: BTreeMap<String, Source>,
    /// By name.
    pub models: BTreeMap<String, Model>,
}

#[derive(Deserialize)]
pub struct Source {
    pub revision: String,
    /// By file name.
    pub sha256: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Model {
    pub source: String,
    pub target: String,
}

pub static CATALOGUE: LazyLock<Catalogue> =
    LazyLock::new(|| toml::from_str(include_str!("../../../models/catalogue.toml")).expect("the catalogue is valid"));
