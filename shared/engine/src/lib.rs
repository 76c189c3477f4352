//! The Transformer in Burn, its kernels, the search, and the translator. It needs a back end: the
//! feature `cpu`, `gpu` or `webgpu`.
//!
//! Other programs use it through `doctora-shared`, which has the names that stay. Fitting erasers
//! and mining block on the device and use threads, so they are for native code.

#[cfg(not(target_family = "wasm"))]
mod debias;
pub mod device;
pub mod exponential;
pub mod export;
mod inspect;
#[cfg(not(target_family = "wasm"))]
pub mod mining;
pub mod model;
pub mod reader;
mod rehearsal;
mod search;
pub mod tokenizer;
pub mod translator;
mod work;
#[cfg(not(target_family = "wasm"))]
pub mod workers;

#[cfg(not(target_family = "wasm"))]
pub use self::debias::Debiaser;
pub use self::{
    device::Device,
    export::Export,
    rehearsal::{Rehearsal, Workload},
    tokenizer::SentencePieceFiles,
    translator::{ModelFiles, Translator},
};
