//! Attention in one pass: no transposed copies, and no work on masked keys. Each key's row is read
//! from end to end, for all heads at once, since a decoder's step is bound by memory.

use std::ops::Range;

use burn::tensor::Tensor;
use doctora_core::vectors::{add_scaled, dot};
use multiversion::multiversion;

use super::{
    dropout,
    operation::{Operation, apply},
    simd::prefetch,
};
use crate::{
    exponential::exp,
    model::{
        attention::{KeysValues, MASKED},
        dropout::Mask,
    },
};

/// The head width of most models.
const USUAL_WIDTH: usize = 64;
const FLOATS_IN_CACHE_LINE: usize = 16;
/// How many rows ahead the keys are fetched.
const KEYS_AHEAD: usize = 2;

/// See [`crate::model::attention::attend`]. A key is masked for all heads or for none.
pub fn attend(
    queries: &Tensor<3>,
    memory: &KeysValues,
    bias: &Tensor<4>,
    heads: usize,
    scale: f32,
    mask: Option<Mask>,
) -> Tensor<3> {
    let [batch, key_count, width] = memory.keys.dims();
    let [rows, length, _] = queries.dims();
    let operation = Attention {
        queries_per_batch: rows * length / batch,
        key_count,
        width,
        heads,
        scale,
        mask,
        bias_shape: bias.dims(),
        recorded_weights: Vec::new(),
    };
    let KeysValues { keys, values } = memory;
    let inputs = [queries.into(), keys.into(), values.into(), bias.into()];
    apply(operation, inputs, queries.dims())
}

struct Attention {
    /// How many queries each row of the memory serves.
    queries_per_batch: usize,
    key_count: usize,
    width: usize,
    heads: usize,
    scale: f32,
    mask: Option<Mask>,
    /// `[batch, heads, queries, keys]`, with 1 for an axis that is broadcast.
    bias_shape: [usize; 4],
    /// For the backward pass: `[visible keys, heads]` for one query after another.
    recorded_weights: Vec<f32>,
}

impl Operation<4> for Attention {
    fn forward(&mut self, inputs: [&[f32]; 4], is_recorded: bool) -> Vec<f32> {
        forward(self, inputs, is_recorded)
    }

    fn backward(&self, inputs: [&[f32]; 4], gradient: &[f32], _: [bool; 4]) -> [Vec<f32>; 4] {
        backward(self, inputs, gradient)
    }
}

/// Where a key that a query can see lies in the memory, and in the first head's bias.
struct Visible {
    memory: Range<usize>,
    bias: usize,
}

impl Attention {
    /// Fills `visible` with the keys that the bias does not hide from the query of this number.
    #[inline(always)]
    fn find_visible(&self, query: usize, bias: &[f32], visible: &mut Vec<Visible>) {
        let [bias_batches, bias_heads, bias_queries, _] = self.bias_shape;
        let batch = query / self.queries_per_batch;
        let position = query % self.queries_per_batch;
        let bias_row = (batch % bias_batches) * bias_heads * bias_queries + position % bias_queries;
        let first_bias = bias_row * self.key_count;
        visible.clear();
        // A hidden key's bias may have a position's bias added, so it is only near `MASKED`.
        for key in (0..self.key_count).filter(|key| bias[first_bias + key] > MASKED / 2.0) {
            let start = (batch * self.key_count + key) * self.width;
            visible.push(Visible {
                memory: start..start + self.width,
                bias: first_bias + key,
            });
        }
    }

    /// The distance from one head's bias to the next's.
    fn bias_stride(&self) -> usize {
        let [_, bias_heads, bias_queries, _] = self.bias_shape;
        if bias_heads == 1 {
            0
        } else {
            bias_queries * self.key_count
        }
    }

    fn drop_out(&self, weights: &mut [f32], query: usize) {
        if let Some(mask) = self.mask {
            dropout::multiply(weights, mask, query * self.key_count * self.heads);
        }
    }
}

/// Appends the dot product of each head.
#[inline(always)]
fn push_dots(dots: &mut Vec<f32>, left: &[f32], right: &[f32], head_width: usize) {
    for (left, right) in left
        .chunks_exact(head_width)
        .zip(right.chunks_exact(head_width))
    {
        dots.push(match head_width {
            USUAL_WIDTH => dot(&left[..USUAL_WIDTH], &right[..USUAL_WIDTH]),
            _ => dot(left, right),
        });
    }
}

/// Adds `values` with one weight a head.
#[inline(always)]
fn add_weighted(sums: &mut [f32], weights: &[f32], values: &[f32], head_width: usize) {
    for (head, &weight) in weights.iter().enumerate() {
        let sums = &mut sums[head * head_width..];
        let values = &values[head * head_width..];
        // The usual width stands apart because a constant length unrolls.
        match head_width {
            USUAL_WIDTH => add_scaled(&mut sums[..USUAL_WIDTH], weight, &values[..USUAL_WIDTH]),
            _ => add_scaled(&mut sums[..head_width], weight, values),
        }
    }
}

/// Adds up the visible rows of `memory` into `sums`, which must be zeros. `weights` is
/// `[visible keys, heads]`.
#[inline(always)]
fn mix(sums: &mut [f32], weights: &[f32], memory: &[f32], visible: &[Visible], heads: usize) {
    let head_width = sums.len() / heads;
    if head_width != USUAL_WIDTH {
        for (key, by_head) in visible.iter().zip(weights.chunks(heads)) {
            add_weighted(sums, by_head, &memory[key.memory.clone()], head_width);
        }
        return;
    }
    // One head's sums fit in the registers.
    for (head, head_sums) in sums.as_chunks_mut::<USUAL_WIDTH>().0.iter_mut().enumerate() {
        let mut totals = [0.0; USUAL_WIDTH];
        for (key, by_head) in visible.iter().zip(weights.chunks_exact(heads)) {
            let values = &memory[key.memory.start + head * USUAL_WIDTH..][..USUAL_WIDTH];
            add_scaled(&mut totals, by_head[head], values);
        }
        *head_sums = totals;
    }
}

