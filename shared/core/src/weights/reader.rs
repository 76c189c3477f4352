//! The learned reader's weights: adapters for an encoder, and a *head* on its states. They are
//! compiled into the engine, and so are no format that users keep.

use safetensors::Dtype;
use serde::{Deserialize, Serialize};

use super::{Quantized, quantize_rows};
use crate::{
    container::{Format, Reader, Writer},
    error::{Error, Result},
    patch::adapter::{Adapter, AdapterHeader},
};

static FORMAT: Format = Format {
    name: "reader",
    version: 1,
    error: Error::Patch,
};

/// How many numbers a *query* or a *key* has. A word's query times a gender word's key gives the
/// log-odds that they are about one person, against nobody's gender being stated.
pub const LINK_WIDTH: usize = 32;
/// The head turns a state into a query, a key, and the log-odds that the word is a person's noun.
pub const HEAD_OUTPUTS: usize = 2 * LINK_WIDTH + 1;

pub struct ReaderWeights {
    /// The hash of the weights that the adapters fit.
    pub lineage: String,
    pub adapters: Vec<Adapter>,
    /// `[HEAD_OUTPUTS, width]`
    pub head: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    lineage: String,
    adapters: Vec<AdapterHeader>,
}

impl ReaderWeights {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::new(bytes, &FORMAT)?;
        let header: Header = reader
            .header()?
            .ok_or_else(|| reader.error("it has no header".into()))?;
        let mut adapters = Vec::new();
        for header in header.adapters {
            adapters.push(Adapter {
                up: read_int8(&reader, &header.up_name())?,
                down: read_int8(&reader, &header.down_name())?,
                header,
            });
        }
        Ok(Self {
            lineage: header.lineage,
            adapters,
            head: read_int8(&reader, "head")?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let mut adapters = Vec::new();
        for Adapter { header, up, down } in &self.adapters {
            write_int8(&mut writer, &header.up_name(), up);
            write_int8(&mut writer, &header.down_name(), down);
            adapters.push(header.clone());
        }
        write_int8(&mut writer, "head", &self.head);
        let lineage = self.lineage.clone();
        writer.finish(&FORMAT, Header { lineage, adapters })
    }
}

/// Every visitor downloads these weights, so each tensor is stored in 8 bits with one scale.
fn write_int8(writer: &mut Writer, name: &str, floats: &[f32]) {
    let Quantized { values, scales } = quantize_rows(floats, floats.len());
    let bytes = bytemuck::cast_slice(&values);
    writer.bytes(name.into(), Dtype::I8, &[values.len()], bytes);
    writer.floats(format!("{name}.scale"), &[1], &scales);
}

fn read_int8(reader: &Reader, name: &str) -> Result<Vec<f32>> {
    let scale = reader.floats(&format!("{name}.scale"), &[1])?[0];
    let view = reader
        .find(name)
        .ok_or_else(|| reader.error(format!("it lacks {name}")))?;
    let values: &[i8] = bytemuck::cast_slice(view.data());
    Ok(values
        .iter()
        .map(|&value| f32::from(value) * scale)
        .collect())
}
