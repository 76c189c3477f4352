//! Test sets and systems' outputs in; tables, JSON and reports out. The arithmetic is in the core.

pub mod cache;
pub mod matching;
pub mod report;
pub mod results;
pub mod review;
pub mod section;
pub mod sets;
pub mod verdicts;

use anyhow::{Context, Result, ensure};
use doctora_shared::{Language, gender::Detector, text};

pub fn detector(language: Language) -> Result<Detector> {
    Detector::new(language).context("English nouns have no gender to score; choose de, es, fr, he or ru")
}

pub fn ensure_language(name: &str, lines: &[String], expected: Language) -> Result<()> {
    let found = text::identify(lines).unwrap_or(expected);
    ensure!(found == expected, "{name} is in {}, not {}", found.name(), expected.name());
    Ok(())
}
