//! Attention for training, in three dispatches that keep its weights for the backward pass. States
//! are `[batch, length, heads * head_width]`, and a *grid* has a number for each pair of a query and
//! a key: `[batch, heads, queries, keys]`. In the backward pass, `to_x` is the gradient of `x`.

use burn::tensor::Tensor as Burn;
use cubecl::prelude::*;

use super::buffer::{Buffer, Four, Source, as_stored, cubes_for, finish, full_cube};
use crate::model::{attention::KeysValues, dropout::Dropout};

/// See [`crate::model::attention::attend`]. `None` if the kernels cannot take heads of this width.
pub fn attend_in_parts(
    queries: &Burn<3>,
    memory: &KeysValues,
    bias: &Burn<4>,
    heads: usize,
    dropout: &Dropout,
) -> Option<Burn<3>> {
    let grid = Grid::new(queries, memory, heads)?;
    let sources = [
        Source::of(queries),
        Source::of(&memory.keys),
        Source::of(&memory.values),
        Source::of(bias),
    ];
    let [queries, keys, values] = [queries, &memory.keys, &memory.values].map(Buffer::of);
    let bias_shape = bias.dims();
    let factors = dropout.draw_factors(grid.shape);
    let drop_out = move |grid: Buffer| match &factors {
        Some(factors) => Buffer::of(&(grid.tensor::<4>() * factors.clone())),
        None => grid,
    };

    let weights = grid.softmax(grid.dots(&queries, &keys), bias);
    let kept = drop_out(weights.clone());
    let output = grid.mix(&kept, &values, Along::Keys);
    Some(finish(sources, output, move |gradient, wanted| {
        let [wants_queries, wants_keys, wants_values, wants_bias] = wanted;
        let to_weights = drop_out(grid.dots(&gradient, &values));
        let to_scores = grid.back_through_softmax(to_weights, &weights);
        [
            wants_queries.then(|| grid.mix(&to_scores, &keys, Along::Keys)),
            wants_keys.then(|| grid.mix(&to_scores, &queries, Along::Queries)),
            wants_values.then(|| grid.mix(&kept, &gradient, Along::Queries)),
            wants_bias.then(|| summed_to(bias_shape, to_scores)),
        ]
    }))
}

/// Attention's weights, with no gradient. `None` as for [`attend_in_parts`].
pub fn weights(
    queries: &Burn<3>,
    memory: &KeysValues,
    bias: &Burn<4>,
    heads: usize,
) -> Option<Burn<4>> {
    let grid = Grid::new(queries, memory, heads)?;
    let scores = grid.dots(&Buffer::of(queries), &Buffer::of(&memory.keys));
    Some(grid.softmax(scores, bias).tensor())
}

/// Sums `grid` along each axis on which `shape` has length 1.
fn summed_to(shape: [usize; 4], grid: Buffer) -> Buffer {
    let mut sum = grid.tensor::<4>();
    for (axis, length) in shape.into_iter().enumerate() {
        if length < sum.dims()[axis] {
            sum = sum.sum_dim(axis);
        }
    }
    Buffer::of(&sum)
}

#[derive(Clone, Copy)]
struct Grid {
    shape: [usize; 4],
    width: usize,
}

/// The axis of a grid that a sum runs along.
enum Along {
    Queries,
    Keys,
}

impl Grid {
    fn new(queries: &Burn<3>, memory: &KeysValues, heads: usize) -> Option<Self> {
        let [batch, query_count, width] = queries.dims();
        let [_, key_count, _] = memory.keys.dims();
        let shape = [batch, heads, query_count, key_count];
        let fits = (width / heads).is_multiple_of(4);
        fits.then_some(Self { shape, width })
    }

    fn sizes(self) -> SizesLaunch {
        let [batch, heads, queries, keys] = self.shape;
        SizesLaunch::new(batch, heads, queries, keys, self.width / 4)
    }

    fn head_fours(self) -> usize {
        self.width / self.shape[1] / 4
    }

    /// How many rows of keys the grid has.
    fn rows(self) -> usize {
        self.shape[..3].iter().product()
    }

    /// In each head, the dot product of every query with every key.
    fn dots(self, queries: &Buffer, keys: &Buffer) -> Buffer {
        let dots = queries.empty(self.shape);
        dots_kernel::launch(
            dots.client(),
            cubes_for(dots.size()),
            full_cube(),
            queries.arg(),
            keys.arg(),
            dots.arg(),
            self.sizes(),
            self.head_fours(),
        );
        dots
    }

    fn softmax(self, scores: Buffer, bias: &Burn<4>) -> Buffer {
        softmax_kernel::launch(
            scores.client(),
            cubes_for(self.rows()),
            full_cube(),
            scores.arg(),
            as_stored(bias).into_tensor_arg(),
            self.sizes(),
        );
        scores
    }

