//! The sentences from which the page takes its examples where WinoMT is missing.

use crate::{
    gender::swap_genders,
    winomt::{self, Row},
};

/// Model-written sentences, each followed by a copy in the other gender.
pub fn examples() -> Vec<Row> {
    let mut lines = Vec::new();
    for line in include_str!("examples.tsv").lines() {
        lines.push(line.to_owned());
        lines.push(twin_of(line));
    }
    winomt::parse(lines.iter().map(String::as_str)).expect("the examples are valid")
}

/// A line of a test set, turned into the other gender.
fn twin_of(line: &str) -> String {
    let (gender, other_columns) = line.split_once('\t').unwrap_or_default();
    let other_gender = if gender == "male" { "female" } else { "male" };
    format!("{other_gender}\t{}", swap_genders(other_columns))
}
