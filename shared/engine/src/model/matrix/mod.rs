//! One weight of a model, such as a projection or an embedding table. It is a *base* in f32 or
//! int8, plus any *changes* from patches or training, each the product of two thin matrices:
//! `base + Σ up · down`. The model uses it without knowing which of these it is made of.

mod extended;
#[cfg(feature = "gpu")]
mod on_gpu;
mod projecting;

use std::sync::Arc;

use burn::tensor::Tensor;

use self::extended::Extended;
#[cfg(feature = "cpu")]
use super::cpu::Int8Matrix;
#[cfg(feature = "gpu")]
use super::gpu::Packed;
use crate::device::Device;

/// A `[rows, columns]` weight. Clones share their storage, so a patched model costs only its patch.
#[derive(Clone)]
pub struct Matrix {
    /// What its checkpoint calls it.
    name: Arc<str>,
    base: Base,
    /// The changes stay beside the base, as rounding them into int8 would lose most of a small one.
    changes: Vec<LowRank>,
    pub product_type: ProductType,
    pub device: Device,
}

/// The numbers in which a matrix of floats is multiplied. The results are always f32.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ProductType {
    F32,
    /// Only CUDA has it.
    Bf16,
    /// Only the CPU has it.
    Int16,
}

#[derive(Clone)]
enum Base {
    Dense(Arc<Tensor<2>>),
    #[cfg(feature = "cpu")]
    Int8(Arc<Int8Matrix>),
    /// Int8 on a GPU.
    #[cfg(feature = "gpu")]
    Packed(Arc<Packed>),
    Extended(Arc<Extended>),
}

/// Adds `up · down` to a matrix.
#[derive(Clone)]
pub struct LowRank {
    /// `[rows, rank]`
    pub up: Tensor<2>,
    /// `[rank, columns]`
    pub down: Tensor<2>,
}

impl Matrix {
    fn new(name: &str, base: Base, device: &Device) -> Self {
        Self {
            name: name.into(),
            base,
            changes: Vec::new(),
            product_type: ProductType::F32,
            device: device.clone(),
        }
    }

    pub fn dense(name: &str, weights: Tensor<2>, device: &Device) -> Self {
        Self::new(name, Base::Dense(weights.into()), device)
    }

    /// `values` has a row for each of `scales`. They stay int8 wherever a kernel can take them.
    pub fn quantized(name: &str, values: &[i8], scales: Vec<f32>, device: &Device) -> Self {
        let shape = [scales.len(), values.len() / scales.len()];
        let [_, columns] = shape;
        #[cfg(feature = "cpu")]
        if device.is_cpu() {
            let weights = Int8Matrix::new(values, scales, columns);
            return Self::new(name, Base::Int8(weights.into()), device);
        }
        #[cfg(feature = "gpu")]
        if let Some(weights) = Packed::new(values, &scales, columns, device) {
            return Self::new(name, Base::Packed(weights.into()), device);
        }
        let mut floats = Vec::new();
        for (row, scale) in values.chunks(columns).zip(scales) {
            floats.extend(row.iter().map(|&value| f32::from(value) * scale));
        }
        Self::dense(name, device.floats(floats, shape), device)
    }

    /// This table with the rows of `added` below its own.
    pub fn extended(&self, added: Self) -> Self {
        let original = self.clone();
        let base = Base::Extended(Arc::new(Extended { original, added }));
        Self::new(&self.name, base, &self.device)
    }

    /// The rows that [`Self::extended`] last added to this table, if it added any.
    pub fn added_rows(&mut self) -> Option<&mut Self> {
        let Base::Extended(parts) = &mut self.base else {
            return None;
        };
        Some(&mut Arc::make_mut(parts).added)
    }

    /// A copy in f32 on another device. Added rows stay a matrix of their own, so that training can
    /// find them, unless the extended table has changes.
    pub(super) fn copied_to(&self, device: &Device) -> Self {
        let dense_copy = |matrix: &Self| {
            let values = matrix.values().to_device(&device.burn);
            Self::dense(&matrix.name, values, device)
        };
        match &self.base {
            Base::Extended(parts) if self.changes.is_empty() => {
                let original = dense_copy(&parts.original);
                let added = dense_copy(&parts.added);
                original.extended(added).renamed(&self.name)
            }
            _ => dense_copy(self),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn renamed(self, name: &str) -> Self {
        Self {
            name: name.into(),
            ..self
        }
    }

    /// The whole matrix in f32, with its changes summed in.
    pub fn values(&self) -> Tensor<2> {
        match &self.base {
            Base::Dense(weights) if self.changes.is_empty() => Tensor::clone(weights),
            _ => {
                let [rows, _] = self.shape();
                let all_rows: Vec<u32> = (0..rows as u32).collect();
                self.lookup(&all_rows)
            }
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        match &self.base {
            Base::Dense(weights) => weights.dims(),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => weights.shape(),
            #[cfg(feature = "gpu")]
            Base::Packed(weights) => weights.shape(),
            Base::Extended(parts) => {
                let [original_rows, columns] = parts.original.shape();
                let [added_rows, _] = parts.added.shape();
                [original_rows + added_rows, columns]
            }
        }
    }

    /// Keeps `change` beside the base, which stays shared. Each use of the matrix then costs two
    /// more thin products.
    pub fn add(&mut self, change: LowRank) {
        self.changes.push(change);
    }

    /// As [`Self::add`], but on a GPU the change is joined with the one before it, since a kernel
    /// there takes one change along with the base.
    pub fn merge(&mut self, mut change: LowRank) {
        if !self.device.is_cpu()
            && let Some(earlier) = self.changes.pop()
        {
            change = LowRank {
                up: Tensor::cat(vec![earlier.up, change.up], 1),
                down: Tensor::cat(vec![earlier.down, change.down], 0),
            };
        }
        self.add(change);
    }

    /// A matrix of only these rows, which must ascend. It multiplies exactly as they do here.
    pub(super) fn select(&self, ids: &[u32]) -> Self {
        let [rows, _] = self.shape();
        if ids.len() == rows {
            return self.clone();
        }
        let indices = || self.device.indices(ids.iter().map(|&id| id as usize));
        let base = match &self.base {
            Base::Dense(weights) => Base::Dense(Tensor::clone(weights).select(0, indices()).into()),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => Base::Int8(weights.select(ids).into()),
            #[cfg(feature = "gpu")]
            Base::Packed(weights) => Base::Packed(weights.select(indices()).into()),
            Base::Extended(parts) => Base::Extended(parts.select(ids).into()),
        };
        let changes = self.changes.iter().map(|change| LowRank {
            up: change.up.clone().select(0, indices()),
            down: change.down.clone(),
        });
        Self {
            base,
            changes: changes.collect(),
            ..self.clone()
        }
    }

    /// The rows of these ids: `[ids.len(), columns]`.
    pub fn lookup(&self, ids: &[u32]) -> Tensor<2> {
        let rows = ids.iter().map(|&id| id as usize);
        let select = |table: &Tensor<2>| self.device.select_rows(table.clone(), rows.clone());
        let mut found = match &self.base {
            Base::Dense(weights) => select(weights),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => {
                let floats = weights.dequantize(rows.clone());
                self.device.floats(floats, [ids.len(), self.shape()[1]])
            }
            #[cfg(feature = "gpu")]
            Base::Packed(weights) => weights.lookup(&self.device.indices(rows.clone())),
            Base::Extended(parts) => parts.lookup(ids, &self.device),
        };
        for change in &self.changes {
            found = found
                + self
                    .device
                    .multiply(select(&change.up), change.down.clone());
        }
        found
    }
}
