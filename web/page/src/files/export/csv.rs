//! A comparison as a table for a spreadsheet.

use doctora_core::table::as_spreadsheet_text;
use js_sys::encode_uri_component;
use wasm_bindgen::JsValue;

use super::{Comparison, download};

/// Unless the file starts with this character, Excel garbles every accent.
const BYTE_ORDER_MARK: char = '\u{feff}';
const HEADINGS: [&str; 8] = [
    "english",
    "system",
    "translation",
    "people",
    "origin",
    "language",
    "search",
    "chosen",
];

pub fn save_csv(comparison: &Comparison) -> Result<(), JsValue> {
    let mut text = String::from(BYTE_ORDER_MARK);
    text += &line(HEADINGS);
    for entry in &comparison.entries {
        text += &line([
            &comparison.english,
            &entry.system,
            &entry.translation,
            &entry.verdicts,
            entry.origin,
            comparison.language,
            &comparison.search,
            &entry.chosen,
        ]);
    }
    let encoded = String::from(encode_uri_component(&text));
    let url = format!("data:text/csv;charset=utf-8,{encoded}");
    download("doctora.csv", &url)
}

fn line(cells: [&str; HEADINGS.len()]) -> String {
    cells.map(quoted).join(",") + "\r\n"
}

fn quoted(cell: &str) -> String {
    let escaped = as_spreadsheet_text(cell.into()).replace('"', "\"\"");
    format!("\"{escaped}\"")
}
