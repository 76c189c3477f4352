//! Turns the thesis's systems into training recipes, and trains them.
//!
//! The Parent learns the generic data, which is ordinary translated text. Base-Concat is trained
//! like it, with the Balanced corpus of biographies added. The others fine-tune the Parent on the
//! Balanced corpus and some of the generic data: none for FT-Balanced, a percentage for each
//! FT-Mix, and all of it for FT-Concat.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use doctora_files::{input, output, run_folder, say, storage};
use doctora_learn::training::{self, Outcome, RECIPE_VERSION, Recipe};
use doctora_systems::System;
use serde_json::Value;
use toml::{Table, toml};

use super::{Choice, Design, Direction, Lab, balanced};

const PARENT: &str = "Parent";
/// The system that the thesis takes its examples from.
pub(super) const BEST: &str = "FT-Concat";

/// What sets one of the thesis's systems apart from the others.
struct Variant {
    name: String,
    /// Keys of its training recipe.
    keys: Table,
    /// How much of the generic data it is trained on.
    generic_percent: u8,
}

impl Variant {
    fn new(name: &str, keys: &Table, generic_percent: u8) -> Self {
        Self {
            name: name.into(),
            keys: keys.clone(),
            generic_percent,
        }
    }

    fn is_parent(&self) -> bool {
        self.name == PARENT
    }
}

/// One run of a system, in one direction.
pub(super) struct Plan {
    pub name: String,
    /// Which of the system's runs this is, counted from 0. Each has its own seed.
    pub repeat: usize,
    /// The model's folder or name, as `--model` would take it.
    model: String,
    /// This is `None` for a parent that the design names, which needs no training.
    recipe: Option<Recipe>,
}

pub(super) struct Trained {
    pub system: System,
    /// The last record of its training, which is null for a parent that the design names.
    pub last_record: Value,
}

impl Design {
    /// The runs that `choice` asks for in one direction. The parent's is always there, and is
    /// first.
    pub(super) fn plans(
        &self,
        direction: Direction,
        choice: &Choice,
        lab: &Lab,
    ) -> Result<Vec<Plan>> {
        ensure!(
            self.mix.iter().all(|percent| (1..100).contains(percent)),
            "`mix` has percentages from 1 to 99"
        );
        let given_parent = self.parents.get(&direction.to_string());
        let parent_model = match given_parent {
            Some(model) => model.clone(),
            None => model_folder(lab, direction, PARENT, 0),
        };
        let variants = self.variants(&parent_model);
        self.check_names(&variants, choice)?;

        let mut plans = Vec::new();
        for variant in variants {
            if variant.is_parent() && given_parent.is_some() {
                plans.push(Plan {
                    name: variant.name,
                    repeat: 0,
                    model: parent_model.clone(),
                    recipe: None,
                });
            } else if variant.is_parent() || choice.has(&variant.name) {
                let repeats = self.seeds.get(&variant.name).map_or(1, |count| count.get());
                for repeat in 0..repeats {
                    plans.push(Plan {
                        name: variant.name.clone(),
                        repeat,
                        model: model_folder(lab, direction, &variant.name, repeat),
                        recipe: Some(self.recipe(&variant, direction, repeat, lab)?),
                    });
                }
            }
        }
        Ok(plans)
    }

    /// All of the design's systems, with the parent first. `parent_model` is the parent's folder or
    /// name.
    fn variants(&self, parent_model: &str) -> Vec<Variant> {
        let base_concat = self.base_concat.as_ref().unwrap_or(&self.base);
        let finetune = with_parent(&self.finetune, parent_model);
        let mut variants = vec![Variant::new(PARENT, &self.base, 100)];
        // A design that only fine-tunes a given parent does not say how to train its like.
        if !base_concat.is_empty() {
            variants.push(Variant::new("Base-Concat", base_concat, 100));
        }
        variants.push(Variant::new("FT-Balanced", &finetune, 0));
        for &percent in &self.mix {
            let name = format!("FT-Mix {percent}%");
            variants.push(Variant::new(&name, &finetune, percent));
        }
        variants.push(Variant::new(BEST, &finetune, 100));
        if let Some(low_rank) = &self.low_rank {
            let keys = with_parent(low_rank, parent_model);
            variants.push(Variant::new(&format!("{BEST} low-rank"), &keys, 100));
        }
        variants
    }

    /// `seeds` and `--only` may name any system but the parent, which is always run, and only once.
    fn check_names(&self, variants: &[Variant], choice: &Choice) -> Result<()> {
        let names: Vec<&str> = variants
            .iter()
            .filter(|variant| !variant.is_parent())
            .map(|variant| variant.name.as_str())
            .collect();
        ensure!(
            self.seeds.keys().all(|name| names.contains(&name.as_str())),
            "`seeds` takes {}",
            names.join(", ")
        );
        choice.check(&names)
    }

