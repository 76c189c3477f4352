//! Multi-head attention.

use burn::tensor::{Tensor, activation::softmax};

use super::{dropout::Dropout, layers::Projection};
use crate::device::Device;

/// The bias that hides a key. It is finite because GPU shaders need not support infinity.
pub(super) const MASKED: f32 = -1e9;

/// What queries attend to; both are `[batch, keys, heads * head_width]`.
#[derive(Clone)]
pub(super) struct KeysValues {
    pub keys: Tensor<3>,
    pub values: Tensor<3>,
}

#[derive(Clone)]
pub(super) struct Attention {
    pub query: Projection,
    pub key: Projection,
    pub value: Projection,
    pub output: Projection,
    pub heads: usize,
    /// T5 has none: its weights were trained to include it.
    pub query_scale: Option<f32>,
    pub device: Device,
}

impl Attention {
    /// `states` is `[batch, keys, width]`.
    pub fn keys_values(&self, states: Tensor<3>) -> KeysValues {
        KeysValues { keys: self.key.forward(states.clone()), values: self.value.forward(states) }
    }

    /// `states` is `[rows, length, width]`. Where `memory` has fewer rows, each serves that many
    /// consecutive rows of `states`, so the beams of a sentence share one copy of its source.
    pub fn forward(&self, states: Tensor<3>, memory: &KeysValues, bias: &Tensor<4>, dropout: &Dropout) -> Tensor<3> {
        let queries = self.query_scale.iter().fold(self.query.forward(states), |queries, &scale| queries * scale);
        let [rows, length, width] = queries.dims();
        let batch = memory.keys.dims()[0];
        let queries = queries.reshape([batch, rows / batch * length, width]);
        let mixed = match &self.device {
            #[cfg(feature = "cpu")]
            cpu if cpu.is_cpu() && !dropout.is_active() && !super::cpu::needs_gradients(&queries, memory, bias) => {
                super::cpu::attend(&queries, memory, bias, self.heads, cpu)
            }
            _ => attend(queries, memory, bias, self.heads, dropout),
        };
        self.output.forward(mixed.reshape([rows, length, width]))
    }
}

/// `softmax(queries · keysᵀ + bias) · values` for each head. `queries` is
/// `[batch, queries, heads * head_width]`, and `bias` broadcasts to `[batch, heads, queries, keys]`.
pub(super) fn attend(
    queries: Tensor<3>,
    memory: &KeysValues,
    bias: &Tensor<4>,
    heads: usize,
    dropout: &Dropout,
) -> Tensor<3> {
    let shape = queries.dims();
    let by_head = |states: Tensor<3>| {
        let [batch, length, width] = states.dims();
        states.reshape([batch, length, heads, width / heads]).swap_dims(1, 2)
    };
    let scores = by_head(queries).matmul(by_head(memory.keys.clone()).transpose()) + bias.clone();
    dropout.apply(softmax(scores, 3)).matmul(by_head(memory.values.clone())).swap_dims(1, 2).reshape(shape)
}

#[cfg(all(test, feature = "cpu"))]
mod tests {
    use burn::tensor::Tolerance;

    use super::*;

    #[test]
    fn the_cpu_path_equals_the_plain_one_for_every_broadcast() {
        let device = Device::cpu();
        let wave = |count: usize, rate: f32| (0..count).map(|i| (i as f32 * rate).sin()).collect::<Vec<_>>();
        let (batch, heads, queries, keys, width) = (2, 3, 4, 5, 33);
        let query = device.floats(wave(batch * queries * width, 0.7), [batch, queries, width]);
        let [key, value] = [1.3, 2.1].map(|rate| device.floats(wave(batch * keys * width, rate), [batch, keys, width]));
        let memory = KeysValues { keys: key, values: value };
        for shape in [[batch, heads, queries, keys], [1, heads, queries, keys], [batch, 1, 1, keys]] {
            let mut bias = wave(shape.iter().product(), 0.4);
            bias.iter_mut().step_by(3).for_each(|bias| *bias += MASKED);
            let bias = device.floats(bias, shape);
            let fast = crate::model::cpu::attend(&query, &memory, &bias, heads, &device).into_data();
            let plain = attend(query.clone(), &memory, &bias, heads, &Dropout::default()).into_data();
            fast.assert_approx_eq::<f32>(&plain, Tolerance::absolute(1e-5));
        }
    }
}
