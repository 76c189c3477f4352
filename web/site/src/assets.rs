//! Writes the files of one model (an [`Offer`]) into the site, in two steps. First comes what was
//! recorded, that is, computed beforehand, which the page can show at once. Then come the weights,
//! which only live translation needs.

use anyhow::{Result, ensure};
use doctora_core::{
    site::{Lesson, Model, ModelAssets, Showcase},
    weights::quantize,
};
use doctora_files::{models::int8, test_sets};
use strum::VariantArray;

use crate::{
    board,
    folder::SiteFolder,
    offer::{Offer, Weights},
    showcase, survey,
};

/// Adds everything but the weights, and returns the model's entry in the manifest. The scoreboard
/// is left out if the WinoMT test set is missing.
pub fn add_recorded(offer: &Offer, has_winomt: bool, folder: &mut SiteFolder) -> Result<Model> {
    let mut tuned = Vec::new();
    for patch in &offer.tuned {
        tuned.push((patch.fix, folder.add_asset(&patch.bytes)?));
    }
    let mut erasers = Vec::new();
    for eraser in &offer.exhibits.erasers {
        erasers.push((eraser.recipe.clone(), folder.add_asset(&eraser.patch)?));
    }
    let mut board = None;
    if has_winomt {
        board = board::optional("its scoreboard", board::add(offer, folder).map(Some));
    }
    Ok(Model {
        name: offer.name.clone(),
        language: offer.language,
        pipeline: offer.pipeline,
        lineage: offer.exhibits.lineage.clone(),
        files: None,
        tuned,
        erasers,
        showcase: choose_showcase(offer, board.is_some())?,
        answers: folder.add_json(&offer.exhibits.answers)?,
        lab: folder.add_json(&offer.exhibits.lab)?,
        board,
        survey: board::optional("GENDEROUS's counts", survey::count(offer.language)),
    })
}

/// The tour's prose is about the project's own patches, so it is an error if WinoMT has no sentence
/// that bears out one of its steps.
fn choose_showcase(offer: &Offer, has_winomt: bool) -> Result<Showcase> {
    let variants = &offer.exhibits.variants;
    let mut from_winomt = None;
    if has_winomt {
        let rows = test_sets::winomt("full")?;
        from_winomt = showcase::of_winomt(&rows, variants, &offer.recordings, offer.language)?;
    }
    let Some(showcase) = from_winomt else {
        return showcase::of_own_sentences(variants, offer.language);
    };
    let recorded = &showcase.rows[0].translations;
    for lesson in Lesson::VARIANTS {
        let is_possible = lesson
            .fix()
            .is_none_or(|fix| recorded.contains_key(fix.name()));
        ensure!(
            !is_possible || showcase.lessons.contains_key(lesson),
            "no recorded sentence of {} shows the tour's step {lesson:?}",
            offer.name
        );
    }
    Ok(showcase)
}

/// Adds the files that a worker needs to run the model, with the weights rounded to int8. A
/// published model is downloaded first if it must be.
pub fn add_weights(offer: &Offer, folder: &mut SiteFolder) -> Result<ModelAssets> {
    let files = match &offer.weights {
        Weights::Published(source) => &int8::copy_of(source, int8::Rounding::Coarse)?.files,
        Weights::Loaded(files) => files,
    };
    let mut weights = quantize(&files.weights)?;
    let mut decoder = None;
    // The decoder is a download of its own, so that a model with another decoder can do without it.
    if let Some(cut) = offer.exhibits.decoder.cut_from(&mut weights)? {
        decoder = Some((folder.add_asset(&cut.bytes)?, cut.places));
    }
    Ok(ModelAssets {
        config: folder.add_asset(&files.config)?,
        tokenizer: folder.add_asset(&files.tokenizer)?,
        weights: folder.add_asset(&weights)?,
        decoder,
        patches: offer
            .patches
            .iter()
            .map(|patch| folder.add_asset(patch))
            .collect::<Result<_>>()?,
    })
}
