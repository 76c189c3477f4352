//! A *patch* is a small file that changes a base model and leaves the model's own files alone. It
//! holds any of: adapters, which are trained changes to matrices; erasures, which take gender out
//! of embeddings; replacements of whole weights; and a change of vocabulary. Its *lineage* is the
//! hash of the weights that it fits. `docs/reference/formats.md` describes the file.

pub mod adapter;
pub mod erasure;
pub mod replacement;
pub mod vocabulary;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::{
    adapter::{Adapter, AdapterHeader},
    erasure::{Erasure, ErasureHeader},
    replacement::{Replacement, ReplacementHeader},
    vocabulary::Vocabulary,
};
use crate::{
    container::{Format, Reader, Writer},
    error::{Error, Result},
};

static FORMAT: Format = Format {
    name: "patch",
    version: 1,
    error: Error::Patch,
};

/// A change to a model's vocabulary or weights, tied to the weights that it was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Patch {
    #[doc(hidden)]
    pub lineage: String,
    /// How it was made, for people to read.
    #[doc(hidden)]
    pub recipe: serde_json::Value,
    /// Whether it teaches the model to obey `[+f]` and `[+m]`, with which a user chooses a gender.
    #[doc(hidden)]
    pub marks: bool,
    #[doc(hidden)]
    pub vocabulary: Option<Vocabulary>,
    #[doc(hidden)]
    pub replacements: Vec<Replacement>,
    #[doc(hidden)]
    pub erasures: Vec<Erasure>,
    #[doc(hidden)]
    pub adapters: Vec<Adapter>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    lineage: String,
    recipe: serde_json::Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    marks: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vocabulary: Option<Vocabulary>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    replacements: Vec<ReplacementHeader>,
    erasures: Vec<ErasureHeader>,
    #[serde(default)]
    adapters: Vec<AdapterHeader>,
}

impl Header {
    /// Refuses a patch that adapts a weight twice, or replaces one twice.
    fn check_for_repeats(&self, reader: &Reader) -> Result<()> {
        let mut adapted = HashSet::new();
        for AdapterHeader { weight, .. } in &self.adapters {
            if !adapted.insert(weight) {
                return Err(reader.error(format!("it adapts {weight} twice")));
            }
        }
        let mut replaced = HashSet::new();
        for ReplacementHeader { weight, .. } in &self.replacements {
            if !replaced.insert(weight) {
                return Err(reader.error(format!("it replaces {weight} twice")));
            }
        }
        Ok(())
    }
}

impl Patch {
    /// The hash of the weights that the patch fits.
    pub fn lineage(&self) -> &str {
        &self.lineage
    }

    /// The lineage of a model that has this patch. It is a new one if the patch replaces weights, so
    /// that later patches made for those do not fit the original model.
    #[doc(hidden)]
    pub fn lineage_after(&self) -> String {
        if self.replacements.is_empty() {
            return self.lineage.clone();
        }
        let mut hash = Sha256::new().chain_update(&self.lineage);
        for replacement in &self.replacements {
            hash.update(replacement.bytes());
        }
        format!("{:x}", hash.finalize())
    }

    /// A patch for the weights of `lineage` that changes nothing yet.
    #[doc(hidden)]
    pub fn empty(lineage: &str, recipe: serde_json::Value) -> Self {
        Self {
            lineage: lineage.into(),
            recipe,
            marks: false,
            vocabulary: None,
            replacements: Vec::new(),
            erasures: Vec::new(),
            adapters: Vec::new(),
        }
    }

    /// Reads a patch file. Whether the patch fits a model is not checked here.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let reader = Reader::new(bytes, &FORMAT)?;
        let header: Header = reader
            .header()?
            .ok_or_else(|| reader.error("Doctora did not write it".into()))?;
        header.check_for_repeats(&reader)?;

        let mut replacements = Vec::new();
        for replacement in header.replacements {
            replacements.push(Replacement::read(&reader, replacement)?);
        }
        if let Some(vocabulary) = &header.vocabulary
            && !vocabulary.is_filled_by(&replacements)
        {
            return Err(reader.error("it has no rows for its vocabulary".into()));
        }
        let mut erasures = Vec::new();
        for (index, erasure) in header.erasures.into_iter().enumerate() {
            erasures.push(Erasure::read(&reader, index, erasure)?);
        }
        let mut adapters = Vec::new();
        for adapter in header.adapters {
            adapters.push(Adapter::read(&reader, adapter)?);
        }
        Ok(Self {
            lineage: header.lineage,
            recipe: header.recipe,
            marks: header.marks,
            vocabulary: header.vocabulary,
            replacements,
            erasures,
            adapters,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer::default();
        let mut header = Header {
            lineage: self.lineage.clone(),
            recipe: self.recipe.clone(),
            marks: self.marks,
            vocabulary: self.vocabulary.clone(),
            replacements: Vec::new(),
            erasures: Vec::new(),
            adapters: Vec::new(),
        };
        for replacement in &self.replacements {
            header.replacements.push(replacement.write(&mut writer));
        }
        for (index, erasure) in self.erasures.iter().enumerate() {
            header.erasures.push(erasure.write(&mut writer, index));
        }
        for adapter in &self.adapters {
            header.adapters.push(adapter.write(&mut writer));
        }
        writer.finish(&FORMAT, header)
    }

    /// How many rows of embedding tables its erasures change, in all.
    pub fn changed_rows(&self) -> usize {
        self.erasures.iter().map(Erasure::changed_rows).sum()
    }

    /// `None` unless the patch gives the model a new target language. Otherwise the inner value is
    /// the target language to load the base model with, if the base needs one.
    pub fn base_target(&self) -> Option<Option<&str>> {
        let Some(Vocabulary::Target { via, .. }) = &self.vocabulary else {
            return None;
        };
        Some(via.as_deref())
    }
}
