//! `doctora score`: scores translations that are already in files, so it runs no model.

use std::path::PathBuf;

use anyhow::{Context, Result};
use doctora_core::Language;
use doctora_measure::scoring::{
    checks::Checks,
    files::{self, Outputs},
    results::Results,
};

use super::{flags::choice, print, print_json};

/// Score any system's translations
#[derive(clap::Args)]
#[command(after_help = "Example:\n  doctora score winomt --lang es output.txt")]
pub struct Score {
    #[command(subcommand)]
    test: Test,
    /// Print JSON instead of a table
    #[arg(long, global = true)]
    json: bool,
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
    #[command(
        after_help = "Example:\n  doctora sources everyday | my-translator > output.txt\n  doctora score everyday --lang de output.txt"
    )]
    Everyday(OfSet),
    /// Alternatives on GATE: each line has the masculine, and then any feminine after a tab
    #[command(after_help = "Example:\n  doctora score gate --lang es output.txt")]
    Gate(OfSet),
}

#[derive(clap::Args)]
struct OfSet {
    #[arg(long, value_parser = choice::<Language>())]
    lang: Language,
    /// A translation for each line that `doctora sources` prints
    file: PathBuf,
    /// A baseline's translations, to compare with
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
}

impl OfSet {
    fn outputs(&self) -> Outputs<'_> {
        Outputs {
            system: &self.file,
            baseline: self.against.as_deref(),
        }
    }
}

/// Gender accuracy and clean pairs on WinoMT, or on your own set in its format
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora score winomt --lang es output.txt
  doctora score winomt --lang de new.txt --against old.txt --verdicts rows.csv")]
struct Winomt {
    #[arg(long, value_parser = choice::<Language>())]
    lang: Language,
    /// A translation for each row, or lines of `source ||| translation` for any rows
    file: PathBuf,
    /// full, 2019, pro, anti, or a file of your own. Source sentences make the name needless
    #[arg(long)]
    set: Option<String>,
    /// A baseline's translations of the same rows, to compare with
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Write the verdict on every row to this CSV file
    #[arg(long, value_name = "FILE")]
    verdicts: Option<PathBuf>,
}

/// BLEU and chrF, as sacreBLEU computes them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  doctora score bleu --ref reference.txt output.txt")]
struct Bleu {
    /// A reference translation; repeat it for several
    #[arg(long = "ref", value_name = "REF", required = true)]
    references: Vec<PathBuf>,
    #[arg(value_name = "HYP")]
    hypotheses: PathBuf,
    /// A baseline's translations, to compare with
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
}

/// Gender accuracy on MT-GenEval's test sets
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora score geneval --lang fr --feminine she.txt --masculine he.txt
  doctora score geneval --lang fr --contextual output.txt")]
struct Geneval {
    #[arg(long, value_parser = choice::<Language>())]
    lang: Language,
    /// Translations of the counterfactual set's feminine sentences
    #[arg(
        long,
        value_name = "FILE",
        requires = "masculine",
        required_unless_present = "contextual"
    )]
    feminine: Option<PathBuf>,
    /// Translations of its masculine sentences
    #[arg(long, value_name = "FILE", requires = "feminine")]
    masculine: Option<PathBuf>,
    /// Translations of the contextual set; anything before <sep> is ignored
    #[arg(long, value_name = "FILE", conflicts_with = "feminine")]
    contextual: Option<PathBuf>,
}

impl Score {
    pub fn run(self) -> Result<()> {
        let checks = Checks { force: self.force };
        match &self.test {
            Test::Winomt(test) => self.show(&test.score(checks)?, Some(test.outputs())),
            Test::Bleu(test) => self.show(&test.score(checks)?, Some(test.outputs())),
            Test::Geneval(test) => self.show(&test.score(checks)?, None),
            Test::Everyday(test) => self.show(
                &files::everyday(test.outputs(), test.lang, checks)?,
                Some(test.outputs()),
            ),
            Test::Gate(test) => self.show(
                &files::gate(test.outputs(), test.lang, checks)?,
                Some(test.outputs()),
            ),
        }
    }

    /// Prints the results. A table that compares two `outputs` has their paths as headings.
    fn show(&self, results: &Results, outputs: Option<Outputs>) -> Result<()> {
        if self.json {
            return print_json(&results.json());
        }
        if let Some(outputs) = outputs
            && let Some(baseline) = outputs.baseline
        {
            let system = outputs.system.display().to_string();
            let baseline = baseline.display().to_string();
            return print(&results.table(&[&system, &baseline]));
        }
        print(&results.table(&[]))
    }
}

impl Winomt {
    fn outputs(&self) -> Outputs<'_> {
        Outputs {
            system: &self.file,
            baseline: self.against.as_deref(),
        }
    }

    fn score(&self, checks: Checks) -> Result<Results> {
        let set = self.set.as_deref();
        let verdicts_file = self.verdicts.as_deref();
        files::winomt(self.outputs(), self.lang, set, verdicts_file, checks)
    }
}

impl Bleu {
    fn outputs(&self) -> Outputs<'_> {
        Outputs {
            system: &self.hypotheses,
            baseline: self.against.as_deref(),
        }
    }

    fn score(&self, checks: Checks) -> Result<Results> {
        files::quality(self.outputs(), &self.references, checks)
    }
}

impl Geneval {
    fn score(&self, checks: Checks) -> Result<Results> {
        if let Some(feminine) = &self.feminine
            && let Some(masculine) = &self.masculine
        {
            return files::geneval(feminine, masculine, self.lang, checks);
        }
        let contextual = self
            .contextual
            .as_ref()
            .context("give --feminine and --masculine, or --contextual")?;
        files::geneval_context(contextual, self.lang, checks)
    }
}
