//! Rows of cells, from plain tab-separated text or from a spreadsheet's export.
//!
//! In plain text a quotation mark is a character like any other, and in an export it encloses a
//! cell. Commas or semicolons between the cells mean an export. With tabs, the first *block* (a
//! batch of lines that are parsed together) that has a quotation mark decides which the file is.

mod dialect;
mod records;

use std::collections::VecDeque;

use self::records::{filled, parse};

/// Lines are parsed this many at a time, or fewer if they are long.
const BLOCK_LINES: usize = 1000;
const BLOCK_BYTES: usize = 4 << 20;
/// A heading, or the first row under any titles, is among this many lines.
pub const FIRST_LINES: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The line that it starts on, from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "line {line}: a quotation mark is out of place or never closed, in a file whose cells are \
     quoted"
)]
pub struct BadQuote {
    pub line: usize,
}

/// An iterator over a file's rows, which leaves out the blank ones.
pub struct Table<Lines> {
    lines: Lines,
    has_ended: bool,
    /// Lines that have been read and not yet parsed.
    block: Vec<String>,
    /// How many lines came before them.
    parsed_lines: usize,
    rows: VecDeque<Row>,
    delimiter: u8,
    /// Whether quotation marks enclose cells. `None` while that is still undecided.
    is_quoted: Option<bool>,
    /// Lines that stand above the table, and are no part of it.
    pub titles: Vec<Row>,
}

impl<Lines: Iterator<Item = Result<String, E>>, E: From<BadQuote>> Table<Lines> {
    /// Reads the first block, and finds the delimiter and any titles. If the file `is_csv`, a comma
    /// may separate cells even with a space after it, which is otherwise taken for a sign of prose.
    pub fn new(lines: Lines, is_csv: bool) -> Result<Self, E> {
        let mut table = Self {
            lines,
            has_ended: false,
            block: Vec::new(),
            parsed_lines: 0,
            rows: VecDeque::new(),
            delimiter: b'\t',
            is_quoted: None,
            titles: Vec::new(),
        };
        table.read_block()?;
        // Excel may name the delimiter in a line of its own.
        if let Some(first) = table.block.first_mut()
            && first.starts_with("sep=")
            && first.len() == "sep=;".len()
        {
            // The line is emptied and not removed, so that the others keep their numbers.
            first.clear();
        }
        table.delimiter = dialect::delimiter(&table.block, is_csv);
        if !table.is_tabbed() {
            table.is_quoted = Some(true);
        }
        table.parse_block()?;
        table.set_titles_aside();
        Ok(table)
    }

    /// The titles are the lone cells above the first row that has several.
    fn set_titles_aside(&mut self) {
        let mut first_rows = self.rows.iter().take(FIRST_LINES);
        let Some(first_full_row) = first_rows.position(|row| filled(&row.cells) > 1) else {
            return;
        };
        // A lone cell with a delimiter after it is no title: it may be a sentence that lacks its
        // translation.
        let rows_above = self.rows.iter().take(first_full_row);
        let titles = rows_above.take_while(|row| row.cells.len() == 1).count();
        self.titles = self.rows.drain(..titles).collect();
    }

    pub fn delimiter(&self) -> char {
        self.delimiter.into()
    }

    /// Whether quotation marks enclose cells, as far as the rows read so far show.
    pub fn is_quoted(&self) -> bool {
        self.is_quoted == Some(true)
    }

    pub fn is_tabbed(&self) -> bool {
        self.delimiter == b'\t'
    }

    /// Some of the rows that come next, in which to look for a heading.
    pub fn preview(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter()
    }

    fn read_block(&mut self) -> Result<(), E> {
        let mut bytes = 0;
        for _ in 0..BLOCK_LINES {
            let Some(line) = self.lines.next().transpose()? else {
                self.has_ended = true;
                break;
            };
            bytes += line.len();
            self.block.push(line);
            if bytes > BLOCK_BYTES {
                break;
            }
        }
        Ok(())
    }

    fn parse_block(&mut self) -> Result<(), E> {
        if self.is_quoted.is_none() && self.block.iter().any(|line| line.contains('"')) {
            let as_if_quoted = parse(&self.block, self.delimiter, true);
            self.is_quoted = Some(dialect::is_export(as_if_quoted, self.has_ended));
        }
        let is_quoted = self.is_quoted == Some(true);
        let mut records = parse(&self.block, self.delimiter, is_quoted);
        // The last row may have a quoted cell that goes on in the next block, so it is held back. A
        // row that starts the block is not, or an unclosed quote would swallow the whole file.
        let may_go_on = is_quoted && !self.has_ended;
        let unfinished = records.pop_if(|last| may_go_on && last.quoted.is_none() && last.line > 0);
        for record in records {
            let line = self.parsed_lines + record.line + 1;
            if is_quoted && record.quoted.is_none() {
                return Err(BadQuote { line }.into());
            }
            if !record.is_blank() {
                let cells = record.cells.iter().map(|cell| cell.replace('\n', " "));
                self.rows.push_back(Row {
                    line,
                    cells: cells.collect(),
                });
            }
        }
        let parsed = unfinished.map_or(self.block.len(), |last| last.line);
        self.block.drain(..parsed);
        self.parsed_lines += parsed;
        Ok(())
    }
}

