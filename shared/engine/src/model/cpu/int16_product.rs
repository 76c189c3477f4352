//! Products of f32 matrices in 16-bit integers, which is where training spends its time. Every
//! CPU's dot product of 16-bit words does twice the work of its f32 one, and zeros are skipped.
//!
//! A *vector* is a row of the left matrix or a column of the right one. Each is scaled to one
//! Euclidean length before it is rounded. No sum of products can then overflow, as it is at most
//! the product of the two lengths.

use multiversion::multiversion;

use super::{
    float_product::View,
    integer_product::{self, Rounded},
    simd,
};
use crate::{
    exponential::ROUNDER,
    model::cpu::int8::{Line, PANEL},
};

/// The length of a vector as integers. A vector with only one value still fits in 16 bits.
const LENGTH: f32 = 32_000.0;
/// Is added to each squared length, so that a vector of zeros has a finite factor.
const LEAST_SQUARE: f32 = 1e-30;
/// A change of layout takes this many pairs of each vector at a time, which fill a cache line.
const STRIP: usize = 16;

/// Vectors one after another: `[vectors, pairs]`.
struct Rows {
    values: Vec<[i16; 2]>,
    scales: Vec<f32>,
}

/// Vectors side by side, as the kernel takes its weights: `[panels, pairs]`.
struct Panels {
    lines: Vec<Line<i16>>,
    scales: Vec<f32>,
}

/// Adds `left · right` to `outputs`.
pub(super) fn add_product(outputs: &mut [f32], left: View, right: View) {
    add_product_with(outputs, left, right, simd::fastest);
}

fn add_product_with(outputs: &mut [f32], left: View, right: View, kernel: simd::Kernel<i16>) {
    // Only the left matrix's zeros are skipped, so a sparse right one changes places with it.
    if is_mostly_zeros(right) && !is_mostly_zeros(left) {
        let mut transposed = vec![0.0; outputs.len()];
        multiply(
            &mut transposed,
            right.transposed(),
            left.transposed(),
            kernel,
        );
        let [rows, _] = left.shape();
        add_transposed(outputs, &transposed, rows);
    } else {
        multiply(outputs, left, right, kernel);
    }
}

/// It judges by the first values, since a wrong answer only costs time.
fn is_mostly_zeros(matrix: View) -> bool {
    const SAMPLE: usize = 8192;
    const MOST_IN_USE: usize = 5;
    let sample = &matrix.values()[..matrix.values().len().min(SAMPLE)];
    let in_use = sample.iter().filter(|&&value| value != 0.0).count();
    in_use * MOST_IN_USE < sample.len()
}

