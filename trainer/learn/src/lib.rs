//! Training: the losses and the optimiser in `learner`, and the way from a recipe to a model folder
//! in `training`.

pub mod device_test;
pub mod learner;
mod memory;
#[cfg(test)]
mod properties;
pub mod training;
