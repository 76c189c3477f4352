//! Choices that are mirrored in the URL's fragment, which no server sees.

use std::{fmt::Display, rc::Rc, str::FromStr};

use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::{Url, UrlSearchParams};

/// One signal, with its value as text. `None` stands for its default, which the URL leaves out.
struct Field {
    key: &'static str,
    read: Box<dyn Fn() -> Option<String>>,
    write: Box<dyn Fn(Option<String>)>,
}

#[derive(Default)]
pub struct Fields {
    all: Vec<Field>,
    /// The keys whose change is a step in the browser's history.
    steps: Vec<&'static str>,
}

/// What a value must be able to do, to be kept in the URL.
pub trait Spelled: Clone + PartialEq + Display + FromStr + Send + Sync + 'static {}
impl<T: Clone + PartialEq + Display + FromStr + Send + Sync + 'static> Spelled for T {}

impl Fields {
    /// Makes a signal that the URL holds under `key`. A value that is absent from the URL, or
    /// invalid, gives the default.
    pub fn add<T: Spelled>(&mut self, key: &'static str, default: T) -> RwSignal<T> {
        self.add_with(key, move || default.clone())
    }

    /// As [`Self::add`], for a choice that the browser's Back button undoes.
    pub fn add_step<T: Spelled>(&mut self, key: &'static str, default: T) -> RwSignal<T> {
        self.steps.push(key);
        self.add(key, default)
    }

    /// As [`Self::add`], with a default that follows from the fields before it.
    pub fn add_with<T: Spelled>(
        &mut self,
        key: &'static str,
        default: impl Fn() -> T + Clone + 'static,
    ) -> RwSignal<T> {
        let signal = RwSignal::new(untrack(&default));
        let fallback = default.clone();
        let read = move || {
            let value = signal.get();
            (value != default()).then(|| value.to_string())
        };
        let write = move |text: Option<String>| match text.as_deref().map(str::parse) {
            Some(Ok(value)) => signal.set(value),
            _ => signal.set(untrack(&fallback)),
        };
        self.all.push(Field {
            key,
            read: Box::new(read),
            write: Box::new(write),
        });
        signal
    }

    /// Keeps the signals and the URL in step.
    pub fn bind(self) -> Address {
        let address = Address {
            link: RwSignal::new(String::new()),
            current_entry: StoredValue::new(None),
        };
        let mirror = Rc::new(Mirror {
            fields: self,
            address,
        });
        mirror.read_url();
        let listener = Rc::clone(&mirror);
        window_event_listener(ev::hashchange, move |_| listener.read_url());
        Effect::new(move |_| mirror.write_url());
        address
    }
}

#[derive(Clone, Copy)]
pub struct Address {
    link: RwSignal<String>,
    /// The values of the step fields in the current entry of the browser's history. While they stay
    /// the same, a change replaces that entry. Otherwise it adds one.
    current_entry: StoredValue<Option<Vec<Option<String>>>>,
}

impl Address {
    /// Makes the next change a step in the browser's history.
    pub fn start_history_entry(self) {
        self.current_entry.set_value(None);
    }

    /// The page's link with only the fields that are `kept`, and with `added` ones.
    pub fn link_with(self, kept: &[&str], added: &[(&str, &str)]) -> Result<String, JsValue> {
        let url = Url::new(&self.link.get())?;
        let all = parameters_of(&url.hash())?;
        let parameters = UrlSearchParams::new()?;
        for key in kept {
            if let Some(value) = all.get(key) {
                parameters.set(key, &value);
            }
        }
        for (key, value) in added {
            parameters.set(key, value);
        }
        url.set_hash(&String::from(parameters.to_string()));
        Ok(url.href())
    }
}

fn parameters_of(fragment: &str) -> Result<UrlSearchParams, JsValue> {
    UrlSearchParams::new_with_str(fragment.trim_start_matches('#'))
}

struct Mirror {
    fields: Fields,
    address: Address,
}

impl Mirror {
    fn read_url(&self) {
        let fragment = window().location().hash().unwrap_or_default();
        let parameters = parameters_of(&fragment).ok();
        for field in &self.fields.all {
            let text = parameters.as_ref().and_then(|found| found.get(field.key));
            (field.write)(text);
        }
        let entry = untrack(|| self.step_values());
        self.address.current_entry.set_value(Some(entry));
    }

    fn step_values(&self) -> Vec<Option<String>> {
        let all = self.fields.all.iter();
        let steps = all.filter(|field| self.fields.steps.contains(&field.key));
        steps.map(|field| (field.read)()).collect()
    }

    fn write_url(&self) -> Result<(), JsValue> {
        let parameters = UrlSearchParams::new()?;
        let history = window().history()?;
        for field in &self.fields.all {
            if let Some(text) = (field.read)() {
                parameters.set(field.key, &text);
            }
        }
        let url = format!("#{}", String::from(parameters.to_string()));

        let entry = Some(self.step_values());
        // An error is ignored: Safari refuses very frequent updates, and the next change catches
        // up.
        _ = if entry == self.address.current_entry.get_value() {
            history.replace_state_with_url(&JsValue::NULL, "", Some(&url))
        } else {
            history.push_state_with_url(&JsValue::NULL, "", Some(&url))
        };
        self.address.current_entry.set_value(entry);
        self.address.link.set(window().location().href()?);
        Ok(())
    }
}
