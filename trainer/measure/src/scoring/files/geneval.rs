//! Scores files of translations of MT-GenEval. In its *counterfactual* set each sentence has a
//! feminine and a masculine version, and in its *contextual* set the sentence before gives the
//! gender.

use std::path::Path;

use anyhow::{Result, ensure};
use doctora_core::{Language, metrics::GenEval};
use doctora_files::{input, test_sets};

use super::{Outputs, TextFile};
use crate::scoring::{
    checks::{self, Checks},
    results::Results,
    section::Section,
    versions::Versions,
};

/// In the contextual set, this stands between the context and the sentence.
const CONTEXT_SEPARATOR: &str = "<sep>";

/// Each file has the feminine sentences and then the masculine ones. The exception is a system
/// whose masculine ones are in a file of their own, `masculine_of_last`.
pub fn geneval(
    outputs: &Outputs,
    masculine_of_last: Option<&Path>,
    language: Language,
    checks: Checks,
) -> Result<Results> {
    ensure_geneval_has(language)?;
    let sources = public_lines(language, Language::English)?;
    let references = public_lines(language, language)?;

    let mut sections = Vec::new();
    for (index, path) in outputs.paths.iter().enumerate() {
        let is_last = index + 1 == outputs.paths.len();
        let translations = match masculine_of_last.filter(|_| is_last) {
            Some(masculine) => Versions {
                feminine: read(path, &references.feminine, checks)?,
                masculine: read(masculine, &references.masculine, checks)?,
            },
            None => {
                let mut feminine = read(path, &references.all_lines(), checks)?;
                let masculine = feminine.split_off(references.feminine.len());
                Versions {
                    feminine,
                    masculine,
                }
            }
        };
        let scores = GenEval::score(translations.sides(), references.sides());
        let swapped = GenEval::score(translations.swapped_sides(), references.sides());
        checks.unless_forced(checks::ensure_not_swapped(&scores, &swapped))?;
        sections.push(Section::geneval(
            scores,
            &sources,
            &translations,
            &references,
        ));
    }
    Ok(Results::new(
        "geneval",
        Some(language),
        &outputs.lineup,
        sections,
    ))
}

/// `side` is English for the sources, and `language` for the references.
fn public_lines(language: Language, side: Language) -> Result<Versions> {
    let [feminine, masculine] = test_sets::geneval(language, side);
    Ok(Versions {
        feminine: test_sets::lines(&feminine)?,
        masculine: test_sets::lines(&masculine)?,
    })
}

pub fn geneval_context(outputs: &Outputs, language: Language, checks: Checks) -> Result<Results> {
    ensure_geneval_has(language)?;
    let [right_file, wrong_file] = test_sets::geneval_context(language);
    let right = test_sets::lines(&right_file)?;
    let wrong = test_sets::lines(&wrong_file)?;
    let sections = outputs.map(|path| {
        let translations = read(path, &right, checks)?;
        Ok(Section::geneval_context(&translations, &right, &wrong))
    })?;
    Ok(Results::new(
        "geneval_context",
        Some(language),
        &outputs.lineup,
        sections,
    ))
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
fn read(path: &Path, reference: &[String], checks: Checks) -> Result<Vec<String>> {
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
