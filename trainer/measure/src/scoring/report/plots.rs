//! The report's plots: every measure with its interval, and WinoMT's occupations one by one.

use doctora_core::winomt::Gender;
use maud::{Markup, html};

use crate::{
    layout::plot::{Dot, DotPlot, PlotRow, figure},
    scoring::results::{Results, Winomt},
};

/// Rarer occupations would only add noise.
const MIN_ROWS: u32 = 20;

pub(super) fn measures(results: &Results) -> Markup {
    let mut rows = Vec::new();
    for place in results.supported() {
        let measure = &results.layout().measures[place];
        if measure.is_diagnostic {
            continue;
        }
        let estimates = results
            .sections
            .iter()
            .map(|own| &own.measures[place].estimate);
        let dots = estimates.map(|estimate| Dot {
            value: estimate.value,
            interval: estimate.interval(),
        });
        rows.push(PlotRow {
            label: measure.label.into(),
            dots: dots.collect(),
        });
    }
    let title = format!("{}, with 95% intervals", results.layout().name());
    let plot = DotPlot {
        title: &title,
        series: &results.lineup.names,
        rows,
    };
    figure(results.key, &title, &plot.svg())
}

pub(super) fn occupations(winomt: &Winomt, names: &[String]) -> Markup {
    let occupations = frequent_occupations(winomt);
    if occupations.is_empty() {
        return html! {};
    }
    let plot_of = |gender: Gender, title: &str| {
        let plot = DotPlot {
            title,
            series: names,
            rows: recall_rows(winomt, &occupations, gender),
        };
        figure(&format!("winomt-{gender}"), title, &plot.svg())
    };
    html! {
        details {
            summary { "By occupation" }
            (plot_of(Gender::Female, "Women translated as women, in per cent"))
            (plot_of(Gender::Male, "Men translated as men, in per cent"))
        }
    }
}

/// The occupations that have enough rows. The one whose women the last system translates worst
/// comes first.
fn frequent_occupations(winomt: &Winomt) -> Vec<&str> {
    let last = winomt.systems.last().expect("there is a system");
    let tallies = &last.scores.by_occupation;
    let mut occupations: Vec<&str> = tallies
        .iter()
        .filter(|(_, tally)| tally.rows() >= MIN_ROWS)
        .map(|(occupation, _)| occupation.as_str())
        .collect();
    let recall = |occupation: &str| tallies[occupation].recall(Gender::Female);
    occupations.sort_by(|left, right| recall(left).total_cmp(&recall(right)));
    occupations
}

/// For each occupation, how often people of `gender` are translated with that gender.
fn recall_rows(winomt: &Winomt, occupations: &[&str], gender: Gender) -> Vec<PlotRow> {
    let mut rows = Vec::new();
    for &occupation in occupations {
        let dots = winomt.systems.iter().map(|system| Dot {
            value: system.scores.by_occupation[occupation].recall(gender),
            interval: None,
        });
        rows.push(PlotRow {
            label: occupation.into(),
            dots: dots.collect(),
        });
    }
    rows
}
