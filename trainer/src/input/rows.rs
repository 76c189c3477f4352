//! Rows of cells from a file that may be plain tab-separated text, or a spreadsheet's export. In the
//! first a quotation mark is text, so the file's start decides which it is.

use std::iter::Chain;

use anyhow::{Result, bail};

use super::Lines;

const SAMPLE_LINES: usize = 1000;
/// Of rows above the table, and of lines in one quoted cell.
const FEW_LINES: usize = 10;

#[derive(Clone, Copy)]
struct Dialect {
    delimiter: char,
    is_quoted: bool,
}

/// Each row with its line number. Blank rows, and titles above the first row of two cells, are left out.
pub struct Rows {
    lines: Chain<std::vec::IntoIter<Result<String>>, Lines>,
    pub name: String,
    /// The first rows, each with its line number, in which to look for a heading.
    pub start: Vec<(usize, Vec<String>)>,
    number: usize,
    dialect: Dialect,
    /// Lines before the table.
    titles: usize,
}

impl Rows {
    pub fn new(mut lines: Lines) -> Result<Self> {
        let (name, sample) = (lines.name.clone(), lines.by_ref().take(SAMPLE_LINES).collect::<Result<Vec<_>>>()?);
        let dialect = Dialect::of(&sample, name.to_lowercase().contains(".csv"));
        let is_row = |line: &String| line.split(dialect.delimiter).filter(|cell| !cell.trim().is_empty()).count() > 1;
        // A lone cell with a delimiter after it may be a sentence that lacks its translation.
        let above = &sample[..sample.iter().take(FEW_LINES).position(is_row).unwrap_or(0)];
        let titles = above.iter().take_while(|line| !line.contains(dialect.delimiter)).count();
        for title in above[..titles].iter().filter(|line| !line.trim().is_empty()) {
            eprintln!("warning: {name}: skipping {title:.60}, which stands above the table");
        }
        let start =
            (1..).zip(&sample).take(FEW_LINES).filter_map(|(number, line)| Some((number, dialect.cells(line)?)));
        Ok(Self {
            start: start.collect(),
            lines: Vec::from_iter(sample.into_iter().map(Ok)).into_iter().chain(lines),
            name,
            number: 0,
            dialect,
            titles,
        })
    }

    pub fn is_tabbed(&self) -> bool {
        self.dialect.delimiter == '\t'
    }

    fn read(&mut self) -> Result<Option<(usize, Vec<String>)>> {
        while let Some(mut line) = self.lines.next().transpose()? {
            self.number += 1;
            let first = self.number;
            if first <= self.titles {
                continue;
            }
            let cells = loop {
                if let Some(cells) = self.dialect.cells(&line) {
                    break cells;
                }
                match self.lines.next().transpose()? {
                    Some(next) if self.number - first < FEW_LINES => line.extend([" ", &next]),
                    _ => bail!(
                        "{}, line {first}: a quotation mark is out of place, in a file whose cells are quoted",
                        self.name
                    ),
                }
                self.number += 1;
            };
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(Some((first, cells)));
            }
        }
        Ok(None)
    }
}

