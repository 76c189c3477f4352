//! A presenter's own sentences, patches and models. They are read in the tab, and sent nowhere.

use doctora_bridge::browser::{describe, read_bytes};
use doctora_core::{
    Patch,
    site::{Asset, ModelAssets},
    text::decode_lines,
    winomt,
};
use web_sys::{File, HtmlInputElement, Url};

use crate::state::{MAX_TEXT_LENGTH, OwnModel, OwnSentence};

const MAX_LIST_BYTES: f64 = 1e6;
const MAX_MODEL_BYTES: f64 = 1e9;
const WEIGHTS_NAME: &str = "model.safetensors";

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

/// Reads a file that has a sentence on each line, or a test set in WinoMT's format.
pub async fn sentences(file: File) -> Result<Vec<OwnSentence>, String> {
    if file.size() > MAX_LIST_BYTES {
        return Err("it is larger than 1 MB".into());
    }
    let bytes = read_bytes(file.array_buffer()).await?;
    let decoded = decode_lines(&bytes)?;
    let lines: Vec<&str> = decoded.iter().map(|line| line.trim()).collect();
    for (number, line) in (1..).zip(&lines) {
        if line.chars().count() > MAX_TEXT_LENGTH {
            return Err(format!(
                "line {number} has more than {MAX_TEXT_LENGTH} characters"
            ));
        }
    }

    let sentences = if lines.iter().any(|line| winomt::is_row(line)) {
        test_set(lines)?
    } else {
        plain_list(lines)
    };
    if sentences.is_empty() {
        return Err("it has no sentence".into());
    }
    Ok(sentences)
}

fn test_set(lines: Vec<&str>) -> Result<Vec<OwnSentence>, String> {
    let rows = winomt::parse(lines).map_err(|error| error.to_string())?;
    let sentences = rows.into_iter().map(|row| OwnSentence {
        text: row.sentence.clone(),
        row: Some(row),
    });
    Ok(sentences.collect())
}

fn plain_list(lines: Vec<&str>) -> Vec<OwnSentence> {
    lines
        .into_iter()
        .filter(|line| !line.is_empty())
        .map(|line| OwnSentence {
            text: line.into(),
            row: None,
        })
        .collect()
}

/// Takes the files of a folder that Doctora wrote: a whole model, or only patches, which are small
/// files that change a model. `site_model` names the site's model that is chosen now, which patches
/// alone are applied to.
pub async fn model(mut files: Vec<File>, site_model: String) -> Result<OwnModel, String> {
    let total_bytes: f64 = files.iter().map(|file| file.size()).sum();
    if total_bytes > MAX_MODEL_BYTES {
        return Err("it is larger than 1 GB".into());
    }
    // Shorter names come first, so that `patch-2` is applied before `patch-10`.
    files.sort_by_key(|file| (file.name().len(), file.name()));
    let (weights, patches): (Vec<&File>, Vec<&File>) = files
        .iter()
        .filter(|file| file.name().ends_with(".safetensors"))
        .partition(|file| file.name() == WEIGHTS_NAME);

    let Some(namesake) = weights.first().or(patches.last()) else {
        return Err("there is no .safetensors file among them".into());
    };
    let whole_model = if weights.is_empty() {
        None
    } else {
        Some(whole_model(&files)?)
    };
    let mut takes_marks = false;
    for file in &patches {
        let bytes = read_bytes(file.array_buffer()).await?;
        let patch =
            Patch::from_bytes(&bytes).map_err(|error| format!("{}: {error}", file.name()))?;
        takes_marks |= patch.marks;
    }
    Ok(OwnModel {
        takes_marks,
        name: namesake.name(),
        site_model,
        files: whole_model,
        patches: patches.into_iter().map(asset).collect::<Result<_, _>>()?,
    })
}

fn whole_model(files: &[File]) -> Result<ModelAssets, String> {
    Ok(ModelAssets {
        config: asset_named("config.json", files)?,
        tokenizer: asset_named("tokenizer.json", files)?,
        weights: asset_named(WEIGHTS_NAME, files)?,
        decoder: None,
        patches: Vec::new(),
    })
}

fn asset_named(name: &str, files: &[File]) -> Result<Asset, String> {
    match files.iter().find(|file| file.name() == name) {
        Some(file) => asset(file),
        None => Err(format!("{name} is missing")),
    }
}

/// Gives a file a `blob:` address, from which a worker can fetch it.
fn asset(file: &File) -> Result<Asset, String> {
    let bytes = file.size() as usize;
    Ok(Asset {
        path: Url::create_object_url_with_blob(file).map_err(describe)?,
        transferred: bytes,
        bytes,
        sha256: String::new(),
    })
}
