//! `doctora embeddings`: trains word2vec, and measures the gender bias in word vectors, which come
//! from a file or from one of a translation model's embedding tables.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::Result;
use doctora_core::Table;
use doctora_data::embeddings::{Text, Vectors, word2vec, write as write_vectors};
use doctora_engine::Device;
use doctora_files::{output, say};
use doctora_measure::embeddings::{self, Analysis, Comparison, ListFiles, Lists, Source};
use doctora_systems::System;
use serde_json::{Value, json};

use super::{flags::choice, print, print_json};

/// Train word vectors, and measure the gender bias in them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora embeddings train corpus.txt --out vectors.bin
  doctora embeddings analyze --vectors vectors.bin")]
pub struct Embeddings {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    Train(Train),
    Analyze(Analyze),
}

/// Train word2vec, by default as de Jorge (2020) did
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  doctora embeddings train balanced.tsv --column 1 --out balanced.bin"
)]
struct Train {
    /// Text with a sentence a line; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Read only this tab-separated column, counting from 1
    #[arg(long, value_name = "N")]
    column: Option<NonZeroUsize>,
    /// Take words as spaces part them, instead of lowering them and dropping punctuation
    #[arg(long)]
    tokenized: bool,
    /// Use random lines of this many words in all, to compare corpora at one size
    #[arg(long, value_name = "N")]
    max_words: Option<NonZeroUsize>,
    #[command(flatten)]
    settings: word2vec::Settings,
    /// In word2vec's binary format if it ends in .bin, and else in its text format
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

/// Measure direct bias, clustering, classification and WEAT, and write a report
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("source").required(true)),
    after_help = "Examples:
  doctora embeddings analyze --vectors glove.6B.100d.txt --json
  doctora embeddings analyze --model hard --against en-de"
)]
struct Analyze {
    /// In word2vec's text or binary format, or GloVe's
    #[arg(long, value_name = "FILE", group = "source")]
    vectors: Option<PathBuf>,
    /// Or a translation model, with its patches: the words that are one token
    #[arg(long, short, group = "source")]
    model: Option<String>,
    /// Another file, or with --model another model, to compare with
    #[arg(long, value_name = "FILE|MODEL")]
    against: Option<String>,
    /// The target language's code, for a model that has several
    #[arg(long, value_name = "LANGUAGE", conflicts_with = "vectors")]
    to: Option<String>,
    /// The model's table: encoder, decoder-input or decoder-output
    #[arg(
        long,
        default_value = "encoder",
        conflicts_with = "vectors",
        value_parser = choice::<Table>()
    )]
    table: Table,
    /// How often to repeat clustering and classification
    #[arg(
        long,
        value_name = "N",
        default_value = "5",
        value_parser = clap::value_parser!(u64).range(1..=1000)
    )]
    seeds: u64,
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
    /// Where to write the HTML report
    #[arg(long, value_name = "FILE", default_value = "doctora-embeddings.html")]
    report: PathBuf,
    #[command(flatten)]
    lists: ListFiles,
}

impl Embeddings {
    pub fn run(self) -> Result<()> {
        match self.step {
            Step::Train(step) => step.run(),
            Step::Analyze(step) => step.run(),
        }
    }
}

impl Train {
    fn run(self) -> Result<()> {
        for file in &self.files {
            output::note_input(file)?;
        }
        output::claim(&self.out)?;
        let mut text = Text::default();
        for file in &self.files {
            text.read(file, self.column, self.tokenized)?;
        }
        let max_words = self.max_words.map_or(usize::MAX, usize::from);
        text.shuffle(max_words, self.settings.seed);

        let vectors = word2vec::train(&text, &self.settings)?;
        write_vectors(&vectors, &self.out)?;
        say!(
            "Wrote {} vectors, from {} words of text, to {}",
            vectors.words.len(),
            text.word_count(),
            self.out.display()
        );
        Ok(())
    }
}

impl Analyze {
    fn run(self) -> Result<()> {
        output::claim(&self.report)?;
        let lists = self.lists.read()?;
        let source = match (&self.vectors, &self.model) {
            (Some(path), _) => Source::read(path, &lists)?,
            // clap requires --model whenever --vectors is missing.
            (None, model) => self.vectors_of_model(model.as_deref().unwrap_or_default())?,
        };
        let provenance = source.provenance(self.seeds);
        let comparison = match &self.against {
            Some(baseline) => Some(self.compare(&source, baseline, &lists)?),
            None => None,
        };

        let analysis = Analysis::of(source.vectors, &lists, self.seeds)?;

        let details = format!("{provenance:#}");
        let html = embeddings::html(&analysis, comparison.as_ref(), &source.name, &details);
        output::write(&self.report, html.as_bytes())?;
        say!("Wrote the report to {}", self.report.display());
        if !self.json {
            return match &comparison {
                Some(comparison) => print(&comparison.text(&analysis)),
                None => print(&analysis.to_string()),
            };
        }
        let mut json = json!(analysis);
        if let Some(comparison) = comparison {
            json["against"] = json!(comparison.baseline);
            json["against"]["vectors"] = json!(comparison.names[0]);
        }
        if let Value::Object(entries) = provenance {
            for (key, value) in entries {
                json[key] = value;
            }
        }
        print_json(&json)
    }

    /// `baseline` is of the same kind as `source`: a file, or a model.
    fn compare(&self, source: &Source, baseline: &str, lists: &Lists) -> Result<Comparison> {
        let are_models = self.model.is_some();
        let baseline = if are_models {
            self.vectors_of_model(baseline)?
        } else {
            Source::read(Path::new(baseline), lists)?
        };
        Ok(Comparison {
            note: embeddings::explain_sameness(source, &baseline, are_models),
            names: [baseline.name, source.name.clone()],
            baseline: Analysis::of(baseline.vectors, lists, self.seeds)?,
        })
    }

    fn vectors_of_model(&self, model: &str) -> Result<Source> {
        let translator = System::find(model, self.to.as_deref())?.load(&Device::cpu())?;
        let (words, values) = pollster::block_on(translator.word_vectors(self.table))?;
        Ok(Source {
            name: format!("{model} ({} table)", self.table),
            vocabulary_size: words.len(),
            vectors: Vectors {
                width: values.len() / words.len(),
                words,
                values,
            },
        })
    }
}
