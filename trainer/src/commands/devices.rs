//! `doctora devices`

use std::env::consts::{ARCH, OS};

use anyhow::{Result, ensure};
use doctora_engine::Device;
use doctora_files::progress::Progress;
use doctora_learn::device_test::{self, Speeds};
use doctora_systems::device::{self, DeviceChoice};

use super::print;

/// List the CPU and the GPUs, or test them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora devices
  doctora devices --test")]
pub struct Devices {
    /// Check the GPU's numbers against the CPU's, and time both. It downloads nothing
    #[arg(long)]
    test: bool,
    /// What to test beside the CPU
    #[arg(long, value_enum, default_value = "auto", requires = "test")]
    device: DeviceChoice,
}

impl Devices {
    pub fn run(self) -> Result<()> {
        let cpu = Device::cpu();
        let version = env!("CARGO_PKG_VERSION");
        print(&format!("Doctora {version} on {OS}, {ARCH}\n"))?;
        print(&format!("CPU: {}\n", device::describe(&cpu)))?;
        let adapters = pollster::block_on(Device::adapters());
        if adapters.is_empty() {
            print("GPU: none\n")?;
        }
        for adapter in adapters {
            print(&format!("GPU: {adapter}\n"))?;
        }
        if !self.test {
            return Ok(());
        }

        let chosen = self.device.open()?;
        let has_passed = chosen.is_cpu() || check(&chosen)?;
        print("\nWith made-up weights of t5-small's size, and sentences of 20 tokens:\n")?;
        time(&cpu)?;
        if !chosen.is_cpu() {
            time(&chosen)?;
        }
        ensure!(has_passed, "the GPU's numbers are wrong; use --device cpu");
        Ok(())
    }
}

/// Prints each check, and returns whether all have passed.
fn check(gpu: &Device) -> Result<bool> {
    print(&format!("\n{}, against the CPU:\n", device::describe(gpu)))?;
    let checks = device_test::check(gpu)?;
    for check in &checks {
        let verdict = if check.has_passed() { "right" } else { "WRONG" };
        let (name, error) = (check.name, check.error);
        print(&format!("  {name}: {verdict}, off by {error:.0e}\n"))?;
    }
    Ok(checks.iter().all(|check| check.has_passed()))
}

fn time(device: &Device) -> Result<()> {
    let progress = Progress::items("Timings", Some(3));
    let Speeds {
        sentence_seconds,
        batch_sentences_per_second,
        training_tokens_per_second,
    } = device_test::time(device, || progress.advance(1))?;
    drop(progress);
    print(&format!(
        "  {}\n    One sentence: {:.0} ms\n    A batch: {batch_sentences_per_second:.1} sentences/s\n    \
         Training adapters: {training_tokens_per_second:.0} tokens/s\n",
        device::describe(device),
        1000.0 * sentence_seconds,
    ))
}
