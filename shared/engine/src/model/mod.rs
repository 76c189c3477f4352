//! One encoder-decoder Transformer. An architecture is a way of filling in its parts from named
//! weights, as `t5` and `marian` do; the forward pass knows nothing of those names.

mod attention;
#[cfg(not(target_family = "wasm"))]
mod bert;
mod cache;
mod checkpoint;
mod config;
#[cfg(feature = "cpu")]
pub mod cpu;
mod dropout;
#[cfg(feature = "gpu")]
mod fused;
#[cfg(feature = "gpu")]
pub mod gpu;
mod layers;
mod marian;
mod matrix;
mod padding;
mod parameters;
mod positions;
#[cfg(feature = "autodiff")]
mod recording;
mod shortlist;
mod stack;
mod t5;
mod tables;
mod transformer;

#[cfg(not(target_family = "wasm"))]
pub(crate) use self::bert::Bert;
#[cfg(feature = "gpu")]
pub(crate) use self::gpu::Ballot;
pub use self::{
    cache::Cache,
    config::{Config, MAX_VOCABULARY, Truecasers, Weights},
    dropout::Dropout,
    matrix::{LowRank, Matrix, ProductType},
    parameters::{Parameter, Role},
    shortlist::Shortlist,
    transformer::Transformer,
};
