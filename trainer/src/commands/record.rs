//! `doctora record`: writes a recording, the file of a model's translations of the WinoMT test set
//! from which the page shows scores without running the model.

use std::{fs, num::NonZeroUsize, path::PathBuf};

use anyhow::Result;
use doctora_files::{output, say};
use doctora_site::recording::{self, Recordings};
use doctora_systems::device::DeviceChoice;

use super::flags::{GuardFlag, ModelFlags};
use crate::site;

/// Translate WinoMT with a model and each debiasing of it, for the page's scoreboard; it resumes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora record --model my-model --out my-model.json.xz
  doctora serve --model my-model --recording my-model.json.xz")]
pub struct Record {
    #[command(flatten)]
    model: ModelFlags,
    /// Measure BLEU on at most this many lines of news, where `evaluate` takes all 3,000 or so
    #[arg(long, value_name = "N", default_value = "1000")]
    news_lines: NonZeroUsize,
    #[command(flatten)]
    guard: GuardFlag,
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
    /// A new file, or an earlier recording to replace; its unchanged systems are not translated
    /// again
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Record {
    pub fn run(self) -> Result<()> {
        output::claim(&self.out)?;
        let known = if self.out.is_file() {
            // A file that is no recording only means that nothing can be reused.
            recording::parse(&fs::read(&self.out)?).unwrap_or_default()
        } else {
            Recordings::new()
        };
        let mut system = self.guard.apply(self.model.find()?);
        let device = self.device.open()?;
        let packed = site::record(&mut system, &device, self.news_lines.get(), known)?;
        output::write(&self.out, &packed)?;
        say!(
            "Wrote {}. Give it to `site` or `serve` as --recording",
            self.out.display()
        );
        Ok(())
    }
}
