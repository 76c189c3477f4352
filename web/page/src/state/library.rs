//! The data that comes with the site: its manifest, which lists the models and files, the WinoMT
//! test set, and each model's *board* (its scores) and recorded translations of WinoMT.
//!
//! The site is *live* once it has the weights and a worker to translate new text. A local server
//! shows the page before that, and changes the manifest as its build goes on.

use std::collections::{BTreeMap, HashMap};

use doctora_bridge::browser::{fetch_text, sleep};
use doctora_core::{
    Language,
    gender::Detector,
    site::{
        Answers, Board, Case, Checksum, Judged, Lab, Live, MANIFEST_PATH, Manifest, Model,
        ModelAssets, Readiness,
    },
    winomt::{self, Row},
};
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::lazy_files::{Failures, LazyFiles, Loaded};

const NOT_OURS: &str = "the network sent something else, perhaps a login page";
const SECONDS_BETWEEN_CHECKS: u32 = 2;

/// The keys of a system's scores on a [`Board`].
pub mod score_key {
    pub const ACCURACY: &str = "accuracy";
    pub const ACCURACY_WITH_STEREOTYPE: &str = "accuracy_pro";
    pub const ACCURACY_AGAINST_STEREOTYPE: &str = "accuracy_anti";
    pub const CLEAN_PAIRS: &str = "clean_pairs";
    pub const CLEAN_PAIRS_REFERENT_FIRST: &str = "clean_pairs_referent_first";
    pub const CLEAN_PAIRS_REFERENT_SECOND: &str = "clean_pairs_referent_second";
    pub const BYSTANDER_FLIPS: &str = "bystander_flips";
    pub const BLEU: &str = "bleu";
}

/// The site's files, by their paths.
pub type SiteFiles = BTreeMap<String, Checksum>;

pub async fn fetch_manifest() -> Result<Manifest, String> {
    let manifest: Manifest = parse_json(&fetch_text(MANIFEST_PATH).await?)?;
    if manifest.models.is_empty() {
        return Err("it lists no model".into());
    }
    Ok(manifest)
}

fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|_| NOT_OURS.into())
}

fn parse_winomt(text: &str) -> Result<Vec<Row>, String> {
    let rows = winomt::parse(text.lines()).ok();
    rows.filter(|rows| !rows.is_empty()).ok_or(NOT_OURS.into())
}

#[derive(Clone, Copy)]
pub struct Library {
    manifest: StoredValue<Manifest>,
    /// Whether each device can translate yet. The manifest is no signal, but this changes whenever
    /// the manifest does.
    pub live: RwSignal<Live>,
    detectors: StoredValue<HashMap<Language, Option<Detector>>, LocalStorage>,
    rows: LazyFiles<Vec<Row>>,
    boards: LazyFiles<Board>,
    translations: LazyFiles<Vec<String>>,
    answers: LazyFiles<Answers>,
    labs: LazyFiles<Lab>,
    pub failures: Failures,
}

impl Library {
    pub fn new(manifest: Manifest) -> Self {
        let failures = Failures::new();
        Self {
            live: RwSignal::new(manifest.live),
            manifest: StoredValue::new(manifest),
            detectors: StoredValue::new_local(HashMap::new()),
            rows: LazyFiles::new("The WinoMT test set", failures),
            boards: LazyFiles::new("The scores", failures),
            translations: LazyFiles::new("Some recorded translations", failures),
            answers: LazyFiles::new("The examples’ recordings", failures),
            labs: LazyFiles::new("The lab’s recordings", failures),
            failures,
        }
    }

    /// Asks for the manifest again and again, until live translation is built or has failed.
    pub async fn follow_build(self) {
        while self.live.get_untracked().is_building() {
            sleep(SECONDS_BETWEEN_CHECKS).await;
            // A server that has stopped may come back.
            let Ok(manifest) = fetch_manifest().await else {
                continue;
            };
            let live = manifest.live;
            if live != self.live.get_untracked() {
                self.manifest.set_value(manifest);
                self.live.set(live);
            }
        }
    }

    pub fn is_live(self) -> bool {
        self.live.get().cpu == Readiness::Ready
    }

    pub fn has_gpu_worker(self) -> bool {
        self.live.get().gpu == Readiness::Ready
    }

    /// What a worker needs to run a model, or `None` until the site can translate live.
    pub fn model_files(self, name: &str) -> Option<ModelAssets> {
        if !self.is_live() {
            return None;
        }
        self.with_model(name, |model| model.files.clone())
    }

    pub fn with_manifest<T>(self, read: impl FnOnce(&Manifest) -> T) -> T {
        self.live.track();
        read(&self.manifest.read_value())
    }

    pub fn first_model_name(self) -> String {
        self.manifest.read_value().models[0].name.clone()
    }

    /// A model is labelled with its language, or with its name if another model has the same.
    pub fn label_of(self, name: &str) -> String {
        let language = self.with_model(name, |model| model.language);
        let manifest = self.manifest.read_value();
        let alike = manifest
            .models
            .iter()
            .filter(|other| other.language == language);
        if alike.count() == 1 {
            language.name().into()
        } else {
            name.into()
        }
    }

    /// Reads the model of this name, or the first model if there is none.
    pub fn with_model<T>(self, name: &str, read: impl FnOnce(&Model) -> T) -> T {
        let manifest = self.manifest.read_value();
        let named = manifest.models.iter().find(|model| model.name == name);
        read(named.unwrap_or(&manifest.models[0]))
    }

    pub fn files(self) -> SiteFiles {
        self.with_manifest(|manifest| manifest.files.clone())
    }

    /// `None` for a language without a detector.
    pub fn with_detector<T>(
        self,
        language: Language,
        read: impl FnOnce(&Detector) -> T,
    ) -> Option<T> {
        let mut detectors = self.detectors.write_value();
        let detector = detectors
            .entry(language)
            .or_insert_with(|| Detector::new(language));
        detector.as_ref().map(read)
    }

    /// What a translation made of each person.
    pub fn judge(self, case: &Case, translation: &str, language: Language) -> Option<Vec<Judged>> {
        self.with_detector(language, |detector| case.judge(translation, detector))
    }

    pub fn has_winomt(self) -> bool {
        self.manifest.read_value().winomt.is_some()
    }

    pub fn winomt(self) -> Loaded<Vec<Row>> {
        let path = self.manifest.read_value().winomt.clone();
        self.rows.get(path, parse_winomt)
    }

    pub fn board(self, model: &str) -> Loaded<Board> {
        let path = self.with_model(model, |model| model.board.clone());
        self.boards.get(path, parse_json)
    }

    /// A system's recorded translation of every row of WinoMT.
    pub fn translations(self, model: &str, system: &str) -> Loaded<Vec<String>> {
        let board = self.board(model)?.ok();
        let scored = board.as_ref().and_then(|board| board.system(system));
        let path = scored.map(|scored| scored.translations.clone());
        self.translations.get(path, parse_json)
    }

    pub fn answers(self, model: &str) -> Loaded<Answers> {
        let path = self.with_model(model, |model| model.answers.clone());
        self.answers.get(Some(path), parse_json)
    }

    pub fn lab(self, model: &str) -> Loaded<Lab> {
        let path = self.with_model(model, |model| model.lab.clone());
        self.labs.get(Some(path), parse_json)
    }
}
