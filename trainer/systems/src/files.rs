//! Reads and writes a model's files as Python's `transformers` lays them out. The weights may be
//! safetensors, whole or in shards, or a PyTorch pickle. The tokenizer may be `tokenizer.json` or
//! SentencePiece files.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{Language, weights::pack_weights};
use doctora_engine::{Export, SentencePieceFiles, export::Standalone};
use doctora_files::{
    input,
    models::{
        layout::{
            CONFIG, ModelBytes, PICKLE, SAFETENSORS, SENTENCEPIECE, TOKENIZER, TOKENIZER_CONFIG,
        },
        shards,
    },
    output, storage,
};
use pytorch_reader::{DType, PytorchReader};
use safetensors::Dtype;
use serde::Deserialize;
use serde_json::{Value, json};

/// How the name of the embedding table ends, where the encoder and the decoder share it.
const SHARED_TABLE: &str = "shared.weight";

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenizerConfig {
    target_lang: Option<String>,
    separate_vocabs: bool,
}

/// The config, the tokenizer and the weights, in the forms that the engine loads.
pub fn read(folder: &Path) -> Result<ModelBytes> {
    Ok(ModelBytes {
        config: read_file(folder, CONFIG)?,
        tokenizer: read_tokenizer(folder)?,
        weights: read_weights(folder)?,
    })
}

fn read_file(folder: &Path, file: &str) -> Result<Vec<u8>> {
    let path = folder.join(file);
    ensure!(
        path.is_file(),
        "{} has no {file}; a model folder holds {CONFIG}, {SAFETENSORS} or {PICKLE}, \
         and {TOKENIZER} or {}",
        folder.display(),
        SENTENCEPIECE.join(", ")
    );
    input::read_bytes(&path)
}

fn read_tokenizer(folder: &Path) -> Result<Vec<u8>> {
    if !uses_sentencepiece(folder) {
        return read_file(folder, TOKENIZER);
    }
    ensure!(
        !tokenizer_config(folder)?.separate_vocabs,
        "{} has a vocabulary for each language, which Doctora cannot load",
        folder.display()
    );
    let [source, target, vocabulary] = SENTENCEPIECE.map(|file| read_file(folder, file));
    SentencePieceFiles([&source?, &target?, &vocabulary?])
        .convert()
        .with_context(|| folder.display().to_string())
}

fn read_weights(folder: &Path) -> Result<Vec<u8>> {
    let has = |file: &str| folder.join(file).is_file();
    if !has(SAFETENSORS) {
        if has(shards::INDEX) {
            return shards::merge(folder);
        }
        if has(PICKLE) {
            let path = folder.join(PICKLE);
            let name = path.display();
            return unpickle(&path)
                .with_context(|| format!("{name} is cut short, or is no PyTorch checkpoint"));
        }
    }
    read_file(folder, SAFETENSORS)
}

/// A folder that has both kinds of tokenizer uses its `tokenizer.json`.
fn uses_sentencepiece(folder: &Path) -> bool {
    let [source_model, ..] = SENTENCEPIECE;
    folder.join(source_model).is_file() && !folder.join(TOKENIZER).is_file()
}

/// The language that an OPUS-MT model says it translates into, if Doctora has a lexicon for it.
pub fn target(folder: &Path) -> Result<Option<String>> {
    let code = tokenizer_config(folder)?.target_lang;
    let language = code.and_then(|code| Language::from_code(&code));
    Ok(language.map(|language| language.to_string()))
}

fn tokenizer_config(folder: &Path) -> Result<TokenizerConfig> {
    let path = folder.join(TOKENIZER_CONFIG);
    if !path.is_file() {
        return Ok(TokenizerConfig::default());
    }
    serde_json::from_slice(&input::read_bytes(&path)?)
        .with_context(|| format!("{} is damaged", path.display()))
}

/// Converts a PyTorch checkpoint to safetensors. Only its tensors are read; no code in it is run.
fn unpickle(path: &Path) -> Result<Vec<u8>> {
    let reader = PytorchReader::new(path)?;
    let shared_table = reader
        .tensors()
        .values()
        .find(|tensor| tensor.name.ends_with(SHARED_TABLE));
    let shared_bytes = shared_table.map(|tensor| tensor.read()).transpose()?;

    let mut tensors = Vec::new();
    for tensor in reader.tensors().values() {
        // The engine computes a Marian model's position embeddings itself.
        if tensor.name.contains("embed_positions") {
            continue;
        }
        let dtype = match tensor.dtype() {
            DType::F32 => Dtype::F32,
            DType::F16 => Dtype::F16,
            DType::BF16 => Dtype::BF16,
            other => bail!(
                "{} holds {other:?}, not floats of 16 or 32 bits",
                tensor.name
            ),
        };
        let bytes = tensor.read()?;
        // The file holds a tied table under each of its names, and one copy is enough.
        let is_copy = !tensor.name.ends_with(SHARED_TABLE) && shared_bytes.as_ref() == Some(&bytes);
        if !is_copy {
            tensors.push((tensor.name.clone(), dtype, tensor.shape().to_vec(), bytes));
        }
    }
    Ok(pack_weights(tensors, storage::sha256_of_file(path)?))
}

/// Writes a model that `transformers` can load. `base` is the folder of the model that `export` was
/// made from, and is `None` for a model trained from scratch.
pub fn write(folder: &Path, export: &Export, base: Option<&Path>) -> Result<()> {
    let settings = json!({ "eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>" });
    write_with(folder, export, base, settings)
}

/// As [`write()`], for a tokenizer that restores unknown letters, and so must not drop `<unk>`.
pub fn write_standalone(folder: &Path, model: &Standalone, base: Option<&Path>) -> Result<()> {
    output::write(
        &folder.join("generation_config.json"),
        &model.generation_config,
    )?;
    let settings = json!({
        "eos_token": "</s>",
        "pad_token": "<pad>",
        "clean_up_tokenization_spaces": false,
    });
    write_with(folder, &model.export, base, settings)
}

/// `settings` are for the tokenizer.
fn write_with(
    folder: &Path,
    export: &Export,
    base: Option<&Path>,
    mut settings: Value,
) -> Result<()> {
    let write = |file: &str, bytes: &[u8]| output::write(&folder.join(file), bytes);
    if let Some(base) = base
        && uses_sentencepiece(base)
    {
        for file in SENTENCEPIECE {
            write(file, &input::read_bytes(&base.join(file))?)?;
        }
        settings["tokenizer_class"] = "MarianTokenizer".into();
    } else {
        write(TOKENIZER, &export.tokenizer)?;
        // With this class, `transformers` uses that file as it is, instead of looking for
        // SentencePiece files.
        settings["tokenizer_class"] = "PreTrainedTokenizerFast".into();
        settings["model_input_names"] = json!(["input_ids", "attention_mask"]);
    }
    write(TOKENIZER_CONFIG, format!("{settings:#}\n").as_bytes())?;
    write(CONFIG, &export.config)?;
    write(SAFETENSORS, &export.weights)
}
