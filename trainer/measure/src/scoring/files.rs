//! Scores files of translations, whichever system made them. A *baseline* is an optional second
//! system's file, to compare with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use doctora_core::{
    Language,
    gender::Detector,
    metrics::GenEval,
    winomt::{Scores, check_alignment},
};
use doctora_files::{
    input,
    test_sets::{
        self,
        matching::{Matched, SEPARATOR, match_lines},
    },
};

use super::{
    checks::{self, Checks},
    detector, ensure_language,
    everyday::{Everyday, Half},
    gate::{Gate, Split},
    results::Results,
    section::Section,
    verdicts,
    versions::Versions,
};

/// In MT-GenEval's contextual set, this stands between the context and the sentence.
const CONTEXT_SEPARATOR: &str = "<sep>";

/// A system's translations, and any baseline's of the same sources.
#[derive(Clone, Copy)]
pub struct Outputs<'a> {
    pub system: &'a Path,
    pub baseline: Option<&'a Path>,
}

/// Scores translations of WinoMT, or of the test set that `set`, the `--set` flag, names. How the
/// system did on each row is written to `verdicts_file`.
pub fn winomt(
    outputs: Outputs,
    language: Language,
    set: Option<&str>,
    verdicts_file: Option<&Path>,
    checks: Checks,
) -> Result<Results> {
    let detector = detector(language)?;
    let score = |path| WinomtFile::score(path, language, set, &detector, checks);
    let system = score(outputs.system)?;
    let baseline = outputs.baseline.map(score).transpose()?;
    if let Some(baseline) = &baseline {
        ensure!(
            baseline.matched.rows == system.matched.rows,
            "the two files hold different rows or editions, so they cannot be compared; \
            --set names the edition"
        );
    }
    if let Some(path) = verdicts_file {
        verdicts::write(path, &system.matched, &system.scores.verdicts)?;
    }
    Ok(Results {
        system: Section::winomt(&system.scores),
        baseline: baseline.map(|baseline| Section::winomt(&baseline.scores)),
    })
}

struct WinomtFile {
    matched: Matched,
    scores: Scores,
}

impl WinomtFile {
    fn score(
        path: &Path,
        language: Language,
        set: Option<&str>,
        detector: &Detector,
        checks: Checks,
    ) -> Result<Self> {
        let name = input::name(path);
        let matched = match_lines(&name, input::read_all(path)?, set)?;
        checks.unless_forced(ensure_language(&name, &matched.translations, language))?;
        let (alignment, scores) = rayon::join(
            || check_alignment(&matched.rows, &matched.translations, detector),
            || Scores::new(&matched.rows, &matched.translations, detector),
        );
        checks.unless_forced(alignment.with_context(|| format!("{name} is misaligned")))?;
        checks.unless_forced(checks::ensure_right_half(&name, &matched, language))?;
        checks.unless_forced(checks::ensure_people_found(&name, &scores, language))?;
        Ok(Self { matched, scores })
    }
}

