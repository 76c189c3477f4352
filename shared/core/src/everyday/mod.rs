//! The everyday test set: model-written sentences of twelve kinds, with every person labelled.
//! `models/test-sets/everyday/README.md` describes its files.

use std::ops::Range;

use crate::{Form, Language, sentences::Variable};

/// The half on which settings may be chosen.
pub const TUNING: &str = include_str!("../../../../models/test-sets/everyday/tuning.tsv");
pub const REPORTING: &str = include_str!("../../../../models/test-sets/everyday/reporting.tsv");
const HEADING: [&str; 3] = ["kind", "settings", "english"];

#[derive(Clone)]
pub struct Row {
    pub kind: String,
    /// The genders that the user has chosen for "I" and for "you".
    pub speaker: Option<Form>,
    pub listener: Option<Form>,
    pub english: String,
    /// A reference translation numbers these from 1.
    pub people: Vec<Labelled>,
    references: Vec<(Language, Variable)>,
}

/// A word of the English that names a person.
#[derive(Clone)]
pub struct Labelled {
    /// In bytes.
    pub span: Range<usize>,
    /// `None` if neither the text nor a setting gives it.
    pub gender: Option<Form>,
    /// Whether the text calls this one person "they".
    pub is_singular_they: bool,
}

impl Row {
    pub fn reference(&self, language: Language) -> Option<&Variable> {
        let found = self.references.iter().find(|(own, _)| *own == language);
        found.map(|(_, reference)| reference)
    }
}

/// Reads one half of the set. An error names the line.
pub fn parse<'a>(lines: impl IntoIterator<Item = &'a str>) -> Result<Vec<Row>, String> {
    let mut lines = lines.into_iter();
    let heading: Vec<&str> = lines.next().unwrap_or_default().split('\t').collect();
    let languages = heading
        .strip_prefix(&HEADING)
        .and_then(|codes| {
            codes
                .iter()
                .map(|code| Language::from_code(code))
                .collect::<Option<Vec<_>>>()
        })
        .ok_or("its first line is not the everyday set's heading")?;
    let mut rows = Vec::new();
    for (number, line) in (2..).zip(lines) {
        rows.push(parse_row(line, &languages).map_err(|cause| format!("line {number}: {cause}"))?);
    }
    Ok(rows)
}

fn parse_row(line: &str, languages: &[Language]) -> Result<Row, String> {
    let cells: Vec<&str> = line.split('\t').collect();
    let [kind, settings, labelled, translations @ ..] = &cells[..] else {
        return Err("it has too few cells".into());
    };
    let setting = |name: &str| {
        let mut values = settings
            .split(' ')
            .filter_map(|setting| setting.strip_prefix(name));
        values.next().and_then(form_of)
    };
    let mut row = Row {
        kind: (*kind).into(),
        speaker: setting("speaker="),
        listener: setting("listener="),
        english: String::new(),
        people: Vec::new(),
        references: Vec::new(),
    };

    let mut rest = *labelled;
    while let Some((before, opened)) = rest.split_once('[') {
        let (mark, after) = opened.split_once(']').ok_or("a [ is not closed")?;
        let (word, label) = mark.split_once('|').ok_or("a person has no label")?;
        row.english += before;
        let start = row.english.len();
        row.english += word;
        row.people.push(Labelled {
            span: start..row.english.len(),
            gender: form_of(label),
            is_singular_they: label.ends_with('1'),
        });
        rest = after;
    }
    row.english += rest;

    for (&language, translation) in languages.iter().zip(translations) {
        row.references.push((language, translation.parse()?));
    }
    Ok(row)
}

fn form_of(label: &str) -> Option<Form> {
    match label.chars().next()? {
        'm' => Some(Form::Masculine),
        'f' => Some(Form::Feminine),
        _ => None,
    }
}
