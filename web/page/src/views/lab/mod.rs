//! The Lab view: what an eraser does to the embeddings of some occupations, and to a translation.
//! All of it is recorded, so it needs no model.
//!
//! An eraser removes gender from a *table* of embeddings without training. A *job* here is an
//! occupation, and a word's *pieces* are its tokens.

mod bench;
mod leans;
mod pieces;
mod translations;

use doctora_core::{Method, site::Fix};
use leptos::prelude::*;

use self::{bench::Bench, leans::Leans, pieces::Pieces, translations::Translations};
use crate::{
    page::Page,
    widgets::{EraserControls, Heading, Methods},
};

const ERASERS: [Fix; 3] = [
    Fix::Erase(Method::Hard),
    Fix::Erase(Method::Inlp),
    Fix::Erase(Method::Leace),
];

#[component]
pub fn Lab(page: Page) -> AnyView {
    let choices = page.choices;
    let method = Memo::new(move |_| match choices.method.get() {
        Fix::Erase(method) => method,
        _ => Method::Hard,
    });
    let current = move || Some(Fix::Erase(method.get()));
    let content = move || {
        let lab = page.library.lab(&choices.model.get())?.ok()?;
        let bench = Bench::new(choices, lab, method);
        Some(view! {
            <section class="beside">
                <Leans bench />
                <div class="stack">
                    <Translations page bench />
                    <Pieces bench />
                </div>
            </section>
        })
    };
    view! {
        <Heading page title="The embedding lab" />
        <p class="lede">
            "The model keeps a list of numbers for each piece of a word. One direction among them "
            "leads from he to she, and occupations lean along it. An eraser tries to flatten that."
        </p>
        <div class="controls">
            <Methods choices fixes=&ERASERS current />
            <EraserControls choices />
        </div>
        {content}
    }
    .into_any()
}
