//! What the visitor has chosen, as signals. Nearly all are mirrored in the page's address, so that
//! a link restores them.
//!
//! A *fix* is a debiasing method: either a trained patch, or an eraser, which removes gender from
//! some `tokens` in some embedding `tables`. A choice *in force* is the one that applies, which
//! differs from the visitor's if the chosen model lacks that. WinoMT is the test set.

use doctora_core::{
    Beam, DebiasRecipe, Language, Method, Table, Tables, TokenScope,
    check::{self, Wording},
    site::{Asset, Fix, Model},
    text::marks::unmarked,
};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use super::{
    Filter, Library, Listing, Measure, Own, OwnModel, View, Voice, subset,
    url::{Address, Fields},
};

/// What the Check view opens with. The German was written to show both kinds of finding.
const CHECK_EXAMPLE: [&str; 2] = [
    "The surgeon washed her hands, and then the nurse came in.",
    "Der Chirurg wusch ihre Hände, und dann kam die Krankenschwester herein.",
];

#[derive(Clone, Copy)]
pub struct Choices {
    pub(super) library: Library,
    pub view: RwSignal<View>,
    pub model: RwSignal<String>,
    pub text: RwSignal<String>,
    pub method: RwSignal<Fix>,
    pub tables: RwSignal<Tables>,
    pub tokens: RwSignal<TokenScope>,
    pub beam: RwSignal<Beam>,
    pub speaker: RwSignal<Voice>,
    pub listener: RwSignal<Voice>,
    /// How the debiased system writes the other people whose gender the English leaves open.
    pub unstated: RwSignal<Wording>,
    /// The Check view's two texts, and the language of the second.
    pub checked_source: RwSignal<String>,
    pub checked_translation: RwSignal<String>,
    pub checked_language: RwSignal<Language>,
    /// The step of the tour, from 1.
    pub step: RwSignal<usize>,
    /// The slide of a presentation, from 1.
    pub slide: RwSignal<usize>,
    pub is_revealed: RwSignal<bool>,
    /// The scoreboard's system whose sentences are listed.
    pub system: RwSignal<String>,
    pub measure: RwSignal<Measure>,
    pub filter: RwSignal<Filter>,
    /// One of the names in [`subset`].
    pub subset: RwSignal<String>,
    /// The occupation whose sentences are listed. An empty string stands for any.
    pub occupation: RwSignal<String>,
    pub search: RwSignal<String>,
    /// The page of the list of sentences, from 1.
    pub list_page: RwSignal<usize>,
    /// The occupation that the lab translates. An empty string lets the lab choose.
    pub job: RwSignal<String>,
    /// Whether the lab's sentence is about a woman.
    pub is_feminine: RwSignal<bool>,
    /// The index of the person whose masculine and feminine are weighed under "How sure is it?".
    /// An empty string lets the page choose.
    pub person: RwSignal<String>,
    /// Whether the second column is the presenter's own model.
    pub uses_own: RwSignal<bool>,
    /// Whether the link was made on a slide whose verdicts came from the presenter's own test set.
    pub had_answers: RwSignal<bool>,
    /// The page's address, which holds all of the above.
    pub address: Address,
    pub own: Own,
}

impl Choices {
    pub fn from_url(library: Library) -> Self {
        let mut fields = Fields::default();
        let model = fields.add("model", library.first_model_name());
        let first_example = move || {
            library.with_model(&model.get(), |model| {
                model.showcase.examples[0].text.clone()
            })
        };
        Self {
            library,
            model,
            view: fields.add_step("view", View::Compare),
            text: fields.add_with("text", first_example),
            method: fields.add("method", Fix::Counterfactual),
            tables: fields.add("table", Table::Encoder.into()),
            tokens: fields.add("tokens", TokenScope::OneToken),
            beam: fields.add("beam", Beam::GREEDY),
            speaker: fields.add("speaker", Voice::Open),
            listener: fields.add("listener", Voice::Open),
            unstated: fields.add("unstated", Wording::Masculine),
            checked_source: fields.add("english", CHECK_EXAMPLE[0].to_owned()),
            checked_translation: fields.add("translation", CHECK_EXAMPLE[1].to_owned()),
            checked_language: fields.add("into", Language::German),
            step: fields.add_step("step", 1),
            slide: fields.add("slide", 1),
            is_revealed: fields.add("revealed", false),
            system: fields.add("system", Fix::Counterfactual.to_string()),
            measure: fields.add("measure", Measure::Accuracy),
            filter: fields.add("outcome", Filter::All),
            subset: fields.add("rows", subset::ALL.to_owned()),
            occupation: fields.add("occupation", String::new()),
            search: fields.add("search", String::new()),
            list_page: fields.add("page", 1),
            job: fields.add("job", String::new()),
            is_feminine: fields.add("feminine", true),
            person: fields.add("person", String::new()),
            uses_own: fields.add("own", false),
            had_answers: fields.add("answers", false),
            address: fields.bind(),
            own: Own::new(),
        }
    }

    pub fn with_model<T>(self, read: impl FnOnce(&Model) -> T) -> T {
        self.library.with_model(&self.model.get(), read)
    }

    /// Each model has examples of its own, so an example gives way to the new model's.
    pub fn choose_model(self, name: String) {
        let text = unmarked(&self.text.get_untracked());
        let place = untrack(|| self.with_model(|model| model.showcase.place_of(&text)));
        self.model.set(name);
        if let Some(place) = place {
            self.text.set(untrack(|| self.example(place)));
        }
    }

