//! Records as tab-separated text, which `train` reads as it does any pairs.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::{Gender, Record, pronouns};
use crate::{
    corpus,
    input::{self, Lines, Rows},
};

const COLUMNS: [&str; 3] = ["title", "gender", "score"];

pub fn to_table(records: &[Record], languages: [&str; 2]) -> String {
    [languages.join("\t"), COLUMNS.join("\t")].join("\t") + "\n" + &String::from_iter(records.iter().map(Record::line))
}

impl Record {
    /// In the order of [`Self::line`].
    pub(super) fn from_cells(cells: &[&str]) -> Result<Self> {
        let &[source, target, title, gender, score] = cells else { bail!("it has {} columns, not 5", cells.len()) };
        let score = Some(score).filter(|score| !score.is_empty());
        Ok(Self {
            sides: [source.into(), target.into()],
            title: title.into(),
            gender: gender
                .parse()
                .ok()
                .with_context(|| format!("the gender is {gender:?}, not female, male or unknown"))?,
            score: score
                .map(|score| score.parse().with_context(|| format!("the score {score:?} is no number")))
                .transpose()?,
        })
    }

    pub fn line(&self) -> String {
        let [source, target, title] =
            [&self.sides[0], &self.sides[1], &self.title].map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
        let score = self.score.map(|score| format!("{score:.3}")).unwrap_or_default();
        format!("{source}\t{target}\t{title}\t{}\t{score}\n", self.gender)
    }
}

/// What [`to_table`] wrote, or plain pairs. `titles` has a line for each pair; it and `gender`
/// replace what the file says. Plain pairs are labelled by their pronouns.
pub fn read(path: &Path, titles: Option<&Path>, gender: Option<Gender>, languages: [&str; 2]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    let mut take = |pair: corpus::Pair| records.push(Record { sides: [pair.source, pair.target], ..Record::default() });
    let mut is_table = false;
    if corpus::is_tmx(path) {
        corpus::read(&[path.into()], languages, take)?;
    } else {
        let rows = Rows::new(Lines::open(path)?)?;
        let place = |cells: &[String], name: &str| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
        match rows
            .start
            .iter()
            .find(|(_, cells)| COLUMNS.iter().filter_map(|name| place(cells, name)).count() > 1)
            .cloned()
        {
            None => corpus::read_rows(rows, languages, &mut take)?,
            Some((above, heading)) => {
                let (name, columns) = (input::name(path), languages.iter().chain(&COLUMNS));
                let places = columns
                    .map(|column| place(&heading, column).with_context(|| format!("{name} has no column {column}")));
                let places = places.collect::<Result<Vec<_>>>()?;
                for row in rows.filter(|row| !row.as_ref().is_ok_and(|(number, _)| *number <= above)) {
                    let (number, cells) = row?;
                    let is_too_wide = cells.iter().skip(heading.len()).any(|cell| !cell.trim().is_empty());
                    ensure!(!is_too_wide, "{name}, line {number}: it has more columns than the heading");
                    let cells =
                        Vec::from_iter(places.iter().map(|&place| cells.get(place).map_or("", |cell| cell.trim())));
                    records.push(Record::from_cells(&cells).with_context(|| format!("{name}, line {number}"))?);
                }
                is_table = true;
            }
        }
    }
    ensure!(!records.is_empty(), "{} has no pair", input::name(path));
    if let Some(file) = titles {
        let mut titles = input::read_all(file)?;
        input::drop_surplus_blank_lines(&mut titles, records.len());
        let ([titles_name, name], count) = ([file, path].map(input::name), titles.len());
        ensure!(count == records.len(), "{titles_name} has {count} titles, but {name} has {} pairs", records.len());
        records.iter_mut().zip(titles).for_each(|(record, title)| record.title = title);
    }
    if !is_table {
        pronouns::label(&mut records, languages);
    }
    records.iter_mut().for_each(|record| record.gender = gender.unwrap_or(record.gender));
    Ok(records)
}
