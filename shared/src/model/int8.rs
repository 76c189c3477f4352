//! Matrices of int8 values with one scale a row.

/// Rows are padded with zeros to whole SIMD vectors, so that kernels need no tail loop.
const ROW_ALIGNMENT: usize = 16;

pub(super) struct Int8Matrix {
    /// `[rows, stride]`
    pub values: Vec<i8>,
    /// `[rows]`
    pub scales: Vec<f32>,
    pub columns: usize,
    pub stride: usize,
}

impl Int8Matrix {
    /// `values` is `[scales.len(), columns]`.
    pub fn new(values: &[i8], scales: Vec<f32>, columns: usize) -> Self {
        let stride = columns.next_multiple_of(ROW_ALIGNMENT);
        let mut padded = Vec::with_capacity(scales.len() * stride);
        for row in values.chunks(columns) {
            padded.extend_from_slice(row);
            padded.resize(padded.len() + stride - columns, 0);
        }
        Self { values: padded, scales, columns, stride }
    }

    pub fn shape(&self) -> [usize; 2] {
        [self.scales.len(), self.columns]
    }

    /// The given rows as floats, one after the other.
    pub fn dequantize(&self, rows: impl ExactSizeIterator<Item = usize>) -> Vec<f32> {
        let mut floats = Vec::with_capacity(rows.len() * self.columns);
        for row in rows {
            let (values, scale) = (&self.values[row * self.stride..][..self.columns], self.scales[row]);
            floats.extend(values.iter().map(|&value| f32::from(value) * scale));
        }
        floats
    }
}

/// Rounds `[rows, columns]` floats symmetrically; returns the values and each row's scale.
pub(super) fn quantize(floats: &[f32], columns: usize) -> (Vec<i8>, Vec<f32>) {
    let mut values = Vec::with_capacity(floats.len());
    let mut scales = Vec::new();
    for row in floats.chunks(columns) {
        let largest = row.iter().fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        values.extend(row.iter().map(|x| (x / largest * 127.0).round() as i8));
        scales.push(largest / 127.0);
    }
    (values, scales)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_trip_is_within_half_a_step_of_each_rows_own_scale() {
        let floats = [1000.0, -333.0, 7.0, 0.001, -0.002, 0.0004, 0.0, 0.0, 0.0];
        let (values, scales) = quantize(&floats, 3);
        let restored = Int8Matrix::new(&values, scales, 3).dequantize(0..3);
        for (index, (original, restored)) in floats.iter().zip(restored).enumerate() {
            let half_step = [1000.0, 0.002, 0.0][index / 3] / 253.0;
            assert!((original - restored).abs() <= half_step, "{original} became {restored}");
        }
    }
}
