//! Text, with no Burn: translators' documents, parallel corpora, Wikipedia's biographies, generated
//! sentences and word2vec.

pub mod biographies;
pub mod corpus;
pub mod counterfactual;
#[cfg(test)]
mod damaged_files;
pub mod documents;
pub mod embeddings;
pub mod lessons;

/// Settings under which a property test tries the same cases every time.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
