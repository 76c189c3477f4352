//! The encoder and the decoder, each a stack of layers. States are `[rows, length, width]`.

use burn::tensor::Tensor;

use super::{
    Matrix,
    attention::{Attention, KeysValues},
    cache::{Past, Placement},
    dropout::Dropout,
    layers::{FeedForward, Inputs, Norm, Residual},
    positions::{Direction, Positions},
};

#[derive(Clone)]
pub(super) struct Stack<Layer> {
    /// `[vocabulary, width]`
    pub table: Matrix,
    pub positions: Positions,
    pub direction: Direction,
    pub layers: Vec<Layer>,
    pub final_norm: Option<Norm>,
}

impl<Layer> Stack<Layer> {
    /// The states before the first layer. `embeddings` is `[rows * length, width]`, from position
    /// `start`.
    pub fn begin(&self, embeddings: Tensor<2>, rows: usize, start: usize) -> Tensor<3> {
        let [count, width] = embeddings.dims();
        let embeddings = embeddings.reshape([rows, count / rows, width]);
        self.positions.add_to(embeddings, start, &self.table.device)
    }

    /// The stack's output, from the states after its last layer.
    pub fn finish(&self, states: Tensor<3>) -> Tensor<3> {
        match &self.final_norm {
            Some(norm) => norm.forward(states),
            None => states,
        }
    }
}

#[derive(Clone)]
pub(super) struct EncoderLayer {
    pub self_attention: Residual<Attention>,
    pub feed_forward: Residual<FeedForward>,
}

impl EncoderLayer {
    pub fn forward(&self, states: Tensor<3>, bias: &Tensor<4>, dropout: &Dropout) -> Tensor<3> {
        let attend = |attention: &Attention, inputs: &Inputs| {
            attention.mix_values(inputs, &attention.keys_values(inputs), bias, dropout)
        };
        let states = self.self_attention.forward(states, dropout, attend);
        self.feed_forward
            .forward(states, dropout, FeedForward::widen)
    }
}

#[derive(Clone)]
pub(super) struct DecoderLayer {
    pub self_attention: Residual<Attention>,
    pub cross_attention: Residual<Attention>,
    pub feed_forward: Residual<FeedForward>,
}

/// What all the layers share in one call of the decoder.
pub(super) struct DecoderPass<'a> {
    pub placement: Placement,
    /// The bias of attention to the target.
    pub target_bias: Tensor<4>,
    /// The bias of attention to the source.
    pub source_bias: &'a Tensor<4>,
    pub dropout: &'a Dropout,
}

impl DecoderLayer {
    /// `past` and `source` are this layer's own part of the cache. If there is a `trace`, the layer
    /// adds its attention to the source there.
    pub fn forward(
        &self,
        states: Tensor<3>,
        pass: &DecoderPass,
        past: &mut Past,
        source: &KeysValues,
        trace: Option<&mut Vec<Tensor<3>>>,
    ) -> Tensor<3> {
        let dropout = pass.dropout;
        let to_target = |attention: &Attention, inputs: &Inputs| {
            #[cfg(feature = "gpu")]
            if let Some(mixed) = attention.step_fused(inputs, past, pass) {
                return mixed;
            }
            let target = past.append(attention.keys_values(inputs), &pass.placement);
            attention.mix_values(inputs, target, &pass.target_bias, dropout)
        };
        let to_source = |attention: &Attention, inputs: &Inputs| {
            if let Some(trace) = trace {
                trace.push(attention.mean_weights(inputs, source, pass.source_bias));
            }
            attention.mix_values(inputs, source, pass.source_bias, dropout)
        };
        let states = self.self_attention.forward(states, dropout, to_target);
        let states = self.cross_attention.forward(states, dropout, to_source);
        self.feed_forward
            .forward(states, dropout, FeedForward::widen)
    }
}
