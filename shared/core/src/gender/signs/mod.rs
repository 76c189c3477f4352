//! Finds the *signs* of a translation: the groups of words that may show somebody's gender, such as
//! "die neue Ärztin", "ihm" or "cansada". It does not know yet whom each is about, or whether that
//! is a person at all.
//!
//! This is also the *inflector*, since a sign comes with its words in both genders. Each word that
//! differs is a [`Slot`].

mod pairs;
mod pronouns;
mod sentence;

use std::ops::Range;

use self::pronouns::Pronouns;
pub(super) use self::{pairs::Pair, pronouns::Pronoun, sentence::Sentence};
pub(super) use super::stated::Role;
use super::{
    Naming, Person, Reading,
    english::LISTS,
    grammar::Grammar,
    lists::{ByGender, GrammarFile},
    nouns::{Candidate, NounGender, Nouns},
    words::Places,
};
use crate::{Form, Language};

/// How many words after "one" its plural may start.
const PLURAL_REACH: usize = 5;

pub(super) struct Sign {
    pub kind: Kind,
    /// The indices of its words.
    pub words: Range<usize>,
    /// The index of its noun or pronoun, or of its first agreeing word.
    pub head: usize,
    /// Whom it describes, if it is a predicate or the like.
    pub subject: Option<Subject>,
    pub certainty: Certainty,
    /// The ways to read it, with the likeliest first. "Die Ärztin" may be "der Arzt" or "den Arzt".
    pub inflections: Vec<Inflection>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Noun {
        /// The English nouns that it translates. There are none if the lexicon lacks it.
        english: Vec<&'static str>,
        /// Whether it has one grammatical gender whoever it names, as "la víctima" has.
        is_fixed: bool,
        /// What puts the phrase of such a noun into that gender, if the noun is a singular.
        mends: Vec<Mend>,
    },
    Pronoun {
        /// Whether it is more often something else, as the Spanish "la" is an article.
        is_rare: bool,
        /// The other English words that it may translate, such as "it".
        rivals: Vec<&'static str>,
    },
    /// An adjective, a participle or a relative pronoun.
    Agreeing,
}

/// What some words agree with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    /// Another sign, by its index.
    Sign(usize),
    /// The sign of a plural that it is one of, by its index.
    Group(usize),
    /// A word with a capital, by its index.
    Name(usize),
    Speaker,
    Listener,
    /// A pronoun that shows no gender, as in "on l'a nommée".
    Object,
    /// The sentence does not say, as in "está cansada". The English does.
    Unspoken,
}

/// How sure it is that some words are about a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    /// They change only with the person's other words, and only if a model prefers that.
    Doubtful,
    /// They change only with the person's other words, unless a model prefers them as they are.
    Likely,
    /// They are enough to call the person misgendered.
    Sure,
}

/// One way to read a sign.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Inflection {
    pub(super) sense: Sense,
    /// `None` if its words do not show their number.
    pub(super) is_plural: Option<bool>,
    pub slots: Vec<Slot>,
}

/// What a sign must mean for an inflection to be right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sense {
    Any,
    /// "Frau" goes with "Mann" for the English "woman", and with "Herr" for "Mrs".
    Noun {
        english: &'static str,
        /// Which of the noun's [`Pair`]s it comes from.
        pair: usize,
    },
    /// "Ihr" goes with "ihm" as an object, and with "sein" as an owner.
    Pronoun(Role),
}

/// Some text that differs between the genders.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Slot {
    /// In bytes.
    pub span: Range<usize>,
    /// The gender that it shows.
    pub form: Form,
    /// `None` for a gender whose word is not known.
    pub(super) texts: ByGender<Option<String>>,
}

/// The right text for some bytes that are wrong whatever anybody's gender is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mend {
    pub span: Range<usize>,
    pub text: String,
}

impl Mend {
    /// One for each of `slots` that does not show `form`.
    pub(super) fn towards(form: Form, slots: &[Slot]) -> Vec<Self> {
        let mut mends = Vec::new();
        for slot in slots.iter().filter(|slot| slot.form != form) {
            mends.extend(slot.text(form).map(|text| Self {
                span: slot.span.clone(),
                text: text.into(),
            }));
        }
        mends
    }
}

