//! Matrices of 8-bit integers in a GPU's memory. WebGPU has no bytes, so four integers lie in each
//! 32-bit *word*. A row is its words and then its scale, and so can be copied on its own.

use burn::tensor::{DType, Int, Tensor as Burn, TensorData};
use cubecl::prelude::*;

use super::buffer::{Buffer, Four, cubes_for, full_cube};
use crate::device::Device;

#[derive(Clone)]
pub struct Packed {
    /// `[rows, columns / 4 + 1]`
    words: Burn<2, Int>,
}

impl Packed {
    /// `values` is `[scales.len(), columns]`. `None` unless each row fills whole words.
    pub fn new(values: &[i8], scales: &[f32], columns: usize, device: &Device) -> Option<Self> {
        if !columns.is_multiple_of(4) {
            return None;
        }
        let shape = [scales.len(), columns / 4 + 1];
        let mut words = Vec::with_capacity(shape.iter().product());
        let bytes: &[u8] = bytemuck::cast_slice(values);
        for (row, scale) in bytes.chunks(columns).zip(scales) {
            let (fours, _) = row.as_chunks::<4>();
            words.extend(fours.iter().copied().map(i32::from_le_bytes));
            words.push(scale.to_bits().cast_signed());
        }
        let words = Burn::from_data(TensorData::new(words, shape), (&device.burn, DType::I32));
        Some(Self { words })
    }

    /// The rows of `parts`, one part below the other.
    pub fn stacked(parts: &[&Self]) -> Self {
        let words = parts.iter().map(|part| part.words.clone()).collect();
        Self {
            words: Burn::cat(words, 0),
        }
    }

    pub fn shape(&self) -> [usize; 2] {
        let [rows, pitch] = self.words.dims();
        [rows, 4 * (pitch - 1)]
    }

    /// How many words a row takes, with its scale.
    pub(super) fn pitch(&self) -> usize {
        self.words.dims()[1]
    }

    pub(super) fn buffer(&self) -> Buffer {
        Buffer::of_integers(&self.words)
    }

    /// A matrix of only these rows.
    pub fn select(&self, rows: Burn<1, Int>) -> Self {
        Self {
            words: self.words.clone().select(0, rows),
        }
    }

    /// These rows as floats: `[rows, columns]`.
    pub fn lookup(&self, rows: &Burn<1, Int>) -> Burn<2> {
        let [count] = rows.dims();
        let [_, columns] = self.shape();
        let table = self.buffer();
        let output = table.empty([count, columns]);
        let fours = output.size() / 4;
        lookup_kernel::launch(
            table.client(),
            cubes_for(fours),
            full_cube(),
            table.arg(),
            Buffer::of_integers(rows).arg(),
            output.arg(),
            self.pitch(),
            fours,
        );
        output.tensor()
    }
}

/// The integer in one of a word's four places.
#[cube]
fn integer(word: u32, place: u32) -> f32 {
    // The shift to the right spreads the sign.
    let at_top = i32::reinterpret(word << (24 - 8 * place));
    f32::cast_from(at_top >> 24)
}

#[cube]
pub(super) fn integers(word: u32) -> Four {
    let mut values = Four::new(0.0f32);
    #[unroll]
    for place in 0..4usize {
        values.insert(place, integer(word, place as u32));
    }
    values
}

#[cube]
pub(super) fn scale_of(table: &[u32], row: usize, pitch: usize) -> f32 {
    f32::reinterpret(table[(row + 1) * pitch - 1])
}

/// The four weights in one word of a row.
#[cube]
pub(super) fn unpack(table: &[u32], row: usize, word: usize, pitch: usize) -> Four {
    integers(table[row * pitch + word]) * Four::new(scale_of(table, row, pitch))
}

#[cube(launch)]
fn lookup_kernel(table: &[u32], rows: &[u32], output: &mut [Four], pitch: usize, count: usize) {
    if ABSOLUTE_POS < count {
        let words = pitch - 1;
        let row = rows[ABSOLUTE_POS / words] as usize;
        output[ABSOLUTE_POS] = unpack(table, row, ABSOLUTE_POS % words, pitch);
    }
}
