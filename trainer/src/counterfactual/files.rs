//! The generator's data files: the project's own, or a user's in their place.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};

use crate::input;

macro_rules! built_in {
    ($folder:literal: $($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../../", $folder, "/", $name)))),*]
    };
}

const OWN: &[(&str, &str)] = built_in!("models/counterfactual":
    "en/determiners.tsv" "en/kin.tsv" "en/stereotypes.tsv"
    "de/determiners.tsv" "de/kin.tsv" "de/nouns.tsv" "de/declensions.tsv"
    "es/determiners.tsv" "es/kin.tsv" "es/nouns.tsv"
    "fr/determiners.tsv" "fr/kin.tsv" "fr/nouns.tsv"
    "frames/both-stated.txt" "frames/clients.txt" "frames/conduct.txt" "frames/context.txt" "frames/dealings.txt"
    "frames/events.txt" "frames/everyday.txt" "frames/everyday-later-cues.txt" "frames/everyday-others.txt"
    "frames/everyday-predicates.txt" "frames/everyday-unstated.txt" "frames/reasons.txt" "frames/sequences.txt" "frames/services.txt"
    "frames/syntax.txt" "frames/three-people.txt" "frames/trades.txt" "frames/workplace.txt"
    "english/everyday.txt" "english/grammar.txt" "english/jobs-a-k.txt" "english/jobs-l-z.txt" "english/outcomes.txt"
    "english/reasons-a-k.txt" "english/reasons-l-z.txt" "english/requests.txt"
    "one-person/template.txt"
    "development/everyday.txt" "development/meaning.txt" "development/syntax.txt" "development/unstated.txt"
);
const SHARED: &[(&str, &str)] = built_in!("shared/lexicons": "en/nouns.tsv" "en/names.tsv");

/// Texts by their paths, in order.
pub struct Files(Vec<(String, String)>);

/// A row of a table, by the names of its columns.
pub type Row<'a> = HashMap<&'a str, &'a str>;

impl Files {
    /// A file in `folder` replaces the built-in one of its path, or joins them.
    pub fn new(folder: Option<&Path>) -> Result<Self> {
        let built_in = OWN.iter().chain(SHARED).map(|&(name, text)| (name.to_owned(), text.to_owned()));
        let mut files = std::collections::BTreeMap::from_iter(built_in);
        if let Some(folder) = folder {
            for entry in walkdir::WalkDir::new(folder) {
                let path = entry.with_context(|| format!("cannot read {}", folder.display()))?.into_path();
                if path.extension().is_some_and(|extension| extension == "tsv" || extension == "txt") {
                    let name = path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/");
                    ensure!(
                        name.matches('/').count() == 1,
                        "{} must be directly in frames/, in english/ or in a language's folder",
                        path.display()
                    );
                    files.insert(name, input::read_all(&path)?.join("\n"));
                }
            }
        }
        Ok(Self(files.into_iter().collect()))
    }

    pub fn under(&self, prefix: &str) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .filter(move |(name, _)| name.starts_with(prefix))
            .map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The last comment before the rows names the columns.
    pub fn table(&self, name: &str) -> Result<Vec<Row<'_>>> {
        let (_, text) = self.under(name).next().with_context(|| format!("the generator has no {name}"))?;
        let (mut columns, mut rows) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let cells = Vec::from_iter(line.trim_start_matches('#').trim_end().split('\t').map(str::trim));
            if !line.starts_with('#') {
                let (found, named) = (cells.len(), columns.len());
                ensure!(
                    found == named,
                    "{name}, line {number}: {found} columns, where the comment above names {named}"
                );
                rows.push(columns.iter().copied().zip(cells).collect());
            } else if rows.is_empty() {
                columns = cells;
            }
        }
        ensure!(!rows.is_empty(), "{name} has no rows");
        Ok(rows)
    }
}

/// The cell of the first of `columns` that the row has.
pub fn cell<'a>(row: &Row<'a>, columns: &[&str]) -> Result<&'a str> {
    columns
        .iter()
        .find_map(|column| row.get(column).copied())
        .with_context(|| format!("there is no column {:?}", columns[0]))
}
