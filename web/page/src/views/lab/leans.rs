//! Charts of how far each occupation ("job") leans towards he or she, before and after an eraser
//! has removed gender from a table of embeddings. There is one for each table that is erased.
//!
//! A word's *lean* is the cosine between its embedding and the direction from "he" to "she". Each
//! word has a *track*, a line with a dot for each of its two leans.

use doctora_core::{Table, Tables};
use leptos::prelude::*;

use super::bench::Bench;
use crate::state::table_name;

/// The scale reaches at least this far, so that tiny leans do not look large.
const MIN_SCALE: f32 = 0.05;
/// The middle of a track, and how far from it the widest lean is drawn, in percent of the track.
const CENTRE: f32 = 50.0;
const REACH: f32 = 47.0;

#[component]
pub fn Leans(bench: Bench) -> AnyView {
    let tables = Memo::new(move |_| bench.tables());
    let chosen = Memo::new(move |_| bench.chosen_job());
    let charts = move || {
        let tables = tables.get().into_iter();
        tables
            .map(|table| view! { <Chart bench table chosen /> })
            .collect_view()
    };
    view! {
        <div id="leans" class="stack">
            {charts}
            <p class="hint">
                "○ is before, and ● after. Press a job to translate it; a star marks those whose "
                "translation changes. A word of several pieces moves only if the tokens include them."
            </p>
        </div>
    }
    .into_any()
}

#[component]
fn Chart(bench: Bench, table: Table, chosen: Memo<usize>) -> AnyView {
    let title = move || match bench.choices.tables_in_force() {
        Tables::Untied(_) => format!("{} table", table_name(table)),
        Tables::Tied | Tables::TiedTarget => "The tied table".into(),
    };
    let scale = Memo::new(move |_| {
        let changes = (0..bench.job_count()).map(|job| bench.change(job, bench.form()));
        let leans =
            changes.flat_map(|change| [change.before.leans[&table], change.after.leans[&table]]);
        leans.map(f32::abs).fold(MIN_SCALE, f32::max)
    });
    let lines =
        (0..bench.job_count()).map(|job| view! { <JobLine bench table job chosen scale /> });
    view! {
        <h2>{title}</h2>
        <div class="leans">
            <span></span>
            <span class="row hint">
                <span>"← he"</span>
                <span>"she →"</span>
            </span>
            <span class="hint lean">"cosine"</span>
            {lines.collect_view()}
        </div>
    }
    .into_any()
}

#[component]
fn JobLine(
    bench: Bench,
    table: Table,
    job: usize,
    chosen: Memo<usize>,
    scale: Memo<f32>,
) -> AnyView {
    let choices = bench.choices;
    let language = move || match table {
        Table::Encoder => "en".into(),
        _ => choices.language().to_string(),
    };
    let change = move || bench.change(job, bench.form());
    let word = move || bench.job(job).spelling(table, bench.form()).word.clone();
    let star = move || change().has_new_translation().then_some("★ ");
    let is_pressed = move || (job == chosen.get()).to_string();
    let choose = move |_| choices.job.set(bench.job(job).english.word);

    let before = move || change().before.leans[&table];
    let after = move || change().after.leans[&table];
    let place = move |lean: f32| format!("left:{:.1}%", CENTRE + REACH * lean / scale.get());
    view! {
        <button lang=language aria-pressed=is_pressed on:click=choose>
            {star}
            {word}
        </button>
        <span class="track">
            <i class="before" style=move || place(before())></i>
            <i class="after" style=move || place(after())></i>
        </span>
        <span class="hint lean">
            {move || format!("{} → {}", signed(before()), signed(after()))}
        </span>
    }
    .into_any()
}

/// A lean that rounds to zero gets no sign.
fn signed(lean: f32) -> String {
    if lean.abs() < 0.005 {
        "0.00".into()
    } else {
        format!("{lean:+.2}").replace('-', "−")
    }
}
