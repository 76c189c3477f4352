//! Turns a learner's parameters into a patch, the file of changes to its parent model, and takes an
//! earlier patch's adapters as starting values. An *adapter* adds `up · down`, the product of two
//! thin matrices, to a weight. A *lineage* is the hash of the weights that a patch fits.

use burn::tensor::Tensor;
use doctora_core::{
    Part, Patch,
    error::{Error, Result},
    patch::{
        adapter::{Adapter, AdapterHeader},
        replacement::{Replacement, ReplacementHeader, Values},
    },
    weights::{
        coarse::round_projection, is_worth_quantizing, quantize_rows, reader::ReaderWeights,
    },
};

use super::{
    Learner, host,
    plan::{Place, down_name, up_name},
};

impl Learner {
    /// What was learned, as a patch for the parent. `None` if training has no adapters and the
    /// decoder has no vocabulary of its own, since the result is then saved as a whole model. With
    /// `int8`, the large matrices that the patch replaces are rounded to 8 bits.
    pub fn patch(&self, recipe: serde_json::Value, int8: bool) -> Result<Option<Patch>> {
        if self.settings.rank.is_none() && !self.start.model.has_target_table {
            return Ok(None);
        }
        let mut patch = Patch {
            vocabulary: self.vocabulary.clone(),
            marks: self.settings.marks,
            ..Patch::empty(&self.parent_lineage, recipe)
        };
        let values = self.values();
        for weight in &self.plan.weights {
            let name = weight.name.clone();
            match weight.place {
                Place::Adapter { up, down } => {
                    let adapter = to_adapter(name, &values[up], &values[down])?;
                    patch.adapters.push(adapter);
                }
                Place::Whole(index) => {
                    let replacement = self.to_replacement(name, &values[index], int8)?;
                    patch.replacements.push(replacement);
                }
            }
        }
        Ok(Some(patch))
    }

    /// What was learned with the setting `has_head`.
    pub fn reader_weights(&self) -> Result<ReaderWeights> {
        let patch = self.patch(serde_json::Value::Null, false)?;
        let head = self.values().pop().expect("the head comes last");
        Ok(ReaderWeights {
            lineage: self.parent_lineage.clone(),
            adapters: patch.map(|patch| patch.adapters).unwrap_or_default(),
            head: host(&head.transpose())?,
        })
    }

    fn to_replacement(
        &self,
        weight: String,
        tensor: &Tensor<2>,
        int8: bool,
    ) -> Result<Replacement> {
        let shape = tensor.dims();
        let [_, columns] = shape;
        let floats = host(tensor)?;
        let values = match self.settings.coarse_steps {
            _ if !(int8 && is_worth_quantizing(shape)) => Values::Floats(floats),
            Some(steps) => Values::Int8(round_projection(&floats, columns, steps)),
            None => Values::Int8(quantize_rows(&floats, columns)),
        };
        Ok(Replacement {
            header: ReplacementHeader { weight, shape },
            values,
        })
    }

    /// Starts from the adapters of an earlier patch instead of from no change. If the patch was
    /// made for the base model, and the parent has since got a decoder of its own, only the
    /// encoder's adapters are taken.
    pub fn start_from(&mut self, patch: &Patch) -> Result<()> {
        let mut adapters: Vec<&Adapter> = patch.adapters.iter().collect();
        if patch.lineage != self.parent_lineage {
            let model = &self.start.model;
            let shares_encoder =
                model.has_target_table && patch.lineage == self.start.first_lineage;
            if !shares_encoder {
                return Err(unfit_patch());
            }
            let encoder_names = model.names_in(Part::Encoder);
            adapters.retain(|adapter| encoder_names.contains(&adapter.header.weight));
        }
        if adapters.is_empty() {
            return Err(unfit_patch());
        }
        for adapter in adapters {
            self.take_adapter(adapter)?;
        }
        Ok(())
    }

    /// Gives the adapter's values to the two parameters that stand for it.
    pub(super) fn take_adapter(&mut self, adapter: &Adapter) -> Result<()> {
        let AdapterHeader {
            ref weight,
            outputs,
            inputs,
            rank,
        } = adapter.header;
        self.set_parameter(&up_name(weight), &adapter.up, [outputs, rank])?;
        self.set_parameter(&down_name(weight), &adapter.down, [rank, inputs])
    }

    fn set_parameter(&mut self, name: &str, values: &[f32], shape: [usize; 2]) -> Result<()> {
        let parameter = self
            .parameters
            .iter_mut()
            .find(|parameter| parameter.name == name && parameter.value.dims() == shape)
            .ok_or_else(unfit_patch)?;
        parameter.value = self.start.device().floats(values.to_vec(), shape);
        Ok(())
    }
}

fn unfit_patch() -> Error {
    Error::Training("the patch to start from has other weights or another rank".into())
}

fn to_adapter(weight: String, up: &Tensor<2>, down: &Tensor<2>) -> Result<Adapter> {
    let [outputs, rank] = up.dims();
    let [_, inputs] = down.dims();
    Ok(Adapter {
        header: AdapterHeader {
            weight,
            outputs,
            inputs,
            rank,
        },
        up: host(up)?,
        down: host(down)?,
    })
}
