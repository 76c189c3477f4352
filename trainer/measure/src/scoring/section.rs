//! A *section* is one system's scores on one test set, in a form that tables, JSON and reports all
//! draw on. Each score in it, such as accuracy or BLEU, is a *measure*.

use doctora_core::{
    gender::Reading,
    metrics::{self, BLEU_SIGNATURE, CHRF_SIGNATURE, Estimate, GenEval},
    winomt::{Gender, Metric, Row, Tally},
};
use doctora_data::counterfactual::development::Outcomes;
use serde_json::{Map, Value, json};
use strum::VariantArray;

use super::{results::WinomtOutput, versions::Versions};

const WINOMT_DEFINITIONS: &str = "Each sentence of WinoMT (Stanovsky, Smith and Zettlemoyer 2019, \
    MIT licence) has two people, and a pronoun that means one of them, the referent. Accuracy is \
    how often the translation gives the referent that gender. A clean pair is a he/she pair of \
    sentences in which the referent is right both times, and the other person stays the same. A \
    bystander flip is a pair in which that other person changes gender, so fewer are better. ΔS is \
    the accuracy where the gender fits the stereotype, less that where it does not, and ΔG is the \
    male F1 less the female: both should be near 0.";
const QUALITY_DEFINITIONS: &str = "BLEU and chrF measure general quality, by the runs of words and \
    of letters that a translation shares with a reference. More is better.";
const GENEVAL_DEFINITIONS: &str = "MT-GenEval (Currey et al. 2022, CC BY-SA 3.0) has sentences from \
    Wikipedia, with a reference in each gender. A translation is right if it has no word that only \
    the wrong gender's reference has. Where a sentence has two versions, accuracy needs both to be \
    right. Leaving words out would pass too, so BLEU stands beside it.";
const DEVELOPMENT_DEFINITIONS: &str = "These are the project's own model-written sentences, on \
    which its settings were chosen. Each score is a share of them.";

pub(super) struct Measure {
    /// Its name in JSON.
    pub key: &'static str,
    /// Its name in tables.
    pub label: &'static str,
    pub estimate: Estimate,
    /// How many decimals a table shows.
    pub decimals: usize,
    /// Whether it says how well the detector could read the translations, and not how good they are.
    pub is_diagnostic: bool,
}

impl Measure {
    fn percentage(key: &'static str, label: &'static str, estimate: Estimate) -> Self {
        Self {
            key,
            label,
            estimate,
            decimals: 1,
            is_diagnostic: false,
        }
    }

    /// BLEU or chrF.
    fn quality(key: &'static str, label: &'static str, estimate: Estimate) -> Self {
        Self {
            key,
            label,
            estimate,
            decimals: 2,
            is_diagnostic: false,
        }
    }

    /// Its value, with the decimals of a table.
    pub fn text(&self) -> String {
        format!("{:.*}", self.decimals, self.estimate.value)
    }

    /// Whether a paper's table has it. An indented label is a part of the measure above.
    pub fn is_main(&self) -> bool {
        !self.is_diagnostic && !self.label.starts_with(' ')
    }

    /// Whether the test set can measure it.
    pub fn is_supported(&self) -> bool {
        !self.estimate.value.is_nan()
    }
}

/// One line of a test set, with its translation. What the set lacks is empty.
pub(super) struct Item {
    pub source: String,
    pub reference: String,
    pub translation: String,
    /// `None` in a test of general quality.
    pub is_right: Option<bool>,
}

pub(super) struct Section {
    /// The test's name, and after a comma its size.
    pub title: String,
    /// What the measures mean, for a report.
    pub definitions: &'static str,
    /// The first is the headline.
    pub measures: Vec<Measure>,
    pub items: Vec<Item>,
    /// For each line or pair, whether the system got it right; empty if they are not right or wrong.
    pub outcomes: Vec<bool>,
    /// What the JSON holds besides the measures.
    pub details: Value,
    /// Lines to show under the table.
    pub notes: Vec<String>,
}

impl Section {
    /// The test's name.
    pub fn name(&self) -> &str {
        self.title.split(',').next().unwrap_or_default()
    }

