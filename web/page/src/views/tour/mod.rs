//! The Tour view: nine steps, from what gender bias in translation is to the limits of the fixes
//! for it. Its figures and translations come with the site, so it needs no model.

mod exhibits;
mod steps;

use leptos::prelude::*;

use self::{exhibits::ExhibitView, steps::STEPS};
use crate::{
    page::Page,
    state::{Choices, View},
    widgets::Languages,
};

#[component]
pub fn Tour(page: Page) -> AnyView {
    let choices = page.choices;
    let current = Memo::new(move |_| choices.step.get().clamp(1, STEPS.len()));
    let step = move || &STEPS[current.get() - 1];
    let step_buttons =
        (1..=STEPS.len()).map(|number| view! { <StepButton choices current number /> });
    let exhibit = move || view! { <ExhibitView page exhibit=step().exhibit /> };
    view! {
        <div class="row">
            <nav class="steps" aria-label="Steps">
                {step_buttons.collect_view()}
            </nav>
            <Languages page />
        </div>
        <div aria-live="polite">
            <h1>{move || step().title}</h1>
            <p class="prose">{move || step().prose}</p>
        </div>
        <BackAndNext choices current />
        <section id="exhibit" class="stack">
            {exhibit}
        </section>
    }
    .into_any()
}

#[component]
fn StepButton(choices: Choices, current: Memo<usize>, number: usize) -> AnyView {
    let label = format!("{number} {}", STEPS[number - 1].title);
    let aria_current = move || (current.get() == number).then_some("step");
    let open = move |_| choices.step.set(number);
    view! {
        <button aria-label=label aria-current=aria_current on:click=open>
            {number}
        </button>
    }
    .into_any()
}

#[component]
fn BackAndNext(choices: Choices, current: Memo<usize>) -> AnyView {
    let is_first = move || current.get() == 1;
    let is_last = move || current.get() == STEPS.len();
    let go_back = move |_| choices.step.set(current.get() - 1);
    let go_on = move |_| {
        if is_last() {
            choices.go_to(View::Explore);
        } else {
            choices.step.set(current.get() + 1);
        }
    };
    let onward_label = move || if is_last() { "See the scores" } else { "Next" };
    view! {
        <div class="row">
            <button disabled=is_first on:click=go_back>
                "Back"
            </button>
            <button id="onward" class="primary" on:click=go_on>
                {onward_label}
            </button>
        </div>
    }
    .into_any()
}
