//! A model's files and eraser patches, as the page downloads them.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use doctora_shared::{
    DebiasRecipe, Debiaser, Device, Method, Table, Tables, TokenScope, quantize,
    site::{Asset, Model, ModelAssets},
};
use strum::VariantArray;

use crate::{
    models::{System, TUNED},
    progress::Progress,
    storage,
};

pub fn publish(system: &System, site: &Path) -> Result<Model> {
    let translator = system.load(&Device::cpu())?;
    let language = translator
        .language()
        .with_context(|| format!("{} does not translate into de, es, fr, he or ru", system.name))?;

    let cache = storage::cache()?.join("erasers").join(&system.fingerprint()[..12]);
    let (stamp, build) = (cache.join("build"), storage::build_fingerprint()?);
    let is_cached = fs::read_to_string(&stamp).is_ok_and(|stamp| stamp == build);
    if !is_cached {
        eprintln!("Fitting Hard-Debias, INLP and LEACE for {}", system.name);
    }
    let recipes = recipes(translator.has_tied_tables());
    let progress = Progress::items("Patches", Some(recipes.len() as u64));
    let mut debiaser = Debiaser::new(&translator);
    let mut erasers = Vec::new();
    for recipe in recipes {
        let path = cache.join(format!("{}-{}-{}.safetensors", recipe.method, recipe.tables, recipe.tokens));
        if !is_cached || !path.is_file() {
            let patch = debiaser.patch(&recipe).with_context(|| system.name.clone())?;
            storage::write(&path, &patch.to_bytes())?;
        }
        erasers.push((recipe, add(site, &storage::read(&path)?)?));
        progress.advance(1);
    }
    storage::write(&stamp, build.as_bytes())?;

    let own_patches = system.patches.iter().map(|patch| add(site, &patch.to_bytes()));
    let tuned =
        TUNED.iter().filter(|tuned| tuned.base == system.name).map(|tuned| Ok((tuned.fix, add(site, tuned.patch)?)));
    Ok(Model {
        // A folder's path is the builder's business, not the visitors'.
        name: Path::new(&system.name).file_name().unwrap_or_default().to_string_lossy().into(),
        language,
        files: ModelAssets {
            config: add(site, &system.config)?,
            tokenizer: add(site, &system.tokenizer)?,
            weights: add(site, &quantize(&system.weights)?)?,
        },
        own_patches: own_patches.collect::<Result<_>>()?,
        tuned: tuned.collect::<Result<_>>()?,
        erasers,
    })
}

fn recipes(tied: bool) -> Vec<DebiasRecipe> {
    let mut tables: Vec<Tables> = Table::VARIANTS.iter().map(|&table| table.into()).collect();
    if tied {
        tables.extend([Tables::Tied, Tables::TiedTarget]);
    }
    DebiasRecipe::grid(Method::VARIANTS, &tables, TokenScope::VARIANTS)
}

fn add(site: &Path, bytes: &[u8]) -> Result<Asset> {
    let (sha256, packed) = (storage::sha256(bytes), super::gzip(bytes)?);
    // Some hosts would unpack a .gz themselves.
    let path = format!("models/{sha256:.20}.bin");
    storage::write(&site.join(&path), &packed)?;
    Ok(Asset { path, transferred: packed.len(), bytes: bytes.len(), sha256 })
}
