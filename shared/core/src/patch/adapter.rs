//! The *adapters* of a patch file. Each is a trained change to one weight matrix, or *projection*,
//! stored as two thin matrices whose shared dimension is the *rank*.

use serde::{Deserialize, Serialize};

use crate::{
    container::{Reader, Writer},
    error::Result,
};

/// Adds `up · down` to one projection (Hu et al. 2021). It is stored in f16.
#[derive(Clone, Debug, PartialEq)]
pub struct Adapter {
    pub header: AdapterHeader,
    /// `[outputs, rank]`
    pub up: Vec<f32>,
    /// `[rank, inputs]`
    pub down: Vec<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdapterHeader {
    /// The projection's name in the checkpoint.
    pub weight: String,
    pub outputs: usize,
    pub inputs: usize,
    pub rank: usize,
}

impl AdapterHeader {
    pub(crate) fn up_name(&self) -> String {
        format!("{}.up", self.weight)
    }

    pub(crate) fn down_name(&self) -> String {
        format!("{}.down", self.weight)
    }
}

impl Adapter {
    pub(super) fn read(reader: &Reader, header: AdapterHeader) -> Result<Self> {
        if header.rank == 0 {
            return Err(reader.error("its header contradicts itself".into()));
        }
        let up = reader.floats(&header.up_name(), &[header.outputs, header.rank])?;
        let down = reader.floats(&header.down_name(), &[header.rank, header.inputs])?;
        Ok(Self { header, up, down })
    }

    pub(super) fn write(&self, writer: &mut Writer) -> AdapterHeader {
        let Self { header, up, down } = self;
        writer.halves(header.up_name(), &[header.outputs, header.rank], up);
        writer.halves(header.down_name(), &[header.rank, header.inputs], down);
        header.clone()
    }
}
