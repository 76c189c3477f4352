//! Adam's update and the gradient's length on a GPU, in one dispatch for each tensor. Adapters make
//! hundreds of small tensors, for which plain Burn operations took longer than the whole model.

use burn::tensor::Tensor as Burn;
use cubecl::prelude::*;
use doctora_engine::model::gpu::buffer::{Buffer, UNITS, cubes_for, full_cube};

use super::adam::{EPSILON, MEAN_DECAY, Moments, SQUARE_DECAY, Update};

/// The squares of each tensor are summed in this many parts.
const PARTS: usize = 128 * UNITS;

/// The sum of the squares of all the values.
pub(super) fn squared_length(tensors: &[Burn<2>]) -> Burn<1> {
    let sums = Buffer::of(&Burn::<1>::zeros([PARTS], &tensors[0].device()));
    for tensor in tensors {
        let values = Buffer::of(tensor);
        let size = values.size();
        let cubes = cubes_for(PARTS);
        squares_kernel::launch(
            sums.client(),
            cubes,
            full_cube(),
            values.arg(),
            sums.arg(),
            size,
        );
    }
    sums.tensor::<1>().sum()
}

#[cube(launch)]
fn squares_kernel(values: &[f32], sums: &mut [f32], size: usize) {
    let mut sum = 0.0f32;
    for index in range_stepped(ABSOLUTE_POS, size, PARTS) {
        sum += values[index] * values[index];
    }
    sums[ABSOLUTE_POS] += sum;
}

/// See [`Parameter::update`](super::adam::Parameter::update). The moments change in place, but the
/// value gets a new buffer, since a model may still be using the old one.
pub(super) fn update(value: &mut Burn<2>, moments: &mut Moments, gradient: &Burn<2>, by: Update) {
    let [old, means, squares] = [&*value, &moments.mean, &moments.square].map(Buffer::of);
    let new = old.empty(old.shape());
    adam_kernel::launch(
        new.client(),
        cubes_for(new.size()),
        full_cube(),
        old.arg(),
        Buffer::of(gradient).arg(),
        means.arg(),
        squares.arg(),
        new.arg(),
        FactorsLaunch::new(by.gradient_scale, by.square_scale, by.rate),
        new.size(),
    );
    *value = new.tensor();
    moments.mean = means.tensor();
    moments.square = squares.tensor();
}

/// [`Update`], for the kernel.
#[derive(CubeLaunch, CubeType)]
struct Factors {
    gradient_scale: f32,
    square_scale: f32,
    rate: f32,
}

#[cube(launch)]
fn adam_kernel(
    old: &[f32],
    gradients: &[f32],
    means: &mut [f32],
    squares: &mut [f32],
    new: &mut [f32],
    by: &Factors,
    size: usize,
) {
    let index = ABSOLUTE_POS;
    if index < size {
        let gradient = gradients[index] * by.gradient_scale;
        let mean = means[index] * MEAN_DECAY + gradient * (1.0 - MEAN_DECAY);
        let square = squares[index] * SQUARE_DECAY + gradient * gradient * (1.0 - SQUARE_DECAY);
        let spread = (square * by.square_scale).sqrt() + EPSILON;
        means[index] = mean;
        squares[index] = square;
        new[index] = old[index] - by.rate * mean / spread;
    }
}
