//! Parallel text: reading it, and making it fit to train on.

mod clean;
mod read;
mod tmx;

pub use self::{
    clean::{Cleaner, Counts, identity},
    read::read,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub source: String,
    pub target: String,
}
