//! Sixteen pairs at a time, on x86.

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
