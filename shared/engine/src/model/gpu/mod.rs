//! Doctora's own kernels for a GPU, with their gradients. They keep int8 weights packed, do in one
//! dispatch what plain Burn operations do in many, and fit WebGPU's default limits: 256 units and
//! 16 KB of shared memory in a cube, 8 buffers in a kernel, and neither subgroups nor f16.
//!
//! In CubeCL's words, a *unit* is a thread, and a *cube* is a group of units that share memory.
//! CubeCL takes one of a kernel's buffers for itself.

mod attention;
mod attention_in_parts;
pub mod buffer;
mod choice;
mod few_rows;
mod linear;
mod norm;
mod packed;
mod product;
mod rows;

pub(crate) use self::{
    attention::{attend, attend_and_store},
    attention_in_parts::{attend_in_parts, weights},
    choice::Ballot,
    few_rows::{Around, has_few_rows, project_few},
    linear::{Weights, add_low_rank, project},
    norm::normalize,
    packed::Packed,
    rows::select_rows,
};
