//! A line that tells how something went.

use leptos::prelude::*;

use crate::page::News;

#[component]
pub fn Note(id: &'static str, news: RwSignal<News>) -> AnyView {
    let content = move || match news.get() {
        News::Nothing => ().into_any(),
        News::Busy => view! { <progress aria-label="Reading" /> }.into_any(),
        News::Problem(text) => view! { <span class="problem">{text}</span> }.into_any(),
    };
    view! {
        <p id=id class="hint" role="status">
            {content}
        </p>
    }
    .into_any()
}

/// Says what is loaded or stored, beside a button that removes it.
#[component]
pub fn Held(id: &'static str, text: String, remove: Callback<()>) -> AnyView {
    view! {
        <p id=id class="held">
            <span>{text}</span>
            <button on:click=move |_| remove.run(())>"Remove"</button>
        </p>
    }
    .into_any()
}
