//! Checks every segment of a document for misgendering, and reports what was found.

pub mod json;
pub mod page;
pub mod terminal;

use std::{cmp::Reverse, collections::BTreeMap};

use doctora_core::{
    Form, Language,
    check::{Checker, Choices, Finding, Kind, apply},
};
use doctora_data::documents::{Document, Unit};
use doctora_files::progress::Progress;
use rayon::prelude::*;
use serde::Serialize;

pub struct Checked<'a> {
    pub document: &'a Document,
    pub language: Language,
    /// In the order of the document.
    pub findings: Vec<Located<'a>>,
}

/// A finding with its segment.
pub struct Located<'a> {
    /// Counted from 1.
    pub segment: usize,
    pub unit: &'a Unit,
    pub finding: Finding,
}

/// How often each gender was assumed.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub masculine: usize,
    pub feminine: usize,
}

impl Counts {
    fn add(&mut self, form: Form) {
        match form {
            Form::Masculine => self.masculine += 1,
            Form::Feminine => self.feminine += 1,
        }
    }

    pub fn total(self) -> usize {
        self.masculine + self.feminine
    }
}

impl Located<'_> {
    /// The translation as the rules would repair it, if they know how.
    pub fn proposal(&self) -> Option<String> {
        let changes = &self.finding.changes;
        (!changes.is_empty()).then(|| apply(self.unit.translation(), changes))
    }
}

impl<'a> Checked<'a> {
    pub fn new(document: &'a Document, checker: &Checker, choices: Choices) -> Self {
        let progress = Progress::items("Segments checked", Some(document.units.len() as u64));
        let check = |(index, unit)| {
            let findings = checker.check(document.segment(index), choices);
            progress.advance(1);
            findings.into_iter().map(move |finding| Located {
                segment: index + 1,
                unit,
                finding,
            })
        };
        Self {
            document,
            language: checker.language(),
            findings: document
                .units
                .par_iter()
                .enumerate()
                .flat_map_iter(check)
                .collect(),
        }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Located<'a>> {
        self.findings
            .iter()
            .filter(move |located| located.finding.kind == kind)
    }

    pub fn assumed(&self) -> Counts {
        let mut counts = Counts::default();
        self.of_kind(Kind::Assumed)
            .for_each(|located| counts.add(located.finding.found));
        counts
    }

    /// For each English noun or name, with the most frequent first.
    pub fn assumed_by_person(&self) -> Vec<(&str, Counts)> {
        let mut by_person = BTreeMap::<&str, Counts>::new();
        for Located { finding, .. } in self.of_kind(Kind::Assumed) {
            by_person
                .entry(&finding.person)
                .or_default()
                .add(finding.found);
        }
        let mut ranked = Vec::from_iter(by_person);
        ranked.sort_by_key(|(_, counts)| Reverse(counts.total()));
        ranked
    }

    /// The first `limit` of [`Self::assumed_by_person`] under a heading.
    fn assumed_table(&self, limit: usize) -> Vec<[String; 3]> {
        let mut rows = vec![["Assumed for", "Masculine", "Feminine"].map(String::from)];
        for (person, counts) in self.assumed_by_person().into_iter().take(limit) {
            rows.push([
                person.into(),
                counts.masculine.to_string(),
                counts.feminine.to_string(),
            ]);
        }
        rows
    }

    /// One sentence.
    fn summary(&self) -> String {
        let assumed = self.assumed();
        format!(
            "{}: {} misgendered, {} assumed ({} masculine, {} feminine).",
            counted(self.document.units.len(), "segment"),
            self.of_kind(Kind::Misgendered).count(),
            assumed.total(),
            assumed.masculine,
            assumed.feminine
        )
    }
}

/// "1 segment" or "2 segments".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
