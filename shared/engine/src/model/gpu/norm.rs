//! Layer normalisation and its root-mean-square form, on a GPU. Each cube takes one token's state,
//! and its units share the columns.

use burn::tensor::Tensor as Burn;
use cubecl::prelude::*;

use super::{
    buffer::{Buffer, MAX_CUBES, Source, finish},
    rows::sum_rows,
};

const UNITS: usize = 64;

/// See [`crate::model::layers::normalize`]. `None` if there are too many tokens for the kernel.
pub fn normalize(
    states: &Burn<3>,
    gain: &Burn<2>,
    bias: Option<&Burn<2>>,
    epsilon: f32,
) -> Option<Burn<3>> {
    let [rows, length, width] = states.dims();
    if rows.max(length) > MAX_CUBES {
        return None;
    }
    let bias_source = bias.map(Source::of).unwrap_or_default();
    let sources = [Source::of(states), Source::of(gain), bias_source];
    let is_centred = bias.is_some();
    // Without a bias, the kernel gets the gain in its place and does not read it.
    let bias = Buffer::of(bias.unwrap_or(gain));
    let gain = Buffer::of(gain);
    let states = Buffer::of(states);
    let cubes = move || CubeCount::Static(length as u32, rows as u32, 1);

    let output = states.empty(states.shape());
    forward_kernel::launch(
        output.client(),
        cubes(),
        CubeDim::new_1d(UNITS as u32),
        states.arg(),
        gain.arg(),
        bias.arg(),
        output.arg(),
        width,
        epsilon,
        is_centred,
    );
    Some(finish(sources, output, move |gradient, wanted| {
        let [_, wants_gain, wants_bias] = wanted;
        let to_states = states.empty(states.shape());
        let to_gain_by_token = states.empty(states.shape());
        backward_kernel::launch(
            gradient.client(),
            cubes(),
            CubeDim::new_1d(UNITS as u32),
            states.arg(),
            gain.arg(),
            gradient.arg(),
            to_states.arg(),
            to_gain_by_token.arg(),
            width,
            epsilon,
            is_centred,
        );
        [
            Some(to_states),
            wants_gain.then(|| sum_rows(&to_gain_by_token, gain.shape())),
            wants_bias.then(|| sum_rows(&gradient, gain.shape())),
        ]
    }))
}

/// The sum of every unit's `part`, divided by `width`.
#[cube]
fn mean_of(part: f32, width: usize) -> f32 {
    let mut parts = Shared::<[f32]>::new_slice(UNITS);
    parts[UNIT_POS as usize] = part;
    sync_cube();
    let mut sum = 0.0f32;
    for unit in 0..UNITS {
        sum += parts[unit];
    }
    sync_cube();
    sum / width as f32
}

/// A state is normalised as `(x − mean) / deviation`.
#[derive(CubeType)]
struct Statistics {
    /// It is 0 unless the norm is centred.
    mean: f32,
    deviation: f32,
}

#[cube]
fn statistics(
    states: &[f32],
    width: usize,
    epsilon: f32,
    #[comptime] is_centred: bool,
) -> Statistics {
    let first = CUBE_POS * width;
    let mut mean = 0.0f32;
    if is_centred {
        for column in range_stepped(UNIT_POS as usize, width, UNITS) {
            mean += states[first + column];
        }
        mean = mean_of(mean, width);
    }
    let mut squares = 0.0f32;
    for column in range_stepped(UNIT_POS as usize, width, UNITS) {
        let centred = states[first + column] - mean;
        squares += centred * centred;
    }
    let deviation = (mean_of(squares, width) + epsilon).sqrt();
    Statistics { mean, deviation }
}

#[cube(launch)]
fn forward_kernel(
    states: &[f32],
    gain: &[f32],
    bias: &[f32],
    output: &mut [f32],
    width: usize,
    epsilon: f32,
    #[comptime] is_centred: bool,
) {
    let first = CUBE_POS * width;
    let own = statistics(states, width, epsilon, is_centred);
    for column in range_stepped(UNIT_POS as usize, width, UNITS) {
        let mut value = (states[first + column] - own.mean) / own.deviation * gain[column];
        if is_centred {
            value += bias[column];
        }
        output[first + column] = value;
    }
}

/// The output depends on neither the state's length nor, if the norm is centred, its mean. So the
/// gradient's components along the state and along the mean are taken out.
#[cube(launch)]
fn backward_kernel(
    states: &[f32],
    gain: &[f32],
    gradient: &[f32],
    to_states: &mut [f32],
    to_gain_by_token: &mut [f32],
    width: usize,
    epsilon: f32,
    #[comptime] is_centred: bool,
) {
    let first = CUBE_POS * width;
    let own = statistics(states, width, epsilon, is_centred);
    let mut along_state = 0.0f32;
    let mut along_mean = 0.0f32;
    for column in range_stepped(UNIT_POS as usize, width, UNITS) {
        let normalized = (states[first + column] - own.mean) / own.deviation;
        let to_normalized = gradient[first + column] * gain[column];
        to_gain_by_token[first + column] = gradient[first + column] * normalized;
        along_state += to_normalized * normalized;
        if is_centred {
            along_mean += to_normalized;
        }
    }
    along_state = mean_of(along_state, width);
    if is_centred {
        along_mean = mean_of(along_mean, width);
    }
    for column in range_stepped(UNIT_POS as usize, width, UNITS) {
        let normalized = (states[first + column] - own.mean) / own.deviation;
        let to_normalized = gradient[first + column] * gain[column];
        let remainder = to_normalized - along_mean - normalized * along_state;
        to_states[first + column] = remainder / own.deviation;
    }
}
