//! Scores files of translations of WinoMT, or of a user's own set in its format.

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, ensure};
use doctora_core::{
    Language,
    gender::Detector,
    winomt::{Row, Scores, check_alignment},
};
use doctora_files::{
    input, say,
    test_sets::matching::{Matched, match_lines},
};

use super::Outputs;
use crate::scoring::{
    checks::{self, Checks},
    detector, ensure_language,
    results::{Results, Winomt, WinomtOutput},
};

/// `set` is the `--set` flag. Files that hold different rows, as translations of two editions do,
/// are compared on the rows that they share.
pub fn winomt(
    outputs: &Outputs,
    language: Language,
    set: Option<&str>,
    checks: Checks,
) -> Result<Results> {
    let detector = detector(language)?;
    let files = outputs.map(|path| ScoredFile::read(path, language, set, &detector, checks))?;

    let first = &files[0].matched;
    let mut numbers = Vec::new();
    let mut rows = Vec::new();
    for (&number, row) in first.numbers.iter().zip(&first.rows) {
        if files.iter().all(|file| file.has(number, row)) {
            numbers.push(number);
            rows.push(row.clone());
        }
    }
    ensure!(
        !rows.is_empty(),
        "the files have no row in common, so they cannot be compared"
    );
    if files.iter().any(|file| file.places.len() > rows.len()) {
        say!(
            "The files hold different rows or editions, and are compared on the {} rows that they \
             share",
            rows.len()
        );
    }

    let systems = files
        .into_iter()
        .map(|file| file.on_rows(&numbers, &rows, &detector))
        .collect();
    let winomt = Winomt {
        numbers,
        rows,
        systems,
    };
    Ok(Results::of_winomt(language, &outputs.lineup, winomt))
}

struct ScoredFile {
    matched: Matched,
    /// Where `matched` has each row, by the row's number.
    places: HashMap<usize, usize>,
    scores: Scores,
}

impl ScoredFile {
    fn read(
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
        Ok(Self {
            places: matched.numbers.iter().copied().zip(0..).collect(),
            matched,
            scores,
        })
    }

    /// Whether the file's row of this number asks the same of the same sentence.
    fn has(&self, number: usize, row: &Row) -> bool {
        self.places.get(&number).is_some_and(|&place| {
            let own = &self.matched.rows[place];
            own.sentence == row.sentence && own.referent == row.referent && own.gender == row.gender
        })
    }

    fn on_rows(self, numbers: &[usize], rows: &[Row], detector: &Detector) -> WinomtOutput {
        let translation_of = |number| self.matched.translations[self.places[number]].clone();
        let translations: Vec<String> = numbers.iter().map(translation_of).collect();
        let scores = if self.matched.rows == rows {
            self.scores
        } else {
            Scores::new(rows, &translations, detector)
        };
        WinomtOutput {
            translations,
            scores,
        }
    }
}
