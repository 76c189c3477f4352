//! A check's findings as JSON. `docs/reference/check.md` describes the keys.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use doctora_core::{Form, check::Kind};
use serde::Serialize;

use super::{Checked, Counts, Located};

#[derive(Serialize)]
struct Report<'a> {
    segments: usize,
    misgendered: usize,
    assumed: Counts,
    assumed_by_person: BTreeMap<&'a str, Counts>,
    findings: Vec<Entry<'a>>,
}

#[derive(Serialize)]
struct Entry<'a> {
    segment: usize,
    kind: Kind,
    place: &'a str,
    person: &'a str,
    found: Form,
    reason: &'a str,
    source: &'a str,
    translation: &'a str,
    words: Vec<Words<'a>>,
    proposal: Option<String>,
}

/// Its places count characters from 0.
#[derive(Serialize)]
struct Words<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Entry<'a> {
    fn new(located: &'a Located) -> Self {
        let Located {
            segment,
            unit,
            finding,
        } = located;
        let translation = unit.translation();
        let characters = |offset: usize| translation[..offset].chars().count();
        let words = finding.spans.iter().map(|span| Words {
            text: &translation[span.clone()],
            start: characters(span.start),
            end: characters(span.end),
        });
        Self {
            segment: *segment,
            kind: finding.kind,
            place: &unit.place,
            person: &finding.person,
            found: finding.found,
            reason: &finding.reason,
            source: &unit.source,
            translation,
            words: words.collect(),
            proposal: located.proposal(),
        }
    }
}

pub fn write(checked: &Checked, out: &mut impl Write) -> io::Result<()> {
    let report = Report {
        segments: checked.document.units.len(),
        misgendered: checked.of_kind(Kind::Misgendered).count(),
        assumed: checked.assumed(),
        assumed_by_person: checked.assumed_by_person().into_iter().collect(),
        findings: checked.findings.iter().map(Entry::new).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
