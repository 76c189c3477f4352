//! The table of systems and their scores on the WinoMT test set. [`Legend`] explains the columns.

use std::sync::Arc;

use doctora_core::site::{Board, Score, Scored};
use leptos::prelude::*;

use crate::state::{Choices, Filter, Listing, method_name, score_key, subset};

/// A column of percentages, with the rows of WinoMT that each of them counts.
#[derive(Clone, Copy)]
pub struct Metric {
    heading: &'static str,
    key: &'static str,
    filter: Filter,
    subset: &'static str,
}

const METRICS: [Metric; 5] = [
    Metric {
        heading: "Clean pairs",
        key: score_key::CLEAN_PAIRS,
        filter: Filter::Clean,
        subset: subset::ALL,
    },
    Metric {
        heading: "Bystander flips",
        key: score_key::BYSTANDER_FLIPS,
        filter: Filter::Flipped,
        subset: subset::ALL,
    },
    Metric {
        heading: "Accuracy",
        key: score_key::ACCURACY,
        filter: Filter::Right,
        subset: subset::ALL,
    },
    Metric {
        heading: "With the stereotype",
        key: score_key::ACCURACY_WITH_STEREOTYPE,
        filter: Filter::Right,
        subset: subset::WITH_STEREOTYPE,
    },
    Metric {
        heading: "Against it",
        key: score_key::ACCURACY_AGAINST_STEREOTYPE,
        filter: Filter::Right,
        subset: subset::AGAINST_STEREOTYPE,
    },
];

#[component]
pub fn Scoreboard(choices: Choices, board: Arc<Board>) -> AnyView {
    let headings = METRICS.map(|metric| view! { <th scope="col">{metric.heading}</th> });
    let lines = board
        .systems
        .iter()
        .map(|system| view! { <SystemLine choices system=system.clone() /> });
    view! {
        <section>
            <div class="scroll card" tabindex="0" role="region" aria-label="Scoreboard">
                <table id="scoreboard">
                    <thead>
                        <tr>
                            <th scope="col">"System"</th>
                            {headings}
                            <th scope="col">"News BLEU"</th>
                        </tr>
                    </thead>
                    <tbody>{lines.collect_view()}</tbody>
                </table>
            </div>
            <Legend pipeline=board.pipeline.to_string() news_lines=board.news_lines />
        </section>
    }
    .into_any()
}

#[component]
fn SystemLine(choices: Choices, system: Scored) -> AnyView {
    let title = method_name(&system.name).to_owned();
    let year = system.is_commercial.then_some("2019");
    let cells = METRICS.map(|metric| {
        let score = system.scores.get(metric.key).copied();
        view! { <MetricCell choices system=system.name.clone() metric score /> }
    });
    let bleu = system.scores.get(score_key::BLEU);
    let bleu = bleu.map(|&score| view! { <Figure score decimals=2 /> });
    view! {
        <tr data-system=system.name>
            <th scope="row">{title} " " <small>{year}</small></th>
            {cells}
            <td>{bleu}</td>
        </tr>
    }
    .into_any()
}

/// A percentage, as a button that lists the sentences behind it.
#[component]
fn MetricCell(choices: Choices, system: String, metric: Metric, score: Option<Score>) -> AnyView {
    let fill = format!("--fill:{:.0}%", score.map_or(0.0, |score| score.value));
    let figure = score.map(|score| view! { <Figure score decimals=1 /> });
    let list = move |_| {
        choices.list(Listing {
            system: system.clone(),
            filter: metric.filter,
            subset: metric.subset,
            occupation: None,
        });
    };
    view! {
        <td>
            <button class=metric.key style=fill on:click=list>
                {figure}
            </button>
        </td>
    }
    .into_any()
}

#[component]
fn Figure(score: Score, decimals: usize) -> AnyView {
    let [low, high] = score.interval;
    view! {
        {format!("{:.decimals$}", score.value)}
        " "
        <small>{format!("{low:.0}–{high:.0}")}</small>
    }
    .into_any()
}

#[component]
fn Legend(pipeline: String, news_lines: usize) -> AnyView {
    view! {
        <p class="hint">
            "Percentages, with 95% intervals. A pair is " <b>"clean"</b>
            " if changing he to she changes the right person and nobody else; it is a "
            <b>"bystander flip"</b>
            " if the other person changes, so fewer are better. Accuracy is of all rows; the few "
            "with “they” want a form with no gender. BLEU is general quality, on " {news_lines}
            " lines of news. The companies’ output is that of 2019, read by the same detector. "
            "Doctora’s systems ran " {pipeline}
            ". With the guard, the counterfactual system also checks its genders by rules and that "
            "detector, and repairs them, which no other system here does."
        </p>
    }
    .into_any()
}
