//! The losses of the learned reader's *head*, a matrix on the encoder's states. One teaches which
//! words are nouns for people. The other lets each such noun choose among the *cues*, the words that
//! show a gender, and the choice of none: any cue of the person's gender is a right choice.

use burn::tensor::{
    Tensor,
    activation::{log_sigmoid, softmax},
};
use doctora_core::{
    error::Result,
    gender::Statement,
    weights::reader::{HEAD_OUTPUTS, LINK_WIDTH},
};
use doctora_data::lessons::Lesson;
use doctora_engine::{Device, Translator, model::Transformer, reader::Tokens};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Example, adam::Parameter};

/// The largest of the head's first values. They cannot be zeros, since a query and a key each learn
/// only through the other.
const FIRST_SIZE: f32 = 0.1;
/// Most words are plainly things, and would drown the other lessons.
const THING_WEIGHT: f32 = 0.3;
/// Hides a choice.
const HIDDEN: f32 = -1e4;
/// Keeps a logarithm finite.
const LEAST_PROBABILITY: f32 = 1e-9;

/// What the head should say of a source. Places are those of its tokens.
#[derive(Default)]
pub struct Answers {
    /// Each word's place, and whether it is a noun for a person.
    kinds: Vec<(usize, bool)>,
    cues: Vec<usize>,
    links: Vec<Link>,
}

struct Link {
    noun: usize,
    /// It is empty if the person's gender is not stated.
    right_cues: Vec<usize>,
}

impl Example {
    /// `None` for a lesson that is too long, or teaches nothing.
    pub fn of_lesson(lesson: &Lesson, parent: &Translator) -> Result<Option<Self>> {
        let text = &lesson.questions.text;
        let Some(tokens) = Tokens::new(text, &parent.source_tokenizer, &parent.model)? else {
            return Ok(None);
        };
        let cues = &lesson.questions.cues;
        let mut answers = Answers {
            cues: cues.iter().map(|cue| tokens.place_of(&cue.span)).collect(),
            ..Answers::default()
        };
        for answer in &lesson.answers {
            let place = tokens.place_of(&answer.span);
            if let Some(is_person) = answer.is_person {
                answers.kinds.push((place, is_person));
            }
            if let Some(gender) = answer.gender {
                let right = cues
                    .iter()
                    .filter(|cue| Statement::Stated(cue.form) == gender);
                answers.links.push(Link {
                    noun: place,
                    right_cues: right.map(|cue| tokens.place_of(&cue.span)).collect(),
                });
            }
        }
        Ok((!lesson.answers.is_empty()).then(|| Self {
            source: tokens.ids,
            answers,
            ..Self::default()
        }))
    }
}

/// A `[width, HEAD_OUTPUTS]` matrix.
pub(super) fn new_head(model: &Transformer, seed: u64) -> Parameter {
    let [_, width] = model.output_table.shape();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let values = (0..width * HEAD_OUTPUTS).map(|_| rng.random_range(-FIRST_SIZE..FIRST_SIZE));
    let values = model.device.floats(values.collect(), [width, HEAD_OUTPUTS]);
    Parameter::new("head".into(), values, 1.0)
}

/// The loss of each answer. `states` are the encoder's for `batch`: `[batch, length, width]`.
pub(super) fn losses(
    head: &Tensor<2>,
    states: Tensor<3>,
    batch: &[&Example],
    device: &Device,
) -> Vec<Tensor<1>> {
    let [_, length, _] = states.dims();
    let outputs = device.multiply(states.flatten(0, 1), head.clone()); // [tokens, HEAD_OUTPUTS]
    let kinds = kind_losses(outputs.clone(), batch, length, device);
    let links = link_losses(outputs, batch, length, device);
    kinds.into_iter().chain(links).collect()
}

fn kind_losses(
    outputs: Tensor<2>,
    batch: &[&Example],
    length: usize,
    device: &Device,
) -> Option<Tensor<1>> {
    let mut places = Vec::new();
    let mut signs = Vec::new();
    let mut weights = Vec::new();
    for (row, example) in batch.iter().enumerate() {
        for &(place, is_person) in &example.answers.kinds {
            places.push(row * length + place);
            signs.push(if is_person { 1.0 } else { -1.0 });
            weights.push(if is_person { 1.0 } else { THING_WEIGHT });
        }
    }
    if places.is_empty() {
        return None;
    }
    let shape = [places.len(), 1];
    let log_odds = device.select_rows(outputs.narrow(1, HEAD_OUTPUTS - 1, 1), places);
    let losses = -log_sigmoid(log_odds * device.floats(signs, shape));
    Some((losses * device.floats(weights, shape)).flatten(0, 1))
}

fn link_losses(
    outputs: Tensor<2>,
    batch: &[&Example],
    length: usize,
    device: &Device,
) -> Option<Tensor<1>> {
    // A noun has a choice for each token of its source, and then the choice of none.
    let choices = length + 1;
    let mut nouns = Vec::new();
    let mut bias = Vec::new();
    let mut is_right = Vec::new();
    for (row, Example { answers, .. }) in batch.iter().enumerate() {
        for link in &answers.links {
            nouns.push(row * length + link.noun);
            let is_cue = (0..length).map(|place| answers.cues.contains(&place));
            bias.extend(is_cue.map(|is_cue| if is_cue { 0.0 } else { HIDDEN }));
            bias.push(0.0);
            is_right.extend((0..length).map(|place| f32::from(link.right_cues.contains(&place))));
            is_right.push(f32::from(link.right_cues.is_empty()));
        }
    }
    if nouns.is_empty() {
        return None;
    }

    let count = nouns.len();
    let part = |first: usize| {
        let part = outputs.clone().narrow(1, first, LINK_WIDTH);
        part.reshape([batch.len(), length, LINK_WIDTH])
    };
    let all_scores = part(0).matmul(part(LINK_WIDTH).transpose()); // [batch, length, length]
    let of_cues = device.select_rows(all_scores.flatten(0, 1), nouns);
    let of_none = Tensor::zeros([count, 1], &of_cues.device());
    let scores = Tensor::cat(vec![of_cues, of_none], 1) + device.floats(bias, [count, choices]);
    let right = softmax(scores, 1) * device.floats(is_right, [count, choices]);
    Some(-(right.sum_dim(1) + LEAST_PROBABILITY).log().flatten(0, 1))
}
