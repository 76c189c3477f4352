//! A sheet with a header, as a spreadsheet or a web tool saved it.

use std::path::Path;

use anyhow::{Context, Result};

pub struct Table {
    /// Each with its line number, and its cells of the wanted columns. Blank rows are left out.
    pub rows: Vec<(u64, Vec<String>)>,
    /// The header's cells, wanted or not.
    pub width: usize,
}

impl Table {
    /// The header is the first row that has all `columns`, in any letter case. It shows whether tabs,
    /// commas or semicolons part the cells.
    pub fn read(path: &Path, columns: &[&str]) -> Result<Self> {
        Self::parse(&super::read_all(path)?, columns)?
            .with_context(|| format!("no row has the headings {}", columns.join(", ")))
    }

    /// `None` if there is no such header.
    pub fn parse(lines: &[String], columns: &[&str]) -> Result<Option<Self>> {
        const TITLE_ROWS: usize = 10;
        let reader = |delimiter, text| {
            csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
        };
        let mut candidates =
            lines.iter().take(TITLE_ROWS).enumerate().flat_map(|line| b"\t,;".map(|delimiter| (line, delimiter)));
        let header = candidates.find_map(|((index, line), delimiter)| {
            let cells = reader(delimiter, line.as_bytes()).into_records().next()?.ok()?;
            let place = |column: &&str| cells.iter().position(|cell| plain(cell).eq_ignore_ascii_case(column));
            Some((index + 1, delimiter, cells.len(), Option::<Vec<usize>>::from_iter(columns.iter().map(place))?))
        });
        let Some((above, delimiter, width, places)) = header else { return Ok(None) };
        // The reader would give the row after an empty line that line's number.
        let filled = lines[above..].iter().map(|line| if line.is_empty() { " " } else { line.as_str() });
        let (body, mut rows) = (Vec::from_iter(filled).join("\n"), Vec::new());
        for record in reader(delimiter, body.as_bytes()).into_records() {
            let record = record?;
            let cells = Vec::from_iter(places.iter().map(|&place| plain(record.get(place).unwrap_or_default())));
            if cells.iter().any(|cell| !cell.is_empty()) {
                rows.push((above as u64 + record.position().map_or(0, csv::Position::line), cells));
            }
        }
        Ok(Some(Self { rows, width }))
    }
}

fn plain(cell: &str) -> String {
    Vec::from_iter(cell.split_whitespace()).join(" ")
}
