//! The inner loop of the int8 product, once, over each instruction set's dot product.
//! It needs `unsafe` because SIMD loads take raw pointers, and x86's extensions are detected at run time.
#![allow(unsafe_code)]
#![allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]

use super::int8_product::{Block, Rounded};
use crate::model::int8::{Line, PANEL};

/// As many pairs of products as a 32-bit sum always holds.
const RUN: usize = 256;

pub(super) type Kernel = fn(&Rounded, Block);

/// Multiplies with the best instructions of this CPU.
pub(super) fn fastest(inputs: &Rounded, block: Block) {
    kernels().next().expect("one kernel runs anywhere")(inputs, block);
}

/// Those that this CPU can run, the fastest first.
pub(super) fn kernels() -> impl Iterator<Item = Kernel> {
    let all: [Option<Kernel>; _] = [
        #[cfg(target_arch = "x86_64")]
        // SAFETY: it is offered only where AVX-512 is detected.
        is_x86_feature_detected!("avx512bw").then_some(|inputs, block| unsafe { avx512::multiply(inputs, block) }),
        #[cfg(target_arch = "x86_64")]
        // SAFETY: it is offered only where AVX2 is detected.
        is_x86_feature_detected!("avx2").then_some(|inputs, block| unsafe { avx2::multiply(inputs, block) }),
        #[cfg(target_feature = "simd128")]
        Some(|inputs, block| multiply::<_, 4, 8, 4>(wasm::Simd128, inputs, block)),
        #[cfg(not(target_feature = "simd128"))]
        Some(portable),
    ];
    all.into_iter().flatten()
}

/// Plain Rust, shaped for the compiler to vectorise.
#[cfg(not(target_feature = "simd128"))]
fn portable(inputs: &Rounded, block: Block) {
    #[derive(Clone, Copy)]
    struct Portable;

    impl Lanes<4> for Portable {
        type Pairs = [[i16; 2]; 4];
        type Sums = [i32; 4];

        fn zero(self) -> [i32; 4] {
            [0; 4]
        }
        fn repeat(self, input: &[i16; 2]) -> Self::Pairs {
            [*input; 4]
        }
        fn widen(self, weights: &[[i8; 2]; 4]) -> Self::Pairs {
            weights.map(|pair| pair.map(i16::from))
        }
        fn accumulate(self, sums: [i32; 4], left: Self::Pairs, right: Self::Pairs) -> [i32; 4] {
            let product = |lane: usize, half: usize| i32::from(left[lane][half]) * i32::from(right[lane][half]);
            std::array::from_fn(|lane| sums[lane] + product(lane, 0) + product(lane, 1))
        }
        fn store(self, sums: [i32; 4]) -> [i32; 4] {
            sums
        }
    }

    multiply::<_, 4, 8, 4>(Portable, inputs, block);
}

/// Vectors of `N` pairs of 16-bit words. Holding a value of the type proves that its instructions exist.
trait Lanes<const N: usize>: Copy {
    type Pairs: Copy;
    type Sums: Copy;

    fn zero(self) -> Self::Sums;
    fn repeat(self, input: &[i16; 2]) -> Self::Pairs;
    fn widen(self, weights: &[[i8; 2]; N]) -> Self::Pairs;
    /// Adds each lane's dot product.
    fn accumulate(self, sums: Self::Sums, left: Self::Pairs, right: Self::Pairs) -> Self::Sums;
    fn store(self, sums: Self::Sums) -> [i32; N];
}

/// `WHOLE` vectors span a panel. The sums of `TALL` inputs by two vectors fit in the registers.
#[inline(always)]
fn multiply<L: Lanes<N>, const N: usize, const WHOLE: usize, const TALL: usize>(
    lanes: L,
    inputs: &Rounded,
    mut block: Block,
) {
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
    for (panel, lines) in block.lines.chunks(block.pairs).enumerate() {
        for (input, places) in &inputs.sparse {
            let values = &inputs.values[input * lines.len()..][..lines.len()];
            for run in places.chunks(RUN) {
                let mut sums = [[lanes.zero(); WHOLE]];
                for &place in run {
                    step(lanes, &mut sums, &lines[place as usize], 0, [&values[place as usize]]);
                }
                add_sums(lanes, &sums[0], inputs, *input, panel * PANEL, &mut block);
            }
        }
    }
}

/// Multiplies `I` inputs by the whole block, `V` vectors of weight rows at a time.
#[inline(always)]
fn dense<L: Lanes<N>, const N: usize, const I: usize, const V: usize>(
    lanes: L,
    inputs: &Rounded,
    tile: [usize; I],
    block: &mut Block,
) {
    let pairs = block.pairs;
    for (panel, lines) in block.lines.chunks(pairs).enumerate() {
        for (run, lines) in lines.chunks(RUN).enumerate() {
            let mut values: [&[[i16; 2]]; I] = [&[]; I];
            for i in 0..I {
                values[i] = &inputs.values[tile[i] * pairs + run * RUN..][..lines.len()];
            }
            for part in 0..PANEL / (V * N) {
                let mut sums = [[lanes.zero(); V]; I];
                for place in 0..lines.len() {
                    let mut column = [&[0; 2]; I];
                    for i in 0..I {
                        column[i] = &values[i][place];
                    }
                    step(lanes, &mut sums, &lines[place], part * V, column);
                }
                for i in 0..I {
                    add_sums(lanes, &sums[i], inputs, tile[i], panel * PANEL + part * V * N, block);
                }
            }
        }
    }
}

