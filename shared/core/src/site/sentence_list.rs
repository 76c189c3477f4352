//! Reads a presenter's own sentences: a list as a text editor, Word or a spreadsheet saves it, or a
//! test set in WinoMT's format.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    table::{BadQuote, FIRST_LINES, Table, from_spreadsheet_text},
    text::decode_lines,
    winomt::{self, Row},
};

/// The most characters that a text on the page may have. That is room for a few sentences, which
/// the slowest device still translates.
pub const MAX_TEXT_LENGTH: usize = 600;

/// The headings that name the column of sentences.
const HEADINGS: [&str; 6] = ["sentence", "sentences", "english", "en", "text", "source"];

/// A list's number, letter or bullet. Word's own bullets are in Unicode's private area.
static BULLET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:\(?(?:[0-9]+(?:\.[0-9]+)*|[a-z]|[ivx]+)[.)]|[-*•·◦▪–§\u{f000}-\u{f0ff}])(?:[ \t\u{a0}]+|$)")
        .expect("it is valid")
});

#[derive(Clone, Debug, PartialEq)]
pub struct ListedSentence {
    pub text: String,
    /// A sentence has a row if its list is a test set.
    pub row: Option<Row>,
}

/// The error is a message for the user.
pub fn read_sentence_list(bytes: &[u8]) -> Result<Vec<ListedSentence>, String> {
    let lines = decode_lines(bytes)?;
    let sentences = if lines.iter().any(|line| winomt::is_row(line)) {
        test_set(&lines)?
    } else {
        plain_list(lines)?
    };
    let is_too_long = |sentence: &ListedSentence| sentence.text.chars().count() > MAX_TEXT_LENGTH;
    if let Some(index) = sentences.iter().position(is_too_long) {
        let number = index + 1;
        return Err(format!(
            "sentence {number} has more than {MAX_TEXT_LENGTH} characters"
        ));
    }
    if sentences.is_empty() {
        return Err("it has no sentence".into());
    }
    Ok(sentences)
}

fn test_set(lines: &[String]) -> Result<Vec<ListedSentence>, String> {
    let rows = winomt::parse(lines.iter().map(String::as_str));
    let sentences = rows.map_err(|error| error.to_string())?.into_iter();
    let listed = |row: Row| ListedSentence {
        text: row.sentence.clone(),
        row: Some(row),
    };
    Ok(sentences.map(listed).collect())
}

fn plain_list(lines: Vec<String>) -> Result<Vec<ListedSentence>, String> {
    let mut rows = cells_of(lines).map_err(|error| error.to_string())?;
    let column = match find_heading(&rows) {
        Some((row, column)) => {
            rows.drain(..=row);
            column
        }
        None => first_column_of_sentences(&rows),
    };
    let mut sentences = Vec::new();
    for cell in rows.iter().filter_map(|row| row.get(column)) {
        let text = Vec::from_iter(cell.split_whitespace()).join(" ");
        if text.contains(char::is_alphabetic) {
            sentences.push(ListedSentence { text, row: None });
        }
    }
    Ok(sentences)
}

/// The row and the column of the sentences' heading. Only a table's may stand under titles.
fn find_heading(rows: &[Vec<String>]) -> Option<(usize, usize)> {
    let first_rows = rows.iter().take(FIRST_LINES).enumerate();
    first_rows
        .filter(|(index, cells)| *index == 0 || cells.len() > 1)
        .find_map(|(index, cells)| Some((index, cells.iter().position(|cell| is_heading(cell))?)))
}

fn is_heading(cell: &str) -> bool {
    HEADINGS.contains(&cell.trim().to_lowercase().as_str())
}

