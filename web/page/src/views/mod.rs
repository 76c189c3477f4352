//! One module for each view.

mod check;
mod compare;
mod explore;
mod lab;
mod present;
mod tour;
mod workshop;

pub use self::{
    check::Check, compare::Compare, explore::Explore, lab::Lab, present::Present, tour::Tour,
    workshop::Workshop,
};
