//! A translation as words, with the signs that have been found in it so far. It may hold several
//! sentences.

use std::ops::Range;

use super::{Kind, Role, Sense, Sign, Slot, Subject};
use crate::{
    Form, Language,
    gender::{
        grammar::Grammar,
        inclusive,
        lists::ByGender,
        nouns::{Candidate, Nouns},
        words::{Places, Word, fold, with_capitals_of},
    },
    text::words::opens_sentence,
};

pub(in crate::gender) struct Sentence<'a> {
    pub text: &'a str,
    pub words: Vec<Word>,
    pub signs: Vec<Sign>,
    pub(super) lexicon: &'a Nouns,
    /// For each word, the phrase of the lexicon that starts there.
    nouns: Vec<Option<Candidate>>,
    /// For each word, the index of the sign that has it.
    claims: Vec<Option<usize>>,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(
        text: &'a str,
        language: Language,
        lexicon: &'a Nouns,
        grammar: &dyn Grammar,
    ) -> Self {
        let words = inclusive::split(text, language);
        Self {
            text,
            nouns: lexicon.at_each_word(&words, grammar),
            claims: vec![None; words.len()],
            signs: Vec::new(),
            lexicon,
            words,
        }
    }

    /// Asks `find` about each word that no sign has yet.
    pub(super) fn add_signs(&mut self, find: impl Fn(&Self, usize) -> Option<Sign>) {
        for index in 0..self.words.len() {
            if self.is_free(index)
                && let Some(mut sign) = find(self, index)
            {
                if self.words[sign.head].is_inclusive {
                    sign.inflections = vec![super::Inflection::plain(Vec::new())];
                }
                for claim in &mut self.claims[sign.words.clone()] {
                    claim.get_or_insert(self.signs.len());
                }
                self.signs.push(sign);
            }
        }
    }

    /// Asks `find` about the first word of each noun's phrase. "Seine" in "seine Mutter" shows two
    /// people's genders, one by its stem and one by its ending.
    pub(super) fn add_owners_in_phrases(&mut self, find: impl Fn(&Self, usize) -> Option<Sign>) {
        let phrases = self
            .signs
            .iter()
            .filter(|sign| sign.words.start < sign.head);
        let owners: Vec<Sign> = phrases
            .filter_map(|sign| find(self, sign.words.start))
            .collect();
        self.signs.extend(owners);
    }

    /// The index of the sign that has the word `index`.
    pub fn claim(&self, index: usize) -> Option<usize> {
        *self.claims.get(index)?
    }

    pub fn noun(&self, index: usize) -> Option<&Candidate> {
        self.nouns.get(index)?.as_ref()
    }

    /// Whether there is such a word, and no sign has it.
    pub fn is_free(&self, index: usize) -> bool {
        self.claims.get(index) == Some(&None)
    }

    pub fn sign_at(&self, index: usize) -> Option<&Sign> {
        Some(&self.signs[self.claim(index)?])
    }

    /// The sign that has the word `index`, as something to agree with.
    pub fn subject_at(&self, index: usize) -> Option<Subject> {
        self.claim(index).map(Subject::Sign)
    }

    /// The noun's sign that has the word `index`.
    pub fn noun_sign_at(&self, index: usize) -> Option<&Sign> {
        self.sign_at(index)
            .filter(|sign| matches!(sign.kind, Kind::Noun { .. }))
    }

    pub fn is_subject_pronoun(&self, index: usize) -> bool {
        let inflections = self
            .sign_at(index)
            .map_or(&[][..], |sign| &sign.inflections);
        inflections
            .iter()
            .any(|inflection| inflection.sense == Sense::Pronoun(Role::Subject))
    }

    /// The bytes of these words.
    pub fn span(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    /// What stands between the word `index` and the one before it.
    pub fn gap_before(&self, index: usize) -> &str {
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.words[before].span.end);
        let end = self
            .words
            .get(index)
            .map_or(self.text.len(), |word| word.span.start);
        &self.text[start..end]
    }

    pub fn opens_sentence(&self, index: usize) -> bool {
        let gap = self.gap_before(index);
        index == 0
            || gap.contains(['.', '!', '?', '¿', '¡', '«', '„'])
            || (!gap.contains(['\'', '-'])
                && opens_sentence(self.text, self.words[index].span.start))
    }

    /// Whether the word has a capital that the start of a sentence does not explain.
    pub fn has_inner_capital(&self, index: usize) -> bool {
        self.words.get(index).is_some_and(|word| word.capitalised) && !self.opens_sentence(index)
    }

    /// The slots of some words that are `forms` in the two genders. There are none if the two are
    /// alike, and it is `None` if the words are neither.
    pub fn slots(
        &self,
        words: Range<usize>,
        forms: &ByGender<impl AsRef<str>>,
    ) -> Option<Vec<Slot>> {
        if self.words[words.start].is_inclusive {
            return Some(Vec::new());
        }
        let span = self.span(words);
        let own = spelling_key(&self.text[span.clone()]);
        let is_own = ByGender::from_fn(|form| spelling_key(forms.get(form).as_ref()) == own);
        if is_own.masculine && is_own.feminine {
            return Some(Vec::new());
        }
        let form = is_own.find(|&is_own| is_own)?;
        Some(vec![self.slot(
            span,
            form,
            Some(forms.get(form.other()).as_ref()),
        )])
    }

    /// The bytes `span`, which show `form`, and are `other` in the other gender.
    pub fn slot(&self, span: Range<usize>, form: Form, other: Option<&str>) -> Slot {
        let own = &self.text[span.clone()];
        let other = other.map(|other| self.written_like(own, other));
        let texts = ByGender::from_fn(|wanted| {
            if wanted == form {
                Some(own.into())
            } else {
                other.clone()
            }
        });
        Slot { span, form, texts }
    }

    /// A word that shows `form`, and whose other gender is not known.
    pub fn lone_slot(&self, index: usize, form: Form) -> Slot {
        self.slot(self.words[index].span.clone(), form, None)
    }

    /// `phrase` with the capitals of `model`, and with this text's kind of apostrophe.
    pub fn written_like(&self, model: &str, phrase: &str) -> String {
        let models: Vec<&str> = model.split(' ').collect();
        let words: Vec<&str> = phrase.split(' ').collect();
        let written = if models.len() == words.len() {
            let pairs = models.into_iter().zip(words);
            let words: Vec<String> = pairs
                .map(|(model, word)| with_capitals_of(model, word))
                .collect();
            words.join(" ")
        } else {
            with_capitals_of(model, phrase)
        };
        if self.text.contains('’') {
            written.replace('\'', "’")
        } else {
            written
        }
    }
}

impl Places for Sentence<'_> {
    fn at(&self, index: usize) -> &str {
        self.words.at(index)
    }

    fn follows_pause(&self, index: usize) -> bool {
        self.words.follows_pause(index)
    }
}

/// The letters and digits of a phrase, by which two spellings of it compare as equal.
fn spelling_key(phrase: &str) -> String {
    let mut key = fold(phrase);
    key.retain(char::is_alphanumeric);
    key
}
