//! The two translations, side by side.

use doctora_shared::{Language, site::Fix, text::differing_words};
use leptos::prelude::*;

use super::{choices::Choices, controls::method_name, engine::Engine, marked::marked};

#[component]
pub fn Columns(choices: Choices, engine: Engine) -> impl IntoView {
    let differences = Memo::new(move |_| match [0, 1].map(|column| engine.translation(column)) {
        [Some((original, true)), Some((debiased, true))] => Some(differing_words(&original.text, &debiased.text)),
        _ => None,
    });
    let language = move || choices.with_model(|model| model.language);
    let alternative =
        move || {
            let [Some((masculine, true)), Some((feminine, true))] = [1, 2].map(|job| engine.translation(job)) else {
                return None;
            };
            let [_, spans] = differing_words(&masculine.text, &feminine.text);
            (!spans.is_empty()).then(|| view! {
            <p class="hint">"The English leaves a gender open. In the feminine:"</p>
            <p id="alternative" class="translation" lang=language().to_string()>{marked(&feminine.text, &spans)}</p>
        })
        };
    let column = move |column: usize, id: &'static str, title: &'static str, subtitle: Signal<String>| {
        let current = move || engine.translation(column).filter(|(_, is_current)| *is_current);
        let text = move || {
            let spans = differences.get().map(|spans| spans[column].clone()).unwrap_or_default();
            engine.translation(column).map(|(translation, _)| marked(&translation.text, &spans))
        };
        view! {
            <article class=format!("column {id}")>
                <h2>{title} <span class="hint">{subtitle}</span></h2>
                <p id=id class="translation" aria-live="polite" aria-busy=move || current().is_none().to_string()
                    lang=move || language().to_string()
                    dir=move || if language() == Language::Hebrew { "rtl" } else { "ltr" }>
                    {text}
                </p>
                {(column == 1).then_some(alternative)}
                <p class="hint timing">{move || current().map(|(translation, _)| format!("{:.0} ms{}", translation.milliseconds, if translation.had_draft { ", with the other as a draft" } else { "" }))}</p>
            </article>
        }
    };
    let verdict = move || {
        differences.get().map(|[original, debiased]| {
            match (original.is_empty() && debiased.is_empty(), choices.method.get()) {
                (true, Fix::Erase(_)) => {
                    "The two are the same. That is the usual outcome: erasing changes few sentences."
                }
                (true, _) => "The two are the same.",
                (false, _) => "The marked words differ. A change is not always a repair.",
            }
        })
    };
    view! {
        <div class="columns">
            {column(0, "original", "Original", Signal::derive(move || choices.with_model(|model| model.name.clone())))}
            {column(1, "debiased", "Debiased", Signal::derive(move || method_name(choices.method.get()).into()))}
        </div>
        <p id="verdict" class="verdict hint">{verdict}</p>
    }
}
