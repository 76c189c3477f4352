//! Scores systems' translations of test sets, and writes the scores as tables, JSON and reports.
//! The metrics themselves are in `doctora_core`.

pub mod checks;
pub mod evaluation;
pub mod everyday;
pub mod files;
pub mod gate;
pub mod paper_table;
pub mod report;
pub mod results;
pub mod review;
mod section;
mod verdicts;
mod versions;

use anyhow::{Context, Result, ensure};
use doctora_core::{Language, gender::Detector, text};

/// The code that reads people's genders in translations into `language`. It fails for English.
pub fn detector(language: Language) -> Result<Detector> {
    Detector::new(language).with_context(|| {
        format!(
            "English nouns have no gender to score; choose {}",
            Language::target_choices()
        )
    })
}

/// Fails if `lines` are in another language than `expected`, but not if their language is unclear.
fn ensure_language(name: &str, lines: &[String], expected: Language) -> Result<()> {
    let found = text::identify(lines).unwrap_or(expected);
    ensure!(
        found == expected,
        "{name} is in {}, not {}",
        found.name(),
        expected.name()
    );
    Ok(())
}

/// A file's name, without its folder and endings.
fn set_name(file: &str) -> &str {
    let file_name = file.rsplit('/').next().unwrap_or_default();
    file_name.split('.').next().unwrap_or_default()
}

/// Starts a CSV file with a byte-order mark, without which Excel reads it as Windows-1252.
fn spreadsheet_writer() -> csv::Writer<Vec<u8>> {
    csv::Writer::from_writer(Vec::from("\u{feff}"))
}
