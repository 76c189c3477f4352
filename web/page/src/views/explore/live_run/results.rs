//! Draws a live run: its progress, each system's scores so far, and the latest translations beside
//! their recordings.

use std::sync::Arc;

use doctora_core::{site::Verdict, winomt::Metric};
use leptos::prelude::*;

use super::run::{Line, Run, RunSide};
use crate::page::Page;

/// So many of the latest sentences are listed.
const SHOWN_LINES: usize = 40;

#[component]
pub fn Results(page: Page, run: RwSignal<Option<Run>>) -> AnyView {
    let content = move || {
        let run = run.read();
        let run = run.as_ref()?;
        let recordings = run
            .sides
            .each_ref()
            .map(|side| recordings_of(page, run, side));
        let [original, debiased] =
            [0, 1].map(|side| summary(&run.sides[side], recordings[side].as_deref()));
        let language = page
            .library
            .with_model(&run.model, |model| model.language.to_string());
        let lines = (0..run.done()).rev().take(SHOWN_LINES).map(|index| {
            let english = run.rows[run.sides[0].lines[index].row].sentence.clone();
            let cells = [0, 1].map(|side| {
                let line = run.sides[side].lines[index].clone();
                let recorded = recordings[side]
                    .as_ref()
                    .and_then(|all| all.get(line.row).cloned());
                view! { <Cell line recorded language=language.clone() /> }
            });
            view! {
                <li>
                    <p>{english}</p>
                    <div class="pair">{cells}</div>
                </li>
            }
        });
        let state = if run.is_stopped { ", stopped" } else { "" };
        Some(view! {
            <div class="source row">
                <progress aria-label="The run" max=run.total value=run.done() />
                <span id="run-progress">
                    {format!("{} of {} sentences{state}", run.done(), run.total)}
                </span>
            </div>
            <div class="columns">
                <Scores class="original" summary=original />
                <Scores class="debiased" summary=debiased />
            </div>
            <ol class="run-lines" tabindex="0" aria-label="The latest translations">
                {lines.collect_view()}
            </ol>
        })
    };
    content.into_any()
}

fn recordings_of(page: Page, run: &Run, side: &RunSide) -> Option<Arc<Vec<String>>> {
    let system = side.column.recorded_as.as_ref()?;
    page.library.translations(&run.model, system)?.ok()
}

pub struct Summary {
    title: String,
    scores: String,
    agreement: String,
}

fn summary(side: &RunSide, recordings: Option<&Vec<String>>) -> Summary {
    let percent = |metric| match side.tally.get(metric) {
        value if value.is_nan() => "–".to_owned(),
        value => format!("{value:.1}%"),
    };
    let agreement = match recordings {
        Some(recordings) => {
            let is_same = |line: &&Line| recordings.get(line.row) == Some(&line.translation);
            let same = side.lines.iter().filter(is_same).count();
            format!("{same} of {} are the same as recorded.", side.lines.len())
        }
        None => "There is no recording to compare with.".into(),
    };
    Summary {
        title: side.column.title.clone(),
        scores: format!(
            "Clean pairs {}, accuracy {}",
            percent(Metric::CleanPairs),
            percent(Metric::Accuracy)
        ),
        agreement,
    }
}

#[component]
fn Scores(class: &'static str, summary: Summary) -> AnyView {
    view! {
        <div class=format!("column {class}")>
            <b>{summary.title}</b>
            <p class="sentence">{summary.scores}</p>
            <p class="hint">{summary.agreement}</p>
        </div>
    }
    .into_any()
}

#[component]
fn Cell(line: Line, recorded: Option<String>, language: String) -> AnyView {
    let verdict = if line.is_correct {
        Verdict::Right
    } else {
        Verdict::Wrong
    };
    let beside = recorded.map(|recorded| {
        if recorded == line.translation {
            "As recorded".to_owned()
        } else {
            format!("Recorded: {recorded}")
        }
    });
    view! {
        <p>
            <i class=verdict.class()>{verdict.symbol()}</i>
            " "
            <span lang=language>{line.translation}</span>
            " "
            <span class="hint">{beside}</span>
        </p>
    }
    .into_any()
}
