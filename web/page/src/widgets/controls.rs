//! The controls for the language, the sentence, the method and its settings.
//!
//! A method, or *fix*, is a way of debiasing. An *eraser* is a fix that edits embeddings, and its
//! settings are which tokens it edits, and in which tables.

use std::collections::BTreeSet;

use doctora_core::{
    Beam, Method, Table, Tables, TokenScope,
    check::Wording,
    gender::{find_cues, swap_genders},
    site::{Fix, Model},
};
use leptos::prelude::*;

use super::inputs::{Radio, Segment};
use crate::{
    page::Page,
    state::{Choices, Voice, method_name},
};

const BEAM_WIDTH: usize = 4;

/// A view's title, with the choice of language beside it.
#[component]
pub fn Heading(page: Page, title: &'static str) -> AnyView {
    view! {
        <div class="row">
            <h1>{title}</h1>
            <Languages page />
        </div>
    }
    .into_any()
}

#[component]
pub fn Languages(page: Page) -> AnyView {
    let choices = page.choices;
    let models = page.library.models();
    let radios = models.iter().map(|model| {
        let label = model_label(model, &models);
        view! { <ModelRadio choices name=model.name.clone() label /> }
    });
    view! {
        <div class="segments" role="radiogroup" aria-label="Translate into">
            {radios.collect_view()}
        </div>
    }
    .into_any()
}

/// A model is labelled with its language, or with its name if another model has the same language.
fn model_label(model: &Model, models: &[Model]) -> String {
    let same_language = models
        .iter()
        .filter(|other| other.language == model.language);
    if same_language.count() == 1 {
        model.language.name().into()
    } else {
        model.name.clone()
    }
}

#[component]
fn ModelRadio(choices: Choices, name: String, label: String) -> AnyView {
    let name = StoredValue::new(name);
    let is_chosen = move || choices.with_model(|model| model.name == name.get_value());
    let on_choose = Callback::new(move |()| choices.model.set(name.get_value()));
    view! { <Radio group="model" value=name.get_value() label is_chosen on_choose /> }.into_any()
}

/// Swaps the genders in `text`. It is disabled if the text has no cue, a word such as "she" that
/// shows a gender.
#[component]
pub fn SwapButton(text: RwSignal<String>) -> AnyView {
    let has_no_cue = move || find_cues(&text.read()).is_empty();
    let swap = move |_| text.update(|text| *text = swap_genders(text));
    view! {
        <button id="swap" class="primary" disabled=has_no_cue on:click=swap>
            "Swap he ⇄ she"
        </button>
    }
    .into_any()
}

#[component]
fn Group(legend: &'static str, #[prop(into)] hint: TextProp, children: Children) -> AnyView {
    view! {
        <fieldset>
            <legend>{legend}</legend>
            <div class="row start">{children()}</div>
            <p class="hint">{move || hint.get()}</p>
        </fieldset>
    }
    .into_any()
}

/// A choice among those of `fixes` that the model has.
#[component]
pub fn Methods(
    choices: Choices,
    fixes: &'static [Fix],
    /// The fix in force, or `None` if the visitor's own files are.
    #[prop(into)]
    current: Signal<Option<Fix>>,
) -> AnyView {
    let radios = move || {
        fixes
            .iter()
            .filter(|&&fix| choices.offers(fix))
            .map(|&fix| view! { <MethodRadio choices fix current /> })
            .collect_view()
    };
    let hint = move || match current.get() {
        Some(fix) => explain_fix(fix),
        None => "Your own file is in use. Choose a method to replace it.",
    };
    view! {
        <Group legend="Method" hint>
            <div class="segments">{radios}</div>
        </Group>
    }
    .into_any()
}

#[component]
fn MethodRadio(choices: Choices, fix: Fix, current: Signal<Option<Fix>>) -> AnyView {
    let label = method_name(fix.name());
    let is_chosen = move || current.get() == Some(fix);
    let on_choose = Callback::new(move |()| {
        choices.own_model.set(None);
        choices.method.set(fix);
    });
    view! { <Radio group="method" value=fix.to_string() label is_chosen on_choose /> }.into_any()
}

fn explain_fix(fix: Fix) -> &'static str {
    match fix {
        Fix::Counterfactual => {
            "Trains on thousands of sentences about several people, each in both genders. Rules \
             then check each gender that it has written, and repair it. No other method has that step."
        }
        Fix::OnePerson => {
            "Trains on one short sentence in both genders. It tends to give everybody the \
             pronoun’s gender."
        }
        Fix::Balanced => {
            "Trains on Wikipedia biographies, as many sentences about women as about men, beside \
             general text. Its data is for non-commercial use."
        }
        Fix::Erase(Method::Hard) => {
            "Finds one direction from pairs such as he and she, and flattens words along it."
        }
        Fix::Erase(Method::Inlp) => {
            "Trains classifiers to read gender from a word, and removes whatever they used, 35 \
             times over."
        }
        Fix::Erase(_) => {
            "Makes the smallest change after which no linear classifier can read gender."
        }
    }
}

