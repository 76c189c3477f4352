//! `doctora review`: writes a sheet on which people label the genders in two systems' translations
//! without knowing which is whose, or reports on a sheet that they have filled in.

use std::path::PathBuf;

use anyhow::Result;
use doctora_files::{output, say};
use doctora_measure::scoring::review::Changes;
use serde_json::json;

use super::{flags::LanguageCode, print, print_json};

/// Let people judge, blind, the WinoMT translations that a patch changed
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("sheet").required(true)),
    after_help = "Examples:
  doctora review --lang de new.txt --against old.txt --write sheet.csv
  doctora review --lang de new.txt --against old.txt --read labelled.csv"
)]
pub struct Review {
    /// The translations' language: de, es, fr, he, ru, or one that --folder adds
    #[arg(long)]
    lang: LanguageCode,
    /// The patched model's translations, as for `score winomt`
    file: PathBuf,
    /// The baseline's translations of the same rows
    #[arg(long, value_name = "FILE")]
    against: PathBuf,
    /// full, 2019, pro, anti, or a file of your own
    #[arg(long)]
    set: Option<String>,
    /// Write a CSV sheet with both versions of every changed row, shuffled
    #[arg(long, value_name = "SHEET", group = "sheet")]
    write: Option<PathBuf>,
    /// Report on a sheet that has been filled in
    #[arg(long, value_name = "SHEET", group = "sheet")]
    read: Option<PathBuf>,
    /// Print JSON instead of text
    #[arg(long, conflicts_with = "write")]
    json: bool,
}

impl Review {
    pub fn run(self) -> Result<()> {
        let changes = Changes::between(
            &self.against,
            &self.file,
            self.lang.find()?,
            self.set.as_deref(),
        )?;
        if let Some(path) = &self.write {
            output::write(path, &changes.sheet()?)?;
            say!(
                "Wrote {}. Label each person male, female, neutral or missing, \
                as the translation has them",
                path.display()
            );
        }
        let Some(path) = &self.read else {
            return Ok(());
        };
        let report = changes.report(path)?;
        if self.json {
            print_json(&json!(report))
        } else {
            print(&report.to_string())
        }
    }
}
