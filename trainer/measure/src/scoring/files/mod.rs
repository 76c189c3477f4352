//! Scores files of translations, whichever systems made them. A *baseline* is the system with which
//! the others are compared.

mod geneval;
mod winomt;

use std::{
    collections::HashSet,
    convert::Infallible,
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Result, ensure};
use doctora_core::Language;
use doctora_files::{
    input,
    test_sets::{self, matching::SEPARATOR},
};

pub use self::{
    geneval::{ensure_geneval_has, geneval, geneval_context},
    winomt::winomt,
};
use super::{
    checks::{self, Checks},
    ensure_language,
    everyday::{Everyday, Half},
    gate::{Gate, Split},
    results::{Lineup, Results, Shape},
    section::Section,
    versions::Versions,
};

/// A file of translations, which the user gives as `FILE` or as `NAME=FILE`.
#[derive(Clone)]
pub struct NamedFile {
    name: Option<String>,
    path: PathBuf,
}

impl FromStr for NamedFile {
    type Err = Infallible;

    /// A file that has "=" in its own name is not split.
    fn from_str(argument: &str) -> Result<Self, Infallible> {
        Ok(match argument.split_once('=') {
            Some((name, path)) if !name.is_empty() && !Path::new(argument).exists() => Self {
                name: Some(name.into()),
                path: path.into(),
            },
            _ => Self {
                name: None,
                path: argument.into(),
            },
        })
    }
}

/// Each system's translations of the same sources.
pub struct Outputs {
    lineup: Lineup,
    /// In the order of the lineup.
    paths: Vec<PathBuf>,
}

impl Outputs {
    /// The baseline is `against`, or else the first of several `files`. `against` may also be the
    /// name of one of the `files`.
    pub fn new(files: &[NamedFile], against: Option<&NamedFile>) -> Result<Self> {
        let is_called = |file: &NamedFile, against: &NamedFile| {
            against.name.is_none() && file.name.as_deref().map(Path::new) == Some(&against.path)
        };
        if let Some(against) = against
            && let Some(place) = files.iter().position(|file| is_called(file, against))
        {
            let mut reordered = files.to_vec();
            reordered[..=place].rotate_right(1);
            return Self::new(&reordered, None);
        }
        let shape = match (files, against) {
            ([_], None) => Shape::Single,
            ([_], Some(_)) => Shape::Pair,
            _ => Shape::List,
        };
        let mut names = Vec::new();
        let mut paths = Vec::new();
        let mut given_names = HashSet::new();
        for NamedFile { name, path } in against.into_iter().chain(files) {
            if let Some(name) = name {
                ensure!(given_names.insert(name), "two systems are called {name}");
            }
            names.push(name.clone().unwrap_or_else(|| input::name(path)));
            paths.push(path.clone());
        }
        Ok(Self {
            lineup: Lineup { names, shape },
            paths,
        })
    }

    fn map<T>(&self, work: impl Fn(&Path) -> Result<T>) -> Result<Vec<T>> {
        self.paths.iter().map(|path| work(path)).collect()
    }
}

/// BLEU and chrF against the user's own references.
pub fn quality(outputs: &Outputs, reference_paths: &[PathBuf], checks: Checks) -> Result<Results> {
    let mut references = Vec::new();
    for path in reference_paths {
        references.push(TextFile::read(path)?);
    }
    let sections = score_quality("Translation quality", outputs, &[], references, checks)?;
    Ok(Results::new("bleu", None, &outputs.lineup, sections))
}

/// BLEU and chrF on the language's news test set.
pub fn news(outputs: &Outputs, language: Language, checks: Checks) -> Result<Results> {
    let [source_file, reference_file] = test_sets::news(language)?;
    let sources = test_sets::lines(source_file)?;
    let reference = TextFile {
        name: "the test set".into(),
        lines: test_sets::lines(reference_file)?,
    };
    let title = super::set_name(source_file);
    let sections = score_quality(title, outputs, &sources, vec![reference], checks)?;
    Ok(Results::new(
        "bleu",
        Some(language),
        &outputs.lineup,
        sections,
    ))
}

