//! The parts of building the site that need a running model. The rest is in `doctora-site`.
//!
//! They are the exhibits (the answers about the examples, the Lab and the fitted erasers) and the recording
//! (translations of the WinoMT test set, for the scoreboard).

mod answers;
mod exhibits;
mod lab;
mod recording;
mod variants;

use std::path::Path;

use anyhow::{Context, Result};
use doctora_core::{Language, Patch};
use doctora_engine::Device;
use doctora_files::models::{layout::ModelBytes, shipped};
use doctora_site::{Carried, Offer, Sources, Weights, recording::Recordings};
use doctora_systems::System;

pub use self::{exhibits::make_exhibits, recording::record};

/// The files that the page is compiled from: those of the checkout, or else the copy that
/// `build.rs` embedded in this binary.
pub fn sources() -> Sources {
    static CARRIED: Carried = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
    Sources::of_binary(env!("CARGO_MANIFEST_DIR"), CARRIED)
}

/// Gathers all that the site needs to let its visitors choose `system`.
pub fn offer(mut system: System, recordings: Recordings) -> Result<Offer> {
    let language = target_language(&system)?;
    let exhibits = exhibits::cached(&mut system, &recordings)?;
    Ok(Offer {
        // Only a folder's last name is shown, so that visitors do not see a local path.
        name: Path::new(&system.name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into(),
        language,
        pipeline: system.pipeline,
        patches: system.patches.iter().map(Patch::to_bytes).collect(),
        tuned: shipped::tuned_patches(&system.name),
        weights: Weights::Loaded(ModelBytes {
            config: system.config,
            tokenizer: system.tokenizer,
            weights: system.weights,
        }),
        exhibits,
        recordings,
    })
}

fn target_language(system: &System) -> Result<Language> {
    let language = system.load(&Device::cpu())?.language();
    language.with_context(|| {
        format!(
            "{} does not translate into {}",
            system.name,
            Language::target_choices()
        )
    })
}
