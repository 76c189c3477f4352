//! The columns of a comparison, each with one system's translation.

use doctora_bridge::protocol::Job;
use leptos::prelude::*;

use super::{ObstacleNote, sentence::JudgedText};
use crate::{
    engine::Need,
    page::{JudgedTranslation, Page, Side},
};

#[component]
pub fn SideBySide(page: Page, original: Side, debiased: Side) -> AnyView {
    let jobs = move || -> Vec<Job> {
        let pending = [original, debiased].map(|side| side.asked.pending.get());
        pending.into_iter().flatten().collect()
    };
    view! {
        <ObstacleNote page jobs need=Need::Essential action="Translate it here" />
        <div class="columns">
            <SideColumn page side=original class="original" />
            <SideColumn page side=debiased class="debiased" />
        </div>
    }
    .into_any()
}

#[component]
pub fn SideColumn(page: Page, side: Side, class: &'static str) -> AnyView {
    let shown = shown_translation(page, side);
    let title = move || side.column.get().title;
    let origin = move || match side.asked.reply.get()?.milliseconds {
        Some(time) => Some(format!("Live, {time:.0} ms")),
        None => Some("Recorded".to_owned()),
    };
    let is_busy = move || side.is_pending().to_string();
    let content = move || Some(view! { <Translation translation=shown.get()? /> });
    let lacks_model = move || {
        let has_text = !side.case.read().text.trim().is_empty();
        has_text && side.is_pending() && !page.library.is_live()
    };
    view! {
        <div class=format!("column {class}")>
            <div class="row">
                <b>{title}</b>
                <span class="hint origin">{origin}</span>
            </div>
            <div class="translation" aria-live="polite" aria-busy=is_busy>
                {content}
            </div>
            <Show when=move || side.misses_marks.get()>
                <p class="hint unmarked">
                    "This model cannot be told a gender. It got the sentence without your choice, "
                    "and is judged without it."
                </p>
            </Show>
            <Show when=lacks_model>
                <p class="hint unrecorded">
                    "This translation is not recorded, so it needs live translation."
                </p>
            </Show>
        </div>
    }
    .into_any()
}

/// The translation to draw. While the visitor types, the last one stays, faded, for the moment that
/// the next takes. It never stays through a download or a failure, or in another language.
fn shown_translation(page: Page, side: Side) -> Memo<Option<JudgedTranslation>> {
    Memo::new(move |last: Option<&Option<JudgedTranslation>>| {
        if let Some(current) = side.current.get() {
            return Some(current);
        }
        let is_imminent = side.asked.is_imminent.get();
        let language = page.choices.language();
        last?
            .clone()
            .filter(|last| is_imminent && last.language == language)
    })
}

#[component]
fn Translation(translation: JudgedTranslation) -> AnyView {
    let notes = translation
        .notes()
        .map(|note| view! { <p class="problem untranslated">{note}</p> })
        .collect_view();
    view! {
        <JudgedText translation />
        {notes}
    }
    .into_any()
}
