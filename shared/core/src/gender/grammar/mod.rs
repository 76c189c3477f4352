//! How each language inflects a noun, and how the words around the noun *agree* with it, that is,
//! show its gender too. A noun's gender and its agreement together give the detector's answer, a
//! [`Reading`]: "die Ärztin" is female, and "die Arzt" is conflicting. The word lists are in each
//! language's `grammar.tsv`.

mod german;
mod hebrew;
mod romance;
mod russian;

use super::{
    Reading,
    lists::{EndingRule, has_letters},
    nouns::{Candidate, NounGender},
    signs::{Pronoun, Sentence, Sign, Slot},
    words::Word,
};
use crate::{Form, Language};

/// The fewest letters that must be left when an ending is taken off a word.
const MIN_STEM_LETTERS: usize = 2;

pub(super) trait Grammar: Send + Sync {
    /// The dictionary forms that `word` may be an inflection of, with the likeliest first.
    fn lemmas(&self, word: &str) -> Vec<Lemma>;

    /// Rules out verbs and adjectives that are spelt like a noun.
    fn may_be_noun(&self, _words: &[Word], _index: usize) -> bool {
        true
    }

    /// The gender of a word outside the lexicon, if it is built like a noun for a person.
    fn guess(&self, words: &[Word], index: usize) -> Option<NounGender>;

    /// Reads the person's gender off the noun and the words that agree with it.
    fn read(&self, words: &[Word], noun: &Candidate) -> Finding;

    /// The noun for a person at the word `index`, if there is one, with the words of its phrase.
    fn noun_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign>;

    /// Rules out the words that are only spelt like `pronoun`, and adjusts the others to their
    /// neighbours. `slot` is the word `index` in both genders.
    fn pronoun_slot(
        &self,
        _: &Sentence,
        _index: usize,
        _pronoun: &Pronoun,
        slot: Slot,
    ) -> Option<Slot> {
        Some(slot)
    }

    /// Whether the word after `index` is surely a verb, so that a word such as "la" is no article.
    fn is_before_verb(&self, _: &Sentence, _index: usize) -> bool {
        false
    }

    /// The words from `index` on that agree with somebody from outside that person's phrase.
    fn agreeing_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign>;
}

/// The grammar that the language's `facts.tsv` names, if it names one.
pub(super) fn of(language: Language) -> Option<Box<dyn Grammar>> {
    Some(match language.fact("grammar")? {
        "german" => Box::new(german::German::new(language)),
        "hebrew" => Box::new(hebrew::Hebrew::new(language)),
        "romance" => Box::new(romance::Romance::new(language)),
        "russian" => Box::new(russian::Russian::new(language)),
        other => panic!("{language}/facts.tsv names the unknown grammar {other:?}"),
    })
}

/// A person's gender, and where it shows.
pub(super) struct Finding {
    pub reading: Reading,
    /// The index of the first word that shows it, which is the noun's determiner if it has one.
    pub first_word: usize,
}

/// A dictionary form that a word may be an inflection of.
pub(super) struct Lemma {
    pub text: String,
    /// The ending or prefix that the word has beyond this form.
    pub affix: &'static str,
    /// Whether a feminine ending was taken off to get this form. The lexicon lists the real
    /// feminines, which match first, so such a lemma is used only for an invented one: "CEOin".
    pub feminised: bool,
    /// What a compound has before this form.
    pub first_part: String,
}

impl Lemma {
    /// The word as its own dictionary form.
    fn plain(text: &str) -> Self {
        Self {
            text: text.into(),
            affix: "",
            feminised: false,
            first_part: String::new(),
        }
    }

    fn feminised(self) -> Self {
        Self {
            feminised: true,
            ..self
        }
    }
}

/// A lemma for each of `rules` whose ending `word` has.
fn strip_endings(word: &str, rules: &[EndingRule]) -> impl Iterator<Item = Lemma> {
    rules.iter().filter_map(move |rule| {
        let stem = word.strip_suffix(rule.ending)?;
        if !has_letters(stem, MIN_STEM_LETTERS) {
            return None;
        }
        Some(Lemma {
            text: [stem, rule.replacement].concat(),
            affix: rule.ending,
            feminised: false,
            first_part: String::new(),
        })
    })
}

/// Joins what the noun says with what a word that agrees with it says.
fn combine(noun: NounGender, agreement: Option<Form>) -> Reading {
    match (noun, agreement) {
        (NounGender::Invented, _) => Reading::Invented,
        (NounGender::Fixed, _) | (NounGender::Common, None) => Reading::Neutral,
        (NounGender::One(own), Some(agreed)) if own != agreed => Reading::Conflicting,
        (NounGender::One(form), _) | (NounGender::Common, Some(form)) => match form {
            Form::Masculine => Reading::Male,
            Form::Feminine => Reading::Female,
        },
    }
}
