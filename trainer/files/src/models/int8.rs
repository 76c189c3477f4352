//! Copies of the shipped systems' models with their weights rounded to 8-bit integers (int8). They
//! are made on first use, and again if they are damaged.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use doctora_core::weights::{quantize, quantize_t5_coarsely};

use super::{
    catalogue::{CATALOGUE, Source},
    hub,
    layout::{CONFIG, ModelBytes, SAFETENSORS, TOKENIZER},
};
use crate::{input, say, storage};

#[derive(Clone, Copy)]
pub enum Rounding {
    /// As finely as 8 bits allow.
    Fine,
    /// In wider steps, which gzip packs a third smaller. Only t5-small has them.
    Coarse,
}

pub struct Int8Copy {
    pub folder: PathBuf,
    pub files: ModelBytes,
}

/// The int8 copy of the model `id`, which must be one of the catalogue's sources.
pub fn copy_of(id: &str, rounding: Rounding) -> Result<Int8Copy> {
    let source = &CATALOGUE.sources[id];
    let models = storage::cache()?.join("models");
    let (ending, checksum) = match rounding {
        Rounding::Fine => ("int8", Some(source.int8_crc32)),
        Rounding::Coarse => ("coarse", source.coarse_crc32),
    };
    let name = id.replace('/', "--");
    let folder = models.join(format!("{name}-{:.12}-{ending}", source.revision));
    if let Some(files) = read_if_sound(&folder, source, checksum) {
        return Ok(Int8Copy { folder, files });
    }
    let _lock = storage::lock(&models.join(".lock"))?;
    // Another process may have made it meanwhile.
    if let Some(files) = read_if_sound(&folder, source, checksum) {
        return Ok(Int8Copy { folder, files });
    }
    if folder.exists() {
        say!(
            "warning: {} is damaged, and is made again",
            folder.display()
        );
    }

    let files = make(id, source, rounding)?;
    storage::write(&folder.join(CONFIG), &files.config)?;
    storage::write(&folder.join(TOKENIZER), &files.tokenizer)?;
    storage::write(&folder.join(SAFETENSORS), &files.weights)?;
    Ok(Int8Copy { folder, files })
}

/// Quantizes the published files, which must be the ones that the catalogue pins.
fn make(id: &str, source: &Source, rounding: Rounding) -> Result<ModelBytes> {
    let snapshot = hub::snapshot(id, None)?.folder;
    let read_pinned = |name: &str| {
        let path = snapshot.join(name);
        let bytes = input::read_bytes(&path)?;
        let is_pinned = storage::sha256(&bytes) == source.sha256[name];
        ensure!(
            is_pinned,
            "{} is damaged; delete it and any file that it links to",
            path.display()
        );
        Ok(bytes)
    };
    let config = read_pinned(CONFIG)?;
    let tokenizer = read_pinned(TOKENIZER)?;
    let published = read_pinned(SAFETENSORS)?;
    say!("Making an int8 copy of {id}");
    let weights = match rounding {
        Rounding::Fine => quantize(&published)?,
        Rounding::Coarse => quantize_t5_coarsely(&published)?,
    };
    Ok(ModelBytes {
        config,
        tokenizer,
        weights,
    })
}

fn read_if_sound(folder: &Path, source: &Source, checksum: Option<u32>) -> Option<ModelBytes> {
    let read = |name| fs::read(folder.join(name)).ok();
    let files = ModelBytes {
        config: read(CONFIG)?,
        tokenizer: read(TOKENIZER)?,
        weights: read(SAFETENSORS)?,
    };
    let is_sound = storage::sha256(&files.config) == source.sha256[CONFIG]
        && storage::sha256(&files.tokenizer) == source.sha256[TOKENIZER]
        && Some(crc32fast::hash(&files.weights)) == checksum;
    is_sound.then_some(files)
}
