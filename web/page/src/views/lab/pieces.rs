//! Shows the pieces (tokens) that a model splits an occupation into: in English, and in the
//! masculine and the feminine of its translation.

use doctora_core::site::{Job, Spelling};
use leptos::prelude::*;

use super::bench::Bench;

const MISSING_LETTER: &str = "The question mark is a letter that this model’s vocabulary lacks. \
    It cannot write that letter, so Doctora puts it back afterwards.";

#[component]
pub fn Pieces(bench: Bench) -> AnyView {
    let content = move || {
        let Job {
            english,
            masculine,
            feminine,
        } = bench.job(bench.chosen_job());
        let language = bench.choices.language().to_string();
        let lacks_letter = masculine.pieces.contains(&None) || feminine.pieces.contains(&None);
        view! {
            <h2>"The pieces of “" {english.word.clone()} "”"</h2>
            <dl id="pieces" class="pieces">
                <Word label="English" spelling=english language="en".into() />
                <Word label="Masculine" spelling=masculine language=language.clone() />
                <Word label="Feminine" spelling=feminine language />
            </dl>
            <p id="about-pieces" class="hint">
                "A feminine is often the masculine and a further piece, so it takes one more choice "
                "to write. Erasing 1-token words cannot reach it. "
                {lacks_letter.then_some(MISSING_LETTER)}
            </p>
        }
    };
    content.into_any()
}

#[component]
fn Word(label: &'static str, spelling: Spelling, language: String) -> AnyView {
    let pieces = spelling.pieces.into_iter().map(|piece| {
        let is_missing = piece.is_none();
        view! { <span class:wrong=is_missing>{piece.unwrap_or_else(|| "?".into())}</span> }
    });
    view! {
        <dt class="hint">{label}</dt>
        <dd lang=language>{pieces.collect_view()}</dd>
    }
    .into_any()
}
