use std::ops::Range;

use leptos::prelude::*;

/// `text` with the given byte ranges, which must ascend, in `<mark>` elements. It is all text nodes,
/// so nothing in it can become markup.
pub fn marked(text: &str, spans: &[Range<usize>]) -> impl IntoView + use<> {
    let mut end = 0;
    let mut parts = Vec::new();
    for span in spans {
        parts.push(view! { {text[end..span.start].to_owned()} <mark>{text[span.clone()].to_owned()}</mark> });
        end = span.end;
    }
    (parts, text[end..].to_owned())
}
