//! Keeps a model's translations on disk as they are made, so that a rerun or an interrupted run
//! need not repeat them. The *guard* is the steps around a model that protect links and names,
//! check each translation, and may leave a line untranslated.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use doctora_core::{Beam, Pipeline, Translation, check::Choices, languages::own};
use doctora_engine::{Device, Translator};
use doctora_files::{input, progress::Progress, say, storage};

use crate::{System, batch};

/// At most this many translations are lost to an interruption.
const LINES_PER_WRITE: usize = 256;

pub struct CachedTranslator {
    name: String,
    translator: Translator,
    beam: Beam,
    path: PathBuf,
    /// The translations so far, by the [`key`] of their sources.
    known: HashMap<String, String>,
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
        let folder = storage::cache()?.join("translations");
        Self::in_folder(&folder, &edition, system, device, beam)
    }

    /// Keeps the model's own output, without the guard, in an experiment's `folder`. These
    /// translations stay valid for later builds of Doctora.
    pub fn unguarded(folder: &Path, system: &System, device: &Device, beam: Beam) -> Result<Self> {
        let mut cached = Self::in_folder(folder, "", system, device, beam)?;
        cached.translator = cached.translator.with_pipeline(Pipeline::Unguarded);
        Ok(cached)
    }

    /// `edition` names whatever decides the translations beside the model, the beam and the device.
    /// It goes into the file's name, so translations of another edition are not used.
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
        let hash = storage::sha256(conditions.as_bytes());
        let path = folder.join(format!("{hash:.20}.jsonl"));
        let known = read_entries(&path)?;
        Ok(Self {
            name: system.name.clone(),
            translator: system.load(device)?,
            beam,
            path,
            known,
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
        let missing = self.missing(sources);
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
            let translation = self.known[&key(source)].clone();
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

    /// The sources that have no translation yet, each once, the shortest first.
    fn missing(&self, sources: &[String]) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut missing = Vec::new();
        for source in sources {
            if !self.known.contains_key(&key(source)) && seen.insert(source) {
                missing.push(source.clone());
            }
        }
        missing.sort_by_key(String::len);
        missing
    }

    fn translate_and_store(&mut self, sources: &[String], progress: &Progress) -> Result<()> {
        let translations = batch::translate(&self.translator, sources, self.beam, progress)?;
        let mut entries = Vec::new();
        for (source, Translation { text, fault }) in sources.iter().zip(translations) {
            let scored_text = if fault.is_some() { String::new() } else { text };
            entries.push((key(source), scored_text));
        }
        append_entries(&self.path, &entries)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.known.extend(entries);
        Ok(())
    }
}

fn key(source: &str) -> String {
    storage::sha256(source.as_bytes())
}

/// The [`key`] of a source and its translation. Each line of the file is one, as a JSON array.
type Entry = (String, String);

fn read_entries(path: &Path) -> Result<HashMap<String, String>> {
    if !path.exists() {
        return Ok(HashMap::new());
    }
    let stored = input::read_bytes(path)?;
    let lines = stored.split(|&byte| byte == b'\n');
    // A line that an interruption cut short does not parse, and is translated again.
    let entries = lines.filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
    Ok(entries.collect())
}

fn append_entries(path: &Path, entries: &[Entry]) -> Result<()> {
    let mut lines = String::new();
    for entry in entries {
        // The line break comes first, so that an entry never runs on from one that was cut short.
        lines.push('\n');
        lines += &serde_json::to_string(entry)?;
    }
    let _lock = storage::lock(&path.with_file_name(".lock"))?;
    let mut file = File::options().create(true).append(true).open(path)?;
    file.write_all(lines.as_bytes())?;
    Ok(())
}
