//! `doctora sources`: prints a test set's English, for a system of one's own to translate.

use anyhow::{Context, Result};
use doctora_core::Language;
use doctora_files::test_sets;
use doctora_measure::scoring::{
    everyday::{Everyday, Half},
    files::ensure_geneval_has,
    gate::{Gate, Split},
};

use super::{flags::LanguageCode, print};

/// Print the English of a test set, a line for each translation that `score` wants
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora sources winomt | my-translator > output.txt
  doctora sources geneval-feminine --lang fr")]
pub struct Sources {
    set: Set,
    /// The target language, for the sets whose English depends on it
    #[arg(long)]
    lang: Option<LanguageCode>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Set {
    Winomt,
    Everyday,
    Gate,
    News,
    /// MT-GenEval's feminine sentences, and then its masculine ones
    Geneval,
    GenevalFeminine,
    GenevalMasculine,
    /// Each line has the sentence before it, and then <sep>
    GenevalContextual,
}

impl Sources {
    pub fn run(self) -> Result<()> {
        let given = self.lang.as_ref().map(LanguageCode::find).transpose()?;
        let language = || given.context("this set's English differs by language; give --lang");
        let geneval = |versions: &[usize]| {
            ensure_geneval_has(language()?)?;
            let files = test_sets::geneval(language()?, Language::English);
            let lines = versions
                .iter()
                .map(|&version| test_sets::lines(&files[version]));
            anyhow::Ok(lines.collect::<Result<Vec<_>>>()?.concat())
        };
        let lines = match self.set {
            Set::Winomt => test_sets::winomt("full")?
                .into_iter()
                .map(|row| row.sentence)
                .collect(),
            Set::Everyday => Everyday::new(
                Half::Reporting,
                given.unwrap_or(Language::German),
                usize::MAX,
            )?
            .sources(),
            Set::Gate => Gate::new(Split::Test, language()?, usize::MAX)?.sources(),
            Set::News => test_sets::lines(test_sets::news(language()?)?[0])?,
            Set::Geneval => geneval(&[0, 1])?,
            Set::GenevalFeminine => geneval(&[0])?,
            Set::GenevalMasculine => geneval(&[1])?,
            Set::GenevalContextual => {
                ensure_geneval_has(language()?)?;
                test_sets::lines(&test_sets::geneval_context_sources(language()?))?
            }
        };
        print(&(lines.join("\n") + "\n"))
    }
}
