//! The fields for a presenter's own sentences and model.

use leptos::{prelude::*, task::spawn_local};

use super::note::{Held, Note};
use crate::{files::import, page::Page};

#[component]
pub fn OwnMaterial(page: Page) -> AnyView {
    view! {
        <ListField page />
        <ModelField page />
        <p class="hint">"They stay in this browser until you remove them."</p>
    }
    .into_any()
}

#[component]
fn ListField(page: Page) -> AnyView {
    let load = move |input| {
        if let Some(file) = import::take_files(&input).pop() {
            spawn_local(page.load_list(file));
        }
    };
    let remove = Callback::new(move |()| spawn_local(page.remove_list()));
    let held = move || {
        let list = page.choices.own.list.get()?;
        let kind = if list.is_test_set() {
            ", with answers"
        } else {
            ""
        };
        let first = &list.sentences[0].text;
        let text = match list.sentences.len() {
            1 => format!("{}: 1 sentence{kind}, “{first}”", list.file_name),
            count => format!(
                "{}: {count} sentences{kind}, from “{first}”",
                list.file_name
            ),
        };
        Some(view! { <Held id="held-sentences" text remove /> })
    };
    view! {
        <label class="field">
            "Sentences, one a line"
            <input
                id="own-sentences"
                type="file"
                on:change:target=move |event| load(event.target())
            />
        </label>
        <Note id="sentences-note" news=page.material.list_news />
        {held}
    }
    .into_any()
}

#[component]
fn ModelField(page: Page) -> AnyView {
    let choices = page.choices;
    let load = move |input| {
        let files = import::take_files(&input);
        if !files.is_empty() {
            spawn_local(page.load_model(files));
        }
    };
    let remove = Callback::new(move |()| spawn_local(page.remove_model()));
    let held = move || {
        let own = choices.own.model.get()?;
        let language = page.library.label_of(&own.site_model);
        let place = if choices.uses_own.get() {
            "the second column"
        } else {
            "a method to choose under Compare"
        };
        let text = format!(
            "{}, {}, is {place} in {language}.",
            own.title(),
            own.file_name
        );
        Some(view! { <Held id="held-model" text remove /> })
    };
    view! {
        <label class="field">
            "All files of a model’s folder, or only its patches"
            <input
                id="own-model"
                type="file"
                multiple
                on:change:target=move |event| load(event.target())
            />
        </label>
        <Note id="model-note" news=page.material.model_news />
        {held}
    }
    .into_any()
}
