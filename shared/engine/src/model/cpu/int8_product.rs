//! Floats times an int8 matrix, in integer arithmetic. An *input* is one row of the floats.
//!
//! Inputs are rounded to 16 bits rather than the usual 8. T5's activations have outliers that 8
//! bits cannot span, and 16 cost little: wasm has only a 16-bit dot product, and AVX2's 8-bit one
//! saturates and needs a second multiplication to widen. Integer sums are exact, so the result is
//! the same on every CPU, for every batch and thread count.

use multiversion::multiversion;

use super::{
    integer_product::{self, Rounded},
    simd,
};
use crate::{exponential::ROUNDER, model::cpu::int8::Int8Matrix};

/// Adds `inputs · weightsᵀ` to `outputs`; they are `[count, columns]` and `[count, rows]`.
pub(super) fn add_product(outputs: &mut [f32], inputs: &[f32], weights: &Int8Matrix) {
    add_product_with(outputs, inputs, weights, simd::fastest);
}

fn add_product_with(
    outputs: &mut [f32],
    inputs: &[f32],
    weights: &Int8Matrix,
    kernel: simd::Kernel<i8>,
) {
    let inputs = round(inputs, weights.columns);
    integer_product::add_product(outputs, &inputs, &weights.lines, &weights.scales, kernel);
}

/// Scales each input so that its largest value fills 16 bits, and rounds it.
#[multiversion(targets("x86_64+avx512bw+avx512vl", "x86_64+avx2"))]
fn round(inputs: &[f32], columns: usize) -> Rounded {
    const LIMIT: f32 = i16::MAX as f32;
    // An input of zeros counts as this large, so that its factor is finite.
    const LEAST_MAGNITUDE: f32 = 1e-30;
    let count = inputs.len() / columns;
    let pairs = columns.div_ceil(2);
    let mut values = vec![[0; 2]; count * pairs];
    let mut scales = Vec::with_capacity(count);
    for (row, rounded) in inputs.chunks(columns).zip(values.chunks_mut(pairs)) {
        // Magnitudes order as their bits do. NaN sorts last, so it reaches the scale and the
        // outputs.
        let least_bits = LEAST_MAGNITUDE.to_bits() as i32;
        let largest_bits = row
            .iter()
            .fold(least_bits, |most, x| most.max(x.abs().to_bits() as i32));
        let largest = f32::from_bits(largest_bits as u32);
        let factor = LIMIT / largest;
        for (word, x) in rounded.as_flattened_mut().iter_mut().zip(row) {
            *word = (x * factor + ROUNDER).to_bits() as i16;
        }
        scales.push(largest / LIMIT);
    }
    Rounded::new(values, scales, pairs)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    fn multiply(inputs: &[f32], weights: &Int8Matrix, kernel: simd::Kernel<i8>) -> Vec<f32> {
        let mut outputs = vec![0.0; inputs.len() / weights.columns * weights.scales.len()];
        add_product_with(&mut outputs, inputs, weights, kernel);
        outputs
    }

    /// `[count, columns]`, where every third input is mostly zeros.
    fn random_inputs(count: usize, columns: usize, rng: &mut ChaCha8Rng) -> Vec<f32> {
        let mut inputs = vec![0.0; count * columns];
        for (index, value) in inputs.iter_mut().enumerate() {
            let is_in_sparse_input = index / columns % 3 == 2;
            if !is_in_sparse_input || index.is_multiple_of(11) {
                *value = rng.random_range(-1.0..1.0);
            }
        }
        inputs
    }

    #[test]
    fn every_shape_matches_the_float_product_every_kernel_and_each_input_alone() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let shapes = [
            (1, 1, 1),
            (2, 7, 33),
            (4, 128, 16),
            (5, 301, 512),
            (7, 33, 64),
            (17, 130, 2049),
            (6, 9, 9000),
        ];
        for (count, rows, columns) in shapes {
            let values: Vec<i8> = (0..rows * columns).map(|_| rng.random()).collect();
            let scales = (0..rows).map(|_| rng.random_range(0.001..0.01)).collect();
            let weights = Int8Matrix::new(&values, scales, columns);
            let inputs = random_inputs(count, columns, &mut rng);
            assert_eq!(round(&inputs, columns).sparse.len(), count / 3);

            let outputs = multiply(&inputs, &weights, simd::fastest);
            for kernel in simd::kernels() {
                assert_eq!(outputs, multiply(&inputs, &weights, kernel));
            }
            let mut alone = Vec::new();
            for input in inputs.chunks(columns) {
                alone.extend(multiply(input, &weights, simd::fastest));
            }
            assert_eq!(outputs, alone);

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
        let found = multiply(&[-1.0; 4096], &weights, simd::fastest)[0];
        assert!((found / (128.0 * 4096.0) - 1.0).abs() < 1e-6, "{found}");
    }

    #[test]
    fn zeros_stay_zero_and_nan_is_not_hidden() {
        let weights = Int8Matrix::new(&[1, 2], vec![1.0], 2);
        let outputs = multiply(&[0.0, 0.0, f32::NAN, 1.0], &weights, simd::fastest);
        assert_eq!(outputs[0], 0.0);
        assert!(outputs[1].is_nan());
    }
}
