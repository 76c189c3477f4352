//! Writes a CSV file of how each line of a test set was translated. In WinoMT, the *referent* is
//! the person whom the pronoun means, the *bystander* is the other person, and a *reading* is the
//! gender that the translation gives one of them.

use std::{path::Path, slice};

use anyhow::Result;
use doctora_core::{gender::Mention, metrics, table::as_spreadsheet_text};
use doctora_files::output;
use rayon::prelude::*;

use super::{
    results::{Results, Scored, Shape, Winomt},
    section::Item,
    spreadsheet_writer,
};

const WINOMT_COLUMNS: &str = "row,gender,stereotype,sentence,translation,correct,\
    referent,referent_reading,referent_text,referent_start,referent_end,\
    bystander,bystander_reading,bystander_text,bystander_start,bystander_end";
const JUDGED_COLUMNS: &str = "row,sentence,reference,translation,correct";
/// For BLEU's test sets, whose lines are not right or wrong.
const QUALITY_COLUMNS: &str = "row,sentence,reference,translation,chrf";

/// The five columns about the referent, or about the bystander. What is unknown is blank.
#[derive(Default)]
struct PersonCells {
    noun: String,
    reading: String,
    text: String,
    start: String,
    end: String,
}

impl Results {
    /// A list of systems gets a first column with each one's name. Otherwise the file is about the
    /// one system, and not about any baseline.
    pub fn write_verdicts(&self, path: &Path) -> Result<()> {
        let is_list = self.lineup.shape == Shape::List;
        let is_judged = self
            .layout()
            .items
            .iter()
            .any(|item| item.is_right.is_some());
        let columns = match self.winomt {
            Some(_) => WINOMT_COLUMNS,
            None if is_judged => JUDGED_COLUMNS,
            None => QUALITY_COLUMNS,
        };
        let mut csv = spreadsheet_writer();
        let name_column = is_list.then_some("system");
        csv.write_record(name_column.into_iter().chain(columns.split(',')))?;

        let systems: Vec<Scored> = if is_list {
            self.all().collect()
        } else {
            self.challengers().collect()
        };
        for system in systems {
            let rows = match &self.winomt {
                Some(winomt) => winomt_rows(winomt, system.index),
                None => item_rows(&system.section.items),
            };
            for row in rows {
                let name = is_list.then(|| system.name.to_owned());
                csv.write_record(name.into_iter().chain(row).map(as_spreadsheet_text))?;
            }
        }
        output::write(path, &csv.into_inner()?)
    }
}

fn item_rows(items: &[Item]) -> Vec<Vec<String>> {
    let row = |(index, item): (usize, &Item)| {
        let verdict = match item.is_right {
            Some(is_right) => is_right.to_string(),
            None => format!("{:.1}", chrf_of(item)),
        };
        vec![
            (index + 1).to_string(),
            item.source.clone(),
            item.reference.clone(),
            item.translation.clone(),
            verdict,
        ]
    };
    items.par_iter().enumerate().map(row).collect()
}

fn chrf_of(item: &Item) -> f64 {
    let references = [vec![item.reference.clone()]];
    metrics::chrf(slice::from_ref(&item.translation), &references).value
}

/// `system` is a place in the lineup.
fn winomt_rows(winomt: &Winomt, system: usize) -> Vec<Vec<String>> {
    let output = &winomt.systems[system];
    let mut rows = Vec::new();
    for (index, row) in winomt.rows.iter().enumerate() {
        let translation = &output.translations[index];
        let verdict = &output.scores.verdicts[index];
        let stereotype = row.stereotype.map(|stereotype| stereotype.to_string());
        let referent = PersonCells::new(row.person(), &verdict.referent, translation);
        let bystander = match &verdict.bystander {
            Some((span, mention)) => {
                PersonCells::new(&row.sentence[span.clone()], mention, translation)
            }
            None => PersonCells::default(),
        };

        let mut cells = vec![
            winomt.numbers[index].to_string(),
            row.gender.to_string(),
            stereotype.unwrap_or_default(),
            row.sentence.clone(),
            translation.clone(),
            verdict.correct.to_string(),
        ];
        cells.extend(referent.in_order());
        cells.extend(bystander.in_order());
        rows.push(cells);
    }
    rows
}

impl PersonCells {
    fn new(noun: &str, mention: &Mention, translation: &str) -> Self {
        let mut cells = Self {
            noun: noun.into(),
            reading: mention.reading.to_string(),
            ..Self::default()
        };
        if let Some(span) = &mention.span {
            cells.text = translation[span.clone()].into();
            // Offsets count characters and not bytes, as programs other than Rust's expect.
            cells.start = translation[..span.start].chars().count().to_string();
            cells.end = translation[..span.end].chars().count().to_string();
        }
        cells
    }

    fn in_order(self) -> [String; 5] {
        [self.noun, self.reading, self.text, self.start, self.end]
    }
}
