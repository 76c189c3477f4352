//! Builds and serves the site, for `cargo demo`, `doctora serve` and `doctora site` alike.
//!
//! This crate runs no model, so it compiles without Burn, the tensor library. What only a running
//! model can say is made beforehand: the [`exhibits`] (the examples' translations and the fitted
//! erasers) and a [`recording`] (translations of the WinoMT test set, for the scoreboard).

pub mod archive;
mod assets;
mod board;
mod builder;
pub mod exhibits;
mod folder;
mod modules;
mod offer;
pub mod recording;
pub mod server;
pub mod showcase;
mod sources;
mod survey;
mod tools;

pub use self::{
    builder::{write, write_for_trunk},
    offer::{Offer, Weights},
    sources::{Carried, Sources},
    tools::{Tools, run},
};

/// The models that a site offers unless it is told otherwise.
pub const DEFAULT_MODELS: [&str; 3] = ["en-es", "en-de", "en-fr"];
