//! `doctora site`: writes the web page as static files. `serve` shares its choice of models. An
//! [`Offer`] is one model that visitors can choose, with all that the site needs of it.

use std::path::PathBuf;

use anyhow::Result;
use doctora_files::say;
use doctora_site::{DEFAULT_MODELS, Offer, recording};
use doctora_systems::System;

use super::flags::GuardFlag;
use crate::site;

/// Write the demo as a folder that any static host can serve
#[derive(clap::Args)]
#[command(after_help = "Example:\n  doctora site --out public")]
pub struct Site {
    #[command(flatten)]
    contents: Contents,
    /// A new folder, or a site that this command wrote before
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct Contents {
    /// A model to offer; repeat it for several
    #[arg(long = "model", value_name = "MODEL", default_values = DEFAULT_MODELS)]
    models: Vec<String>,
    /// What `doctora record` wrote, for the scoreboard of a model of your own
    #[arg(long = "recording", value_name = "FILE")]
    recordings: Vec<PathBuf>,
    /// Leave out en-es-balanced, which is for non-commercial use only
    #[arg(long)]
    commercial: bool,
    #[command(flatten)]
    guard: GuardFlag,
}

impl Contents {
    pub fn offers(&self) -> Result<Vec<Offer>> {
        let mut offers = Vec::new();
        for name in &self.models {
            let mut offer = self.offer(name)?;
            if self.commercial {
                offer.remove_non_commercial_patch();
            }
            offers.push(offer);
        }
        Ok(offers)
    }

    fn offer(&self, name: &str) -> Result<Offer> {
        // A model that comes with Doctora has its offer ready-made, unless a flag changes it. Any
        // other offer is made by running the model.
        let is_as_shipped = !self.guard.unguarded && self.recordings.is_empty();
        if is_as_shipped && let Some(offer) = Offer::shipped(name)? {
            return Ok(offer);
        }
        let recordings = recording::load(&self.recordings)?;
        let system = self.guard.apply(System::find(name, None)?);
        site::offer(system, recordings)
    }
}

impl Site {
    pub fn run(self) -> Result<()> {
        let offers = self.contents.offers()?;
        doctora_site::write(&offers, &site::sources(), &self.out)?;
        say!("Wrote the site to {}", self.out.display());
        if offers.iter().any(Offer::has_non_commercial_patch) {
            say!(
                "It holds en-es-balanced, which is for non-commercial use only. To leave that out, \
                 write a new folder with --commercial"
            );
        }
        Ok(())
    }
}