impl<Lines: Iterator<Item = Result<String, E>>, E: From<BadQuote>> Iterator for Table<Lines> {
    type Item = Result<Row, E>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.rows.is_empty() && !self.has_ended {
            if let Err(error) = self.read_block().and_then(|()| self.parse_block()) {
                self.has_ended = true;
                return Some(Err(error));
            }
        }
        self.rows.pop_front().map(Ok)
    }
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe before it makes it
/// text.
pub fn as_spreadsheet_text(cell: String) -> String {
    if looks_like_formula(&cell) {
        format!("'{cell}")
    } else {
        cell
    }
}

/// Undoes [`as_spreadsheet_text`].
pub fn from_spreadsheet_text(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(rest) if looks_like_formula(rest) => rest,
        _ => cell,
    }
}

fn looks_like_formula(cell: &str) -> bool {
    cell.trim_start_matches([' ', '\t', '\r', '\'', '"'])
        .starts_with(['=', '+', '-', '@'])
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

    use super::*;

    fn rows(text: &str, is_csv: bool) -> Result<Vec<Row>, BadQuote> {
        Table::new(text.lines().map(|line| Ok(line.into())), is_csv)?.collect()
    }

    fn cells(text: &str) -> Vec<Vec<String>> {
        rows(text, false)
            .unwrap()
            .into_iter()
            .map(|row| row.cells)
            .collect()
    }

    fn with_every_cell_quoted(table: &[[String; 2]], delimiter: u8) -> String {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(delimiter)
            .quote_style(csv::QuoteStyle::Always)
            .from_writer(Vec::new());
        for row in table {
            writer.write_record(row).unwrap();
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn whatever_the_csv_crate_quotes_is_read_back(
            table in vec(["[aé][a,;\" ]{0,6}", "[a,;\"]{0,6}é"], 1..6),
            delimiter in select(&b"\t,;"[..]),
        ) {
            prop_assert_eq!(cells(&with_every_cell_quoted(&table, delimiter)), table);
        }

        #[test]
        fn a_cell_is_no_formula_and_is_read_back_unchanged(cell in "['=\" a-]{0,5}") {
            let written = as_spreadsheet_text(cell.clone());
            prop_assert!(!written.trim_start_matches([' ', '"']).starts_with(['=', '-']));
            prop_assert_eq!(from_spreadsheet_text(&written), cell);
        }
    }

    #[test]
    fn plain_text_and_spreadsheets_exports_give_the_same_cells() {
        for text in [
            "\"Go\", I said\t\"Geh\"\nYes\tJa; gut\nNo\tNein",
            "My pairs\n\n\"\"\"Go\"\", I said\"\t\"\"\"Geh\"\"\"\n\t\nYes\tJa; gut\nNo\tNein",
            "sep=;\n\"\"\"Go\"\", I said\";\"\"\"Geh\"\"\"\nYes;\"Ja; gut\"\nNo;Nein",
            "\"\"\"Go\"\", I said\",\"\"\"Geh\"\"\"\nYes,Ja; gut\n,\nNo,Nein",
        ] {
            assert_eq!(
                cells(text),
                [
                    ["\"Go\", I said", "\"Geh\""],
                    ["Yes", "Ja; gut"],
                    ["No", "Nein"]
                ],
                "{text}"
            );
        }
    }

    #[test]
    fn the_punctuation_of_prose_parts_no_cells() {
        assert_eq!(
            cells("She came; he left.,Sie kam; er ging."),
            [["She came; he left.", "Sie kam; er ging."]]
        );
        assert_eq!(
            cells("Well, yes.;Nun, ja.\nIt is 1.5.;Es ist 1,5.")[1],
            ["It is 1.5.", "Es ist 1,5."]
        );
        assert_eq!(
            cells("Well, yes.\nWell; no."),
            [["Well, yes."], ["Well; no."]]
        );
        assert_eq!(
            cells("\"Go.\"\t\"Geh.\"\nYes\tJa")[0],
            ["\"Go.\"", "\"Geh.\""]
        );
        assert_eq!(cells("\"Go.\tGeh.\nStay.\tBleib.\"").len(), 2);
    }

    #[test]
    fn a_quoted_cell_may_come_late_and_span_lines() {
        for delimiter in ["\t", ","] {
            for plain_rows in [1, 998, 999, 1000, 2500] {
                let text = "a|b\n".repeat(plain_rows) + "\"c\n\nd \"\"e\"\"\"|f\ng|h";
                let rows = rows(&text.replace('|', delimiter), false).unwrap();
                assert_eq!(
                    rows[plain_rows].cells,
                    ["c   d \"e\"", "f"],
                    "{plain_rows} {delimiter:?}"
                );
                assert_eq!(
                    rows[plain_rows + 1],
                    Row {
                        line: plain_rows + 4,
                        cells: vec!["g".into(), "h".into()]
                    }
                );
            }
        }
    }

    #[test]
    fn a_misplaced_or_unclosed_quote_is_named_by_its_line() {
        let bad_line = |text: &str| rows(text, true).unwrap_err().line;
        assert_eq!(bad_line("a,b\nc,d\n\"e,f\ng,h"), 3);
        assert_eq!(bad_line("a,b\n\"Go\" I said,d\ne,f"), 2);
        let several_blocks = "a,b\nc,d\n\"e,f\n".to_owned() + &"g,h\n".repeat(3000);
        assert_eq!(bad_line(&several_blocks), 3);
    }
}
