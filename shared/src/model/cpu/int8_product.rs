//! Floats times an int8 matrix, in integer arithmetic.
//!
//! Inputs are rounded to 16 bits rather than the usual 8. T5's activations have outliers that 8 bits
//! cannot span, and 16 cost little: wasm has only a 16-bit dot product, and AVX2's 8-bit one
//! saturates and needs a second multiplication to widen. Integer sums are exact, so the result is
//! the same on every CPU, for every batch and thread count.

#[cfg(feature = "threads")]
use rayon::prelude::*;

use super::simd;
use crate::model::int8::Int8Matrix;

/// Weight rows that one task keeps in cache while all inputs pass by.
const BLOCK_ROWS: usize = 128;

/// Inputs as 16-bit integers, padded like the weights' rows.
pub(super) struct Rounded {
    /// `[count, stride]`
    pub values: Vec<i16>,
    /// `[count]`
    pub scales: Vec<f32>,
}

/// Some consecutive weight rows, and their share of each output row.
pub(super) struct Block<'a> {
    pub weights: &'a [i8],
    pub scales: &'a [f32],
    pub stride: usize,
    pub outputs: Vec<&'a mut [f32]>,
}

/// `[count, columns]` to `[count, rows]`.
pub(super) fn multiply(inputs: &[f32], weights: &Int8Matrix) -> Vec<f32> {
    multiply_with(inputs, weights, simd::fastest)
}

fn multiply_with(inputs: &[f32], weights: &Int8Matrix, kernel: fn(&Rounded, Block)) -> Vec<f32> {
    let inputs = round(inputs, weights);
    let (count, rows, stride) = (inputs.scales.len(), weights.scales.len(), weights.stride);
    let mut outputs = vec![0.0; count * rows];
    let mut blocks: Vec<Block> = (weights.values.chunks(BLOCK_ROWS * stride))
        .zip(weights.scales.chunks(BLOCK_ROWS))
        .map(|(weights, scales)| Block { weights, scales, stride, outputs: Vec::with_capacity(count) })
        .collect();
    for output in outputs.chunks_mut(rows) {
        for (block, share) in blocks.iter_mut().zip(output.chunks_mut(BLOCK_ROWS)) {
            block.outputs.push(share);
        }
    }
    #[cfg(feature = "threads")]
    let blocks = {
        // Waking a thread costs about as much as this many multiplications.
        const TASK_SIZE: usize = 1 << 19;
        blocks.into_par_iter().with_min_len(TASK_SIZE.div_ceil(count.max(1) * BLOCK_ROWS * stride))
    };
    #[cfg(not(feature = "threads"))]
    let blocks = blocks.into_iter();
    blocks.for_each(|block| kernel(&inputs, block));
    outputs
}

fn round(inputs: &[f32], weights: &Int8Matrix) -> Rounded {
    // Adding 1.5 · 2²³ leaves the nearest integer in the low bits, and vectorises where `round` does not.
    const ROUNDER: f32 = 12_582_912.0;
    // The largest magnitude at which a whole row's sum cannot overflow.
    let limit = (i32::MAX as usize / 128 / weights.columns).min(i16::MAX as usize) as f32;
    let mut values = vec![0; inputs.len() / weights.columns * weights.stride];
    let rows = inputs.chunks(weights.columns).zip(values.chunks_mut(weights.stride));
    let scales = rows.map(|(row, rounded)| {
        // Magnitudes order as their bits do. NaN sorts last, so it reaches the scale and the outputs.
        let bits = row.iter().fold(1e-30f32.to_bits() as i32, |most, x| most.max(x.abs().to_bits() as i32));
        let largest = f32::from_bits(bits as u32);
        let factor = limit / largest;
        for (rounded, x) in rounded.iter_mut().zip(row) {
            *rounded = (x * factor + ROUNDER).to_bits() as i16;
        }
        largest / limit
    });
    let scales = scales.collect();
    Rounded { values, scales }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn every_shape_matches_the_float_product_and_the_portable_kernel() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for (count, rows, columns) in [(1, 1, 1), (2, 7, 33), (3, 128, 16), (5, 301, 512), (8, 130, 2048)] {
            let values: Vec<i8> = (0..rows * columns).map(|_| rng.random()).collect();
            let scales = (0..rows).map(|_| rng.random_range(0.001..0.01)).collect();
            let weights = Int8Matrix::new(&values, scales, columns);
            let inputs: Vec<f32> = (0..count * columns).map(|_| rng.random_range(-1.0..1.0)).collect();

            let outputs = multiply(&inputs, &weights);
            assert_eq!(outputs, multiply_with(&inputs, &weights, simd::portable));
            let floats = weights.dequantize(0..rows);
            for (index, found) in outputs.iter().enumerate() {
                let input = &inputs[index / rows * columns..][..columns];
                let row = &floats[index % rows * columns..][..columns];
                let expected: f32 = input.iter().zip(row).map(|(x, w)| x * w).sum();
                assert!((found - expected).abs() < 5e-3, "{found} for {expected}");
            }
        }
    }

    #[test]
    fn the_largest_sum_does_not_overflow() {
        let weights = Int8Matrix::new(&[-128; 4096], vec![1.0], 4096);
        let found = multiply(&[-1.0; 4096], &weights)[0];
        assert!((found / (128.0 * 4096.0) - 1.0).abs() < 1e-6, "{found}");
    }

    #[test]
    fn zeros_stay_zero_and_nan_is_not_hidden() {
        let weights = Int8Matrix::new(&[1, 2], vec![1.0], 2);
        let outputs = multiply(&[0.0, 0.0, f32::NAN, 1.0], &weights);
        assert_eq!(outputs[0], 0.0);
        assert!(outputs[1].is_nan());
    }
}
