//! Fused operations for tensors in main memory, with their gradients. Each is tested against the
//! plain Burn form that it replaces, which a GPU uses.

mod attention;
mod dropout;
mod float_product;
mod int16_product;
mod int8_product;
mod integer_product;
mod linear;
mod norm;
pub mod operation;
mod simd;
#[cfg(all(test, feature = "autodiff"))]
mod tests;

pub(super) use self::{
    attention::attend,
    dropout::drop_out,
    linear::{Weights, add_low_rank, project},
    norm::normalize,
};
