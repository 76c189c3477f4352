//! A table with the rows of pieces that were added to its vocabulary below it.

use burn::tensor::Tensor;

use super::Matrix;
use crate::device::Device;

#[derive(Clone)]
pub(super) struct Extended {
    pub original: Matrix,
    pub added: Matrix,
}

impl Extended {
    /// The id of the first added row.
    pub fn first_added(&self) -> u32 {
        let [original_rows, _] = self.original.shape();
        original_rows as u32
    }

    /// `ids` must have a row of each part.
    pub fn select(&self, ids: &[u32]) -> Self {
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
    pub fn lookup(&self, ids: &[u32], device: &Device) -> Tensor<2> {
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
        device.select_rows(Tensor::cat(candidates, 0), places)
    }
}
