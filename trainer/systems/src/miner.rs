//! The sentence encoder that finds which sentences translate each other.

use anyhow::Result;
use doctora_engine::{Device, ModelFiles, mining::Miner};
use doctora_files::models::{catalogue::CATALOGUE, int8};

pub fn load_miner(device: &Device) -> Result<Miner> {
    let encoder = int8::copy_of(&CATALOGUE.sentence_encoder, int8::Rounding::Fine)?.files;
    let files = ModelFiles {
        config: &encoder.config,
        tokenizer: &encoder.tokenizer,
        weights: &encoder.weights,
    };
    Ok(Miner::load(files, device)?)
}
