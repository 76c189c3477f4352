//! Exports a T5 whose decoder has a vocabulary of its own. `transformers` knows only one vocabulary
//! for a T5, so the two are *joined*: the source's tokens come first, and then the target's. A decoder that
//! copies has them in that order already.

use burn::tensor::Tensor;
use doctora_core::{
    Table,
    container::Writer,
    error::{Error, Result},
};
use serde_json::json;

use super::{Export, standalone::parse_json, write_parameter};
use crate::{Translator, device::read};

/// Starts each piece of the target. It is a character for private use, so no source is ever cut
/// into such pieces.
pub(super) const TARGET_MARK: &str = "\u{e000}";
const DECODER_LAYER: &str = "decoder.block.";

impl Translator {
    /// The export, and what is added to the id of a target's token in it.
    pub(super) async fn export_joined(&self, config: &[u8]) -> Result<(Export, u32)> {
        let mut config = parse_json(config)?;
        if config["model_type"] != "t5" {
            let cause = "its decoder has a vocabulary of its own, which transformers can hold only \
                         in a T5";
            return Err(Error::Config(cause.into()));
        }
        let [source_size, _] = self.model.table(Table::Encoder).shape();
        let first_id = source_size as u32 - self.model.copyable;
        config["vocab_size"] = (first_id as usize + self.target_tokenizer.size()).into();
        config["num_decoder_layers"] = self.model.decoder_layers().into();
        config["decoder_start_token_id"] = (first_id + self.model.start_token).into();
        config["eos_token_id"] = (first_id + self.model.end_token).into();
        config["tie_word_embeddings"] = false.into();
        config["scale_decoder_outputs"] = false.into();
        // These are the tasks of the base, which this decoder no longer does.
        config["task_specific_params"] = json!({});

        let export = Export {
            config: format!("{config:#}\n").into(),
            tokenizer: self.joined_tokenizer(source_size)?,
            weights: self.joined_weights().await?,
        };
        Ok((export, first_id))
    }

    fn joined_tokenizer(&self, source_size: usize) -> Result<Vec<u8>> {
        let target = &self.target_tokenizer;
        let mut pieces = Vec::new();
        let mut control_tokens = Vec::new();
        for token in self.model.copyable..target.size() as u32 {
            let text = target
                .piece(token)
                .or(target.is_unknown(token).then_some("<unk>"));
            let piece = match text {
                Some(text) => format!("{TARGET_MARK}{text}"),
                None => format!("{TARGET_MARK}<control {token}>"),
            };
            if text.is_none() {
                control_tokens.push(json!({
                    "id": source_size + pieces.len(),
                    "content": piece,
                    "special": true,
                    "single_word": false,
                    "lstrip": false,
                    "rstrip": false,
                    "normalized": false,
                }));
            }
            pieces.push(piece);
        }
        let joined = self.source_tokenizer.with_pieces(&pieces, source_size)?;
        let mut json = parse_json(&joined.to_file()?)?;
        if let Some(added) = json["added_tokens"].as_array_mut() {
            added.extend(control_tokens);
        }
        Ok(json.to_string().into())
    }

    async fn joined_weights(&self) -> Result<Vec<u8>> {
        let mut model = self.model.clone();
        let names = model.table_names;
        let input = model.table(Table::DecoderInput).values();
        let output = model.table(Table::DecoderOutput).values() * model.output_scale;
        let mut writer = Writer::default();
        let (input, output) = if model.copyable > 0 {
            (input, output)
        } else {
            let source = model.table(Table::Encoder).values();
            let output = Tensor::cat(vec![source.zeros_like(), output], 0);
            (Tensor::cat(vec![source, input], 0), output)
        };
        for (name, table) in [(names.decoder_output, output), (names.shared, input)] {
            writer.floats(name.into(), &table.dims(), &read(table).await?);
        }

        let joined_names = [Table::Encoder, Table::DecoderInput, Table::DecoderOutput]
            .map(|table| model.table(table).name().to_owned());

        // The decoder may have kept only some of its layers, and they are numbered anew.
        let mut old_numbers: Vec<String> = Vec::new();
        for parameter in model.parameters() {
            let mut name = parameter.matrix.name().to_owned();
            if joined_names.contains(&name) {
                continue;
            }
            let in_layer = name.strip_prefix(DECODER_LAYER);
            if let Some((number, rest)) = in_layer.and_then(|rest| rest.split_once('.')) {
                if !old_numbers.iter().any(|old| old == number) {
                    old_numbers.push(number.into());
                }
                let place = old_numbers.iter().take_while(|old| *old != number).count();
                name = format!("{DECODER_LAYER}{place}.{rest}");
            }
            write_parameter(&mut writer, name, &parameter, 1.0).await?;
        }
        Ok(writer.finish_for_transformers())
    }
}
