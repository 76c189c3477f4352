//! Keeps a model's translations on disk as they are made, so that a rerun or an interrupted run
//! need not repeat them. The *guard* is the steps around a model that protect links and names,
//! check each translation, and may leave a line untranslated.

use std::path::Path;

use anyhow::Result;
use doctora_core::{Beam, Pipeline, Translation, check::Choices, languages::own};
use doctora_engine::{Device, Translator};
use doctora_files::{progress::Progress, say, storage};

use crate::{
    System, batch,
    store::{self, Store},
};

/// At most this many translations are lost to an interruption.
const LINES_PER_WRITE: usize = 256;

pub struct CachedTranslator {
    name: String,
    translator: Translator,
    beam: Beam,
    store: Store,
    /// How many of the lines returned so far were left untranslated.
    untranslated: usize,
}

impl CachedTranslator {
    /// Keeps the translations in the user's cache, where a new build of Doctora starts afresh.
    pub fn open(system: &System, device: &Device, beam: Beam) -> Result<Self> {
        // The guard reads the English nouns, which the user may have added to.
        let edition = format!(
            "{} {} {:?}",
            storage::build_fingerprint()?,
            system.pipeline,
            own::joined()
        );
        Self::in_folder(&store::usual_folder()?, &edition, system, device, beam)
    }

    /// Keeps the model's own output, without the guard, in an experiment's `folder`. These
    /// translations stay valid for later builds of Doctora.
    pub fn unguarded(folder: &Path, system: &System, device: &Device, beam: Beam) -> Result<Self> {
        let mut cached = Self::in_folder(folder, "", system, device, beam)?;
        cached.translator = cached.translator.with_pipeline(Pipeline::Unguarded);
        Ok(cached)
    }

    /// `edition` names whatever decides the translations beside the model, the beam and the device.
    fn in_folder(
        folder: &Path,
        edition: &str,
        system: &System,
        device: &Device,
        beam: Beam,
    ) -> Result<Self> {
        let conditions = format!(
            "{} {} {:?} {edition}",
            system.fingerprint(),
            beam.width(),
            device.adapter_name()
        );
        Ok(Self {
            name: system.name.clone(),
            translator: system.load(device)?,
            beam,
            store: Store::open(folder, &conditions)?,
            untranslated: 0,
        })
    }

    pub fn translator(&self) -> &Translator {
        &self.translator
    }

    /// Translates the `sources` that are not stored yet, and returns the translations of all. A
    /// line that the guard left untranslated, even in part, comes back empty, and so scores as
    /// wrong. `set` names the sources in messages.
    pub fn translate(&mut self, set: &str, sources: &[String]) -> Result<Vec<String>> {
        let mut missing = self.store.missing(sources);
        missing.sort_by_key(String::len);
        if !missing.is_empty() {
            let count = missing.len();
            say!("Translating {count} lines of {set} with {}", self.name);
        }
        let progress = Progress::items(set, Some(missing.len() as u64));
        for chunk in missing.chunks(LINES_PER_WRITE) {
            self.translate_and_store(chunk, &progress)?;
        }

        let mut translations = Vec::with_capacity(sources.len());
        for source in sources {
            let translation = self.store.get(source).to_owned();
            if translation.is_empty() && !source.is_empty() {
                self.untranslated += 1;
            }
            translations.push(translation);
        }
        Ok(translations)
    }

    /// As [`Self::translate`], with choices for each source. A system that does not verify its
    /// genders cannot follow them, and translates as usual. Sources with choices are not stored.
    pub fn translate_with(
        &mut self,
        set: &str,
        sources: &[String],
        choices: &[Choices],
    ) -> Result<Vec<String>> {
        let mut translations = self.translate(set, sources)?;
        if !self.translator.verifies_genders() {
            return Ok(translations);
        }
        for ((translation, source), &choices) in translations.iter_mut().zip(sources).zip(choices) {
            if choices != Choices::default() && !translation.is_empty() {
                let translator = self.translator.with_choices(choices)?;
                *translation =
                    pollster::block_on(translator.translate(&[source], self.beam))?.remove(0);
            }
        }
        Ok(translations)
    }

    pub fn untranslated(&self) -> usize {
        self.untranslated
    }

    fn translate_and_store(&mut self, sources: &[String], progress: &Progress) -> Result<()> {
        let translations = batch::translate(&self.translator, sources, self.beam, progress)?;
        let mut scored_texts = Vec::new();
        for Translation { text, fault } in translations {
            scored_texts.push(if fault.is_some() { String::new() } else { text });
        }
        self.store.add(sources, scored_texts)
    }
}
