//! How a patch file changes a model's vocabulary. Each new token, or *piece*, needs a new row in
//! the embedding tables, and the patch holds those rows as *replacements* of whole weights.

use serde::{Deserialize, Serialize};

use super::replacement::Replacement;

/// The name of the table that serves a decoder with a vocabulary of its own, as input and output.
pub const TARGET_TABLE: &str = "target.weight";

/// A change of vocabulary. Its new rows are zeros, for the same patch's replacements to fill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vocabulary {
    /// Pieces that join the vocabulary which both languages share.
    Added(Vec<String>),
    /// A vocabulary of the decoder's own, for a new target language.
    Target {
        /// The contents of its `tokenizer.json`.
        tokenizer: String,
        size: usize,
        language: String,
        /// The target language to load the base model with, if it needs one.
        via: Option<String>,
        /// The decoder's layers that stay, if not all.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        layers: Option<Vec<usize>>,
        /// Whether the decoder can also write the tokens of its source, with the encoder's rows for
        /// them. Its own rows are then the [`added_name`] of [`TARGET_TABLE`].
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        copies: bool,
    },
}

/// The name of the rows that were added to a table.
pub fn added_name(table: &str) -> String {
    format!("{table}.added")
}

impl Vocabulary {
    /// Whether `replacements` hold the new rows. If they do, the size of the file bounds the number
    /// of rows that a header can ask for.
    pub(super) fn is_filled_by(&self, replacements: &[Replacement]) -> bool {
        let new_rows = match self {
            Self::Added(pieces) => pieces.len(),
            Self::Target { size, .. } => *size,
        };
        let holds_new_rows = |replacement: &Replacement| {
            let [rows, columns] = replacement.header.shape;
            rows >= new_rows && columns > 0
        };
        new_rows > 0 && replacements.iter().any(holds_new_rows)
    }
}
