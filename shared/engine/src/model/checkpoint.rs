//! A model's weights from a weights file.

use doctora_core::{
    error::Result,
    weights::{Checkpoint, scales_name},
};
use safetensors::Dtype;

use super::{Matrix, Weights};
use crate::device::Device;

impl Weights for Checkpoint<'_> {
    fn matrix(&self, name: &str, shape: [usize; 2], device: &Device) -> Result<Matrix> {
        let view = self.reader.view(name, &shape)?;
        if view.dtype() != Dtype::I8 {
            let floats = device.floats(self.reader.floats(name, &shape)?, shape);
            return Ok(Matrix::dense(name, floats, device));
        }
        let [rows, _] = shape;
        let scales = self.reader.floats(&scales_name(name), &[rows])?;
        let values = bytemuck::cast_slice(view.data());
        Ok(Matrix::quantized(name, values, scales, device))
    }

    fn vector(&self, name: &str, length: usize, device: &Device) -> Result<Matrix> {
        let floats = device.floats(self.reader.floats(name, &[length])?, [1, length]);
        Ok(Matrix::dense(name, floats, device))
    }

    fn has(&self, name: &str) -> bool {
        self.reader.find(name).is_some()
    }

    fn has_own(&self, name: &str, original: &str) -> bool {
        self.has(name) && self.bytes(name) != self.bytes(original)
    }
}
