//! Runs a model with made-up weights, which takes only its `config.json`. That times a device, or
//! has a GPU compile its shaders while the real weights are downloading.

use doctora_core::{Beam, Error, site::Asset};
use doctora_engine::{Device, Rehearsal, Workload};
use js_sys::Date;

use crate::assets;

const TYPICAL_SENTENCE: Workload = Workload {
    sentences: 1,
    source_length: 24,
    target_length: 16,
    beam: Beam::GREEDY,
};

/// Has a GPU compile its shaders, for which one token is enough.
pub async fn warm_up(config: &[u8], device: &Device) -> Result<Rehearsal, Error> {
    let rehearsal = Rehearsal::new(config, device)?;
    let work = Workload {
        target_length: 1,
        ..TYPICAL_SENTENCE
    };
    rehearsal.run(work).await?;
    Ok(rehearsal)
}

/// The milliseconds that a typical sentence takes.
pub async fn measure(config: &Asset, device: &Device) -> Result<f64, String> {
    let config_bytes = assets::load_one(config).await?;
    let milliseconds = time_sentence(&config_bytes, device).await;
    milliseconds.map_err(|error| error.to_string())
}

async fn time_sentence(config: &[u8], device: &Device) -> Result<f64, Error> {
    let rehearsal = warm_up(config, device).await?;
    let started = Date::now();
    rehearsal.run(TYPICAL_SENTENCE).await?;
    Ok(Date::now() - started)
}
