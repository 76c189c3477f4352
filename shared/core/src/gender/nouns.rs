//! Finds the *candidates* of a translation: the words and phrases that could name a person.
//!
//! Each word is looked up in the lexicon, the language's `nouns.tsv`, under its *lemmas*: the
//! dictionary forms that it may be an inflection of, as "arzt" is for "Arztes". A word that the
//! lexicon lacks still counts if it is a *loan*, an English noun left untranslated, or if it has
//! the ending of a noun for a person.

use std::{collections::HashMap, ops::Range};

use super::{
    grammar::{Grammar, Lemma},
    words::{self, Word},
};
use crate::{
    Form::{self, Feminine, Masculine},
    Language,
    languages::lexicon::{self, Noun, NounClass},
};

/// What a noun says about gender by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NounGender {
    /// It names people of this gender.
    One(Form),
    /// It is used for both genders, and the words around it decide.
    Common,
    /// It has one grammatical gender whoever it names.
    Fixed,
    /// It has a feminine ending that the noun does not take.
    Invented,
}

/// Why a word is taken for a given English noun. The strongest reason is last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It is not in the lexicon, but is built like a noun for a person.
    Shape,
    /// It names a person, though the lexicon gives it for other English nouns.
    OtherPerson,
    /// The lexicon gives it for this English noun, or it is that noun left untranslated.
    Translation,
}

/// A word or phrase of a translation that could name a person.
pub(super) struct Candidate {
    /// The indices of its words.
    pub words: Range<usize>,
    pub gender: NounGender,
    pub class: NounClass,
    /// Whether it is a masculine for which the lexicon has a different feminine: "Arzt", "Ärztin".
    pub has_feminine: bool,
    /// The ending or prefix that its first word has beyond its dictionary form: "es" in "Arztes".
    pub affix: &'static str,
    /// The English nouns that it translates.
    pub english: Vec<&'static str>,
    /// The English nouns whose usual translation it is.
    usual_for: Vec<&'static str>,
    /// The English noun that it repeats untranslated.
    loan: Option<String>,
    /// Whether it may also be an inflection of a noun of the other gender.
    pub fits_both_genders: bool,
    /// The rows of the lexicon that have it.
    pub rows: Vec<Noun>,
    /// The first part of a compound, which those rows lack: "haus" in "Hausärztin".
    pub first_part: String,
}

impl Candidate {
    /// The word at `index`, which the lexicon lacks, if it is an English loan or is built like a
    /// noun for a person.
    fn unlisted(
        words: &[Word],
        index: usize,
        loan: Option<&Lemma>,
        grammar: &dyn Grammar,
    ) -> Option<Self> {
        let gender = match loan {
            Some(lemma) if lemma.feminised => NounGender::Invented,
            Some(_) => NounGender::Common,
            None => grammar.guess(words, index)?,
        };
        Some(Self {
            words: index..index + 1,
            gender,
            class: NounClass::Regular,
            has_feminine: false,
            affix: loan.map_or("", |lemma| lemma.affix),
            english: Vec::new(),
            usual_for: Vec::new(),
            loan: None,
            fits_both_genders: false,
            rows: Vec::new(),
            first_part: String::new(),
        })
    }

    /// The candidate at the word `index`, made of the longest phrase in `entries`, which all start
    /// with `lemma`. A phrase that the lexicon has under both genders is common to both.
    fn from_entries(index: usize, lemma: &Lemma, entries: &[&Entry]) -> Option<Self> {
        let further_words = entries.iter().map(|entry| entry.rest.len()).max()?;
        let longest = entries
            .iter()
            .filter(|entry| entry.rest.len() == further_words);

        let has = |form| {
            let gender = NounGender::One(form);
            longest.clone().any(|entry| entry.gender == gender)
        };
        let gender = match (has(Masculine), has(Feminine)) {
            _ if lemma.feminised => NounGender::Invented,
            (true, true) => NounGender::Common,
            (true, false) => NounGender::One(Masculine),
            (false, true) => NounGender::One(Feminine),
            (false, false) => NounGender::Fixed,
        };
        let irregular = longest
            .clone()
            .find(|entry| entry.row.class != NounClass::Regular);
        let usual = entries.iter().filter(|entry| entry.is_usual);
        Some(Self {
            words: index..index + 1 + further_words,
            gender,
            class: irregular.map_or(NounClass::Regular, |entry| entry.row.class),
            has_feminine: longest.clone().any(|entry| entry.has_feminine),
            affix: lemma.affix,
            english: entries.iter().map(|entry| entry.row.english).collect(),
            usual_for: usual.map(|entry| entry.row.english).collect(),
            loan: None,
            fits_both_genders: false,
            rows: longest.map(|entry| entry.row).collect(),
            first_part: lemma.first_part.clone(),
        })
    }