impl Slot {
    /// Leaves out its first bytes, which must be the same in both genders.
    pub(super) fn drop_start(&mut self, bytes: usize) {
        self.span.start += bytes;
        self.texts = ByGender::from_fn(|form| Some(self.text(form)?.get(bytes..)?.to_owned()));
    }

    pub fn text(&self, form: Form) -> Option<&str> {
        self.texts.get(form).as_deref()
    }
}

impl Inflection {
    pub(super) fn plain(slots: Vec<Slot>) -> Self {
        Self {
            sense: Sense::Any,
            is_plural: None,
            slots,
        }
    }

    pub(super) fn of_noun(pair: &Pair, is_plural: bool, slots: Vec<Slot>) -> Self {
        Self {
            sense: pair.sense(),
            is_plural: Some(is_plural),
            slots,
        }
    }

    /// "You" may be one person or several.
    pub(super) fn fits_number_of(&self, person: &Person) -> bool {
        person.naming == Naming::Listener
            || self
                .is_plural
                .is_none_or(|is_plural| is_plural == person.is_plural)
    }

    pub fn shows(&self, form: Form) -> bool {
        self.slots.iter().any(|slot| slot.form == form)
    }

    pub fn reading(&self) -> Reading {
        match (self.shows(Form::Masculine), self.shows(Form::Feminine)) {
            (true, true) => Reading::Conflicting,
            (true, false) => Reading::Male,
            (false, true) => Reading::Female,
            (false, false) => Reading::Neutral,
        }
    }
}

impl Sign {
    /// `noun` is `None` if the lexicon lacks the word `head`.
    pub fn noun(
        words: Range<usize>,
        head: usize,
        noun: Option<&Candidate>,
        inflections: Vec<Inflection>,
    ) -> Self {
        Self {
            kind: Kind::Noun {
                english: noun.map(|noun| noun.english.clone()).unwrap_or_default(),
                is_fixed: noun.is_some_and(|noun| noun.gender == NounGender::Fixed),
                mends: Vec::new(),
            },
            words,
            head,
            subject: None,
            certainty: Certainty::Sure,
            inflections,
        }
    }

    /// A noun's sign in a language that is only read, and not inflected.
    pub fn from_reading(sentence: &Sentence, noun: &Candidate, reading: Reading) -> Self {
        let head = noun.words.start;
        let forms: &[Form] = match reading {
            Reading::Male => &[Form::Masculine],
            Reading::Female | Reading::Invented => &[Form::Feminine],
            Reading::Conflicting => &Form::BOTH,
            Reading::Neutral | Reading::NotFound => &[],
        };
        let mut inflections = Vec::new();
        for (pair, row) in noun.rows.iter().enumerate() {
            let slots = forms.iter().map(|&form| sentence.lone_slot(head, form));
            let english = row.english;
            inflections.push(Inflection {
                sense: Sense::Noun { english, pair },
                ..Inflection::plain(slots.collect())
            });
        }
        Self::noun(noun.words.clone(), head, Some(noun), inflections)
    }

    pub fn agreeing(words: Range<usize>, subject: Subject, slots: Vec<Slot>) -> Self {
        Self {
            kind: Kind::Agreeing,
            head: words.start,
            words,
            subject: Some(subject),
            certainty: Certainty::Sure,
            inflections: vec![Inflection::plain(slots)],
        }
    }

    /// The "one" of "one of the first doctors". It agrees with the plural after it, so it is a sign
    /// only if that names people.
    pub fn one_of(
        sentence: &Sentence,
        words: Range<usize>,
        inflections: Vec<Inflection>,
    ) -> Option<Self> {
        let following = words.end..words.end + PLURAL_REACH;
        let mut in_clause = following.take_while(|&index| !sentence.follows_pause(index));
        let noun = in_clause.find(|&index| sentence.noun_sign_at(index).is_some())?;
        let index = sentence.claim(noun)?;
        let group = &sentence.signs[index];
        let is_plural = group
            .inflections
            .iter()
            .any(|inflection| inflection.is_plural == Some(true));
        (is_plural && group.is_listed_noun() && !inflections.is_empty()).then(|| Self {
            inflections,
            ..Self::agreeing(words, Subject::Group(index), Vec::new())
        })
    }

