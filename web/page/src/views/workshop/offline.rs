//! The button that stores the site for use without a network.

use leptos::{prelude::*, task::spawn_local};

use super::note::{Held, Note};
use crate::{
    files::{caches, offline::StoredCopy},
    page::{Page, Storing},
};

#[component]
pub fn StoreOffline(page: Page) -> AnyView {
    if !caches::exist() {
        return view! { <CannotStore /> }.into_any();
    }
    let storing = page.material.storing;
    let total = Memo::new(move |_| -> usize {
        let files = page.library.files();
        files.values().map(|file| file.transferred).sum()
    });
    let label = move || format!("Store everything ({} MB)", total.get().div_ceil(1_000_000));
    // A copy of a site that is still being built would never translate.
    let must_wait = move || {
        matches!(storing.get(), Storing::Running { .. }) || page.library.live.get().is_building()
    };
    let remove = Callback::new(move |()| spawn_local(page.remove_stored_site()));
    let state = move || match storing.get() {
        Storing::Running { bytes } => {
            Some(view! { <progress aria-label="Storing" max=total value=bytes /> }.into_any())
        }
        Storing::Finished(copy) => {
            let text = describe(copy)?.to_owned();
            Some(view! { <Held id="held-copy" text remove /> }.into_any())
        }
    };
    view! {
        <p>"Keep the page and all its models in this browser."</p>
        <button
            id="store"
            class="primary"
            disabled=must_wait
            on:click=move |_| spawn_local(page.store_site())
        >
            {label}
        </button>
        <Note id="offline-note" news=page.material.storing_news />
        {state}
    }
    .into_any()
}

fn describe(copy: StoredCopy) -> Option<&'static str> {
    Some(match copy {
        StoredCopy::Absent => return None,
        StoredCopy::Outdated => "An earlier version of this site is stored. Store it again.",
        StoredCopy::Current { is_promised: true } => {
            "Stored and checked. This address now opens without a network."
        }
        StoredCopy::Current { is_promised: false } => {
            "Stored and checked. This address now opens without a network. The browser has not \
             promised to keep it, so look here again on the day before."
        }
    })
}

#[component]
fn CannotStore() -> AnyView {
    view! {
        <p id="offline-note">
            "A browser stores a site only over HTTPS, or from its own computer."
        </p>
    }
    .into_any()
}
