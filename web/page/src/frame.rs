//! The header and the footer, with the chosen view between them.

use doctora_core::site::CARDS_PATH;
use leptos::prelude::*;

use crate::{
    page::Page,
    state::{Choices, View},
    views::{Check, Compare, Explore, Lab, Present, Tour, Workshop},
    widgets::{DeviceSwitch, DeviceTest, Notices, Status},
};

#[component]
pub fn Frame(page: Page) -> AnyView {
    let current = Memo::new(move |_| page.choices.view.get());
    let is_framed = move || current.get() != View::Present;
    let class = move || current.get().to_string();
    let content = move || match current.get() {
        View::Compare => view! { <Compare page /> },
        View::Check => view! { <Check choices=page.choices /> },
        View::Tour => view! { <Tour page /> },
        View::Explore => view! { <Explore page /> },
        View::Lab => view! { <Lab page /> },
        View::Workshop => view! { <Workshop page /> },
        View::Present => view! { <Present page /> },
    };
    view! {
        <Show when=is_framed>
            <Header choices=page.choices current />
        </Show>
        <main class=class>
            <Notices page />
            {content}
            <Status engine=page.engine />
        </main>
        <Show when=is_framed>
            <footer>
                <DeviceSwitch engine=page.engine />
                <DeviceTest page />
                <Credits />
            </footer>
        </Show>
    }
    .into_any()
}

#[component]
fn Header(choices: Choices, current: Memo<View>) -> AnyView {
    view! {
        <header>
            <span class="wordmark">"Doctor"<em>"a"</em></span>
            <nav aria-label="Views">
                <Tab choices current target=View::Compare label="Compare" />
                <Tab choices current target=View::Check label="Check" />
                <Tab choices current target=View::Tour label="Tour" />
                <Tab choices current target=View::Explore label="Explore" />
                <Tab choices current target=View::Lab label="Lab" />
                <Tab choices current target=View::Workshop label="Workshop" />
            </nav>
        </header>
    }
    .into_any()
}

#[component]
fn Tab(choices: Choices, current: Memo<View>, target: View, label: &'static str) -> AnyView {
    let aria_current = move || (current.get() == target).then_some("page");
    let open = move |_| choices.view.set(target);
    view! {
        <button id=format!("to-{target}") aria-current=aria_current on:click=open>
            {label}
        </button>
    }
    .into_any()
}

#[component]
fn Credits() -> AnyView {
    view! {
        <p>
            "Your text never leaves this device. The methods are from de Jorge (2020), "
            <a href="https://arxiv.org/abs/2406.00787">
                "Iluz, Elazar, Yehudai and Stanovsky (2024)"
            </a> " and " <a href="https://arxiv.org/abs/2004.04498">"Saunders and Byrne (2020)"</a>
            ". WinoMT is by "
            <a href="https://arxiv.org/abs/1906.00591">"Stanovsky, Smith and Zettlemoyer (2019)"</a>
            ". The built-in models start from Google’s "
            <a href="https://huggingface.co/google-t5/t5-small">"t5-small"</a>
            " (Apache-2.0); the Spanish decoder is Doctora’s own. The "
            <a href=CARDS_PATH>"model cards"</a>
            " give their data and its terms. They are small, and make other mistakes too."
        </p>
    }
    .into_any()
}
