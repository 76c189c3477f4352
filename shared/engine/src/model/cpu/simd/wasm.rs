//! Four pairs at a time, in the browser.

use std::arch::wasm32::*;

use super::{Block, Lanes, Rounded, Weight};

#[derive(Clone, Copy)]
struct Simd128;

pub fn multiply(inputs: &Rounded, block: Block<impl Weight>) {
    super::multiply::<_, 4, 8, 4>(Simd128, inputs, block);
}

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
    fn load(self, weights: &[[i16; 2]; 4]) -> v128 {
        // SAFETY: the load needs no alignment, and reads the array's 16 bytes.
        unsafe { v128_load(weights.as_ptr().cast()) }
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
