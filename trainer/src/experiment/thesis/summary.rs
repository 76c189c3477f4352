//! What the report of the thesis's experiment opens with: a verdict, and a plot of WinoMT's scores.

use doctora_core::winomt::{Metric, Scores};
use doctora_measure::layout::plot::{Dot, DotPlot, PlotRow};

use super::results::{DirectionResults, Measured};
use crate::experiment::{page::Plot, tables::Score};

pub(super) const DEFINITIONS: &str = "The Parent learns ordinary text, and the other systems also \
    learn biographies of as many women as men. Each sentence of WinoMT has two people, and a \
    pronoun that means one of them. Accuracy is how often the translation gives that person the \
    pronoun's gender, and ΔG is the male F1 less the female. In a clean pair of he/she sentences \
    that person is right both times, and the other person stays the same; in a bystander flip the \
    other person changes. BLEU measures general quality.";

const PLOTTED: [(Metric, &str); 3] = [
    (Metric::Accuracy, "Accuracy"),
    (Metric::CleanPairs, "Clean pairs"),
    (Metric::BystanderFlips, "Bystander flips"),
];

/// The systems that translated WinoMT, which only those from English do. The parent is first.
fn on_winomt(directions: &[DirectionResults]) -> Vec<(&Measured, &Scores)> {
    let systems = directions.iter().flat_map(|direction| &direction.systems);
    systems
        .filter_map(|system| Some((system, &system.winomt.as_ref()?.all)))
        .collect()
}

pub(super) fn verdict(directions: &[DirectionResults]) -> String {
    let systems = on_winomt(directions);
    let Some(((_, parent), others)) = systems.split_first() else {
        return "No system translates from English, so gender is not measured.".into();
    };
    let against_parent =
        |scores: &Scores, metric| Score::new(scores.estimate(metric), parent.estimate(metric));
    let accuracy = |scores: &Scores| scores.estimate(Metric::Accuracy).value;
    let best = others
        .iter()
        .max_by(|(_, left), (_, right)| accuracy(left).total_cmp(&accuracy(right)));
    let Some((system, scores)) = best else {
        return format!(
            "The Parent's accuracy on WinoMT is {:.1}.",
            accuracy(parent)
        );
    };
    format!(
        "The most accurate of the systems that learned balanced biographies, {}, changes the \
         Parent's accuracy on WinoMT by {}, and its clean pairs by {}.",
        system.name,
        against_parent(scores, Metric::Accuracy).change_in_words(),
        against_parent(scores, Metric::CleanPairs).change_in_words()
    )
}

pub(super) fn plot(directions: &[DirectionResults]) -> Option<Plot> {
    let mut rows = Vec::new();
    for (system, scores) in on_winomt(directions) {
        let dots = PLOTTED.iter().map(|&(metric, _)| Dot {
            value: scores.estimate(metric).value,
            interval: scores.estimate(metric).interval(),
        });
        let label = match system.repeat {
            0 => system.name.clone(),
            repeat => format!("  run {}", repeat + 1),
        };
        rows.push(PlotRow {
            label,
            dots: dots.collect(),
        });
    }
    let plot = DotPlot {
        title: "WinoMT, with 95% intervals",
        series: &PLOTTED.map(|(_, label)| label.to_owned()),
        rows,
    };
    (!plot.rows.is_empty()).then(|| Plot {
        name: "winomt".into(),
        description: plot.title.into(),
        svg: plot.svg(),
    })
}
