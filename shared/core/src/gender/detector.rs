//! Pairs each person of an English sentence with a noun of its translation, and reads that noun's
//! gender. For "doctor" in "The doctor sang", "Die Ärztin sang" gives "Die Ärztin" and female.
//!
//! A *candidate* is a word or phrase of the translation that could name a person. Candidates are
//! ranked by their *evidence*, which is how well the lexicon ties them to the English noun, and
//! then by how near they stand to that noun's place in the sentence.

use std::{ops::Range, sync::OnceLock};

use super::{
    Certainty, Mention, Naming, Portrayal, Reading, Showing, Verdict, Voices, english,
    find_everybody,
    grammar::{self, Finding, Grammar},
    inclusive,
    nouns::{Candidate, Evidence, Nouns},
    signs::Lexicon,
    stated::Cast,
    words::{self, Word, overlap, previous_in_clause},
};
use crate::Language;

/// How much nearer a synonym must stand to beat the usual translation, as a share of the sentence.
const SYNONYM_HANDICAP: f32 = 0.2;

/// The gender detector of one target language.
pub struct Detector {
    language: Language,
    grammar: Box<dyn Grammar>,
    nouns: Nouns,
    /// It is large, and only some callers need it.
    lexicon: OnceLock<Lexicon>,
}

/// A person of the English sentence.
struct SourcePerson {
    /// The noun, in small letters.
    noun: String,
    /// How far into the sentence it stands, from 0 to 1.
    position: f32,
}

/// A noun of the translation that may name a person of the English sentence.
struct Pairing<'a> {
    /// The person's index.
    person: usize,
    candidate: &'a Candidate,
    evidence: Evidence,
    /// How far apart the two stand as a share of the sentence, plus any handicap.
    cost: f32,
}

impl Detector {
    /// `None` for English, whose nouns have no gender.
    pub fn new(language: Language) -> Option<Self> {
        Some(Self {
            language,
            grammar: grammar::of(language)?,
            nouns: Nouns::new(language),
            lexicon: OnceLock::new(),
        })
    }

    /// Whether its lexicon translates this English noun.
    pub fn knows(&self, noun: &str) -> bool {
        self.nouns.translates(&noun.to_lowercase())
    }

    /// What `translation` makes of each of `people`, which are byte ranges of nouns, titles, names
    /// or pronouns in `source`.
    pub fn detect(&self, source: &str, people: &[Range<usize>], translation: &str) -> Vec<Mention> {
        let everybody = everybody_in(source, people);
        let words = inclusive::split(translation, self.language);
        let loans: Vec<&str> = everybody.iter().map(|one| one.noun.as_str()).collect();
        let candidates = self.nouns.find(&words, &loans, self.grammar.as_ref());
        let pairings = self.pairings(&everybody, &candidates, &words, translation);
        let chosen = choose_best(pairings, everybody.len());

        let mut mentions = Vec::new();
        for (span, candidate) in people.iter().zip(chosen) {
            let found = match candidate {
                Some(candidate) if self.knows(source.get(span.clone()).unwrap_or_default()) => {
                    Some(self.read(candidate, &words))
                }
                _ => self
                    .read_without_noun(source, span, translation)
                    .or(candidate.map(|candidate| self.read(candidate, &words))),
            };
            mentions.push(found.unwrap_or(Mention {
                reading: Reading::NotFound,
                span: None,
            }));
        }
        mentions
    }

    /// As [`Self::detect`], but the pronouns, adjectives and participles about each person count too,
    /// wherever they stand. If these disagree, the reading is conflicting.
    #[doc(hidden)]
    pub fn read_in_full(
        &self,
        source: &str,
        people: &[Range<usize>],
        translation: &str,
    ) -> Vec<Reading> {
        let portrayal = self.portray(source, translation, Voices::default(), &[]);
        let mut readings = Vec::new();
        for (span, mention) in people.iter().zip(self.detect(source, people, translation)) {
            let Some(person) = portrayal
                .people
                .iter()
                .find(|person| overlap(&person.span, span))
            else {
                readings.push(mention.reading);
                continue;
            };
            let sure = portrayal
                .showings_of(person.identity)
                .filter(|showing| showing.certainty == Certainty::Sure);
            let has_noun = sure.clone().any(|showing| showing.is_noun);
            let of_noun = match mention.reading {
                Reading::Invented => Reading::Invented,
                _ if has_noun || person.naming != Naming::Noun => Reading::Neutral,
                reading => reading,
            };
            readings.push(
                sure.map(Showing::reading)
                    .fold(of_noun, Reading::joined_with),
            );
        }
        readings
    }

    /// For somebody whom `span` names with a pronoun, a title or a plural: "She" in "She is tired".
    fn read_without_noun(
        &self,
        source: &str,
        span: &Range<usize>,
        translation: &str,
    ) -> Option<Mention> {
        let everybody = find_everybody(source, Voices::default());
        let person = everybody
            .iter()
            .find(|person| overlap(&person.span, span))?;
        if person.naming == Naming::Noun && !person.is_plural {
            return None;
        }
        let portrayal = self.portray(source, translation, Voices::default(), &[]);
        let showings = portrayal
            .showings_of(person.identity)
            .filter(|showing| showing.certainty == Certainty::Sure);
        // The words for this very mention come before those for the person's other mentions.
        let showing = showings.min_by_key(|showing| {
            let is_other_mention = portrayal.people[showing.person].span != person.span;
            (showing.reading() == Reading::Neutral, is_other_mention)
        })?;
        Some(Mention {
            reading: showing.reading(),
            span: Some(showing.span.clone()),
        })
    }

