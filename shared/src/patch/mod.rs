//! Small changes to a base model, and their file format (`docs/formats.md`).

pub(crate) mod adapter;
pub(crate) mod erasure;

use serde::{Deserialize, Serialize};

use self::{
    adapter::{Adapter, AdapterHeader},
    erasure::{Erasure, ErasureHeader},
};
use crate::{
    container::{Format, Reader, Writer},
    error::{Error, Result},
    model::{Role, Transformer},
};

static FORMAT: Format = Format { name: "patch", version: 1, error: Error::Patch };

/// A change to a model's embedding tables or projections, tied to the weights that it was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    pub(crate) lineage: String,
    /// How it was made, for people to read.
    pub(crate) recipe: serde_json::Value,
    pub(crate) erasures: Vec<Erasure>,
    pub(crate) adapters: Vec<Adapter>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    lineage: String,
    recipe: serde_json::Value,
    erasures: Vec<ErasureHeader>,
    #[serde(default)]
    adapters: Vec<AdapterHeader>,
}

impl Patch {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::new(bytes, &FORMAT)?;
        let header: Header = reader.header()?.ok_or_else(|| reader.error("Doctora did not write it".into()))?;
        let erasures =
            header.erasures.into_iter().enumerate().map(|(index, header)| Erasure::read(&reader, index, header));
        let adapters = header.adapters.into_iter().map(|header| Adapter::read(&reader, header));
        Ok(Self {
            lineage: header.lineage,
            recipe: header.recipe,
            erasures: erasures.collect::<Result<_>>()?,
            adapters: adapters.collect::<Result<_>>()?,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let header = Header {
            lineage: self.lineage.clone(),
            recipe: self.recipe.clone(),
            erasures: self
                .erasures
                .iter()
                .enumerate()
                .map(|(index, erasure)| erasure.write(&mut writer, index))
                .collect(),
            adapters: self.adapters.iter().map(|adapter| adapter.write(&mut writer)).collect(),
        };
        writer.finish(&FORMAT, header)
    }

    /// How many table rows it changes, over all tables.
    pub fn changed_rows(&self) -> usize {
        let rows =
            |erasure: &Erasure| erasure.chosen.iter().filter(|&&chosen| chosen).count() + erasure.shifted_rows.len();
        self.erasures.iter().map(rows).sum()
    }

    pub(crate) fn apply(&self, model: &mut Transformer) -> Result<()> {
        let device = model.device.clone();
        for erasure in &self.erasures {
            erasure.tables.iter().try_for_each(|&table| erasure.apply(model.table_mut(table), &device))?;
            if erasure.tables.len() < 3 {
                model.untie();
            }
        }
        let mut parameters = model.parameters();
        for adapter in &self.adapters {
            let found = parameters
                .iter_mut()
                .find(|(_, role, matrix)| *role == Role::Projection && matrix.name() == adapter.header.weight);
            adapter.apply(found.map(|(.., matrix)| &mut **matrix), &device)?;
        }
        Ok(())
    }
}
