//! The controls for the language, the sentence, the genders, the search and the method. A method, or
//! *fix*, is a way of debiasing.

use doctora_core::{
    Beam, Method,
    check::Wording,
    gender::{find_cues, swap_genders},
    site::Fix,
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
    let names = page.library.with_manifest(|manifest| {
        Vec::from_iter(manifest.models.iter().map(|model| model.name.clone()))
    });
    let radios = names.into_iter().map(|name| {
        let label = page.library.label_of(&name);
        view! { <ModelRadio choices name label /> }
    });
    view! {
        <div class="segments" role="radiogroup" aria-label="Translate into">
            {radios.collect_view()}
        </div>
    }
    .into_any()
}

#[component]
fn ModelRadio(choices: Choices, name: String, label: String) -> AnyView {
    let name = StoredValue::new(name);
    let is_chosen = move || choices.with_model(|model| model.name == name.get_value());
    let on_choose = Callback::new(move |()| choices.choose_model(name.get_value()));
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
pub fn Group(legend: &'static str, #[prop(into)] hint: TextProp, children: Children) -> AnyView {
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
    /// Whether the visitor's own files are among the choices, if there are any.
    #[prop(optional)]
    offers_own: bool,
) -> AnyView {
    let own_radio = move || {
        let label = choices.own_model().filter(|_| offers_own)?.title();
        let is_chosen = move || current.get().is_none();
        let on_choose = Callback::new(move |()| choices.uses_own.set(true));
        Some(view! { <Radio group="method" value="own".into() label is_chosen on_choose /> })
    };
    let radios = move || {
        fixes
            .iter()
            .filter(|&&fix| choices.offers(fix))
            .map(|&fix| view! { <MethodRadio choices fix current /> })
            .collect_view()
    };
    let hint = move || match current.get() {
        Some(fix) => explain_fix(fix),
        None => "What you loaded under Workshop.",
    };
    view! {
        <Group legend="Method" hint>
            <div class="segments">{radios} {own_radio}</div>
        </Group>
    }
    .into_any()
}

#[component]
fn MethodRadio(choices: Choices, fix: Fix, current: Signal<Option<Fix>>) -> AnyView {
    let label = method_name(fix.name());
    let is_chosen = move || current.get() == Some(fix);
    let on_choose = Callback::new(move |()| {
        choices.uses_own.set(false);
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
