//! What the visitor has chosen. It is mirrored in the URL's fragment, which no server sees.

use std::str::FromStr;

use doctora_shared::{
    Beam, DebiasRecipe, Form, Method, Table, Tables, TokenScope,
    gender::{Person, Statement, find_people},
    site::{Asset, Fix, Model},
};
use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::UrlSearchParams;

use super::sentences;
use crate::protocol::{Job, System};

/// In characters. A few sentences fit, and the slowest device still answers.
pub const MAX_TEXT_LENGTH: usize = 600;

/// The original, the debiased translation, and its feminine alternative.
pub const JOBS: usize = 3;

#[derive(Clone, Copy)]
pub struct Choices {
    pub models: StoredValue<Vec<Model>>,
    /// An index into `models`.
    pub model: RwSignal<usize>,
    pub text: RwSignal<String>,
    pub method: RwSignal<Fix>,
    pub tables: RwSignal<Tables>,
    pub tokens: RwSignal<TokenScope>,
    pub beam: RwSignal<Beam>,
}

impl Choices {
    pub fn from_url(models: Vec<Model>) -> Self {
        let choices = Self {
            models: StoredValue::new(models),
            model: RwSignal::new(0),
            text: RwSignal::new(sentences::examples().remove(0).sentence),
            method: RwSignal::new(Fix::Counterfactual),
            tables: RwSignal::new(Table::Encoder.into()),
            tokens: RwSignal::new(TokenScope::OneToken),
            beam: RwSignal::new(Beam::GREEDY),
        };
        choices.read_url();
        window_event_listener(ev::hashchange, move |_| choices.read_url());
        Effect::new(move || {
            if !choices.offers(choices.method.get()) {
                choices.method.set(Fix::Erase(Method::Hard));
            }
            choices.write_url();
        });
        choices
    }

    pub fn with_model<T>(self, read: impl FnOnce(&Model) -> T) -> T {
        self.models.with_value(|models| read(&models[self.model.get()]))
    }

    /// Whether the chosen model has a table that serves in all three roles.
    pub fn can_tie(self) -> bool {
        self.with_model(|model| model.erasers.iter().any(|(recipe, _)| recipe.tables == Tables::Tied))
    }

    pub fn is_too_long(self) -> bool {
        self.text.with(|text| text.chars().count() > MAX_TEXT_LENGTH)
    }

    pub fn offers(self, fix: Fix) -> bool {
        matches!(fix, Fix::Erase(_)) || self.with_model(|model| model.tuned.iter().any(|(known, _)| *known == fix))
    }

    /// Those whose gender the text may leave open, if the chosen method can give them either.
    pub fn open_people(self) -> Vec<Person> {
        let mut people = self.text.with(|text| find_people(text));
        people.retain(|person| {
            self.method.get() == Fix::Counterfactual && !matches!(person.gender, Statement::Stated(_))
        });
        people
    }

    /// See [`JOBS`]. Each is `None` if there is nothing to translate.
    pub fn jobs(self) -> [Option<Job>; JOBS] {
        let text = self.text.get();
        if text.trim().is_empty() || self.is_too_long() {
            return Default::default();
        }
        self.with_model(|model| {
            let job = |patches: Option<Vec<Asset>>, unstated| {
                let patches = [model.own_patches.clone(), patches?].concat();
                let system = System { files: model.files.clone(), language: model.language, patches };
                Some(Job { system, text: text.clone(), beam: self.beam.get(), unstated })
            };
            let alternative = self.patches(model).filter(|_| !self.open_people().is_empty());
            [job(Some(Vec::new()), None), job(self.patches(model), None), job(alternative, Some(Form::Feminine))]
        })
    }

    fn patches(self, model: &Model) -> Option<Vec<Asset>> {
        let Fix::Erase(method) = self.method.get() else {
            return model.tuned.iter().find(|(fix, _)| *fix == self.method.get()).map(|(_, patch)| vec![patch.clone()]);
        };
        let single_tables = match self.tables.get() {
            Tables::Untied(tables) => tables.into_iter().map(Tables::from).collect(),
            tied => vec![tied],
        };
        let erasers = single_tables.into_iter().map(|tables| {
            let wanted = DebiasRecipe { method, tables, tokens: self.tokens.get() };
            model.erasers.iter().find(|(recipe, _)| *recipe == wanted).map(|(_, patch)| patch.clone())
        });
        erasers.collect()
    }

    /// A value that is absent or invalid leaves its choice as it is.
    fn read_url(self) {
        fn take<T: FromStr + Send + Sync + 'static>(fields: &UrlSearchParams, key: &str, choice: RwSignal<T>) {
            if let Some(value) = fields.get(key).and_then(|value| value.parse().ok()) {
                choice.set(value);
            }
        }
        let fragment = window().location().hash().unwrap_or_default();
        let Ok(fields) = UrlSearchParams::new_with_str(fragment.trim_start_matches('#')) else { return };
        let name = fields.get("model");
        if let Some(index) =
            self.models.with_value(|models| models.iter().position(|model| Some(&model.name) == name.as_ref()))
        {
            self.model.set(index);
        }
        take(&fields, "text", self.text);
        take(&fields, "method", self.method);
        take(&fields, "table", self.tables);
        take(&fields, "tokens", self.tokens);
        take(&fields, "beam", self.beam);
    }

    fn write_url(self) {
        let Ok(fields) = UrlSearchParams::new() else { return };
        fields.set("model", &self.with_model(|model| model.name.clone()));
        fields.set("method", self.method.get().name());
        fields.set("table", &self.tables.get().to_string());
        fields.set("tokens", self.tokens.get().into());
        fields.set("beam", &self.beam.get().width().to_string());
        fields.set("text", &self.text.get());
        let url = format!("#{}", String::from(fields.to_string()));
        // Safari refuses very frequent updates; the next keystroke catches up.
        window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&url))).ok();
    }
}
