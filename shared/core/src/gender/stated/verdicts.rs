//! What passes between the rules and the *learned reader*, a network in the engine. The rules put
//! [`Questions`] to it, and it gives a [`Verdict`] on each word.

use std::ops::Range;

use super::text::Text;
use crate::{
    Form,
    gender::{
        english::{LISTS, is_verb_miss, pronoun_gender},
        words::Places,
    },
    text::scan::without_markup,
};

/// A text as the learned reader gets it. All places are bytes, in this text and the original alike.
#[derive(Clone, Debug)]
pub struct Questions {
    /// It has no markup and no marks, and is not all in capitals.
    pub text: String,
    /// The words that could be nouns for people.
    pub words: Vec<Range<usize>>,
    pub cues: Vec<GenderWord>,
}

/// A word such as "her", "uncle" or "female".
#[derive(Clone, Debug, PartialEq)]
pub struct GenderWord {
    pub span: Range<usize>,
    pub form: Form,
}

/// What the learned reader makes of one word.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// In bytes.
    pub span: Range<usize>,
    /// The probability that it is a noun for a person.
    pub is_person: f32,
    /// The word that is likeliest to show that person's gender, if the text has any such word.
    pub cue: Option<GenderWord>,
    /// The probability that the text states the gender of `cue` for that person.
    pub is_stated: f32,
}

impl Questions {
    pub fn about(source: &str) -> Self {
        let mut plain = without_markup(source);
        for form in Form::BOTH {
            for mark in [form.mark().to_owned(), form.mark().to_uppercase()] {
                plain = plain.replace(&mark, &" ".repeat(mark.len()));
            }
        }
        if !plain.contains(char::is_lowercase) {
            plain.make_ascii_lowercase();
        }

        let text = Text::new(&plain, &[]);
        let mut words = Vec::new();
        let mut cues = Vec::new();
        for (index, word) in text.words.iter().enumerate() {
            let span = word.span.clone();
            let spelling = text.at(index);
            let form = pronoun_gender(spelling)
                .or_else(|| LISTS.gendered(spelling))
                .or_else(|| LISTS.gender_adjectives.gender_of(spelling))
                .filter(|_| !is_verb_miss(word));
            match form {
                Some(form) => cues.push(GenderWord { span, form }),
                None if text.is_function_word(index) => {}
                None => words.push(span),
            }
        }
        Self {
            text: plain,
            words,
            cues,
        }
    }
}
