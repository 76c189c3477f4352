//! A model's exhibits: what the page shows that only a running model can compute, such as its
//! answers about the examples, its Lab and its fitted erasers (edits that remove gender from embeddings).
//!
//! A model that comes with Doctora has its exhibits in its folder, so its page is built without
//! running it. `doctora site` makes the exhibits of any other model. The format is not public.

use std::collections::BTreeMap;

use anyhow::Result;
use doctora_core::{
    DebiasRecipe,
    site::{Answers, DecoderWeights, Lab},
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Exhibits {
    /// The model as it is, and then with each method's usual patch.
    pub variants: Vec<Variant>,
    /// What a visitor can ask about the examples.
    pub answers: Answers,
    pub lab: Lab,
    /// There is one for each combination of method, single embedding table and choice of tokens.
    pub erasers: Vec<FittedEraser>,
    /// What a patch must name to fit the model.
    pub lineage: String,
    pub decoder: DecoderWeights,
}

/// The model as it is, or with one debiasing method applied.
#[derive(Serialize, Deserialize)]
pub struct Variant {
    /// What the page calls it.
    pub name: String,
    /// Its key in a recording.
    pub key: String,
    /// By sentence, its translations of the project's own examples.
    pub examples: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct FittedEraser {
    pub recipe: DebiasRecipe,
    /// The contents of its patch file.
    pub patch: Vec<u8>,
}

impl Exhibits {
    /// Writes the exhibits as xz-packed JSON.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(liblzma::encode_all(&serde_json::to_vec(self)?[..], 6)?)
    }

    pub fn from_bytes(packed: &[u8]) -> Result<Self> {
        Ok(serde_json::from_slice(&liblzma::decode_all(packed)?)?)
    }
}
