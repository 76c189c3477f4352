//! Writes a translator as the files of an ordinary model, with its patches summed into the weights.
//! Embedding tables are *tied* if one matrix serves the encoder, the decoder and the output.

mod joined;
mod standalone;

use std::collections::BTreeSet;

use doctora_core::{
    container::Writer,
    error::{Error, Result},
};

pub use self::standalone::Standalone;
use self::standalone::parse_json;
use crate::{
    Translator,
    device::read,
    model::{Config, Parameter, Role, Transformer},
};

/// The contents of a model's files.
#[non_exhaustive]
pub struct Export {
    /// `config.json`
    pub config: Vec<u8>,
    /// As in [`crate::ModelFiles`]
    pub tokenizer: Vec<u8>,
    /// `model.safetensors`, in f32
    pub weights: Vec<u8>,
}

impl Translator {
    /// This system in the form that `transformers` loads. `config` is the base model's.
    pub async fn export(&self, config: &[u8]) -> Result<Export> {
        let mut config = parse_json(config)?;
        if self.model.has_target_table {
            let cause = "its decoder has a vocabulary of its own, \
                         which a folder for transformers cannot hold";
            return Err(Error::Config(cause.into()));
        }
        for key in ["vocab_size", "decoder_vocab_size"] {
            if let Some(size) = config.get_mut(key) {
                *size = self.model.vocabulary_size().into();
            }
        }
        if self.takes_marks {
            config[Config::MARKS_KEY] = true.into();
        }
        if !self.model.tied {
            config["tie_word_embeddings"] = false.into();
            // This key is T5's, whose output scale is multiplied into the exported table.
            config["scale_decoder_outputs"] = false.into();
            // This key is Marian's.
            config["share_encoder_decoder_embeddings"] = false.into();
        }
        Ok(Export {
            config: format!("{config:#}\n").into(),
            tokenizer: self.source_tokenizer.to_file()?,
            weights: weights(self.model.clone()).await?,
        })
    }
}

/// The contents of the model's `model.safetensors`, in f32.
pub async fn weights(mut model: Transformer) -> Result<Vec<u8>> {
    let table_names = model.table_names;
    let output_scale = model.output_scale;
    let mut writer = Writer::default();
    let mut written = BTreeSet::new();
    for parameter in model.parameters() {
        let name = parameter.matrix.name();
        // A tied table comes several times.
        if !written.insert(name.to_owned()) {
            continue;
        }
        // `transformers` scales the output only while the tables are tied, so an untied output
        // table must hold the scale itself. Only an untied one has this name.
        let scale = if name == table_names.decoder_output {
            output_scale
        } else {
            1.0
        };
        write_parameter(&mut writer, name.into(), &parameter, scale).await?;
        if name == table_names.encoder {
            write_parameter(&mut writer, table_names.shared.into(), &parameter, scale).await?;
        }
    }
    Ok(writer.finish_for_transformers())
}

async fn write_parameter(
    writer: &mut Writer,
    name: String,
    parameter: &Parameter<'_>,
    scale: f32,
) -> Result<()> {
    let values = read(parameter.matrix.values() * scale).await?;
    let shape = parameter.matrix.shape();
    let stored_shape = if parameter.role == Role::Vector {
        &shape[1..]
    } else {
        &shape
    };
    writer.floats(name, stored_shape, &values);
    Ok(())
}
