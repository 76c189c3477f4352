//! Reads and writes a recording: a file of translations of the WinoMT test set, by a model and by
//! each debiased variant of it, from which the page shows scores without running a model.
//!
//! The translations are stored by row, without the English. `docs/reference/formats.md` has the
//! format.

use std::{collections::BTreeMap, io::Read, path::PathBuf};

use anyhow::{Context, Result, ensure};
use doctora_core::{Pipeline, site::Score};
use doctora_files::{input, models::shipped};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// Each system's results, under a key that is made of the model's hash and then, for a debiased
/// variant, its patch's hash or its eraser's name.
pub type Recordings = BTreeMap<String, Recorded>;

/// The whole file.
#[derive(Serialize, Deserialize)]
struct Recording {
    version: u32,
    hardware: String,
    systems: Recordings,
}

/// The results of one system.
#[derive(Clone, Serialize, Deserialize)]
pub struct Recorded {
    pub name: String,
    /// Whether the system ran inside the guard, which checks each translation. A recording that
    /// does not say was made before there was a guard.
    #[serde(default)]
    pub pipeline: Pipeline,
    /// A translation for each row. It is empty where the guard left the row untranslated.
    pub winomt: Vec<String>,
    pub bleu: Option<Score>,
    /// BLEU was measured on at most this many lines.
    pub news_lines: usize,
}

/// Returns the contents of a recording's file, which is xz-packed JSON.
pub fn pack(systems: Recordings, hardware: String) -> Result<Vec<u8>> {
    let json = serde_json::to_vec(&Recording {
        version: VERSION,
        hardware,
        systems,
    })?;
    Ok(liblzma::encode_all(&json[..], 9)?)
}

/// Reads what [`pack`] wrote.
pub fn parse(packed: &[u8]) -> Result<Recordings> {
    let mut unpacked = Vec::new();
    liblzma::read::XzDecoder::new(packed)
        .take(MAX_UNPACKED_BYTES)
        .read_to_end(&mut unpacked)?;
    ensure!(
        (unpacked.len() as u64) < MAX_UNPACKED_BYTES,
        "it unpacks to over 64 MB, which is the limit"
    );
    let json: serde_json::Value = serde_json::from_slice(&unpacked)?;
    ensure!(
        json["version"].as_u64() <= Some(VERSION.into()),
        "it is of a newer format; upgrade Doctora"
    );
    Ok(serde_json::from_value::<Recording>(json)?.systems)
}

/// The recordings that come with Doctora and those in `files`, which win where both have a key.
pub fn load(files: &[PathBuf]) -> Result<Recordings> {
    let mut all = Recordings::new();
    for packed in shipped::all().filter_map(|system| system.recording()) {
        all.extend(parse(packed)?);
    }
    for file in files {
        let own = parse(&input::read_bytes(file)?);
        all.extend(own.with_context(|| format!("{} is no usable recording", file.display()))?);
    }
    Ok(all)
}
