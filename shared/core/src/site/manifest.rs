//! The contents of `site.json`: the site's models, and the files that each of them needs.
//!
//! A *patch* is a small file that changes a model, here mostly to debias it. A *recorded*
//! translation was made beforehand and stored, and a *live* one is made in the browser by the
//! *worker*, the part of the page that runs the model.

use std::{collections::BTreeMap, ops::Range};

use serde::{Deserialize, Serialize};

use super::{Fix, Showcase};
use crate::{DebiasRecipe, Language, Pipeline};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub models: Vec<Model>,
    /// The path of WinoMT's `en.txt`, if it could be had.
    pub winomt: Option<String>,
    /// Every path of the site but the manifest's own.
    pub files: BTreeMap<String, Checksum>,
    pub live: Live,
}

/// A file of the site, as it lies on the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checksum {
    pub bytes: usize,
    /// The size of its gzipped copy, or else its own size.
    pub transferred: usize,
    pub sha256: String,
}

/// Whether the page can translate on each device. `cargo demo` and `serve` show the page while its
/// worker is still being built, and the page asks for the manifest again until neither device is
/// `Building`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Live {
    pub cpu: Readiness,
    pub gpu: Readiness,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    Building,
    Ready,
    /// The model's weights could not be downloaded.
    NoWeights,
    /// The worker was not compiled.
    NoWorker,
}

impl Live {
    pub fn on_both(readiness: Readiness) -> Self {
        Self {
            cpu: readiness,
            gpu: readiness,
        }
    }

    pub fn is_building(self) -> bool {
        self.cpu == Readiness::Building || self.gpu == Readiness::Building
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub name: String,
    pub language: Language,
    pub pipeline: Pipeline,
    /// What a patch must name to fit this model.
    pub lineage: String,
    /// `None` until the site has its weights.
    pub files: Option<ModelAssets>,
    /// The patches that the project trained for it.
    pub tuned: Vec<(Fix, Asset)>,
    /// The patches that erase gender from embeddings, one for each method, single table and token
    /// scope. To erase from several tables, several are applied.
    pub erasers: Vec<(DebiasRecipe, Asset)>,
    pub showcase: Showcase,
    /// The path of its [`super::Answers`] about the examples.
    pub answers: String,
    /// The path of its [`super::Lab`].
    pub lab: String,
    /// The path of its [`super::Board`], if WinoMT could be had.
    pub board: Option<String>,
    /// What other systems do in its language. It is empty if that is not known.
    pub survey: Vec<Surveyed>,
}

/// One system of 2025 in GENDEROUS, whose sentences name a job and no gender.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Surveyed {
    pub name: String,
    /// The sentences that it made feminine, of those about jobs that mostly women have.
    pub in_womens_jobs: Share,
    pub in_mens_jobs: Share,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub count: usize,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelAssets {
    pub config: Asset,
    pub tokenizer: Asset,
    pub weights: Asset,
    /// The decoder, if it is a download of its own, with the byte ranges of `weights` that it
    /// fills.
    pub decoder: Option<(Asset, Vec<Range<usize>>)>,
    /// The patches that are always applied, as opposed to those that debias the model on request.
    pub patches: Vec<Asset>,
}

impl ModelAssets {
    /// The tokenizer, the weights, any decoder, and the patches.
    pub fn large(&self) -> impl Iterator<Item = &Asset> {
        let decoder = self.decoder.as_ref().map(|(asset, _)| asset);
        [&self.tokenizer, &self.weights]
            .into_iter()
            .chain(decoder)
            .chain(&self.patches)
    }
}

/// A model's file. It comes in parts, so that a download which breaks off need not start again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset(pub Vec<AssetPart>);

/// A gzipped file, named after its contents so that a cached copy is never stale. The worker
/// unpacks it, since static hosts compress only the types that they know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssetPart {
    pub path: String,
    /// The size of the gzipped file, in bytes.
    pub transferred: usize,
    /// The size of the unpacked contents.
    pub bytes: usize,
    /// The hash of the unpacked contents.
    pub sha256: String,
}

impl AssetPart {
    /// Whether it is a file from the visitor's own device, which is neither packed nor hashed.
    pub fn is_own(&self) -> bool {
        self.path.starts_with("blob:")
    }
}
