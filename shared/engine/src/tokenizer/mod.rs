//! Text to tokens and back, through a `tokenizer.json` or SentencePiece's files. A *token* is a
//! number, and its *piece* is the text that it stands for, such as "▁doc". *Control* tokens, such
//! as padding and the end token, stand for no text.

mod copying;
mod marian;
mod new_pieces;
mod sentencepiece;

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use doctora_core::{
    Language,
    error::{Error, Result},
    text::spelling::GAP,
};
use tokenizers::Model;

pub(crate) use self::copying::OPENING_MARKS;
pub use self::sentencepiece::SentencePieceFiles;
use self::{
    copying::ends_in_opening_mark,
    marian::{Numbering, language_code},
};

/// How SentencePiece marks the start of a word.
pub const WORD_START: char = '▁';

/// Starts the names that fill the ids of a model's unused rows. Spaces have become [`WORD_START`]
/// by the time that text is cut into pieces, so no text ever matches these names.
const SPARE: &str = "<spare ";

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    /// By id: the piece, or `None` for a token that is no text, such as padding.
    pieces: Vec<Option<String>>,
    unknown: Option<u32>,
    /// Only a tokenizer that was made of SentencePiece's files has this.
    numbering: Option<Arc<Numbering>>,
    /// Only a decoder that copies has this. Its ids come first, and have no `pieces` here.
    source: Option<Arc<Tokenizer>>,
}

/// A model's tokenizers, which may be one and the same.
pub struct Tokenizers {
    pub source: Arc<Tokenizer>,
    pub target: Arc<Tokenizer>,
}

/// An error of the `tokenizers` crate as one of Doctora's.
pub fn failed(cause: tokenizers::Error) -> Error {
    Error::Tokenizer(cause.to_string())
}

fn spare_name(id: usize) -> String {
    format!("{SPARE}{id}>")
}

impl Tokenizer {
    /// `file` is [`crate::ModelFiles::tokenizer`].
    pub fn load(file: &[u8], vocabulary_size: usize) -> Result<Tokenizers> {
        if marian::is_marian(file) {
            return marian::load(file, vocabulary_size);
        }
        let both = Arc::new(Self::parse(file, vocabulary_size)?);
        Ok(Tokenizers {
            source: both.clone(),
            target: both,
        })
    }

    /// `vocabulary_size` is the model's, which may be padded beyond the tokenizer's.
    pub fn parse(json: &[u8], vocabulary_size: usize) -> Result<Self> {
        let mut inner = tokenizers::Tokenizer::from_bytes(json).map_err(failed)?;
        inner
            .with_padding(None)
            .with_truncation(None)
            .map_err(failed)?;
        let mut pieces = vec![None; vocabulary_size];
        for (piece, id) in inner.get_vocab(true) {
            let Some(place) = pieces.get_mut(id as usize) else {
                return Err(Error::Tokenizer(format!(
                    "it has more than the model's {vocabulary_size} tokens"
                )));
            };
            *place = if piece.starts_with(SPARE) {
                None
            } else {
                Some(piece)
            };
        }
        for (id, token) in inner.get_added_tokens_decoder() {
            if token.special {
                pieces[id as usize] = None;
            }
        }
        // An exported tokenizer does not list the unknown token as special.
        let unknown = inner.token_to_id("<unk>");
        if let Some(id) = unknown {
            pieces[id as usize] = None;
        }
        Ok(Self {
            unknown,
            inner,
            pieces,
            numbering: None,
            source: None,
        })
    }

    /// The tokens that spell one piece of another vocabulary.
    pub fn split(&self, piece: &str) -> Result<Vec<u32>> {
        let tokens = self.inner.get_model().tokenize(piece).map_err(failed)?;
        let id_of = |token: &tokenizers::Token| match &self.numbering {
            Some(numbering) => numbering.number(&token.value),
            None => self.own_token(token.id),
        };
        Ok(tokens.iter().map(id_of).collect())
    }

    /// Whether it was made of SentencePiece's files, and not of a `tokenizer.json`.
    pub fn is_sentencepiece(&self) -> bool {
        self.numbering.is_some()
    }

    /// What [`Self::load`] reads.
    pub fn to_file(&self) -> Result<Vec<u8>> {
        match &self.numbering {
            Some(numbering) => Ok(numbering.file.clone()),
            None => Ok(self.inner.to_string(false).map_err(failed)?.into()),
        }
    }

    /// By language code, the piece such as `>>deu<<` that asks for that language. It is empty
    /// unless the model has several target languages.
    pub fn language_prefixes(&self) -> BTreeMap<&str, &str> {
        let mut prefixes = BTreeMap::new();
        let Some(numbering) = &self.numbering else {
            return prefixes;
        };
        for piece in numbering.ids.keys() {
            let Some(own_code) = language_code(piece) else {
                continue;
            };
            let code = match Language::from_code(own_code) {
                Some(known) => <&str>::from(known),
                None => own_code,
            };
            prefixes.insert(code, piece.as_str());
        }
        if prefixes.len() == 1 {
            prefixes.clear();
        }
        prefixes
    }

