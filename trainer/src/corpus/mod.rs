//! Parallel text: reading it, and making it fit to train on.

mod clean;
mod read;
mod tmx;
mod upstream;

pub use self::{
    clean::{Cleaner, Counts, identity},
    read::read,
    upstream::Upstream,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub source: String,
    pub target: String,
}
