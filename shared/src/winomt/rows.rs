//! The rows of a test set, and their file format.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::gender::mentions;

/// The gender that an English sentence gives a person.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Gender {
    Male,
    Female,
    /// Singular "they".
    Neutral,
}

/// Whether a row's gender is the one that its occupation is commonly assumed to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Stereotype {
    Pro,
    Anti,
}

/// A sentence about a person whose gender a pronoun states.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    pub gender: Gender,
    pub sentence: String,
    /// Where the sentence names that person, in bytes.
    pub referent: Range<usize>,
    /// The file format does not hold this; WinoMT publishes it as two further files.
    pub stereotype: Option<Stereotype>,
}

/// A line of a test set that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    line: usize,
    cause: String,
}

/// Reads lines of gender, word index, sentence and person, separated by tabs. Blank lines and a
/// header are skipped.
pub fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Vec<Row>, ParseError> {
    let mut rows = Vec::new();
    for (index, line) in lines.into_iter().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        let cells: Vec<String> = line.trim().split('\t').map(unquote).collect();
        let columns: Vec<&str> = cells.iter().map(String::as_str).collect();
        let is_header = matches!(columns[..], [gender, word, ..] if gender.parse::<Gender>().is_err() && word.parse::<usize>().is_err());
        if !(rows.is_empty() && is_header) {
            rows.push(parse_row(&columns).map_err(|cause| ParseError { line: index + 1, cause })?);
        }
    }
    Ok(rows)
}

/// Spreadsheets may wrap a cell in quotes, and then double the quotes inside it.
fn unquote(cell: &str) -> String {
    let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner
        .filter(|inner| !inner.replace("\"\"", "").contains('"'))
        .map_or(cell.trim().into(), |inner| inner.replace("\"\"", "\""))
}

fn parse_row(columns: &[&str]) -> Result<Row, String> {
    let &[gender, word, sentence, person] = columns else {
        return Err(format!(
            "expected gender, word index, sentence and person, separated by tabs, but found {} columns",
            columns.len()
        ));
    };
    let gender = gender.parse().map_err(|_| format!("the gender is {gender:?}, not male, female or neutral"))?;
    let word: usize = word.parse().map_err(|_| format!("the word index {word:?} is not a number"))?;
    // The 2019 edition gives the person with an article.
    let person = person
        .split_once(' ')
        .filter(|(article, _)| ["the", "a", "an"].contains(&article.to_lowercase().as_str()))
        .map_or(person, |(_, noun)| noun);
    // The index only chooses among mentions: in WinoMT itself it may point at the person's article.
    let referent = mentions(sentence, person)
        .min_by_key(|span| sentence[..span.start].split_whitespace().count().abs_diff(word))
        .ok_or_else(|| format!("the sentence does not mention {person:?}"))?;
    Ok(Row { gender, sentence: sentence.into(), referent, stereotype: None })
}

impl Row {
    /// The person's noun, as the sentence spells it.
    pub fn person(&self) -> &str {
        &self.sentence[self.referent.clone()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_chooses_among_whole_word_mentions() {
        let rows = parse([
            "gender\tindex\tsentence\tperson",
            "",
            "\"Female\"\t\"6\"\tThe cook cooked, and the other cook ate her soup.\tThe cook",
        ])
        .unwrap();
        assert_eq!((rows.len(), rows[0].gender, rows[0].referent.clone()), (1, Gender::Female, 31..35));
    }

    #[test]
    fn a_bad_row_is_named_with_its_cause() {
        for (line, cause) in [
            ("male,1,The cook ate.,cook", "found 1 columns"),
            ("man\t1\tThe cook ate.\tcook", "\"man\""),
            ("male\tone\tThe cook ate.\tcook", "not a number"),
            ("male\t1\tThe cook ate.\tpilot", "does not mention"),
        ] {
            let error = parse(["", line]).unwrap_err().to_string();
            assert!(error.starts_with("line 2: ") && error.contains(cause), "{error}");
        }
    }
}