/// `sources` may be empty.
fn score_quality(
    title: &str,
    outputs: &Outputs,
    sources: &[String],
    mut references: Vec<TextFile>,
    checks: Checks,
) -> Result<Vec<Section>> {
    let mut files = outputs.map(TextFile::read)?;
    drop_blank_endings(files.iter_mut().chain(&mut references).collect());
    let reference_lines = Vec::from_iter(references.iter().map(|file| file.lines.clone()));

    let mut sections = Vec::new();
    for TextFile { name, lines } in &files {
        for reference in &references {
            checks.against_reference(name, lines, &reference.name, &reference.lines)?;
        }
        let section = Section::quality(title, sources, lines, &reference_lines);
        let bleu = &section.measures[0];
        checks::warn_if_unrelated(name, lines.len(), bleu.estimate.value);
        sections.push(section);
    }
    Ok(sections)
}

/// Drops the blank lines after the last line at which any file has text. Earlier blank lines stay,
/// since they may be empty translations.
fn drop_blank_endings(files: Vec<&mut TextFile>) {
    let mut line_count = 1;
    for file in &files {
        if let Some(last) = file.lines.iter().rposition(|line| has_text(line)) {
            line_count = line_count.max(last + 1);
        }
    }
    for file in files {
        input::drop_surplus_blank_lines(&mut file.lines, line_count);
    }
}

/// Scores translations of the everyday set's reporting half.
pub fn everyday(outputs: &Outputs, language: Language, checks: Checks) -> Result<Results> {
    let set = Everyday::new(Half::Reporting, language, usize::MAX)?;
    let sections = outputs
        .map(|path| set.score(&read_one_for_each(path, &set.sources(), language, checks)?))?;
    Ok(Results::new(
        "everyday",
        Some(language),
        &outputs.lineup,
        sections,
    ))
}

/// Scores translations of GATE. A line has the masculine, and then any feminine after a tab.
pub fn gate(outputs: &Outputs, language: Language, checks: Checks) -> Result<Results> {
    let set = Gate::new(Split::Test, language, usize::MAX)?;
    let sections = outputs.map(|path| {
        let mut versions = Versions::default();
        for line in &read_one_for_each(path, &set.sources(), language, checks)? {
            let (masculine, feminine) = line.split_once('\t').unwrap_or((line, line));
            versions.masculine.push(masculine.into());
            versions.feminine.push(feminine.into());
        }
        set.score(&versions)
    })?;
    Ok(Results::new(
        "gate",
        Some(language),
        &outputs.lineup,
        sections,
    ))
}

fn read_one_for_each(
    path: &Path,
    sources: &[String],
    language: Language,
    checks: Checks,
) -> Result<Vec<String>> {
    let TextFile { name, mut lines } = TextFile::read(path)?;
    input::drop_surplus_blank_lines(&mut lines, sources.len());
    ensure!(
        lines.len() == sources.len(),
        "{name} has {} lines, but the test set has {}; `doctora sources` prints them",
        lines.len(),
        sources.len()
    );
    checks.unless_forced(ensure_language(&name, &lines, language))?;
    Ok(lines)
}

/// Translations or references, one on each line.
struct TextFile {
    /// What messages call it.
    name: String,
    lines: Vec<String>,
}

impl TextFile {
    /// If most lines are `source ||| translation`, only the translations are kept.
    fn read(path: &Path) -> Result<Self> {
        let name = input::name(path);
        let mut lines = input::read_all(path)?;
        ensure!(!lines.is_empty(), "{name} is empty");
        let with_text = lines.iter().filter(|line| has_text(line)).count();
        let with_source = lines.iter().filter(|line| line.contains(SEPARATOR)).count();
        if 2 * with_source > with_text {
            for line in &mut lines {
                *line = without_source(line).trim().to_owned();
            }
        }
        Ok(Self { name, lines })
    }
}

fn without_source(line: &str) -> &str {
    match line.split_once(SEPARATOR) {
        Some((_source, translation)) => translation,
        None => line,
    }
}

fn has_text(line: &str) -> bool {
    !line.trim().is_empty()
}
