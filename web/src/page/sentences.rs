//! The sentences on offer: WinoMT, or the project's own examples.

use doctora_shared::winomt::{self, Row};

/// Model-written, in WinoMT's format. The first opens the page.
pub fn examples() -> Vec<Row> {
    winomt::parse(include_str!("examples.tsv").lines()).expect("the examples are valid")
}

pub async fn load(path: &str) -> Result<Vec<Row>, String> {
    winomt::parse(super::fetch_text(path).await?.lines()).map_err(|error| error.to_string())
}

/// Whether every word of `query` starts a word of the sentence, in any letter case.
pub fn matches(row: &Row, query: &str) -> bool {
    let sentence = row.sentence.to_lowercase();
    let starts_word =
        |term| sentence.match_indices(term).any(|(at, _)| !sentence[..at].ends_with(char::is_alphanumeric));
    query.to_lowercase().split_whitespace().all(starts_word)
}
