//! The ways of putting one text to a model, and of taking the translation out of its answer.
//!
//! When a translation fails, the guard asks again in the next way. For "Height", the model may get
//! `Height`, `The height.`, `Height.` and then `The report of the Commission states: "Height."`. In
//! that last, the text is *carried*, and the words before the quotation are the *carrier*.

use super::{Decoding, passage::Passage, split};
use crate::{Beam, Language, text::english};

/// In the order in which they are tried.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Way {
    AsTyped,
    /// A lone word as "The word.", since models have seen few words on their own.
    WithArticle,
    /// With a full stop, if it had none.
    Stopped,
    /// As a quotation after the carrier, whose own translation the output is made to start with.
    /// t5-small has learned some hotel reviews by heart, and answers short lines with them; it does
    /// not do so in the middle of a report.
    Carried,
    /// With a wider beam, and a ban on the words that earlier tries left in English.
    Searched,
    /// Both carried and searched, as a last resort.
    CarriedAndSearched,
}

impl Way {
    pub const ALL: [Self; 6] = [
        Self::AsTyped,
        Self::WithArticle,
        Self::Stopped,
        Self::Carried,
        Self::Searched,
        Self::CarriedAndSearched,
    ];

    /// Whether this way can be used for `passage`, and is worth a try.
    pub fn suits(self, passage: &Passage, language: Option<Language>) -> bool {
        match self {
            Self::AsTyped | Self::Searched => true,
            Self::WithArticle => passage.text.chars().all(char::is_alphabetic),
            Self::Stopped => !passage.has_stop(),
            Self::Carried | Self::CarriedAndSearched => language.and_then(carrier).is_some(),
        }
    }

    /// What the model is given for `text`.
    pub fn wrap(self, text: &str, has_stop: bool) -> String {
        let stop = if has_stop { "" } else { "." };
        match self {
            Self::AsTyped => text.into(),
            Self::WithArticle => format!("The {}.", text.to_lowercase()),
            Self::Stopped | Self::Searched => format!("{text}{stop}"),
            Self::Carried | Self::CarriedAndSearched => {
                let beginning = carrier(Language::English).unwrap_or_default();
                format!("{beginning}{text}{stop}\"")
            }
        }
    }

    /// The translation in the model's `output`.
    pub fn unwrap(self, output: &str) -> String {
        match self {
            Self::WithArticle => without_article(output),
            Self::Carried | Self::CarriedAndSearched => without_closing_quote(output),
            _ => output.into(),
        }
    }

    pub fn is_searched(self) -> bool {
        matches!(self, Self::Searched | Self::CarriedAndSearched)
    }

    fn is_carried(self) -> bool {
        matches!(self, Self::Carried | Self::CarriedAndSearched)
    }

    pub fn decoding(self, beam: Beam, language: Option<Language>) -> Decoding {
        let beam = if self.is_searched() {
            beam.max(Beam::WIDE)
        } else {
            beam
        };
        let beginning = if self.is_carried() {
            language.and_then(carrier).unwrap_or_default()
        } else {
            ""
        };
        Decoding { beam, beginning }
    }
}

/// The start of the sentence that carries a quotation.
fn carrier(language: Language) -> Option<&'static str> {
    language.fact("carrier")
}

/// "La altura." becomes "Altura.", and "L'eau." becomes "Eau."
fn without_article(output: &str) -> String {
    for article in Language::all_facts("articles").flat_map(str::split_whitespace) {
        let is_elided = !article.ends_with(char::is_alphabetic);
        let beginning = if is_elided {
            article.into()
        } else {
            format!("{article} ")
        };
        if output.to_lowercase().starts_with(&beginning) {
            return capitalised(&output[beginning.len()..]);
        }
    }
    capitalised(output)
}

/// `output` without the quotation mark that closes the carrier's quotation, which may stand before
/// or after the final punctuation.
fn without_closing_quote(output: &str) -> String {
    const PUNCTUATION: [char; 4] = ['.', ',', '!', '?'];
    let body = output.trim_end_matches(PUNCTUATION);
    let final_punctuation = &output[body.len()..];
    let Some(inside) = body.strip_suffix(['"', '“', '”', '»']).map(str::trim_end) else {
        return output.into();
    };
    if inside.ends_with(PUNCTUATION) {
        inside.into()
    } else {
        format!("{inside}{final_punctuation}")
    }
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

/// `translation` with a capital at the start of each later sentence that has one in `source`. A
/// model that leaves out a subject may forget it: "Es médico. trabaja de noche."
pub fn with_capitals_of_sentences(source: &str, translation: &str) -> String {
    let originals = split::sentences(source);
    let sentences = split::sentences(translation);
    let mut text = translation.to_owned();
    if sentences.len() != originals.len() {
        return text;
    }
    for (original, sentence) in originals.into_iter().zip(sentences).skip(1).rev() {
        let first_word = translation[sentence.clone()].split(' ').next();
        let is_small_word = first_word.is_some_and(|word| word.chars().all(char::is_lowercase));
        if is_small_word && source[original].starts_with(char::is_uppercase) {
            text.replace_range(sentence.clone(), &capitalised(&translation[sentence]));
        }
    }
    text
}

/// `text` with a capital for "i" and at the start of each sentence, since models have seen few
/// sentences without them. `starts_sentence` says whether the first word starts one.
pub fn with_capitals(text: &str, mut starts_sentence: bool) -> String {
    let mut words = Vec::new();
    for word in text.split(' ') {
        let first_part = word
            .split(|other: char| !other.is_alphanumeric())
            .next()
            .unwrap_or_default();
        let needs_capital =
            first_part == "i" || (starts_sentence && english::is_ordinary(first_part));
        if needs_capital {
            words.push(capitalised(word));
        } else {
            words.push(word.into());
        }
        starts_sentence = split::ends_sentence_before_small_letter(word);
    }
    words.join(" ")
}
