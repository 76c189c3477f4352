//! Teaches the encoder, directly, whose gender a source states.
//!
//! Through a translation, that lesson comes from one or two tokens, and costs a pass through the
//! decoder and a translated sentence. Here a linear probe reads it off the encoder's states at each
//! person's noun. The probe is trained along, and is no part of the result.

use std::ops::Range;

use burn::tensor::{Tensor, activation::log_sigmoid};

use super::{Example, adam::Parameter};
use crate::{Form, model::Transformer};

/// A person's noun in a source.
#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    /// Its words in a text, or its tokens in an [`Example`].
    pub places: Range<usize>,
    pub is_stated: bool,
    /// The form that a translation must give it.
    pub form: Form,
}

/// `[width, 2]`: to the log-odds that a person is stated, and that they are feminine.
pub(super) fn new_probe(model: &Transformer) -> Parameter {
    let width = model.output_table.shape()[1];
    Parameter::new("probe".into(), Tensor::zeros([width, 2], &model.device.burn), 2.0)
}

/// The probe's loss for each noun token, such that each person counts once. `states` are the
/// encoder's for `batch`: `[batch, length, width]`.
pub(super) fn loss(probe: &Tensor<2>, states: Tensor<3>, batch: &[&Example], model: &Transformer) -> Option<Tensor<1>> {
    let (length, device) = (states.dims()[1], &model.device);
    let (mut rows, mut signs, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for (row, example) in batch.iter().enumerate() {
        for Mention { places, is_stated, form } in &example.people {
            for place in places.clone() {
                rows.push(row * length + place);
                signs.extend([*is_stated, *form == Form::Feminine].map(|holds| if holds { 1.0 } else { -1.0 }));
                weights.push((places.len() as f32).recip());
            }
        }
    }
    let count = Some(rows.len()).filter(|&count| count > 0)?;
    let nouns = states.flatten::<2>(0, 1).select(0, device.indices(rows));
    // At length 1, one learning rate suits every model's states.
    let nouns = nouns.clone() / (nouns.clone() * nouns).sum_dim(1).sqrt();
    let margins = nouns.matmul(probe.clone()) * device.floats(signs, [count, 2]);
    Some((-log_sigmoid(margins) * device.floats(weights, [count, 1])).flatten(0, 1))
}
