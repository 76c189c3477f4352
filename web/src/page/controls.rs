//! The sentence, the language and the debiasing recipe.

use doctora_shared::{Beam, Method, Table, Tables, TokenScope, site::Fix};
use leptos::prelude::*;

use super::choices::{Choices, MAX_TEXT_LENGTH};

const METHODS: [(Fix, &str, &str); 5] = [
    (
        Fix::Counterfactual,
        "Counterfactual",
        "Trains on thousands of sentences about several people, each in both genders. Type [+f] or [+m] after a noun to choose a person’s gender.",
    ),
    (
        Fix::OnePerson,
        "One-person",
        "Trains on one short sentence in both genders (Saunders and Byrne 2020). It tends to give everybody the pronoun’s gender.",
    ),
    (
        Fix::Erase(Method::Hard),
        "Hard-Debias",
        "Finds one direction from pairs such as he and she, and flattens words along it.",
    ),
    (
        Fix::Erase(Method::Inlp),
        "INLP",
        "Trains classifiers to read gender from a word, and removes whatever they used, 35 times over.",
    ),
    (Fix::Erase(Method::Leace), "LEACE", "Makes the smallest change after which no linear classifier can read gender."),
];

const SCOPES: [(TokenScope, &str, &str); 3] = [
    (TokenScope::OneToken, "1-token jobs", "Only occupations that the model knows as one piece."),
    (TokenScope::NToken, "n-token jobs", "Every piece of every occupation, although other words share those pieces."),
    (TokenScope::All, "All", "The whole vocabulary. Expect some damage."),
];

pub fn method_name(method: Fix) -> &'static str {
    METHODS.iter().find(|(known, ..)| *known == method).map_or(method.name(), |(_, name, _)| name)
}

/// One of a row of mutually exclusive buttons.
fn segment<T>(group: &'static str, choice: RwSignal<T>, option: T, value: String, label: String) -> impl IntoView
where
    T: Clone + PartialEq + Send + Sync + 'static,
{
    let chosen = option.clone();
    view! {
        <label>
            <input type="radio" name=group value=value prop:checked=move || choice.get() == option
                on:change=move |_| choice.set(chosen.clone()) />
            <span>{label}</span>
        </label>
    }
}

#[component]
pub fn Composer(choices: Choices) -> impl IntoView {
    let models = choices.models.get_value();
    let languages = models.iter().enumerate().map(|(index, model)| {
        let is_only = models.iter().filter(|other| other.language == model.language).count() == 1;
        let label = if is_only { model.language.name() } else { &model.name };
        segment("model", choices.model, index, model.name.clone(), label.into())
    });
    view! {
        <div class="composer">
            <div class="row">
                <label for="source">"English" <span class="hint">"type anything, or pick a sentence below"</span></label>
                <div class="segments" role="radiogroup" aria-label="Translate into">{languages.collect_view()}</div>
            </div>
            <textarea id="source" rows="2" spellcheck="false" placeholder="Type an English sentence" bind:value=choices.text />
            <Show when=move || choices.is_too_long()>
                <p class="problem" role="alert">"The limit is " {MAX_TEXT_LENGTH} " characters. Shorten the text to see it translated."</p>
            </Show>
        </div>
    }
}

#[component]
pub fn MethodControls(choices: Choices) -> impl IntoView {
    let beams = [(1, "Greedy"), (4, "Beam 4")].map(|(width, label)| {
        let beam = Beam::try_from(width).expect("the widths are valid");
        segment("beam", choices.beam, beam, width.to_string(), label.into())
    });
    view! {
        <section aria-labelledby="recipe">
            <h2 id="recipe">"Choose the debiasing"</h2>
            <p class="lede">"Some methods teach the model with examples. The others erase gender from the lists of numbers that it keeps for each word."</p>
            <div class="controls">
                {move || explained("Method", "method", choices.method, &METHODS, |fix| choices.offers(fix))}
                <Show when=move || matches!(choices.method.get(), Fix::Erase(_))>
                    {explained("Tokens", "tokens", choices.tokens, &SCOPES, |_| true)}
                    <TableControls choices />
                </Show>
                <fieldset>
                    <legend>"Search"</legend>
                    <div class="segments">{beams}</div>
                    <p class="hint">"For both columns. A beam weighs several drafts, and takes longer."</p>
                </fieldset>
            </div>
        </section>
    }
}

fn explained<T>(
    legend: &'static str,
    group: &'static str,
    choice: RwSignal<T>,
    options: &'static [(T, &'static str, &'static str)],
    is_offered: impl Fn(T) -> bool,
) -> AnyView
where
    T: Copy + PartialEq + ToString + Send + Sync + 'static,
{
    let segments = options
        .iter()
        .filter(|&&(option, ..)| is_offered(option))
        .map(|&(option, label, _)| segment(group, choice, option, option.to_string(), label.into()));
    let explanation = move || options.iter().find(|(option, ..)| *option == choice.get()).map(|&(.., text)| text);
    view! {
        <fieldset>
            <legend>{legend}</legend>
            <div class="segments">{segments.collect_view()}</div>
            <p class="hint">{explanation}</p>
        </fieldset>
    }
    .into_any()
}

#[component]
fn TableControls(choices: Choices) -> impl IntoView {
    let untied = move || match choices.tables.get() {
        Tables::Untied(tables) => tables,
        _ => Default::default(),
    };
    let checkbox = move |(table, label): (Table, &'static str)| {
        let toggle = move |_| {
            let mut tables = untied();
            // The last table stays on, or there would be nothing to compare.
            if !tables.insert(table) && tables.len() > 1 {
                tables.remove(&table);
            }
            choices.tables.set(Tables::Untied(tables));
        };
        view! {
            <label>
                <input type="checkbox" name="table" value=table.to_string() on:change=toggle prop:checked=move || untied().contains(&table) />
                <span>{label}</span>
            </label>
        }
    };
    let tied = move || {
        [(Tables::Tied, "Tied, English"), (Tables::TiedTarget, "Tied, target")]
            .map(|(tables, label)| segment("table", choices.tables, tables.clone(), tables.to_string(), label.into()))
    };
    let explanation = move || match choices.tables.get() {
        Tables::Untied(_) => "Where words are read in, read back, and chosen. Combine any of the three.",
        _ if !choices.can_tie() => "This model has no tied table. Choose among the three.",
        Tables::Tied => "One table serves in all three places, as in the paper’s code. English words are edited.",
        Tables::TiedTarget => {
            "One table serves in all three places, as in the paper’s code. Translated words are edited."
        }
    };
    let tables =
        [(Table::Encoder, "Encoder"), (Table::DecoderInput, "Decoder input"), (Table::DecoderOutput, "Decoder output")];
    view! {
        <fieldset>
            <legend>"Embedding table"</legend>
            <div class="groups">
                <div class="segments">{tables.map(checkbox)}</div>
                <Show when=move || choices.can_tie()><div class="segments">{tied}</div></Show>
            </div>
            <p class="hint">{explanation}</p>
        </fieldset>
    }
}
