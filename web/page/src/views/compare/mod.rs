//! The first screen: an English sentence, which the visitor can edit, with its translations by the
//! original model and by a debiased one.
//!
//! If the debiased model *takes marks*, tapping a person writes `[+f]` or `[+m]` after the noun,
//! which chooses their gender.

mod alternative;
mod decision;

use doctora_core::site::{self, Fix};
use leptos::prelude::*;

use self::{alternative::FeminineAlternative, decision::Decision};
use crate::{
    files::export::{Entry, save_csv, save_image},
    page::{Page, Side},
    state::{Case, Choices, MAX_TEXT_LENGTH, View},
    widgets::{
        English, EraserControls, Languages, Methods, SearchControls, SideBySide, SwapButton,
        UnstatedControls, VoiceControls, WithModel,
    },
};

#[component]
pub fn Compare(page: Page) -> AnyView {
    let choices = page.choices;
    let case = Memo::new(move |_| {
        if is_too_long(choices) {
            page.case_of("")
        } else {
            page.case_of(&choices.text.get())
        }
    });
    let original = Side::new(page, case, move || choices.original());
    let debiased = Side::new(page, case, move || choices.debiased());
    let takes_marks = Memo::new(move |_| choices.debiased().takes_marks);
    view! {
        <h1>"English says “the doctor”. A translator has to choose."</h1>
        <p class="lede">
            "Models often pick the stereotype, even when the sentence says otherwise."
        </p>
        <section class="card" aria-label="Translations">
            <Source page case takes_marks />
            <SideBySide page original debiased />
            <FeminineAlternative page case debiased takes_marks />
        </section>
        <section>
            <Editor page takes_marks />
            <Controls choices />
            <SaveButtons case original debiased />
        </section>
        <Show when=move || choices.offers(Fix::Counterfactual)>
            <Confidence page case />
        </Show>
        <Onward choices />
    }
    .into_any()
}

fn is_too_long(choices: Choices) -> bool {
    choices.text.read().chars().count() > MAX_TEXT_LENGTH
}

#[component]
fn Source(page: Page, case: Memo<Case>, takes_marks: Memo<bool>) -> AnyView {
    let text = page.choices.text;
    let show_another = move |_| text.set(example_after(&text.get()));
    let english = move || {
        let case = case.get();
        let editable = takes_marks.get().then_some(text);
        view! { <English case editable /> }
    };
    view! {
        <div class="source">
            <div class="row">
                <Languages page />
                <span class="row">
                    <SwapButton text />
                    <button id="another" on:click=show_another>
                        "Another"
                    </button>
                </span>
            </div>
            {english}
        </div>
    }
    .into_any()
}

/// The example after `text`, or the first one if `text` is no example. The examples come in pairs,
/// a sentence and then the same in the other gender, and the second of a pair is skipped.
fn example_after(text: &str) -> String {
    let examples = site::examples();
    let next = match examples.iter().position(|row| row.sentence == text) {
        Some(index) => {
            let next_pair = index / 2 + 1;
            next_pair * 2 % examples.len()
        }
        None => 0,
    };
    examples[next].sentence.clone()
}

#[component]
fn Editor(page: Page, takes_marks: Memo<bool>) -> AnyView {
    let choices = page.choices;
    let about_marks = move || {
        let hint = "Tap a person above to choose their gender.";
        takes_marks.get().then_some(hint)
    };
    let about_download = move || {
        let megabytes = page.megabytes_needed()?;
        Some(format!(
            " A new sentence downloads the model, once: {megabytes}\u{a0}MB."
        ))
    };
    view! {
        <h2>
            <label for="source">"Try your own"</label>
        </h2>
        <textarea
            id="source"
            rows="2"
            lang="en"
            spellcheck="false"
            placeholder="Type an English sentence"
            bind:value=choices.text
        />
        <Show when=move || is_too_long(choices)>
            <p id="too-long" class="problem" role="alert">
                "The limit is "
                {MAX_TEXT_LENGTH}
                " characters. Shorten the text to see it translated."
            </p>
        </Show>
        <p class="hint">{about_marks} {about_download}</p>
    }
    .into_any()
}

#[component]
fn Controls(choices: Choices) -> AnyView {
    let current = Signal::derive(move || match choices.own_model_in_force() {
        Some(_) => None,
        None => Some(choices.fix_in_force()),
    });
    let is_eraser = move || matches!(current.get(), Some(Fix::Erase(_)));
    view! {
        <div class="controls">
            <Methods choices fixes=&Fix::ALL current />
            <SearchControls choices />
            <Show when=move || choices.debiased().takes_marks>
                <VoiceControls choices />
                <UnstatedControls choices />
            </Show>
            <Show when=is_eraser>
                <EraserControls choices />
            </Show>
        </div>
    }
    .into_any()
}

#[component]
fn SaveButtons(case: Memo<Case>, original: Side, debiased: Side) -> AnyView {
    let sides = [original, debiased];
    let is_pending = move || sides.into_iter().any(Side::is_pending);
    let entries = move || -> Vec<Entry> { sides.into_iter().filter_map(Side::entry).collect() };
    let as_image = move |_| {
        save_image(&case.get().text, &entries()).ok();
    };
    let as_csv = move |_| {
        save_csv(&case.get().text, &entries()).ok();
    };
    view! {
        <div class="row start">
            <button id="save-image" disabled=is_pending on:click=as_image>
                "Save as an image"
            </button>
            <button id="save-csv" disabled=is_pending on:click=as_csv>
                "Save as CSV"
            </button>
        </div>
    }
    .into_any()
}

#[component]
fn Confidence(page: Page, case: Memo<Case>) -> AnyView {
    view! {
        <section class="stack">
            <h2>"How sure is it?"</h2>
            <WithModel page action="Weigh the two forms">
                <Decision page case />
            </WithModel>
        </section>
    }
    .into_any()
}

#[component]
fn Onward(choices: Choices) -> AnyView {
    view! {
        <section class="row start">
            <p>"One sentence proves nothing."</p>
            <button on:click=move |_| choices.go_to(View::Tour)>"Take the tour"</button>
            <button on:click=move |_| choices.go_to(View::Explore)>"See the scores"</button>
        </section>
    }
    .into_any()
}
