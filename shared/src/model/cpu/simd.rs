//! The inner loop of the int8 product, once, over each instruction set's dot product.
//! All of the crate's `unsafe` is here: SIMD loads take raw pointers, and AVX2 is detected at run time.
#![allow(unsafe_code)]

use super::int8_product::{Block, Rounded};

/// Multiplies with the best instructions of this CPU.
pub(super) fn fastest(inputs: &Rounded, block: Block) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: AVX2 was detected on the line above.
        return unsafe { avx2::multiply(inputs, block) };
    }
    #[cfg(target_feature = "simd128")]
    multiply::<_, 8>(wasm::Simd128, inputs, block);
    #[cfg(not(target_feature = "simd128"))]
    portable(inputs, block);
}

/// Plain Rust, shaped for the compiler to vectorise.
#[cfg(not(target_feature = "simd128"))]
pub(super) fn portable(inputs: &Rounded, block: Block) {
    #[derive(Clone, Copy)]
    struct Portable;

    impl Lanes<8> for Portable {
        type Words = [i16; 8];
        type Sums = [i32; 8];

        fn zero(self) -> [i32; 8] {
            [0; 8]
        }
        fn load(self, inputs: &[i16; 8]) -> [i16; 8] {
            *inputs
        }
        fn widen(self, weights: &[i8; 8]) -> [i16; 8] {
            weights.map(i16::from)
        }
        fn accumulate(self, sums: [i32; 8], left: [i16; 8], right: [i16; 8]) -> [i32; 8] {
            std::array::from_fn(|lane| sums[lane] + i32::from(left[lane]) * i32::from(right[lane]))
        }
        fn total(self, sums: [i32; 8]) -> i32 {
            sums.iter().sum()
        }
    }

    multiply(Portable, inputs, block);
}

/// Vectors of `N` 16-bit words. Holding a value of the type proves that its instructions exist.
trait Lanes<const N: usize>: Copy {
    type Words: Copy;
    type Sums: Copy;

    fn zero(self) -> Self::Sums;
    fn load(self, inputs: &[i16; N]) -> Self::Words;
    fn widen(self, weights: &[i8; N]) -> Self::Words;
    fn accumulate(self, sums: Self::Sums, left: Self::Words, right: Self::Words) -> Self::Sums;
    fn total(self, sums: Self::Sums) -> i32;
}

#[inline(always)]
fn multiply<L: Lanes<N>, const N: usize>(lanes: L, inputs: &Rounded, mut block: Block) {
    let mut first = 0;
    while first < inputs.scales.len() {
        // Four inputs by two weight rows fill sixteen registers without spilling.
        first += match inputs.scales.len() - first {
            1 => tiles::<L, N, 1, 4>(lanes, inputs, first, &mut block),
            2 => tiles::<L, N, 2, 4>(lanes, inputs, first, &mut block),
            3 => tiles::<L, N, 3, 2>(lanes, inputs, first, &mut block),
            _ => tiles::<L, N, 4, 2>(lanes, inputs, first, &mut block),
        };
    }
}

/// Multiplies `I` inputs by the whole block, `W` weight rows at a time, and returns `I`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "constant ranges unroll into registers")]
fn tiles<L: Lanes<N>, const N: usize, const I: usize, const W: usize>(
    lanes: L,
    inputs: &Rounded,
    first: usize,
    block: &mut Block,
) -> usize {
    let (stride, rows) = (block.stride, block.scales.len());
    let steps = stride / N;
    let mut input_rows: [&[[i16; N]]; I] = [&[]; I];
    for i in 0..I {
        input_rows[i] = &inputs.values[(first + i) * stride..].as_chunks().0[..steps];
    }
    for row in (0..rows).step_by(W) {
        let mut weight_rows: [&[[i8; N]]; W] = [&[]; W];
        for w in 0..W {
            // A last tile that overhangs repeats the final row, and drops its sums below.
            weight_rows[w] = &block.weights[(row + w).min(rows - 1) * stride..].as_chunks().0[..steps];
        }
        let mut sums = [[lanes.zero(); W]; I];
        for step in 0..steps {
            for w in 0..W {
                let weights = lanes.widen(&weight_rows[w][step]);
                for i in 0..I {
                    sums[i][w] = lanes.accumulate(sums[i][w], lanes.load(&input_rows[i][step]), weights);
                }
            }
        }
        for i in 0..I {
            for w in 0..W {
                if let Some(output) = block.outputs[first + i].get_mut(row + w) {
                    *output = lanes.total(sums[i][w]) as f32 * inputs.scales[first + i] * block.scales[row + w];
                }
            }
        }
    }
    I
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
        super::multiply(Avx2, inputs, block);
    }

    impl Lanes<16> for Avx2 {
        type Words = __m256i;
        type Sums = __m256i;

        #[inline(always)]
        fn zero(self) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_setzero_si256() }
        }
        #[inline(always)]
        fn load(self, inputs: &[i16; 16]) -> __m256i {
            // SAFETY: `self` proves AVX2, and the unaligned load reads the array's 32 bytes.
            unsafe { _mm256_loadu_si256(inputs.as_ptr().cast()) }
        }
        #[inline(always)]
        fn widen(self, weights: &[i8; 16]) -> __m256i {
            // SAFETY: `self` proves AVX2, and the unaligned load reads the array's 16 bytes.
            unsafe { _mm256_cvtepi8_epi16(_mm_loadu_si128(weights.as_ptr().cast())) }
        }
        #[inline(always)]
        fn accumulate(self, sums: __m256i, left: __m256i, right: __m256i) -> __m256i {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_add_epi32(sums, _mm256_madd_epi16(left, right)) }
        }
        #[inline(always)]
        fn total(self, sums: __m256i) -> i32 {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256::<1>(sums));
                let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
                _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two)))
            }
        }
    }
}

#[cfg(target_feature = "simd128")]
mod wasm {
    use std::arch::wasm32::*;

    use super::Lanes;

    #[derive(Clone, Copy)]
    pub struct Simd128;

    impl Lanes<8> for Simd128 {
        type Words = v128;
        type Sums = v128;

        #[inline(always)]
        fn zero(self) -> v128 {
            i32x4_splat(0)
        }
        #[inline(always)]
        fn load(self, inputs: &[i16; 8]) -> v128 {
            // SAFETY: the load needs no alignment, and reads the array's 16 bytes.
            unsafe { v128_load(inputs.as_ptr().cast()) }
        }
        #[inline(always)]
        fn widen(self, weights: &[i8; 8]) -> v128 {
            // SAFETY: the load needs no alignment, and reads the array's 8 bytes.
            unsafe { i16x8_load_extend_i8x8(weights.as_ptr()) }
        }
        #[inline(always)]
        fn accumulate(self, sums: v128, left: v128, right: v128) -> v128 {
            i32x4_add(sums, i32x4_dot_i16x8(left, right))
        }
        #[inline(always)]
        fn total(self, sums: v128) -> i32 {
            let two = i32x4_add(sums, i32x4_shuffle::<2, 3, 0, 1>(sums, sums));
            i32x4_extract_lane::<0>(two) + i32x4_extract_lane::<1>(two)
        }
    }
}