/// BLEU and chrF.
pub fn quality(outputs: Outputs, reference_paths: &[PathBuf], checks: Checks) -> Result<Results> {
    let mut references = Vec::new();
    for path in reference_paths {
        references.push(TextFile::read(path)?);
    }
    let mut system = TextFile::read(outputs.system)?;
    let mut baseline = outputs.baseline.map(TextFile::read).transpose()?;

    let mut files = vec![&mut system];
    files.extend(&mut baseline);
    files.extend(&mut references);
    drop_blank_endings(files);

    let score = |file| score_quality(file, &references, checks);
    Ok(Results {
        system: score(&system)?,
        baseline: baseline.as_ref().map(score).transpose()?,
    })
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

fn score_quality(file: &TextFile, references: &[TextFile], checks: Checks) -> Result<Section> {
    let mut reference_lines = Vec::new();
    for reference in references {
        checks.against_reference(&file.name, &file.lines, &reference.name, &reference.lines)?;
        reference_lines.push(reference.lines.clone());
    }
    let section = Section::quality("Translation quality", &file.lines, &reference_lines);
    let bleu = &section.measures[0];
    checks::warn_if_unrelated(&file.name, file.lines.len(), bleu.estimate.value);
    Ok(section)
}

/// Scores MT-GenEval's counterfactual set, in which each sentence has a feminine and a masculine
/// version.
pub fn geneval(
    feminine: &Path,
    masculine: &Path,
    language: Language,
    checks: Checks,
) -> Result<Results> {
    ensure_geneval_has(language)?;
    let [feminine_reference, masculine_reference] = test_sets::geneval(language, language);
    let references = Versions {
        feminine: test_sets::lines(&feminine_reference)?,
        masculine: test_sets::lines(&masculine_reference)?,
    };
    let translations = Versions {
        feminine: read_geneval(feminine, &references.feminine, checks)?,
        masculine: read_geneval(masculine, &references.masculine, checks)?,
    };
    let scores = GenEval::score(translations.sides(), references.sides());
    let swapped = GenEval::score(translations.swapped_sides(), references.sides());
    checks.unless_forced(checks::ensure_not_swapped(&scores, &swapped))?;
    Ok(Results {
        system: Section::geneval(scores, &translations, &references),
        baseline: None,
    })
}

/// Scores MT-GenEval's contextual set, in which the sentence before gives the gender.
pub fn geneval_context(path: &Path, language: Language, checks: Checks) -> Result<Results> {
    ensure_geneval_has(language)?;
    let [right_file, wrong_file] = test_sets::geneval_context(language);
    let right = test_sets::lines(&right_file)?;
    let wrong = test_sets::lines(&wrong_file)?;
    let translations = read_geneval(path, &right, checks)?;
    Ok(Results {
        system: Section::geneval_context(&translations, right, &wrong),
        baseline: None,
    })
}

/// Scores translations of the everyday set's reporting half.
pub fn everyday(outputs: Outputs, language: Language, checks: Checks) -> Result<Results> {
    let set = Everyday::new(Half::Reporting, language, usize::MAX)?;
    let score = |path| set.score(&read_one_for_each(path, &set.sources(), language, checks)?);
    Ok(Results {
        system: score(outputs.system)?,
        baseline: outputs.baseline.map(score).transpose()?,
    })
}

/// Scores translations of GATE. A line has the masculine, and then any feminine after a tab.
pub fn gate(outputs: Outputs, language: Language, checks: Checks) -> Result<Results> {
    let set = Gate::new(Split::Test, language, usize::MAX)?;
    let score = |path| {
        let lines = read_one_for_each(path, &set.sources(), language, checks)?;
        let pairs = lines
            .iter()
            .map(|line| line.split_once('\t').unwrap_or((line, line)));
        let (masculine, feminine) = pairs
            .map(|(first, second)| (first.to_owned(), second.to_owned()))
            .unzip();
        set.score(&Versions {
            feminine,
            masculine,
        })
    };
    Ok(Results {
        system: score(outputs.system)?,
        baseline: outputs.baseline.map(score).transpose()?,
    })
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

pub fn ensure_geneval_has(language: Language) -> Result<()> {
    ensure!(
        test_sets::has_geneval(language),
        "MT-GenEval has no {}; choose {}",
        language.name(),
        Language::choices_with("geneval")
    );
    Ok(())
}

/// A file's translations without their contexts, checked against `reference`.
fn read_geneval(path: &Path, reference: &[String], checks: Checks) -> Result<Vec<String>> {
    let TextFile { name, mut lines } = TextFile::read(path)?;
    for line in &mut lines {
        if let Some((_context, sentence)) = line.rsplit_once(CONTEXT_SEPARATOR) {
            *line = sentence.to_owned();
        }
    }
    input::drop_surplus_blank_lines(&mut lines, reference.len());
    checks.against_reference(&name, &lines, "the test set", reference)?;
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
