//! Fused operations for tensors in main memory, with their gradients. Each is tested against the
//! plain Burn form that it replaces.

mod attention;
mod dropout;
mod float_product;
mod int16_product;
mod int8;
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
    int8::Int8Matrix,
    linear::{Weights, add_low_rank, project},
    norm::normalize,
};