    pub fn set_mends(&mut self, found: Vec<Mend>) {
        if let Kind::Noun { mends, .. } = &mut self.kind {
            *mends = found;
        }
    }

    pub fn is_listed_noun(&self) -> bool {
        matches!(&self.kind, Kind::Noun { english, .. } if !english.is_empty())
    }

    /// Adds the English for its other words that are nouns too, since it is often unclear which is
    /// the adjective: "un famoso político".
    pub fn add_senses_of_adjectives(&mut self, sentence: &Sentence) {
        if let Kind::Noun { english, .. } = &mut self.kind {
            let others = self.words.clone().filter(|&index| index != self.head);
            for noun in others.filter_map(|index| sentence.noun(index)) {
                english.extend(&noun.english);
            }
        }
    }

    pub fn with_certainty(self, certainty: Certainty) -> Self {
        Self { certainty, ..self }
    }

    /// Makes it show no gender, unless it translates a noun such as "father". One such as
    /// "chairwoman" is a title like any other.
    pub fn keep_slots_only_for_gendered_nouns(&mut self) {
        for inflection in &mut self.inflections {
            if let Sense::Noun { english, .. } = inflection.sense
                && (LISTS.gendered(english).is_none()
                    || english.len() > 5 && english.ends_with("man"))
            {
                inflection.slots.clear();
            }
        }
    }

    /// Whether some way to read it shows this gender.
    pub fn may_show(&self, form: Form) -> bool {
        self.inflections
            .iter()
            .any(|inflection| inflection.shows(form))
    }
}

/// The tables in which one language's signs are looked up.
pub(super) struct Lexicon {
    language: Language,
    nouns: Nouns,
    pronouns: Pronouns,
    /// The stems of words such as "masculino" and "femenino".
    gender_words: Vec<ByGender<&'static str>>,
}

impl Lexicon {
    pub fn new(language: Language) -> Self {
        Self {
            language,
            nouns: Nouns::complete(language),
            pronouns: Pronouns::new(language),
            gender_words: GrammarFile::lenient(language).pairs("gender words"),
        }
    }

    /// `text` with all its signs. Nouns are found first, since they claim their determiners, and
    /// agreeing words last, since they need their subjects.
    pub fn read<'a>(&'a self, text: &'a str, grammar: &dyn Grammar) -> Sentence<'a> {
        let mut sentence = Sentence::new(text, self.language, &self.nouns, grammar);
        sentence.add_signs(|sentence, index| grammar.noun_sign(sentence, index));
        sentence.add_owners_in_phrases(|sentence, index| {
            self.pronouns.owner_in_phrase(sentence, index)
        });
        sentence.add_signs(|sentence, index| self.pronouns.sign_at(sentence, index, grammar));
        sentence.add_signs(|sentence, index| self.gender_word(sentence, index));
        sentence.add_signs(|sentence, index| grammar.agreeing_sign(sentence, index));
        sentence
    }

    /// "Femenino" or "Frauenteam", which translate the "women" of "women's team". Only the stem
    /// changes.
    fn gender_word(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let word = &sentence.words[index];
        let (stems, form) = self
            .gender_words
            .iter()
            .find_map(|stems| Some((stems, stems.find(|stem| word.text.starts_with(stem))?)))?;
        let stem = word.span.start..word.span.start + stems.get(form).len();
        // A letter and its accent may be two characters in the text.
        sentence
            .text
            .get(stem.clone())
            .filter(|own| own.to_lowercase() == *stems.get(form))?;
        let slot = sentence.slot(stem, form, Some(stems.get(form.other())));
        Some(Sign {
            kind: Kind::Noun {
                english: LISTS.plain_gendered_nouns.iter().collect(),
                is_fixed: false,
                mends: Vec::new(),
            },
            ..Sign::noun(
                index..index + 1,
                index,
                None,
                vec![Inflection::plain(vec![slot])],
            )
        })
    }
}