    fn recipe(
        &self,
        variant: &Variant,
        direction: Direction,
        repeat: usize,
        lab: &Lab,
    ) -> Result<Recipe> {
        let seed = i64::from(self.seed) + repeat as i64;
        let source = direction.source.to_string();
        let target = direction.target.to_string();
        let mut table = variant.keys.clone();
        table.extend(toml! {
            version = RECIPE_VERSION
            seed = seed
            source = source
            target = target
        });
        table.insert("corpus".into(), self.corpora(variant, lab).into());

        let mut recipe =
            Recipe::new(table).with_context(|| format!("the recipe of {}", variant.name))?;
        recipe.folder = lab.recipe_folder.clone();
        let test_files = self.test_files().map(PathBuf::from);
        recipe.data.exclude.extend(test_files);
        Ok(recipe)
    }

    /// The `[[corpus]]` entries of a system's recipe. All but the parent learn the Balanced corpus.
    fn corpora(&self, variant: &Variant, lab: &Lab) -> Vec<Table> {
        let mut corpora = Vec::new();
        if !variant.is_parent() {
            let file = lab.out.join(balanced::FILE).to_string_lossy().into_owned();
            corpora.push(toml! { files = [file] });
        }
        if variant.generic_percent > 0 {
            for corpus in &self.generic {
                corpora.push(with_percent_of_share(corpus, variant.generic_percent));
            }
        }
        for corpus in &mut corpora {
            let languages = Vec::from(self.languages.map(<&str>::from));
            corpus.entry("languages").or_insert(languages.into());
        }
        corpora
    }
}

fn with_parent(keys: &Table, parent_model: &str) -> Table {
    let mut keys = keys.clone();
    keys.insert("parent".into(), parent_model.into());
    keys
}

/// A `[[corpus]]` entry that takes only `percent` of the pairs that `corpus` takes.
fn with_percent_of_share(corpus: &Table, percent: u8) -> Table {
    let own_share = match corpus.get("share") {
        None => 1.0,
        Some(&toml::Value::Float(share)) => share,
        Some(&toml::Value::Integer(share)) => share as f64,
        // A share that is no number is passed on, and reading the recipe will refuse it.
        Some(_) => return corpus.clone(),
    };
    let share = own_share * f64::from(percent) / 100.0;
    let mut corpus = corpus.clone();
    corpus.insert("share".into(), share.into());
    corpus
}

/// Where a system is trained, such as `en-es/ft-mix-10-seed-2` in the experiment's folder.
fn model_folder(lab: &Lab, direction: Direction, system: &str, repeat: usize) -> String {
    let mut name = system.to_lowercase().replace(' ', "-").replace('%', "");
    if repeat > 0 {
        name += &format!("-seed-{}", repeat + 1);
    }
    let folder = lab.out.join(direction.to_string()).join(name);
    folder.to_string_lossy().into_owned()
}

impl Plan {
    /// Trains the system unless that is done.
    pub(super) fn carry_out(&self, lab: &Lab) -> Result<Trained> {
        let mut last_record = Value::Null;
        if let Some(recipe) = &self.recipe {
            self.ensure_trained(recipe, lab)?;
            let path = Path::new(&self.model).join(run_folder::RESULT);
            let mut result: Value = serde_json::from_slice(&input::read_bytes(&path)?)?;
            last_record = result["last"].take();
        }
        Ok(Trained {
            system: System::find(&self.model, None)?,
            last_record,
        })
    }

    /// Trains the system, or checks that the finished one in its folder came from the same inputs.
    fn ensure_trained(&self, recipe: &Recipe, lab: &Lab) -> Result<()> {
        let folder = Path::new(&self.model);
        let key = training_key(recipe, lab)?;
        let key_file = folder.with_extension("key");
        if run_folder::is_finished(folder) {
            let is_same = input::read_bytes(&key_file).is_ok_and(|stored| stored == key.as_bytes());
            ensure!(
                is_same,
                "{} was trained from another recipe or data; remove it, or choose another --out",
                self.model
            );
            return Ok(());
        }

        say!("Training {}", self.model);
        output::write(&key_file, key.as_bytes())?;
        let outcome = training::train(recipe, Some(folder), lab.device_choice)?;
        // A system that comes out broken is a result like any other.
        if let Outcome::Broken(message) = outcome {
            say!("warning: {message}");
        }
        Ok(())
    }
}

/// A hash of what a system is trained from. It stays the same when the experiment's folder moves,
/// and changes with the recipe, the parent or the biographies.
fn training_key(recipe: &Recipe, lab: &Lab) -> Result<String> {
    let recipe_json = serde_json::to_string(recipe)?;
    let mut inputs = recipe_json.replace(lab.out.to_string_lossy().as_ref(), "");
    if let Some(parent) = &recipe.parent {
        inputs += &System::find(parent, None)?.fingerprint();
    }
    inputs += &lab.data[balanced::FILE];
    Ok(storage::sha256(inputs.as_bytes()))
}
