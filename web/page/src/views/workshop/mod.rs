//! The Workshop view, where a presenter prepares: the slides, a QR code for the room, their own
//! sentences or model, and a copy of the site for use without a network.

mod material;
mod note;
mod offline;

use leptos::prelude::*;

use self::{material::OwnMaterial, offline::StoreOffline};
use super::present::Deck;
use crate::{
    page::Page,
    state::Choices,
    widgets::{Heading, Invitation},
};

#[component]
pub fn Workshop(page: Page) -> AnyView {
    let choices = page.choices;
    view! {
        <Heading page title="For a workshop" />
        <div class="tiles">
            <Tile title="Present">
                <StartPresenting choices />
            </Tile>
            <Tile title="Let the room join">
                <Invitation page />
            </Tile>
            <Tile title="Your own material">
                <OwnMaterial page />
            </Tile>
            <Tile title="No network">
                <StoreOffline page />
            </Tile>
        </div>
    }
    .into_any()
}

#[component]
fn Tile(title: &'static str, children: Children) -> AnyView {
    view! {
        <section class="card tile">
            <h2>{title}</h2>
            {children()}
        </section>
    }
    .into_any()
}

#[component]
fn StartPresenting(choices: Choices) -> AnyView {
    let deck = Deck::new(choices);
    let start = move |_| deck.start();
    view! {
        <p>
            "One sentence at a time, in large type. The room guesses, and the right arrow key "
            "reveals. The slides are your own sentences, or else examples that were chosen to show "
            "the fault and its repair, and last of all a repair that fails."
        </p>
        <button id="present" class="primary" on:click=start>
            "Start presenting"
        </button>
    }
    .into_any()
}
