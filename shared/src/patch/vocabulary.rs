use std::sync::Arc;

use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::replacement::Replacement;
use crate::{
    Translator,
    error::{Error, Result},
    model::Matrix,
    tokenizer::Tokenizer,
};

/// The name of the table that serves a decoder with a vocabulary of its own, as input and output.
pub(crate) const TARGET_TABLE: &str = "target.weight";

/// A change of vocabulary. Its new rows are zeros, for the same patch's replacements to fill.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Vocabulary {
    /// Pieces that join the vocabulary which both languages share.
    Added(Vec<String>),
    Target {
        /// The contents of its `tokenizer.json`.
        tokenizer: String,
        size: usize,
        language: String,
        /// The language that the base model is asked for.
        via: Option<String>,
        /// The decoder's layers that stay, if not all.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        layers: Option<Vec<usize>>,
    },
}

/// The name of the rows that were added to a table.
pub(crate) fn added_name(table: &str) -> String {
    format!("{table}.added")
}

impl Vocabulary {
    pub fn check_changeable(translator: &Translator) -> Result<()> {
        match translator.model.has_target_table {
            true => Err(Error::Patch("the model's decoder has a vocabulary of its own, which cannot change".into())),
            false => Ok(()),
        }
    }

    /// Whether `replacements` hold the new rows, which bounds their number by the size of the file.
    pub(super) fn is_filled_by(&self, replacements: &[Replacement]) -> bool {
        let rows = match self {
            Self::Added(pieces) => pieces.len(),
            Self::Target { size, .. } => *size,
        };
        rows > 0
            && replacements
                .iter()
                .any(|replacement| replacement.header.shape[0] >= rows && replacement.header.shape[1] > 0)
    }

    pub(super) fn apply(&self, translator: &mut Translator) -> Result<()> {
        Self::check_changeable(translator)?;
        let (device, [old_size, width]) = (translator.device().clone(), translator.model.output_table.shape());
        let zeros = |name: &str, shape| Matrix::dense(name, Tensor::zeros(shape, &device.burn), &device);
        match self {
            Self::Added(pieces) => {
                let tokenizer = Arc::new(translator.source_tokenizer.with_pieces(pieces, old_size)?);
                let model = &mut translator.model;
                for table in model.tables_mut() {
                    *table = table.extended(zeros(&added_name(table.name()), [pieces.len(), width]));
                }
                if let Some(bias) = &mut model.output_bias {
                    let longer = Tensor::cat(vec![bias.values(), zeros("", [1, pieces.len()]).values()], 1);
                    *bias = Matrix::dense(bias.name(), longer, &device);
                }
                translator.source_tokenizer = tokenizer.clone();
                translator.write_with(tokenizer, translator.target().map(String::from));
            }
            Self::Target { tokenizer, size, language, via, layers } => {
                let tokenizer = Tokenizer::parse(tokenizer.as_bytes(), (*size).min(1 << 20))?;
                let [Some(start), Some(end)] = ["<pad>", "</s>"].map(|token| tokenizer.id(token)) else {
                    return Err(Error::Patch("its vocabulary lacks <pad> or </s>".into()));
                };
                *translator = translator.with_target(via.as_deref())?;
                let model = &mut translator.model;
                if layers.as_ref().is_some_and(|layers| !model.keep_decoder_layers(layers)) {
                    return Err(Error::Patch("its decoder layers are not some of the model's, in order from 0".into()));
                }
                model.untie();
                model.has_target_table = true;
                let [_, input, output] = model.tables_mut();
                *input = zeros(TARGET_TABLE, [tokenizer.size(), width]);
                *output = input.clone();
                (model.start_token, model.end_token, model.output_bias) = (start, end, None);
                translator.write_with(tokenizer.into(), Some(language.clone()));
            }
        }
        Ok(())
    }
}
