//! The tokens that are scored for one batch. For most models that is the whole vocabulary. A decoder
//! that *copies* has the source's vocabulary before its own, and may write a token of that part
//! only if the source has it.

use std::{collections::BTreeSet, ops::Range};

use burn::tensor::Tensor;

use super::{
    Transformer,
    layers::{After, Inputs, Projection},
};

/// On a GPU, the copied tokens are filled up to a multiple of this, so that it sees few shapes.
const GPU_COPY_STEP: usize = 64;

/// Each token has a *column* in the logits: first the copied ones, and then the common ones.
pub struct Shortlist {
    /// In ascending order.
    pub copied: Vec<u32>,
    /// The tokens that any translation may have.
    pub common: Range<u32>,
    /// A row for each column.
    pub(super) scoring: Projection,
    scale: f32,
}

impl Transformer {
    /// The shortlist for sources that have these tokens.
    pub fn shortlist(&self, source_tokens: impl IntoIterator<Item = u32>) -> Shortlist {
        let mut copied = BTreeSet::new();
        if self.copyable > 0 {
            copied.extend(source_tokens);
        }
        if !self.device.is_cpu() {
            let mut fillers = 0..self.copyable;
            while !copied.len().is_multiple_of(GPU_COPY_STEP)
                && let Some(filler) = fillers.next()
            {
                copied.insert(filler);
            }
        }
        let common = self.copyable..self.vocabulary_size() as u32;
        let rows: Vec<u32> = copied.iter().copied().chain(common.clone()).collect();
        let weight = self.output_table.select(&rows);
        #[cfg(feature = "gpu")]
        let weight = weight.in_one_piece();
        // A decoder that copies has no bias, so a bias needs no cutting.
        let bias = self.output_bias.clone();
        Shortlist {
            copied: copied.into_iter().collect(),
            common,
            scoring: Projection { weight, bias },
            scale: self.output_scale,
        }
    }
}

impl Shortlist {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.copied.len() + self.common.len()
    }

    /// Each column's token.
    pub fn tokens(&self) -> impl Iterator<Item = u32> {
        self.copied.iter().copied().chain(self.common.clone())
    }

    /// `None` for a token that is not on the list.
    pub fn column(&self, token: u32) -> Option<usize> {
        match token.checked_sub(self.common.start) {
            Some(place) => Some(self.copied.len() + place as usize),
            None => self.copied.binary_search(&token).ok(),
        }
    }

    /// The scores of the next token: `[count, state width]` to `[count, columns]`.
    pub fn logits(&self, states: Tensor<2>) -> Tensor<2> {
        self.score(&states.unsqueeze_dim::<3>(1).into())
    }

    /// As [`Self::logits`], for `[count, 1, state width]`.
    pub(super) fn score(&self, inputs: &Inputs) -> Tensor<2> {
        let after = After {
            scale: Some(self.scale),
            ..After::default()
        };
        self.scoring.forward_with(inputs, after).flatten(0, 1)
    }
}
