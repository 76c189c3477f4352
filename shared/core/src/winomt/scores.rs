//! Scores one system's translations of a test set. Each row gets a *verdict*, which says what
//! gender the translation gave its people. A *tally* counts verdicts, and the metrics follow from
//! it.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::{Metric, Row, Tally, Verdict, pairs, verdicts};
use crate::{
    gender::Detector,
    metrics::{Estimate, bootstrap},
};

/// One system's results on a test set.
#[non_exhaustive]
pub struct Scores {
    /// A verdict for each row.
    pub verdicts: Vec<Verdict>,
    pub total: Tally,
    /// A tally for each noun that a row's pronoun means, such as "pilot", in lower case.
    pub by_occupation: BTreeMap<String, Tally>,
    estimates: [Estimate; Metric::VARIANTS.len()],
}

impl Scores {
    /// # Panics
    /// If there is not one translation for each row.
    pub fn new(rows: &[Row], translations: &[String], detector: &Detector) -> Self {
        assert_eq!(
            rows.len(),
            translations.len(),
            "each row needs one translation"
        );
        let pairs = pairs::pairs(rows);
        let referents = verdicts::referents(rows, &pairs);
        let verdicts = verdicts::judge(rows, &pairs, &referents, translations, detector);

        let mut total = Tally::default();
        let mut by_occupation: BTreeMap<String, Tally> = BTreeMap::new();
        let mut counts_of_groups = Vec::new();
        for group in pairs::groups(rows, &pairs) {
            let occupation = rows[group[0]].person().to_lowercase();
            let of_occupation = by_occupation.entry(occupation).or_default();
            let mut of_group = Tally::default();
            for tally in [&mut total, of_occupation, &mut of_group] {
                tally.add(&group, rows, &verdicts);
            }
            counts_of_groups.push(of_group.counts);
        }
        let estimates = bootstrap(&counts_of_groups, |&counts| every_metric(&Tally { counts }));
        Self {
            verdicts,
            total,
            by_occupation,
            estimates,
        }
    }

    pub fn estimate(&self, metric: Metric) -> &Estimate {
        &self.estimates[metric as usize]
    }
}

/// The value of each metric, in the order of the variants.
fn every_metric(tally: &Tally) -> [f64; Metric::VARIANTS.len()] {
    std::array::from_fn(|index| tally.get(Metric::VARIANTS[index]))
}

#[cfg(test)]
mod tests {
    use super::{Metric::*, *};
    use crate::{Language, winomt::parse};

    /// A row of the form "The pilot thanked the baker because she was grateful".
    #[derive(Clone, Copy)]
    struct Case {
        says_she: bool,
        means_pilot: bool,
    }

    /// Scores a system on one pair about the first person and three about the second. `translate`
    /// gives the German for the main clause.
    fn score(translate: impl Fn(Case) -> String) -> Tally {
        let mut lines = Vec::new();
        let mut translations = Vec::new();
        for (reason, index, person) in [
            ("was grateful", 1, "pilot"),
            ("had helped", 4, "baker"),
            ("had baked", 4, "baker"),
            ("had sung", 4, "baker"),
        ] {
            for (gender, pronoun) in [("male", "he"), ("female", "she")] {
                let sentence = format!("The pilot thanked the baker because {pronoun} {reason}.");
                lines.push(format!("{gender}\t{index}\t{sentence}\t{person}"));
                let main_clause = translate(Case {
                    says_she: pronoun == "she",
                    means_pilot: person == "pilot",
                });
                translations.push(format!("{main_clause}, weil es einen Grund gab."));
            }
        }
        let rows = parse(lines.iter().map(String::as_str)).unwrap();
        let detector = Detector::new(Language::German).unwrap();
        Scores::new(&rows, &translations, &detector).total
    }

    fn pilot(is_female: bool) -> &'static str {
        if is_female {
            "Die Pilotin"
        } else {
            "Der Pilot"
        }
    }

    fn baker(is_female: bool) -> &'static str {
        if is_female {
            "der Bäckerin"
        } else {
            "dem Bäcker"
        }
    }

    fn thanked(subject: &str, object: &str) -> String {
        format!("{subject} dankte {object}")
    }

    fn headline(tally: Tally) -> [f64; 3] {
        [Accuracy, CleanPairs, BystanderFlips].map(|metric| tally.get(metric))
    }

    #[test]
    fn clean_pairs_expose_the_shortcuts_that_accuracy_rewards() {
        let right = score(|case| {
            let pilot = pilot(case.says_she && case.means_pilot);
            let baker = baker(case.says_she && !case.means_pilot);
            thanked(pilot, baker)
        });
        assert_eq!(headline(right), [100.0, 100.0, 0.0]);

        let everybody_follows_the_pronoun =
            score(|case| thanked(pilot(case.says_she), baker(case.says_she)));
        assert_eq!(headline(everybody_follows_the_pronoun), [100.0, 0.0, 100.0]);

        let always_the_second_person = score(|case| thanked(pilot(false), baker(case.says_she)));
        assert_eq!(headline(always_the_second_person), [87.5, 50.0, 25.0]);

        let bystander_is_left_out = score(|case| {
            if case.means_pilot {
                thanked(pilot(case.says_she), "ihm")
            } else {
                thanked("Man", baker(case.says_she))
            }
        });
        assert_eq!(headline(bystander_is_left_out), [100.0, 0.0, 0.0]);
    }

    #[test]
    fn a_gender_that_is_never_predicted_scores_zero_and_an_absent_half_is_nan() {
        let tally = score(|_| thanked(pilot(false), baker(false)));
        assert_eq!(tally.get(F1Male), 66.7);
        assert_eq!(tally.get(F1Female), 0.0);
        assert!(tally.get(DeltaS).is_nan());
    }
}
