//! What the products in 8 and in 16 bits share: inputs that have been rounded to 16 bits, and the
//! division of the weights among threads. An *input* is one row of the left matrix, and is
//! multiplied a *pair* of neighbouring columns at a time.

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use super::simd::{Kernel, Weight};
use crate::model::cpu::int8::{Line, PANEL};

/// The most panels that one task keeps in cache while all inputs pass by.
const BLOCK_PANELS: usize = 4;
/// A block of long rows has fewer panels, so that it fits in a core's second cache.
const BLOCK_BYTES: usize = 1 << 18;
/// An input is sparse, and its pairs of zeros are skipped, if at most one pair in this many is not
/// zero. After a ReLU, about one in ten of T5's is not zero.
const SPARSE: usize = 3;

/// Inputs as pairs of 16-bit integers.
pub(super) struct Rounded {
    /// `[count, pairs]`
    pub values: Vec<[i16; 2]>,
    /// `[count]`
    pub scales: Vec<f32>,
    /// The inputs that are multiplied in full.
    pub dense: Vec<usize>,
    /// The inputs whose pairs of zeros are skipped.
    pub sparse: Vec<SparseInput>,
}

/// An input that is mostly zeros.
pub(super) struct SparseInput {
    pub index: usize,
    /// The places of its pairs that are not zero.
    pub places: Vec<u32>,
}

/// Some consecutive weight rows, and their share of each output row.
pub(super) struct Block<'a, W> {
    /// `[panels, pairs]`
    pub lines: &'a [Line<W>],
    pub scales: &'a [f32],
    pub pairs: usize,
    pub outputs: Vec<&'a mut [f32]>,
}

impl Rounded {
    /// `values` is `[scales.len(), pairs]`.
    #[inline(always)]
    pub fn new(values: Vec<[i16; 2]>, scales: Vec<f32>, pairs: usize) -> Self {
        let mut dense = Vec::with_capacity(scales.len());
        let mut sparse = Vec::new();
        for (index, input) in values.chunks(pairs).enumerate() {
            let is_used = input.iter().map(|&pair| u32::from(pair != [0; 2]));
            let used = is_used.sum::<u32>() as usize;
            // An input with a NaN rounds to all zeros. As a sparse input it would be skipped whole,
            // and its scale would never carry the NaN to the outputs.
            if used * SPARSE > pairs || !scales[index].is_finite() {
                dense.push(index);
            } else {
                let places = used_places(input, used);
                sparse.push(SparseInput { index, places });
            }
        }
        Self {
            values,
            scales,
            dense,
            sparse,
        }
    }
}

/// The places of the pairs that are not zero, of which there are `used`.
#[inline(always)]
fn used_places(pairs: &[[i16; 2]], used: usize) -> Vec<u32> {
    // Every place is written and only some are kept, as a branch here would be mispredicted.
    let mut places = vec![0; used + 1];
    let mut kept = 0;
    for (place, &pair) in pairs.iter().enumerate() {
        places[kept] = place as u32;
        kept += usize::from(pair != [0; 2]);
    }
    places.pop();
    places
}

/// Adds `inputs · weightsᵀ` to `outputs`, which is `[count, rows]`. The weights are `lines`, which
/// is `[panels, pairs]`, with one of `scales` for each row.
pub(super) fn add_product<W: Weight>(
    outputs: &mut [f32],
    inputs: &Rounded,
    lines: &[Line<W>],
    scales: &[f32],
    kernel: Kernel<W>,
) {
    let blocks = split_into_blocks(lines, scales, outputs);
    #[cfg(not(target_family = "wasm"))]
    if rayon::current_num_threads() > 1 {
        // Handing work to a thread costs about as much as this many multiplications.
        const TASK_SIZE: usize = 1 << 17;
        let block_size = 2 * inputs.values.len().max(1) * blocks[0].scales.len();
        blocks
            .into_par_iter()
            .with_min_len(TASK_SIZE.div_ceil(block_size))
            .for_each(|block| kernel(inputs, block));
        return;
    }
    for block in blocks {
        kernel(inputs, block);
    }
}

fn split_into_blocks<'a, W>(
    lines: &'a [Line<W>],
    scales: &'a [f32],
    outputs: &'a mut [f32],
) -> Vec<Block<'a, W>> {
    let rows = scales.len();
    let count = outputs.len() / rows;
    let pairs = lines.len() / rows.div_ceil(PANEL);
    let panel_bytes = pairs * size_of::<Line<W>>();
    let block_panels = (BLOCK_BYTES / panel_bytes).clamp(1, BLOCK_PANELS);
    let block_rows = block_panels * PANEL;

    let mut blocks: Vec<Block<W>> = lines
        .chunks(block_panels * pairs)
        .zip(scales.chunks(block_rows))
        .map(|(lines, scales)| Block {
            lines,
            scales,
            pairs,
            outputs: Vec::with_capacity(count),
        })
        .collect();
    for output in outputs.chunks_mut(rows) {
        for (block, share) in blocks.iter_mut().zip(output.chunks_mut(block_rows)) {
            block.outputs.push(share);
        }
    }
    blocks
}