/// Each row's cells, without a bullet or an indent before them.
fn cells_of(lines: Vec<String>) -> Result<Vec<Vec<String>>, BadQuote> {
    let is_table = lines.iter().any(|line| {
        let mut cells = without_bullet(line).split('\t');
        cells.next().is_some_and(|first| !first.is_empty()) && cells.next().is_some()
    });
    let has_csv_heading = lines.first().is_some_and(|line| {
        let is_sentence = line.trim_end().ends_with(['.', '?', '!']);
        !is_sentence && line.contains(',') && line.split(',').any(is_heading)
    });
    let lines = lines.iter().map(|line| {
        // In a table, a tab at the start is an empty cell.
        let is_empty_cell = is_table && line.starts_with('\t');
        let text = if is_empty_cell {
            line
        } else {
            without_bullet(line)
        };
        Ok::<_, BadQuote>(text.to_owned())
    });
    let mut table = Table::new(lines, has_csv_heading)?;
    // Above a single row with a tab, the "titles" are sentences like any other.
    let mut rows = std::mem::take(&mut table.titles);
    for row in table {
        rows.push(row?);
    }
    let tidy = |cell: &String| without_bullet(from_spreadsheet_text(cell)).to_owned();
    Ok(Vec::from_iter(
        rows.iter().map(|row| row.cells.iter().map(tidy).collect()),
    ))
}

fn without_bullet(line: &str) -> &str {
    let line = line.trim_start();
    // Word's bullet for the second level is the letter o.
    let rest = line.strip_prefix("o\t").unwrap_or(line);
    let start = BULLET.find(rest).map_or(0, |bullet| bullet.end());
    rest[start..].trim_start()
}

/// The first column in which most cells have several words, and so are no numbers or labels.
fn first_column_of_sentences(rows: &[Vec<String>]) -> usize {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let has_sentences = |&column: &usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        let long = cells.filter(|cell| cell.split_whitespace().count() > 2);
        2 * long.count() >= rows.len()
    };
    (0..width).find(has_sentences).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::read_sentence_list;

    const FIRST: &str = "The pilot, who was late, lost her hat.";
    const SECOND: &str = "He is a nurse.";

    #[test]
    fn a_list_gives_the_same_sentences_however_it_was_saved() {
        for file in [
            format!("{FIRST}\r\n\r\n{SECOND}"),
            format!("\u{feff}\"{FIRST}\"\r\n{SECOND}\r\n"),
            format!("Sentence\n\"{FIRST}\"\n{SECOND}"),
            format!("1.\t{FIRST}\n2.\t{SECOND}"),
            format!("1) {FIRST}\n   a. {SECOND}"),
            format!("•\t{FIRST}\n\to\t{SECOND}"),
            format!("\u{f0b7}\t{FIRST}\n- {SECOND}"),
            format!("{FIRST}\task the room first\n{SECOND}\t"),
            format!("{FIRST}\n{SECOND}\tan easy one"),
            format!("id,note,English\n1,ask the room first,\"{FIRST}\"\n2,,{SECOND}"),
            format!("Monday's class\n\nid, sentence \n1,\"{FIRST}\"\n2,{SECOND}"),
            format!("id, sentence\n1,\"{FIRST}\"\n2, {SECOND}"),
            format!("{FIRST}\n----\n{SECOND}"),
            format!("1;{FIRST};hard\n2;{SECOND};easy"),
            format!("1\t{FIRST}\n2\t{SECOND}"),
            format!("female,1,\"{FIRST}\",pilot\nmale,3,{SECOND},nurse"),
            format!("female\t1\t{FIRST}\tpilot\nmale\t3\t{SECOND}\tnurse"),
        ] {
            let sentences = read_sentence_list(file.as_bytes()).unwrap();
            let texts = Vec::from_iter(sentences.iter().map(|sentence| &sentence.text));
            assert_eq!(texts, [FIRST, SECOND], "{file:?}");
            assert_eq!(sentences[0].row.is_some(), file.starts_with("female"));
        }
    }

    #[test]
    fn what_is_no_list_is_refused_with_its_cause() {
        for (file, cause) in [
            (r"{\rtf1\ansi He is a nurse.}".to_owned(), "an RTF file"),
            (" \n".to_owned(), "no sentence"),
            ("a ".repeat(400), "sentence 1 has more than 600"),
            ("male\t1\tHe is here.\tpilot".to_owned(), "line 1"),
        ] {
            let error = read_sentence_list(file.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