    fn back_through_softmax(self, gradient: Buffer, weights: &Buffer) -> Buffer {
        softmax_backward_kernel::launch(
            gradient.client(),
            cubes_for(self.rows()),
            full_cube(),
            gradient.arg(),
            weights.arg(),
            self.rows(),
            self.shape[3],
        );
        gradient
    }

    /// Sums `states`, which lie `along` one axis of the grid, for each place on the other.
    fn mix(self, weights: &Buffer, states: &Buffer, along: Along) -> Buffer {
        let [batch, _, queries, keys] = self.shape;
        let (length, stride, terms, term_stride) = match along {
            Along::Keys => (queries, keys, keys, 1),
            Along::Queries => (keys, 1, queries, keys),
        };
        let mixed = states.empty([batch, length, self.width]);
        mix_kernel::launch(
            mixed.client(),
            cubes_for(mixed.size() / 4),
            full_cube(),
            weights.arg(),
            states.arg(),
            mixed.arg(),
            self.sizes(),
            AxisLaunch::new(length, stride),
            AxisLaunch::new(terms, term_stride),
        );
        mixed
    }
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    batch: usize,
    heads: usize,
    queries: usize,
    keys: usize,
    /// Of a state, in fours of floats.
    width: usize,
}

/// The axis of the queries or of the keys in a grid.
#[derive(CubeLaunch, CubeType)]
struct Axis {
    length: usize,
    stride: usize,
}

#[cube(launch)]
fn dots_kernel(
    queries: &[Four],
    keys: &[Four],
    dots: &mut [f32],
    sizes: &Sizes,
    #[comptime] head_width: usize,
) {
    let row = ABSOLUTE_POS / sizes.keys;
    let sentence = row / (sizes.heads * sizes.queries);
    if sentence < sizes.batch {
        let first_column = row / sizes.queries % sizes.heads * head_width;
        let query = (sentence * sizes.queries + row % sizes.queries) * sizes.width + first_column;
        let key = (sentence * sizes.keys + ABSOLUTE_POS % sizes.keys) * sizes.width + first_column;
        let mut dot = 0.0f32;
        #[unroll]
        for column in 0..head_width {
            dot += queries[query + column].dot(keys[key + column]);
        }
        dots[ABSOLUTE_POS] = dot;
    }
}

/// Adds the bias to each row of scores, and turns the row into weights.
#[cube(launch)]
fn softmax_kernel(grid: &mut [f32], bias: &Tensor<f32>, sizes: &Sizes) {
    let sentence = ABSOLUTE_POS / (sizes.heads * sizes.queries);
    if sentence < sizes.batch {
        let first = ABSOLUTE_POS * sizes.keys;
        // The remainders broadcast each axis of the bias that has length 1.
        let first_bias = sentence % bias.shape(0) * bias.stride(0)
            + ABSOLUTE_POS / sizes.queries % bias.shape(1) * bias.stride(1)
            + ABSOLUTE_POS % bias.shape(2) * bias.stride(2);
        let mut best = grid[first] + bias[first_bias];
        let mut sum = 0.0f32;
        for key in 0..sizes.keys {
            let score = grid[first + key] + bias[first_bias + key * bias.stride(3)];
            let higher = best.max(score);
            sum = sum * (best - higher).exp() + (score - higher).exp();
            best = higher;
        }
        for key in 0..sizes.keys {
            let score = grid[first + key] + bias[first_bias + key * bias.stride(3)];
            grid[first + key] = (score - best).exp() / sum;
        }
    }
}

/// Turns each row of the weights' gradient into that of the scores.
#[cube(launch)]
fn softmax_backward_kernel(gradient: &mut [f32], weights: &[f32], rows: usize, keys: usize) {
    if ABSOLUTE_POS < rows {
        let first = ABSOLUTE_POS * keys;
        let mut mean = 0.0f32;
        for place in first..first + keys {
            mean += weights[place] * gradient[place];
        }
        for place in first..first + keys {
            gradient[place] = weights[place] * (gradient[place] - mean);
        }
    }
}

#[cube(launch)]
fn mix_kernel(
    weights: &[f32],
    states: &[Four],
    mixed: &mut [Four],
    sizes: &Sizes,
    own: &Axis,
    terms: &Axis,
) {
    let token = ABSOLUTE_POS / sizes.width;
    let sentence = token / own.length;
    if sentence < sizes.batch {
        let column = ABSOLUTE_POS % sizes.width;
        let head = sentence * sizes.heads + column * sizes.heads / sizes.width;
        let first_weight = head * sizes.queries * sizes.keys + token % own.length * own.stride;
        let first_state = sentence * terms.length * sizes.width + column;
        let mut sum = Four::new(0.0f32);
        for term in 0..terms.length {
            let weight = weights[first_weight + term * terms.stride];
            sum += states[first_state + term * sizes.width] * Four::new(weight);
        }
        mixed[ABSOLUTE_POS] = sum;
    }
}
