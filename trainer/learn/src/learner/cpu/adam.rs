//! Adam's update in one pass, in place.

use burn::tensor::Tensor;
use doctora_core::vectors::dot;
use doctora_engine::model::cpu::operation::{change, read};
use multiversion::multiversion;

use crate::learner::adam::{EPSILON, MEAN_DECAY, Moments, SQUARE_DECAY, Update};

/// How many squares are summed at a time, since short sums lose less to rounding.
const CHUNK: usize = 4096;

pub(in crate::learner) fn squared_length(tensor: &Tensor<2>) -> f32 {
    read(tensor, sum_of_squares)
}

fn sum_of_squares(values: &[f32]) -> f32 {
    values.chunks(CHUNK).map(|chunk| dot(chunk, chunk)).sum()
}

/// See [`Parameter::update`](crate::learner::adam::Parameter::update).
pub(in crate::learner) fn update(
    value: &mut Tensor<2>,
    moments: &mut Moments,
    gradient: &Tensor<2>,
    by: Update,
) {
    // Each tensor lends its values only for the length of a closure, so these must nest.
    change(value, |values| {
        change(&mut moments.mean, |means| {
            change(&mut moments.square, |squares| {
                read(gradient, |gradients| {
                    run(values, means, squares, gradients, by)
                })
            })
        })
    });
}

#[multiversion(targets("x86_64+avx2"))]
fn run(values: &mut [f32], means: &mut [f32], squares: &mut [f32], gradients: &[f32], by: Update) {
    for (((value, mean), square), gradient) in
        values.iter_mut().zip(means).zip(squares).zip(gradients)
    {
        let gradient = gradient * by.gradient_scale;
        *mean = *mean * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY);
        *square = *square * SQUARE_DECAY + gradient * gradient * (1.0 - SQUARE_DECAY);
        let spread = (*square * by.square_scale).sqrt() + EPSILON;
        *value -= by.rate * *mean / spread;
    }
}
