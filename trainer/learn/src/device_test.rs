//! The test of `doctora devices --test`: a GPU beside the CPU, on a model with made-up weights.

use std::{slice, time::Instant};

use anyhow::Result;
use doctora_core::Beam;
use doctora_engine::{Device, ModelFiles, Rehearsal, Translator, Workload};
use doctora_systems::device::{TOLERANCE, translation_error};

use crate::learner::{Example, Learner, Precision, Settings, byte_pairs, target_tokens};

/// What a config leaves out is as in t5-small.
const T5_SMALL_CONFIG: &str = r#"{ "model_type": "t5" }"#;
const SENTENCE: Workload = Workload {
    sentences: 1,
    source_length: 24,
    target_length: 20,
    beam: Beam::GREEDY,
};
const BATCH_SENTENCES: usize = 128;
/// A GPU that is emulated would take many minutes for a whole batch.
const EMULATED_BATCH_SENTENCES: usize = 10;
const CHECKED_SENTENCES: usize = 5;
const CHECKED_STEPS: usize = 3;
const RANK: usize = 8;
const RATE: f32 = 0.01;
/// A piece of work is timed again and again until this many seconds have gone by.
const TIMING_SECONDS: f64 = 2.0;

/// How far a GPU's numbers are from the CPU's.
pub struct Check {
    pub name: &'static str,
    /// As a share of the numbers' size.
    pub error: f32,
}

impl Check {
    pub fn has_passed(&self) -> bool {
        self.error < TOLERANCE
    }
}

/// The speed of a model of t5-small's size.
pub struct Speeds {
    pub sentence_seconds: f64,
    pub batch_sentences_per_second: f64,
    pub training_tokens_per_second: f64,
}

pub fn check(gpu: &Device) -> Result<Vec<Check>> {
    let mut checks = vec![Check {
        name: "Translating",
        error: translation_error(gpu)?,
    }];
    for (name, rank) in [
        ("Training adapters", Some(RANK)),
        ("Training all weights", None),
    ] {
        let expected = losses(&Device::cpu(), rank)?;
        let found = losses(gpu, rank)?;
        // The loss itself hardly depends on the gradient, so its fall is compared too.
        let fall = |losses: &[f32]| losses[0] - losses[CHECKED_STEPS - 1];
        let error =
            (found[0] / expected[0] - 1.0).abs() + (fall(&found) / fall(&expected) - 1.0).abs();
        checks.push(Check { name, error });
    }
    Ok(checks)
}

/// The loss of each of a few steps on one batch.
fn losses(device: &Device, rank: Option<usize>) -> Result<Vec<f32>> {
    let translator = made_up(Rehearsal::SMALL_CONFIG, device)?;
    let examples = examples(&translator, CHECKED_SENTENCES);
    let batch: Vec<&Example> = examples.iter().collect();
    let mut learner = Learner::new(&translator, None, settings(rank))?;
    let losses = (0..CHECKED_STEPS).map(|_| learner.step(slice::from_ref(&batch), RATE));
    Ok(losses.collect::<Result<_, _>>()?)
}

/// Calls `advance` after each of the three timings.
pub fn time(device: &Device, advance: impl Fn()) -> Result<Speeds> {
    let translator = made_up(T5_SMALL_CONFIG, device)?;
    let rehearsal = Rehearsal {
        model: translator.model.clone(),
    };
    let translate = |sentences| {
        let work = Workload {
            sentences,
            ..SENTENCE
        };
        seconds_of(|| Ok(pollster::block_on(rehearsal.run(work))?))
    };
    let sentences = if device.is_emulated() {
        EMULATED_BATCH_SENTENCES
    } else {
        BATCH_SENTENCES
    };

    let sentence_seconds = translate(1)?;
    advance();
    let batch_seconds = translate(sentences)?;
    advance();
    let examples = examples(&translator, sentences);
    let batches = [examples.iter().collect()];
    let mut learner = Learner::new(&translator, None, settings(Some(RANK)))?;
    let step_seconds = seconds_of(|| Ok(learner.step(&batches, RATE)?))?;
    advance();
    Ok(Speeds {
        sentence_seconds,
        batch_sentences_per_second: sentences as f64 / batch_seconds,
        training_tokens_per_second: target_tokens(&batches) as f64 / step_seconds,
    })
}

/// The median time of `work`, after a first run in which a GPU compiles its shaders.
fn seconds_of<T>(mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    work()?;
    let mut times = Vec::new();
    while times.iter().sum::<f64>() < TIMING_SECONDS {
        let started = Instant::now();
        work()?;
        times.push(started.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn made_up(config: &str, device: &Device) -> Result<Translator> {
    // The test works on tokens, so any vocabulary will do.
    let vocabulary = byte_pairs::learn(8, ["a b"].into_iter())?;
    let files = ModelFiles {
        config: config.as_bytes(),
        tokenizer: vocabulary.json.as_bytes(),
        weights: &[],
    };
    Ok(Translator::made_up(files, device)?)
}

/// Each target is its source backwards.
fn examples(translator: &Translator, sentences: usize) -> Vec<Example> {
    let rehearsal = Rehearsal {
        model: translator.model.clone(),
    };
    let sources = rehearsal.sources(Workload {
        sentences,
        ..SENTENCE
    });
    let example = |source: Vec<u32>| Example {
        target: source.iter().rev().copied().collect(),
        source,
        ..Example::default()
    };
    sources.into_iter().map(example).collect()
}

fn settings(rank: Option<usize>) -> Settings {
    Settings {
        rank,
        full: Vec::new(),
        frozen: Vec::new(),
        dropout: 0.0,
        label_smoothing: 0.1,
        drift: 0.0,
        state_drift: 0.0,
        clip: Some(1.0),
        relative_rates: true,
        encoder_rate: 1.0,
        precision: Precision::Full,
        coarse_steps: None,
        marks: false,
        reading: false,
        has_head: false,
        seed: 1,
    }
}
