//! Reruns the thesis of de Jorge (2020), which fine-tunes a model on gender-balanced text.
//!
//! The parent is a model that is trained on generic data, that is, ordinary translated text. The
//! other systems also learn the Balanced corpus, which has as many sentences of biographies about
//! women as about men ([`systems`] lists them). Each is compared with the parent, in BLEU and in
//! gender accuracy on the WinoMT test set.

mod balanced;
mod report;
mod results;
mod summary;
mod systems;

use std::{
    collections::BTreeMap,
    fmt::{self, Display, Formatter},
    num::NonZeroUsize,
};

use anyhow::{Context, Result, ensure};
use doctora_core::Language;
use doctora_data::corpus::Pair;
use doctora_files::datasets;
use serde::Deserialize;
use serde_json::json;
use toml::Table;

use self::{
    balanced::Biographies,
    results::{DirectionResults, Measured},
    systems::Plan,
};
use super::{Choice, Findings, Lab, lab::WinomtSample};

/// The experiment's settings, as its TOML file gives them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    /// The languages of every file's columns, and of each pair of test files.
    languages: [Language; 2],
    both_directions: bool,
    seed: u32,
    /// Each number makes an FT-Mix system, which is fine-tuned on the Balanced corpus and that
    /// percentage of the generic data.
    mix: Vec<u8>,
    /// By a system's name, how many seeds it is trained with, if more than one.
    #[serde(default)]
    seeds: BTreeMap<String, NonZeroUsize>,
    /// By direction, such as `en-es`, a trained model to take as the parent instead of training
    /// one.
    #[serde(default)]
    parents: BTreeMap<String, String>,
    /// Keys of the parent's training recipe.
    #[serde(default)]
    base: Table,
    /// Keys of Base-Concat's recipe, if they differ from the parent's.
    base_concat: Option<Table>,
    /// Keys of the recipes of the fine-tuned systems.
    finetune: Table,
    /// Keys for one more run of FT-Concat, as a patch that is small enough for the page.
    low_rank: Option<Table>,
    /// The generic data. Each entry is like a `[[corpus]]` in a training recipe.
    generic: Vec<Table>,
    biographies: Vec<Biographies>,
    /// By name, the files of the sets that BLEU is measured on.
    tests: BTreeMap<String, Vec<[String; 2]>>,
    #[serde(default)]
    sample: Samples,
}

/// How many rows or pairs of each test set to use, if not all.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Samples {
    winomt: Option<NonZeroUsize>,
    bleu: Option<NonZeroUsize>,
}

#[derive(Clone, Copy)]
struct Direction {
    source: Language,
    target: Language,
}

impl Display for Direction {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "{}-{}", self.source, self.target)
    }
}

impl Design {
    /// Builds the Balanced corpus, and trains and measures the chosen systems in each direction.
    pub(super) fn run(&self, choice: &Choice, lab: &mut Lab) -> Result<Findings> {
        let directions = self.directions();
        let names: Vec<String> = directions.iter().map(Direction::to_string).collect();
        ensure!(
            self.parents.keys().all(|name| names.contains(name)),
            "a parent's direction is {}",
            names.join(" or ")
        );
        // Every recipe is checked before the first system is trained.
        let mut plans_by_direction = Vec::new();
        for &direction in &directions {
            plans_by_direction.push(self.plans(direction, choice, lab)?);
        }
        let balanced = balanced::build(self, lab)?;

        let mut results = Vec::new();
        for (&direction, plans) in directions.iter().zip(plans_by_direction) {
            results.push(self.run_direction(direction, plans, lab)?);
        }

        let test_names: Vec<&str> = self.tests.keys().map(String::as_str).collect();
        Ok(Findings {
            json: json!({
                "balanced": balanced,
                "directions": report::json(&test_names, &results),
            }),
            tables: report::tables(&test_names, &results),
            verdict: summary::verdict(&results),
            definitions: summary::DEFINITIONS,
            plots: summary::plot(&results).into_iter().collect(),
        })
    }

    fn directions(&self) -> Vec<Direction> {
        let [first, second] = self.languages;
        let mut directions = vec![Direction {
            source: first,
            target: second,
        }];
        if self.both_directions {
            directions.push(Direction {
                source: second,
                target: first,
            });
        }
        directions
    }

    /// Trains and measures each system of one direction.
    fn run_direction(
        &self,
        direction: Direction,
        plans: Vec<Plan>,
        lab: &mut Lab,
    ) -> Result<DirectionResults> {
        let bleu_sets = self.bleu_sets(direction, lab)?;
        // WinoMT's sentences are English, so only a direction from English can be tested on them.
        let winomt = if direction.source == Language::English {
            lab.winomt("full", self.sample.winomt)?
        } else {
            WinomtSample::default()
        };

        let mut systems = Vec::new();
        for plan in plans {
            let measured = Measured::of(&plan, &bleu_sets, &winomt.rows, direction.target, lab)
                .with_context(|| format!("{direction}, {}", plan.name))?;
            systems.push(measured);
        }
        Ok(DirectionResults {
            name: direction.to_string(),
            winomt,
            systems,
        })
    }

    /// The pairs of each of the design's `tests`, in `direction`.
    fn bleu_sets(&self, direction: Direction, lab: &mut Lab) -> Result<Vec<Vec<Pair>>> {
        let languages = [direction.source.into(), direction.target.into()];
        let is_reversed = direction.source != self.languages[0];
        let mut sets = Vec::new();
        for mut file_pairs in self.tests.values().cloned() {
            if is_reversed {
                for files in &mut file_pairs {
                    files.reverse();
                }
            }
            sets.push(lab.test_set(&file_pairs, languages, self.sample.bleu)?);
        }
        Ok(sets)
    }

    /// Every file that a system is tested on, and so must not be trained on.
    fn test_files(&self) -> impl Iterator<Item = &str> {
        let file_pairs = self.tests.values().flatten();
        let bleu_files = file_pairs.flatten().map(String::as_str);
        bleu_files.chain([datasets::WINOMT])
    }
}
