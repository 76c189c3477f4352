//! A file of one system's translations, which grows as they are made, so that a rerun or an
//! interrupted run need not repeat them.

use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use doctora_files::{input, storage};

/// The [`key`] of a source and its translation. Each line of the file is one, as a JSON array.
type Entry = (String, String);

pub struct Store {
    path: PathBuf,
    /// The translations so far, by the [`key`] of their sources.
    known: HashMap<String, String>,
}

impl Store {
    /// `conditions` name all that decides the translations. Their hash is the file's name, so
    /// translations that were made under other conditions are not used.
    pub fn open(folder: &Path, conditions: &str) -> Result<Self> {
        let hash = storage::sha256(conditions.as_bytes());
        let path = folder.join(format!("{hash:.20}.jsonl"));
        let known = read_entries(&path)?;
        Ok(Self { path, known })
    }

    /// Makes every translation count as missing. A new one then replaces the stored one.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// The sources that have no translation yet, each once.
    pub fn missing(&self, sources: &[String]) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut missing = Vec::new();
        for source in sources {
            if !self.known.contains_key(&key(source)) && seen.insert(source) {
                missing.push(source.clone());
            }
        }
        missing
    }

    /// The translation of a source that is not [`Self::missing`].
    pub fn get(&self, source: &str) -> &str {
        &self.known[&key(source)]
    }

    pub fn add(&mut self, sources: &[String], translations: Vec<String>) -> Result<()> {
        let keys = sources.iter().map(|source| key(source));
        let entries: Vec<Entry> = keys.zip(translations).collect();
        append_entries(&self.path, &entries)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        self.known.extend(entries);
        Ok(())
    }
}

/// Where the translations of `evaluate` are kept.
pub fn usual_folder() -> Result<PathBuf> {
    Ok(storage::cache()?.join("translations"))
}

fn key(source: &str) -> String {
    storage::sha256(source.as_bytes())
}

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
