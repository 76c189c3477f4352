//! `doctora translate`: translates a file or standard input, a window of lines at a time.
//!
//! A line may hold marks, which tell a debiased model what gender to write, as in
//! `The nurse[+m] called.` A translation with a fault is one that failed the checks around the
//! model, so some or all of its English was left as it was.

mod reader;
mod template;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use doctora_core::{
    Beam, Error, Form, Translation,
    check::{Choices, Wording},
};
use doctora_data::documents::Template;
use doctora_engine::Translator;
use doctora_files::{input, progress::Progress, say};
use doctora_systems::{batch, device::DeviceChoice};

use self::reader::{Input, Reader};
use super::{
    flags::{GuardFlag, ModelFlags, VoiceFlags, choice},
    print,
};

/// Translate English text, a line out for each line in
///
/// The named models keep links, names, numbers, markup and layout, and verify each translation.
/// Text that they cannot translate is printed as it is, with a warning.
///
/// A debiased model also checks the genders that it has written, and repairs them. With one, [+f] or
/// [+m] after a noun chooses that person's gender.
///
/// An XLIFF or PO file is printed with its missing translations filled in.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo 'My aunt is a doctor.' | doctora translate --model en-de-debiased
  echo 'The nurse[+m] called the pilot.' | doctora translate --model en-de-debiased --alternatives
  echo 'I am ready.' | doctora translate --model en-es-debiased --speaker feminine
  doctora translate --model en-fr-debiased --unstated inclusive messages.pot > fr.po
  doctora translate --model google-t5/t5-small --to fr --beam 4 sentences.txt")]
pub struct Translate {
    #[command(flatten)]
    model: ModelFlags,
    /// How many hypotheses the search keeps; 1 is greedy
    #[arg(long, value_name = "N", default_value = "1")]
    beam: Beam,
    /// The form for people whose gender a line leaves open; needs a debiased model
    /// [default: masculine]
    #[arg(long, value_name = "FORM", value_parser = choice::<Wording>())]
    unstated: Option<Wording>,
    #[command(flatten)]
    voices: VoiceFlags,
    /// Where a line leaves a gender open, print the masculine and the feminine, with a tab between
    /// them
    #[arg(long, conflicts_with = "unstated")]
    alternatives: bool,
    #[command(flatten)]
    guard: GuardFlag,
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
    /// The text to translate; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

impl Translate {
    pub fn run(self) -> Result<()> {
        match Input::open(&self.file)? {
            Input::Lines(reader) => self.translate_lines(&reader),
            Input::Template(bytes) => {
                ensure!(
                    !self.alternatives,
                    "an XLIFF or PO file has no place for --alternatives"
                );
                let translator = self.load()?;
                let target = translator
                    .target()
                    .context("name the model's target language with --to")?;
                let template = Template::read(bytes, &self.file, target)?;
                template::fill_and_print(
                    &template,
                    &input::name(&self.file),
                    &translator,
                    self.beam,
                )
            }
        }
    }

    fn translate_lines(&self, reader: &Reader) -> Result<()> {
        let translator = self.load()?;
        let mut log = Log {
            file_name: input::name(&self.file),
            progress: Progress::items("Lines translated", None),
            lines_done: 0,
            lines_untranslated: 0,
            should_warn_of_marks: !translator.takes_marks(),
        };
        while let Some(window) = reader.next_window() {
            log.warn_of_marks(&window.lines);
            let translations = self
                .translate_and_print(&translator, &window.lines, &log.progress)
                .map_err(|error| log.with_line_number(error))?;
            log.count(&translations);
            if let Some(error) = window.read_error {
                return Err(error);
            }
        }
        log.sum_up();
        Ok(())
    }

    fn load(&self) -> Result<Translator> {
        let system = self.guard.apply(self.model.find()?);
        let translator = system.load(&self.device.open()?)?;
        let choices = self.voices.choices(self.unstated);
        if !self.alternatives && choices == Choices::default() {
            return Ok(translator);
        }
        let translator = translator.with_choices(choices)?;
        let needs_verifying = choices.speaker.or(choices.listener).is_some()
            || self.unstated == Some(Wording::Inclusive);
        ensure!(
            translator.verifies_genders() || !needs_verifying,
            "--speaker, --listener and --unstated inclusive need a guarded model into German, Spanish or French"
        );
        Ok(translator)
    }

    /// Prints the translation of each line. If a line is too long, the lines before it are still
    /// printed, and then the error is returned.
    fn translate_and_print(
        &self,
        translator: &Translator,
        lines: &[String],
        progress: &Progress,
    ) -> Result<Vec<Translation>> {
        let outcome = batch::translate(translator, lines, self.beam, progress);
        if let Err(Error::TooLong { line, .. }) = outcome {
            self.translate_and_print(translator, &lines[..line], progress)?;
        }
        let mut translations = outcome?;
        if self.alternatives {
            add_alternatives(&mut translations, translator, lines)?;
        }
        let mut text = String::new();
        for translation in &translations {
            text += &translation.text;
            text.push('\n');
        }
        progress.suspend(|| print(&text))?;
        Ok(translations)
    }
}

/// Where a line has a feminine translation that differs, appends it after a tab.
fn add_alternatives(
    translations: &mut [Translation],
    translator: &Translator,
    lines: &[String],
) -> Result<(), Error> {
    let usable = translations.iter().map(|translation| {
        if translation.fault.is_none() {
            translation.text.as_str()
        } else {
            ""
        }
    });
    let alternatives = batch::alternatives(translator, lines, &usable.collect::<Vec<_>>())?;
    for (translation, feminine) in translations.iter_mut().zip(alternatives) {
        if translation.fault.is_none() && feminine != translation.text {
            translation.text += &format!("\t{feminine}");
        }
    }
    Ok(())
}

/// What the user is told on stderr while a file is translated.
struct Log {
    file_name: String,
    progress: Progress,
    lines_done: usize,
    lines_untranslated: usize,
    /// This is true for a model that was not taught marks, until the user has been warned once.
    should_warn_of_marks: bool,
}

impl Log {
    fn warn_of_marks(&mut self, lines: &[String]) {
        if self.should_warn_of_marks && lines.iter().any(|line| has_mark(line)) {
            self.should_warn_of_marks = false;
            self.warn(&format!("marks are translated as text: {}", Error::NoMarks));
        }
    }

    /// An error counts lines from the start of its window, but the user counts from the file's.
    fn with_line_number(&self, error: anyhow::Error) -> anyhow::Error {
        let Some(Error::TooLong { line, .. }) = error.downcast_ref() else {
            return error;
        };
        let number = self.lines_done + line + 1;
        anyhow!("{}, line {number}: {error}", self.file_name)
    }

    fn count(&mut self, translations: &[Translation]) {
        for translation in translations {
            self.lines_done += 1;
            if let Some(fault) = translation.fault {
                self.lines_untranslated += 1;
                self.warn(&format!(
                    "{}, line {}: text left as it was: {fault}",
                    self.file_name, self.lines_done
                ));
            }
        }
    }

    fn sum_up(&self) {
        if self.lines_untranslated > 0 {
            self.warn(&format!(
                "text was left untranslated in {} of {} lines",
                self.lines_untranslated, self.lines_done
            ));
        }
    }

    fn warn(&self, message: &str) {
        self.progress.suspend(|| say!("warning: {message}"));
    }
}

fn has_mark(line: &str) -> bool {
    Form::BOTH.iter().any(|form| line.contains(form.mark()))
}
