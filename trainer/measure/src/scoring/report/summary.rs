//! Says in a sentence what a test found, by its first measure.

use crate::scoring::results::{Results, SIGNIFICANCE, Scored, interval_text};

pub(super) fn verdict(results: &Results) -> String {
    let layout = results.layout();
    let Some(&place) = results.supported().first() else {
        return format!("{} has too few lines to score.", layout.name());
    };
    let measure = &layout.measures[place];
    let opening = format!("By {} on {},", as_noun(measure.label), layout.name());
    let Some(baseline) = results.baseline() else {
        return format!(
            "{opening} {} scores {} (95% interval {}).",
            results.lineup.names[0],
            measure.text(),
            interval_text(measure.estimate.interval(), measure.decimals)
        );
    };
    let clauses: Vec<String> = results
        .challengers()
        .map(|system| against_baseline(results, system, place))
        .collect();
    format!(
        "{opening} where {} scores {}, {}.",
        baseline.name,
        measure.text(),
        clauses.join("; ")
    )
}

/// More is better in the first measure of every test.
fn against_baseline(results: &Results, system: Scored, place: usize) -> String {
    let change = results.comparison(system, place);
    let standing = match change.filter(|change| change.p_value < SIGNIFICANCE) {
        Some(change) if change.difference > 0.0 => "is better",
        Some(_) => "is worse",
        None => "does not clearly differ",
    };
    let score = system.section.measures[place].text();
    format!("{} {standing}, with {score}", system.name)
}

/// A measure's label inside a sentence: “clean pairs”, but BLEU.
fn as_noun(label: &str) -> String {
    if label.chars().skip(1).any(char::is_uppercase) {
        label.into()
    } else {
        format!("“{}”", label.trim().to_lowercase())
    }
}