    /// Whether `text` starts with one of the vocabulary's language codes, such as `>>deu<<`.
    pub fn names_its_language(&self, text: &str) -> bool {
        match &self.numbering {
            Some(numbering) => numbering.leading_code(text).is_some(),
            None => false,
        }
    }

    /// A token that the search must give no probability at all. Marian was trained without a
    /// padding token, and `transformers` adds one.
    pub fn impossible(&self) -> Option<u32> {
        let numbering = self.numbering.as_ref()?;
        numbering.ids.get("<pad>").copied()
    }

    pub fn size(&self) -> usize {
        self.pieces.len()
    }

    pub fn id(&self, piece: &str) -> Option<u32> {
        if let Some(numbering) = &self.numbering {
            return numbering.ids.get(piece).copied();
        }
        let first_own = self.source.as_ref().map_or(0, |source| source.size());
        Some(first_own as u32 + self.inner.token_to_id(piece)?)
    }

    /// `None` for a token that is no text, or can only be copied.
    pub fn piece(&self, token: u32) -> Option<&str> {
        self.pieces.get(token as usize)?.as_deref()
    }

    /// The tokens of `text`, with no end token.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        if let Some(numbering) = &self.numbering {
            return numbering.encode(text, &self.inner);
        }
        let tokens = self.encode_with_control_tokens(text)?;
        let is_control = |&token: &u32| !self.is_text(token) && !self.is_unknown(token);
        if tokens.iter().any(is_control) {
            // Somebody typed the name of a control token, such as `</s>`, which must not act as
            // that token. Each `<` becomes a character that no vocabulary has, so the name no
            // longer matches.
            return self.encode_with_control_tokens(&text.replace('<', &GAP.to_string()));
        }
        Ok(tokens)
    }

    /// The tokens of `text`, and the byte at which each starts. It is for a `tokenizer.json`.
    pub(crate) fn encode_with_starts(&self, text: &str) -> Result<(Vec<u32>, Vec<usize>)> {
        let encoding = self.inner.encode(text, false).map_err(failed)?;
        let starts = encoding.get_offsets().iter().map(|&(start, _)| start);
        Ok((encoding.get_ids().into(), starts.collect()))
    }

    fn encode_with_control_tokens(&self, text: &str) -> Result<Vec<u32>> {
        let encoding = self.inner.encode_fast(text, false).map_err(failed)?;
        let ids = encoding.get_ids().iter();
        Ok(ids.map(|&id| self.own_token(id)).collect())
    }

    /// The tokens that spell `word`. A bare word-boundary piece before it does not count, but an
    /// unknown letter does.
    pub fn encode_word(&self, word: &str) -> Result<Vec<u32>> {
        let mut tokens = self.encode(word)?;
        tokens.retain(|&token| !self.decode(&[token]).is_empty());
        Ok(tokens)
    }

    /// Unknown tokens become [`GAP`].
    pub fn decode(&self, tokens: &[u32]) -> String {
        let gap = GAP.to_string();
        let mut bytes = Vec::new();
        for &token in tokens {
            let piece = match self.copied_piece(token) {
                Some(piece) if ends_in_opening_mark(&bytes) => piece.trim_start_matches(WORD_START),
                Some(piece) => piece,
                None => self.piece(token).unwrap_or(&gap),
            };
            match as_byte(piece) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend(piece.bytes()),
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        let words: Vec<&str> = text
            .split(WORD_START)
            .filter(|word| !word.is_empty())
            .collect();
        words.join(" ")
    }

    pub fn is_text(&self, token: u32) -> bool {
        self.piece(token).is_some()
    }

    /// Whether the token may stand in a translation.
    pub fn can_write(&self, token: u32) -> bool {
        self.is_text(token) || self.is_unknown(token) || self.copied_piece(token).is_some()
    }

    pub fn unknown(&self) -> Option<u32> {
        self.unknown
    }

    pub fn is_unknown(&self, token: u32) -> bool {
        Some(token) == self.unknown
    }

    pub fn has_letters(&self, token: u32) -> bool {
        self.pieces[token as usize]
            .as_ref()
            .is_some_and(|piece| piece.contains(char::is_alphabetic))
    }

    /// The characters that are pieces of their own, and so can be written anywhere.
    pub fn alphabet(&self) -> HashSet<char> {
        self.pieces
            .iter()
            .flatten()
            .filter_map(|piece| piece.parse().ok())
            .collect()
    }
}

/// Some vocabularies spell rare letters by their bytes, with pieces such as `<0xC3>`.
fn as_byte(piece: &str) -> Option<u8> {
    let digits = piece.strip_prefix("<0x")?.strip_suffix('>')?;
    u8::from_str_radix(digits, 16).ok()
}
