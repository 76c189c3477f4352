//! Documents with a unit on each line or row: tables, `source ||| translation`, and two parallel
//! files.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{
    Language,
    table::{BadQuote, FIRST_LINES, Row, Table},
};

use super::{
    Unit,
    placed::{Placed, lines},
};
use crate::corpus::Columns;

fn unit(line: usize, source: &str, translation: Placed) -> Unit {
    Unit {
        place: format!("line {line}"),
        source: source.into(),
        translation,
        ..Unit::default()
    }
}

/// Each line of one file goes with the same line of the other.
pub fn parallel_units(english: &str, text: &str) -> Result<Vec<Unit>> {
    // Blank lines at the end of a file shift nothing.
    let [sources, translations] =
        [english, text].map(|text| Vec::from_iter(lines(text.trim_end())));
    let lacks_last_translations =
        translations.len() < sources.len() && lines(text).count() >= sources.len();
    ensure!(
        sources.len() == translations.len() || lacks_last_translations,
        "it has {} lines, but the English has {}",
        translations.len(),
        sources.len()
    );
    let pairs = (1..).zip(sources.into_iter().zip(lines(text)));
    Ok(pairs
        .map(|(line, (source, translation))| {
            unit(line, &english[source], Placed::slice(text, translation))
        })
        .collect())
}

pub fn barred_units(text: &str) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for (line, span) in (1..).zip(lines(text)) {
        if text[span.clone()].trim().is_empty() {
            continue;
        }
        let Some((source, rest)) = text[span.clone()].split_once("|||") else {
            bail!("line {line}: there is no ||| between the English and its translation");
        };
        let start = span.end - rest.trim_start().len();
        units.push(unit(
            line,
            source.trim(),
            Placed::slice(text, start..span.end),
        ));
    }
    Ok(units)
}

/// The two sides are in the columns that a heading names, or else in the first two that hold text.
pub fn table_units(text: &str, is_csv: bool, language: Language) -> Result<Vec<Unit>> {
    let line_spans: Vec<Range<usize>> = lines(text).collect();
    let texts = line_spans
        .iter()
        .map(|span| Ok::<_, BadQuote>(text[span.clone()].to_owned()));
    let mut table = Table::new(texts, is_csv)?;
    let first_rows: Vec<Row> = table.preview().cloned().collect();
    let (columns, heading_line) = find_columns(&first_rows, language)?;
    let width = first_rows.first().map_or(0, |row| row.cells.len());

    let mut units = Vec::new();
    while let Some(Row { line, cells }) = table.next().transpose()? {
        if line <= heading_line {
            continue;
        }
        ensure!(
            table.is_tabbed() || cells.len() == width,
            "line {line}: it has {} cells, unlike the first row; put a sentence with a comma or semicolon in quotes",
            cells.len()
        );
        ensure!(
            cells.len() > columns.source.max(columns.target),
            "line {line}: there is no tab between the English and its translation; if the English is in another file, name it with --source"
        );
        let mut start = line_spans[line - 1].start;
        let mut translation = Placed::default();
        for cell in &cells[..=columns.target] {
            let end;
            (translation, end) = place_cell(text, start, cell, table.is_quoted());
            start = end + 1;
        }
        units.push(unit(line, &cells[columns.source], translation));
    }
    Ok(units)
}

/// The columns of the two sides, and the line of the heading, which is 0 if there is none.
pub fn find_columns(first_rows: &[Row], language: Language) -> Result<(Columns, usize)> {
    for row in first_rows.iter().take(FIRST_LINES) {
        let named = Columns::named_by(&row.cells, ["en", language.code()])
            .with_context(|| format!("line {}", row.line))?;
        if let Some(columns) = named {
            return Ok((columns, row.line));
        }
        // A title in one cell may stand above the heading, but a whole pair may not.
        if row
            .cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
            > 1
        {
            break;
        }
    }
    Ok((Columns::with_text(first_rows.iter()), 0))
}

/// The cell that starts at the byte `start`, and the byte after it.
fn place_cell(text: &str, start: usize, cell: &str, may_be_quoted: bool) -> (Placed, usize) {
    if !(may_be_quoted && text[start..].starts_with('"')) {
        let end = start + cell.len();
        return (Placed::slice(text, start..end), end);
    }
    let mut placed = Placed::default();
    let mut offset = start + 1;
    loop {
        let quote = offset
            + text[offset..]
                .find('"')
                .expect("the table has found it closed");
        placed.push(&text[offset..quote], offset..quote);
        if !text[quote..].starts_with("\"\"") {
            return (placed, quote + 1);
        }
        offset = quote + 2;
        placed.push("\"", quote..offset);
    }
}