    /// The lexicon's spelling of it, if it has one grammatical gender in all its senses.
    pub fn fixed_noun(&self) -> Option<&'static str> {
        let is_fixed = self.rows.iter().all(|row| row.class == NounClass::Fixed);
        self.rows.first()?.masculine.filter(|_| is_fixed)
    }

    pub fn is_usual_for(&self, english: &str) -> bool {
        contains_in_any_case(&self.usual_for, english)
    }

    pub fn evidence_for(&self, english: &str) -> Evidence {
        if contains_in_any_case(&self.english, english) || self.loan.as_deref() == Some(english) {
            Evidence::Translation
        } else if self.english.is_empty() {
            Evidence::Shape
        } else {
            Evidence::OtherPerson
        }
    }
}

fn lemmas_of(words: &[Word], grammar: &dyn Grammar) -> Vec<Vec<Lemma>> {
    let texts = words.iter().map(|word| &word.text);
    texts.map(|text| grammar.lemmas(text)).collect()
}

fn contains_in_any_case(nouns: &[&str], wanted: &str) -> bool {
    nouns.iter().any(|noun| noun.eq_ignore_ascii_case(wanted))
}

/// One phrase of the lexicon, in one gender.
struct Entry {
    row: Noun,
    /// The phrase's words after the first.
    rest: Vec<String>,
    gender: NounGender,
    /// Whether it is a masculine for which the lexicon has a different feminine.
    has_feminine: bool,
    /// Whether it is the usual translation of its English noun.
    is_usual: bool,
}

impl Entry {
    /// Whether the rest of the phrase comes next. `following` has the lemmas of each next word.
    fn continues_with(&self, following: &[Vec<Lemma>]) -> bool {
        self.rest.len() <= following.len()
            && self
                .rest
                .iter()
                .zip(following)
                .all(|(word, lemmas)| lemmas.iter().any(|lemma| lemma.text == *word))
    }
}

/// A language's nouns for people.
#[derive(Default)]
pub(super) struct Nouns {
    /// The entries, by each phrase's first word.
    entries: HashMap<String, Vec<Entry>>,
    /// The English nouns that it translates, in small letters, each with its usual translation.
    usual: HashMap<String, Noun>,
}

impl Nouns {
    /// The singulars of the nouns that fit any gender in English.
    pub fn new(language: Language) -> Self {
        let mut nouns = Self::default();
        for noun in lexicon::nouns(language) {
            nouns.add_singulars(&noun);
        }
        nouns
    }

    /// All nouns, with their plurals and with those such as "Mutter" that state a gender in English
    /// too.
    pub fn complete(language: Language) -> Self {
        let mut nouns = Self::default();
        for noun in lexicon::nouns(language).chain(lexicon::gendered_translations(language)) {
            nouns.add_singulars(&noun);
            let plurals = [
                (Masculine, noun.masculine_plural),
                (Feminine, noun.feminine_plural),
            ];
            for (form, plural) in plurals {
                if let Some(plural) = plural {
                    nouns.add(plural, NounGender::One(form), &noun, false);
                }
            }
        }
        nouns
    }

    fn add_singulars(&mut self, noun: &Noun) {
        // The first row of each English noun has its usual translation.
        let english = noun.english.to_lowercase();
        let is_usual = !self.translates(&english);
        self.usual.entry(english).or_insert(*noun);

        let is_fixed = noun.class == NounClass::Fixed;
        let mut feminine = noun.feminine;
        if let Some(masculine) = noun.masculine {
            let gender = if is_fixed {
                NounGender::Fixed
            } else {
                NounGender::One(Masculine)
            };
            self.add(masculine, gender, noun, is_usual);

            // An English loan with no feminine of its own serves for both genders.
            let is_loan = masculine.eq_ignore_ascii_case(noun.english);
            if feminine.is_none() && is_loan && !is_fixed {
                feminine = Some(masculine);
            }
        }
        if let Some(feminine) = feminine {
            self.add(feminine, NounGender::One(Feminine), noun, is_usual);
        }
    }

