use std::path::PathBuf;

use anyhow::Result;
use doctora_shared::{DebiasRecipe, Debiaser, Device, Method, Tables, TokenScope};

use super::{ModelFlags, choice};
use crate::storage;

/// Erase gender from a model's embedding tables, as in Iluz et al. (2024)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora debias --model en-de --method hard --table encoder --tokens 1-token --out hard
  doctora debias --model en-fr --method leace --table decoder-input,decoder-output --tokens n-token --out leace
  doctora translate --model hard sentences.txt")]
pub struct Debias {
    #[command(flatten)]
    model: ModelFlags,
    /// Hard-Debias, INLP or LEACE
    #[arg(long, value_parser = choice::<Method>())]
    method: Method,
    /// encoder, decoder-input, decoder-output, or several of them joined by commas. Or the shared
    /// table in all three roles: tied (with English words) or tied-target (with the target's)
    #[arg(long, default_value = "encoder")]
    table: Tables,
    /// Occupations that are one token, every token of every occupation, or the whole vocabulary
    #[arg(long, default_value = "1-token", value_parser = choice::<TokenScope>())]
    tokens: TokenScope,
    /// A new folder for the result, which then works as --model
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Debias {
    pub fn run(self) -> Result<()> {
        storage::ensure_vacant(&self.out)?;
        let mut system = self.model.find()?;
        let translator = system.load(&Device::cpu())?;
        eprintln!("Fitting the {} eraser", self.method);
        let recipe = DebiasRecipe { method: self.method, tables: self.table, tokens: self.tokens };
        let patch = Debiaser::new(&translator).patch(&recipe)?;
        let rows = patch.changed_rows();
        system.patches.push(patch);
        storage::create_folder(&self.out, |folder| system.save(folder))?;
        eprintln!("Changed {rows} rows. Use it with --model {}", self.out.display());
        Ok(())
    }
}
