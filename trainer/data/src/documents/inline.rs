//! The text of a segment in TMX or XLIFF. Beside text it holds *inline* elements: some enclose
//! text, such as `<g>`, and some are *codes*, which hold or stand for the original file's markup.

use quick_xml::escape::partial_escape;

use super::{
    blanks::StandIn,
    placed::Placed,
    xml::{Element, Node},
};

/// Codes that start or end a format, such as bold.
const FORMAT_CODES: [&str; 10] = ["bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "sm", "em"];
/// Codes that act as a word, such as a variable.
const WORD_CODES: [&str; 3] = ["ph", "x", "cp"];

/// What a reader sees, with "{…}" for each code that acts as a word.
pub fn text_of(element: &Element) -> Placed {
    let mut placed = Placed::default();
    add_text(element, &mut placed);
    placed
}

fn add_text(element: &Element, placed: &mut Placed) {
    for child in &element.children {
        match child {
            Node::Text { text, span } => placed.push(text, span.clone()),
            Node::Element(code) if WORD_CODES.contains(&code.name.as_str()) => {
                placed.push_fixed("{0}")
            }
            Node::Element(code) if FORMAT_CODES.contains(&code.name.as_str()) => {}
            Node::Element(inner) => add_text(inner, placed),
        }
    }
}

/// The text with a tag or a placeholder for each inline element, which the guard around a model
/// keeps. Those are added to `stand_ins`.
pub fn with_stand_ins(element: &Element, file: &str, stand_ins: &mut Vec<StandIn>) -> String {
    let mut english = String::new();
    for child in &element.children {
        let inner = match child {
            Node::Text { text, .. } => {
                english += text;
                continue;
            }
            Node::Element(inner) => inner,
        };
        let name = format!("inline{}", stand_ins.len());
        let is_word = WORD_CODES.contains(&inner.name.as_str());
        if is_word || FORMAT_CODES.contains(&inner.name.as_str()) || inner.children.is_empty() {
            let text = if is_word {
                format!("{{{name}}}")
            } else {
                format!("<{name}/>")
            };
            english += &text;
            stand_ins.push(StandIn {
                text,
                original: file[inner.span()].into(),
            });
            continue;
        }
        let [start, end] = [format!("<{name}>"), format!("</{name}>")];
        stand_ins.push(StandIn {
            text: start.clone(),
            original: file[inner.start_tag.clone()].into(),
        });
        stand_ins.push(StandIn {
            text: end.clone(),
            original: file[inner.end_tag.clone()].into(),
        });
        english += &[start, with_stand_ins(inner, file, stand_ins), end].concat();
    }
    english
}

pub fn escape(text: &str) -> String {
    partial_escape(text).into()
}
