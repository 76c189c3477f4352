//! Reads a test set in WinoMT's format. Each row has a gender, the index of the word that names the
//! person of that gender, the sentence, and the person's noun:
//!
//! `female,1,The cook ate her soup.,cook`

use std::ops::Range;

use super::{Gender, Row};
use crate::{
    gender::mentions,
    table::{BadQuote, Table},
};

/// A row has a gender, a word index, a sentence and a person.
const COLUMNS: usize = 4;
const SENTENCE_COLUMN: usize = 2;

/// A line of a test set that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct ParseError {
    line: usize,
    cause: String,
}

impl From<BadQuote> for ParseError {
    fn from(error: BadQuote) -> Self {
        Self {
            line: error.line,
            cause: "a quotation mark is out of place or never closed".into(),
        }
    }
}

/// Reads lines of gender, word index, sentence and person, separated by tabs, commas or semicolons.
/// Blank lines, a title and a header are skipped.
pub fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Vec<Row>, ParseError> {
    let lines = lines
        .into_iter()
        .map(|line| Ok::<_, ParseError>(line.to_owned()));
    let is_csv = true;
    let mut table = Table::new(lines, is_csv)?;
    let delimiter = table.delimiter();
    // What the table takes for a title may be a damaged row, so it is read with the others.
    let mut records = std::mem::take(&mut table.titles);
    for record in table {
        records.push(record?);
    }

    let mut rows = Vec::new();
    for (index, record) in records.iter().enumerate() {
        let columns = columns_of(&record.cells, delimiter);
        let is_last = index + 1 == records.len();
        if rows.is_empty() && is_heading(&columns, is_last) {
            continue;
        }
        let row = parse_row(&columns).map_err(|cause| ParseError {
            line: record.line,
            cause,
        })?;
        rows.push(row);
    }
    Ok(rows)
}

/// Whether a line is meant as a row of a test set, and not as a sentence.
pub fn is_row(line: &str) -> bool {
    let mut cells = line.split(['\t', ',', ';']);
    let gender = cells.next().unwrap_or_default().trim_matches([' ', '"']);
    let word_index = cells.next().unwrap_or_default().trim_matches([' ', '"']);
    let has_all_tabs = line.matches('\t').count() + 1 >= COLUMNS;
    (is_gender(gender) || has_all_tabs) && is_word_index(word_index.trim_end_matches(".0"))
}

/// The cells of a line, trimmed, with no empty ones at the end and with the sentence in one piece.
fn columns_of(cells: &[String], delimiter: char) -> Vec<String> {
    let mut columns = Vec::new();
    for (index, cell) in cells.iter().enumerate() {
        let mut cell = cell.trim();
        // A file that is quoted only in part may still have quotes around the gender and the index.
        if index < SENTENCE_COLUMN {
            cell = cell.trim_matches('"');
        }
        columns.push(cell.to_owned());
    }
    while columns.last().is_some_and(String::is_empty) {
        columns.pop();
    }
    // Only the sentence can hold a comma or a semicolon, so surplus cells are pieces of a sentence
    // that had no quotes.
    if columns.len() > COLUMNS && delimiter != '\t' {
        let pieces = SENTENCE_COLUMN..columns.len() - 1;
        let sentence = cells[pieces.clone()].join(&delimiter.to_string());
        columns.splice(pieces, [sentence.trim().to_owned()]);
    }
    columns
}

/// Whether a line that comes before all rows is a title or a header.
fn is_heading(columns: &[String], is_last_line: bool) -> bool {
    match columns {
        [] => false,
        // A first row that lost its tabs is no title.
        [title] => !is_last_line && !starts_with_gender(title),
        [gender, word_index, ..] => !is_gender(gender) && !is_word_index(word_index),
    }
}

fn starts_with_gender(line: &str) -> bool {
    let first_word = line
        .split(|letter: char| !letter.is_alphabetic())
        .find(|word| !word.is_empty());
    first_word.is_some_and(is_gender)
}

fn is_gender(text: &str) -> bool {
    text.parse::<Gender>().is_ok()
}

fn is_word_index(text: &str) -> bool {
    text.parse::<usize>().is_ok()
}

fn parse_row(columns: &[String]) -> Result<Row, String> {
    let [gender, word_index, sentence, person] = columns else {
        return Err(format!(
            "expected gender, word index, sentence and person, but found {} columns",
            columns.len()
        ));
    };
    let gender = gender
        .parse()
        .map_err(|_| format!("the gender is {gender:?}, not male, female or neutral"))?;
    // A table library may have saved whole numbers with a decimal point.
    let word_index = word_index
        .trim_end_matches(".0")
        .parse()
        .map_err(|_| format!("the word index {word_index:?} is not a number"))?;
    let noun = without_article(person);
    let referent = nearest_mention(sentence, noun, word_index)
        .ok_or_else(|| format!("the sentence does not mention {noun:?}"))?;
    Ok(Row {
        gender,
        sentence: sentence.clone(),
        referent,
        stereotype: None,
    })
}

/// The 2019 edition of WinoMT gives the person with an article.
fn without_article(person: &str) -> &str {
    match person.split_once(' ') {
        Some((first, noun)) if matches!(first.to_lowercase().as_str(), "the" | "a" | "an") => noun,
        _ => person,
    }
}

/// The byte range of the mention of `noun` that is nearest to `word_index`. The index is not taken
/// as exact, since in WinoMT itself it may point at the person's article.
fn nearest_mention(sentence: &str, noun: &str, word_index: usize) -> Option<Range<usize>> {
    mentions(sentence, noun).min_by_key(|span| {
        let words_before = sentence[..span.start].split_whitespace().count();
        words_before.abs_diff(word_index)
    })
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
        assert_eq!(rows.len(), 1);
        assert_eq!(rows[0].gender, Gender::Female);
        assert_eq!(rows[0].referent, 31..35);
    }

    #[test]
    fn a_spreadsheets_copy_gives_the_same_rows() {
        let sentence = "The cook ate; she was hungry.";
        let plain = "female\t1\tThe cook ate; she was hungry.\tcook";
        let expected = parse([plain]).unwrap();

        let saved = format!("Female;1;\"{sentence}\";cook");
        let with_headings = ["My test;;;", ";;;", "gender;index;sentence;person", &saved];
        assert_eq!(parse(with_headings).unwrap(), expected);
        let with_commas = format!("female,1,{sentence},cook");
        assert_eq!(parse([with_commas.as_str()]).unwrap(), expected);
        let with_semicolons = format!("female;1;{sentence};cook");
        assert_eq!(parse([with_semicolons.as_str()]).unwrap(), expected);

        assert_eq!(
            [plain, &saved, sentence, "One; two; three; four."].map(is_row),
            [true, true, false, false]
        );
        assert!(
            parse(["male 1 The cook ate. cook", plain]).is_err(),
            "a damaged row is no title"
        );
        assert!(parse(["A sentence.", "Another sentence."]).is_err());
    }

    #[test]
    fn a_bad_row_is_named_with_its_cause() {
        for (line, cause) in [
            ("male 1 The cook ate. cook", "found 1 columns"),
            ("man\t1\tThe cook ate.\tcook", "\"man\""),
            ("male\tone\tThe cook ate.\tcook", "not a number"),
            ("male\t1\tThe cook ate.\tpilot", "does not mention"),
        ] {
            let error = parse(["", line]).unwrap_err().to_string();
            assert!(
                error.starts_with("line 2: ") && error.contains(cause),
                "{error}"
            );
        }
    }
}
