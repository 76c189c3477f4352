//! Doctora's side of `benchmarks/training.py`.

use std::{path::Path, slice, time::Instant};

use anyhow::Result;
use doctora_files::output;
use doctora_systems::device::DeviceChoice;
use serde_json::{Value, json};

use super::{
    Recipe, Start,
    batches::{Batches, Cursor},
};
use crate::learner::{Example, Learner, target_tokens};

const LEARNING_RATE: f32 = 1e-4;

/// Writes the recipe's starting model and first batches to `out`, for the toolkit that Doctora is
/// compared with, and prints how long Doctora's own step on each batch took.
pub fn benchmark(recipe: &Recipe, steps: usize, out: &Path, device: DeviceChoice) -> Result<()> {
    output::ensure_vacant(out)?;
    let Start {
        system,
        mut learner,
        examples,
        ..
    } = Start::new(recipe, None, &device.open()?)?;
    system.export(&learner.translator(), out)?;

    let mut batches = Batches::new(
        &examples.corpora,
        recipe.training.batch_tokens.get(),
        recipe.seed,
        Cursor::default(),
    );
    let mut timings = Vec::new();
    let mut tokens_of_batches = Vec::new();
    for _ in 0..steps {
        let batch = batches.take();
        timings.push(time_step(&mut learner, slice::from_ref(&batch))?);
        let token_pairs: Vec<_> = batch
            .into_iter()
            .map(|example| [&example.source, &example.target])
            .collect();
        tokens_of_batches.push(token_pairs);
    }

    let work = json!({ "training": recipe.training, "batches": tokens_of_batches });
    output::write(&out.join("work.json"), work.to_string().as_bytes())?;
    println!("{}", json!(timings));
    Ok(())
}

fn time_step(learner: &mut Learner, batches: &[Vec<&Example>]) -> Result<Value> {
    let started = Instant::now();
    let loss = learner.step(batches, LEARNING_RATE)?;
    Ok(json!({
        "seconds": started.elapsed().as_secs_f64(),
        "tokens": target_tokens(batches),
        "loss": loss,
    }))
}
