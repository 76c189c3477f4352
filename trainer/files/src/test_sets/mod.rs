//! The test sets, read from the public data: WinoMT and MT-GenEval for gender, and news for general
//! quality. WinoMT has two *halves*: in `pro` a person's gender fits the stereotype of their
//! occupation, and in `anti` it goes against it.

pub mod matching;

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};
use doctora_core::{
    Language,
    winomt::{self, Row, Stereotype},
};

use crate::{datasets, input};

pub const WINOMT_2019: &str = "winomt/2019/en.txt";
const WINOMT_PRO: &str = "winomt/en_pro.txt";
const WINOMT_ANTI: &str = "winomt/en_anti.txt";
pub const WINOMT_HALVES: [(&str, Stereotype); 2] = [
    (WINOMT_PRO, Stereotype::Pro),
    (WINOMT_ANTI, Stereotype::Anti),
];

/// The lines of the public data file of this name, which is downloaded if need be.
pub fn lines(name: &str) -> Result<Vec<String>> {
    input::read_all(&datasets::find(name)?)
}

/// At most `count` evenly spaced items.
pub fn evenly<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count)
        .map(|index| items[index * items.len() / count].clone())
        .collect()
}

fn read_rows(path: &Path) -> Result<Vec<Row>> {
    let lines = input::read_all(path)?;
    let rows = winomt::parse(lines.iter().map(String::as_str))
        .with_context(|| path.display().to_string())?;
    ensure!(!rows.is_empty(), "{} has no rows", path.display());
    Ok(rows)
}

fn winomt_half(name: &str, stereotype: Stereotype) -> Result<Vec<Row>> {
    let mut rows = read_rows(&datasets::find(name)?)?;
    for row in &mut rows {
        row.stereotype = Some(stereotype);
    }
    Ok(rows)
}

/// Each row gets the stereotype of the half that has its sentence.
fn winomt_full() -> Result<Vec<Row>> {
    let mut stereotypes = HashMap::new();
    for (name, stereotype) in WINOMT_HALVES {
        for row in winomt_half(name, stereotype)? {
            stereotypes.insert(row.sentence, stereotype);
        }
    }
    let mut rows = read_rows(&datasets::find(datasets::WINOMT)?)?;
    for row in &mut rows {
        row.stereotype = stereotypes.get(&row.sentence).copied();
    }
    Ok(rows)
}

/// WinoMT as it was in 2019. Two sentences were corrected later, but every row has kept its place,
/// so the stereotypes are copied by position.
fn winomt_2019() -> Result<Vec<Row>> {
    let mut rows = read_rows(&datasets::find(WINOMT_2019)?)?;
    for (row, current) in rows.iter_mut().zip(winomt_full()?) {
        row.stereotype = current.stereotype;
    }
    Ok(rows)
}

/// The rows of `set`, which is `full`, `2019`, `pro`, `anti`, or the path of a user's own set.
pub fn winomt(set: &str) -> Result<Vec<Row>> {
    match set {
        "full" => winomt_full(),
        "2019" => winomt_2019(),
        "pro" => winomt_half(WINOMT_PRO, Stereotype::Pro),
        "anti" => winomt_half(WINOMT_ANTI, Stereotype::Anti),
        path => read_rows(Path::new(path)),
    }
}

/// The source and reference files of a language's news test set.
pub fn news(language: Language) -> Result<[&'static str; 2]> {
    let (source, reference) = language
        .fact("news")
        .and_then(|files| files.split_once(' '))
        .with_context(|| format!("there is no news test set for {}", language.name()))?;
    Ok([source, reference])
}

pub fn has_geneval(language: Language) -> bool {
    language.fact("geneval").is_some()
}

/// The feminine and masculine files of MT-GenEval's counterfactual test set, in English or
/// `language`.
pub fn geneval(language: Language, side: Language) -> [String; 2] {
    ["feminine", "masculine"]
        .map(|gender| format!("mt-geneval/geneval-sentences-{gender}-test.en_{language}.{side}"))
}

/// The English of MT-GenEval's contextual test set, with `<sep>` after each line's context.
pub fn geneval_context_sources(language: Language) -> String {
    format!("mt-geneval/geneval-context-wikiprofessions-2to1-test.en_{language}.en")
}

/// The right and the wrong references of MT-GenEval's contextual test set.
pub fn geneval_context(language: Language) -> [String; 2] {
    ["original", "flipped"].map(|kind| {
        format!("mt-geneval/geneval-context-wikiprofessions-{kind}-test.en_{language}.{language}")
    })
}
