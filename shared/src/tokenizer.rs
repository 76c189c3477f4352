//! Text to tokens and back, through a `tokenizer.json`.

use std::collections::HashSet;

use crate::{
    error::{Error, Result},
    text::spelling::GAP,
};

/// How SentencePiece marks the start of a word.
const WORD_START: char = '▁';

pub(crate) struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// By id: the piece, or `None` for a token that is no text, such as padding.
    pieces: Vec<Option<String>>,
    unknown: Option<u32>,
}

fn failed(cause: tokenizers::Error) -> Error {
    Error::Tokenizer(cause.to_string())
}

impl Tokenizer {
    /// `vocabulary_size` is the model's, which may be padded beyond the tokenizer's.
    pub fn parse(json: &[u8], vocabulary_size: usize) -> Result<Self> {
        let mut inner = tokenizers::Tokenizer::from_bytes(json).map_err(failed)?;
        inner.with_padding(None).with_truncation(None).map_err(failed)?;
        let mut pieces = vec![None; vocabulary_size];
        for (piece, id) in inner.get_vocab(true) {
            *pieces
                .get_mut(id as usize)
                .ok_or_else(|| Error::Tokenizer(format!("it has more than the model's {vocabulary_size} tokens")))? =
                Some(piece);
        }
        for (id, _) in inner.get_added_tokens_decoder().iter().filter(|(_, token)| token.special) {
            pieces[*id as usize] = None;
        }
        Ok(Self { unknown: inner.token_to_id("<unk>"), inner, pieces })
    }

    /// The tokens of `text`, with no end token.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        let encode = |text: &str| Ok(self.inner.encode_fast(text, false).map_err(failed)?.get_ids().to_vec());
        let tokens = encode(text)?;
        if tokens.iter().all(|&token| self.is_text(token) || self.is_unknown(token)) {
            return Ok(tokens);
        }
        // Somebody typed the name of a control token, such as `</s>`. It is text like any other.
        encode(&text.replace('<', &GAP.to_string()))
    }

    /// Unknown tokens become [`GAP`].
    pub fn decode(&self, tokens: &[u32]) -> String {
        let mut text = String::new();
        for &token in tokens {
            match &self.pieces[token as usize] {
                Some(piece) => text.push_str(piece),
                None => text.push(GAP),
            }
        }
        Vec::from_iter(text.split(WORD_START).filter(|word| !word.is_empty())).join(" ")
    }

    pub fn is_text(&self, token: u32) -> bool {
        matches!(self.pieces.get(token as usize), Some(Some(_)))
    }

    pub fn is_unknown(&self, token: u32) -> bool {
        Some(token) == self.unknown
    }

    #[cfg(feature = "debias")]
    pub fn has_letters(&self, token: u32) -> bool {
        self.pieces[token as usize].as_ref().is_some_and(|piece| piece.contains(char::is_alphabetic))
    }

    /// The characters that are pieces of their own, and so can be written anywhere.
    pub fn alphabet(&self) -> HashSet<char> {
        self.pieces.iter().flatten().filter_map(|piece| piece.parse().ok()).collect()
    }
}
