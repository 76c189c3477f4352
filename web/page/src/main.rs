//! The web page, written with Leptos. It runs no model itself. A translation is either *recorded*,
//! which means made beforehand and kept in `state`, or *live*, made by a web worker that `engine`
//! drives.
//!
//! A module uses only those before it in this list: `state`, `files`, `engine`, `page`, `widgets`,
//! `views`, `frame`.
//!
//! Every component returns an `AnyView`, because deeply nested view types are slow to compile.

mod engine;
mod files;
mod frame;
mod page;
mod state;
mod views;
mod widgets;

use doctora_core::site::Manifest;
use leptos::{prelude::*, task::spawn_local};

use self::{
    engine::Engine,
    files::caches,
    frame::Frame,
    page::{Material, Page},
    state::{Choices, Library},
};

fn main() {
    console_error_panic_hook::set_once();
    leptos::mount::mount_to_body(App);
}

/// Fetches the manifest, which lists the site's models and files, and then shows the site.
#[component]
fn App() -> AnyView {
    let manifest = LocalResource::new(state::fetch_manifest);
    let content = move || {
        Some(match manifest.get()? {
            Ok(manifest) => view! { <Site manifest /> },
            Err(cause) => view! { <NoManifest cause /> },
        })
    };
    content.into_any()
}

#[component]
fn Site(manifest: Manifest) -> AnyView {
    let library = Library::new(manifest);
    let engine = Engine::new(library);
    spawn_local(async move {
        library.follow_build().await;
        // Only a finished site lists all its model files, so only then can others be called old.
        if untrack(|| library.is_live()) {
            caches::forget_old_downloads(&untrack(|| library.files())).await;
        }
    });
    let page = Page {
        choices: Choices::from_url(library),
        library,
        engine,
        material: Material::new(),
    };
    spawn_local(page.restore_material());
    view! { <Frame page /> }.into_any()
}

#[component]
fn NoManifest(cause: String) -> AnyView {
    view! {
        <main>
            <p class="problem" role="alert">
                "The site's list of models did not load: "
                {cause}
                ". Try reloading."
            </p>
        </main>
    }
    .into_any()
}
