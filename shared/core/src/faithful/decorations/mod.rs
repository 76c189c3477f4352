//! *Decorations* are tags, Markdown's emphasis and links, and emoji. The model never sees them:
//! they are taken out of the source, and put around or beside the matching words of the
//! translation.
//!
//! A decoration is a *pair*, such as `<b>` and `</b>`, or is *loose*, as an emoji is. Each end is
//! an *edge*, whose place is counted in *tokens*, the runs of letters and digits.

mod placing;

use std::ops::Range;

pub use self::placing::restore;
use super::{
    alignment::tokens,
    passage::{Span, mask_spans},
};
use crate::text::scan::{Found, Shape};

/// Pairs are nested no deeper than this. An opening tag or asterisk beyond it finds no partner.
const MAX_DEPTH: usize = 32;

/// A text without its decorations.
pub struct Stripped {
    pub text: String,
    /// The shapes that are no decorations, such as links and numbers, at their places in `text`.
    pub found: Vec<Found>,
    removed: Vec<Removed>,
}

struct Removed {
    role: Role,
    /// A loose one includes the spaces beside it.
    text: String,
    /// In the stripped text.
    position: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Opening,
    Closing,
    /// It has no partner, as an emoji or an unclosed tag has none.
    Loose,
    /// It is no decoration but, say, a link or a number, and stays in the text and in `found`.
    Stays,
    /// It only looked like a decoration: a square bracket that makes no link is text like any
    /// other.
    Text,
}

pub struct Decoration {
    opening: Edge,
    /// `None` for a loose decoration.
    closing: Option<Edge>,
    inner: Vec<Decoration>,
}

struct Edge {
    text: String,
    /// How many tokens of the source come before it.
    place: usize,
    follows_punctuation: bool,
    precedes_punctuation: bool,
}

/// Takes the decorations out of `text`. `found` is what `scan` found in it.
pub fn strip(text: &str, found: Vec<Found>) -> Stripped {
    let mut stripped = Stripped {
        text: String::new(),
        found: Vec::new(),
        removed: Vec::new(),
    };
    let mut copied = 0;
    for (role, Found { range, shape }) in roles(text, &found).into_iter().zip(found) {
        stripped.text.push_str(&text[copied..range.start]);
        copied = range.end;
        let position = stripped.text.len();
        let own = &text[range.clone()];
        match role {
            Role::Text => stripped.text.push_str(own),
            Role::Stays => {
                stripped.text.push_str(own);
                stripped.found.push(Found {
                    range: position..stripped.text.len(),
                    shape,
                });
            }
            Role::Opening | Role::Closing => stripped.removed.push(Removed {
                role,
                text: own.into(),
                position,
            }),
            Role::Loose => {
                stripped.removed.push(Removed {
                    role,
                    text: with_spaces_beside(text, &range).into(),
                    position,
                });
                // The decoration may be all that separates two words, as in "good👍thanks".
                if text[range.end..].starts_with(char::is_alphanumeric) {
                    stripped.text.push(' ');
                }
            }
        }
    }
    stripped.text.push_str(&text[copied..]);
    stripped
}

/// The text at `range`, with one space on each side that has one.
fn with_spaces_beside<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    let mut wider = range.clone();
    if text[..range.start].ends_with(' ') {
        wider.start -= 1;
    }
    if text[range.end..].starts_with(' ') {
        wider.end += 1;
    }
    &text[wider]
}

/// The role of each of `found`, once each opening tag or emphasis is paired with its closing one.
fn roles(text: &str, found: &[Found]) -> Vec<Role> {
    let mut roles: Vec<Role> = found.iter().map(|found| role_alone(text, found)).collect();
    let mut open: Vec<usize> = Vec::new();
    for (index, candidate) in found.iter().enumerate() {
        if !matches!(candidate.shape, Shape::Tag | Shape::Emphasis) {
            continue;
        }
        let is_closed = |&opening: &usize| closes(text, candidate, &found[opening]);
        if let Some(depth) = open.iter().rposition(is_closed) {
            roles[open[depth]] = Role::Opening;
            roles[index] = Role::Closing;
            open.truncate(depth);
        } else if open.len() < MAX_DEPTH && may_open(text, candidate) {
            open.push(index);
        }
    }
    roles
}

