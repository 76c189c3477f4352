//! Runs a model with made-up weights, which takes only its `config.json`. That tests a device, or
//! has a GPU compile its shaders while the real weights are downloading.

use doctora_bridge::protocol::{DeviceTest, Speed};
use doctora_core::{Beam, Error};
use doctora_engine::{Device, Rehearsal, Workload};
use js_sys::Date;

const SENTENCE: Workload = Workload {
    sentences: 1,
    source_length: 24,
    target_length: 20,
    beam: Beam::GREEDY,
};
const BATCH: Workload = Workload {
    sentences: 32,
    ..SENTENCE
};

/// Has a GPU compile its shaders, for which one token is enough.
pub async fn warm_up(config: &[u8], device: &Device) -> Result<Rehearsal, Error> {
    let rehearsal = Rehearsal::new(config, device)?;
    rehearsal.run(one_token_of(SENTENCE)).await?;
    Ok(rehearsal)
}

pub async fn test(config: &[u8], device: &Device) -> Result<DeviceTest, Error> {
    let small = Rehearsal::new(Rehearsal::SMALL_CONFIG.as_bytes(), device)?;
    let mut logits = Vec::new();
    // One sentence and a batch go through different kernels.
    for sentences in [1, 11] {
        let work = Workload {
            sentences,
            target_length: 3,
            ..SENTENCE
        };
        logits.extend(small.sample_logits(work).await?);
    }
    if logits.iter().any(|logit| !logit.is_finite()) {
        return Err(Error::NotFinite);
    }
    if device.is_emulated() {
        let speed = None;
        return Ok(DeviceTest { logits, speed });
    }

    let rehearsal = Rehearsal::new(config, device)?;
    let sentence_milliseconds = time(&rehearsal, SENTENCE).await?;
    let batch_seconds = time(&rehearsal, BATCH).await? / 1e3;
    let speed = Some(Speed {
        sentence_milliseconds,
        batch_sentences_per_second: BATCH.sentences as f64 / batch_seconds,
    });
    Ok(DeviceTest { logits, speed })
}

/// In milliseconds, once any shaders are compiled. The clock counts no less than one.
async fn time(rehearsal: &Rehearsal, work: Workload) -> Result<f64, Error> {
    rehearsal.run(one_token_of(work)).await?;
    let started = Date::now();
    rehearsal.run(work).await?;
    Ok((Date::now() - started).max(1.0))
}

fn one_token_of(work: Workload) -> Workload {
    Workload {
        target_length: 1,
        ..work
    }
}
