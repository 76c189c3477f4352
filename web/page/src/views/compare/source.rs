//! The box for the English text, the buttons that put an example into it, and the note on where
//! the examples come from.

use doctora_core::{
    site::{Fix, Lesson, MAX_TEXT_LENGTH},
    text::marks::unmarked,
};
use leptos::prelude::*;

use crate::{
    page::Page,
    state::{Choices, View},
    widgets::{Languages, SwapButton},
};

pub fn is_too_long(choices: Choices) -> bool {
    choices.text.read().chars().count() > MAX_TEXT_LENGTH
}

pub fn is_example(choices: Choices) -> bool {
    place_among_examples(choices).is_some()
}

fn place_among_examples(choices: Choices) -> Option<usize> {
    let text = unmarked(&choices.text.read());
    choices.with_model(|model| model.showcase.place_of(&text))
}

#[component]
pub fn Source(page: Page) -> AnyView {
    let choices = page.choices;
    let show_another = move |_| {
        let next = place_among_examples(choices).map_or(0, |place| place + 1);
        choices.replace_text(choices.example(next));
    };
    view! {
        <div class="source">
            <div class="row">
                <Languages page />
                <span class="row">
                    <SwapButton text=choices.text />
                    <button id="another" on:click=show_another>
                        "Another"
                    </button>
                </span>
            </div>
            <label class="field">
                <span class="hint">"Type any English"</span>
                <textarea
                    id="source"
                    rows="2"
                    lang="en"
                    spellcheck="false"
                    bind:value=choices.text
                />
            </label>
            <Show when=move || is_too_long(choices)>
                <p id="too-long" class="problem" role="alert">
                    "The limit is "
                    {MAX_TEXT_LENGTH}
                    " characters. Shorten the text to see it translated."
                </p>
            </Show>
        </div>
    }
    .into_any()
}

/// Says that an example was chosen to make a point, and so is no fair sample.
#[component]
pub fn ExampleNote(choices: Choices) -> AnyView {
    let note = move || {
        let text = describe_example(choices, place_among_examples(choices)?)?;
        Some(view! {
            <p id="example-note" class="hint">
                {text}
                " "
                <button class="link" on:click=move |_| choices.go_to(View::Explore)>
                    "See the whole score"
                </button>
            </p>
        })
    };
    note.into_any()
}

fn describe_example(choices: Choices, place: usize) -> Option<String> {
    let is_counterfactual =
        choices.own_model_in_force().is_none() && choices.fix_in_force() == Fix::Counterfactual;
    let method = if is_counterfactual {
        "the debiased model"
    } else {
        "the counterfactual method"
    };
    choices.with_model(|model| {
        let showcase = &model.showcase;
        let example = &showcase.examples[place];
        let source = if showcase.is_from_winomt {
            "the WinoMT test"
        } else {
            "some model-written sentences"
        };
        let point = match example.lesson? {
            Lesson::Failure => {
                format!(
                    "The repair fails here: by the test’s answer, {method} picks the wrong person"
                )
            }
            _ => format!("The original gets it wrong, and {method} repairs it"),
        };
        let number = format!("example {} of {}", place + 1, showcase.examples.len());
        Some(if example.text == *choices.text.read() {
            format!("Chosen from {source}, {number}. {point}.")
        } else {
            format!("Changed from {number}, which was chosen from {source}.")
        })
    })
}
