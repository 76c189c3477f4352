//! Reads and checks a presenter's own sentences, patches and models. They are sent nowhere.
//!
//! A *patch* is a small file that changes a model. Its *lineage* names the weights that it fits.

use doctora_bridge::browser::{describe, read_bytes};
use doctora_core::{
    Language, Patch,
    site::{Asset, AssetPart, Model, ModelAssets, read_sentence_list},
    weights::Checkpoint,
};
use serde_json::Value;
use web_sys::{File, HtmlInputElement, Url};

use crate::state::{OwnList, OwnModel};

const MAX_LIST_BYTES: f64 = 1e6;
const MAX_MODEL_BYTES: f64 = 1e9;
const WEIGHTS_NAME: &str = "model.safetensors";
const CONFIG_NAME: &str = "config.json";
const TOKENIZER_NAME: &str = "tokenizer.json";
const DESCRIPTION_NAME: &str = "doctora.json";

/// Returns the chosen files, and empties the field so that the same file can be chosen again.
pub fn take_files(input: &HtmlInputElement) -> Vec<File> {
    let files = match input.files() {
        Some(list) => (0..list.length())
            .filter_map(|index| list.get(index))
            .collect(),
        None => Vec::new(),
    };
    input.set_value("");
    files
}

/// Whether a file of a model's folder is needed to run it.
pub fn is_of_model(file: &File) -> bool {
    let name = file.name();
    name.ends_with(".safetensors")
        || [CONFIG_NAME, TOKENIZER_NAME, DESCRIPTION_NAME].contains(&name.as_str())
}

pub async fn list(file: &File) -> Result<OwnList, String> {
    if file.size() > MAX_LIST_BYTES {
        return Err("it is larger than 1 MB".into());
    }
    Ok(OwnList {
        file_name: file.name(),
        sentences: read_sentence_list(&contents(file).await?)?,
    })
}

/// Takes the files of a folder that Doctora wrote: a whole model, or only patches, which must then
/// fit `site_model`. Either must translate into that model's language.
pub async fn model(files: &[File], site_model: &Model) -> Result<OwnModel, String> {
    if files.iter().map(|file| file.size()).sum::<f64>() > MAX_MODEL_BYTES {
        return Err("it is larger than 1 GB".into());
    }
    let folder = Folder(files);
    let weights = folder.find(WEIGHTS_NAME);
    let patch_files = folder.patches();
    let Some(namesake) = weights.or(patch_files.last().copied()) else {
        return Err("there is no .safetensors file among them".into());
    };
    if folder.find(DESCRIPTION_NAME).is_some() {
        let description = folder.json(DESCRIPTION_NAME).await?;
        ensure_language(description["target"].as_str(), site_model)?;
    }

    let mut own = OwnModel {
        file_name: namesake.name(),
        site_model: site_model.name.clone(),
        files: None,
        patches: Vec::new(),
        takes_marks: false,
    };
    let mut lineage = site_model.lineage.clone();
    if let Some(weights) = weights {
        let read = Checkpoint::read(&contents(weights).await?).map(|read| read.lineage);
        lineage = read.map_err(|error| format!("{WEIGHTS_NAME}: {error}"))?;
        folder.json(TOKENIZER_NAME).await?;
        own.takes_marks = folder.json(CONFIG_NAME).await?["doctora_takes_marks"] == true;
        own.files = Some(folder.whole_model()?);
    }
    for file in patch_files {
        let name = file.name();
        let patch = Patch::from_bytes(&contents(file).await?);
        let patch = patch.map_err(|error| format!("{name}: {error}"))?;
        ensure_language(target_of(&patch), site_model)?;
        if patch.lineage != lineage {
            let language = site_model.language.name();
            return Err(format!(
                "{name} was made for other weights than this {language} model’s. Choose its own \
                 language first, and give all the patches of its folder"
            ));
        }
        lineage = patch.lineage_after();
        own.takes_marks |= patch.marks;
        own.patches.push(asset(file)?);
    }
    Ok(own)
}

/// German and French share their weights, so only its recipe tells which a trained patch is for.
fn target_of(patch: &Patch) -> Option<&str> {
    let recipe = &patch.recipe["recipe"];
    let of_parent = || recipe["parent"].as_str()?.strip_prefix("en-")?.get(..2);
    recipe["target"].as_str().or_else(of_parent)
}

fn ensure_language(target: Option<&str>, site_model: &Model) -> Result<(), String> {
    let chosen = site_model.language;
    let Some(code) = target.filter(|&code| code != chosen.code()) else {
        return Ok(());
    };
    let own = Language::from_code(code).map_or(code, |language| language.name());
    let chosen = chosen.name();
    Err(format!("it translates into {own}, and {chosen} is chosen"))
}

struct Folder<'a>(&'a [File]);

impl Folder<'_> {
    fn find(&self, name: &str) -> Option<&File> {
        self.0.iter().find(|file| file.name() == name)
    }

    fn require(&self, name: &str) -> Result<&File, String> {
        self.find(name).ok_or(format!("{name} is missing"))
    }

    /// In the order in which they apply. Shorter names come first, so `patch-2` is before `patch-10`.
    fn patches(&self) -> Vec<&File> {
        let is_patch = |name: String| name.ends_with(".safetensors") && name != WEIGHTS_NAME;
        let mut patches = Vec::from_iter(self.0.iter().filter(|file| is_patch(file.name())));
        patches.sort_by_key(|file| (file.name().len(), file.name()));
        patches
    }

    async fn json(&self, name: &str) -> Result<Value, String> {
        let bytes = contents(self.require(name)?).await?;
        serde_json::from_slice(&bytes).map_err(|error| format!("{name} is damaged: {error}"))
    }

    fn whole_model(&self) -> Result<ModelAssets, String> {
        Ok(ModelAssets {
            config: asset(self.require(CONFIG_NAME)?)?,
            tokenizer: asset(self.require(TOKENIZER_NAME)?)?,
            weights: asset(self.require(WEIGHTS_NAME)?)?,
            decoder: None,
            patches: Vec::new(),
        })
    }
}

async fn contents(file: &File) -> Result<Vec<u8>, String> {
    read_bytes(file.array_buffer()).await
}

/// Gives a file a `blob:` address, from which a worker can fetch it.
fn asset(file: &File) -> Result<Asset, String> {
    let bytes = file.size() as usize;
    Ok(Asset(vec![AssetPart {
        path: Url::create_object_url_with_blob(file).map_err(describe)?,
        transferred: bytes,
        bytes,
        sha256: String::new(),
    }]))
}
