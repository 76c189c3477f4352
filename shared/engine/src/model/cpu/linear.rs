//! A projection with its bias, and a low-rank change to one, on the CPU. In the backward passes,
//! `to_x` is the gradient of `x`.

use std::sync::Arc;

use burn::tensor::Tensor;
use doctora_core::vectors;

use super::{
    float_product::{self, Kernel, View},
    int8::Int8Matrix,
    int8_product, int16_product,
    operation::{Input, Operation, apply},
};
use crate::model::LowRank;

pub enum Weights<'a> {
    Floats(&'a Tensor<2>),
    /// To be multiplied in 16-bit integers.
    Narrowed(&'a Tensor<2>),
    Int8(&'a Arc<Int8Matrix>),
}

/// `inputs · weightsᵀ + bias`, along the last axis.
pub fn project<const D: usize>(
    inputs: &Tensor<D>,
    weights: Weights,
    bias: Option<&Tensor<2>>,
) -> Tensor<D> {
    let operation = Linear::new(&weights);
    let floats = match weights {
        Weights::Floats(floats) | Weights::Narrowed(floats) => floats.into(),
        Weights::Int8(_) => Input::Absent,
    };
    let [rows, _] = operation.shape;
    let mut output_shape = inputs.dims();
    output_shape[D - 1] = rows;
    let operands = [inputs.into(), floats, bias.into()];
    apply(operation, operands, output_shape)
}

struct Linear {
    /// The weights' `[rows, columns]`.
    shape: [usize; 2],
    /// Int8 weights are no tensor, so they are kept here and are no input of the operation.
    int8: Option<Arc<Int8Matrix>>,
    /// Multiplies by weights that are floats.
    kernel: Kernel,
}

impl Linear {
    fn new(weights: &Weights) -> Self {
        let in_f32: Kernel = float_product::add_product;
        match *weights {
            Weights::Floats(floats) => Self {
                shape: floats.dims(),
                int8: None,
                kernel: in_f32,
            },
            Weights::Narrowed(floats) => Self {
                shape: floats.dims(),
                int8: None,
                kernel: int16_product::add_product,
            },
            Weights::Int8(int8) => Self {
                shape: int8.shape(),
                int8: Some(int8.clone()),
                kernel: in_f32,
            },
        }
    }
}

impl Operation<3> for Linear {
    fn forward(&mut self, [inputs, weights, bias]: [&[f32]; 3], _: bool) -> Vec<f32> {
        let [rows, columns] = self.shape;
        let count = inputs.len() / columns;
        let mut outputs = if bias.is_empty() {
            vec![0.0; count * rows]
        } else {
            bias.repeat(count)
        };
        match &self.int8 {
            Some(int8) => int8_product::add_product(&mut outputs, inputs, int8),
            None => {
                let inputs = View::new(inputs, columns);
                let weights = View::new(weights, columns);
                (self.kernel)(&mut outputs, inputs, weights.transposed());
            }
        }
        outputs
    }

    fn backward(
        &self,
        [inputs, weights, _]: [&[f32]; 3],
        gradient: &[f32],
        [wants_inputs, wants_weights, wants_bias]: [bool; 3],
    ) -> [Vec<f32>; 3] {
        let [rows, columns] = self.shape;
        let to_outputs = View::new(gradient, rows);
        let product = |left, right| float_product::product_with(self.kernel, left, right);

        let mut to_inputs = Vec::new();
        if wants_inputs {
            to_inputs = match &self.int8 {
                Some(int8) => back_through_int8(gradient, int8),
                None => product(to_outputs, View::new(weights, columns)),
            };
        }
        let mut to_weights = Vec::new();
        if wants_weights {
            to_weights = product(to_outputs.transposed(), View::new(inputs, columns));
        }
        let mut to_bias = Vec::new();
        if wants_bias {
            to_bias = vec![0.0; rows];
            for row in gradient.chunks(rows) {
                vectors::add_scaled(&mut to_bias, 1.0, row);
            }
        }
        [to_inputs, to_weights, to_bias]
    }
}

/// `gradient · weights`: `[count, rows]` to `[count, columns]`.
fn back_through_int8(gradient: &[f32], weights: &Int8Matrix) -> Vec<f32> {
    let [rows, columns] = weights.shape();
    // The transposed integers have no scales, so the gradient is multiplied by each weight row's
    // scale beforehand.
    let mut scaled = gradient.to_vec();
    for row in scaled.chunks_mut(rows) {
        for (value, scale) in row.iter_mut().zip(&weights.scales) {
            *value *= scale;
        }
    }
    let count = gradient.len() / rows;
    let mut to_inputs = vec![0.0; count * columns];
    int8_product::add_product(&mut to_inputs, &scaled, weights.transposed());
    to_inputs
}

/// `outputs + inputs · downᵀ · upᵀ`
pub fn add_low_rank<const D: usize>(
    outputs: &Tensor<D>,
    inputs: &Tensor<D>,
    change: &LowRank,
) -> Tensor<D> {
    let LowRank { up, down } = change;
    let [rank, columns] = down.dims();
    let operation = Adapted {
        rank,
        columns,
        reduced: Vec::new(),
    };
    let operands = [outputs.into(), inputs.into(), down.into(), up.into()];
    apply(operation, operands, outputs.dims())
}

struct Adapted {
    rank: usize,
    columns: usize,
    /// `inputs · downᵀ`: `[count, rank]`
    reduced: Vec<f32>,
}

impl Operation<4> for Adapted {
    fn forward(&mut self, [outputs, inputs, down, up]: [&[f32]; 4], _: bool) -> Vec<f32> {
        let inputs = View::new(inputs, self.columns);
        let down = View::new(down, self.columns);
        let up = View::new(up, self.rank);

        let mut sums = outputs.to_vec();
        self.reduced = float_product::product(inputs, down.transposed());
        let reduced = View::new(&self.reduced, self.rank);
        float_product::add_product(&mut sums, reduced, up.transposed());
        sums
    }

    fn backward(
        &self,
        [_, inputs, down, up]: [&[f32]; 4],
        gradient: &[f32],
        [_, wants_inputs, wants_down, wants_up]: [bool; 4],
    ) -> [Vec<f32>; 4] {
        let rows = up.len() / self.rank;
        let inputs = View::new(inputs, self.columns);
        let down = View::new(down, self.columns);
        let up = View::new(up, self.rank);
        let reduced = View::new(&self.reduced, self.rank);

        let to_sums = View::new(gradient, rows);
        let to_reduced = float_product::product(to_sums, up);
        let to_reduced = View::new(&to_reduced, self.rank);
        let to_outputs = gradient.to_vec();
        let to_inputs = product_if(wants_inputs, to_reduced, down);
        let to_down = product_if(wants_down, to_reduced.transposed(), inputs);
        let to_up = product_if(wants_up, to_sums.transposed(), reduced);
        [to_outputs, to_inputs, to_down, to_up]
    }
}

fn product_if(is_wanted: bool, left: View, right: View) -> Vec<f32> {
    if is_wanted {
        float_product::product(left, right)
    } else {
        Vec::new()
    }
}
