//! The first screen: an English sentence, which the visitor can edit, with its translations by the
//! original model and by a debiased one.
//!
//! If the debiased model *takes marks*, tapping a person writes `[+f]` or `[+m]` after the noun,
//! which chooses their gender.

mod alternative;
mod odds;
mod saving;
mod source;

use doctora_core::site::Fix;
use leptos::prelude::*;

use self::{
    alternative::{Alternative, FeminineAlternative},
    odds::Odds,
    saving::SaveButtons,
    source::{ExampleNote, Source, is_example, is_too_long},
};
use crate::{
    page::{Page, Side},
    state::{Choices, View},
    widgets::{
        English, EraserControls, Methods, SearchControls, SideBySide, UnstatedControls,
        VoiceControls,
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
    let alternative = Alternative::new(page, debiased);
    let takes_marks = move || debiased.column.read().takes_marks;
    let english = move || {
        let editable = takes_marks().then_some(choices.text);
        view! { <English case=case.get() editable /> }
    };
    let about_marks = move || {
        let has_people = !case.read().people.is_empty();
        (takes_marks() && has_people).then_some("Tap a person to choose their gender.")
    };
    view! {
        <h1>"Machine translation guesses gender from the job."</h1>
        <p class="lede">"It often picks the stereotype, even when the sentence says otherwise."</p>
        <section class="card" class:typed=move || !is_example(choices) aria-label="Translations">
            <Source page />
            <div class="source reading">{english} <p class="hint">{about_marks}</p></div>
            <SideBySide page original debiased />
            <FeminineAlternative page alternative />
        </section>
        <ExampleNote choices />
        <Controls choices />
        <SaveButtons page original debiased alternative />
        <Odds page original debiased />
        <Onward choices />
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
            <Methods choices fixes=&Fix::ALL current offers_own=true />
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
