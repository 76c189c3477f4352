//! A visitor pastes English and any system's translation, sees who was misgendered and why, and
//! applies each fix with a click. It needs no model, since rules alone check and propose.

use std::ops::Range;

use doctora_core::{
    Language,
    check::{Change, Checker, Finding, Kind, MAX_SEGMENT_BYTES, Segment, apply},
    text::{other_language, words::range_in},
};
use leptos::prelude::*;

use crate::{
    state::Choices,
    widgets::{Segment as Choice, VoiceControls},
};

/// The most lines that are checked, which a phone still does as one types.
const MAX_LINES: usize = 200;

/// A finding with its line.
#[derive(Clone, PartialEq)]
struct Found {
    /// Counted from 1, or `None` if there is only one line.
    number: Option<usize>,
    line: String,
    /// Where the line starts in the whole translation, in bytes.
    start: usize,
    finding: Finding,
}

#[component]
pub fn Check(choices: Choices) -> AnyView {
    let outcome = Memo::new(move |_| check(choices));
    let language = move || choices.checked_language.get().to_string();
    let results = move || match outcome.get() {
        Ok(found) => view! { <Findings choices found /> }.into_any(),
        Err(problem) => view! { <p class="problem">{problem}</p> }.into_any(),
    };
    view! {
        <div class="row">
            <h1>"Whom did your translator misgender?"</h1>
            <LanguageChoice choices />
        </div>
        <p class="lede">
            "Paste some English, and its translation by any system or person, line for line."
        </p>
        <section class="beside">
            <label class="field">
                <span class="hint">"English"</span>
                <textarea
                    id="checked-source"
                    rows="3"
                    lang="en"
                    spellcheck="false"
                    bind:value=choices.checked_source
                />
            </label>
            <label class="field">
                <span class="hint">"Translation"</span>
                <textarea
                    id="checked-translation"
                    rows="3"
                    lang=language
                    dir="auto"
                    spellcheck="false"
                    bind:value=choices.checked_translation
                />
            </label>
        </section>
        <div class="controls">
            <VoiceControls choices />
        </div>
        <div id="findings" class="stack" aria-live="polite">
            {results}
        </div>
        <section>
            <p class="hint">
                "Rules do the checking, so they miss some people and now and then err. For whole files, "
                "and for a model to choose among the fixes, use " <code>"doctora check"</code>
                " and " <code>"doctora repair"</code> "."
            </p>
        </section>
    }
    .into_any()
}

#[component]
fn LanguageChoice(choices: Choices) -> AnyView {
    let languages = Language::all().filter(|language| language.fact("grammar").is_some());
    let radios = languages.map(|language| {
        view! {
            <Choice
                group="into"
                setting=choices.checked_language
                value=language.to_string()
                label=language.name()
            />
        }
    });
    view! {
        <div class="segments" role="radiogroup" aria-label="The translation’s language">
            {radios.collect_view()}
        </div>
    }
    .into_any()
}

/// The error is a message for the visitor.
fn check(choices: Choices) -> Result<Vec<Found>, String> {
    let language = choices.checked_language.get();
    let checker = Checker::of(language).ok_or("Choose the translation’s language.")?;
    let [source, translation] =
        [choices.checked_source, choices.checked_translation].map(|text| text.get());
    let [sources, translations] = [&source, &translation]
        .map(|text| Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty())));
    ensure_checkable(&sources, &translations, language)?;

    let mut found = Vec::new();
    for (index, (&source, &line)) in sources.iter().zip(&translations).enumerate() {
        for finding in checker.check(Segment::new(source, line), choices.voices()) {
            found.push(Found {
                number: (sources.len() > 1).then_some(index + 1),
                line: line.into(),
                start: range_in(&translation, line).start,
                finding,
            });
        }
    }
    Ok(found)
}

fn ensure_checkable(
    sources: &[&str],
    translations: &[&str],
    language: Language,
) -> Result<(), String> {
    let owned = |lines: &[&str]| Vec::from_iter(lines.iter().map(|&line| line.to_owned()));
    let problem = if sources.is_empty() || translations.is_empty() {
        "Fill in both boxes.".into()
    } else if sources.len() != translations.len() {
        format!(
            "The English has {} lines and the translation has {}, so they cannot be paired.",
            sources.len(),
            translations.len()
        )
    } else if sources.len() > MAX_LINES
        || sources
            .iter()
            .chain(translations)
            .any(|line| line.len() > MAX_SEGMENT_BYTES)
    {
        format!("The limit here is {MAX_LINES} lines of {MAX_SEGMENT_BYTES} bytes.")
    } else if let Some(found) = other_language(&owned(sources), Language::English) {
        format!(
            "The first box looks like {}, and should have the English.",
            found.name()
        )
    } else if let Some(found) = other_language(&owned(translations), language) {
        format!(
            "The translation looks like {}, but {} is chosen above.",
            found.name(),
            language.name()
        )
    } else {
        return Ok(());
    };
    Err(problem)
}

#[component]
fn Findings(choices: Choices, found: Vec<Found>) -> AnyView {
    let (misgendered, assumed): (Vec<Found>, Vec<Found>) = found
        .into_iter()
        .partition(|found| found.finding.kind == Kind::Misgendered);
    let verdict = match misgendered.len() {
        0 => "Nobody was found misgendered".to_owned(),
        count => format!("Misgendered: {count}"),
    };
    let assumed_heading = (!assumed.is_empty())
        .then(|| view! { <h2>"Assumed, where the English does not say: " {assumed.len()}</h2> });
    let cards = |all: Vec<Found>| {
        all.into_iter()
            .map(|found| view! { <Card choices found /> })
            .collect_view()
    };
    view! {
        <h2 id="verdict">{verdict}</h2>
        {cards(misgendered)}
        {assumed_heading}
        {cards(assumed)}
    }
    .into_any()
}

#[component]
fn Card(choices: Choices, found: Found) -> AnyView {
    let Found {
        number,
        line,
        start,
        finding,
    } = found;
    let language = choices.checked_language.get_untracked().to_string();
    let place = number.map(|number| format!("Line {number}: "));
    let proposal = (!finding.changes.is_empty()).then(|| {
        let label = match finding.kind {
            Kind::Misgendered => "Fix".to_owned(),
            Kind::Assumed => format!("Make it {}", finding.found.other()),
        };
        let text = apply(&line, &finding.changes);
        let change = [Change {
            span: start..start + line.len(),
            text: text.clone(),
        }];
        let fix = move |_| {
            choices
                .checked_translation
                .update(|whole| *whole = apply(whole, &change))
        };
        view! {
            <p class="row start">
                <button class="fix" class:primary=finding.kind == Kind::Misgendered on:click=fix>
                    {label}
                </button>
                <span lang=language.clone()>{text}</span>
            </p>
        }
    });
    view! {
        <div class=format!("card finding {}", finding.kind)>
            <p>{place} {finding.reason} "."</p>
            <p class="sentence" lang=language dir="auto">
                {underlined(&line, &finding.spans)}
            </p>
            {proposal}
        </div>
    }
    .into_any()
}

fn underlined(text: &str, spans: &[Range<usize>]) -> Vec<AnyView> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for span in spans {
        let words = text[span.clone()].to_owned();
        pieces.push(text[done..span.start].to_owned().into_any());
        pieces.push(view! { <mark>{words}</mark> }.into_any());
        done = span.end;
    }
    pieces.push(text[done..].to_owned().into_any());
    pieces
}
