//! Matrices of 8-bit integers with one scale a row: a weight is `integer · scale`. They are stored
//! in the order that the CPU's kernel reads: in *panels* of 32 rows, with one *line* for each pair
//! of neighbouring columns in a panel.

use std::sync::OnceLock;

/// A panel is this many rows, which are stored side by side.
pub(super) const PANEL: usize = 32;

/// Two neighbouring columns of a panel, row by row, in the order that a SIMD dot product of pairs
/// wants. In int8 it is one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Line<Weight = i8>(pub [[Weight; 2]; PANEL]);

pub struct Int8Matrix {
    /// `[panels, pairs]`, padded with zeros.
    pub(super) lines: Vec<Line>,
    /// `[rows]`
    pub(super) scales: Vec<f32>,
    pub(super) columns: usize,
    /// Only backward passes need the transpose, so the first of them makes it.
    transposed: OnceLock<Box<Self>>,
}

impl Int8Matrix {
    /// `values` is `[scales.len(), columns]`.
    pub fn new(values: &[i8], scales: Vec<f32>, columns: usize) -> Self {
        let pairs = columns.div_ceil(2);
        let mut lines = Vec::with_capacity(scales.len().div_ceil(PANEL) * pairs);
        for rows in values.chunks(PANEL * columns) {
            let start = lines.len();
            lines.resize(start + pairs, Line([[0; 2]; PANEL]));
            for (place, row) in (0..PANEL).zip(rows.chunks(columns)) {
                let (whole_pairs, odd_one) = row.as_chunks::<2>();
                for (line, pair) in lines[start..].iter_mut().zip(whole_pairs) {
                    line.0[place] = *pair;
                }
                if let [last] = *odd_one {
                    lines[start + pairs - 1].0[place][0] = last;
                }
            }
        }
        Self {
            lines,
            scales,
            columns,
            transposed: OnceLock::new(),
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.columns]
    }

    /// How many pairs of columns it has, and so how many lines each panel has.
    pub(super) fn pairs(&self) -> usize {
        self.columns.div_ceil(2)
    }

    fn row(&self, row: usize) -> impl Iterator<Item = i8> {
        let panel = &self.lines[row / PANEL * self.pairs()..][..self.pairs()];
        (0..self.columns).map(move |column| panel[column / 2].0[row % PANEL][column % 2])
    }

    /// The given rows as floats, one after the other.
    pub fn dequantize(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let mut floats = Vec::with_capacity(rows.len() * self.columns);
        for row in rows {
            let scale = self.scales[row];
            floats.extend(self.row(row).map(|value| f32::from(value) * scale));
        }
        floats
    }

    /// A matrix of only these rows, in this order.
    pub fn select(&self, rows: &[u32]) -> Self {
        let pairs = self.pairs();
        let mut lines = vec![Line([[0; 2]; PANEL]); rows.len().div_ceil(PANEL) * pairs];
        let mut scales = Vec::with_capacity(rows.len());
        for (place, &row) in rows.iter().enumerate() {
            let row = row as usize;
            let from = &self.lines[row / PANEL * pairs..][..pairs];
            for (to, from) in lines[place / PANEL * pairs..].iter_mut().zip(from) {
                to.0[place % PANEL] = from.0[row % PANEL];
            }
            scales.push(self.scales[row]);
        }
        Self {
            lines,
            scales,
            columns: self.columns,
            transposed: OnceLock::new(),
        }
    }

    /// The transpose of the integers, without their scales.
    pub(super) fn transposed(&self) -> &Self {
        self.transposed.get_or_init(|| Box::new(self.transpose()))
    }

    fn transpose(&self) -> Self {
        let [rows, columns] = self.shape();
        let mut values = vec![0; rows * columns];
        for row in 0..rows {
            for (column, value) in self.row(row).enumerate() {
                values[column * rows + row] = value;
            }
        }
        Self::new(&values, vec![1.0; columns], rows)
    }
}

#[cfg(test)]
mod tests {
    use doctora_core::weights::{Quantized, quantize_rows};

    use super::*;

    #[test]
    fn a_round_trip_is_within_half_a_step_of_each_rows_own_scale() {
        let floats = [1000.0, -333.0, 7.0, 0.001, -0.002, 0.0004, 0.0, 0.0, 0.0];
        let largest_in_row = [1000.0, 0.002, 0.0];
        let Quantized { values, scales } = quantize_rows(&floats, 3);
        let restored = Int8Matrix::new(&values, scales, 3).dequantize(0..3);
        for (index, (original, restored)) in floats.iter().zip(restored).enumerate() {
            let half_step = largest_in_row[index / 3] / 253.0;
            assert!(
                (original - restored).abs() <= half_step,
                "{original} became {restored}"
            );
        }
    }
}