/// Takes the softmax over the first axis of `[keys, heads]`.
#[inline(always)]
fn softmax(scores: &mut [f32], heads: usize) {
    for head in 0..heads {
        let own_scores = scores.iter().skip(head).step_by(heads);
        let best = own_scores.fold(f32::MIN, |best, &x| if x > best { x } else { best });
        let own_scores = scores.iter_mut().skip(head).step_by(heads);
        own_scores.for_each(|score| *score -= best);
    }
    for score in scores.iter_mut() {
        *score = exp(*score);
    }
    for head in 0..heads {
        let total: f32 = scores.iter().skip(head).step_by(heads).sum();
        let factor = total.recip();
        let own_scores = scores.iter_mut().skip(head).step_by(heads);
        own_scores.for_each(|score| *score *= factor);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn forward(attention: &mut Attention, inputs: [&[f32]; 4], is_recorded: bool) -> Vec<f32> {
    let [queries, keys, values, bias] = inputs;
    let width = attention.width;
    let heads = attention.heads;
    let scale = attention.scale;
    let head_width = width / heads;
    let bias_stride = attention.bias_stride();

    let mut outputs = vec![0.0; queries.len()];
    let mut visible = Vec::new();
    // For one query, this holds the scores and then their softmax: `[visible keys, heads]`.
    let mut weights = Vec::new();
    let rows = queries.chunks(width).zip(outputs.chunks_mut(width));
    for (index, (query, output)) in rows.enumerate() {
        attention.find_visible(index, bias, &mut visible);
        weights.clear();
        let is_first_use = index.is_multiple_of(attention.queries_per_batch);
        for key in &visible {
            if is_first_use {
                // `mix` reads the values head by head, in an order that no CPU foresees.
                for place in key.memory.clone().step_by(FLOATS_IN_CACHE_LINE) {
                    prefetch(values, place);
                    prefetch(keys, place + KEYS_AHEAD * width);
                }
            }
            push_dots(&mut weights, query, &keys[key.memory.clone()], head_width);
        }
        for (key, scores) in visible.iter().zip(weights.chunks_mut(heads)) {
            for (head, score) in scores.iter_mut().enumerate() {
                *score = *score * scale + bias[key.bias + head * bias_stride];
            }
        }
        softmax(&mut weights, heads);
        if is_recorded {
            attention.recorded_weights.extend_from_slice(&weights);
        }
        attention.drop_out(&mut weights, index);
        mix(output, &weights, values, &visible, heads);
    }
    outputs
}

/// The gradient of each `x` is called `to_x`.
#[multiversion(targets("x86_64+avx2"))]
fn backward(attention: &Attention, inputs: [&[f32]; 4], gradient: &[f32]) -> [Vec<f32>; 4] {
    let [queries, keys, values, bias] = inputs;
    let [mut to_queries, mut to_keys, mut to_values, mut to_bias] =
        inputs.map(|input| vec![0.0; input.len()]);
    let width = attention.width;
    let heads = attention.heads;
    let scale = attention.scale;
    let head_width = width / heads;
    let bias_stride = attention.bias_stride();

    let mut visible = Vec::new();
    // For one query, these two are `[visible keys, heads]`. The first is its weights after dropout.
    let mut dropped = Vec::new();
    let mut to_scores = Vec::new();
    let mut recorded = attention.recorded_weights.as_slice();
    let rows = queries
        .chunks(width)
        .zip(to_queries.chunks_mut(width))
        .zip(gradient.chunks(width));
    for (index, ((query, to_query), to_output)) in rows.enumerate() {
        attention.find_visible(index, bias, &mut visible);
        let (weights, later_weights) = recorded.split_at(visible.len() * heads);
        recorded = later_weights;
        weights.clone_into(&mut dropped);
        attention.drop_out(&mut dropped, index);

        // Going back through the weighted sum leaves the gradient of `dropped` in `to_scores`.
        to_scores.clear();
        for (key, by_head) in visible.iter().zip(dropped.chunks(heads)) {
            let to_value = &mut to_values[key.memory.clone()];
            add_weighted(to_value, by_head, to_output, head_width);
            let value = &values[key.memory.clone()];
            push_dots(&mut to_scores, to_output, value, head_width);
        }
        // Going back through dropout and the softmax turns that into the gradient of the scores.
        // With weights `w`, weights after dropout `d` and their gradient `g`, it is
        // `d g − w Σ d g`.
        for head in 0..heads {
            let places = (0..visible.len()).map(|key| key * heads + head);
            let mean: f32 = places
                .clone()
                .map(|place| dropped[place] * to_scores[place])
                .sum();
            for (key, place) in visible.iter().zip(places) {
                let to_score = dropped[place] * to_scores[place] - weights[place] * mean;
                to_bias[key.bias + head * bias_stride] += to_score;
                to_scores[place] = to_score * scale;
            }
        }
        // Each score is a dot product of the query and a key, so its gradient goes to both.
        mix(to_query, &to_scores, keys, &visible, heads);
        for (key, by_head) in visible.iter().zip(to_scores.chunks(heads)) {
            add_weighted(&mut to_keys[key.memory.clone()], by_head, query, head_width);
        }
    }
    [to_queries, to_keys, to_values, to_bias]
}
