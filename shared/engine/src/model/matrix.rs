//! One weight of a model, such as a projection or an embedding table. It is a *base* in f32 or
//! int8, plus any *changes* from patches or training, each the product of two thin matrices:
//! `base + Σ up · down`. The model uses it without knowing which of these it is made of.

use std::sync::Arc;

use burn::tensor::{FloatDType, Tensor};

#[cfg(feature = "cpu")]
use super::cpu;
use super::int8::Int8Matrix;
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
    /// Only a GPU has it.
    Bf16,
    /// Only a GPU has it.
    F16,
    /// Only the CPU has it.
    Int16,
}

#[derive(Clone)]
enum Base {
    Dense(Arc<Tensor<2>>),
    #[cfg(feature = "cpu")]
    Int8(Arc<Int8Matrix>),
    Extended(Arc<Extended>),
}

/// A table, with the rows of pieces that were added to its vocabulary below it.
#[derive(Clone)]
struct Extended {
    original: Matrix,
    added: Matrix,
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

    /// Stays int8 on the CPU, which has kernels for it, and becomes f32 on a GPU.
    pub fn quantized(name: &str, weights: Int8Matrix, device: &Device) -> Self {
        #[cfg(feature = "cpu")]
        if device.is_cpu() {
            return Self::new(name, Base::Int8(weights.into()), device);
        }
        let [rows, columns] = weights.shape();
        let floats = device.floats(weights.dequantize(0..rows), [rows, columns]);
        Self::dense(name, floats, device)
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

    /// As [`Self::add`] on the CPU. A GPU gets a copy with the change summed in: its weights are
    /// f32 anyway, and a change kept apart would cost it three more dispatches at each use.
    pub fn merge(&mut self, change: LowRank) {
        if self.device.is_cpu() {
            self.add(change);
        } else {
            let merged = self.values() + change.up.matmul(change.down);
            *self = Self::dense(&self.name, merged, &self.device);
        }
    }

    /// `inputs · selfᵀ + bias`, from `[.., columns]` to `[.., rows]`. `bias` is `[1, rows]`.
    pub fn project<const D: usize>(&self, inputs: Tensor<D>, bias: Option<&Self>) -> Tensor<D> {
        let bias = bias.map(Self::values);
        #[cfg(feature = "cpu")]
        if let Some(weights) = self.cpu_weights() {
            let mut outputs = cpu::project(&inputs, weights, bias.as_ref());
            for change in &self.changes {
                outputs = cpu::add_low_rank(&outputs, &inputs, change);
            }
            return outputs;
        }
        self.project_plainly(inputs, bias)
    }

    /// The base as the CPU's kernels take it, if they can.
    #[cfg(feature = "cpu")]
    fn cpu_weights(&self) -> Option<cpu::Weights<'_>> {
        match &self.base {
            Base::Dense(weights) if self.device.is_cpu() => match self.product_type {
                ProductType::Int16 => Some(cpu::Weights::Narrowed(weights)),
                _ => Some(cpu::Weights::Floats(weights)),
            },
            Base::Int8(weights) => Some(cpu::Weights::Int8(weights)),
            _ => None,
        }
    }

    /// [`Self::project`] in plain Burn operations.
    pub(super) fn project_plainly<const D: usize>(
        &self,
        inputs: Tensor<D>,
        bias: Option<Tensor<2>>,
    ) -> Tensor<D> {
        let [rows, columns] = self.shape();
        let mut shape = inputs.dims();
        let count = shape.iter().product::<usize>() / columns;
        let inputs: Tensor<2> = inputs.reshape([count, columns]);

        let mut outputs = self.project_base(&inputs);
        for change in &self.changes {
            let reduced = times_transposed(inputs.clone(), &change.down); // [count, rank]
            outputs = outputs + times_transposed(reduced, &change.up);
        }
        if let Some(bias) = bias {
            outputs = outputs + bias;
        }
        shape[D - 1] = rows;
        outputs.reshape(shape)
    }

    /// `[count, columns]` to `[count, rows]`, without the changes.
    fn project_base(&self, inputs: &Tensor<2>) -> Tensor<2> {
        match &self.base {
            Base::Dense(weights) => {
                let narrow_type = match self.product_type {
                    ProductType::Bf16 => FloatDType::BF16,
                    ProductType::F16 => FloatDType::F16,
                    ProductType::F32 | ProductType::Int16 => {
                        return times_transposed(inputs.clone(), weights);
                    }
                };
                let narrow_inputs = inputs.clone().cast(narrow_type);
                let narrow_weights = Tensor::clone(weights).cast(narrow_type);
                times_transposed(narrow_inputs, &narrow_weights).cast(FloatDType::F32)
            }
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => cpu::project(inputs, cpu::Weights::Int8(weights), None),
            Base::Extended(parts) => {
                let original = parts.original.project(inputs.clone(), None);
                let added = parts.added.project(inputs.clone(), None);
                Tensor::cat(vec![original, added], 1)
            }
        }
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
        let select = |table: &Tensor<2>| table.clone().select(0, self.device.indices(rows.clone()));
        let mut found = match &self.base {
            Base::Dense(weights) => select(weights),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => {
                let floats = weights.dequantize(rows.clone());
                self.device.floats(floats, [ids.len(), weights.columns])
            }
            Base::Extended(parts) => parts.lookup(ids, &self.device),
        };
        for change in &self.changes {
            found = found + select(&change.up).matmul(change.down.clone());
        }
        found
    }
}

impl Extended {
    /// The id of the first added row.
    fn first_added(&self) -> u32 {
        let [original_rows, _] = self.original.shape();
        original_rows as u32
    }

    /// `ids` must have a row of each part.
    fn select(&self, ids: &[u32]) -> Self {
        let first_added = self.first_added();
        let (original, added) = ids.split_at(ids.partition_point(|&id| id < first_added));
        let added: Vec<u32> = added.iter().map(|id| id - first_added).collect();
        Self {
            original: self.original.select(original),
            added: self.added.select(&added),
        }
    }

    /// Looks a row up in both parts for every id, and then picks the right one of the two. The
    /// tensors' shapes thus do not depend on the ids.
    fn lookup(&self, ids: &[u32], device: &Device) -> Tensor<2> {
        let first_added = self.first_added();
        let in_original: Vec<u32> = ids.iter().map(|&id| id.min(first_added - 1)).collect();
        let in_added: Vec<u32> = ids
            .iter()
            .map(|id| id.saturating_sub(first_added))
            .collect();
        let candidates = vec![
            self.original.lookup(&in_original),
            self.added.lookup(&in_added),
        ];

        let places = ids.iter().enumerate().map(|(place, &id)| {
            if id < first_added {
                place
            } else {
                ids.len() + place
            }
        });
        Tensor::cat(candidates, 0).select(0, device.indices(places))
    }
}

/// `inputs · weightsᵀ`
fn times_transposed(inputs: Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
    inputs.matmul(weights.clone().transpose())
}
