//! The bar that says what the translator is waiting for.

use leptos::prelude::*;

use crate::engine::{Activity, Engine};

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Starting,
    Downloading,
    Loading,
}

#[component]
pub fn Status(engine: Engine) -> AnyView {
    // The bar is drawn once for each stage, or its button would vanish under the visitor's finger.
    let stage = Memo::new(move |_| match engine.activity.get() {
        Activity::Starting => Some(Stage::Starting),
        Activity::Downloading { total: 1.., .. } => Some(Stage::Downloading),
        Activity::Loading => Some(Stage::Loading),
        _ => None,
    });
    let content = move || {
        Some(match stage.get()? {
            Stage::Starting => view! { <Waiting engine label="Starting the translator" /> },
            Stage::Downloading => view! { <Downloading engine /> },
            Stage::Loading => view! { <Waiting engine label="Loading the model" /> },
        })
    };
    view! {
        <div id="status" class="status">
            {content}
        </div>
    }
    .into_any()
}

#[component]
fn Waiting(engine: Engine, label: &'static str) -> AnyView {
    view! {
        <progress aria-label=label />
        <span>{label}</span>
        <Cancel engine />
    }
    .into_any()
}

#[component]
fn Downloading(engine: Engine) -> AnyView {
    let counts = move || match engine.activity.get() {
        Activity::Downloading { received, total } => (received, total),
        _ => (0, 1),
    };
    let share = move || {
        let (received, total) = counts();
        received as f64 / total.max(1) as f64
    };
    let label = move || {
        let (received, total) = counts();
        format!(
            "{} of {} MB",
            received / 1_000_000,
            total.div_ceil(1_000_000)
        )
    };
    view! {
        <progress aria-label="Downloading the model" value=share />
        <span>{label}</span>
        <Cancel engine />
    }
    .into_any()
}

#[component]
fn Cancel(engine: Engine) -> AnyView {
    view! {
        <button id="cancel" on:click=move |_| engine.cancel()>
            "Cancel"
        </button>
    }
    .into_any()
}
