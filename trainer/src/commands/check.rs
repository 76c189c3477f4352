//! `doctora check`: finds misgendering in any system's translations. It runs no model.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use doctora_core::{
    Language,
    check::{Checker, Kind},
};
use doctora_data::documents::Document;
use doctora_files::output;
use doctora_measure::checking::{Checked, json, page, terminal};

use super::flags::{LanguageCode, VoiceFlags};

/// The exit status if somebody is misgendered, and if the check itself failed. The second is also
/// that of a wrong flag.
const MISGENDERED: u8 = 1;
pub const FAILED: u8 = 2;

/// Find out whom a translation has misgendered
///
/// It needs no reference and no model. The exit status is 0 if nobody is misgendered, 1 if somebody
/// is, and 2 if the check failed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora check --lang de pairs.tsv
  doctora check --lang fr manual.xlf --report manual.html
  doctora check --lang es film.es.srt --source film.en.srt --assumed")]
pub struct Check {
    #[command(flatten)]
    document: DocumentFlags,
    #[command(flatten)]
    voices: VoiceFlags,
    /// Also list the people whose gender the translation has assumed
    #[arg(long)]
    assumed: bool,
    /// Print JSON, with the findings of both kinds
    #[arg(long)]
    json: bool,
    /// Also write the findings as an HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct DocumentFlags {
    /// The language of the translations
    #[arg(long)]
    pub lang: LanguageCode,
    /// English beside its translation: TSV, CSV, XLSX, `source ||| translation`, TMX, XLIFF or PO;
    /// - is standard input
    file: PathBuf,
    /// The English, if FILE has only translations: line for line, or as SRT subtitles
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Whether a segment's neighbours may show a person's gender [default: yes for XLIFF and with
    /// --source, otherwise no]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    context: Option<bool>,
}

impl DocumentFlags {
    pub fn checker(&self) -> Result<&'static Checker> {
        Checker::of(self.lang.find()?).with_context(|| {
            format!(
                "--lang is the language of the translations; choose {}",
                Language::target_choices()
            )
        })
    }

    pub fn open(&self) -> Result<Document> {
        let mut document = Document::open(&self.file, self.source.as_deref(), self.lang.find()?)?;
        if let Some(context) = self.context {
            document.is_running_text = context;
        }
        Ok(document)
    }
}

impl Check {
    pub fn run(self) -> Result<ExitCode> {
        let checker = self.document.checker()?;
        if let Some(report) = &self.report {
            output::claim(report)?;
        }
        let document = self.document.open()?;
        let checked = Checked::new(&document, checker, self.voices.choices(None));
        if let Some(report) = &self.report {
            output::write(report, page::render(&checked).as_bytes())?;
        }
        // The verdict stands even if nobody reads it to its end, as in `doctora check … | head`.
        match self.print(&checked) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
            _ => {}
        }
        let is_clean = checked.of_kind(Kind::Misgendered).next().is_none();
        Ok(if is_clean {
            ExitCode::SUCCESS
        } else {
            MISGENDERED.into()
        })
    }

    fn print(&self, checked: &Checked) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            json::write(checked, &mut out)?;
        } else {
            terminal::write(checked, self.assumed, &mut out)?;
        }
        out.flush()
    }
}
