//! Reads files of named weights, and *quantizes* them: rounds their matrices to 8-bit integers
//! (int8). A file's *lineage* is the hash of the weights as they were published. An int8 copy keeps
//! the lineage, so that the same patches fit both.

pub mod coarse;
pub mod reader;

use safetensors::Dtype;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    container::{Format, Reader, Writer},
    error::{Error, Result},
};

static FORMAT: Format = Format {
    name: "weights",
    version: 1,
    error: Error::Weights,
};

/// The fewest columns that a matrix must have to be quantized.
const MIN_QUANTIZED_COLUMNS: usize = 32;
/// The int8 value that stands for a row's largest magnitude.
const INT8_LIMIT: f32 = 127.0;

/// Rounding a vector or a narrow matrix, such as position biases, would cost precision and save
/// little space.
pub fn is_worth_quantizing([rows, columns]: [usize; 2]) -> bool {
    rows > 1 && columns >= MIN_QUANTIZED_COLUMNS
}

#[derive(Serialize, Deserialize)]
struct Header {
    lineage: String,
}

/// An opened weights file.
pub struct Checkpoint<'a> {
    pub reader: Reader<'a>,
    /// The SHA-256 of the weights file that these weights are, or were quantized from.
    pub lineage: String,
}

impl<'a> Checkpoint<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let reader = Reader::new(bytes, &FORMAT)?;
        let lineage = match reader.header::<Header>()? {
            Some(header) => header.lineage,
            None => format!("{:x}", Sha256::digest(bytes)),
        };
        Ok(Self { reader, lineage })
    }

    /// A tensor's bytes, as they lie in the file.
    pub fn bytes(&self, name: &str) -> Option<&'a [u8]> {
        self.reader.find(name).map(|view| view.data())
    }

    /// The file with its large matrices in int8. `round` gets each one's name, values and number of
    /// columns.
    fn with_int8(self, round: impl Fn(&str, &[f32], usize) -> Quantized) -> Result<Vec<u8>> {
        let Self { reader, lineage } = self;
        let mut writer = Writer::default();
        for (name, view) in reader.all() {
            let shape = view.shape();
            if let &[rows, columns] = shape
                && is_worth_quantizing([rows, columns])
                && view.dtype() != Dtype::I8
            {
                let floats = reader.floats(&name, shape)?;
                let Quantized { values, scales } = round(&name, &floats, columns);
                writer.floats(scales_name(&name), &[rows], &scales);
                writer.bytes(name, Dtype::I8, shape, bytemuck::cast_slice(&values));
            } else {
                writer.bytes(name, view.dtype(), shape, view.data());
            }
        }
        Ok(writer.finish(&FORMAT, Header { lineage }))
    }
}

/// The name of the tensor that holds the scale of each row of an int8 matrix.
pub fn scales_name(matrix: &str) -> String {
    format!("{matrix}.scales")
}

/// A weights file of tensors from a file in another format, whose SHA-256 is `lineage`. Each tensor
/// is a name, a type, a shape and the bytes.
pub fn pack_weights(
    tensors: Vec<(String, Dtype, Vec<usize>, Vec<u8>)>,
    lineage: String,
) -> Vec<u8> {
    let mut writer = Writer::default();
    for (name, dtype, shape, bytes) in tensors {
        writer.bytes(name, dtype, &shape, &bytes);
    }
    writer.finish(&FORMAT, Header { lineage })
}

/// A matrix in int8: a weight is its value times its row's scale.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quantized {
    /// `[rows, columns]`
    pub values: Vec<i8>,
    /// `[rows]`
    pub scales: Vec<f32>,
}

/// Rewrites a weights file with int8 matrices, a quarter of the size and of the same lineage.
pub fn quantize(weights: &[u8]) -> Result<Vec<u8>> {
    let checkpoint = Checkpoint::read(weights)?;
    checkpoint.with_int8(|_, floats, columns| quantize_rows(floats, columns))
}

/// As [`quantize`], in the [`coarse`] steps that were chosen for t5-small.
pub fn quantize_t5_coarsely(weights: &[u8]) -> Result<Vec<u8>> {
    // Every visitor downloads the table and the encoder, which these steps bring under 21 MB.
    const WIDEST_TABLE_MULTIPLE: f32 = 12.0;
    const ENCODER_STEPS: f32 = 5.0;
    const DECODER_STEPS: f32 = 7.0;
    const WIDTH: usize = 512;

    let checkpoint = Checkpoint::read(weights)?;
    let gains = checkpoint
        .reader
        .floats("decoder.final_layer_norm.weight", &[WIDTH])?;
    checkpoint.with_int8(|name, floats, columns| {
        if name.starts_with("encoder.") {
            coarse::round_projection(floats, columns, ENCODER_STEPS)
        } else if name.starts_with("decoder.") {
            coarse::round_projection(floats, columns, DECODER_STEPS)
        } else {
            coarse::round_table(floats, &gains, WIDEST_TABLE_MULTIPLE)
        }
    })
}

/// Rounds `[rows, columns]` floats to int8 as finely as can be: a row's scale is `max |x| / 127`.
pub fn quantize_rows(floats: &[f32], columns: usize) -> Quantized {
    let mut quantized = Quantized::default();
    for row in floats.chunks(columns) {
        let largest = largest_magnitude(row);
        let values = row.iter().map(|x| (x / largest * INT8_LIMIT).round() as i8);
        quantized.values.extend(values);
        quantized.scales.push(largest / INT8_LIMIT);
    }
    quantized
}

/// It is above zero, so that a row of zeros is not divided by zero.
fn largest_magnitude(row: &[f32]) -> f32 {
    row.iter()
        .fold(f32::MIN_POSITIVE, |largest, x| largest.max(x.abs()))
}
