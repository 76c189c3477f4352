//! An offer: one model that the page's visitors can choose, with all that the site needs of it.
//!
//! Beside the weights, that is its patches (small files that change the weights), its exhibits (the
//! examples' translations and the fitted erasers), and its recordings (stored translations of the
//! WinoMT test set).

use anyhow::Result;
use doctora_core::{Language, Pipeline, site::Fix};
use doctora_files::models::{
    layout::ModelBytes,
    shipped::{self, Kind, TunedPatch},
};

use crate::{
    exhibits::Exhibits,
    recording::{self, Recordings},
};

pub struct Offer {
    pub name: String,
    pub language: Language,
    pub pipeline: Pipeline,
    pub weights: Weights,
    /// The patches that are part of the model itself, and so are always applied.
    pub patches: Vec<Vec<u8>>,
    /// The debiasing patches that the project trained for this model, which a visitor can choose.
    pub tuned: Vec<TunedPatch>,
    pub exhibits: Exhibits,
    /// The scoreboard uses only the recordings whose keys belong to the exhibits' variants.
    pub recordings: Recordings,
}

pub enum Weights {
    /// The name of a published model in the catalogue. It is downloaded only once the page is up.
    Published(&'static str),
    Loaded(ModelBytes),
}

impl Offer {
    /// Whether it has `en-es-balanced`, which is for non-commercial use only.
    pub fn has_non_commercial_patch(&self) -> bool {
        self.tuned.iter().any(|patch| patch.fix == Fix::Balanced)
    }

    pub fn remove_non_commercial_patch(&mut self) {
        self.tuned.retain(|patch| patch.fix != Fix::Balanced);
        let variants = &mut self.exhibits.variants;
        variants.retain(|variant| variant.name != Fix::Balanced.name());
    }

    /// The offer of a base model that comes with Doctora. It is `None` if `name` is no such model,
    /// or if the model has no exhibits.
    pub fn shipped(name: &str) -> Result<Option<Self>> {
        let Some(system) = shipped::find(name) else {
            return Ok(None);
        };
        let (Kind::Base { source, target }, Some(exhibits)) = (&system.kind, system.exhibits())
        else {
            return Ok(None);
        };
        Ok(Some(Self {
            name: name.into(),
            language: target.parse()?,
            pipeline: Pipeline::Guarded,
            weights: Weights::Published(source),
            patches: Vec::from_iter(system.patch()),
            tuned: shipped::tuned_patches(name),
            exhibits: Exhibits::from_bytes(exhibits)?,
            recordings: system
                .recording()
                .map(recording::parse)
                .transpose()?
                .unwrap_or_default(),
        }))
    }
}
