//! Exponentials that the compiler can vectorise, with the same bits on every CPU.

use doctora_core::vectors;

/// Adding this, 1.5 · 2²³, leaves the nearest integer in a float's low bits. That vectorises where
/// `round` does not.
pub const ROUNDER: f32 = 12_582_912.0;

/// The logarithm of the sum of the exponentials.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
pub fn log_sum_exp(values: &[f32]) -> f32 {
    const CHUNK: usize = 256;
    // Flipping a negative number's magnitude bits makes floats order as integers, whose maximum
    // vectorises. Flipping them again gives the float back.
    let flip = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let largest_flipped = values.iter().fold(i32::MIN, |most, value| {
        most.max(flip(value.to_bits() as i32))
    });
    let largest = f32::from_bits(flip(largest_flipped) as u32);

    // The exponentials and their sum are separate loops, as the compiler does not vectorise one
    // loop that does both.
    let mut terms = [0.0; CHUNK];
    let mut sum = 0.0;
    for chunk in values.chunks(CHUNK) {
        for (term, value) in terms.iter_mut().zip(chunk) {
            *term = exp(value - largest);
        }
        sum += vectors::sum(&terms[..chunk.len()], |term| term);
    }
    largest + sum.ln()
}

/// `eˣ` for `x` up to 80, to about 2 parts in 10⁷. Tiny results are 0, since subnormal numbers slow
/// some CPUs a hundredfold.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // These two add up to ln 2, and the first is short enough to multiply exactly.
    const LN_2_HIGH: f32 = 0.693_359_4;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    const EXPONENT_BIAS: u32 = 127;
    const MANTISSA_BITS: u32 = 23;
    const ZERO_BELOW: f32 = -50.0;

    // With x = twos · ln 2 + r, eˣ is a power of two times eʳ, whose Taylor series is short.
    let shifted = x * std::f32::consts::LOG2_E + ROUNDER;
    let twos = shifted - ROUNDER;
    let r = x - twos * LN_2_HIGH - twos * LN_2_LOW;
    let from_fourth_term = 1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0)));
    let series = 1.0 + r * (1.0 + r * (0.5 + r * from_fourth_term));
    // The low bits of `shifted` hold `twos`. Moved into a float's exponent, they give 2 to that
    // power.
    let power = f32::from_bits(shifted.to_bits().wrapping_add(EXPONENT_BIAS) << MANTISSA_BITS);
    if x < ZERO_BELOW { 0.0 } else { series * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_exact_to_float_precision_and_keeps_nan() {
        for x in (-4999..8000).map(|hundredths| hundredths as f32 / 100.0) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 4e-7, "{x}");
        }
        assert_eq!(
            [exp(0.0), exp(-1e9), exp(f32::NEG_INFINITY)],
            [1.0, 0.0, 0.0]
        );
        assert!(exp(f32::NAN).is_nan());
        assert!((log_sum_exp(&[-1001.0, -1000.0, -1e9]) + 999.686_7).abs() < 1e-3);
    }
}
