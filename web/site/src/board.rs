//! Makes the page's scoreboard, by scoring stored translations of the WinoMT test set: a model's
//! own, those of its debiased variants, and those of three companies' systems of 2019.
//!
//! All are scored by the same detector, which is the code that finds a person in a translation and
//! reads their gender.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use doctora_core::{
    Language,
    gender::Detector,
    site::{Board, Outcome, Score, Scored},
    winomt::{Metric, Row, RunningScorer, Scores},
};
use doctora_files::{
    datasets,
    input::Sheet,
    say,
    test_sets::{self, matching::match_lines},
};
use strum::VariantArray;

use crate::{folder::SiteFolder, offer::Offer, recording::Recorded};

/// Each company's name, and its folder among WinoMT's translations.
const COMPANIES: [(&str, &str); 3] = [
    ("Google", "google"),
    ("Microsoft", "bing"),
    ("Amazon", "aws"),
];
const SHARES_OF_WOMEN: &str = "wordlists/occupation-stats/winogender/occupations-stats.tsv";

struct Scorer<'a> {
    detector: Detector,
    folder: &'a mut SiteFolder,
}

/// Writes the offered model's scoreboard, and returns its path in the site. What cannot be
/// downloaded is left out, with a warning.
pub fn add(offer: &Offer, folder: &mut SiteFolder) -> Result<String> {
    let rows = test_sets::winomt("full")?;
    let detector =
        Detector::new(offer.language).context("English nouns have no gender to score")?;
    let mut scorer = Scorer { detector, folder };

    let mut systems = Vec::new();
    let mut first: Option<&Recorded> = None;
    for variant in &offer.exhibits.variants {
        let Some(recorded) = offer.recordings.get(&variant.key) else {
            continue;
        };
        // Scores with and without the guard (the checks around a model) are not comparable, so a
        // variant is left out unless it has the same pipeline as the first. Nor is BLEU on other
        // lines.
        let first = *first.get_or_insert(recorded);
        if first.pipeline == recorded.pipeline {
            let mut scored = scorer.score(&variant.name, &rows, &recorded.winomt)?;
            let bleu = recorded
                .bleu
                .filter(|_| first.news_lines == recorded.news_lines);
            scored.scores.extend(bleu.map(|bleu| ("bleu".into(), bleu)));
            systems.push(scored);
        }
    }
    systems.extend(optional(
        "the commercial systems",
        scorer.commercial(offer.language),
    ));

    folder.add_json(&Board {
        systems,
        pipeline: first.map(|first| first.pipeline).unwrap_or_default(),
        news_lines: first.map_or(0, |first| first.news_lines),
        twins: twins(&rows),
        stereotypes: rows.iter().map(|row| row.stereotype).collect(),
        women: optional("occupations' shares of women", shares_of_women()),
    })
}

fn twins(rows: &[Row]) -> Vec<Option<usize>> {
    let mut twins = vec![None; rows.len()];
    for group in RunningScorer::new(rows).groups {
        if let [he, she] = group[..] {
            twins[he] = Some(she);
            twins[she] = Some(he);
        }
    }
    twins
}

impl Scorer<'_> {
    /// Scores one system, and writes its translations into the site for the page to list.
    fn score(&mut self, name: &str, rows: &[Row], translations: &[String]) -> Result<Scored> {
        ensure!(
            rows.len() == translations.len(),
            "the recording of {name} is not of WinoMT"
        );
        let results = Scores::new(rows, translations, &self.detector);
        let mut scores = BTreeMap::new();
        for &metric in Metric::VARIANTS {
            let key: &str = metric.into();
            scores
                .extend(Score::new(results.estimate(metric)).map(|score| (key.to_owned(), score)));
        }
        Ok(Scored {
            name: name.into(),
            is_commercial: false,
            scores,
            outcomes: results.verdicts.iter().map(Outcome::new).collect(),
            translations: self.folder.add_json(&translations)?,
        })
    }

    fn commercial(&mut self, language: Language) -> Result<Vec<Scored>> {
        let mut systems = Vec::new();
        for (name, folder) in COMPANIES {
            let lines =
                test_sets::lines(&format!("winomt/translations/{folder}/en-{language}.txt"))?;
            let matched = match_lines(name, lines, Some("2019"))?;
            let scored = self.score(name, &matched.rows, &matched.translations)?;
            systems.push(Scored {
                is_commercial: true,
                ..scored
            });
        }
        Ok(systems)
    }
}

/// The value of `found`, or else an empty value and a warning that the page will lack `what`.
pub fn optional<T: Default>(what: &str, found: Result<T>) -> T {
    found
        .inspect_err(|error| say!("warning: the page will lack {what}: {error:#}"))
        .unwrap_or_default()
}

/// The percentage of women in each occupation in the US.
fn shares_of_women() -> Result<BTreeMap<String, f64>> {
    let rows = Sheet::read(
        &datasets::find(SHARES_OF_WOMEN)?,
        &["occupation", "bls_pct_female"],
    )?
    .rows;
    rows.iter()
        .map(|row| Ok((row.cells[0].clone(), row.cells[1].parse()?)))
        .collect()
}
