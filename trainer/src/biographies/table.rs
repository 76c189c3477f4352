//! Records as tab-separated text, which `train` reads as it does any pairs.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Gender, Record, pronouns};
use crate::{
    corpus,
    input::{self, Lines},
};

const COLUMNS: [&str; 3] = ["title", "gender", "score"];

pub fn to_table(records: &[Record], languages: [&str; 2]) -> String {
    [languages.join("\t"), COLUMNS.join("\t")].join("\t") + "\n" + &String::from_iter(records.iter().map(Record::line))
}

impl Record {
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
    let mut lines =
        (1..).zip(Lines::open(path)?).filter(|(_, line)| !line.as_ref().is_ok_and(|line| line.trim().is_empty()));
    let header = lines.next().map(|(_, line)| line).transpose()?.unwrap_or_default().to_lowercase();
    let header = Vec::from_iter(header.split('\t').map(str::trim));
    let mut records = Vec::new();
    let is_table = header.get(2..) == Some(&COLUMNS[..]);
    if is_table {
        let (name, [found, wanted]) =
            (input::name(path), [&header[..2], &languages[..]].map(|codes| codes.join(" and ")));
        ensure!(found == wanted, "{name} is in {found}, not {wanted}");
        for (number, line) in lines {
            records.push(parse(&line?).with_context(|| format!("{name}, line {number}"))?);
        }
    } else {
        corpus::read(&[path.into()], languages, |pair| {
            records.push(Record { sides: [pair.source, pair.target], ..Record::default() })
        })?;
    }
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

pub(super) fn parse(line: &str) -> Result<Record> {
    let cells = Vec::from_iter(line.split('\t').map(str::trim));
    // An editor may drop the tab before an empty score.
    ensure!(matches!(cells.len(), 4 | 5), "it has {} columns, and the header 5", cells.len());
    let score = cells.get(4).filter(|score| !score.is_empty());
    Ok(Record {
        sides: [cells[0].into(), cells[1].into()],
        title: cells[2].into(),
        gender: cells[3]
            .parse()
            .ok()
            .with_context(|| format!("the gender is {:?}, not female, male or unknown", cells[3]))?,
        score: score
            .map(|score| score.parse().with_context(|| format!("the score {score:?} is no number")))
            .transpose()?,
    })
}
