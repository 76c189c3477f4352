//! The inner loop of the integer products, written once over each instruction set's dot product. It
//! needs `unsafe` because SIMD loads take raw pointers, and x86's extensions are detected at run
//! time.
//!
//! A *pair* is two neighbouring columns of one row. A *panel* is 32 weight rows, a *line* holds one
//! pair of each of them, and a *block* is a few panels. A *tile* is several input rows that are
//! multiplied together. A *sparse* input is mostly zeros, which are skipped; the rest are *dense*.
#![allow(unsafe_code)]
#![allow(
    clippy::needless_range_loop,
    reason = "constant ranges unroll into registers"
)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon;
#[cfg(not(target_feature = "simd128"))]
mod portable;
#[cfg(target_feature = "simd128")]
mod wasm;

use super::integer_product::{Block, Rounded, SparseInput};
use crate::model::cpu::int8::{Line, PANEL};

/// How many pairs are summed before the sums become floats. A 32-bit sum cannot overflow in that
/// many, since `256 · 2 · 128 · 32767 < 2³¹`. Weights of 16 bits are scaled so that no sum can.
const RUN: usize = 256;
/// How many lines ahead weights are fetched. A CPU's own prefetcher stops at the end of each page.
const AHEAD: usize = 48;

pub(super) type Kernel<W> = fn(&Rounded, Block<W>);

/// The integers that a matrix of weights is made of.
pub(super) trait Weight: Copy + Sync {
    /// Puts one pair of each of `N` weight rows in a lane of its own.
    fn load<L: Lanes<N>, const N: usize>(lanes: L, weights: &[[Self; 2]; N]) -> L::Pairs;
}

impl Weight for i8 {
    #[inline(always)]
    fn load<L: Lanes<N>, const N: usize>(lanes: L, weights: &[[i8; 2]; N]) -> L::Pairs {
        lanes.widen(weights)
    }
}

impl Weight for i16 {
    #[inline(always)]
    fn load<L: Lanes<N>, const N: usize>(lanes: L, weights: &[[i16; 2]; N]) -> L::Pairs {
        lanes.load(weights)
    }
}

/// Multiplies with the best instructions of this CPU.
pub(super) fn fastest<W: Weight>(inputs: &Rounded, block: Block<W>) {
    let kernel = kernels().next().expect("one kernel runs anywhere");
    kernel(inputs, block);
}

