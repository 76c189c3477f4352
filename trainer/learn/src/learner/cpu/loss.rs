//! Losses straight from logits, with no tensor of probabilities. A row is scored against its right
//! token, or against a *teacher*, another model's logits for the same place.

use burn::tensor::Tensor;
use doctora_core::vectors::{sum, sum_pairs};
use doctora_engine::{
    exponential::{exp, log_sum_exp},
    model::cpu::operation::{Input, Operation, apply},
};
use multiversion::multiversion;

use crate::learner::loss::Targets;

/// A thinned gradient has no value between 0 and this share of its row's weight.
const THIN_STEP: f32 = 1.0 / 1024.0;

/// See [`Targets::plain_loss`]. With `thins`, the gradient for the right tokens is [`thin`]ned.
pub(in crate::learner) fn loss(logits: &Tensor<2>, targets: &Targets, thins: bool) -> Tensor<1> {
    let [rows, vocabulary] = logits.dims();
    let mut operation = Loss {
        vocabulary,
        thins,
        ..Loss::default()
    };
    let mut teacher = Input::Absent;
    match targets {
        Targets::Tokens { tokens, smoothing } => {
            operation.tokens = tokens.clone();
            operation.smoothing = *smoothing;
        }
        Targets::Teacher { logits: taught } => teacher = taught.as_ref().into(),
    }
    apply(operation, [logits.into(), teacher], [rows])
}

#[derive(Default)]
struct Loss {
    /// Empty with a teacher.
    tokens: Vec<u32>,
    smoothing: f32,
    vocabulary: usize,
    thins: bool,
    /// For each row.
    normalisers: Vec<Normalisers>,
}

/// The log-sum-exp of a row of logits, which turns them into log-probabilities.
#[derive(Clone, Copy)]
struct Normalisers {
    own: f32,
    /// It is 0 without a teacher.
    taught: f32,
}

impl Operation<2> for Loss {
    fn forward(&mut self, [logits, teacher]: [&[f32]; 2], _: bool) -> Vec<f32> {
        forward(self, logits, teacher)
    }

    fn backward(
        &self,
        [logits, teacher]: [&[f32]; 2],
        gradient: &[f32],
        _: [bool; 2],
    ) -> [Vec<f32>; 2] {
        [backward(self, logits, teacher, gradient), Vec::new()]
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn forward(loss: &mut Loss, logits: &[f32], teacher: &[f32]) -> Vec<f32> {
    let mut teacher_rows = teacher.chunks(loss.vocabulary);
    let mut losses = Vec::new();
    for (row, row_logits) in logits.chunks(loss.vocabulary).enumerate() {
        let teacher_row = teacher_rows.next();
        let own = log_sum_exp(row_logits);
        let taught = teacher_row.map_or(0.0, log_sum_exp);
        loss.normalisers.push(Normalisers { own, taught });
        if let Some(teacher_row) = teacher_row {
            let divergence = sum_pairs(
                teacher_row,
                row_logits,
                #[inline(always)]
                |teacher_logit, logit| {
                    let log_probability = teacher_logit - taught;
                    exp(log_probability) * (log_probability - (logit - own))
                },
            );
            losses.push(divergence);
        } else {
            let mean = sum(row_logits, |logit| logit) / loss.vocabulary as f32;
            let at_token = row_logits[loss.tokens[row] as usize];
            losses.push(own - (1.0 - loss.smoothing) * at_token - loss.smoothing * mean);
        }
    }
    losses
}

/// Each row's gradient is its own probabilities minus those that it should have given: the
/// teacher's, or the right token's with smoothing.
#[multiversion(targets("x86_64+avx2"))]
fn backward(loss: &Loss, logits: &[f32], teacher: &[f32], gradient: &[f32]) -> Vec<f32> {
    let mut to_logits = logits.to_vec();
    let mut teacher_rows = teacher.chunks(loss.vocabulary);
    for (row, values) in to_logits.chunks_mut(loss.vocabulary).enumerate() {
        let Normalisers { own, taught } = loss.normalisers[row];
        let weight = gradient[row];
        if let Some(teacher_row) = teacher_rows.next() {
            for (value, teacher_logit) in values.iter_mut().zip(teacher_row) {
                *value = weight * (exp(*value - own) - exp(teacher_logit - taught));
            }
        } else {
            let spread = loss.smoothing / loss.vocabulary as f32;
            for value in values.iter_mut() {
                *value = exp(*value - own) - spread;
            }
            if loss.thins {
                thin(values, own.to_bits());
            }
            for value in values.iter_mut() {
                *value *= weight;
            }
            values[loss.tokens[row] as usize] -= weight * (1.0 - loss.smoothing);
        }
    }
    to_logits
}

/// Makes each value below [`THIN_STEP`] either that or 0, at random and right on average. Nearly all
/// of a large vocabulary then has zeros, which the products of the backward pass skip.
#[inline(always)]
fn thin(values: &mut [f32], seed: u32) {
    // Multiples of the golden ratio spread evenly over the 32-bit numbers.
    const GOLDEN: u32 = 0x9e37_79b9;
    const DRAW_BITS: u32 = 24;
    const TO_THRESHOLD: f32 = THIN_STEP / (1 << DRAW_BITS) as f32;
    for (place, value) in values.iter_mut().enumerate() {
        let draw = seed.wrapping_add(place as u32).wrapping_mul(GOLDEN) >> (32 - DRAW_BITS);
        let size = value.abs();
        // A NaN fails both comparisons, and so stays.
        let raised = if size < THIN_STEP {
            THIN_STEP.copysign(*value)
        } else {
            *value
        };
        *value = if size <= draw as i32 as f32 * TO_THRESHOLD {
            0.0
        } else {
            raised
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_leaves_mostly_zeros_and_keeps_each_value_on_average() {
        const TRIES: u32 = 4000;
        let original = [0.5, -0.01, THIN_STEP / 10.0, -THIN_STEP / 50.0, 0.0];
        let mut sums = [0.0; 5];
        let mut zeros = 0;
        for seed in 0..TRIES {
            let mut values = original;
            thin(&mut values, seed);
            doctora_core::vectors::add_scaled(&mut sums, 1.0, &values);
            zeros += u32::from(values[2] == 0.0);
        }
        for (sum, value) in sums.iter().zip(original) {
            let mean = sum / TRIES as f32;
            assert!(
                (mean - value).abs() <= value.abs() / 20.0,
                "{mean} for {value}"
            );
        }
        assert!((3550..3650).contains(&zeros), "{zeros}");
    }
}
