//! Multiplies by a [`Matrix`], with whichever kernel its device has for its base.

use burn::tensor::{FloatDType, Tensor};

use super::{Base, Matrix, ProductType};
#[cfg(feature = "cpu")]
use crate::model::cpu;
#[cfg(feature = "gpu")]
use crate::model::gpu;

impl Matrix {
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
        #[cfg(feature = "gpu")]
        if let Some(weights) = self.gpu_weights() {
            let around = gpu::Around {
                bias,
                ..gpu::Around::default()
            };
            if let Some(outputs) = self.project_few(&inputs, &around) {
                return outputs;
            }
            let mut outputs = gpu::project(&inputs, weights, around.bias.as_ref());
            for change in &self.changes {
                outputs = gpu::add_low_rank(&outputs, &inputs, change);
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

    /// [`Self::project`] for a base in two parts or in bfloat16, which no one kernel takes.
    pub(in crate::model) fn project_plainly<const D: usize>(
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
            let reduced = self.times_transposed(inputs.clone(), &change.down); // [count, rank]
            outputs = outputs + self.times_transposed(reduced, &change.up);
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
            Base::Dense(weights) if self.product_type == ProductType::Bf16 => {
                let narrow_inputs = inputs.clone().cast(FloatDType::BF16);
                let narrow_weights = Tensor::clone(weights).cast(FloatDType::BF16);
                let outputs = narrow_inputs.matmul(narrow_weights.transpose());
                outputs.cast(FloatDType::F32)
            }
            Base::Dense(weights) => self.times_transposed(inputs.clone(), weights),
            #[cfg(feature = "cpu")]
            Base::Int8(weights) => cpu::project(inputs, cpu::Weights::Int8(weights), None),
            #[cfg(feature = "gpu")]
            Base::Packed(weights) => gpu::project(inputs, gpu::Weights::Packed(weights), None),
            Base::Extended(parts) => {
                let original = parts.original.project(inputs.clone(), None);
                let added = parts.added.project(inputs.clone(), None);
                Tensor::cat(vec![original, added], 1)
            }
        }
    }

    /// `inputs · weightsᵀ`
    fn times_transposed(&self, inputs: Tensor<2>, weights: &Tensor<2>) -> Tensor<2> {
        self.device.multiply(inputs, weights.clone().transpose())
    }
}