/// The kernels that this CPU can run, the fastest first.
pub(super) fn kernels<W: Weight>() -> impl Iterator<Item = Kernel<W>> {
    let all: [Option<Kernel<W>>; _] = [
        #[cfg(target_arch = "x86_64")]
        (is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni"))
            // SAFETY: it is offered only where both are detected.
            .then_some(|inputs, block| unsafe { avx512::multiply_with_vnni(inputs, block) }),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx512bw")
            // SAFETY: it is offered only where AVX-512 is detected.
            .then_some(|inputs, block| unsafe { avx512::multiply(inputs, block) }),
        #[cfg(target_arch = "x86_64")]
        is_x86_feature_detected!("avx2")
            // SAFETY: it is offered only where AVX2 is detected.
            .then_some(|inputs, block| unsafe { avx2::multiply(inputs, block) }),
        #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
        Some(neon::multiply),
        #[cfg(target_feature = "simd128")]
        Some(wasm::multiply),
        #[cfg(not(target_feature = "simd128"))]
        Some(portable::multiply),
    ];
    all.into_iter().flatten()
}

/// Vectors of `N` pairs of 16-bit words. Holding a value of the type proves that its instructions
/// exist.
pub(super) trait Lanes<const N: usize>: Copy {
    type Pairs: Copy;
    type Sums: Copy;

    fn zero(self) -> Self::Sums;
    /// Puts one pair of an input in every lane.
    fn repeat(self, input: &[i16; 2]) -> Self::Pairs;
    /// Puts one pair of each of `N` weight rows in a lane of its own.
    fn load(self, weights: &[[i16; 2]; N]) -> Self::Pairs;
    /// As [`Self::load`], from 8 bits.
    fn widen(self, weights: &[[i8; 2]; N]) -> Self::Pairs;
    /// Adds each lane's dot product.
    fn accumulate(self, sums: Self::Sums, left: Self::Pairs, right: Self::Pairs) -> Self::Sums;
    fn store(self, sums: Self::Sums) -> [i32; N];
}

/// Multiplies all inputs by a block. A vector has `N` lanes, and `WHOLE` vectors cover a panel's
/// rows. `TALL` is the most inputs in a tile: their sums, two vectors each, fit in the registers.
#[inline(always)]
fn multiply<L: Lanes<N>, const N: usize, const WHOLE: usize, const TALL: usize>(
    lanes: L,
    inputs: &Rounded,
    mut block: Block<impl Weight>,
) {
    // Dense inputs go in tiles that are as tall as possible, since a tile shares each load.
    let (tiles, mut rest) = inputs.dense.as_chunks::<TALL>();
    for &tile in tiles {
        dense::<L, N, TALL, 2>(lanes, inputs, tile, &mut block);
    }
    while let Some((&tile, after)) = rest.split_first_chunk() {
        dense::<L, N, 4, 2>(lanes, inputs, tile, &mut block);
        rest = after;
    }
    match *rest {
        [a] => dense::<L, N, 1, WHOLE>(lanes, inputs, [a], &mut block),
        [a, b] if WHOLE >= 4 => dense::<L, N, 2, 4>(lanes, inputs, [a, b], &mut block),
        [a, b] => dense::<L, N, 2, 2>(lanes, inputs, [a, b], &mut block),
        [a, b, c] => dense::<L, N, 3, 2>(lanes, inputs, [a, b, c], &mut block),
        _ => {}
    }
    sparse::<L, N, WHOLE>(lanes, inputs, &mut block);
}

/// Multiplies each sparse input by the whole block, a panel at a time.
#[inline(always)]
fn sparse<L: Lanes<N>, const N: usize, const WHOLE: usize>(
    lanes: L,
    inputs: &Rounded,
    block: &mut Block<impl Weight>,
) {
    for (panel, lines) in block.lines.chunks(block.pairs).enumerate() {
        for SparseInput { index, places } in &inputs.sparse {
            let values = &inputs.values[index * lines.len()..][..lines.len()];
            for run in places.chunks(RUN) {
                let mut sums = [[lanes.zero(); WHOLE]];
                for &place in run {
                    let place = place as usize;
                    // The next panel will need the same place.
                    prefetch(lines, place + lines.len());
                    step(lanes, &mut sums, &lines[place], 0, [&values[place]]);
                }
                add_sums(lanes, &sums[0], inputs, *index, panel * PANEL, block);
            }
        }
    }
}

/// Multiplies a tile of inputs by the whole block, `VECTORS` vectors of weight rows at a time.
#[inline(always)]
fn dense<L: Lanes<N>, const N: usize, const INPUTS: usize, const VECTORS: usize>(
    lanes: L,
    inputs: &Rounded,
    tile: [usize; INPUTS],
    block: &mut Block<impl Weight>,
) {
    let pairs = block.pairs;
    for (panel, panel_lines) in block.lines.chunks(pairs).enumerate() {
        for (run, lines) in panel_lines.chunks(RUN).enumerate() {
            let mut values: [&[[i16; 2]]; INPUTS] = [&[]; INPUTS];
            for input in 0..INPUTS {
                values[input] = &inputs.values[tile[input] * pairs + run * RUN..][..lines.len()];
            }
            for part in 0..PANEL / (VECTORS * N) {
                let first_row = panel * PANEL + part * VECTORS * N;
                for input in 0..INPUTS {
                    for vector in 0..VECTORS {
                        prefetch(block.outputs[tile[input]], first_row + vector * N);
                    }
                }
                let mut sums = [[lanes.zero(); VECTORS]; INPUTS];
                for place in 0..lines.len() {
                    prefetch(lines, place + AHEAD);
                    let mut column = [&[0; 2]; INPUTS];
                    for input in 0..INPUTS {
                        column[input] = &values[input][place];
                    }
                    step(lanes, &mut sums, &lines[place], part * VECTORS, column);
                }
                for input in 0..INPUTS {
                    add_sums(lanes, &sums[input], inputs, tile[input], first_row, block);
                }
            }
        }
    }
}

/// Asks for an item to be cached. `index` may be past the end.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(super) fn prefetch<T>(items: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(items.as_ptr().wrapping_add(index).cast());
    }
}

/// Adds the products of one pair of each input with `VECTORS` vectors of `line`.
#[inline(always)]
fn step<L: Lanes<N>, const N: usize, const INPUTS: usize, const VECTORS: usize>(
    lanes: L,
    sums: &mut [[L::Sums; VECTORS]; INPUTS],
    line: &Line<impl Weight>,
    first_vector: usize,
    pairs: [&[i16; 2]; INPUTS],
) {
    let vectors = &line.0.as_chunks::<N>().0[first_vector..][..VECTORS];
    for input in 0..INPUTS {
        let repeated = lanes.repeat(pairs[input]);
        for vector in 0..VECTORS {
            let weights = Weight::load(lanes, &vectors[vector]);
            sums[input][vector] = lanes.accumulate(sums[input][vector], repeated, weights);
        }
    }
}

/// Scales the sums of the block's rows from `first_row` on, and adds them to an input's outputs.
/// Padding rows have no outputs.
#[inline(always)]
fn add_sums<L: Lanes<N>, const N: usize, const VECTORS: usize>(
    lanes: L,
    sums: &[L::Sums; VECTORS],
    inputs: &Rounded,
    input: usize,
    first_row: usize,
    block: &mut Block<impl Weight>,
) {
    let mut stored = [[0; N]; VECTORS];
    for vector in 0..VECTORS {
        stored[vector] = lanes.store(sums[vector]);
    }
    let first_row = first_row.min(block.scales.len());
    let input_scale = inputs.scales[input];
    let add = |outputs: &mut [f32], row_scales: &[f32]| {
        let rows = outputs.iter_mut().zip(row_scales);
        for ((output, row_scale), &sum) in rows.zip(stored.as_flattened()) {
            *output += sum as f32 * input_scale * row_scale;
        }
    };
    let outputs = &mut block.outputs[input][first_row..];
    let row_scales = &block.scales[first_row..];
    // The usual case stands apart because a constant length vectorises.
    if row_scales.len() >= VECTORS * N {
        add(&mut outputs[..VECTORS * N], &row_scales[..VECTORS * N])
    } else {
        add(outputs, row_scales)
    }
}