    /// Every word of `translation` that shows the gender of somebody in `source`.
    pub(crate) fn portray(
        &self,
        source: &str,
        translation: &str,
        voices: Voices,
        verdicts: &[Verdict],
    ) -> Portrayal {
        let lexicon = self.lexicon.get_or_init(|| Lexicon::new(self.language));
        let sentence = lexicon.read(translation, self.grammar.as_ref());
        let cast = Cast::read(source, voices, verdicts);
        Portrayal::new(cast, &sentence, self.language)
    }

    /// The English nouns that some word of `translation` translates.
    pub(crate) fn english_nouns(&self, translation: &str) -> Vec<&'static str> {
        let words = words::split(translation);
        let candidates = self.nouns.find(&words, &[], self.grammar.as_ref());
        candidates
            .into_iter()
            .flat_map(|candidate| candidate.english)
            .collect()
    }

    /// Every candidate that could name each person.
    fn pairings<'a>(
        &self,
        everybody: &[SourcePerson],
        candidates: &'a [Candidate],
        words: &[Word],
        translation: &str,
    ) -> Vec<Pairing<'a>> {
        let mut pairings = Vec::new();
        for (index, person) in everybody.iter().enumerate() {
            for candidate in candidates {
                let start = words[candidate.words.start].span.start;
                let distance = (position(translation, start) - person.position).abs();
                let evidence = candidate.evidence_for(&person.noun);
                if distance > reach(evidence) {
                    continue;
                }
                // Nouns for things have the same endings as nouns for people ("der Computer"), so
                // an ending counts only if the lexicon has no translation of the English noun.
                if evidence == Evidence::Shape && self.nouns.translates(&person.noun) {
                    continue;
                }
                let cost = if candidate.is_usual_for(&person.noun) {
                    distance
                } else {
                    distance + SYNONYM_HANDICAP
                };
                pairings.push(Pairing {
                    person: index,
                    candidate,
                    evidence,
                    cost,
                });
            }
        }
        pairings
    }

    fn read(&self, noun: &Candidate, words: &[Word]) -> Mention {
        let finding = if follows_word_for_woman(words, noun.words.start) {
            Finding {
                reading: Reading::Female,
                first_word: noun.words.start - 1,
            }
        } else {
            self.grammar.read(words, noun)
        };
        let start = words[finding.first_word].span.start;
        let end = words[noun.words.end - 1].span.end;
        let reading = if words[noun.words.clone()]
            .iter()
            .any(|word| word.is_inclusive)
        {
            Reading::Neutral
        } else {
            finding.reading
        };
        Mention {
            reading,
            span: Some(start..end),
        }
    }
}

/// The people who were asked about, and then the other people of `source`. The others are paired
/// too, so that their nouns are not taken for somebody who was asked about.
fn everybody_in(source: &str, asked_about: &[Range<usize>]) -> Vec<SourcePerson> {
    let mut spans = asked_about.to_vec();
    for other in english::people(source) {
        if !asked_about.iter().any(|person| overlap(person, &other)) {
            spans.push(other);
        }
    }
    let person_at = |span: Range<usize>| SourcePerson {
        position: position(source, span.start),
        noun: source.get(span).unwrap_or_default().to_lowercase(),
    };
    spans.into_iter().map(person_at).collect()
}

/// Gives each person at most one noun, and each noun to at most one person. The strongest evidence
/// chooses first, and among equals the lowest cost.
fn choose_best(mut pairings: Vec<Pairing<'_>>, people: usize) -> Vec<Option<&Candidate>> {
    pairings.sort_by(|left, right| {
        let by_evidence = right.evidence.cmp(&left.evidence);
        by_evidence.then(left.cost.total_cmp(&right.cost))
    });
    let mut chosen: Vec<Option<&Candidate>> = vec![None; people];
    for pairing in pairings {
        if chosen[pairing.person].is_some() {
            continue;
        }
        let is_taken = chosen
            .iter()
            .flatten()
            .any(|taken| taken.words == pairing.candidate.words);
        if !is_taken {
            chosen[pairing.person] = Some(pairing.candidate);
        }
    }
    chosen
}

/// How far from the English noun's place a candidate may stand, as a share of the sentence. The
/// weaker the evidence, the nearer the candidate must be.
fn reach(evidence: Evidence) -> f32 {
    match evidence {
        Evidence::Translation => 1.0,
        Evidence::OtherPerson => 0.2,
        Evidence::Shape => 0.12,
    }
}

/// How far into `text` a byte offset lies, from 0 to 1.
fn position(text: &str, offset: usize) -> f32 {
    offset as f32 / text.len().max(1) as f32
}

/// Whether the word before a noun makes it a woman's: "mujer piloto", "женщина-врач".
fn follows_word_for_woman(words: &[Word], noun: usize) -> bool {
    let Some(previous) = previous_in_clause(words, noun) else {
        return false;
    };
    is_in_any_language(previous, "woman")
        || (words[noun].hyphenated && is_in_any_language(previous, "hyphenated woman"))
}

/// Whether some language lists `word` under this key of its `facts.tsv`.
fn is_in_any_language(word: &str, key: &str) -> bool {
    Language::all_facts(key)
        .flat_map(str::split_ascii_whitespace)
        .any(|listed| listed == word)
}
