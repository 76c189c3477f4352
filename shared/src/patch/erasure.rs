use burn::tensor::Tensor;
use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use crate::{
    Device, Table,
    container::{Reader, Writer},
    error::{Error, Result},
    model::{LowRank, Matrix},
};

/// Maps each chosen row `x` to `x − (x − centre) · readᵀ · write`, then shifts some rows.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Erasure {
    pub tables: Vec<Table>,
    /// `[width]`
    pub centre: Vec<f32>,
    /// `[rank, width]`
    pub read: Vec<f32>,
    /// `[rank, width]`
    pub write: Vec<f32>,
    /// `[vocabulary]`
    pub chosen: Vec<bool>,
    pub shifted_rows: Vec<u32>,
    /// `[shifted_rows.len(), width]`
    pub shifts: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ErasureHeader {
    tables: Vec<Table>,
    vocabulary: usize,
    width: usize,
    rank: usize,
    shifted_rows: Vec<u32>,
}

impl Erasure {
    pub(super) fn read(reader: &Reader, index: usize, header: ErasureHeader) -> Result<Self> {
        let ErasureHeader { tables, vocabulary, width, rank, shifted_rows } = header;
        let name = |part| format!("erasure.{index}.{part}");
        if width == 0 || rank == 0 || shifted_rows.iter().any(|&row| row as usize >= vocabulary) {
            return Err(reader.error("its header contradicts itself".into()));
        }
        let bits = reader.view(&name("chosen"), &[vocabulary.div_ceil(8)])?;
        if bits.dtype() != Dtype::U8 {
            return Err(reader.error(format!("{} is not a bit mask", name("chosen"))));
        }
        let write_name = if reader.find(&name("write")).is_some() { name("write") } else { name("read") };
        Ok(Self {
            tables,
            centre: reader.floats(&name("centre"), &[width])?,
            read: reader.floats(&name("read"), &[rank, width])?,
            write: reader.floats(&write_name, &[rank, width])?,
            chosen: (0..vocabulary).map(|row| bits.data()[row / 8] >> (row % 8) & 1 == 1).collect(),
            shifts: match shifted_rows.len() {
                0 => Vec::new(),
                count => reader.floats(&name("shifts"), &[count, width])?,
            },
            shifted_rows,
        })
    }

    pub(super) fn write(&self, writer: &mut Writer, index: usize) -> ErasureHeader {
        let name = |part| format!("erasure.{index}.{part}");
        let (vocabulary, width) = (self.chosen.len(), self.centre.len());
        let rank = self.read.len() / width;
        writer.floats(name("centre"), &[width], &self.centre);
        writer.floats(name("read"), &[rank, width], &self.read);
        if self.write != self.read {
            writer.floats(name("write"), &[rank, width], &self.write);
        }
        if !self.shifted_rows.is_empty() {
            writer.floats(name("shifts"), &[self.shifted_rows.len(), width], &self.shifts);
        }
        let pack = |rows: &[bool]| rows.iter().rev().fold(0, |byte, &chosen| byte << 1 | u8::from(chosen));
        let bits: Vec<u8> = self.chosen.chunks(8).map(pack).collect();
        writer.bytes(name("chosen"), Dtype::U8, &[bits.len()], &bits);
        ErasureHeader { tables: self.tables.clone(), vocabulary, width, rank, shifted_rows: self.shifted_rows.clone() }
    }

    pub(super) fn apply(&self, table: &mut Matrix, device: &Device) -> Result<()> {
        let [vocabulary, width] = [self.chosen.len(), self.centre.len()];
        if table.shape() != [vocabulary, width] {
            return Err(Error::Patch(format!("it is for a table of {vocabulary} rows by {width}")));
        }
        let rank = self.read.len() / width;
        let read = device.floats(self.read.clone(), [rank, width]);
        let centre = device.floats(self.centre.clone(), [width, 1]);
        let chosen = self.chosen.iter().map(|&chosen| f32::from(chosen)).collect();
        // `[rank, vocabulary]`: how much of each written direction each row loses.
        let amounts: Tensor<2> =
            (read.clone().matmul(centre) - table.project(read, None)) * device.floats(chosen, [1, vocabulary]);
        table.add(LowRank { up: amounts.transpose(), down: device.floats(self.write.clone(), [rank, width]) });

        let count = self.shifted_rows.len();
        if count > 0 {
            let mut one_hot = vec![0.0; vocabulary * count];
            for (shift, &row) in self.shifted_rows.iter().enumerate() {
                one_hot[row as usize * count + shift] = 1.0;
            }
            let up = device.floats(one_hot, [vocabulary, count]);
            table.add(LowRank { up, down: device.floats(self.shifts.clone(), [count, width]) });
        }
        Ok(())
    }
}
