//! A projection of a few tokens, with all that is around it, in one dispatch. A decoder's step for
//! one sentence is bound by the number of dispatches, not by arithmetic. There is no gradient.
//!
//! A *team* of units shares the columns of one row of the weights. The norm's factor is the same
//! for all of a token's outputs, so it is applied last, and one pass over the inputs is enough.

use burn::tensor::Tensor as Burn;
use cubecl::prelude::*;

use super::{
    buffer::{Buffer, Four, UNITS, full_cube, is_recorded},
    linear::Weights,
    packed::{integers, scale_of},
};
use crate::model::LowRank;

/// With more tokens, reading the weights again for each costs more than the dispatches save.
const MAX_TOKENS: usize = 8;
const TEAM: usize = 16;
const TEAMS: usize = UNITS / TEAM;
/// Every cube works out the thin side of the change for itself.
const MAX_RANK: usize = 64;

/// The steps before and after a projection, in their order.
#[derive(Clone, Default)]
pub struct Around {
    /// The gain and epsilon of a norm by the root mean square.
    pub norm: Option<(Burn<2>, f32)>,
    /// Multiplies the product.
    pub scale: Option<f32>,
    pub bias: Option<Burn<2>>,
    pub has_relu: bool,
    /// It is added at the end. There cannot be a norm too, as the two share a buffer.
    pub residual: Option<Burn<3>>,
}

/// Whether [`project_few`] can take these inputs.
pub fn has_few_rows<const D: usize>(inputs: &Burn<D>) -> bool {
    let columns = inputs.dims()[D - 1];
    let tokens = inputs.shape().num_elements() / columns;
    tokens <= MAX_TOKENS && columns.is_multiple_of(4) && !is_recorded(inputs)
}

/// `inputs · (weights + change)ᵀ`, with the steps `around` it. `None` if the kernel cannot do that.
pub fn project_few<const D: usize>(
    inputs: &Burn<D>,
    weights: Weights,
    changes: &[LowRank],
    around: &Around,
) -> Option<Burn<D>> {
    let change = changes.first();
    let rank = change.map_or(0, |change| change.down.dims()[0]);
    let is_trained = matches!(weights, Weights::Floats(floats) if is_recorded(floats))
        || change.is_some_and(|change| is_recorded(&change.up));
    if !has_few_rows(inputs) || is_trained || changes.len() > 1 || rank > MAX_RANK {
        return None;
    }

    let (values, [rows, columns]) = match weights {
        Weights::Floats(floats) => (Buffer::of(floats), floats.dims()),
        Weights::Packed(packed) => (packed.buffer(), packed.shape()),
    };
    let mut shape = inputs.dims();
    shape[D - 1] = rows;
    let inputs = Buffer::of(inputs);
    let output = inputs.empty(shape);
    // The kernel gets the inputs in place of whatever is absent, and makes no use of them there.
    let or_absent = |tensor: Option<&Burn<2>>| tensor.map_or(inputs.clone(), Buffer::of).arg();
    let gain = around.norm.as_ref().map(|(gain, _)| gain);
    let gain_or_residual = match &around.residual {
        Some(residual) => Buffer::of(residual).arg(),
        None => or_absent(gain),
    };
    let steps = StepsLaunch::new(
        u32::from(gain.is_some()),
        around.norm.as_ref().map_or(0.0, |&(_, epsilon)| epsilon),
        around.scale.unwrap_or(1.0),
        u32::from(around.bias.is_some()),
        u32::from(around.has_relu),
        u32::from(around.residual.is_some()),
    );
    let tokens = inputs.size() / columns;
    few_rows_kernel::launch(
        output.client(),
        CubeCount::Static(rows.div_ceil(TEAMS) as u32, tokens as u32, 1),
        full_cube(),
        inputs.arg(),
        values.arg(),
        or_absent(change.map(|change| &change.down)),
        or_absent(change.map(|change| &change.up)),
        or_absent(around.bias.as_ref()),
        gain_or_residual,
        output.arg(),
        steps,
        rows,
        columns / 4,
        rank,
        matches!(weights, Weights::Packed(_)),
    );
    Some(output.tensor())
}

