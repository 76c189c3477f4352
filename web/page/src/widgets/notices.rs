//! The notices above every view, about what the site or the visitor's link lacks.

use doctora_core::site::Readiness;
use leptos::{ev, prelude::*};

use crate::{
    page::Page,
    state::{Choices, Library},
};

#[component]
pub fn Notices(page: Page) -> AnyView {
    view! {
        <NotLive library=page.library />
        <NotLoaded library=page.library />
        <NotInLink choices=page.choices />
    }
    .into_any()
}

/// Says why the site cannot translate live, for as long as it cannot.
#[component]
fn NotLive(library: Library) -> AnyView {
    let note = move || {
        let cause = why_not_live(library.live.get().cpu)?;
        Some(view! {
            <p id="building" class="notice" role="status">
                {cause}
                " The examples, the tour, the scores and the lab are recorded, and work now."
            </p>
        })
    };
    note.into_any()
}

fn why_not_live(cpu_worker: Readiness) -> Option<&'static str> {
    Some(match cpu_worker {
        Readiness::Ready => return None,
        Readiness::Building => "Live translation is being built, and will appear here by itself.",
        Readiness::NoWeights => {
            "There is no live translation, since the server could not download the model."
        }
        Readiness::NoWorker => "There is no live translation, since the server could not build it.",
    })
}

#[component]
fn NotLoaded(library: Library) -> AnyView {
    let failures = library.failures;
    let online = window_event_listener(ev::online, move |_| failures.try_again());
    on_cleanup(move || online.remove());
    let note = move || {
        let message = failures.first_message()?;
        Some(view! {
            <p id="not-loaded" class="notice row" role="alert">
                <span class="problem">{message}</span>
                <button on:click=move |_| failures.try_again()>"Try again"</button>
            </p>
        })
    };
    note.into_any()
}

/// A link cannot hold a presenter's own files, and says so to whoever opens it without them.
#[component]
fn NotInLink(choices: Choices) -> AnyView {
    let own = choices.own;
    let lacks = move || {
        let lacks_model = choices.uses_own.get() && own.model.with(Option::is_none);
        let lacks_answers = choices.had_answers.get() && own.list.with(Option::is_none);
        match (lacks_model, lacks_answers) {
            (true, true) => Some("model and test set, so its second column and its verdicts"),
            (true, false) => Some("model, so its second column"),
            (false, true) => Some("test set, so its verdicts"),
            (false, false) => None,
        }
    };
    let dismiss = move |_| {
        choices.uses_own.set(false);
        choices.had_answers.set(false);
    };
    let note = move || {
        let lacks = lacks().filter(|_| own.is_restored.get())?;
        Some(view! {
            <p id="not-in-link" class="notice row" role="status">
                <span>
                    "This link lacks the presenter’s own " {lacks} " may differ from theirs."
                </span>
                <button on:click=dismiss>"OK"</button>
            </p>
        })
    };
    note.into_any()
}
