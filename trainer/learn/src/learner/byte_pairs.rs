//! Learns a byte-pair vocabulary from text.

use doctora_core::error::Result;
use doctora_engine::tokenizer::failed;
use serde_json::{Value, json};
use tokenizers::{
    AddedToken, Tokenizer,
    models::{TrainerWrapper, bpe::BpeTrainer},
};

/// Each token's id is its index in this list.
const CONTROL_TOKENS: [&str; 3] = ["</s>", "<unk>", "<pad>"];
pub(super) const END_TOKEN: u32 = 0;
pub(super) const PADDING_TOKEN: u32 = 2;

pub(crate) struct Learned {
    /// The contents of its `tokenizer.json`.
    pub json: String,
    pub size: usize,
}

/// A vocabulary of about `size` pieces.
pub(crate) fn learn<'a>(
    size: usize,
    text: impl Iterator<Item = &'a str> + Send,
) -> Result<Learned> {
    let mut tokenizer = Tokenizer::from_bytes(untrained().to_string()).map_err(failed)?;
    let control_tokens = CONTROL_TOKENS.map(|token| AddedToken::from(token, true));
    let trainer = BpeTrainer::builder()
        .vocab_size(size)
        .special_tokens(control_tokens.into())
        .show_progress(false)
        .build();
    tokenizer
        .train(&mut TrainerWrapper::from(trainer), text)
        .map_err(failed)?;
    Ok(Learned {
        json: tokenizer.to_string(false).map_err(failed)?,
        size: tokenizer.get_vocab_size(true),
    })
}

/// A `tokenizer.json` that has no pieces yet.
fn untrained() -> Value {
    let word_starts = json!({
        "type": "Metaspace",
        "replacement": "▁",
        "prepend_scheme": "always",
        "split": true,
    });
    let sentence = json!({ "Sequence": { "id": "A", "type_id": 0 } });
    let end = json!({ "SpecialToken": { "id": "</s>", "type_id": 0 } });
    json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": { "type": "NFKC" },
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [
                { "type": "WhitespaceSplit" },
                word_starts,
                { "type": "Punctuation", "behavior": "Isolated" },
            ],
        },
        "post_processor": {
            "type": "TemplateProcessing",
            "single": [sentence, end],
            "pair": [sentence, end],
            "special_tokens": {
                "</s>": { "id": "</s>", "ids": [END_TOKEN], "tokens": ["</s>"] },
            },
        },
        "decoder": word_starts,
        "model": {
            "type": "BPE",
            "unk_token": "<unk>",
            "fuse_unk": true,
            "vocab": {},
            "merges": [],
        },
    })
}