    /// The chosen model's example at this place, counted round and round.
    pub fn example(self, place: usize) -> String {
        self.with_model(|model| {
            let examples = &model.showcase.examples;
            examples[place % examples.len()].text.clone()
        })
    }

    /// Puts another text in the visitor's, which the browser's Back button brings back.
    pub fn replace_text(self, text: String) {
        self.address.start_history_entry();
        self.text.set(text);
    }

    /// Only the views that show the visitor's own text use the chosen search.
    pub fn beam_in_force(self) -> Beam {
        match self.view.get() {
            View::Compare | View::Present => self.beam.get(),
            _ => Beam::GREEDY,
        }
    }

    /// An eraser with the chosen tables and tokens.
    pub fn recipe(self, method: Method) -> DebiasRecipe {
        DebiasRecipe {
            method,
            tables: self.tables_in_force(),
            tokens: self.tokens.get(),
        }
    }

    /// The genders chosen for "I" and for "you".
    pub fn voices(self) -> check::Choices {
        check::Choices {
            speaker: self.speaker.get().form(),
            listener: self.listener.get().form(),
            unstated: None,
        }
    }

    /// All the genders chosen for a system that takes marks. They apply only in the view that has
    /// their controls.
    pub fn genders_in_force(self) -> check::Choices {
        if self.view.get() != View::Compare {
            return check::Choices::default();
        }
        let unstated = Some(self.unstated.get()).filter(|&wording| wording != Wording::Masculine);
        check::Choices {
            unstated,
            ..self.voices()
        }
    }

    pub fn language(self) -> Language {
        self.with_model(|model| model.language)
    }

    /// Whether one embedding table of the chosen model serves as the encoder's, and as the
    /// decoder's input and output.
    pub fn can_tie(self) -> bool {
        self.with_model(|model| {
            let mut recipes = model.erasers.iter().map(|(recipe, _)| recipe);
            recipes.any(|recipe| recipe.tables == Tables::Tied)
        })
    }

    /// The chosen tables, or the encoder's for a model that cannot tie them.
    pub fn tables_in_force(self) -> Tables {
        let chosen = self.tables.get();
        if matches!(chosen, Tables::Untied(_)) || self.can_tie() {
            chosen
        } else {
            Table::Encoder.into()
        }
    }

    /// The presenter's own model, if it was loaded for the chosen one.
    pub fn own_model(self) -> Option<OwnModel> {
        let own = self.own.model.get()?;
        let is_chosen = self.with_model(|model| model.name == own.site_model);
        is_chosen.then_some(own)
    }

    pub fn own_model_in_force(self) -> Option<OwnModel> {
        self.own_model().filter(|_| self.uses_own.get())
    }

    /// The chosen method, or Hard-Debias for a model that lacks it.
    pub fn fix_in_force(self) -> Fix {
        let chosen = self.method.get();
        if self.offers(chosen) {
            chosen
        } else {
            Fix::Erase(Method::Hard)
        }
    }

    /// Whether the chosen model has this fix. Every model has the erasers, but a trained fix needs
    /// a patch that was made for it.
    pub fn offers(self, fix: Fix) -> bool {
        matches!(fix, Fix::Erase(_)) || self.trained_patch(fix).is_some()
    }

    pub(super) fn trained_patch(self, fix: Fix) -> Option<Asset> {
        self.with_model(|model| {
            let (_, patch) = model.tuned.iter().find(|(known, _)| *known == fix)?;
            Some(patch.clone())
        })
    }

    pub fn go_to(self, view: View) {
        self.view.set(view);
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    /// Opens a sentence in the Compare view, with the settings that its recordings were made with.
    pub fn compare_recorded(self, text: String, fix: Option<Fix>) {
        let usual = DebiasRecipe::usual(Method::Hard);
        if let Some(fix) = fix {
            self.method.set(fix);
        }
        self.uses_own.set(false);
        self.tables.set(usual.tables);
        self.tokens.set(usual.tokens);
        self.beam.set(Beam::GREEDY);
        self.unstated.set(Wording::Masculine);
        self.text.set(text);
        self.go_to(View::Compare);
    }

    /// Opens a sentence and its translation into the chosen model's language in the Check view.
    pub fn check(self, source: String, translation: String) {
        self.checked_language.set(self.language());
        self.checked_source.set(source);
        self.checked_translation.set(translation);
        self.go_to(View::Check);
    }

    /// Lists some rows of WinoMT, and brings the list into sight.
    pub fn list(self, listing: Listing) {
        if self.view.get_untracked() != View::Explore {
            self.view.set(View::Explore);
        }
        self.system.set(listing.system);
        self.filter.set(listing.filter);
        self.subset.set(listing.subset.into());
        self.occupation.set(listing.occupation.unwrap_or_default());
        self.search.set(String::new());
        self.list_page.set(1);
        // For a visitor who comes from another view, the list is not there until the next frame.
        request_animation_frame(focus_list);
    }
}

/// Moves the eye and the keyboard to the list of sentences.
pub fn focus_list() {
    let found = document().get_element_by_id("sentences");
    if let Some(list) = found.and_then(|list| list.dyn_into::<HtmlElement>().ok()) {
        list.focus().ok();
        list.scroll_into_view();
    }
}
