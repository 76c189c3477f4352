//! Makes a model's exhibits, which are what the page shows without running it: the answers about
//! the examples, the Lab, and a patch for each eraser (a method that removes gender from embeddings
//! without training).

use std::fs;

use anyhow::{Context, Result};
use doctora_core::{
    Beam, DebiasRecipe, Language, Method, Table, Tables, TokenScope,
    site::{self, Answers, Showcase},
};
use doctora_engine::{Debiaser, Device};
use doctora_files::{progress::Progress, say, storage, test_sets};
use doctora_site::{
    exhibits::{Exhibits, FittedEraser, Variant},
    recording::Recordings,
    showcase,
};
use doctora_systems::{System, cache::CachedTranslator};
use strum::VariantArray;

use super::{answers::Recorder, lab, target_language, variants};

/// The exhibits of `system`, which are made once for each build of Doctora and then kept.
pub fn cached(system: &mut System, recordings: &Recordings) -> Result<Exhibits> {
    // The name decides which of the project's patches the model is shown with, and the recordings
    // which examples.
    let key = format!(
        "{} {} {} {} {:?}",
        system.name,
        system.fingerprint(),
        system.pipeline,
        storage::build_fingerprint()?,
        recordings.keys()
    );
    let path = storage::cache()?
        .join("exhibits")
        .join(&storage::sha256(key.as_bytes())[..20]);
    if let Ok(exhibits) = Exhibits::from_bytes(&fs::read(&path).unwrap_or_default()) {
        return Ok(exhibits);
    }
    let exhibits = make_exhibits(system, recordings)?;
    storage::write(&path, &exhibits.to_bytes()?)?;
    Ok(exhibits)
}

/// Makes the exhibits of `system` afresh, on the CPU.
pub fn make_exhibits(system: &mut System, recordings: &Recordings) -> Result<Exhibits> {
    let language = target_language(system)?;
    let translator = system.load(&Device::cpu())?;
    let mut debiaser = Debiaser::new(&translator);
    say!("Fitting Hard-Debias, INLP and LEACE for {}", system.name);
    let erasers = fit_erasers(&mut debiaser, translator.has_tied_tables())
        .with_context(|| system.name.clone())?;
    let lab = lab::run(&translator, language, &mut debiaser, &erasers)?;

    let sentences = Vec::from_iter(site::examples().into_iter().map(|row| row.sentence));
    let mut variants = Vec::new();
    let mut translators = Vec::new();
    variants::for_each(system, &mut debiaser, |name, key, system| {
        let mut cached = CachedTranslator::open(system, &Device::cpu(), Beam::GREEDY)?;
        let translations = cached.translate(&format!("the examples ({name})"), &sentences)?;
        variants.push(Variant {
            name: name.into(),
            key,
            examples: sentences.iter().cloned().zip(translations).collect(),
        });
        translators.push(cached.translator().clone());
        Ok(())
    })?;

    let showcases = possible_showcases(&variants, recordings, language)?;
    let progress = Progress::items("Methods", Some(variants.len() as u64));
    let mut answers = Answers::default();
    for (variant, translator) in variants.iter().zip(&translators) {
        let mut recorder = Recorder {
            name: &variant.name,
            translator,
            language,
            answers: &mut answers,
        };
        for showcase in &showcases {
            recorder.record_examples(showcase)?;
        }
        progress.advance(1);
    }
    Ok(Exhibits {
        variants,
        answers,
        lab,
        erasers,
        lineage: translator.lineage.clone(),
        decoder: translator.decoder_weights(&system.weights, &system.patches)?,
    })
}

/// The examples that a site has with WinoMT, and those that it has without.
fn possible_showcases(
    variants: &[Variant],
    recordings: &Recordings,
    language: Language,
) -> Result<Vec<Showcase>> {
    let mut showcases = vec![showcase::of_own_sentences(variants, language)?];
    let is_recorded = recordings.contains_key(&variants[0].key);
    if is_recorded && let Ok(rows) = test_sets::winomt("full") {
        showcases.extend(showcase::of_winomt(&rows, variants, recordings, language)?);
    }
    Ok(showcases)
}

/// Fits each method on each single table with each choice of tokens. A model has tied tables if one
/// table serves as the encoder's, and as the decoder's input and output.
fn fit_erasers(debiaser: &mut Debiaser, has_tied_tables: bool) -> Result<Vec<FittedEraser>> {
    let mut tables = Vec::from_iter(Table::VARIANTS.iter().map(|&table| Tables::from(table)));
    if has_tied_tables {
        tables.extend([Tables::Tied, Tables::TiedTarget]);
    }
    let recipes = DebiasRecipe::grid(Method::VARIANTS, &tables, TokenScope::VARIANTS);
    let progress = Progress::items("Patches", Some(recipes.len() as u64));
    let mut erasers = Vec::new();
    for recipe in recipes {
        let patch = debiaser.patch(&recipe)?.to_bytes();
        erasers.push(FittedEraser { recipe, patch });
        progress.advance(1);
    }
    Ok(erasers)
}