/// [`Around`], for the kernel. The flags are no constants, so that all steps share one shader.
#[derive(CubeLaunch, CubeType)]
struct Steps {
    has_norm: u32,
    epsilon: f32,
    scale: f32,
    has_bias: u32,
    has_relu: u32,
    has_residual: u32,
}

/// Four floats of a buffer of words.
#[cube]
fn floats_at(values: &[u32], four: usize) -> Four {
    let mut floats = Four::new(0.0f32);
    #[unroll]
    for place in 0..4usize {
        floats.insert(place, f32::reinterpret(values[4 * four + place]));
    }
    floats
}

#[cube]
fn with_gain(inputs: Four, gain: &[u32], four: usize, steps: &Steps) -> Four {
    let mut gained = inputs;
    if steps.has_norm != 0 {
        gained *= floats_at(gain, four);
    }
    gained
}

#[cube]
fn team_sum(parts: &[f32], team: usize) -> f32 {
    let mut sum = 0.0f32;
    #[unroll]
    for member in 0..TEAM {
        sum += parts[team * TEAM + member];
    }
    sum
}

/// A token has `fours` times four inputs.
#[cube(launch)]
fn few_rows_kernel(
    inputs: &[Four],
    weights: &[u32],
    down: &[Four],
    up: &[f32],
    bias: &[f32],
    gain_or_residual: &[u32],
    output: &mut [f32],
    steps: &Steps,
    rows: usize,
    fours: usize,
    rank: usize,
    #[comptime] is_packed: bool,
) {
    let unit = UNIT_POS as usize;
    let team = unit / TEAM;
    let member = unit % TEAM;
    // A team beyond the last row does that row again, and writes nothing.
    let own_row = CUBE_POS_X as usize * TEAMS + team;
    let row = own_row.min(rows - 1);
    let token = CUBE_POS_Y as usize;

    let mut dot = 0.0f32;
    let mut square = 0.0f32;
    for four in range_stepped(member, fours, TEAM) {
        let values = inputs[token * fours + four];
        let own_weights = if is_packed {
            integers(weights[row * (fours + 1) + four])
        } else {
            floats_at(weights, row * fours + four)
        };
        dot += own_weights.dot(with_gain(values, gain_or_residual, four, steps));
        square += values.dot(values);
    }
    if is_packed {
        dot *= scale_of(weights, row, fours + 1);
    }

    let mut reduced_parts = Shared::<[f32]>::new_slice(MAX_RANK * TEAM);
    for direction in range_stepped(team, rank, TEAMS) {
        let mut part = 0.0f32;
        for four in range_stepped(member, fours, TEAM) {
            let values = with_gain(inputs[token * fours + four], gain_or_residual, four, steps);
            part += down[direction * fours + four].dot(values);
        }
        reduced_parts[direction * TEAM + member] = part;
    }
    sync_cube();
    for direction in range_stepped(member, rank, TEAM) {
        dot += up[row * rank + direction] * team_sum(&reduced_parts, direction);
    }

    let mut dots = Shared::<[f32]>::new_slice(UNITS);
    let mut squares = Shared::<[f32]>::new_slice(UNITS);
    dots[unit] = dot;
    squares[unit] = square;
    sync_cube();
    if member == 0 && own_row < rows {
        let place = token * rows + row;
        let mut value = team_sum(&dots, team) * steps.scale;
        if steps.has_norm != 0 {
            let mean_square = team_sum(&squares, team) / (4 * fours) as f32;
            value /= (mean_square + steps.epsilon).sqrt();
        }
        if steps.has_bias != 0 {
            value += bias[row];
        }
        if steps.has_relu != 0 {
            value = value.max(0.0f32);
        }
        if steps.has_residual != 0 {
            value += f32::reinterpret(gain_or_residual[place]);
        }
        output[place] = value;
    }
}
