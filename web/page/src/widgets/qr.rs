//! The QR code that lets a room join in. The code's squares are called modules.

use leptos::prelude::*;
use qrcode::{Color, EcLevel, QrCode};

use crate::{page::Page, state::View};

/// Scanners need this many light modules around the code.
const BORDER: usize = 4;
const LOCAL_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
/// The fields of the link that decide what the Compare view shows of a slide.
const SHARED_FIELDS: [&str; 7] = ["model", "text", "method", "table", "tokens", "beam", "own"];

/// A code that opens the Compare view on the presenter's sentence and choices, with a note on
/// whatever the room's phones will lack.
#[component]
pub fn Invitation(page: Page) -> AnyView {
    let choices = page.choices;
    let has_own_answer = Memo::new(move |_| page.has_own_answer(&choices.text.read()));
    let link = move || {
        let added = has_own_answer.get().then_some(("answers", "true"));
        let link = choices.address.link_with(&SHARED_FIELDS, added.as_slice());
        link.unwrap_or_default()
    };
    let lacks = move || match (choices.own_model_in_force(), has_own_answer.get()) {
        (Some(_), true) => Some("Phones get neither your own model nor your test set’s answers."),
        (Some(_), false) => Some("Phones get the built-in method in place of your own model."),
        (None, true) => Some("Phones do not get your test set’s answers."),
        (None, false) => None,
    };
    let host = window().location().hostname().unwrap_or_default();
    let only_local = move || {
        let is_brief = choices.view.get() == View::Present;
        LOCAL_HOSTS
            .contains(&host.as_str())
            .then(|| view! { <OnlyLocal is_brief /> })
    };
    view! {
        <div class="invitation">
            <LinkCode link />
            <p class="hint">{lacks} " " {only_local}</p>
        </div>
    }
    .into_any()
}

#[component]
fn OnlyLocal(is_brief: bool) -> AnyView {
    view! {
        "This address works only on this computer."
        <Show when=move || {
            !is_brief
        }>
            " Start " <code>"doctora serve --host 0.0.0.0"</code>
            ", and open the address that it prints."
        </Show>
    }
    .into_any()
}

#[component]
fn LinkCode(#[prop(into)] link: Signal<String>) -> AnyView {
    let content = move || match QrCode::with_error_correction_level(link.get(), EcLevel::L) {
        Ok(code) => view! { <Drawing code link=link.get() /> },
        Err(_) => view! { <TooLong /> },
    };
    content.into_any()
}

#[component]
fn Drawing(code: QrCode, link: String) -> AnyView {
    let size = code.width() + 2 * BORDER;
    view! {
        <svg
            class="qr"
            data-link=link
            viewBox=format!("0 0 {size} {size}")
            role="img"
            aria-label="A QR code of this page’s link"
        >
            <path d=dark_modules(&code) />
        </svg>
    }
    .into_any()
}

#[component]
fn TooLong() -> AnyView {
    view! { <p class="hint">"This link is too long for a QR code."</p> }.into_any()
}

/// An SVG path with a unit square for each dark module.
fn dark_modules(code: &QrCode) -> String {
    let mut path = String::new();
    for (index, colour) in code.to_colors().into_iter().enumerate() {
        if colour == Color::Dark {
            let x = BORDER + index % code.width();
            let y = BORDER + index / code.width();
            path += &format!("M{x} {y}h1v1h-1z");
        }
    }
    path
}
