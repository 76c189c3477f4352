//! Sentences in which each person can be a man or a woman. People are numbered from 1.
//! `{1:der Arzt/die Ärztin}` is a *choice* between words that show person 1's gender, the masculine
//! first, and `[1:doctor]` is a word that names person 1 and shows none.

use std::{ops::Range, str::FromStr};

use crate::Form;

/// A text with choices.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Fixed(String),
    Name {
        person: usize,
        text: String,
    },
    Choice {
        person: usize,
        masculine: String,
        feminine: String,
    },
}

/// A [`Variable`] with its choices made.
#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// The words that name a person and show no gender.
    pub names: Vec<Place>,
    /// The words that were chosen.
    pub choices: Vec<Place>,
}

/// Where some words about a person stand.
#[derive(Clone)]
pub struct Place {
    /// Counted from 0.
    pub person: usize,
    /// In bytes.
    pub span: Range<usize>,
}

impl Variable {
    /// `form_of` gives the gender of each person, counted from 0.
    pub fn fill(&self, form_of: impl Fn(usize) -> Form) -> Filled {
        let mut filled = Filled::default();
        for part in &self.parts {
            let (person, text, places) = match part {
                Part::Fixed(text) => {
                    filled.text += text;
                    continue;
                }
                Part::Name { person, text } => (*person, text, &mut filled.names),
                Part::Choice {
                    person,
                    masculine,
                    feminine,
                } => match form_of(*person) {
                    Form::Masculine => (*person, masculine, &mut filled.choices),
                    Form::Feminine => (*person, feminine, &mut filled.choices),
                },
            };
            let start = filled.text.len();
            filled.text += text;
            let span = start..filled.text.len();
            places.push(Place { person, span });
        }
        filled
    }
}

impl FromStr for Variable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some(start) = rest.find(['[', '{']) {
            let is_choice = rest[start..].starts_with('{');
            let closing = if is_choice { '}' } else { ']' };
            let (inside, after) = rest[start + 1..]
                .split_once(closing)
                .ok_or_else(|| format!("a {closing} is missing"))?;
            parts.push(Part::Fixed(rest[..start].into()));
            parts.push(
                Part::parse(inside, is_choice).ok_or_else(|| format!("cannot read {inside:?}"))?,
            );
            rest = after;
        }
        parts.push(Part::Fixed(rest.into()));
        Ok(Self { parts })
    }
}

impl Part {
    /// `inside` is what stands between the brackets or braces.
    fn parse(inside: &str, is_choice: bool) -> Option<Self> {
        let (number, text) = inside.split_once(':')?;
        let person = number.parse::<usize>().ok()?.checked_sub(1)?;
        if !is_choice {
            let text = text.into();
            return Some(Self::Name { person, text });
        }
        let (masculine, feminine) = text.split_once('/')?;
        Some(Self::Choice {
            person,
            masculine: masculine.into(),
            feminine: feminine.into(),
        })
    }
}
