//! Fused operations for tensors in main memory, with their gradients. Each is tested against the
//! plain Burn form that it replaces, which a GPU uses.

#[cfg(feature = "train")]
pub(crate) mod adam;
mod attention;
mod dropout;
mod float_product;
mod half_product;
mod int8_product;
mod linear;
#[cfg(feature = "train")]
mod loss;
mod norm;
mod operation;
mod simd;
#[cfg(all(test, feature = "train"))]
mod tests;

use crate::vectors;
#[cfg(feature = "train")]
pub(crate) use loss::loss;
pub(super) use {
    attention::attend,
    dropout::drop_out,
    linear::{Weights, add_low_rank, project},
    norm::normalize,
};

#[cfg(feature = "train")]
pub(crate) fn has_bfloat16() -> bool {
    half_product::kernel().is_some()
}
