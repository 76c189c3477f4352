//! Applies a patch's change of vocabulary: either more *pieces* (the texts of tokens) for both
//! languages, or a new vocabulary and table for the decoder alone. New rows are zeros here, and the
//! same patch's replacement weights fill them afterwards.

use std::sync::Arc;

use burn::tensor::Tensor;
use doctora_core::{
    Table,
    error::{Error, Result},
    patch::vocabulary::{TARGET_TABLE, Vocabulary, added_name},
};

use super::Translator;
use crate::{
    Device,
    model::{MAX_VOCABULARY, Matrix, Transformer},
    tokenizer::Tokenizer,
};

/// Fails if an earlier patch has given the decoder a vocabulary of its own.
pub fn check_changeable(translator: &Translator) -> Result<()> {
    if translator.model.has_target_table {
        let cause = "the model's decoder has a vocabulary of its own, which cannot change";
        return Err(Error::Patch(cause.into()));
    }
    Ok(())
}

pub(super) fn apply(change: &Vocabulary, translator: &mut Translator) -> Result<()> {
    check_changeable(translator)?;
    match change {
        Vocabulary::Added(pieces) => add_pieces(pieces, translator),
        Vocabulary::Target {
            tokenizer: json,
            size,
            language,
            via,
            layers,
            copies,
        } => {
            let mut tokenizer = Tokenizer::parse(json.as_bytes(), (*size).min(MAX_VOCABULARY))?;
            let own_size = tokenizer.size();
            if *copies {
                tokenizer = tokenizer.after(translator.source_tokenizer.clone());
            }
            let lacks_token = || Error::Patch("its vocabulary lacks <pad> or </s>".into());
            let start_token = tokenizer.id("<pad>").ok_or_else(lacks_token)?;
            let end_token = tokenizer.id("</s>").ok_or_else(lacks_token)?;
            // The encoder keeps its old prompt, which asks for `via`, a language of the base model.
            *translator = translator.with_target(via.as_deref())?;

            let model = &mut translator.model;
            if let Some(layers) = layers
                && !model.keep_decoder_layers(layers)
            {
                let cause = "its decoder layers are not some of the model's, in order from 0";
                return Err(Error::Patch(cause.into()));
            }
            give_target_table(model, own_size, *copies);
            model.start_token = start_token;
            model.end_token = end_token;
            translator.write_with(tokenizer.into(), Some(language.clone()));
            Ok(())
        }
    }
}

/// Adds `pieces` to the vocabulary of both languages, with zeros as their weights.
fn add_pieces(pieces: &[String], translator: &mut Translator) -> Result<()> {
    let model = &mut translator.model;
    let device = model.device.clone();
    let [old_size, width] = model.output_table.shape();
    let tokenizer = Arc::new(translator.source_tokenizer.with_pieces(pieces, old_size)?);

    for table in model.tables_mut() {
        let new_rows = zeros(&added_name(table.name()), [pieces.len(), width], &device);
        *table = table.extended(new_rows);
    }
    if let Some(bias) = &mut model.output_bias {
        let old_values = bias.values();
        let new_values = Tensor::zeros([1, pieces.len()], &device.burn);
        let longer = Tensor::cat(vec![old_values, new_values], 1);
        *bias = Matrix::dense(bias.name(), longer, &device);
    }
    translator.source_tokenizer = tokenizer.clone();
    translator.write_with(tokenizer, translator.target().map(String::from));
    Ok(())
}

/// Gives the decoder one table of zeros, with `size` rows, for both its input and its output. If
/// it `copies`, the encoder's table comes before those rows.
fn give_target_table(model: &mut Transformer, size: usize, copies: bool) {
    let [_, width] = model.output_table.shape();
    model.untie();
    model.has_target_table = true;
    let table = if copies {
        let source_table = model.table(Table::Encoder).clone().renamed(TARGET_TABLE);
        let [source_rows, _] = source_table.shape();
        model.copyable = source_rows as u32;
        source_table.extended(zeros(
            &added_name(TARGET_TABLE),
            [size, width],
            &model.device,
        ))
    } else {
        zeros(TARGET_TABLE, [size, width], &model.device)
    };
    *model.table_mut(Table::DecoderInput) = table.clone();
    *model.table_mut(Table::DecoderOutput) = table;
    model.output_bias = None;
}

fn zeros(name: &str, shape: [usize; 2], device: &Device) -> Matrix {
    Matrix::dense(name, Tensor::zeros(shape, &device.burn), device)
}
