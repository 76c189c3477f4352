//! The *replacements* of a patch file. Each holds new values for a whole weight of the model.

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use crate::{
    container::{Reader, Writer},
    error::Result,
    weights::{Quantized, scales_name},
};

/// New values for one whole weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub header: ReplacementHeader,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplacementHeader {
    /// The weight's name in the checkpoint.
    pub weight: String,
    /// `[rows, columns]`
    pub shape: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    Floats(Vec<f32>),
    Int8(Quantized),
}

impl Replacement {
    pub(super) fn read(reader: &Reader, header: ReplacementHeader) -> Result<Self> {
        let ReplacementHeader { weight, shape } = &header;
        let view = reader.view(weight, shape)?;
        let values = match view.dtype() {
            Dtype::I8 => {
                let [rows, _] = *shape;
                let scales = reader.floats(&scales_name(weight), &[rows])?;
                let values = bytemuck::cast_slice(view.data()).into();
                Values::Int8(Quantized { values, scales })
            }
            _ => Values::Floats(reader.floats(weight, shape)?),
        };
        Ok(Self { header, values })
    }

    pub(super) fn write(&self, writer: &mut Writer) -> ReplacementHeader {
        let ReplacementHeader { weight, shape } = &self.header;
        match &self.values {
            Values::Floats(values) => writer.floats(weight.clone(), shape, values),
            Values::Int8(Quantized { values, scales }) => {
                let [rows, _] = *shape;
                let bytes = bytemuck::cast_slice(values);
                writer.bytes(weight.clone(), Dtype::I8, shape, bytes);
                writer.floats(scales_name(weight), &[rows], scales);
            }
        }
        self.header.clone()
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.values {
            Values::Floats(values) => bytemuck::cast_slice(values),
            Values::Int8(quantized) => bytemuck::cast_slice(&quantized.values),
        }
    }
}
