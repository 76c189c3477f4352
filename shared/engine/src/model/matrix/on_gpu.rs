//! What only a GPU does with a [`Matrix`], mostly to save dispatches.

use burn::tensor::{Int, Tensor, s};

use super::{Base, LowRank, Matrix, ProductType};
use crate::model::gpu::{self, Around, Packed};

impl Matrix {
    /// The base as a GPU's kernels take it, if they can.
    pub(super) fn gpu_weights(&self) -> Option<gpu::Weights<'_>> {
        match &self.base {
            Base::Dense(_) if self.device.is_cpu() => None,
            Base::Dense(_) if self.product_type == ProductType::Bf16 => None,
            Base::Dense(weights) => Some(gpu::Weights::Floats(weights)),
            Base::Packed(weights) => Some(gpu::Weights::Packed(weights)),
            _ => None,
        }
    }

    /// The projection of a few tokens with the steps `around` it, if one dispatch can do it.
    pub(in crate::model) fn project_few<const D: usize>(
        &self,
        inputs: &Tensor<D>,
        around: &Around,
    ) -> Option<Tensor<D>> {
        gpu::project_few(inputs, self.gpu_weights()?, &self.changes, around)
    }

    /// The packed weights, if they are all that there is to this matrix.
    pub(in crate::model) fn as_packed(&self) -> Option<&Packed> {
        self.packed_base().filter(|_| self.changes.is_empty())
    }

    fn packed_base(&self) -> Option<&Packed> {
        match &self.base {
            Base::Packed(weights) => Some(weights),
            _ => None,
        }
    }

    fn dense_base(&self) -> Option<Tensor<2>> {
        match &self.base {
            Base::Dense(weights) => Some(Tensor::clone(weights)),
            _ => None,
        }
    }

    /// A copy of `parts` as one matrix, each part below the last. `None` unless their bases are
    /// all dense or all packed.
    pub(in crate::model) fn stacked(parts: &[&Self]) -> Option<Self> {
        let dense: Option<Vec<_>> = parts.iter().map(|part| part.dense_base()).collect();
        let base = match dense {
            Some(weights) => Base::Dense(Tensor::cat(weights, 0).into()),
            None => {
                let packed: Option<Vec<_>> = parts.iter().map(|part| part.packed_base()).collect();
                Base::Packed(Packed::stacked(&packed?).into())
            }
        };
        let mut stacked = Self::new(&parts[0].name, base, &parts[0].device);

        let [rows, _] = stacked.shape();
        let mut first_row = 0;
        for part in parts {
            let [own_rows, _] = part.shape();
            for LowRank { up, down } in &part.changes {
                let zeros = Tensor::zeros([rows, up.dims()[1]], &up.device());
                let own = s![first_row..first_row + own_rows, ..];
                stacked.merge(LowRank {
                    up: zeros.slice_assign(own, up.clone()),
                    down: down.clone(),
                });
            }
            first_row += own_rows;
        }
        Some(stacked)
    }

    /// This matrix, with its base in one piece if that is in two packed parts.
    pub(in crate::model) fn in_one_piece(mut self) -> Self {
        if let Base::Extended(parts) = &self.base
            && let Some(original) = parts.original.as_packed()
            && let Some(added) = parts.added.as_packed()
        {
            self.base = Base::Packed(Packed::stacked(&[original, added]).into());
        }
        self
    }

    /// As [`Self::lookup`], for ids that are on the GPU.
    pub(in crate::model) fn lookup_on_gpu(&self, ids: &Tensor<1, Int>) -> Tensor<2> {
        let mut found = match &self.base {
            Base::Dense(weights) => Tensor::clone(weights).select(0, ids.clone()),
            #[cfg(feature = "cpu")]
            Base::Int8(_) => unreachable!("the matrix is on a GPU"),
            Base::Packed(weights) => weights.lookup(ids),
            Base::Extended(parts) => {
                let first_added = i64::from(parts.first_added());
                let in_original = ids.clone().clamp_max(first_added - 1);
                let in_added = (ids.clone() - first_added).clamp_min(0);
                let original = parts.original.lookup_on_gpu(&in_original);
                let added = parts.added.lookup_on_gpu(&in_added);
                // This is 1 for an id beyond the original rows, and else 0.
                let is_added = (ids.clone() - in_original).clamp_max(1).float();
                let is_added = is_added.unsqueeze_dim::<2>(1);
                added * is_added.clone() + original * (1.0 - is_added)
            }
        };
        for change in &self.changes {
            let up = change.up.clone().select(0, ids.clone());
            found = found + self.device.multiply(up, change.down.clone());
        }
        found
    }
}
