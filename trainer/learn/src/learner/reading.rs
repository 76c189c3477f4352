//! Teaches the encoder, directly, whose gender a source *states*, that is, shows in the English. In
//! "The pilot paid the florist with her card", "her" states the pilot's gender and not the
//! florist's.
//!
//! Through a translation, that lesson comes from one or two tokens, and costs a pass through the
//! decoder and a translated sentence. Here a *probe*, a linear classifier, reads the answer off the
//! encoder's states at each *mention*, a word that names a person or states their gender. The probe
//! is trained along with the model, and is no part of the result.

use burn::tensor::{Tensor, activation::log_sigmoid};
use doctora_data::corpus::Mention;
use doctora_engine::model::Transformer;

use super::{Example, adam::Parameter};

/// How many things the probe is asked about each mention: whether the person's gender is stated,
/// whether it is feminine, and whether the stated person is the one named first.
const QUESTIONS: usize = 3;
/// Multiplies the probe's learning rate.
const RATE_SCALE: f32 = 2.0;

/// A `[width, QUESTIONS]` matrix from a state to the log-odds of each answer.
pub(super) fn new_probe(model: &Transformer) -> Parameter {
    let [_, width] = model.output_table.shape();
    let zeros = Tensor::zeros([width, QUESTIONS], &model.device.burn);
    Parameter::new("probe".into(), zeros, RATE_SCALE)
}

/// The probe's losses, such that each mention counts once, or `None` if there is no mention.
/// `states` are the encoder's for `batch`: `[batch, length, width]`.
pub(super) fn loss(
    probe: &Tensor<2>,
    states: Tensor<3>,
    batch: &[&Example],
    model: &Transformer,
) -> Option<Tensor<1>> {
    let device = &model.device;
    let [_, length, _] = states.dims();
    let mut lessons = Lessons::default();
    for (row, example) in batch.iter().enumerate() {
        for mention in &example.people {
            lessons.add(mention, row * length);
        }
    }
    if lessons.tokens.is_empty() {
        return None;
    }

    let shape = [lessons.tokens.len(), QUESTIONS];
    let all_states = states.flatten::<2>(0, 1);
    let mentioned = device.select_rows(all_states, lessons.tokens);
    // With the states scaled to unit length, one learning rate suits every model.
    let lengths = (mentioned.clone() * mentioned.clone()).sum_dim(1).sqrt();
    let directions = mentioned / lengths;
    let margins = device.multiply(directions, probe.clone()) * device.floats(lessons.signs, shape);
    // This is the logistic loss, −log σ(sign · logit).
    let losses = -log_sigmoid(margins) * device.floats(lessons.weights, shape);
    Some(losses.flatten(0, 1))
}

/// What the probe should answer at each token of a batch's mentions.
#[derive(Default)]
struct Lessons {
    /// The places of those tokens among all of the batch's.
    tokens: Vec<usize>,
    /// `[tokens, QUESTIONS]`, with 1 for yes and −1 for no.
    signs: Vec<f32>,
    /// `[tokens, QUESTIONS]`, with 0 for a question that has no answer.
    weights: Vec<f32>,
}

impl Lessons {
    /// `first_token` is where the mention's sentence starts in the batch.
    fn add(&mut self, mention: &Mention, first_token: usize) {
        let answers: [_; QUESTIONS] = [
            mention.is_stated,
            mention.is_feminine,
            mention.first_is_stated,
        ];
        let token_count = mention.places.len() as f32;
        for place in mention.places.clone() {
            self.tokens.push(first_token + place);
            for answer in answers {
                let sign = if answer == Some(true) { 1.0 } else { -1.0 };
                self.signs.push(sign);
                self.weights.push(f32::from(answer.is_some()) / token_count);
            }
        }
    }
}
