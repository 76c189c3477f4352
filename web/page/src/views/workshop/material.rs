//! The fields for a presenter's own sentences and model.

use leptos::{prelude::*, task::spawn_local};
use web_sys::File;

use super::note::{News, Note};
use crate::{files::import, state::Choices};

#[component]
pub fn OwnMaterial(choices: Choices) -> AnyView {
    view! {
        <SentencesField choices />
        <ModelField choices />
        <p class="hint">
            "They stay in this tab. A patch must be for the chosen language’s model."
        </p>
    }
    .into_any()
}

#[component]
fn SentencesField(choices: Choices) -> AnyView {
    let news = RwSignal::new(None);
    let load = move |input| {
        if let Some(file) = import::take_files(&input).pop() {
            spawn_local(async move {
                let outcome = load_sentences(choices, file).await;
                // The visitor may have left this view meanwhile.
                news.try_set(Some(outcome));
            });
        }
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
        <Note id="sentences-note" news />
    }
    .into_any()
}

async fn load_sentences(choices: Choices, file: File) -> News {
    let name = file.name();
    let sentences = import::sentences(file)
        .await
        .map_err(|cause| format!("{name} was not loaded: {cause}."))?;
    let count = sentences.len();
    choices.own_sentences.set(sentences);
    choices.slide.set(1);
    Ok(format!("{name}: {count} sentences."))
}

#[component]
fn ModelField(choices: Choices) -> AnyView {
    let news = RwSignal::new(None);
    let load = move |input| {
        let files = import::take_files(&input);
        spawn_local(async move { news.set(Some(load_model(choices, files).await)) });
    };
    view! {
        <label class="field">
            "A patch, or all files of a model’s folder"
            <input
                id="own-model"
                type="file"
                multiple
                on:change:target=move |event| load(event.target())
            />
        </label>
        <Note id="model-note" news />
    }
    .into_any()
}

async fn load_model(choices: Choices, files: Vec<File>) -> News {
    let site_model = untrack(|| choices.with_model(|model| model.name.clone()));
    let own = import::model(files, site_model)
        .await
        .map_err(|cause| format!("Nothing was loaded: {cause}."))?;
    let name = own.name.clone();
    let language = untrack(|| choices.language().name());
    choices.own_model.set(Some(own));
    Ok(format!(
        "{name} is now the second column in {language}, until you choose a method."
    ))
}
