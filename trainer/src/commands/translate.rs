use std::{path::PathBuf, sync::mpsc, thread};

use anyhow::{Result, anyhow};
use doctora_shared::{Beam, Error, Translator};

use super::{ModelFlags, print};
use crate::{
    batch,
    device::DeviceChoice,
    input::{self, Lines},
    progress::Progress,
};

/// Lines held in memory at once. Sorting them by length is what keeps batches free of padding.
const WINDOW: usize = 1024;

/// Translate English text, a line out for each line in
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'My aunt is a doctor.' | doctora translate --model en-de
  doctora translate --model google-t5/t5-small --to fr --beam 4 sentences.txt")]
pub struct Translate {
    #[command(flatten)]
    model: ModelFlags,
    /// How many hypotheses the search keeps; 1 is greedy
    #[arg(long, value_name = "N", default_value = "1")]
    beam: Beam,
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
    /// The text to translate; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Translate {
    pub fn run(self) -> Result<()> {
        let mut lines = Lines::open(&self.file)?;
        let name = input::name(&self.file);
        // A thread reads ahead, so that a file goes in batches and a typed line is answered at once.
        let (sender, receiver) = mpsc::sync_channel(WINDOW);
        thread::spawn(move || lines.try_for_each(|line| sender.send(line)));

        let translator = self.model.find()?.load(&self.device.open()?)?;
        let mut done = 0;
        let progress = Progress::items("Lines translated", None);
        while let Ok(first) = receiver.recv() {
            let mut window = Vec::new();
            let mut waiting = [first].into_iter().chain(receiver.try_iter()).take(WINDOW);
            let read = waiting.try_for_each(|line| line.map(|line| window.push(line)));
            self.print(&translator, &window, &progress).map_err(|error| match error.downcast_ref() {
                Some(Error::TooLong { line, .. }) => anyhow!("{name}, line {}: {error}", done + line + 1),
                _ => error,
            })?;
            done += window.len();
            read?;
        }
        Ok(())
    }

    /// Prints every translation up to the first line that has none.
    fn print(&self, translator: &Translator, lines: &[String], progress: &Progress) -> Result<()> {
        let translations = batch::translate(translator, lines, self.beam, progress);
        if let Err(Error::TooLong { line, .. }) = translations {
            self.print(translator, &lines[..line], progress)?;
        }
        let text: String = translations?.iter().flat_map(|line| [line, "\n"]).collect();
        progress.suspend(|| print(&text))
    }
}
