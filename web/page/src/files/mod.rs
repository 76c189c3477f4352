//! Files that come from the visitor's device, or go to it.

pub mod caches;
pub mod export;
pub mod import;
pub mod offline;
pub mod shelf;
