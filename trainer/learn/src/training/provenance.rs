//! A run's *provenance*: the recipe (its TOML settings), the model that it begins with, and the
//! origin of its data. This is stored with the trained model. Its hash is the run's *fingerprint*,
//! which must match for an unfinished run to resume.

use std::path::{Component, Path};

use doctora_files::{messages::without_passwords, output, run_folder, storage};
use serde_json::{Map, Value, json};

use super::{Recipe, summary::Summary};

pub struct Provenance(Value);

impl Provenance {
    /// `start` is the fingerprint of the model that the run begins with.
    pub fn new(recipe: &Recipe, start: &str, data: &[Summary]) -> Self {
        Self(json!({ "recipe": recipe, "start": start, "data": data }))
    }

    /// The run's fingerprint. It is the same wherever the files lie: paths are left out or cut to
    /// their last part, since the hashes of the first model and of the data stand for them.
    pub fn fingerprint(&self) -> String {
        let mut json = self.0.clone();
        json["recipe"]["parent"] = Value::Null;
        if let Value::Array(corpora) = &mut json["data"] {
            for corpus in corpora {
                corpus["files"] = sorted_hashes(&corpus["files"]).into();
                keep_conflicts(corpus);
            }
        }
        hash(&map_strings(json, file_name))
    }

    /// The fingerprint that the first release of Doctora stores, so that its runs can be resumed.
    pub fn first_release_fingerprint(&self) -> String {
        hash(&self.0)
    }

    /// The provenance without anything that tells of the user's folders or passwords.
    pub fn for_sharing(&self) -> Value {
        map_strings(self.0.clone(), without_private_parts)
    }
}

/// The provenance of the unfinished run in `folder`, if it will be resumed. It is null if the first
/// release began the run.
fn stored(folder: &Path) -> Option<Value> {
    let will_resume = run_folder::has_checkpoint(folder) && !output::may_overwrite();
    will_resume.then(|| serde_json::from_slice(&run_folder::provenance(folder)).unwrap_or_default())
}

/// Whether `folder` holds a run to resume that began with another model than this fingerprint's.
pub fn began_with_other_model(folder: &Path, fingerprint: impl FnOnce() -> String) -> bool {
    stored(folder).is_some_and(|provenance| provenance["start"] != fingerprint())
}

pub fn began_with_other_preset(folder: &Path, preset: &str) -> bool {
    stored(folder).is_some_and(|provenance| provenance["recipe"]["preset"] != preset)
}

/// Counts the conflicting pairs as kept, so that a run still resumes after the rules that find them
/// have changed.
fn keep_conflicts(corpus: &mut Value) {
    let count = |key: &str| corpus[key].as_u64().unwrap_or_default();
    corpus["kept"] = (count("kept") + count("conflicting")).into();
    corpus["conflicting"] = 0.into();
}

fn hash(json: &Value) -> String {
    storage::sha256(json.to_string().as_bytes())
}

/// The hashes of a corpus's files without their names. Each hash keeps its JSON quotation marks,
/// because stored fingerprints were computed with them.
fn sorted_hashes(files: &Value) -> Vec<String> {
    let Value::Object(hashes_by_name) = files else {
        return Vec::new();
    };
    let mut hashes: Vec<String> = hashes_by_name.values().map(Value::to_string).collect();
    hashes.sort();
    hashes
}

fn without_private_parts(text: &str) -> String {
    let reveals_folders = Path::new(text).has_root() || text.starts_with("../..");
    if reveals_folders {
        file_name(text)
    } else {
        without_passwords(text)
    }
}

/// The last part of a path. A URL is left whole.
fn file_name(text: &str) -> String {
    let is_url = text.contains("://");
    match Path::new(text).components().next_back() {
        Some(Component::Normal(name)) if !is_url => name.to_string_lossy().into(),
        _ => text.into(),
    }
}

/// Applies `change` to each string in `json`. The keys of a `files` object are paths, so there it
/// changes the keys.
fn map_strings(json: Value, change: fn(&str) -> String) -> Value {
    match json {
        Value::String(text) => change(&text).into(),
        Value::Array(items) => items
            .into_iter()
            .map(|item| map_strings(item, change))
            .collect(),
        Value::Object(fields) => {
            let mut changed_fields = Map::new();
            for (key, value) in fields {
                let changed = match value {
                    Value::Object(files) if key == "files" => map_keys(files, change),
                    other => map_strings(other, change),
                };
                changed_fields.insert(key, changed);
            }
            Value::Object(changed_fields)
        }
        other => other,
    }
}

fn map_keys(object: Map<String, Value>, change: fn(&str) -> String) -> Value {
    object
        .into_iter()
        .map(|(key, value)| (change(&key), value))
        .collect()
}
