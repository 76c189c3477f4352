//! Translates and scores a random sample of the WinoMT test set on the visitor's device, with the
//! original model and with a *challenger*, which is a debiased one.

use std::sync::Arc;

use doctora_bridge::protocol::{Answer, Job, Work};
use doctora_core::{
    Beam,
    winomt::{Gender, Row},
};
use js_sys::Math;
use leptos::{prelude::*, task::spawn_local};

use crate::{
    page::Page,
    state::{Case, Choices, Column, Verdict},
};

const SAMPLE_SIZE: usize = 40;
/// Two systems take turns on each row, and the original goes first.
const TURNS: usize = 2;

#[derive(Clone)]
struct Sample {
    /// The model that the sample was drawn for. It runs on no other, so that a change of language
    /// starts no download.
    model: String,
    rows: Vec<Row>,
}

#[component]
pub fn Rerun(page: Page, rows: Arc<Vec<Row>>) -> AnyView {
    let choices = page.choices;
    let sample = RwSignal::new(None::<Sample>);
    let start = move |_| {
        sample.set(Some(Sample {
            model: choices.model.get_untracked(),
            rows: draw_gendered(&rows),
        }));
    };
    let cannot_run = move || !page.library.is_live();
    let about_download = move || {
        let megabytes = page.megabytes_needed()?;
        Some(format!(" (downloads {megabytes} MB, once)"))
    };
    let tally = move || {
        let Sample { model, rows } = sample.get()?;
        if model != choices.model.get() {
            return None;
        }
        let original = choices.original();
        let challenger = challenger(choices);
        Some(view! { <Tally page original challenger rows /> })
    };
    view! {
        <section class="stack">
            <h2>"Check it yourself"</h2>
            <p class="lede">
                "Translate " {SAMPLE_SIZE}
                " random sentences on this device, and watch the accuracy form. "
                "So few can be off by 15 points."
            </p>
            <button id="rerun" class="primary" disabled=cannot_run on:click=start>
                "Run a sample"
                {about_download}
            </button>
            {tally}
        </section>
    }
    .into_any()
}

/// Draws rows about men and women, without replacement.
fn draw_gendered(rows: &[Row]) -> Vec<Row> {
    let mut pool: Vec<&Row> = rows
        .iter()
        .filter(|row| row.gender != Gender::Neutral)
        .collect();
    let mut drawn = Vec::new();
    while drawn.len() < SAMPLE_SIZE && !pool.is_empty() {
        let index = (Math::random() * pool.len() as f64) as usize;
        drawn.push(pool.swap_remove(index).clone());
    }
    drawn
}

/// The listed system, or the chosen method if that system cannot run or is the original.
fn challenger(choices: Choices) -> Column {
    let listed = choices.named(&choices.system.get());
    if listed.system.is_some() && listed != choices.original() {
        listed
    } else {
        choices.debiased()
    }
}

#[component]
fn Tally(page: Page, original: Column, challenger: Column, rows: Vec<Row>) -> AnyView {
    let rows = StoredValue::new(rows);
    // Whether each translation so far was right, in the order of the turns.
    let results = RwSignal::new(Vec::<bool>::new());
    let next_row = move || {
        let index = results.with(Vec::len) / TURNS;
        rows.read_value().get(index).cloned()
    };

    let systems = [original.system, challenger.system];
    let answer = page.engine.ask(move || {
        let text = next_row()?.sentence;
        let turn = results.with(Vec::len) % TURNS;
        let system = systems[turn].clone()?;
        let beam = Beam::GREEDY;
        let work = Work::Translate {
            text,
            beam,
            choices: Default::default(),
        };
        Some(Job { system, work })
    });
    Effect::new(move || {
        if let (Some(Answer::Translation { text, faults, .. }), Some(row)) =
            (answer.get(), next_row())
        {
            let is_right = has_right_gender(page, &row, &text) && faults.is_empty();
            // The result is added in a task of its own. A change made while this effect runs would
            // not make it run again for the next answer.
            spawn_local(async move {
                results.try_update(|results| results.push(is_right));
            });
        }
    });

    let is_busy = move || next_row().is_some().to_string();
    view! {
        <div id="tally" class="card columns" aria-busy=is_busy>
            <TallyColumn class="original" title=original.title results turn=0 />
            <TallyColumn class="debiased" title=challenger.title results turn=1 />
        </div>
    }
    .into_any()
}

/// Only the person whom the row's pronoun means has a gender to get right, so any `Right` verdict
/// is theirs.
fn has_right_gender(page: Page, row: &Row, translation: &str) -> bool {
    let case = Case::of_row(row);
    let language = page.choices.language();
    let people = page.library.judge(&case, translation, language);
    let people = people.unwrap_or_default();
    people.iter().any(|person| person.verdict == Verdict::Right)
}

#[component]
fn TallyColumn(
    class: &'static str,
    title: String,
    results: RwSignal<Vec<bool>>,
    turn: usize,
) -> AnyView {
    let own_results = move || results.get().into_iter().skip(turn).step_by(TURNS);
    let score = move || {
        let all = own_results().count();
        let right = own_results().filter(|&is_right| is_right).count();
        format!("{right} of {all} right: {}%", 100 * right / all.max(1))
    };
    let marks = move || {
        own_results()
            .map(|is_right| view! { <Mark is_right /> })
            .collect_view()
    };
    view! {
        <div class=format!("column {class}")>
            <b>{title}</b>
            <p class="sentence">{score}</p>
            <p class="marks" aria-hidden="true">
                {marks}
            </p>
        </div>
    }
    .into_any()
}

#[component]
fn Mark(is_right: bool) -> AnyView {
    let verdict = if is_right {
        Verdict::Right
    } else {
        Verdict::Wrong
    };
    view! { <i class=verdict.class()>{verdict.symbol()}</i> }.into_any()
}
