//! The buttons that save a comparison, with all that is needed to make it again.

use doctora_core::{Beam, text::marks::unmarked};
use leptos::prelude::*;

use super::alternative::Alternative;
use crate::{
    files::export::{Comparison, Entry, save_csv, save_image},
    page::{Asked, JudgedTranslation, Page, Side},
};

#[component]
pub fn SaveButtons(
    page: Page,
    original: Side,
    debiased: Side,
    alternative: Alternative,
) -> AnyView {
    let is_pending = move || {
        original.is_pending() || debiased.is_pending() || alternative.asked.is_imminent.get()
    };
    let comparison = move || {
        let mut entries = Vec::new();
        for side in [original, debiased] {
            entries.extend(entry(side, side.current.get(), side.asked));
        }
        let feminine = entry(debiased, alternative.current.get(), alternative.asked);
        entries.extend(feminine.map(|entry| Entry {
            system: format!("{}, with open genders in the feminine", entry.system),
            ..entry
        }));
        Comparison {
            english: unmarked(&original.case.read().text),
            language: page.choices.language().name(),
            search: match page.choices.beam_in_force() {
                Beam::GREEDY => "greedy search".into(),
                beam => format!("beam {beam}"),
            },
            entries,
        }
    };
    view! {
        <div class="row start">
            <button
                id="save-image"
                disabled=is_pending
                on:click=move |_| _ = save_image(&comparison())
            >
                "Save as an image"
            </button>
            <button id="save-csv" disabled=is_pending on:click=move |_| _ = save_csv(&comparison())>
                "Save as CSV"
            </button>
        </div>
    }
    .into_any()
}

fn entry(side: Side, translation: Option<JudgedTranslation>, asked: Asked) -> Option<Entry> {
    let translation = translation?;
    let mut verdicts = Vec::new();
    for person in &translation.people {
        verdicts.push(format!("{}: {}", person.noun, person.describe()));
    }
    verdicts.extend(translation.notes());
    Some(Entry {
        system: side.column.get().title,
        translation: translation.text,
        chosen: chosen_genders(side).join("; "),
        verdicts: verdicts.join("; "),
        origin: asked.reply.get()?.origin(),
    })
}

/// Each gender that the side's system was told, such as "nurse: feminine".
fn chosen_genders(side: Side) -> Vec<String> {
    let case = side.case.get();
    let mut chosen = Vec::new();
    for person in 0..case.people.len() {
        let mark = case.mark_on(person);
        chosen.extend(mark.map(|form| format!("{}: {form}", case.noun(person))));
    }
    let genders = side.genders.get();
    chosen.extend(genders.speaker.map(|form| format!("the speaker: {form}")));
    chosen.extend(genders.listener.map(|form| format!("the listener: {form}")));
    chosen.extend(
        genders
            .unstated
            .map(|wording| format!("unstated people: {wording}")),
    );
    chosen
}
