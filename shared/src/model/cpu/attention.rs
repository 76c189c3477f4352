//! Attention in one pass: no transposed copies, and no work on masked keys.

use crate::model::attention::MASKED;

pub(super) struct Shape {
    /// `[batch, queries, heads * head_width]`
    pub queries: [usize; 3],
    pub keys: usize,
    /// `[batch, heads, queries, keys]`, with 1 for an axis that is broadcast.
    pub bias: [usize; 4],
    pub heads: usize,
}

pub(super) fn attend(queries: &[f32], keys: &[f32], values: &[f32], bias: &[f32], shape: &Shape) -> Vec<f32> {
    let [_, query_count, width] = shape.queries;
    let [bias_batch, bias_heads, bias_queries, _] = shape.bias;
    let head_width = width / shape.heads;
    let mut outputs = vec![0.0; queries.len()];
    let mut scores = Vec::with_capacity(shape.keys);
    let heads = queries.chunks(head_width).zip(outputs.chunks_mut(head_width));
    for (index, (query, output)) in heads.enumerate() {
        let (row, head) = (index / shape.heads, index % shape.heads);
        let (batch, position) = (row / query_count, row % query_count);
        let bias_row = (batch % bias_batch * bias_heads + head % bias_heads) * bias_queries + position % bias_queries;
        let bias = &bias[bias_row * shape.keys..][..shape.keys];

        scores.clear();
        for (key, &bias) in bias.iter().enumerate().filter(|&(_, &bias)| bias > MASKED / 2.0) {
            let start = (batch * shape.keys + key) * width + head * head_width;
            scores.push((start, dot(query, &keys[start..][..head_width]) + bias));
        }
        let best = scores.iter().fold(f32::NEG_INFINITY, |best, &(_, score)| best.max(score));
        let mut total = 0.0;
        for &(start, score) in &scores {
            let weight = (score - best).exp();
            total += weight;
            for (sum, value) in output.iter_mut().zip(&values[start..][..head_width]) {
                *sum += weight * value;
            }
        }
        output.iter_mut().for_each(|sum| *sum /= total);
    }
    outputs
}

/// Keeps independent partial sums, since the compiler may not reorder one sum into SIMD lanes.
fn dot(left: &[f32], right: &[f32]) -> f32 {
    let ((left, left_tail), (right, right_tail)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..8 {
            lanes[lane] += left[lane] * right[lane];
        }
    }
    let tail = left_tail.iter().zip(right_tail).map(|(left, right)| left * right);
    lanes.into_iter().chain(tail).sum()
}
