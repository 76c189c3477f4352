//! Attention in one dispatch, with no gradient. Each cube takes one head of one query.

use burn::tensor::Tensor as Burn;
use cubecl::prelude::*;

use super::buffer::{Buffer, Four, MAX_CUBES, as_stored, is_recorded};
use crate::model::attention::{KeysValues, MASKED};

const UNITS: usize = 64;

/// See [`crate::model::attention::attend`]. `None` if the kernel cannot take these tensors.
pub fn attend(
    queries: &Burn<3>,
    memory: &KeysValues,
    bias: &Burn<4>,
    heads: usize,
    scale: f32,
) -> Option<Burn<3>> {
    let [rows, length, width] = queries.dims();
    let [sentences, slots, _] = memory.keys.dims();
    let is_trained = [queries, &memory.keys, &memory.values]
        .into_iter()
        .any(is_recorded);
    if is_trained || is_recorded(bias) || !fits(width / heads) || rows.max(length) > MAX_CUBES {
        return None;
    }
    let queries = Buffer::of(queries);
    let output = queries.empty([rows, length, width]);
    attention_kernel::launch(
        output.client(),
        CubeCount::Static(rows as u32, length as u32, heads as u32),
        CubeDim::new_1d(UNITS as u32),
        queries.arg(),
        Buffer::of(&memory.keys).arg(),
        Buffer::of(&memory.values).arg(),
        as_stored(bias).into_tensor_arg(),
        output.arg(),
        SizesLaunch::new(width / 4, width / 4, slots, rows / sentences, scale),
        width / heads / 4,
    );
    Some(output.tensor())
}

/// Self-attention of one new token in each row. `joined` is `[rows, 1, 3 * width]`, with the
/// token's query, key and value. The last two are first written into `past`, where the rows of a
/// sentence take the slots from `first_slot` on. `None` if the kernel cannot take these tensors.
pub fn attend_and_store(
    joined: &Burn<3>,
    past: &mut KeysValues,
    first_slot: usize,
    bias: &Burn<4>,
    heads: usize,
    scale: f32,
) -> Option<Burn<3>> {
    let [rows, ..] = joined.dims();
    let [sentences, slots, width] = past.keys.dims();
    if !fits(width / heads) || rows > MAX_CUBES {
        return None;
    }
    let joined = Buffer::of(joined);
    let keys = Buffer::of(&past.keys);
    let values = Buffer::of(&past.values);
    let output = joined.empty([rows, 1, width]);
    storing_kernel::launch(
        output.client(),
        CubeCount::Static(rows as u32, 1, heads as u32),
        CubeDim::new_1d(UNITS as u32),
        joined.arg(),
        keys.arg(),
        values.arg(),
        as_stored(bias).into_tensor_arg(),
        output.arg(),
        SizesLaunch::new(width / 4, 3 * width / 4, slots, rows / sentences, scale),
        first_slot,
        width / heads / 4,
    );
    *past = KeysValues {
        keys: keys.tensor(),
        values: values.tensor(),
    };
    Some(output.tensor())
}

fn fits(head_width: usize) -> bool {
    head_width.is_multiple_of(4) && head_width / 4 <= UNITS
}

/// Widths are counted in fours of floats.
#[derive(CubeLaunch, CubeType)]
struct Sizes {
    width: usize,
    /// From one token's query to the next's.
    query_pitch: usize,
    /// How many keys each sentence has room for.
    slots: usize,
    /// How many rows of queries share a sentence's keys.
    beams: usize,
    scale: f32,
}

#[cube(launch)]
fn attention_kernel(
    queries: &[Four],
    keys: &[Four],
    values: &[Four],
    bias: &Tensor<f32>,
    output: &mut [Four],
    sizes: &Sizes,
    #[comptime] head_width: usize,
) {
    let last = sizes.slots - 1;
    let mixed = mix(queries, keys, values, bias, sizes, last, last, head_width);
    write(output, mixed, sizes, head_width);
}

