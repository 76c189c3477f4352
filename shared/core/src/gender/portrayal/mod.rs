//! How a translation *portrays* the people of its English: which of its words show each person's
//! gender, and what they would be in the other gender. This joins the reader's people with the
//! translation's signs.

mod alignment;
mod matching;

use std::ops::Range;

use self::{
    alignment::Alignment,
    matching::{About, Matcher},
};
use super::{
    Naming, Person, Reading,
    signs::{Certainty, Inflection, Kind, Mend, Sense, Sentence, Sign, Subject},
    stated::{Cast, OpenPronoun, Part},
};
use crate::Language;

pub(crate) struct Portrayal {
    pub people: Vec<Person>,
    /// For each of `people`.
    pub parts: Vec<Part>,
    pub open_pronouns: Vec<OpenPronoun>,
    /// In the order of the translation.
    pub showings: Vec<Showing>,
    /// For the phrases of nouns that have one grammatical gender whoever they name.
    pub mends: Vec<Mend>,
}

/// A sign that is about a person.
pub(crate) struct Showing {
    /// The person's index.
    pub person: usize,
    /// In bytes.
    pub span: Range<usize>,
    pub certainty: Certainty,
    /// The bytes of its noun or pronoun.
    pub head: Range<usize>,
    pub is_noun: bool,
    /// Whether it is a noun that the lexicon has, and not one that is guessed or made up.
    pub is_listed_noun: bool,
    /// The English nouns that the lexicon has for it.
    pub english: Vec<&'static str>,
    /// The ways to read it that suit the person, with the likeliest first. There is at least one.
    pub inflections: Vec<Inflection>,
}

impl Showing {
    fn new(sentence: &Sentence, sign: &Sign, about: About, inflections: Vec<Inflection>) -> Self {
        Self {
            person: about.person,
            span: sentence.span(sign.words.clone()),
            certainty: about.certainty,
            head: sentence.words[sign.head].span.clone(),
            is_noun: matches!(sign.kind, Kind::Noun { .. }),
            is_listed_noun: sign.is_listed_noun(),
            english: match &sign.kind {
                Kind::Noun { english, .. } => english.clone(),
                Kind::Pronoun { .. } | Kind::Agreeing => Vec::new(),
            },
            inflections,
        }
    }

    pub fn reading(&self) -> Reading {
        self.inflections[0].reading()
    }
}

impl Portrayal {
    pub(super) fn new(cast: Cast, sentence: &Sentence, language: Language) -> Self {
        let matcher = Matcher {
            cast: &cast,
            sentence,
            alignment: Alignment::new(&cast.words, &sentence.words, language),
        };
        let mut showings = Vec::new();
        for (sign, about) in sentence.signs.iter().zip(matcher.run()) {
            let Some(About { person, certainty }) =
                about.filter(|_| !may_agree_with_fixed_noun(sign, sentence))
            else {
                continue;
            };
            let inflections = suitable_inflections(sign, &cast.people[person], &cast.parts[person]);
            showings.push(Showing::new(
                sentence,
                sign,
                About { person, certainty },
                inflections,
            ));
            // The plural changes with its "one": "una de las mejores médicas".
            if let Some(Subject::Group(group)) = sign.subject {
                let group = &sentence.signs[group];
                let plural = group
                    .inflections
                    .iter()
                    .filter(|inflection| inflection.is_plural == Some(true));
                let about = About {
                    person,
                    certainty: certainty.min(Certainty::Likely),
                };
                let showing =
                    Showing::new(sentence, group, about, plural.take(1).cloned().collect());
                showings.push(Showing {
                    is_noun: false,
                    is_listed_noun: false,
                    ..showing
                });
            }
        }
        // What agrees with "el comité" or "la famille" shows nobody's gender.
        showings.retain(|showing| {
            let identity = cast.people[showing.person].identity;
            let is_group = |person: &Person| person.naming == Naming::Group;
            !cast
                .people
                .iter()
                .any(|person| person.identity == identity && is_group(person))
        });
        showings.sort_by_key(|showing| showing.span.start);
        Self {
            mends: mends_of_singulars(&cast, sentence),
            people: cast.people,
            parts: cast.parts,
            open_pronouns: cast.open_pronouns,
            showings,
        }
    }

    /// The dictionary form of a person's noun or title, if they have one.
    pub fn noun(&self, person: usize) -> Option<&str> {
        self.parts[person].nouns.first().map(String::as_str)
    }

    /// The showings of the person with this [`Person::identity`].
    pub fn showings_of(&self, identity: usize) -> impl Iterator<Item = &Showing> + Clone {
        let all = self.showings.iter();
        all.filter(move |showing| self.people[showing.person].identity == identity)
    }
}

/// "Elle" is right for a man in "la victime a dit qu'elle dormait".
fn may_agree_with_fixed_noun(sign: &Sign, sentence: &Sentence) -> bool {
    let is_earlier_fixed_noun = |other: &Sign| {
        matches!(other.kind, Kind::Noun { is_fixed: true, .. })
            && other.subject.is_none()
            && other.is_listed_noun()
            && other.head < sign.head
    };
    let is_unbound = match (&sign.kind, sign.subject) {
        (Kind::Pronoun { .. }, _) | (Kind::Agreeing, Some(Subject::Unspoken)) => true,
        (_, Some(Subject::Sign(subject))) => {
            return sentence.signs[subject].head < sign.head
                && may_agree_with_fixed_noun(&sentence.signs[subject], sentence);
        }
        _ => false,
    };
    is_unbound && sentence.signs.iter().any(is_earlier_fixed_noun)
}

/// Narrows the ways to read a sign down to those that suit the English word.
fn suitable_inflections(sign: &Sign, person: &Person, part: &Part) -> Vec<Inflection> {
    let mut inflections = sign.inflections.clone();
    inflections.retain(|inflection| inflection.fits_number_of(person));
    prefer(&mut inflections, |inflection| {
        inflection.reading() != Reading::Conflicting
    });
    prefer(&mut inflections, |inflection| match inflection.sense {
        Sense::Noun { english, .. } => part.is_noun(english),
        Sense::Any | Sense::Pronoun(_) => true,
    });
    // The model chooses among cases and guessed endings, but not among a noun's synonyms.
    if let Some(sense @ Sense::Noun { .. }) = inflections.first().map(|first| first.sense) {
        inflections.retain(|inflection| inflection.sense == sense);
    }
    if matches!(person.naming, Naming::Pronoun | Naming::They) {
        inflections.sort_by_key(|inflection| inflection.sense != Sense::Pronoun(part.role));
    }
    if inflections.is_empty() {
        inflections.push(Inflection::plain(Vec::new()));
    }
    inflections
}

/// Keeps those that pass `test`, if any does.
fn prefer(inflections: &mut Vec<Inflection>, test: impl Fn(&Inflection) -> bool) {
    if inflections.iter().any(&test) {
        inflections.retain(test);
    }
}

/// Only the English tells whether "die Opfer" is a right plural or a wrong singular.
fn mends_of_singulars(cast: &Cast, sentence: &Sentence) -> Vec<Mend> {
    let mut all = Vec::new();
    for sign in &sentence.signs {
        let Kind::Noun { english, mends, .. } = &sign.kind else {
            continue;
        };
        let people = cast.people.iter().zip(&cast.parts);
        let mut named = people.filter(|(_, part)| english.iter().any(|noun| part.is_noun(noun)));
        if !mends.is_empty()
            && named.clone().next().is_some()
            && named.all(|(person, _)| !person.is_plural)
        {
            all.extend(mends.iter().cloned());
        }
    }
    all
}
