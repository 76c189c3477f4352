//! Multi-head attention. The *memory* is the keys and values that the queries attend to, and the
//! *bias* is added to the scores, to tell positions apart and to hide keys.

use std::sync::{Arc, OnceLock};

use burn::tensor::{Int, Tensor, activation::softmax};

use super::{
    dropout::Dropout,
    layers::{EndsInProjection, Inputs, Projection},
};

/// The bias that hides a key. It is finite because GPU shaders need not support infinity.
pub(super) const MASKED: f32 = -1e9;

/// What queries attend to; both are `[batch, keys, heads * head_width]`.
#[derive(Clone)]
pub struct KeysValues {
    pub keys: Tensor<3>,
    pub values: Tensor<3>,
}

impl KeysValues {
    pub(super) fn keep_rows(&mut self, rows: &Tensor<1, Int>) {
        self.keys.inplace(|keys| keys.select(0, rows.clone()));
        self.values.inplace(|values| values.select(0, rows.clone()));
    }
}

#[derive(Clone)]
pub(super) struct Attention {
    pub query: Projection,
    pub key: Projection,
    pub value: Projection,
    pub output: Projection,
    pub heads: usize,
    /// Multiplies the queries. It is 1 in T5, whose weights were trained to include it.
    pub query_scale: f32,
    /// A GPU's copy of the first three projections as one. It is made when it is first needed, and
    /// must be dropped when one of them changes.
    pub stacked: Arc<OnceLock<Option<Projection>>>,
}

impl EndsInProjection for Attention {
    fn output(&self) -> &Projection {
        &self.output
    }
}

impl Attention {
    /// `inputs` is `[batch, keys, width]`.
    pub fn keys_values(&self, inputs: &Inputs) -> KeysValues {
        KeysValues {
            keys: self.key.forward(inputs),
            values: self.value.forward(inputs),
        }
    }

    /// The attention weights, averaged over the heads: `[batch, queries, keys]`.
    pub fn mean_weights(
        &self,
        inputs: &Inputs,
        memory: &KeysValues,
        bias: &Tensor<4>,
    ) -> Tensor<3> {
        let queries = self.query.forward(inputs) * self.query_scale;
        #[cfg(feature = "gpu")]
        if !self.query.weight.device.is_cpu()
            && let Some(weights) = super::gpu::weights(&queries, memory, bias, self.heads)
        {
            return weights.mean_dim(1).flatten(0, 1);
        }
        let weights = weights(queries, memory, bias, self.heads);
        weights.mean_dim(1).flatten(0, 1)
    }

    /// Runs [`attend`], or a fused form of it where the device has one. `inputs` is
    /// `[rows, length, width]`. If `memory` has fewer rows, each serves an equal run of consecutive
    /// rows of `inputs`, so the beams of a sentence share one copy of its source.
    pub fn mix_values(
        &self,
        inputs: &Inputs,
        memory: &KeysValues,
        bias: &Tensor<4>,
        dropout: &Dropout,
    ) -> Tensor<3> {
        let mut queries = self.query.forward(inputs);
        let heads = self.heads;
        let scale = self.query_scale;
        #[cfg(feature = "cpu")]
        if self.query.weight.device.is_cpu() {
            return super::cpu::attend(&queries, memory, bias, heads, scale, dropout.draw_mask());
        }
        #[cfg(feature = "gpu")]
        if !dropout.is_active()
            && let Some(mixed) = super::gpu::attend(&queries, memory, bias, heads, scale)
        {
            return mixed;
        }

        let [rows, length, width] = queries.dims();
        let [batch, ..] = memory.keys.dims();
        if scale != 1.0 {
            queries = queries * scale;
        }
        let by_sentence = queries.reshape([batch, rows / batch * length, width]);
        #[cfg(feature = "gpu")]
        if let Some(mixed) = super::gpu::attend_in_parts(&by_sentence, memory, bias, heads, dropout)
        {
            return mixed.reshape([rows, length, width]);
        }
        let mixed = attend(by_sentence, memory, bias, heads, dropout);
        mixed.reshape([rows, length, width])
    }
}

/// `softmax(queries · keysᵀ + bias) · values` for each head. `queries` is
/// `[batch, queries, heads * head_width]`, and `bias` broadcasts to
/// `[batch, heads, queries, keys]`.
pub(super) fn attend(
    queries: Tensor<3>,
    memory: &KeysValues,
    bias: &Tensor<4>,
    heads: usize,
    dropout: &Dropout,
) -> Tensor<3> {
    let shape = queries.dims();
    let weights = dropout.apply(weights(queries, memory, bias, heads));
    let values = by_head(memory.values.clone(), heads);
    let mixed = weights.matmul(values); // [batch, heads, queries, head_width]
    mixed.swap_dims(1, 2).reshape(shape)
}

/// `[batch, heads, queries, keys]`
fn weights(queries: Tensor<3>, memory: &KeysValues, bias: &Tensor<4>, heads: usize) -> Tensor<4> {
    let queries = by_head(queries, heads);
    let keys = by_head(memory.keys.clone(), heads);
    let scores = queries.matmul(keys.transpose()) + bias.clone();
    softmax(scores, 3)
}

/// `[batch, length, heads * head_width]` to `[batch, heads, length, head_width]`.
fn by_head(states: Tensor<3>, heads: usize) -> Tensor<4> {
    let [batch, length, width] = states.dims();
    states
        .reshape([batch, length, heads, width / heads])
        .swap_dims(1, 2)
}
