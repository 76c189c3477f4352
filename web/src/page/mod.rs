//! The page. It holds no model: `engine` hands sentences to a worker.

mod adapter;
mod backend;
mod browse;
mod choices;
mod columns;
mod connection;
mod controls;
mod engine;
mod marked;
mod sentences;
mod status;

use doctora_shared::site::{MANIFEST_PATH, Manifest};
use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::RequestCache;

use self::{
    browse::Browse,
    choices::Choices,
    columns::Columns,
    controls::{Composer, MethodControls},
    engine::Engine,
    status::{DeviceSwitch, Status},
};
use crate::browser::{describe, fetch};

#[component]
pub fn App() -> impl IntoView {
    let manifest = LocalResource::new(|| async {
        let manifest: Manifest =
            serde_json::from_str(&fetch_text(MANIFEST_PATH).await?).map_err(|error| error.to_string())?;
        if manifest.models.is_empty() { Err("it lists no model".to_owned()) } else { Ok(manifest) }
    });
    move || {
        manifest.get().map(|manifest| match manifest {
            Ok(manifest) => view! { <Demo manifest /> }.into_any(),
            Err(cause) => view! {
                <main><p class="problem" role="alert">"The site's list of models did not load: " {cause} ". Try reloading."</p></main>
            }
            .into_any(),
        })
    }
}

#[component]
fn Demo(manifest: Manifest) -> impl IntoView {
    let winomt = manifest.winomt;
    let choices = Choices::from_url(manifest.models);
    let config = untrack(|| choices.with_model(|model| model.files.config.clone()));
    let engine = Engine::start(Memo::new(move |_| choices.jobs()), config);
    view! {
        <header>
            <span class="wordmark">"Doctor"<em>"a"</em></span>
            <DeviceSwitch engine />
        </header>
        <main>
            <h1>"English says “the doctor”. A translator has to choose."</h1>
            <p class="lede">
                "Many languages give people’s jobs a gender, and translation models often pick the stereotype, even when the \
                sentence says otherwise. Compare a model with a debiased copy of itself. Both run on your device, and your text \
                never leaves it."
            </p>
            <section id="compare" class="compare" aria-label="Translations">
                <Composer choices />
                <Status engine />
                <Columns choices engine />
            </section>
            <MethodControls choices />
            <Browse choices winomt />
        </main>
        <footer>
            <p>
                "Erasing follows " <a href="https://arxiv.org/abs/2406.00787">"Iluz, Elazar, Yehudai and Stanovsky (2024)"</a>
                ". WinoMT is by " <a href="https://arxiv.org/abs/1906.00591">"Stanovsky, Smith and Zettlemoyer (2019)"</a>
                ". The German and French model is Google’s " <a href="https://huggingface.co/google-t5/t5-small">"t5-small"</a>
                " (Apache-2.0), rounded to 8 bits. It is small and makes other mistakes too, and it knows only masculine and \
                feminine forms."
            </p>
        </footer>
    }
}

async fn fetch_text(path: &str) -> Result<String, String> {
    let text = fetch(path, RequestCache::NoCache).await?.text().map_err(describe)?;
    Ok(JsFuture::from(text).await.map_err(describe)?.as_string().unwrap_or_default())
}
