//! Reads test sets, so that their sentences and people can be kept out of training data.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use doctora_core::everyday;
use doctora_files::input::{self, Rows};

use super::{gebio, identity};

/// Hashes of the test sets' sentences, and of the titles of the biographies that they come from.
/// Each is an [`identity`], which ignores case, spacing and punctuation.
#[derive(Default)]
pub struct Exclusions {
    pub sentences: HashSet<u64>,
    pub people: HashSet<u64>,
}

impl Exclusions {
    /// Reads test files. Every cell of every line counts as a sentence, so a table, WinoMT, the
    /// everyday set or `source ||| translation` needs no conversion. GeBioCorpus, a test set of biographies, gives
    /// its people too.
    pub fn read(files: &[PathBuf]) -> Result<Self> {
        let mut exclusions = Self::default();
        for path in files {
            match gebio::read(path)? {
                Some(segments) => exclusions.add_segments(&segments),
                None => exclusions.add_cells(path)?,
            }
        }
        Ok(exclusions)
    }

    fn add_segments(&mut self, segments: &[gebio::Segment]) {
        for segment in segments {
            self.sentences.insert(identity(&segment.text));
            self.people.insert(identity(&segment.title));
        }
    }

    fn add_cells(&mut self, path: &Path) -> Result<()> {
        let name = input::name(path);
        let lines = input::read_all(path)?;
        ensure!(
            !lines.iter().any(|line| line.contains("<seg")),
            "{name} has <seg> tags; exclude plain text, TSV, CSV, or a file of GeBioCorpus that \
             starts with <doc"
        );
        if let Ok(rows) = everyday::parse(lines.iter().map(String::as_str)) {
            let sentences = rows.iter().map(|row| identity(&row.english));
            self.sentences.extend(sentences);
        }
        for line in &lines {
            for cell in line.split('\t') {
                // MT-GenEval has `<sep>` between a sentence and the one before it.
                let sentences = cell.split("|||").flat_map(|side| side.split("<sep>"));
                self.sentences.extend(sentences.map(identity));
            }
        }
        if name.to_lowercase().contains(".csv") {
            for row in Rows::open(path)? {
                for cell in row?.cells {
                    self.sentences.insert(identity(&cell));
                }
            }
        }
        Ok(())
    }
}
