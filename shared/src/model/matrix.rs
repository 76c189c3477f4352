//! The seam between the model and its weights: a projection or an embedding table, in f32 or int8,
//! with or without patches.

use std::sync::Arc;

use burn::tensor::Tensor;

use super::int8::Int8Matrix;
use crate::device::Device;

/// A `[rows, columns]` weight. Clones share their storage, so a patched model costs only its patch.
#[derive(Clone)]
pub(crate) struct Matrix {
    /// In its checkpoint.
    name: Arc<str>,
    base: Base,
    /// Kept beside the base: rounding them into int8 would lose most of a small change.
    changes: Vec<LowRank>,
    device: Device,
}

#[derive(Clone)]
enum Base {
    Dense(Arc<Tensor<2>>),
    #[cfg(feature = "cpu")]
    Int8(Arc<Int8Matrix>),
}

/// Adds `up · down` to a matrix.
#[derive(Clone)]
pub(crate) struct LowRank {
    /// `[rows, rank]`
    pub up: Tensor<2>,
    /// `[rank, columns]`
    pub down: Tensor<2>,
}

impl Matrix {
    pub fn dense(name: &str, weights: Tensor<2>, device: &Device) -> Self {
        Self { name: name.into(), base: Base::Dense(weights.into()), changes: Vec::new(), device: device.clone() }
    }

    /// Stays int8 on the CPU, which has kernels for it, and becomes f32 on a GPU.
    pub(super) fn quantized(name: &str, weights: Int8Matrix, device: &Device) -> Self {
        #[cfg(feature = "cpu")]
        if device.is_cpu() {
            let base = Base::Int8(weights.into());
            return Self { name: name.into(), base, changes: Vec::new(), device: device.clone() };
        }
        let shape = weights.shape();
        Self::dense(name, device.floats(weights.dequantize(0..shape[0]), shape), device)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn renamed(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// All of it in f32, with its changes.
    pub fn values(&self) -> Tensor<2> {
        match &self.base {
            Base::Dense(weights) if self.changes.is_empty() => Tensor::clone(weights),
            _ => self.lookup(&Vec::from_iter(0..self.shape()[0] as u32)),
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        match &self.base {
            Base::Dense(weights) => weights.dims(),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => weights.shape(),
        }
    }

    pub fn add(&mut self, change: LowRank) {
        self.changes.push(change);
    }

    /// `[count, columns]` to `[count, rows]`.
    pub fn project(&self, inputs: Tensor<2>) -> Tensor<2> {
        let base = match &self.base {
            Base::Dense(weights) => inputs.clone().matmul(Tensor::clone(weights).transpose()),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => super::cpu::project(&inputs, weights, &self.device),
        };
        self.changes.iter().fold(base, |sum, LowRank { up, down }| {
            sum + inputs.clone().matmul(down.clone().transpose()).matmul(up.clone().transpose())
        })
    }

    /// `[ids.len(), columns]`
    pub fn lookup(&self, ids: &[u32]) -> Tensor<2> {
        let rows = || ids.iter().map(|&id| id as usize);
        let select = |table: &Tensor<2>| table.clone().select(0, self.device.indices(rows()));
        let base = match &self.base {
            Base::Dense(weights) => select(weights),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => self.device.floats(weights.dequantize(rows()), [ids.len(), weights.columns]),
        };
        self.changes.iter().fold(base, |sum, LowRank { up, down }| sum + select(up).matmul(down.clone()))
    }
}
