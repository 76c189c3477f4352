//! Doctora's page, and the workers that translate for it.
#![cfg(any(feature = "page", feature = "worker"))]

mod browser;
#[cfg(feature = "page")]
pub mod page;
mod protocol;
#[cfg(feature = "worker")]
pub mod worker;