/// `transposed` is `[columns, rows]`, and `outputs` is `[rows, columns]`.
fn add_transposed(outputs: &mut [f32], transposed: &[f32], rows: usize) {
    let columns = outputs.len() / rows;
    for (strip, strip_values) in transposed.chunks(STRIP * rows).enumerate() {
        for (row, outputs) in outputs.chunks_mut(columns).enumerate() {
            let values = strip_values[row..].iter().step_by(rows);
            for (output, value) in outputs[strip * STRIP..].iter_mut().zip(values) {
                *output += value;
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn multiply(outputs: &mut [f32], left: View, right: View, kernel: simd::Kernel<i16>) {
    let [rows, inner] = left.shape();
    let [right_rows, columns] = right.shape();
    assert!(
        right_rows == inner && outputs.len() == rows * columns,
        "the shapes fit"
    );
    let pairs = inner.div_ceil(2);
    let Rows { values, scales } = if left.is_by_column() {
        Panels::round(left.values(), rows).into_rows(pairs)
    } else {
        Rows::round(left.values(), inner)
    };
    let weights = if right.is_by_column() {
        Rows::round(right.values(), inner).into_panels(pairs)
    } else {
        Panels::round(right.values(), columns)
    };
    let inputs = Rounded::new(values, scales, pairs);
    integer_product::add_product(outputs, &inputs, &weights.lines, &weights.scales, kernel);
}

/// The value of 1 in the integers of a vector with this squared length.
#[inline(always)]
fn scale_for(squared_length: f32) -> f32 {
    (squared_length + LEAST_SQUARE).sqrt() / LENGTH
}

#[inline(always)]
fn nearest(value: f32) -> i16 {
    (value + ROUNDER).to_bits() as i16
}

impl Rows {
    /// Each vector is `length` consecutive floats.
    #[inline(always)]
    fn round(floats: &[f32], length: usize) -> Self {
        let pairs = length.div_ceil(2);
        let mut values = vec![[0; 2]; floats.len() / length * pairs];
        let mut scales = Vec::new();
        for (vector, rounded) in floats.chunks(length).zip(values.chunks_mut(pairs)) {
            let scale = scale_for(doctora_core::vectors::sum(vector, |x| x * x));
            let factor = scale.recip();
            for (word, x) in rounded.as_flattened_mut().iter_mut().zip(vector) {
                *word = nearest(x * factor);
            }
            scales.push(scale);
        }
        Self { values, scales }
    }

    #[inline(always)]
    fn into_panels(self, pairs: usize) -> Panels {
        let mut lines = empty_lines(self.scales.len(), pairs);
        for (panel, vectors) in lines
            .chunks_mut(pairs)
            .zip(self.values.chunks(PANEL * pairs))
        {
            for (strip, lines) in panel.chunks_mut(STRIP).enumerate() {
                for (place, vector) in (0..PANEL).zip(vectors.chunks(pairs)) {
                    for (line, &pair) in lines.iter_mut().zip(&vector[strip * STRIP..]) {
                        line.0[place] = pair;
                    }
                }
            }
        }
        let scales = self.scales;
        Panels { lines, scales }
    }
}

impl Panels {
    /// Each vector is a column of `floats`, which is `[length, count]`.
    #[inline(always)]
    fn round(floats: &[f32], count: usize) -> Self {
        let mut squared_lengths = vec![0.0; count];
        for row in floats.chunks(count) {
            for (sum, x) in squared_lengths.iter_mut().zip(row) {
                *sum += x * x;
            }
        }
        let scales: Vec<f32> = squared_lengths.into_iter().map(scale_for).collect();
        let factors: Vec<f32> = scales.iter().map(|scale| scale.recip()).collect();

        let pairs = (floats.len() / count).div_ceil(2);
        let mut lines = empty_lines(count, pairs);
        let zeros = vec![0.0; count];
        for (pair, two_rows) in floats.chunks(2 * count).enumerate() {
            let (first, second) = two_rows.split_at(count);
            let second = if second.is_empty() { &zeros } else { second };
            for (panel, factors) in factors.chunks(PANEL).enumerate() {
                let start = panel * PANEL;
                let both = first[start..].iter().zip(&second[start..]);
                let line = lines[panel * pairs + pair].0.iter_mut();
                for ((words, factor), (upper, lower)) in line.zip(factors).zip(both) {
                    *words = [nearest(upper * factor), nearest(lower * factor)];
                }
            }
        }
        Self { lines, scales }
    }

    #[inline(always)]
    fn into_rows(self, pairs: usize) -> Rows {
        let mut values = vec![[0; 2]; self.scales.len() * pairs];
        for (panel, vectors) in self
            .lines
            .chunks(pairs)
            .zip(values.chunks_mut(PANEL * pairs))
        {
            for (strip, lines) in panel.chunks(STRIP).enumerate() {
                for (place, vector) in (0..PANEL).zip(vectors.chunks_mut(pairs)) {
                    for (pair, line) in vector[strip * STRIP..].iter_mut().zip(lines) {
                        *pair = line.0[place];
                    }
                }
            }
        }
        let scales = self.scales;
        Rows { values, scales }
    }
}

fn empty_lines(vectors: usize, pairs: usize) -> Vec<Line<i16>> {
    vec![Line([[0; 2]; PANEL]); vectors.div_ceil(PANEL) * pairs]
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::model::cpu::float_product;

    /// About `density` of the values are drawn, and the rest are 0.
    fn random(count: usize, density: f64, rng: &mut ChaCha8Rng) -> Vec<f32> {
        let draw = |_| f32::from(rng.random_bool(density)) * rng.random_range(-1.0..1.0);
        (0..count).map(draw).collect()
    }

    fn view(values: &[f32], [rows, columns]: [usize; 2], is_by_column: bool) -> View<'_> {
        if is_by_column {
            View::new(values, rows).transposed()
        } else {
            View::new(values, columns)
        }
    }

    #[test]
    fn every_shape_layout_and_kernel_matches_the_f32_product() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let shapes = [
            (1, 1, 1),
            (1, 5, 1),
            (4, 1, 3),
            (3, 33, 7),
            (64, 192, 64),
            (70, 601, 131),
            (17, 2, 200),
        ];
        for (rows, inner, columns) in shapes {
            for case in 0..16 {
                let has = |bit: u32| case >> bit & 1 == 1;
                let density = |is_sparse| if is_sparse { 0.05 } else { 1.0 };
                let left = random(rows * inner, density(has(0)), &mut rng);
                let right = random(columns * inner, density(has(1)), &mut rng);
                let left = view(&left, [rows, inner], has(2));
                let right = view(&right, [inner, columns], has(3));

                let mut expected = vec![1.0; rows * columns];
                let mut found = expected.clone();
                float_product::add_product(&mut expected, left, right);
                add_product(&mut found, left, right);
                for (found, expected) in found.iter().zip(expected) {
                    assert!(
                        (found - expected).abs() < 0.02,
                        "{found} for {expected}: {rows} by {inner} by {columns}, case {case}"
                    );
                }
                for kernel in simd::kernels() {
                    let mut by_kernel = vec![1.0; rows * columns];
                    add_product_with(&mut by_kernel, left, right, kernel);
                    assert_eq!(by_kernel, found);
                }
            }
        }
    }

    fn dot(left: &[f32], right: &[f32]) -> f32 {
        let mut output = [0.0];
        add_product(
            &mut output,
            View::new(left, left.len()),
            View::new(right, 1),
        );
        output[0]
    }

    #[test]
    fn neither_the_largest_sum_nor_tiny_values_are_lost() {
        assert!((dot(&[3.0; 400], &[-5.0; 400]) / -6000.0 - 1.0).abs() < 1e-3);
        assert!((dot(&[1e-9; 400], &[1.0; 400]) / 4e-7 - 1.0).abs() < 1e-3);
    }

    #[test]
    fn zeros_stay_zero_and_nan_is_not_hidden() {
        assert_eq!(dot(&[0.0; 4], &[1.0; 4]), 0.0);
        assert!(dot(&[f32::NAN, 1.0], &[1.0; 2]).is_nan());
        assert!(dot(&[1.0; 2], &[f32::NAN, 1.0]).is_nan());
    }
}
