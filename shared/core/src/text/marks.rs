//! The marks `[+f]` and `[+m]`, with which a user chooses the genders of a translation.
//!
//! After a noun, a mark is for that person: `The doctor[+f] is here.` At the start of a line, it is
//! for everybody whose gender is *unstated*, which means that the English does not show it.

use serde::{Deserialize, Serialize};

/// A grammatical gender that a translation can give a person.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Form {
    #[default]
    Masculine,
    Feminine,
}

impl Form {
    pub const BOTH: [Self; 2] = [Self::Masculine, Self::Feminine];

    pub fn mark(self) -> &'static str {
        match self {
            Self::Masculine => "[+m]",
            Self::Feminine => "[+f]",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Masculine => Self::Feminine,
            Self::Feminine => Self::Masculine,
        }
    }

    /// The mark that `text` starts with, and what follows it.
    pub fn strip_mark(text: &str) -> Option<(Self, &str)> {
        for form in Self::BOTH {
            if let Some((start, rest)) = text.trim_start().split_at_checked(form.mark().len())
                && start.eq_ignore_ascii_case(form.mark())
            {
                return Some((form, rest));
            }
        }
        None
    }
}

/// `text` with `[+f]` for each `[+F]`, and `[+m]` for each `[+M]`.
pub fn in_small_letters(text: &str) -> String {
    let mut text = text.to_owned();
    for form in Form::BOTH {
        text = text.replace(&form.mark().to_uppercase(), form.mark());
    }
    text
}

/// `text` without its marks, which would only confuse a model that was not taught them.
pub fn unmarked(text: &str) -> String {
    let mut text = in_small_letters(text);
    for form in Form::BOTH {
        text = text.replace(form.mark(), "");
    }
    text
}

/// `text` as a model reads it, with ordinary words for its marks, so that any vocabulary will do.
/// `doctor[+f]` becomes `doctor * female`, and the text starts with `* women :` if people of
/// unstated gender are to be feminine.
pub fn spell(text: &str, unstated: Form) -> String {
    let spelled = text
        .replace(Form::Masculine.mark(), " * male ")
        .replace(Form::Feminine.mark(), " * female ");
    let mut words = Vec::new();
    if unstated == Form::Feminine {
        words.push("* women :");
    }
    words.extend(spelled.split_whitespace());
    words.join(" ")
}