#[component]
pub fn SearchControls(choices: Choices) -> AnyView {
    let greedy = Beam::GREEDY.to_string();
    let wide = BEAM_WIDTH.to_string();
    let hint = "For both columns. A beam weighs several drafts, and takes longer.";
    view! {
        <Group legend="Search" hint>
            <div class="segments">
                <Segment group="beam" setting=choices.beam value=greedy label="Greedy" />
                <Segment group="beam" setting=choices.beam value=wide label="Beam 4" />
            </div>
        </Group>
    }
    .into_any()
}

#[component]
pub fn VoiceControls(choices: Choices) -> AnyView {
    view! {
        <Group legend="The speaker" hint="Whoever says “I” or “we”.">
            <VoiceRadios group="speaker" voice=choices.speaker />
        </Group>
        <Group legend="The listener" hint="Whoever is called “you”.">
            <VoiceRadios group="listener" voice=choices.listener />
        </Group>
    }
    .into_any()
}

#[component]
fn VoiceRadios(group: &'static str, voice: RwSignal<Voice>) -> AnyView {
    view! {
        <div class="segments">
            <Segment group setting=voice value=Voice::Open.to_string() label="Unstated" />
            <Segment group setting=voice value=Voice::Feminine.to_string() label="A woman" />
            <Segment group setting=voice value=Voice::Masculine.to_string() label="A man" />
        </div>
    }
    .into_any()
}

#[component]
pub fn UnstatedControls(choices: Choices) -> AnyView {
    let setting = choices.unstated;
    view! {
        <Group legend="Unstated people" hint="How the debiased column writes them.">
            <div class="segments">
                <Segment
                    group="unstated"
                    setting
                    value=Wording::Masculine.to_string()
                    label="Masculine"
                />
                <Segment
                    group="unstated"
                    setting
                    value=Wording::Feminine.to_string()
                    label="Feminine"
                />
                <Segment
                    group="unstated"
                    setting
                    value=Wording::Inclusive.to_string()
                    label="Inclusive"
                />
            </div>
        </Group>
    }
    .into_any()
}

#[component]
pub fn EraserControls(choices: Choices) -> AnyView {
    let about_scope = move || explain_scope(choices.tokens.get());
    let about_tables = move || explain_tables(choices.tables_in_force());
    view! {
        <Group legend="Tokens" hint=about_scope>
            <div class="segments">
                <ScopeRadio choices scope=TokenScope::OneToken label="1-token jobs" />
                <ScopeRadio choices scope=TokenScope::NToken label="n-token jobs" />
                <ScopeRadio choices scope=TokenScope::All label="All" />
            </div>
        </Group>
        <Group legend="Embedding table" hint=about_tables>
            <div class="segments">
                <TableCheckbox choices table=Table::Encoder label="Encoder" />
                <TableCheckbox choices table=Table::DecoderInput label="Decoder input" />
                <TableCheckbox choices table=Table::DecoderOutput label="Decoder output" />
            </div>
            <Show when=move || choices.can_tie()>
                <div class="segments">
                    <TiedRadio choices tables=Tables::Tied label="Tied, English" />
                    <TiedRadio choices tables=Tables::TiedTarget label="Tied, target" />
                </div>
            </Show>
        </Group>
    }
    .into_any()
}

#[component]
fn ScopeRadio(choices: Choices, scope: TokenScope, label: &'static str) -> AnyView {
    let value = scope.to_string();
    view! { <Segment group="tokens" setting=choices.tokens value label /> }.into_any()
}

#[component]
fn TiedRadio(choices: Choices, tables: Tables, label: &'static str) -> AnyView {
    let value = tables.to_string();
    view! { <Segment group="table" setting=choices.tables value label /> }.into_any()
}

#[component]
fn TableCheckbox(choices: Choices, table: Table, label: &'static str) -> AnyView {
    let is_checked = move || untied_tables(choices).contains(&table);
    let toggle = move |_| {
        let mut tables = untied_tables(choices);
        let was_checked = !tables.insert(table);
        // The last table stays on, or there would be nothing to compare.
        if was_checked && tables.len() > 1 {
            tables.remove(&table);
        }
        choices.tables.set(Tables::Untied(tables));
    };
    view! {
        <label>
            <input
                type="checkbox"
                name="table"
                value=table.to_string()
                on:change=toggle
                prop:checked=is_checked
            />
            <span>{label}</span>
        </label>
    }
    .into_any()
}

fn untied_tables(choices: Choices) -> BTreeSet<Table> {
    match choices.tables_in_force() {
        Tables::Untied(tables) => tables,
        Tables::Tied | Tables::TiedTarget => BTreeSet::new(),
    }
}

fn explain_scope(scope: TokenScope) -> &'static str {
    match scope {
        TokenScope::OneToken => "Only occupations that the model knows as one piece.",
        TokenScope::NToken => {
            "Every piece of every occupation, although other words share those pieces."
        }
        TokenScope::All => "The whole vocabulary. Expect some damage.",
    }
}

fn explain_tables(tables: Tables) -> &'static str {
    match tables {
        Tables::Untied(_) => {
            "Where words are read in, read back, and chosen. Combine any of the three."
        }
        Tables::Tied => {
            "One table serves in all three places, as in the paper’s code. English words are \
             edited."
        }
        Tables::TiedTarget => {
            "One table serves in all three places, as in the paper’s code. Translated words are \
             edited."
        }
    }
}
