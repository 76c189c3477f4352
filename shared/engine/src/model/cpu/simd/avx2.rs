//! Eight pairs at a time, on x86.

use std::arch::x86_64::*;

use super::{Block, Lanes, Rounded, Weight};

/// Made only by `multiply`, which needs AVX2.
#[derive(Clone, Copy)]
struct Avx2;

#[target_feature(enable = "avx2")]
pub fn multiply(inputs: &Rounded, block: Block<impl Weight>) {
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
    fn load(self, weights: &[[i16; 2]; 8]) -> __m256i {
        bytemuck::cast(*weights)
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
