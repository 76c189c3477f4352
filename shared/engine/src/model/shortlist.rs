//! The tokens that are scored for one batch. For most models that is the whole vocabulary. A decoder
//! that *copies* has the source's vocabulary before its own, and may write a token of that part
//! only if the source has it.

use std::{collections::BTreeSet, ops::Range};

use burn::tensor::Tensor;

use super::{Matrix, Transformer};

/// On a GPU, the copied tokens are filled up to a multiple of this, so that it sees few shapes.
const GPU_COPY_STEP: usize = 64;

/// Each token has a *column* in the logits: first the copied ones, and then the common ones.
pub struct Shortlist {
    /// In ascending order.
    copied: Vec<u32>,
    /// The tokens that any translation may have.
    pub common: Range<u32>,
    /// A row for each column.
    table: Matrix,
    bias: Option<Matrix>,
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
        Shortlist {
            copied: copied.into_iter().collect(),
            common,
            table: self.output_table.select(&rows),
            // A decoder that copies has no bias, so a bias needs no cutting.
            bias: self.output_bias.clone(),
            scale: self.output_scale,
        }
    }
}

impl Shortlist {
    /// The number of columns.
    pub fn width(&self) -> usize {
        self.copied.len() + self.common.len()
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
        self.table.project(states * self.scale, self.bias.as_ref())
    }
}
