//! Sixteen pairs at a time, on x86.

use std::arch::x86_64::*;

use super::{Block, Lanes, Rounded, Weight};

/// Made only by the two functions below, which need AVX-512, and VNNI if it is set.
#[derive(Clone, Copy)]
struct Avx512<const VNNI: bool>;

#[target_feature(enable = "avx512bw")]
pub fn multiply(inputs: &Rounded, block: Block<impl Weight>) {
    super::multiply::<_, 16, 2, 8>(Avx512::<false>, inputs, block);
}

#[target_feature(enable = "avx512bw,avx512vnni")]
pub fn multiply_with_vnni(inputs: &Rounded, block: Block<impl Weight>) {
    super::multiply::<_, 16, 2, 8>(Avx512::<true>, inputs, block);
}

impl<const VNNI: bool> Lanes<16> for Avx512<VNNI> {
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
    fn load(self, weights: &[[i16; 2]; 16]) -> __m512i {
        bytemuck::cast(*weights)
    }
    #[inline(always)]
    fn widen(self, weights: &[[i8; 2]; 16]) -> __m512i {
        // SAFETY: `self` proves AVX-512, and the unaligned load reads the array's 32 bytes.
        unsafe { _mm512_cvtepi8_epi16(_mm256_loadu_si256(weights.as_ptr().cast())) }
    }
    #[inline(always)]
    fn accumulate(self, sums: __m512i, left: __m512i, right: __m512i) -> __m512i {
        if VNNI {
            // SAFETY: `self` proves VNNI.
            unsafe { _mm512_dpwssd_epi32(sums, left, right) }
        } else {
            // SAFETY: `self` proves AVX-512.
            unsafe { _mm512_add_epi32(sums, _mm512_madd_epi16(left, right)) }
        }
    }
    #[inline(always)]
    fn store(self, sums: __m512i) -> [i32; 16] {
        bytemuck::cast(sums)
    }
}
