//! The demo as a folder of static files: the built page, the models, and WinoMT.

mod assets;
mod page;
mod tools;

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result};
use doctora_shared::site::{MANIFEST_PATH, Manifest};

pub use self::tools::{Tools, run};
use crate::{datasets, models::System, storage};

/// Adds to an earlier site in `out`, and deletes nothing. The manifest is replaced last, so a site
/// that is being served stays usable.
pub fn write(model_names: &[String], out: &Path) -> Result<()> {
    let manifest_path = out.join(MANIFEST_PATH);
    let is_site = fs::read(&manifest_path).is_ok_and(|json| {
        serde_json::from_slice::<serde_json::Value>(&json).is_ok_and(|json| json["models"].is_array())
    });
    if !is_site {
        storage::ensure_vacant(out)?;
    }
    let systems = model_names.iter().map(|name| System::find(name, None)).collect::<Result<Vec<_>>>()?;
    let mut manifest = Manifest { models: Vec::new(), winomt: None };
    if !is_site {
        // Marks the folder as a site, so that a run that is interrupted can be repeated.
        storage::write(&manifest_path, &serde_json::to_vec(&manifest)?)?;
    }

    let _lock = storage::lock(&storage::cache()?.join("site.lock"))?;
    for system in &systems {
        manifest.models.push(assets::publish(system, out)?);
    }
    match datasets::find(datasets::WINOMT) {
        Ok(path) => {
            storage::write(&out.join(datasets::WINOMT), &storage::read(&path)?)?;
            manifest.winomt = Some(datasets::WINOMT.into());
        }
        Err(error) => eprintln!("warning: the page will have example sentences instead of WinoMT: {error:#}"),
    }
    let page = page::build()?;
    for entry in fs::read_dir(&page).with_context(|| format!("cannot read {}", page.display()))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            let (path, bytes) = (out.join(entry.file_name()), storage::read(&entry.path())?);
            storage::write(&path, &bytes)?;
            // For `serve`, and other hosts that compress nothing themselves.
            if path.extension().is_some_and(|extension| extension == "wasm") {
                storage::write(&path.with_extension("wasm.gz"), &gzip(&bytes)?)?;
            }
        }
    }
    storage::write(&manifest_path, &serde_json::to_vec(&manifest)?)
}

fn gzip(bytes: &[u8]) -> Result<Vec<u8>> {
    // Higher levels take seconds longer on weights, and find nothing more in them.
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}
