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
mod gpu;
mod int8;
mod layers;
mod marian;
mod matrix;
mod padding;
mod parameters;
mod positions;
mod rehearsal;
mod shortlist;
mod stack;
mod t5;
mod tables;
mod transformer;

#[cfg(not(target_family = "wasm"))]
pub(crate) use self::bert::Bert;
pub use self::{
    cache::Cache,
    config::{Config, MAX_VOCABULARY, Truecasers, Weights},
    dropout::Dropout,
    int8::Int8Matrix,
    matrix::{LowRank, Matrix, ProductType},
    parameters::{Parameter, Role},
    rehearsal::Rehearsal,
    shortlist::Shortlist,
    transformer::Transformer,
};
