//! A sentence about the chosen job, translated with and without the eraser.

use doctora_core::{
    Form,
    faithful::is_nonsense,
    site::{Case, Fix},
};
use leptos::prelude::*;

use super::bench::{Bench, Change};
use crate::{
    page::Page,
    state::method_name,
    widgets::{English, JudgedText},
};

/// So much of a broken translation is enough to see that it is broken.
const SHOWN_NONSENSE: usize = 60;
const BROKEN: &str = "The eraser has broken the model. It took so much out of the table that the \
    model can no longer choose the next word, and so repeats itself or writes nothing.";

#[component]
pub fn Translations(page: Page, bench: Bench) -> AnyView {
    let is_feminine = page.choices.is_feminine;
    let swap = move |_| is_feminine.set(!is_feminine.get());
    let card = move || {
        let job = bench.chosen_job();
        let change = bench.change(job, bench.form());
        let case = Case::of_text(&bench.job(job).sentence(bench.form()));
        let method = method_name(Fix::Erase(bench.method.get()).name());
        let title = if change.has_new_translation() {
            method.to_owned()
        } else {
            format!("{method}: unchanged")
        };
        view! {
            <div class="source">
                <English case=case.clone() />
            </div>
            <Output
                page
                case=case.clone()
                class="original"
                title="Original".into()
                text=change.before.translation
            />
            <Output page case class="debiased" title text=change.after.translation />
        }
    };
    view! {
        <div class="row">
            <h2>"The translation"</h2>
            <button on:click=swap>"Swap his ⇄ her"</button>
        </div>
        <div class="card compact">{card}</div>
        <p id="lab-summary" class="hint">
            {move || summarise(bench)}
            " These are each model’s own outputs, with no guard around it, and were recorded."
        </p>
    }
    .into_any()
}

fn summarise(bench: Bench) -> String {
    let total = bench.job_count();
    let [with_his, with_her] = Form::BOTH.map(|form| {
        let changes = (0..total).map(|job| bench.change(job, form));
        changes.filter(Change::has_new_translation).count()
    });
    format!(
        "This setting changes {with_her} of the {total} translations with “her”, and {with_his} with “his”."
    )
}

#[component]
fn Output(page: Page, case: Case, class: &'static str, title: String, text: String) -> AnyView {
    let content = if is_nonsense(&case.text, &text) {
        let beginning: String = text.chars().take(SHOWN_NONSENSE).collect();
        let language = page.choices.language().to_string();
        view! {
            <p class="sentence" lang=language>
                {beginning}
                "…"
            </p>
            <p class="hint broken">{BROKEN}</p>
        }
        .into_any()
    } else {
        let judged = page.judge(&case, text, Vec::new());
        judged
            .map(|translation| view! { <JudgedText translation /> })
            .into_any()
    };
    view! {
        <div class=format!("column {class}")>
            <b>{title}</b>
            {content}
        </div>
    }
    .into_any()
}
