//! `doctora score`: scores translations that are already in files, so it runs no model.

use std::{path::PathBuf, slice};

use anyhow::{Result, ensure};
use doctora_files::{output, say};
use doctora_measure::scoring::{
    checks::Checks,
    files::{self, NamedFile, Outputs},
    paper_table::TableFormat,
    report::Report,
    results::Results,
};

use super::{flags::LanguageCode, print, print_json};

/// Score any systems' translations
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora score winomt --lang es output.txt
  doctora score winomt --lang de Old=old.txt New=new.txt Best=best.txt --table latex")]
pub struct Score {
    #[command(subcommand)]
    test: Test,
    /// A baseline's translations to compare with, or the name of one of the files [default: the first of several files]
    #[arg(long, global = true, value_name = "[NAME=]FILE")]
    against: Option<NamedFile>,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
    /// Print a table for a paper, with intervals and a signature
    #[arg(long, global = true, value_name = "FORMAT", conflicts_with = "json")]
    table: Option<TableFormat>,
    /// Write an HTML report, with plots and the sentences behind the scores
    #[arg(long, global = true, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write the verdict on every line to this CSV file
    #[arg(long, global = true, value_name = "FILE")]
    verdicts: Option<PathBuf>,
    /// Score a file even if it looks misaligned or in the wrong language
    #[arg(long, global = true)]
    force: bool,
}

#[derive(clap::Subcommand)]
enum Test {
    Winomt(Winomt),
    Bleu(Bleu),
    Geneval(Geneval),
    /// Gender accuracy on the everyday set
    #[command(after_help = "Example:
  doctora sources everyday | my-translator > output.txt
  doctora score everyday --lang de output.txt")]
    Everyday(OfSet),
    /// Alternatives on GATE: each line has the masculine, and then any feminine after a tab
    #[command(after_help = "Example:\n  doctora score gate --lang es output.txt")]
    Gate(OfSet),
}

#[derive(clap::Args)]
struct OfSet {
    /// The translations' language: de, es, fr, he, ru, or one that --folder adds
    #[arg(long)]
    lang: LanguageCode,
    /// For each system, a translation of each line that `doctora sources` prints
    #[arg(value_name = "[NAME=]FILE", required = true)]
    files: Vec<NamedFile>,
}

/// Gender accuracy and clean pairs on WinoMT, or on your own set in its format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora score winomt --lang es output.txt
  doctora score winomt --lang de new.txt --against old.txt --verdicts rows.csv")]
struct Winomt {
    /// The translations' language: de, es, fr, he, ru, or one that --folder adds
    #[arg(long)]
    lang: LanguageCode,
    /// For each system, a translation of each row, or lines of `source ||| translation` for any rows
    #[arg(value_name = "[NAME=]FILE", required = true)]
    files: Vec<NamedFile>,
    /// full, 2019, pro, anti, or a file of your own. Source sentences make the name needless
    #[arg(long)]
    set: Option<String>,
}

/// BLEU and chrF, as sacreBLEU computes them
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("reference").required(true)),
    after_help = "Examples:
  doctora score bleu --ref reference.txt output.txt
  doctora score bleu --lang de news.txt"
)]
struct Bleu {
    /// A reference translation; repeat it for several
    #[arg(long = "ref", value_name = "REF", group = "reference")]
    references: Vec<PathBuf>,
    /// Or score translations of this language's news, which `doctora sources news` prints
    #[arg(long, group = "reference")]
    lang: Option<LanguageCode>,
    /// Each system's translations
    #[arg(value_name = "[NAME=]FILE", required = true)]
    files: Vec<NamedFile>,
}

/// Gender accuracy on MT-GenEval's test sets
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("translations").required(true)),
    after_help = "Examples:
  doctora score geneval --lang fr output.txt
  doctora score geneval --lang fr --feminine she.txt --masculine he.txt
  doctora score geneval --lang fr --contextual output.txt"
)]
struct Geneval {
    /// The translations' language: de, es, fr, he, ru, or one that --folder adds
    #[arg(long)]
    lang: LanguageCode,
    /// For each system, a translation of each line that `doctora sources geneval` prints
    #[arg(value_name = "[NAME=]FILE", group = "translations")]
    files: Vec<NamedFile>,
    /// Or one system's translations of the feminine sentences alone
    #[arg(
        long,
        value_name = "[NAME=]FILE",
        requires = "masculine",
        group = "translations"
    )]
    feminine: Option<NamedFile>,
    /// Its translations of the masculine sentences
    #[arg(long, value_name = "FILE", requires = "feminine")]
    masculine: Option<PathBuf>,
    /// Or each system's translations of the contextual set; anything before <sep> is ignored
    #[arg(long, value_name = "[NAME=]FILE", num_args = 1.., group = "translations")]
    contextual: Vec<NamedFile>,
}

impl Score {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.report.is_none() || self.report != self.verdicts,
            "--report and --verdicts need a file each"
        );
        for path in self.report.iter().chain(&self.verdicts) {
            output::claim(path)?;
        }
        let results = self.score()?;
        let tests = slice::from_ref(&results);
        if let Some(path) = &self.verdicts {
            results.write_verdicts(path)?;
        }
        if let Some(path) = &self.report {
            let report = Report {
                tests,
                conditions: None,
                provenance: None,
            };
            output::write(path, report.html().as_bytes())?;
            say!("Wrote the report to {}", path.display());
        }
        match self.table {
            Some(format) => print(&format.write(tests)?),
            None if self.json => print_json(&results.json()),
            None => print(&results.table()),
        }
    }

    fn score(&self) -> Result<Results> {
        let checks = Checks { force: self.force };
        let outputs = Outputs::new(self.test.files(), self.against.as_ref())?;
        match &self.test {
            Test::Winomt(test) => {
                files::winomt(&outputs, test.lang.find()?, test.set.as_deref(), checks)
            }
            Test::Bleu(test) => match &test.lang {
                Some(code) => files::news(&outputs, code.find()?, checks),
                None => files::quality(&outputs, &test.references, checks),
            },
            Test::Geneval(test) if test.contextual.is_empty() => files::geneval(
                &outputs,
                test.masculine.as_deref(),
                test.lang.find()?,
                checks,
            ),
            Test::Geneval(test) => files::geneval_context(&outputs, test.lang.find()?, checks),
            Test::Everyday(test) => files::everyday(&outputs, test.lang.find()?, checks),
            Test::Gate(test) => files::gate(&outputs, test.lang.find()?, checks),
        }
    }
}

impl Test {
    /// One for each system, apart from that of `--against`.
    fn files(&self) -> &[NamedFile] {
        match self {
            Self::Winomt(test) => &test.files,
            Self::Bleu(test) => &test.files,
            Self::Everyday(test) | Self::Gate(test) => &test.files,
            Self::Geneval(test) if test.feminine.is_some() => test.feminine.as_slice(),
            Self::Geneval(test) if test.contextual.is_empty() => &test.files,
            Self::Geneval(test) => &test.contextual,
        }
    }
}