    /// Adds `phrase`, which is one form of `noun`.
    fn add(&mut self, phrase: &str, gender: NounGender, noun: &Noun, is_usual: bool) {
        let mut words = words::split(phrase).into_iter().map(|word| word.text);
        let Some(first) = words.next() else { return };
        let has_feminine = gender == NounGender::One(Masculine)
            && noun.feminine.is_some_and(|feminine| feminine != phrase);
        self.entries.entry(first).or_default().push(Entry {
            row: *noun,
            rest: words.collect(),
            gender,
            has_feminine,
            is_usual,
        });
    }

    /// Whether the table has this English noun, which must be in small letters.
    pub fn translates(&self, noun: &str) -> bool {
        self.usual.contains_key(noun)
    }

    /// The usual translation of an English noun.
    pub fn usual(&self, noun: &str) -> Option<&Noun> {
        self.usual.get(&noun.to_lowercase())
    }

    /// For each word, the longest phrase of the lexicon that starts there, however it is used.
    pub fn at_each_word(&self, words: &[Word], grammar: &dyn Grammar) -> Vec<Option<Candidate>> {
        let lemmas = lemmas_of(words, grammar);
        let places = 0..words.len();
        places.map(|index| self.listed(&lemmas, index)).collect()
    }

    /// The candidates in order, with none overlapping. `loans` are the English nouns that may
    /// appear untranslated.
    pub fn find(&self, words: &[Word], loans: &[&str], grammar: &dyn Grammar) -> Vec<Candidate> {
        let lemmas = lemmas_of(words, grammar);
        let mut candidates: Vec<Candidate> = Vec::new();
        for index in 0..words.len() {
            let listed = self.listed(&lemmas, index);
            if let Some(outer) = candidates.last_mut()
                && outer.words.contains(&index)
            {
                // "Administrative assistant" also translates whatever "assistant" does.
                if let Some(inner) = listed {
                    outer.english.extend(inner.english);
                }
                continue;
            }
            if !grammar.may_be_noun(words, index) {
                continue;
            }
            let loan = lemmas[index]
                .iter()
                .find(|lemma| loans.contains(&lemma.text.as_str()));
            let found = listed.or_else(|| Candidate::unlisted(words, index, loan, grammar));
            if let Some(mut candidate) = found {
                candidate.loan = loan.map(|lemma| lemma.text.clone());
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// The longest phrase of the lexicon that starts at the word `index`. The first of that word's
    /// lemmas that starts a phrase decides. `lemmas` has the lemmas of every word.
    fn listed(&self, lemmas: &[Vec<Lemma>], index: usize) -> Option<Candidate> {
        let mut found: Option<Candidate> = None;
        for lemma in &lemmas[index] {
            let entries = self.entries_starting_with(lemma, &lemmas[index + 1..]);
            match &mut found {
                None => found = Candidate::from_entries(index, lemma, &entries),
                // A later lemma only adds its English nouns, since one of them may be the noun that
                // is sought.
                Some(candidate) if !lemma.feminised => {
                    let english = entries.iter().map(|entry| entry.row.english);
                    candidate.english.extend(english);
                    candidate.fits_both_genders |=
                        entries.iter().any(|entry| entry.gender != candidate.gender);
                }
                Some(_) => {}
            }
        }
        found
    }

    /// The phrases that start with `lemma` and go on with the `following` words.
    fn entries_starting_with(&self, lemma: &Lemma, following: &[Vec<Lemma>]) -> Vec<&Entry> {
        let Some(entries) = self.entries.get(&lemma.text) else {
            return Vec::new();
        };
        // A noun that is feminine already takes no second feminine ending.
        let takes_ending =
            |entry: &Entry| !lemma.feminised || entry.gender != NounGender::One(Feminine);
        entries
            .iter()
            .filter(|entry| entry.continues_with(following) && takes_ending(entry))
            .collect()
    }
}
