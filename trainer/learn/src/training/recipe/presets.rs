//! A *preset* is a built-in set of defaults for a *recipe*, the TOML file that describes a training
//! run. A key that the recipe leaves out comes from its preset, or else from `base.toml`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use toml::{Table, Value};

/// The name of a file in `models/presets`, with its text.
macro_rules! preset_file {
    ($name:literal) => {
        PresetFile {
            name: $name,
            text: include_str!(concat!("../../../../../models/presets/", $name, ".toml")),
        }
    };
}

struct PresetFile {
    name: &'static str,
    text: &'static str,
}

const BASE: PresetFile = preset_file!("base");
const PRESETS: [PresetFile; 9] = [
    preset_file!("spanish"),
    preset_file!("debias"),
    preset_file!("counterfactual"),
    preset_file!("one-person"),
    preset_file!("thesis-finetune"),
    preset_file!("thesis"),
    preset_file!("small"),
    preset_file!("tiny"),
    preset_file!("finetune"),
];

/// The default value, with no name and no keys, stands for no preset.
#[derive(Default)]
pub struct Preset {
    name: &'static str,
    keys: Table,
}

impl Preset {
    /// The preset that `recipe` names. A recipe with a parent that names none gets `finetune`.
    pub fn of(recipe: &Table) -> Result<Self> {
        match recipe.get("preset").and_then(Value::as_str) {
            Some(name) => Self::named(name),
            None if recipe.contains_key("parent") => Self::named("finetune"),
            None => Ok(Self::default()),
        }
    }

    fn named(name: &str) -> Result<Self> {
        let Some(file) = PRESETS.iter().find(|file| file.name == name) else {
            let names = PRESETS.map(|file| file.name).join(", ");
            bail!("the preset must be one of {names}");
        };
        Ok(Self {
            name: file.name,
            keys: file.text.parse()?,
        })
    }

    /// The test sets that the preset excludes, if `recipe` has a list that takes their place.
    pub fn replaced_exclusions(&self, recipe: &Table) -> Result<Vec<PathBuf>> {
        match exclusions(&self.keys) {
            Some(files) if exclusions(recipe).is_some() => Ok(files.clone().try_into()?),
            _ => Ok(Vec::new()),
        }
    }

    /// A message for the user, if `recipe` has corpora that take the place of the preset's.
    pub fn replacement_notice(&self, recipe: &Table) -> Option<String> {
        if !recipe.contains_key("corpus") {
            return None;
        }
        let corpora = self.keys.get("corpus")?.as_array()?;
        let mut names: Vec<&str> = corpora
            .iter()
            .map(|corpus| first_file(corpus).unwrap_or("generated sentences"))
            .collect();
        names.sort();
        names.dedup();
        Some(format!(
            "The recipe's own corpora replace all those of the preset {}: {}",
            self.name,
            names.join(", ")
        ))
    }

    /// `recipe`, with the keys that it leaves out filled in from the preset and `base.toml`.
    pub fn complete(self, recipe: Table) -> Result<Table> {
        let mut merged: Table = BASE.text.parse()?;
        overlay(&mut merged, self.keys);
        overlay(&mut merged, recipe);
        Ok(merged)
    }
}

fn exclusions(recipe: &Table) -> Option<&Value> {
    recipe.get("data")?.get("exclude")
}

fn first_file(corpus: &Value) -> Option<&str> {
    corpus.get("files")?.get(0)?.as_str()
}

/// Sections such as `[training]` are merged key by key. Any other value is replaced whole.
fn overlay(below: &mut Table, above: Table) {
    for (key, value) in above {
        match (below.get_mut(&key), value) {
            (Some(Value::Table(section)), Value::Table(changes)) => {
                // `steps` counts before `epochs`, so inherited steps would override these epochs.
                if changes.contains_key("epochs") {
                    section.remove("steps");
                }
                section.extend(changes);
            }
            (_, value) => {
                below.insert(key, value);
            }
        }
    }
}
