//! Rounds matrices to int8 in wider steps than 8 bits allow. The kernels see no difference, but
//! fewer distinct values let gzip save a third of the download. A row's *size* is the root mean
//! square of its values.
//!
//! Only operations that every CPU rounds alike are used, so the result is the same everywhere.

use super::{INT8_LIMIT, Quantized, largest_magnitude};

/// A column of an output table keeps its fine steps if its gain is this many times the median.
const LOUD_GAIN: f32 = 3.0;

/// Rounds each row of `[rows, columns]` floats to steps of its size divided by `steps_per_size`.
pub fn round_projection(floats: &[f32], columns: usize, steps_per_size: f32) -> Quantized {
    let mut quantized = Quantized::default();
    for row in floats.chunks(columns) {
        let mean_square = row.iter().map(|x| x * x).sum::<f32>() / columns as f32;
        let finest_step = largest_magnitude(row) / INT8_LIMIT;
        let step = (mean_square.sqrt() / steps_per_size).max(finest_step);
        let values = row.iter().map(|x| (x / step).round() as i8);
        quantized.values.extend(values);
        quantized.scales.push(step);
    }
    quantized
}

/// Rounds an embedding table whose rows are in order of frequency, to multiples of int8's own step.
///
/// The multiple grows from 1 in the first row to `widest_multiple` in the last, since a rare word's
/// error is seldom met. It is always 1 in the *loud* columns, those with large `gains` in the
/// decoder's last normalisation. In t5-small, 20 of the 512 carry 94% of the decoder's output, and
/// would pass most of the error on to the words' scores.
pub fn round_table(floats: &[f32], gains: &[f32], widest_multiple: f32) -> Quantized {
    let rows = floats.len() / gains.len();
    let is_loud = loud_columns(gains);
    let mut quantized = Quantized::default();
    for (index, row) in floats.chunks(gains.len()).enumerate() {
        let rarity = ((index + 1) as f32 / rows as f32).sqrt();
        let row_multiple = (widest_multiple * rarity).round().max(1.0);
        let step = largest_magnitude(row) / INT8_LIMIT;
        for (x, &is_loud) in row.iter().zip(&is_loud) {
            let multiple = if is_loud { 1.0 } else { row_multiple };
            let most = (INT8_LIMIT / multiple).floor();
            let count = (x / step / multiple).round().clamp(-most, most);
            quantized.values.push((count * multiple) as i8);
        }
        quantized.scales.push(step);
    }
    quantized
}

fn loud_columns(gains: &[f32]) -> Vec<bool> {
    let mut magnitudes: Vec<f32> = gains.iter().map(|gain| gain.abs()).collect();
    magnitudes.sort_by(f32::total_cmp);
    let threshold = LOUD_GAIN * magnitudes[gains.len() / 2];
    gains.iter().map(|gain| gain.abs() > threshold).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projection_has_steps_in_proportion_to_each_rows_size() {
        let floats = [
            3.0, -3.0, 3.0, -3.0, 0.0, 0.0, 0.0, 40.0, 0.0, 0.0, 0.0, 0.0,
        ];
        let rounded = round_projection(&floats, 4, 2.0);
        assert_eq!(rounded.values, [2, -2, 2, -2, 0, 0, 0, 4, 0, 0, 0, 0]);
        assert_eq!(rounded.scales[..2], [1.5, 10.0]);
    }

    #[test]
    fn an_outlier_widens_the_step_and_is_not_cut_off() {
        let rounded = round_projection(&[254.0, 6.0], 2, 1000.0);
        assert_eq!(rounded.values, [127, 3]);
    }

    #[test]
    fn a_table_is_coarser_in_later_rows_but_not_in_loud_columns() {
        let floats = [13.0, 13.0, -127.0].repeat(4);
        let rounded = round_table(&floats, &[9.0, 1.0, 1.0], 10.0);
        assert_eq!(rounded.values[..3], [13, 15, -125]);
        assert_eq!(rounded.values[9..], [13, 10, -120]);
        assert_eq!(rounded.scales, [1.0; 4]);
    }
}