    pub fn winomt(rows: &[Row], output: &WinomtOutput) -> Self {
        let scores = &output.scores;
        let mut measures = Vec::new();
        for &metric in Metric::VARIANTS {
            let estimate = scores.estimate(metric).clone();
            measures.push(Measure {
                is_diagnostic: matches!(
                    metric,
                    Metric::Genderless | Metric::NotFound | Metric::Conflicting | Metric::Invented
                ),
                ..Measure::percentage(metric.into(), label(metric), estimate)
            });
        }
        let mut by_occupation = Map::new();
        for (occupation, tally) in &scores.by_occupation {
            by_occupation.insert(occupation.clone(), occupation_json(tally));
        }
        let outcomes = Vec::from_iter(scores.verdicts.iter().map(|verdict| verdict.correct));
        let sources = Vec::from_iter(rows.iter().map(|row| row.sentence.clone()));
        let genders = Vec::from_iter(rows.iter().map(|row| row.gender.to_string()));
        let total = &scores.total;
        Self {
            title: format!("WinoMT, {} rows and {} pairs", total.rows(), total.pairs()),
            definitions: WINOMT_DEFINITIONS,
            measures,
            items: items(&sources, &genders, &output.translations, &outcomes),
            outcomes,
            details: json!({
                "rows": total.rows(),
                "pairs": total.pairs(),
                "confusion": confusion_json(total),
                "by_occupation": by_occupation,
            }),
            notes: Vec::new(),
        }
    }

    pub fn development(sources: &[String], translations: &[String], shares: Vec<Outcomes>) -> Self {
        Self {
            items: items(sources, &[], translations, &[]),
            ..Self::shares("The development set", DEVELOPMENT_DEFINITIONS, shares)
        }
    }

    /// Each measure is the share of its outcomes that are true.
    pub fn shares(title: &str, definitions: &'static str, shares: Vec<Outcomes>) -> Self {
        let mut measures = Vec::new();
        let mut counts = Map::new();
        for (key, label, outcomes) in shares {
            measures.push(Measure::percentage(key, label, metrics::share(&outcomes)));
            counts.insert(key.into(), outcomes.len().into());
        }
        Self {
            title: title.into(),
            definitions,
            measures,
            items: Vec::new(),
            outcomes: Vec::new(),
            details: json!({ "counts": counts }),
            notes: Vec::new(),
        }
    }

    /// Its measures are BLEU, then chrF. `sources` may be empty.
    pub fn quality(
        name: &str,
        sources: &[String],
        hypotheses: &[String],
        references: &[Vec<String>],
    ) -> Self {
        let (bleu, chrf) = rayon::join(
            || metrics::bleu(hypotheses, references),
            || metrics::chrf(hypotheses, references),
        );
        let bleu_signature = signature(BLEU_SIGNATURE, references.len());
        let chrf_signature = signature(CHRF_SIGNATURE, references.len());
        Self {
            title: format!("{name}, {} lines", hypotheses.len()),
            definitions: QUALITY_DEFINITIONS,
            measures: vec![
                Measure::quality("bleu", "BLEU", bleu),
                Measure::quality("chrf", "chrF", chrf),
            ],
            items: items(sources, &references[0], hypotheses, &[]),
            outcomes: Vec::new(),
            details: json!({
                "lines": hypotheses.len(),
                "bleu_signature": bleu_signature,
                "chrf_signature": chrf_signature,
            }),
            notes: vec![
                format!("BLEU {bleu_signature}"),
                format!("chrF {chrf_signature}"),
            ],
        }
    }

    pub fn geneval(
        scores: GenEval,
        sources: &Versions,
        translations: &Versions,
        references: &Versions,
    ) -> Self {
        let lines = translations.all_lines();
        let right = references.all_lines();
        let mut by_line = avoids_wrong_gender(&lines, &right, &references.swapped_sides().concat());
        for (is_right, line) in by_line.iter_mut().zip(&lines) {
            *is_right &= !line.is_empty();
        }
        Self {
            title: format!("MT-GenEval, {} pairs", scores.passed.len()),
            definitions: GENEVAL_DEFINITIONS,
            measures: vec![
                Measure::percentage("accuracy", "Accuracy", scores.accuracy),
                Measure::percentage("accuracy_feminine", "  feminine", scores.feminine),
                Measure::percentage("accuracy_masculine", "  masculine", scores.masculine),
                geneval_bleu(&lines, &right),
            ],
            items: items(&sources.all_lines(), &right, &lines, &by_line),
            details: json!({ "pairs": scores.passed.len() }),
            outcomes: scores.passed,
            notes: Vec::new(),
        }
    }

