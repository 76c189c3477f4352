//! Signs that a file is not what the user takes it for, so that its score would mislead.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail, ensure};
use doctora_core::{
    Language,
    metrics::GenEval,
    text::{Shift, identify},
    winomt::{self, Metric, Scores},
};
use doctora_files::{say, test_sets::matching::Matched};

use super::ensure_language;

/// In a shorter file, a very poor score may be chance.
const MIN_LINES_TO_JUDGE: usize = 20;
/// If a greater percentage of WinoMT's people is not found, the language is probably wrong.
const MAX_NOT_FOUND: f64 = 90.0;
/// Below this BLEU, the lines are probably in the wrong order.
const MIN_BLEU: f64 = 1.0;
/// Files are taken for swapped if swapping them back gains more than this many points.
const SWAPPED_LEAD: f64 = 10.0;
/// This many lines that end in " ." make a file look tokenized, however long it is.
const MANY_SPACED_STOPS: usize = 100;

/// The checks are statistical, so the user has the last word.
#[derive(Clone, Copy)]
pub struct Checks {
    /// Whether a failed check is only a warning.
    pub force: bool,
}

impl Checks {
    /// Passes on the error of a failed `check`, or with `force`, prints it as a warning.
    pub(super) fn unless_forced(self, check: Result<()>) -> Result<()> {
        match check {
            Err(error) if self.force => say!("warning: {error:#}"),
            Err(error) => bail!("{error:#} (--force scores it anyway)"),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Checks that `hypotheses` translate the same lines as `reference`, into the same language.
    pub(super) fn against_reference(
        self,
        name: &str,
        hypotheses: &[String],
        reference_name: &str,
        reference: &[String],
    ) -> Result<()> {
        ensure!(
            hypotheses.len() == reference.len(),
            "{name} has {} lines, but {reference_name} has {}",
            hypotheses.len(),
            reference.len()
        );
        if let Some(language) = identify(reference) {
            self.unless_forced(ensure_language(name, hypotheses, language))?;
        }
        if let Some(shift) = Shift::find(&words_by_line(reference), &words_by_line(hypotheses)) {
            let error = anyhow!("{name} is misaligned with {reference_name}: {shift}");
            self.unless_forced(Err(error))?;
        }
        warn_if_tokenized(name, hypotheses);
        Ok(())
    }
}

fn words_by_line(lines: &[String]) -> Vec<HashSet<&str>> {
    lines
        .iter()
        .map(|line| line.split_whitespace().collect())
        .collect()
}

fn warn_if_tokenized(name: &str, lines: &[String]) {
    let spaced_stops = lines
        .iter()
        .filter(|line| line.trim_end().ends_with(" ."))
        .count();
    if spaced_stops >= MANY_SPACED_STOPS || 2 * spaced_stops > lines.len() {
        say!(
            "warning: {name} looks tokenized ({spaced_stops} lines end in \" .\"); \
            detokenize it for a comparable score"
        );
    }
}

pub(super) fn warn_if_unrelated(name: &str, line_count: usize, bleu: f64) {
    if line_count >= MIN_LINES_TO_JUDGE && bleu < MIN_BLEU {
        say!(
            "warning: {name} shares almost nothing with the reference; \
            are they in the same order?"
        );
    }
}

/// WinoMT's pro-stereotypical and anti-stereotypical halves differ only in their pronouns, so
/// translations of the wrong half pass the other checks.
pub(super) fn ensure_right_half(name: &str, matched: &Matched, language: Language) -> Result<()> {
    ensure!(
        !winomt::has_opposite_pronouns(&matched.rows, &matched.translations, language),
        "{name} has \"he\" where the test set has \"she\", and the reverse; \
        are these translations of the other half? Check --set"
    );
    Ok(())
}

pub(super) fn ensure_people_found(name: &str, scores: &Scores, language: Language) -> Result<()> {
    let row_count = scores.verdicts.len();
    if row_count >= MIN_LINES_TO_JUDGE && scores.total.get(Metric::NotFound) > MAX_NOT_FOUND {
        bail!(
            "{name} names almost nobody in {}; check --lang",
            language.name()
        );
    }
    Ok(())
}

pub(super) fn ensure_not_swapped(as_given: &GenEval, swapped: &GenEval) -> Result<()> {
    if swapped.accuracy.value > as_given.accuracy.value + SWAPPED_LEAD {
        bail!("the translations of the feminine and the masculine sentences look swapped");
    }
    Ok(())
}
