//! Gathers the recorded sentences from which a model's examples and its tour are chosen.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use doctora_core::{
    Language,
    gender::Detector,
    site::{self, RecordedRow, Showcase},
    winomt::Row,
};

use crate::{exhibits::Variant, recording::Recordings};

/// Chooses among the project's own model-written sentences.
pub fn of_own_sentences(variants: &[Variant], language: Language) -> Result<Showcase> {
    let mut rows = Vec::new();
    for row in site::examples() {
        let mut translations = BTreeMap::new();
        for variant in variants {
            let translation = variant.examples.get(&row.sentence);
            translations.extend(translation.map(|text| (variant.name.clone(), text.clone())));
        }
        rows.push(RecordedRow { row, translations });
    }
    choose(&rows, language)
}

/// Chooses among WinoMT's sentences. It is `None` if their recordings show no repair, as they do not
/// for a model that has no recording or no debiasing patch.
pub fn of_winomt(
    winomt: &[Row],
    variants: &[Variant],
    recordings: &Recordings,
    language: Language,
) -> Result<Option<Showcase>> {
    let mut rows = Vec::new();
    for (index, row) in winomt.iter().cloned().enumerate() {
        let mut translations = BTreeMap::new();
        for variant in variants {
            let recorded = recordings.get(&variant.key);
            let translation = recorded.and_then(|recorded| recorded.winomt.get(index));
            translations.extend(translation.map(|text| (variant.name.clone(), text.clone())));
        }
        rows.push(RecordedRow { row, translations });
    }
    let showcase = choose(&rows, language)?;
    Ok(showcase.examples[0].lesson.map(|_| showcase))
}

fn choose(rows: &[RecordedRow], language: Language) -> Result<Showcase> {
    let detector = Detector::new(language).context("English nouns have no gender to show")?;
    Ok(Showcase::choose(rows, language, &detector))
}