/// The role that `found` has if it finds no partner.
fn role_alone(text: &str, found: &Found) -> Role {
    let own = &text[found.range.clone()];
    let touches_word = text[..found.range.start].ends_with(char::is_alphanumeric)
        || text[found.range.end..].starts_with(char::is_alphanumeric);
    match found.shape {
        Shape::Symbol => Role::Loose,
        Shape::Emphasis if ["[", "![", "]"].contains(&own) => Role::Text,
        Shape::Emphasis => Role::Loose,
        // Any other lone tag is a placeholder, as in "Open <file> first", and stays.
        Shape::Tag if touches_word || own.contains(['/', '=']) => Role::Loose,
        _ => Role::Stays,
    }
}

fn may_open(text: &str, found: &Found) -> bool {
    let own = &text[found.range.clone()];
    match found.shape {
        Shape::Tag => !is_closing_tag(own) && !own.ends_with("/>"),
        _ => !own.starts_with(']') && !text[found.range.end..].starts_with(' '),
    }
}

fn closes(text: &str, closing: &Found, opening: &Found) -> bool {
    let closing_text = &text[closing.range.clone()];
    let opening_text = &text[opening.range.clone()];
    if closing.shape != opening.shape {
        return false;
    }
    if closing.shape == Shape::Tag {
        return is_closing_tag(closing_text)
            && tag_name(closing_text).eq_ignore_ascii_case(tag_name(opening_text));
    }
    if opening_text.ends_with('[') {
        return closing_text.starts_with(']');
    }
    closing_text == opening_text && !text[..closing.range.start].ends_with(' ')
}

fn is_closing_tag(tag: &str) -> bool {
    tag[1..].starts_with('/')
}

fn tag_name(tag: &str) -> &str {
    tag.trim_matches(['<', '[', '/', ']', '>'])
        .split([' ', '='])
        .next()
        .unwrap_or_default()
}

/// Ties each removed decoration to the tokens around it.
pub fn anchor(stripped: &Stripped, spans: &[Span]) -> Vec<Decoration> {
    let masked = mask_spans(&stripped.text, spans);
    let tokens = tokens(&masked);
    let mut outermost = Vec::new();
    let mut open: Vec<Decoration> = Vec::new();
    for removed in &stripped.removed {
        let edge = Edge::new(removed, &masked, &tokens);
        let finished = match removed.role {
            Role::Opening => {
                open.push(Decoration::new(edge));
                continue;
            }
            Role::Closing => {
                let mut pair = open.pop().expect("it has been opened");
                pair.closing = Some(edge);
                pair
            }
            _ => Decoration::new(edge),
        };
        match open.last_mut() {
            Some(outer) => outer.inner.push(finished),
            None => outermost.push(finished),
        }
    }
    outermost
}

impl Decoration {
    fn new(opening: Edge) -> Self {
        Self {
            opening,
            closing: None,
            inner: Vec::new(),
        }
    }
}

impl Edge {
    /// `masked` is the stripped text with its spans masked, and `tokens` are that text's.
    fn new(removed: &Removed, masked: &str, tokens: &[Range<usize>]) -> Self {
        // An edge inside a token moves outwards, so that its pair encloses the whole token.
        let place = match removed.role {
            Role::Opening => tokens.partition_point(|token| token.end <= removed.position),
            _ => tokens.partition_point(|token| token.start < removed.position),
        };
        let (before, after) = masked.split_at(removed.position);
        Self {
            text: removed.text.clone(),
            place,
            follows_punctuation: before.trim_end().ends_with(is_punctuation),
            precedes_punctuation: after.trim_start().starts_with(is_punctuation),
        }
    }
}

fn is_punctuation(character: char) -> bool {
    !character.is_alphanumeric() && !character.is_whitespace()
}
