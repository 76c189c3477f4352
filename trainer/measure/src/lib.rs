//! Measuring bias without running a model: checks and scores of translations, analyses of word vectors, and
//! their reports.

pub mod checking;
pub mod embeddings;
pub mod layout;
pub mod scoring;