impl Iterator for Rows {
    type Item = Result<(usize, Vec<String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

impl Dialect {
    fn of(sample: &[String], is_named_csv: bool) -> Self {
        let lines = Vec::from_iter(sample.iter().filter(|line| !line.trim().is_empty()));
        let mostly = |holds: &dyn Fn(&str) -> bool| 2 * lines.iter().filter(|line| holds(line)).count() > lines.len();
        // Prose has commas too, so they part cells only under a heading, or in a file that is named for them.
        let has_heading = lines.first().is_some_and(|line| line.contains(',') && !line.contains(' '));
        let mut exports = [';', ',']
            .into_iter()
            .take(1 + usize::from(is_named_csv || has_heading))
            .map(|delimiter| Self { delimiter, is_quoted: true });
        if !lines.iter().take(FEW_LINES).any(|line| line.contains('\t'))
            && let Some(export) =
                exports.find(|export| mostly(&|line| export.cells(line).is_some_and(|cells| cells.len() > 1)))
        {
            return export;
        }
        let quoted = Self { delimiter: '\t', is_quoted: true };
        let with_quotes =
            Vec::from_iter(lines.iter().flat_map(|line| line.split('\t')).filter(|cell| cell.contains('"')));
        // A spreadsheet quotes every cell, or else only those that need it.
        let is_quoted = !with_quotes.is_empty()
            && lines.iter().all(|line| quoted.cells(line).is_some())
            && (with_quotes.iter().all(|cell| cell.contains([',', ';']) || cell.contains("\"\""))
                || mostly(&|line| line.split('\t').all(|cell| cell.starts_with('"'))));
        Self { is_quoted, ..quoted }
    }

    /// `None` if a quotation mark is out of place.
    fn cells(self, line: &str) -> Option<Vec<String>> {
        if !self.is_quoted {
            return Some(line.split(self.delimiter).map(String::from).collect());
        }
        let (mut cells, mut rest) = (Vec::new(), line);
        loop {
            let mut cell = String::new();
            if rest.starts_with('"') {
                // A doubled mark closes one quoted part and opens the next.
                let mut parts = Vec::new();
                while let Some(quoted) = rest.strip_prefix('"') {
                    let part;
                    (part, rest) = quoted.split_once('"')?;
                    parts.push(part);
                }
                cell += &parts.join("\"");
            } else {
                let part;
                (part, rest) = rest.split_at(rest.find([self.delimiter, '"']).unwrap_or(rest.len()));
                cell += part;
            }
            cells.push(cell);
            if rest.is_empty() {
                return Some(cells);
            }
            rest = rest.strip_prefix(self.delimiter)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, text: &str) -> Result<Vec<Vec<String>>> {
        let lines = Lines::new(Box::new(std::io::Cursor::new(text.to_owned())), name.into());
        Rows::new(lines)?.map(|row| Ok(row?.1)).collect()
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded_cases(500))]
        #[test]
        fn whatever_the_csv_crate_quotes_is_read_back(
            rows in proptest::collection::vec(["[aé][a,;\" ]{0,6}", "[a,;\" ]{0,6}é"], 1..6),
            delimiter in proptest::sample::select(&b"\t,;"[..]),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter).quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            assert_eq!(read("a.csv", &String::from_utf8(writer.into_inner().unwrap()).unwrap()).unwrap(), rows);
        }
    }

    #[test]
    fn plain_text_and_spreadsheets_exports_give_the_same_cells() {
        for (name, text) in [
            ("a.tsv", "\"Go\", I said\t\"Geh\"\nYes\tJa; gut\nNo\tNein"),
            ("a.tsv", "My pairs\n\n\"\"\"Go\"\", I said\"\t\"\"\"Geh\"\"\"\n\t\nYes\tJa; gut\nNo\tNein"),
            ("a.txt", "\"\"\"Go\"\", I said\";\"\"\"Geh\"\"\"\nYes;\"Ja; gut\"\nNo;Nein"),
            ("a.csv", "\"\"\"Go\"\", I said\",\"\"\"Geh\"\"\"\nYes,Ja; gut\n,\nNo,Nein"),
        ] {
            assert_eq!(
                read(name, text).unwrap(),
                [["\"Go\", I said", "\"Geh\""], ["Yes", "Ja; gut"], ["No", "Nein"]],
                "{text}"
            );
        }
        assert_eq!(read("a.tsv", "\"Go.\"\t\"Geh.\"\nYes\tJa").unwrap()[0], ["\"Go.\"", "\"Geh.\""]);
        assert_eq!(read("a.txt", "Well, yes.\nWell, no.").unwrap(), [["Well, yes."], ["Well, no."]]);
        assert_eq!(read("a.csv", "a,b\nc,d\ne,f\n\"g\nh\",i").unwrap()[3], ["g h", "i"]);
        assert!(read("a.csv", "a,b\nc,d\n\"e,f").unwrap_err().to_string().starts_with("a.csv, line 3"));
    }
}
