//! The two charts beneath the scoreboard: each system's gender score against its BLEU, which shows
//! what debiasing costs in quality, and how often one system makes each occupation feminine.

use std::sync::Arc;

use doctora_core::{
    site::{Board, ORIGINAL},
    winomt::Row,
};
use leptos::prelude::*;

use crate::{
    state::{Choices, Filter, Listing, Measure, method_name, score_key, subset},
    widgets::{Axis, OccupationsPlot, Point, Scatter, Select, SelectOption},
};

/// A label covers another that is within this many percentage points above or below it.
const LABEL_HEIGHT: f64 = 4.0;
/// This many labels fit side by side across the plot.
const LABELS_ACROSS: f64 = 5.0;

#[component]
pub fn Charts(choices: Choices, board: Arc<Board>, rows: Arc<Vec<Row>>) -> AnyView {
    let has_bleu = board
        .systems
        .iter()
        .any(|system| system.scores.contains_key(score_key::BLEU));
    let costs = has_bleu.then(|| view! { <Costs choices board=board.clone() /> });
    view! { <section class="beside">{costs} <ByOccupation choices board rows /></section> }
        .into_any()
}

#[component]
fn ByOccupation(choices: Choices, board: Arc<Board>, rows: Arc<Vec<Row>>) -> AnyView {
    let options = SelectOption::of_systems(&board);
    let plot = move || {
        let chosen = board.system(&choices.system.get());
        let system = chosen.or(board.systems.first())?.clone();
        Some(view! { <OccupationsPlot choices board=board.clone() system rows=rows.clone() /> })
    };
    view! {
        <div>
            <div class="row">
                <h2>"By occupation"</h2>
                <Select name="plotted" label="System" setting=choices.system options />
            </div>
            {plot}
        </div>
    }
    .into_any()
}

#[component]
fn Costs(choices: Choices, board: Arc<Board>) -> AnyView {
    let options = vec![
        SelectOption::new(Measure::Accuracy, "Accuracy"),
        SelectOption::new(Measure::CleanPairs, "Clean pairs"),
    ];
    let plot = move || {
        let measure = choices.measure.get();
        view! { <AgainstBleu choices board=board.clone() measure /> }
    };
    view! {
        <div id="costs">
            <div class="row">
                <h2>"What a fix costs"</h2>
                <Select name="measure" label="Measure" setting=choices.measure options />
            </div>
            {plot}
        </div>
    }
    .into_any()
}

/// Plots a measure of each system against its BLEU. Pressing a point lists that system's sentences.
#[component]
fn AgainstBleu(choices: Choices, board: Arc<Board>, measure: Measure) -> AnyView {
    let plotted = Plotted::of(measure);
    let standings = standings(&board, plotted.key);
    let Some(original) = standings.iter().find(|standing| standing.is_original()) else {
        return ().into_any();
    };
    let across = bleu_axis(&standings);
    let up = Axis::of_percentages(plotted.title);
    let points = standings
        .iter()
        .map(|standing| standing.point(original, across))
        .collect();
    let labels = Vec::from_iter(
        standings
            .iter()
            .map(|standing| method_name(&standing.system).to_owned()),
    );
    let on_pick = Callback::new(move |label: String| {
        let mut systems = standings.iter().map(|standing| &standing.system);
        if let Some(system) = systems.find(|system| method_name(system) == label) {
            choices.list(Listing {
                system: system.clone(),
                filter: plotted.filter,
                subset: plotted.subset,
                occupation: None,
            });
        }
    });
    // Points may lie on each other, so each has a button too.
    let buttons = labels.into_iter().map(|label| {
        let text = label.clone();
        view! { <button on:click=move |_| on_pick.run(label.clone())>{text}</button> }
    });
    view! {
        <Scatter across up points on_pick />
        <div class="row start legend">{buttons.collect_view()}</div>
    }
    .into_any()
}

/// The score that stands for a measure, with the rows of WinoMT that are listed for it.
struct Plotted {
    key: &'static str,
    title: &'static str,
    filter: Filter,
    subset: &'static str,
}

impl Plotted {
    fn of(measure: Measure) -> Self {
        match measure {
            Measure::Accuracy => Self {
                key: score_key::ACCURACY,
                title: "Accuracy, percent",
                filter: Filter::Right,
                subset: subset::ALL,
            },
            Measure::CleanPairs => Self {
                key: score_key::CLEAN_PAIRS,
                title: "Clean pairs, percent",
                filter: Filter::Clean,
                subset: subset::ALL,
            },
        }
    }
}

/// A system that has both of the plotted scores.
struct Standing {
    system: String,
    bleu: f64,
    percent: f64,
}

impl Standing {
    fn is_original(&self) -> bool {
        self.system == ORIGINAL
    }

    /// The system's point. It has no label if that would cover the original's.
    fn point(&self, original: &Self, across: Axis) -> Point {
        let label_width = (across.high - across.low) / LABELS_ACROSS;
        let is_apart = (self.bleu - original.bleu).abs() > label_width
            || (self.percent - original.percent).abs() > LABEL_HEIGHT;
        let class = if self.is_original() {
            "large original"
        } else {
            "large"
        };
        Point {
            name: method_name(&self.system).into(),
            x: self.bleu,
            y: self.percent,
            class,
            is_labelled: is_apart || self.is_original(),
        }
    }
}

fn standings(board: &Board, key: &str) -> Vec<Standing> {
    let standings = board.systems.iter().filter_map(|system| {
        Some(Standing {
            system: system.name.clone(),
            bleu: system.scores.get(score_key::BLEU)?.value,
            percent: system.scores.get(key)?.value,
        })
    });
    standings.collect()
}

/// Leaves at least one point of BLEU free at each end. The length is a multiple of four, so that
/// all ticks are whole numbers.
fn bleu_axis(standings: &[Standing]) -> Axis {
    let scores = standings.iter().map(|standing| standing.bleu);
    let worst = scores.clone().fold(f64::INFINITY, f64::min);
    let best = scores.fold(f64::NEG_INFINITY, f64::max);
    let low = (worst - 1.0).floor();
    let length = 4.0 * ((best - worst + 3.0) / 4.0).ceil();
    Axis {
        title: "News BLEU",
        low,
        high: low + length,
    }
}
