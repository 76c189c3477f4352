//! Saves a comparison, which is one English text with each system's translation, as a file.

mod csv;
mod image;

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlAnchorElement;

pub use self::{csv::save_csv, image::save_image};

pub struct Comparison {
    /// The text, without its marks.
    pub english: String,
    pub language: &'static str,
    /// Such as "greedy search".
    pub search: String,
    pub entries: Vec<Entry>,
}

/// One translation of the text.
#[derive(Clone)]
pub struct Entry {
    pub system: String,
    pub translation: String,
    /// The genders that the visitor chose and this system was told, in words.
    pub chosen: String,
    /// The verdict on each person, in words.
    pub verdicts: String,
    /// This is "recorded" for a translation that came with the site, and "live" for one made here.
    pub origin: &'static str,
}

fn download(name: &str, url: &str) -> Result<(), JsValue> {
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(url);
    link.set_download(name);
    link.click();
    Ok(())
}
