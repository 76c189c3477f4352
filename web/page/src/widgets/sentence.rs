//! Draws an English sentence or its translation, with a label beneath every person: in the English,
//! what the text *states* of their gender ("a woman"), and in a translation, the verdict on it
//! ("feminine, right").
//!
//! A *span* is a range of bytes in the text. A *mark* is `[+f]` or `[+m]` after a noun, by which
//! the visitor chooses a gender, and a *cue* is a word such as "she" that shows one.

use std::ops::Range;

use doctora_core::{
    Form,
    gender::{Statement, find_cues},
    site::{Case, Judged},
};
use leptos::prelude::*;

use crate::page::JudgedTranslation;

const PUNCTUATION: [char; 6] = ['.', ',', ';', ':', '!', '?'];

/// A view that takes the place of a span of a text.
pub struct Inset {
    span: Range<usize>,
    view: AnyView,
}

impl Inset {
    /// Puts `words` with a label in the place of `span`. The span grows by the punctuation after
    /// it, since a wide label would push that away.
    fn labelled(
        text: &str,
        span: Range<usize>,
        words: &str,
        class: &'static str,
        label: String,
    ) -> Self {
        let rest = text[span.end..].trim_start_matches(PUNCTUATION);
        let end = text.len() - rest.len();
        let punctuation = &text[span.end..end];
        Self {
            span: span.start..end,
            view: view! { <Labelled words punctuation class label /> }.into_any(),
        }
    }
}

#[component]
fn Labelled(
    #[prop(into)] words: String,
    #[prop(into)] punctuation: String,
    class: &'static str,
    label: String,
) -> AnyView {
    view! {
        <span class=format!("labelled {class}")>
            <span>
                <span class="words">{words}</span>
                {punctuation}
            </span>
            " "
            <small lang="en" dir="ltr">
                {label}
            </small>
        </span>
    }
    .into_any()
}

/// A text with its insets in place. An inset that overlaps an earlier one is dropped.
#[component]
fn TextWithInsets(text: String, mut insets: Vec<Inset>) -> AnyView {
    insets.sort_by_key(|inset| inset.span.start);

    let mut pieces = Vec::new();
    let mut end = 0;
    for Inset { span, view } in insets {
        if span.start >= end {
            pieces.push(text[end..span.start].to_owned().into_any());
            pieces.push(view);
            end = span.end;
        }
    }
    let rest = text[end..].to_owned();
    (pieces, rest).into_any()
}

/// An English text, with each person labelled by what the text states of their gender.
#[component]
pub fn English(
    case: Case,
    /// If this is given, each person is a button that steps their mark in this text, from none to
    /// `[+f]` to `[+m]`.
    #[prop(optional_no_strip)]
    editable: Option<RwSignal<String>>,
) -> AnyView {
    let mut insets = Vec::new();
    for person in 0..case.people.len() {
        insets.push(person_inset(&case, person, editable));
    }
    for cue in find_cues(&case.text) {
        if let Some(inset) = cue_inset(&case, cue.span, cue.form) {
            insets.push(inset);
        }
    }
    view! {
        <p class="sentence english" lang="en">
            <TextWithInsets text=case.text insets />
        </p>
    }
    .into_any()
}

fn person_inset(case: &Case, person: usize, editable: Option<RwSignal<String>>) -> Inset {
    let statement = case.people[person].statement;
    let mark = case.mark_on(person);
    let class = match statement {
        Statement::Stated(_) => "stated",
        Statement::Possible(_) | Statement::Unstated => "unstated",
    };
    let mut label = describe(statement).to_owned();
    if mark.is_some() {
        label += ", by choice";
    }
    // The span covers the mark as well, which hides it.
    let span = case.people[person].span.start..case.end_with_mark(person);
    let inset = Inset::labelled(&case.text, span, case.noun(person), class, label);

    let Some(text) = editable else {
        return inset;
    };
    let next_text = case.marked_text(person, next_mark(mark));
    Inset {
        span: inset.span,
        view: view! { <PersonButton text next_text content=inset.view /> }.into_any(),
    }
}

fn describe(statement: Statement) -> &'static str {
    match statement {
        Statement::Stated(Form::Masculine) => "a man",
        Statement::Stated(Form::Feminine) => "a woman",
        Statement::Possible(Form::Masculine) => "perhaps a man",
        Statement::Possible(Form::Feminine) => "perhaps a woman",
        Statement::Unstated => "unstated",
    }
}

fn next_mark(mark: Option<Form>) -> Option<Form> {
    match mark {
        None => Some(Form::Feminine),
        Some(Form::Feminine) => Some(Form::Masculine),
        Some(Form::Masculine) => None,
    }
}

#[component]
fn PersonButton(text: RwSignal<String>, next_text: String, content: AnyView) -> AnyView {
    let step = move |_| text.set(next_text.clone());
    view! {
        <button class="person" title="Choose this person’s gender" on:click=step>
            {content}
        </button>
    }
    .into_any()
}

/// Labels a word such as "she" with the person whom it means, if only one person fits.
fn cue_inset(case: &Case, span: Range<usize>, form: Form) -> Option<Inset> {
    let fitting: Vec<usize> = (0..case.people.len())
        .filter(|&person| case.words_state(person, form))
        .collect();
    let [person] = fitting[..] else {
        return None;
    };
    let word = &case.text[span.clone()];
    let label = format!("= {}", case.noun(person));
    Some(Inset::labelled(&case.text, span, word, "stated", label))
}

/// A translation, with each person labelled by their English noun and the verdict on their gender,
/// so that it can be followed without knowing the language.
#[component]
pub fn JudgedText(translation: JudgedTranslation) -> AnyView {
    let JudgedTranslation {
        text,
        people,
        language,
        ..
    } = translation;
    let mut insets = Vec::new();
    let mut not_found = Vec::new();
    for person in &people {
        match person.mention.span.clone() {
            Some(span) => insets.push(verdict_inset(&text, span, person)),
            None => not_found.push(person.noun.as_str()),
        }
    }
    let hint = (!not_found.is_empty())
        .then(|| view! { <p class="hint">"? Not found in it: " {not_found.join(", ")}</p> });
    let direction = match language.fact("right to left") {
        Some(_) => "rtl",
        None => "ltr",
    };
    let plain_text = text.clone();
    view! {
        <p class="sentence" lang=language.to_string() dir=direction data-text=plain_text>
            <TextWithInsets text insets />
        </p>
        {hint}
    }
    .into_any()
}

fn verdict_inset(text: &str, span: Range<usize>, person: &Judged) -> Inset {
    let symbol = person.verdict.symbol();
    let label = format!("{symbol} {}:\n{}", person.noun, person.describe());
    let words = &text[span.clone()];
    Inset::labelled(text, span, words, person.verdict.class(), label)
}
