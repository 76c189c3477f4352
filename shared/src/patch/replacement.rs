use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use crate::{
    Device,
    container::{Reader, Writer},
    error::{Error, Result},
    model::{Int8Matrix, Matrix},
};

/// New values for one whole weight.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Replacement {
    pub header: ReplacementHeader,
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ReplacementHeader {
    /// The weight's name in the checkpoint.
    pub weight: String,
    pub shape: [usize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    Floats(Vec<f32>),
    /// With each row's scale.
    Int8(Vec<i8>, Vec<f32>),
}

impl Replacement {
    pub(super) fn read(reader: &Reader, header: ReplacementHeader) -> Result<Self> {
        let ReplacementHeader { weight, shape } = &header;
        let view = reader.view(weight, shape)?;
        let values = match view.dtype() {
            Dtype::I8 => {
                let scales = reader.floats(&format!("{weight}.scales"), &shape[..1])?;
                Values::Int8(bytemuck::cast_slice(view.data()).into(), scales)
            }
            _ => Values::Floats(reader.floats(weight, shape)?),
        };
        Ok(Self { header, values })
    }

    pub(super) fn write(&self, writer: &mut Writer) -> ReplacementHeader {
        let ReplacementHeader { weight, shape } = &self.header;
        match &self.values {
            Values::Floats(values) => writer.floats(weight.clone(), shape, values),
            Values::Int8(values, scales) => {
                writer.bytes(weight.clone(), Dtype::I8, shape, bytemuck::cast_slice(values));
                writer.floats(format!("{weight}.scales"), &shape[..1], scales);
            }
        }
        self.header.clone()
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.values {
            Values::Floats(values) => bytemuck::cast_slice(values),
            Values::Int8(values, _) => bytemuck::cast_slice(values),
        }
    }

    /// `places` are the model's weights of that name: several, where tables are tied.
    pub(super) fn apply(&self, places: Vec<&mut Matrix>, device: &Device) -> Result<()> {
        let ReplacementHeader { ref weight, shape: shape @ [rows, columns] } = self.header;
        if places.is_empty() || places.iter().any(|place| place.shape() != shape) {
            return Err(Error::Patch(format!("the model has no {weight} of {rows} by {columns}")));
        }
        let matrix = match &self.values {
            Values::Floats(values) => Matrix::dense(weight, device.floats(values.clone(), shape), device),
            Values::Int8(values, scales) => {
                Matrix::quantized(weight, Int8Matrix::new(values, scales.clone(), columns), device)
            }
        };
        places.into_iter().for_each(|place| *place = matrix.clone());
        Ok(())
    }
}