/// One pair of each input, times `V` vectors of `line` from the `first` on.
#[inline(always)]
fn step<L: Lanes<N>, const N: usize, const I: usize, const V: usize>(
    lanes: L,
    sums: &mut [[L::Sums; V]; I],
    line: &Line,
    first: usize,
    inputs: [&[i16; 2]; I],
) {
    let vectors = &line.0.as_chunks::<N>().0[first..][..V];
    for i in 0..I {
        let input = lanes.repeat(inputs[i]);
        for v in 0..V {
            sums[i][v] = lanes.accumulate(sums[i][v], input, lanes.widen(&vectors[v]));
        }
    }
}

/// Scales the sums of the block's rows from `row` on into an input's outputs. Padding rows have none.
#[inline(always)]
fn add_sums<L: Lanes<N>, const N: usize, const V: usize>(
    lanes: L,
    sums: &[L::Sums; V],
    inputs: &Rounded,
    input: usize,
    row: usize,
    block: &mut Block,
) {
    let mut stored = [[0; N]; V];
    for v in 0..V {
        stored[v] = lanes.store(sums[v]);
    }
    let (row, scale) = (row.min(block.scales.len()), inputs.scales[input]);
    let add = |outputs: &mut [f32], scales: &[f32]| {
        for ((output, row_scale), &sum) in outputs.iter_mut().zip(scales).zip(stored.as_flattened()) {
            *output += sum as f32 * scale * row_scale;
        }
    };
    let (outputs, scales) = (&mut block.outputs[input][row..], &block.scales[row..]);
    // The usual case stands apart because a constant length vectorises.
    if scales.len() >= V * N { add(&mut outputs[..V * N], &scales[..V * N]) } else { add(outputs, scales) }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Block, Lanes, Rounded};

    /// Made only by `multiply`, which needs AVX2.
    #[derive(Clone, Copy)]
    struct Avx2;

    #[target_feature(enable = "avx2")]
    pub fn multiply(inputs: &Rounded, block: Block) {
        super::multiply::<_, 8, 4, 5>(Avx2, inputs, block);
    }

    impl Lanes<8> for Avx2 {
        type Pairs = __m256i;
        type Sums = __m256i;

        #[inline(always)]
        fn zero(self) -> __m256i {
            bytemuck::cast([0; 8])
        }
        #[inline(always)]
        fn repeat(self, input: &[i16; 2]) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_set1_epi32(bytemuck::cast(*input)) }
        }
        #[inline(always)]
        fn widen(self, weights: &[[i8; 2]; 8]) -> __m256i {
            // SAFETY: `self` proves AVX2, and the unaligned load reads the array's 16 bytes.
            unsafe { _mm256_cvtepi8_epi16(_mm_loadu_si128(weights.as_ptr().cast())) }
        }
        #[inline(always)]
        fn accumulate(self, sums: __m256i, left: __m256i, right: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(left, right)) }
        }
        #[inline(always)]
        fn store(self, sums: __m256i) -> [i32; 8] {
            bytemuck::cast(sums)
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use super::{Block, Lanes, Rounded};

    /// Made only by `multiply`, which needs AVX-512.
    #[derive(Clone, Copy)]
    struct Avx512;

    #[target_feature(enable = "avx512bw")]
    pub fn multiply(inputs: &Rounded, block: Block) {
        super::multiply::<_, 16, 2, 8>(Avx512, inputs, block);
    }

    impl Lanes<16> for Avx512 {
        type Pairs = __m512i;
        type Sums = __m512i;

        #[inline(always)]
        fn zero(self) -> __m512i {
            bytemuck::cast([0; 16])
        }
        #[inline(always)]
        fn repeat(self, input: &[i16; 2]) -> __m512i {
            // SAFETY: `self` proves AVX-512.
            unsafe { _mm512_set1_epi32(bytemuck::cast(*input)) }
        }
        #[inline(always)]
        fn widen(self, weights: &[[i8; 2]; 16]) -> __m512i {
            // SAFETY: `self` proves AVX-512, and the unaligned load reads the array's 32 bytes.
            unsafe { _mm512_cvtepi8_epi16(_mm256_loadu_si256(weights.as_ptr().cast())) }
        }
        #[inline(always)]
        fn accumulate(self, sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
            // SAFETY: `self` proves AVX-512.
            unsafe { _mm512_add_epi32(sums, _mm512_madd_epi16(left, right)) }
        }
        #[inline(always)]
        fn store(self, sums: __m512i) -> [i32; 16] {
            bytemuck::cast(sums)
        }
    }
}

#[cfg(target_feature = "simd128")]
mod wasm {
    use std::arch::wasm32::*;

    use super::Lanes;

    #[derive(Clone, Copy)]
    pub struct Simd128;

    impl Lanes<4> for Simd128 {
        type Pairs = v128;
        type Sums = v128;

        #[inline(always)]
        fn zero(self) -> v128 {
            i32x4_splat(0)
        }
        #[inline(always)]
        fn repeat(self, input: &[i16; 2]) -> v128 {
            // SAFETY: the load needs no alignment, and reads the array's 4 bytes.
            unsafe { v128_load32_splat(input.as_ptr().cast()) }
        }
        #[inline(always)]
        fn widen(self, weights: &[[i8; 2]; 4]) -> v128 {
            // SAFETY: the load needs no alignment, and reads the array's 8 bytes.
            unsafe { i16x8_load_extend_i8x8(weights.as_ptr().cast()) }
        }
        #[inline(always)]
        fn accumulate(self, sums: v128, left: v128, right: v128) -> v128 {
            i32x4_add(sums, i32x4_dot_i16x8(left, right))
        }
        #[inline(always)]
        fn store(self, sums: v128) -> [i32; 4] {
            // SAFETY: both types are 16 bytes, and every pattern is valid in each.
            unsafe { std::mem::transmute(sums) }
        }
    }
}
