//! Finds, loads, runs and saves *systems*. A system is what `--model` names: a *base* model with
//! any number of *patches*, which are small files that change it.

pub mod batch;
pub mod cache;
mod card;
mod destination;
pub mod device;
mod files;
mod folder;
mod miner;
pub mod program;
mod store;
mod system;
pub mod trial;

pub use self::{
    destination::{ensure_vacant_or_model, ensure_writable, name_of_folder},
    miner::load_miner,
    system::System,
};
