//! A projection with its bias, and a low-rank change to one, on a GPU. In the backward passes,
//! `to_x` is the gradient of `x`.

use burn::tensor::Tensor;

use super::{
    buffer::{Buffer, Source, finish},
    packed::Packed,
    product::{Factor, product},
    rows::sum_rows,
};
use crate::model::LowRank;

#[derive(Clone, Copy)]
pub enum Weights<'a> {
    Floats(&'a Tensor<2>),
    Packed(&'a Packed),
}

/// `inputs · weightsᵀ + bias`, along the last axis.
pub fn project<const D: usize>(
    inputs: &Tensor<D>,
    weights: Weights,
    bias: Option<&Tensor<2>>,
) -> Tensor<D> {
    let (right, weights_source) = match weights {
        Weights::Floats(floats) => (factor(floats), Source::of(floats)),
        Weights::Packed(packed) => (Factor::packed(packed), Source::default()),
    };
    let bias_source = bias.map(Source::of).unwrap_or_default();
    let sources = [Source::of(inputs), weights_source, bias_source];
    let [rows, columns] = [right.lines(), right.depth()];
    let input_shape = inputs.dims();
    let mut output_shape = input_shape;
    output_shape[D - 1] = rows;

    let left = factor(inputs);
    let bias = bias.map(Buffer::of);
    let output = product(&left, &right, bias.as_ref(), output_shape.into());
    finish(sources, output, move |gradient, wanted| {
        let [wants_inputs, wants_weights, wants_bias] = wanted;
        let to_outputs = Factor::floats(&gradient, rows);
        let to_inputs = || product(&to_outputs, &right.transposed(), None, input_shape.into());
        let to_weights = || summed_over_tokens(&to_outputs, &left, [rows, columns]);
        [
            wants_inputs.then(to_inputs),
            wants_weights.then(to_weights),
            wants_bias.then(|| sum_rows(&gradient, [1, rows].into())),
        ]
    })
}

/// `outputs + inputs · downᵀ · upᵀ`
pub fn add_low_rank<const D: usize>(
    outputs: &Tensor<D>,
    inputs: &Tensor<D>,
    change: &LowRank,
) -> Tensor<D> {
    let sources = [
        Source::of(outputs),
        Source::of(inputs),
        Source::of(&change.down),
        Source::of(&change.up),
    ];
    let [rows, rank] = change.up.dims();
    let input_shape = inputs.dims();
    let inputs = factor(inputs);
    let down = factor(&change.down);
    let up = factor(&change.up);
    let reduced_shape = [inputs.lines(), rank];

    let reduced = Factor::floats(&product(&inputs, &down, None, reduced_shape.into()), rank);
    let sums = product(&reduced, &up, Some(&Buffer::of(outputs)), outputs.shape());
    finish(sources, sums, move |gradient, wanted| {
        let [_, wants_inputs, wants_down, wants_up] = wanted;
        let to_sums = Factor::floats(&gradient, rows);
        let to_reduced = product(&to_sums, &up.transposed(), None, reduced_shape.into());
        let to_reduced = Factor::floats(&to_reduced, rank);
        let to_inputs = || product(&to_reduced, &down.transposed(), None, input_shape.into());
        [
            Some(gradient),
            wants_inputs.then(to_inputs),
            wants_down.then(|| summed_over_tokens(&to_reduced, &inputs, [rank, inputs.depth()])),
            wants_up.then(|| summed_over_tokens(&to_sums, &reduced, [rows, rank])),
        ]
    })
}

/// A tensor whose lines run along its last axis.
fn factor<const D: usize>(tensor: &Tensor<D>) -> Factor {
    Factor::floats(&Buffer::of(tensor), tensor.dims()[D - 1])
}

/// `to_outputsᵀ · inputs`, the gradient of the weights between them.
fn summed_over_tokens(to_outputs: &Factor, inputs: &Factor, shape: [usize; 2]) -> Buffer {
    let [left, right] = [to_outputs, inputs].map(Factor::transposed);
    product(&left, &right, None, shape.into())
}
