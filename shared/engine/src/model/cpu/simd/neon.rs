//! Eight pairs at a time, on Arm. NEON has no dot product of 16-bit words, so the pairs' first and
//! second words are multiplied apart.

use std::arch::aarch64::*;

use super::{Block, Lanes, Rounded, Weight};

/// The module is compiled only for targets that always have NEON.
#[derive(Clone, Copy)]
struct Neon;

pub fn multiply(inputs: &Rounded, block: Block<impl Weight>) {
    super::multiply::<_, 8, 4, 4>(Neon, inputs, block);
}

impl Lanes<8> for Neon {
    type Pairs = [int16x8_t; 2];
    type Sums = [int32x4_t; 2];

    #[inline(always)]
    fn zero(self) -> Self::Sums {
        // SAFETY: `self` proves NEON.
        [unsafe { vdupq_n_s32(0) }; 2]
    }
    #[inline(always)]
    fn repeat(self, &[first, second]: &[i16; 2]) -> Self::Pairs {
        // SAFETY: `self` proves NEON.
        unsafe { [vdupq_n_s16(first), vdupq_n_s16(second)] }
    }
    #[inline(always)]
    fn load(self, weights: &[[i16; 2]; 8]) -> Self::Pairs {
        // SAFETY: `self` proves NEON, and the load reads the array's 32 bytes.
        let int16x8x2_t(first, second) = unsafe { vld2q_s16(weights.as_ptr().cast()) };
        [first, second]
    }
    #[inline(always)]
    fn widen(self, weights: &[[i8; 2]; 8]) -> Self::Pairs {
        // SAFETY: `self` proves NEON, and the load reads the array's 16 bytes.
        unsafe {
            let int8x8x2_t(first, second) = vld2_s8(weights.as_ptr().cast());
            [vmovl_s8(first), vmovl_s8(second)]
        }
    }
    #[inline(always)]
    fn accumulate(
        self,
        [mut low, mut high]: Self::Sums,
        left: Self::Pairs,
        right: Self::Pairs,
    ) -> Self::Sums {
        for half in 0..2 {
            // SAFETY: `self` proves NEON.
            unsafe {
                low = vmlal_s16(low, vget_low_s16(left[half]), vget_low_s16(right[half]));
                high = vmlal_high_s16(high, left[half], right[half]);
            }
        }
        [low, high]
    }
    #[inline(always)]
    fn store(self, sums: Self::Sums) -> [i32; 8] {
        // SAFETY: both types are 32 bytes, and every pattern is valid in each.
        unsafe { std::mem::transmute(sums) }
    }
}
