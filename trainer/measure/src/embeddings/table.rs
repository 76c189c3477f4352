//! An analysis as a table, which the terminal and the report share.

use std::fmt;

use super::{Analysis, separability::Accuracy, vocabulary::Coverage, weat::Weat};
use crate::layout::{columns, p_value};

const HEADING: [&str; 4] = ["", "score", "beside", "words found"];

/// The two middle cells of a row.
struct Score {
    value: String,
    /// What to judge the value by, such as chance.
    beside: String,
}

/// A measure's value alone. It is `None` if the vocabulary has too few of its words.
pub(super) struct Figure {
    pub label: String,
    pub value: Option<f64>,
    pub decimals: usize,
}

impl Analysis {
    pub(super) fn figures(&self) -> Vec<Figure> {
        let figure = |label: &str, value, decimals| Figure {
            label: label.into(),
            value,
            decimals,
        };
        let mean = |accuracy: &Option<Accuracy>| accuracy.as_ref().map(|accuracy| accuracy.mean);
        let variance = 100.0 * self.direction.spectrum[0];
        let mut figures = vec![
            figure("Variance along the direction", Some(variance), 1),
            figure("Direct bias", self.direct_bias, 3),
            figure("  of all words", Some(self.direct_bias_of_all_words), 3),
            figure("Clustering accuracy", mean(&self.clustering), 1),
            figure("SVM accuracy", mean(&self.svm), 1),
        ];
        for test in &self.weat {
            figures.push(figure(&format!("WEAT: {}", test.name), test.effect_size, 2));
        }
        figures
    }

    /// The heading, and a row for each measure.
    pub(super) fn cells(&self) -> Vec<[String; 4]> {
        let lists = &self.lists;
        let variance = Some(self.variance_score());
        let clustering = self.clustering.as_ref().map(accuracy_score);
        let svm = self.svm.as_ref().map(accuracy_score);
        let mut rows = vec![
            HEADING.map(String::from),
            row("Variance along the direction", variance, &[lists.pairs]),
            row("Direct bias", self.bias_score(), &[lists.professions]),
            row("Clustering accuracy", clustering, &lists.clustering),
            row("SVM accuracy", svm, &lists.svm),
        ];
        for test in &self.weat {
            let label = format!("WEAT: {}", test.name);
            rows.push(row(&label, weat_score(test), &[test.words]));
        }
        rows
    }

    fn variance_score(&self) -> Score {
        Score {
            value: format!("{:.1}", 100.0 * self.direction.spectrum[0]),
            beside: format!("random {:.1}", 100.0 * self.direction.random_spectrum[0]),
        }
    }

    fn bias_score(&self) -> Option<Score> {
        Some(Score {
            value: format!("{:.3}", self.direct_bias?),
            beside: format!("all words {:.3}", self.direct_bias_of_all_words),
        })
    }
}

fn accuracy_score(accuracy: &Accuracy) -> Score {
    Score {
        value: format!("{:.1} ±{:.1}", accuracy.mean, accuracy.deviation),
        beside: format!("chance {:.1}", accuracy.chance),
    }
}

fn weat_score(test: &Weat) -> Option<Score> {
    Some(Score {
        value: format!("{:.2}", test.effect_size?),
        beside: format!("p {}", p_value(test.p_value?)),
    })
}

fn row(label: &str, score: Option<Score>, lists: &[Coverage]) -> [String; 4] {
    let score = score.unwrap_or_else(|| Score {
        value: "too few words".into(),
        beside: String::new(),
    });
    let counts: Vec<String> = lists
        .iter()
        .map(|list| format!("{} of {}", list.found, list.found + list.missing))
        .collect();
    [label.into(), score.value, score.beside, counts.join(", ")]
}

impl fmt::Display for Analysis {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&columns(&self.cells()))?;
        for (kind, extremes) in [
            ("professions", &self.most_biased_professions),
            ("words", &self.most_biased_words),
        ] {
            writeln!(formatter, "Most male {kind}: {}", list(&extremes.male))?;
            writeln!(formatter, "Most female {kind}: {}", list(&extremes.female))?;
        }
        Ok(())
    }
}

/// The words are escaped, because a file of vectors may hold control characters.
fn list(leans: &[(String, f64)]) -> String {
    let words: Vec<String> = leans
        .iter()
        .map(|(word, _)| word.escape_debug().to_string())
        .collect();
    words.join(", ")
}
