//! Translates and scores the WinoMT test set, or a sample of it, on the visitor's device: with the
//! original model, and with a *challenger*, which is a debiased one.

mod results;
mod run;

use std::sync::Arc;

use doctora_core::{
    site::{Answer, Board, ORIGINAL},
    winomt::Row,
};
use leptos::{prelude::*, task::spawn_local};

use self::{results::Results, run::Run};
use crate::{
    engine::Need,
    page::Page,
    state::{Choices, Column},
    widgets::ObstacleNote,
};

const SAMPLE_PAIRS: usize = 20;

#[component]
pub fn LiveRun(page: Page, rows: Arc<Vec<Row>>, board: Option<Arc<Board>>) -> AnyView {
    let choices = page.choices;
    let rows = StoredValue::new(with_stereotypes(&rows, board.as_deref()));
    let run = RwSignal::new(None::<Run>);
    let start = move |pairs| {
        let columns = [choices.named(ORIGINAL), challenger(choices)];
        let mut new = Run::new(choices.model.get(), columns, rows.get_value(), pairs);
        new.start_batch(page.engine.devices.batch_size());
        run.set(Some(new));
    };
    let stop = move |_| run.write().iter_mut().for_each(|run| run.is_stopped = true);
    let is_running = Memo::new(move |_| run.read().as_ref().is_some_and(Run::is_running));
    let cannot_start = move || !page.library.is_live() || is_running.get();
    let has_run = Memo::new(move |_| run.with(Option::is_some));

    let job = Memo::new(move |_| run.read().as_ref()?.next_job());
    let done = page.engine.ask(Need::Essential, job);
    Effect::new(move || {
        if let Some(Answer::Batch(translations)) = done.get().map(|done| done.answer) {
            // A change made while this effect runs would not make it run again for the next answer.
            spawn_local(async move { untrack(|| receive(page, run, translations)) });
        }
    });
    // The visitor agrees to both systems' files at once.
    let jobs = move || {
        let run = run.read();
        let sides = run
            .iter()
            .flat_map(|run| run.sides.iter().map(|side| run.job_for(side)));
        Vec::from_iter(sides.flatten())
    };

    view! {
        <section class="stack">
            <h2>"Check it yourself"</h2>
            <p class="lede">
                "Translate the test on this device, with the original and with "
                {move || challenger(choices).title}
                ", and compare with the recordings. A sample’s scores can be off by 20 points."
            </p>
            <div class="row start">
                <button
                    id="run-sample"
                    class="primary"
                    disabled=cannot_start
                    on:click=move |_| start(Some(SAMPLE_PAIRS))
                >
                    {format!("Run {SAMPLE_PAIRS} random pairs")}
                </button>
                <button id="run-all" disabled=cannot_start on:click=move |_| start(None)>
                    "Run all of it"
                </button>
                <button id="stop" disabled=move || !is_running.get() on:click=stop>
                    "Stop"
                </button>
            </div>
            <Show when=move || has_run.get()>
                <div id="live-run" class="card" aria-busy=move || is_running.get().to_string()>
                    <ObstacleNote page jobs need=Need::Essential action="Run it" />
                    <Results page run />
                </div>
            </Show>
        </section>
    }
    .into_any()
}

fn receive(page: Page, run: RwSignal<Option<Run>>, translations: Vec<String>) {
    let next_lines = page.engine.devices.batch_size();
    // The visitor may have left this view meanwhile.
    if let Some(mut run) = run.try_write()
        && let Some(run) = run.as_mut().filter(|run| run.is_running())
    {
        let language = page.library.with_model(&run.model, |model| model.language);
        page.library.with_detector(language, |detector| {
            run.receive(translations, detector, next_lines);
        });
    }
}

/// The test set's own file does not say which rows go with a stereotype, and those make the pairs.
fn with_stereotypes(rows: &[Row], board: Option<&Board>) -> Vec<Row> {
    let mut rows = rows.to_vec();
    let stereotypes = board.into_iter().flat_map(|board| &board.stereotypes);
    for (row, &stereotype) in rows.iter_mut().zip(stereotypes) {
        row.stereotype = stereotype;
    }
    rows
}

/// The listed system, or the chosen method if that system cannot run or is the original.
fn challenger(choices: Choices) -> Column {
    let name = choices.system.get();
    let listed = choices.named(&name);
    if listed.system.is_some() && name != ORIGINAL && choices.own_model_in_force().is_none() {
        listed
    } else {
        choices.debiased()
    }
}
