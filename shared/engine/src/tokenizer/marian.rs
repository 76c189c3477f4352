//! Marian's tokenizer. Each language has its own *cutter*, a SentencePiece model that cuts text
//! into pieces, and one *numbering*, from `vocab.json`, gives the pieces of both their token ids.

use std::{collections::BTreeMap, sync::Arc};

use doctora_core::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Tokenizer, Tokenizers, failed};

const CONTROL_PIECES: [&str; 4] = ["<unk>", "<s>", "</s>", "<pad>"];

/// Both cutters and the vocabulary. As JSON, they take the place of a `tokenizer.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Files {
    /// For the source and the target.
    pub cutters: [tokenizers::Tokenizer; 2],
    pub vocabulary: BTreeMap<String, u32>,
}

/// Whether `file` holds [`Files`], and is no ordinary `tokenizer.json`.
pub(super) fn is_marian(file: &[u8]) -> bool {
    file.starts_with(br#"{"cutters":"#)
}

pub(super) fn load(file: &[u8], vocabulary_size: usize) -> Result<Tokenizers> {
    let files: Files = serde_json::from_slice(file).map_err(|cause| failed(cause.into()))?;
    let ids = files.vocabulary;
    let pieces = text_pieces(&ids, vocabulary_size)?;
    let Some(&unknown) = ids.get("<unk>") else {
        return Err(Error::Tokenizer("vocab.json has no <unk>".into()));
    };
    let numbering = Arc::new(Numbering {
        ids,
        unknown,
        file: file.into(),
    });

    let tokenizer = |cutter| Tokenizer {
        inner: cutter,
        pieces: pieces.clone(),
        unknown: Some(unknown),
        numbering: Some(numbering.clone()),
        source: None,
    };
    let [source, target] = files.cutters.map(tokenizer).map(Arc::new);
    Ok(Tokenizers { source, target })
}

/// By id: the piece, or `None` for a token that is no text.
fn text_pieces(ids: &BTreeMap<String, u32>, vocabulary_size: usize) -> Result<Vec<Option<String>>> {
    let mut pieces = vec![None; vocabulary_size];
    for (piece, &id) in ids {
        let Some(place) = pieces.get_mut(id as usize) else {
            return Err(Error::Tokenizer(format!(
                "vocab.json has more than the model's {vocabulary_size} tokens"
            )));
        };
        let is_text = !CONTROL_PIECES.contains(&piece.as_str()) && language_code(piece).is_none();
        *place = is_text.then(|| piece.clone());
    }
    Ok(pieces)
}

/// The model's ids for pieces, which are not the cutters' own.
pub(super) struct Numbering {
    pub ids: BTreeMap<String, u32>,
    unknown: u32,
    /// The JSON of the [`Files`] that this was loaded from.
    pub file: Vec<u8>,
}

impl Numbering {
    pub fn number(&self, piece: &str) -> u32 {
        self.ids.get(piece).copied().unwrap_or(self.unknown)
    }

    pub fn encode(&self, text: &str, cutter: &tokenizers::Tokenizer) -> Result<Vec<u32>> {
        let mut tokens = Vec::new();
        let mut rest = text;
        if let Some(code) = self.leading_code(text) {
            tokens.push(self.number(code));
            rest = &text[code.len()..];
        }
        // Pieces are numbered by their text, since a letter that only the other language has is
        // unknown to the cutter, yet has an id.
        let cut = cutter.encode(rest, false).map_err(failed)?;
        for piece in cut.get_tokens() {
            if CONTROL_PIECES.contains(&piece.as_str()) {
                tokens.push(self.unknown);
            } else {
                tokens.push(self.number(piece));
            }
        }
        Ok(tokens)
    }

    /// The `>>deu<<` that `text` starts with, if the vocabulary has it.
    pub fn leading_code<'a>(&self, text: &'a str) -> Option<&'a str> {
        let end = text.find("<<")? + "<<".len();
        let code = &text[..end];
        let is_known = language_code(code).is_some() && self.ids.contains_key(code);
        is_known.then_some(code)
    }
}

/// The `deu` of a piece such as `>>deu<<`.
pub(super) fn language_code(piece: &str) -> Option<&str> {
    let code = piece.strip_prefix(">>")?.strip_suffix("<<")?;
    if code.is_empty() { None } else { Some(code) }
}