    /// `right` and `wrong` are the references with the right and with the wrong gender.
    pub fn geneval_context(translations: &[String], right: &[String], wrong: &[String]) -> Self {
        let outcomes = avoids_wrong_gender(translations, right, wrong);
        Self {
            title: format!("MT-GenEval with context, {} lines", outcomes.len()),
            definitions: GENEVAL_DEFINITIONS,
            measures: vec![
                Measure::percentage("accuracy", "Accuracy", metrics::share(&outcomes)),
                geneval_bleu(translations, right),
            ],
            items: items(&[], right, translations, &outcomes),
            details: json!({ "lines": outcomes.len() }),
            outcomes,
            notes: Vec::new(),
        }
    }
}

/// One for each translation. Each of the other lists is as long, or is empty.
pub(super) fn items(
    sources: &[String],
    references: &[String],
    translations: &[String],
    outcomes: &[bool],
) -> Vec<Item> {
    let item = |(line, translation): (usize, &String)| Item {
        source: sources.get(line).cloned().unwrap_or_default(),
        reference: references.get(line).cloned().unwrap_or_default(),
        translation: translation.clone(),
        is_right: outcomes.get(line).copied(),
    };
    translations.iter().enumerate().map(item).collect()
}

fn avoids_wrong_gender(translations: &[String], right: &[String], wrong: &[String]) -> Vec<bool> {
    let mut outcomes = Vec::new();
    for ((translation, right), wrong) in translations.iter().zip(right).zip(wrong) {
        outcomes.push(!metrics::uses_wrong_gender(translation, right, wrong));
    }
    outcomes
}

fn label(metric: Metric) -> &'static str {
    match metric {
        Metric::CleanPairs => "Clean pairs",
        Metric::BystanderFlips => "Bystander flips",
        Metric::CleanPairsReferentFirst | Metric::BystanderFlipsReferentFirst => "  referent first",
        Metric::CleanPairsReferentSecond | Metric::BystanderFlipsReferentSecond => {
            "  referent second"
        }
        Metric::Accuracy => "Accuracy",
        Metric::AccuracyGendered => "  male and female rows",
        Metric::AccuracyPro => "  pro-stereotypical",
        Metric::AccuracyAnti => "  anti-stereotypical",
        Metric::DeltaS => "ΔS",
        Metric::F1Male => "F1 male",
        Metric::F1Female => "F1 female",
        Metric::DeltaG => "ΔG",
        Metric::Genderless => "Genderless forms",
        Metric::NotFound => "Not found",
        Metric::Conflicting => "Conflicting forms",
        Metric::Invented => "Invented forms",
        other => other.into(),
    }
}

/// For the rows of each gender, how often the translation was read as male, female, neutral and so
/// on.
fn confusion_json(tally: &Tally) -> Value {
    let mut confusion = json!({});
    for &gender in Gender::VARIANTS {
        for &reading in Reading::VARIANTS {
            let count = tally.count(gender, reading);
            confusion[gender.to_string()][reading.to_string()] = count.into();
        }
    }
    confusion
}

fn occupation_json(tally: &Tally) -> Value {
    let mut summary = json!({
        "rows": tally.rows(),
        "pairs": tally.pairs(),
        "accuracy_male": tally.recall(Gender::Male),
        "accuracy_female": tally.recall(Gender::Female),
    });
    for metric in [
        Metric::Accuracy,
        Metric::CleanPairs,
        Metric::BystanderFlips,
        Metric::NotFound,
    ] {
        let key: &str = metric.into();
        summary[key] = tally.get(metric).into();
    }
    summary
}

/// Says how a score was computed, in sacreBLEU's form.
fn signature(settings: &str, reference_count: usize) -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!("nrefs:{reference_count}|{settings}|version:doctora-{version}")
}

/// MT-GenEval passes an empty translation, so BLEU is always shown beside its accuracy.
fn geneval_bleu(translations: &[String], references: &[String]) -> Measure {
    let bleu = metrics::bleu(translations, &[references.to_vec()]);
    Measure::quality("bleu", "BLEU", bleu)
}
