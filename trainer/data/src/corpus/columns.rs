//! Pairs from a table: which of its columns hold the two sides.

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{
    Language,
    table::{Row, from_spreadsheet_text},
};
use doctora_files::input::Rows;

use super::Pair;

/// The headings that the `corpus` command writes after those of the two languages.
pub const CORPUS_COLUMNS: [&str; 3] = ["title", "gender", "score"];

/// Where a table has its two sides, counted from 0.
pub(crate) struct Columns {
    pub source: usize,
    pub target: usize,
    /// Whether the `corpus` command wrote the table. That command escapes cells that a spreadsheet
    /// would take for formulas.
    is_escaped: bool,
}

/// Gives `take` a pair for each row, from the columns that a heading names, or else from the first
/// two columns that hold text. Other columns, such as Tatoeba's credits, are ignored.
pub fn read_rows(rows: Rows, languages: [&str; 2], mut take: impl FnMut(Pair)) -> Result<()> {
    let name = rows.name.clone();
    let is_tabbed = rows.table.is_tabbed();
    let mut columns = Columns::with_text(rows.table.preview());
    let mut may_be_heading = true;
    let mut first_width = None;
    for row in rows {
        let Row { line, cells } = row?;
        let width = cells.len();
        let expected_width = *first_width.get_or_insert(width);
        ensure!(
            is_tabbed || width == expected_width,
            "{name}, line {line}: it has {width} cells, unlike the first row; put a sentence with \
             a comma or semicolon in quotes"
        );

        if may_be_heading {
            let named = Columns::named_by(&cells, languages)
                .with_context(|| format!("{name}, line {line}"))?;
            if let Some(named) = named {
                columns = named;
                continue;
            }
        }

        let Some(pair) = columns.pair(&cells) else {
            bail!("{name}, line {line}: there is no tab between the sentence and its translation")
        };
        // A title in one cell may stand above the heading, but a whole pair may not.
        if !pair.target.trim().is_empty() {
            may_be_heading = false;
        }
        take(pair);
    }
    Ok(())
}

impl Columns {
    const FIRST_TWO: Self = Self {
        source: 0,
        target: 1,
        is_escaped: false,
    };

    /// The first two columns in which most rows have letters. This skips the number that Tatoeba's
    /// own export has before each sentence.
    pub fn with_text<'a>(rows: impl Iterator<Item = &'a Row>) -> Self {
        let preview: Vec<&Row> = rows.collect();
        let width = preview.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let mut text_columns = (0..width).filter(|&column| is_mostly_text(&preview, column));
        match (text_columns.next(), text_columns.next()) {
            (Some(source), Some(target)) => Self {
                source,
                target,
                is_escaped: false,
            },
            _ => Self::FIRST_TWO,
        }
    }

    /// Where a heading puts the two languages. It gives `None` if `cells` are no heading.
    pub fn named_by(cells: &[String], languages: [&str; 2]) -> Result<Option<Self>> {
        let codes: Vec<Option<String>> = cells
            .iter()
            .map(|cell| language_of_heading(cell, languages))
            .collect();
        let language_count = codes.iter().filter(|code| code.is_some()).count();
        if language_count < 2 {
            return Ok(None);
        }

        let [source_code, target_code] = languages;
        let source = column_of(source_code, &codes, Self::FIRST_TWO.source)?;
        let target = column_of(target_code, &codes, Self::FIRST_TWO.target)?;
        ensure!(
            source != target,
            "the heading does not tell the two sides apart; remove it, and put them first"
        );
        let is_escaped = CORPUS_COLUMNS
            .iter()
            .all(|column| cells.iter().any(|cell| cell == column));
        Ok(Some(Self {
            source,
            target,
            is_escaped,
        }))
    }

    /// It gives `None` if the row is too short.
    fn pair(&self, cells: &[String]) -> Option<Pair> {
        let source = self.text_of(cells.get(self.source)?);
        let target = self.text_of(cells.get(self.target)?);
        Some(Pair::new(source, target))
    }

    fn text_of(&self, cell: &str) -> String {
        if self.is_escaped {
            from_spreadsheet_text(cell).into()
        } else {
            cell.into()
        }
    }
}

fn is_mostly_text(rows: &[&Row], column: usize) -> bool {
    let with_letters = rows
        .iter()
        .filter_map(|row| row.cells.get(column))
        .filter(|cell| cell.contains(char::is_alphabetic))
        .count();
    2 * with_letters > rows.len()
}

/// The column of the language `code`. An empty code stands for an unknown language, which is taken
/// to be in `usual_column` if the heading does not name it.
fn column_of(code: &str, heading: &[Option<String>], usual_column: usize) -> Result<usize> {
    let named_column = heading
        .iter()
        .position(|named| named.as_deref() == Some(code));
    match named_column {
        Some(column) => Ok(column),
        None if code.is_empty() => Ok(usual_column),
        None => bail!("the heading has no column {code}"),
    }
}

/// The code of the language that a column's heading stands for.
fn language_of_heading(cell: &str, [source, target]: [&str; 2]) -> Option<String> {
    match cell.trim().to_lowercase().as_str() {
        "source" | "src" | "original" => Some(source.into()),
        "target" | "tgt" | "trg" | "translation" => Some(target.into()),
        label if names_language(label, source) => Some(source.into()),
        label if names_language(label, target) => Some(target.into()),
        label => Language::from_label(label).map(|language| language.to_string()),
    }
}

/// Whether `label`, such as `de-DE`, `deu` or `Deutsch`, stands for the language of `code`.
pub fn names_language(label: &str, code: &str) -> bool {
    if code.is_empty() {
        return false;
    }
    let without_region = label.split(['-', '_']).next().unwrap_or_default();
    let is_code = label.eq_ignore_ascii_case(code) || without_region.eq_ignore_ascii_case(code);
    let is_name = Language::from_label(label)
        .is_some_and(|language| Language::from_label(code) == Some(language));
    is_code || is_name
}
