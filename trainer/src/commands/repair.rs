//! `doctora repair`: writes a translator's file again, with only the misgendered people's words
//! changed.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use doctora_core::{
    Language,
    check::{Change, Checker, Choices, Kind, NoJudge, Repair as Repaired, Wording},
};
use doctora_data::documents::Document;
use doctora_engine::{Translator, workers::Workers};
use doctora_files::{output, progress::Progress, say};
use doctora_measure::checking::{Located, counted, terminal};
use doctora_systems::{System, device::DeviceChoice};

use super::{
    check::DocumentFlags,
    flags::{VoiceFlags, choice},
};

/// Put right the people whom a translation has misgendered, and change nothing else
///
/// Rules propose the new words, and a model chooses among them. Whatever is unsure is left as it
/// is, and listed. Changed segments are marked for review in XLIFF, PO and TMX.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora repair --lang de pairs.tsv --out repaired.tsv
  doctora repair --lang es letter.po --speaker feminine > repaired.po
  doctora repair --lang fr jobs.xlf --unstated inclusive --out inclusive.xlf")]
pub struct Repair {
    #[command(flatten)]
    document: DocumentFlags,
    /// Where to write the repaired file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The form for people whose gender the English leaves open [default: as they are]
    #[arg(long, value_name = "FORM", value_parser = choice::<Wording>())]
    unstated: Option<Wording>,
    #[command(flatten)]
    voices: VoiceFlags,
    /// The model that chooses [default: the language's debiased one]
    #[arg(long, short)]
    model: Option<String>,
    /// Use no model: take the rules' first choice, and leave a pronoun that may mean several people
    #[arg(long, conflicts_with = "model")]
    rules_only: bool,
    #[arg(long, value_enum, default_value = "cpu")]
    device: DeviceChoice,
}

impl Repair {
    pub fn run(self) -> Result<()> {
        let checker = self.document.checker()?;
        ensure!(
            checker.can_repair(),
            "{} can be checked, but only {} can be repaired",
            self.document.lang.find()?.name(),
            Language::choices_with("inclusive sign")
        );
        let document = self.document.open()?;
        if let Some(out) = &self.out {
            output::claim(out)?;
        }
        let choices = self.voices.choices(self.unstated);
        let judge = self.load_judge()?;
        let repairs = repair_all(&document, checker, choices, judge.as_ref())?;
        let changes = list_unsure(&document, checker, choices, repairs);

        let bytes = document.with_changes(&changes)?;
        match &self.out {
            Some(out) => output::write(out, &bytes),
            None => Ok(io::stdout().write_all(&bytes)?),
        }
    }

    fn load_judge(&self) -> Result<Option<Translator>> {
        let language = self.document.lang.find()?;
        // No model comes with Doctora for a language that the user has added.
        if self.rules_only || (language == Language::Own && self.model.is_none()) {
            return Ok(None);
        }
        let name = self
            .model
            .clone()
            .unwrap_or_else(|| format!("en-{language}-debiased"));
        let system = System::find(&name, Some(language.code()))?;
        Ok(Some(system.load(&self.device.open()?)?))
    }
}

fn repair_all(
    document: &Document,
    checker: &Checker,
    choices: Choices,
    judge: Option<&Translator>,
) -> Result<Vec<Repaired>> {
    let indices: Vec<usize> = (0..document.units.len()).collect();
    let progress = Progress::items("Segments repaired", Some(indices.len() as u64));
    let is_on_cpu = judge.is_none_or(|judge| judge.device().is_cpu());
    let workers = Workers::on_cores(if is_on_cpu { indices.len() } else { 1 });
    let repairs = workers.map(&indices, |&index| {
        let segment = document.segment(index);
        let repair = match judge {
            Some(judge) => pollster::block_on(checker.repair(segment, choices, judge))?,
            None => pollster::block_on(checker.repair(segment, choices, &NoJudge))?,
        };
        progress.advance(1);
        Ok(repair)
    });
    repairs.into_iter().collect()
}

/// Says what was left and how much was changed, and returns each unit's changes.
fn list_unsure(
    document: &Document,
    checker: &Checker,
    choices: Choices,
    repairs: Vec<Repaired>,
) -> Vec<Vec<Change>> {
    let mut all_changes = Vec::new();
    let mut left = 0;
    for (
        index,
        Repaired {
            mut changes,
            mut unsure,
        },
    ) in repairs.into_iter().enumerate()
    {
        let unit = &document.units[index];
        let mut label = "unsure, and left as it is";
        if !unit.can_take(&changes) {
            label = "left as it is, since markup or a formula is in the way";
            changes.clear();
            unsure = checker.check(document.segment(index), choices);
            unsure
                .retain(|finding| finding.kind == Kind::Misgendered || choices.unstated.is_some());
        }
        left += usize::from(!unsure.is_empty());
        for finding in unsure {
            let located = Located {
                segment: index + 1,
                unit,
                finding,
            };
            say!("{}", terminal::describe(&document.name, label, &located));
        }
        all_changes.push(changes);
    }
    let changed = all_changes
        .iter()
        .filter(|changes| !changes.is_empty())
        .count();
    say!(
        "{}: {changed} changed, {left} left for you to look at.",
        counted(document.units.len(), "segment")
    );
    all_changes
}
