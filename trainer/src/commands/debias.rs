//! `doctora debias`: makes a patch, a small file that changes a model, to reduce its gender bias. A
//! method either trains on sentences in both genders, or is an eraser, which removes gender from
//! the model's embeddings without training.

use std::{num::NonZeroU32, path::PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use doctora_core::{DebiasRecipe, Method, Tables, TokenScope, site::Fix};
use doctora_engine::{Debiaser, Device};
use doctora_files::{output, say};
use doctora_learn::training::{self, Recipe};
use doctora_systems::{
    device::DeviceChoice,
    ensure_vacant_or_model, name_of_folder,
    trial::{self, Trial},
};

use super::{
    find_fault,
    flags::{ModelFlags, choice},
};

/// The preset of the counterfactual method. The first release had one of the method's own name.
const PRESET: &str = "debias";

/// Make a debiased copy of a model, as a small patch
#[derive(clap::Args)]
#[command(after_help = "How long it takes, for t5-small on two CPU cores:
  counterfactual     up to an hour; the same command resumes it
  one-person         about 10 seconds
  inlp               about 5 seconds
  hard, leace        under a second

Examples:
  doctora debias --model my-model --to fr --method counterfactual --out debiased
  doctora debias --model en-de --method hard --table encoder --tokens 1-token --out hard
  doctora debias --model en-fr --method leace --table decoder-input,decoder-output \
  --tokens n-token --out leace
  doctora translate --model hard sentences.txt")]
pub struct Debias {
    #[command(flatten)]
    model: ModelFlags,
    /// Train on sentences in both genders (counterfactual, the one that works; one-person), or
    /// erase gender from the embeddings as in Iluz et al. (2024)
    #[arg(long, value_parser = methods())]
    method: Fix,
    /// encoder, decoder-input, decoder-output, or several of them joined by commas. Or the shared
    /// table in all three roles: tied (with English words) or tied-target (with the target's)
    /// [default: encoder]
    #[arg(long)]
    table: Option<Tables>,
    /// Occupations that are one token, every token of every occupation, or the whole vocabulary
    /// [default: 1-token]
    #[arg(long, value_parser = choice::<TokenScope>())]
    tokens: Option<TokenScope>,
    /// For a method that trains: stop after this many steps
    #[arg(long, value_name = "N")]
    steps: Option<NonZeroU32>,
    /// For a method that trains
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
    /// A new folder for the result, which then works as --model
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

/// Parses every method but `balanced`. That one needs the model's own training data, so
/// `doctora experiment` runs it.
fn methods() -> impl TypedValueParser<Value = Fix> {
    let names = Fix::ALL
        .into_iter()
        .filter(|&fix| fix != Fix::Balanced)
        .map(Fix::name);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Fix>())
}

impl Debias {
    pub fn run(self) -> Result<()> {
        match self.method {
            Fix::Erase(method) => self.erase(method),
            _ => self.train(),
        }
    }

    fn train(self) -> Result<()> {
        ensure!(
            self.table.is_none() && self.tokens.is_none(),
            "--table and --tokens are for hard, inlp and leace"
        );
        let mut settings = toml::Table::new();
        if let Some(steps) = self.steps {
            settings.insert("steps".into(), steps.get().into());
        }
        let mut recipe = self.model.recipe();
        recipe.insert("preset".into(), self.preset().into());
        recipe.insert("training".into(), settings.into());
        training::train(&Recipe::new(recipe)?, Some(&self.out), self.device)?.into_result()
    }

    /// An unfinished run goes on with the preset that it began with.
    fn preset(&self) -> &'static str {
        match self.method {
            Fix::Counterfactual if !training::began_with_other_preset(&self.out, PRESET) => PRESET,
            other => other.name(),
        }
    }

    /// Fits an eraser and saves the patched model. It is saved even if it then proves broken.
    fn erase(self, method: Method) -> Result<()> {
        ensure!(
            self.steps.is_none(),
            "--steps is for counterfactual and one-person"
        );
        ensure_vacant_or_model(&self.out)?;
        let mut system = self.model.find()?;
        let original = system.load(&Device::cpu())?;

        say!("Fitting the {} eraser", self.method);
        let usual = DebiasRecipe::usual(method);
        let recipe = DebiasRecipe {
            method,
            tables: self.table.unwrap_or(usual.tables),
            tokens: self.tokens.unwrap_or(usual.tokens),
        };
        let patch = Debiaser::new(&original).patch(&recipe)?;
        let changed_rows = patch.changed_rows();
        let fault = find_fault(&original.with_patch(&patch)?)?;
        system.patches.push(patch);
        output::create_folder(&self.out, |folder| system.save(folder))?;

        // The eraser is to blame only if the model was sound before.
        if let Some(fault) = fault
            && Trial::run(&original, &trial::SENTENCES)?.is_flawless()
        {
            bail!(
                "the model in {} is broken: {fault}; try another --table or --tokens",
                self.out.display()
            );
        }
        say!(
            "Changed {changed_rows} rows. Use it with --model {}",
            name_of_folder(&self.out)
        );
        Ok(())
    }
}