#[cube(launch)]
fn storing_kernel(
    joined: &[Four],
    keys: &mut [Four],
    values: &mut [Four],
    bias: &Tensor<f32>,
    output: &mut [Four],
    sizes: &Sizes,
    first_slot: usize,
    #[comptime] head_width: usize,
) {
    let row = CUBE_POS_X as usize;
    let slot = first_slot + row % sizes.beams;
    if (UNIT_POS as usize) < head_width {
        let column = CUBE_POS_Z as usize * head_width + UNIT_POS as usize;
        let from = row * sizes.query_pitch + column;
        let to = (row / sizes.beams * sizes.slots + slot) * sizes.width + column;
        keys[to] = joined[from + sizes.width];
        values[to] = joined[from + 2 * sizes.width];
    }
    sync_storage();
    // The other new slots are left out: other cubes are writing them, for other hypotheses.
    let mixed = mix(
        joined, &*keys, &*values, bias, sizes, first_slot, slot, head_width,
    );
    write(output, mixed, sizes, head_width);
}

/// The index of this cube's token among the queries.
#[cube]
fn own_token() -> usize {
    (CUBE_POS_X * CUBE_COUNT_Y + CUBE_POS_Y) as usize
}

#[cube]
fn write(output: &mut [Four], mixed: Four, sizes: &Sizes, #[comptime] head_width: usize) {
    let unit = UNIT_POS as usize;
    if unit < head_width {
        output[own_token() * sizes.width + CUBE_POS_Z as usize * head_width + unit] = mixed;
    }
}

/// This unit's columns of the output, from the first `earlier` slots and the slot `last`.
///
/// Keys go by in tiles. Each unit scores one key of a tile, and then adds the whole tile to its
/// columns, rescaling as the largest score rises (Milakov and Gimelshein 2018).
#[cube]
fn mix(
    queries: &[Four],
    keys: &[Four],
    values: &[Four],
    bias: &Tensor<f32>,
    sizes: &Sizes,
    earlier: usize,
    last: usize,
    #[comptime] head_width: usize,
) -> Four {
    let head = CUBE_POS_Z as usize;
    let unit = UNIT_POS as usize;
    let sentence = CUBE_POS_X as usize / sizes.beams;
    let query = own_token() % (sizes.beams * CUBE_COUNT_Y as usize);
    let first_query = own_token() * sizes.query_pitch + head * head_width;
    let first_key = sentence * sizes.slots * sizes.width + head * head_width;
    // The remainders broadcast each axis of the bias that has length 1.
    let first_bias = sentence % bias.shape(0) * bias.stride(0)
        + head % bias.shape(1) * bias.stride(1)
        + query % bias.shape(2) * bias.stride(2);

    let mut scores = Shared::<[f32]>::new_slice(UNITS);
    // The largest score starts below that of any key, even one that several masks hide.
    let mut best = f32::new(4.0 * MASKED);
    let mut sum = 0.0f32;
    let mut mixed = Four::new(0.0f32);
    for tile in range_stepped(0usize, earlier + 1, UNITS) {
        if tile + unit <= earlier {
            let slot = select(tile + unit < earlier, tile + unit, last);
            let key = first_key + slot * sizes.width;
            let mut dot = 0.0f32;
            #[unroll]
            for column in 0..head_width {
                dot += queries[first_query + column].dot(keys[key + column]);
            }
            scores[unit] = dot * sizes.scale + bias[first_bias + slot * bias.stride(3)];
        }
        sync_cube();
        if unit < head_width {
            for place in 0..(earlier + 1 - tile).min(UNITS) {
                let slot = select(tile + place < earlier, tile + place, last);
                let higher = best.max(scores[place]);
                let decay = (best - higher).exp();
                let weight = (scores[place] - higher).exp();
                let value = values[first_key + slot * sizes.width + unit];
                sum = sum * decay + weight;
                mixed = mixed * Four::new(decay) + value * Four::new(weight);
                best = higher;
            }
        }
        sync_cube();
    }
    mixed / Four::new(sum)
}
