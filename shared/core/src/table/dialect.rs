//! Tells from a file's lines which delimiter separates its cells, and whether they are quoted.

use super::{
    FIRST_LINES,
    records::{Record, parse},
};

/// Whether the quotation marks in tab-separated `records` are a spreadsheet's, and not part of the
/// text. A spreadsheet quotes every cell, or else only those that need it.
pub fn is_export(mut records: Vec<Record>, is_whole_file: bool) -> bool {
    if !is_whole_file {
        records.pop_if(|last| may_be_cut_short(last));
    }
    let mut fully_quoted_rows = 0;
    let mut has_needless_quotes = false;
    for record in &records {
        let Some(quoted) = &record.quoted else {
            return false;
        };
        for (cell, &is_quoted) in record.cells.iter().zip(quoted) {
            let has_bare_mark = cell.contains('"') && !is_quoted;
            // A quotation mark that opens one line and another that ends a later line would make
            // one cell of whole rows.
            let encloses_rows = cell.contains('\t') && cell.contains('\n');
            if has_bare_mark || encloses_rows {
                return false;
            }
            has_needless_quotes |= is_quoted && !cell.contains([',', ';', '"', '\n', '\t']);
        }
        // A row counts as fully quoted if two of its cells are quoted, or its only cell is.
        let quoted_cells = quoted.iter().filter(|&&is_quoted| is_quoted).count();
        if quoted_cells > 1 || quoted[..] == [true] {
            fully_quoted_rows += 1;
        }
    }
    let rows = records.iter().filter(|record| !record.is_blank()).count();
    !has_needless_quotes || 2 * fully_quoted_rows > rows
}

/// Whether the quotes of a block's last record may be wrong only because the block ends inside a
/// cell.
fn may_be_cut_short(last: &Record) -> bool {
    last.quoted.is_none() && last.cells.iter().all(|cell| !cell.contains('\t'))
}

/// A tab, a comma or a semicolon; a tab if nothing fits. A delimiter has no space after it, which
/// tells it from the punctuation of a sentence. Only in a file that `is_csv` may it have one.
pub fn delimiter(lines: &[String], is_csv: bool) -> u8 {
    let first_lines = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .take(FIRST_LINES);
    let tabbed = first_lines.clone().filter(|line| line.contains('\t'));
    // In a CSV file, a tab in a few lines is part of a cell.
    let tolerated = if is_csv { first_lines.count() / 2 } else { 0 };
    if tabbed.count() > tolerated {
        return b'\t';
    }
    if let Some(delimiter) = comma_or_semicolon(lines, Spaces::Forbidden) {
        return delimiter;
    }
    if is_csv && let Some(delimiter) = comma_or_semicolon(lines, Spaces::Allowed) {
        return delimiter;
    }
    b'\t'
}

/// Whether a space may follow a delimiter.
#[derive(Clone, Copy, PartialEq)]
enum Spaces {
    Forbidden,
    Allowed,
}

/// Whichever of the two splits more rows into cells, if it splits at least half of the rows.
fn comma_or_semicolon(lines: &[String], spaces: Spaces) -> Option<u8> {
    let mut best = None;
    let mut most_parted = 0;
    for delimiter in [b',', b';'] {
        let mut records = parse(lines, delimiter, true);
        records.retain(|record| !record.is_blank());
        let parted = records
            .iter()
            .filter(|record| is_parted(record, spaces))
            .count();
        let fits = parted > 0 && 2 * parted >= records.len();
        // The semicolon wins a tie: where both fit, the commas are decimal ones.
        if fits && parted >= most_parted {
            best = Some(delimiter);
            most_parted = parted;
        }
    }
    best
}

fn is_parted(record: &Record, spaces: Spaces) -> bool {
    let mut later_cells = record.cells.iter().skip(1);
    let is_spaced = later_cells.any(|cell| cell.starts_with(' '));
    record.quoted.is_some() && record.cells.len() > 1 && (spaces == Spaces::Allowed || !is_spaced)
}
