//! Puts a German noun phrase into both genders. Its words show their case only together with their
//! gender, so there is an inflection for each case that they may be in: "die Ärztin" is "der Arzt"
//! as a subject, and "den Arzt" as an object.

use std::ops::Range;

use strum::VariantArray;

use super::{
    German,
    declension::{Article, Case, Gender},
};
use crate::{
    Form,
    gender::{
        grammar::Grammar,
        lists::{ByGender, by_endings},
        nouns::NounGender,
        signs::{Inflection, Kind, Pair, Sentence, Sign, Slot, Subject},
        words::{Places, before_in_clause},
    },
    languages::lexicon::NounClass,
};

/// How many words an attribute such as "in Berlin geborene" may have.
const ATTRIBUTE_REACH: usize = 9;

/// What stands before a noun in its phrase. Its places are indices of words.
pub(super) struct Opening<'a> {
    pub start: usize,
    pub article: Article<'a>,
    /// The preposition that the article is joined to, as "zu" is in "zum".
    contracted: Option<&'a str>,
    adjectives: Vec<usize>,
}

impl German {
    pub(super) fn phrase(&self, sentence: &Sentence, head: usize) -> Option<Sign> {
        if !self.may_be_noun(&sentence.words, head) {
            return None;
        }
        let noun = sentence.noun(head);
        let pairs = match noun {
            Some(noun) => sentence.pairs(noun),
            None => self.guess_pairs(sentence.at(head)),
        };
        // The capital that opens a sentence may be a determiner's or an adjective's: "Unser Koch".
        let is_before_noun = sentence.opens_sentence(head)
            && !sentence.follows_pause(head + 1)
            && (sentence.words[head + 1].capitalised || self.article(sentence.at(head)).is_some());
        // In a text without capitals, "guter" in "ein guter arzt" only ends like a noun.
        let is_small_attribute = !sentence.words[head].capitalised
            && !sentence.follows_pause(head + 1)
            && (sentence.noun(head + 1).is_some()
                || self.is_declined_adjective(sentence, head + 1));
        if noun.is_none() && (pairs.is_empty() || is_before_noun || is_small_attribute) {
            return None;
        }
        let end = noun.map_or(head + 1, |noun| noun.words.end);
        let opening = self.opening(sentence, head..end);
        let cases = self.cases(sentence, &opening);

        let mut inflections = Vec::new();
        // These need no feminine: "Frau Doktor", "weibliche Ärzte", "Geschäftsleute".
        let is_generic = sentence.before(head) == "frau" || sentence.at(head).contains("leute");
        let is_called_female = sentence.before(head).starts_with("weiblich")
            && noun.is_none_or(|noun| noun.gender == NounGender::One(Form::Masculine));
        if !is_generic && !is_called_female {
            for pair in &pairs {
                for &case in &cases {
                    let singular = self.singular_slots(sentence, head, &opening, pair, case);
                    inflections
                        .extend(singular.map(|slots| Inflection::of_noun(pair, false, slots)));
                    let plural = self.plural_slots(sentence, head, &opening, pair, case);
                    inflections.extend(plural.map(|slots| Inflection::of_noun(pair, true, slots)));
                }
            }
        }

        let mut sign = Sign::noun(opening.start..end, head, noun, inflections);
        let is_neuter = |pair: &Pair| {
            self.declension.gender(pair, Form::Feminine) == Gender::Neuter
                && sign.may_show(Form::Feminine)
        };
        if pairs.iter().any(is_neuter)
            && let Kind::Noun { is_fixed, .. } = &mut sign.kind
        {
            *is_fixed = true;
        }
        if let Some(noun) = noun {
            sign.set_mends(self.mends(sentence, noun, &opening, &cases));
        }
        if self.is_predicate(sentence, opening.start) {
            sign.subject = Some(Subject::Unspoken);
        }
        Some(sign)
    }

    /// For a word that the lexicon lacks.
    fn guess_pairs(&self, word: &str) -> Vec<Pair> {
        let mut pairs = Vec::new();
        for lemma in self.lemmas(word) {
            if lemma.feminised || !lemma.first_part.is_empty() {
                continue;
            }
            for forms in by_endings(&self.noun_endings, &lemma.text) {
                let is_weak = self.weak_noun_endings.has_ending_of(&forms.masculine);
                pairs.push(Pair::guessed(
                    forms,
                    if is_weak {
                        NounClass::Weak
                    } else {
                        NounClass::Regular
                    },
                ));
            }
        }
        pairs
    }

    pub(super) fn opening<'a>(&self, sentence: &'a Sentence, noun: Range<usize>) -> Opening<'a> {
        let words = &sentence.words;
        let mut opening = Opening {
            start: noun.start,
            article: Article::None,
            contracted: None,
            adjectives: Vec::new(),
        };
        let mut index = noun.start;
        while index > 0 && sentence.is_free(index - 1) {
            let is_listing =
                sentence.gap_before(index).trim() == "," && !opening.adjectives.is_empty();
            index -= 1;
            let is_adjective = self.is_declined_adjective(sentence, index);
            if sentence.follows_pause(index + 1) && !(is_listing && is_adjective) {
                break;
            }
            if words[index + 1].hyphenated || sentence.gap_before(index + 1) == "- " {
                opening.start = index;
            } else if let Some((article, contracted)) = self.article(sentence.at(index)) {
                let is_relative = sentence.noun(noun.start).is_some_and(|noun| {
                    article == Article::Definite
                        && sentence.gap_before(index).contains(',')
                        && index + 1 == noun.words.start
                        && self.is_relative_pronoun(words, index, noun)
                });
                if !is_relative {
                    opening = Opening {
                        start: index,
                        article,
                        contracted,
                        ..opening
                    };
                }
                return opening;
            } else if is_adjective {
                opening.adjectives.push(index);
                opening.start = index;
            } else if !self.is_inside_phrase(sentence, index, &opening) {
                break;
            }
        }
        if !opening.adjectives.is_empty()
            && let Some(start) = self.article_before_attribute(sentence, opening.start)
            && let Some((article, contracted)) = self.article(sentence.at(start))
        {
            opening = Opening {
                start,
                article,
                contracted,
                ..opening
            };
        }
        opening
    }

    /// Whether a word that does not decline stands between a noun and its article: "eine sehr
    /// gute", "die Berliner Ärztin", "die 30 Jahre alte".
    fn is_inside_phrase(&self, sentence: &Sentence, index: usize, opening: &Opening) -> bool {
        let word = sentence.at(index);
        let is_of_place = sentence.has_inner_capital(index)
            && word.ends_with("er")
            && sentence.noun(index).is_none();
        let is_ordinal = word.starts_with(char::is_numeric);
        let joins_adjectives =
            word == "und" && index > 0 && self.is_declined_adjective(sentence, index - 1);
        let modifies_adjective = self.degrees.contains(word) || joins_adjectives;
        is_of_place || is_ordinal || (modifies_adjective && !opening.adjectives.is_empty())
    }

    /// "Die" in "die in Berlin geborene Ärztin". Such an article has no noun or adjective after it.
    fn article_before_attribute(&self, sentence: &Sentence, attribute_end: usize) -> Option<usize> {
        let mut before = before_in_clause(&sentence.words, attribute_end).take(ATTRIBUTE_REACH);
        before.find(|&index| {
            let next = index + 1;
            let has_own_noun =
                sentence.words[next].capitalised || self.is_declined_adjective(sentence, next);
            // After a comma it is more likely a relative pronoun.
            let is_relative = sentence.follows_pause(index) && !sentence.opens_sentence(index);
            let is_article = self.article(sentence.at(index)).is_some()
                && !matches!(sentence.at(index), "ihr" | "sein" | "das");
            sentence.is_free(index) && is_article && !has_own_noun && !is_relative
        })
    }

    pub(super) fn article<'a>(&self, word: &'a str) -> Option<(Article<'a>, Option<&'a str>)> {
        if matches!(word, "der" | "die" | "das" | "den" | "dem" | "des") {
            return Some((Article::Definite, None));
        }
        if let Some(rule) = self
            .declension
            .contractions
            .iter()
            .find(|rule| rule.ending == word)
        {
            return Some((Article::Definite, rule.replacement.split('+').next()));
        }
        if word == "euer" {
            return Some((Article::LikeEin("eur"), None));
        }
        for ending in ["", "e", "er", "en", "em", "es"] {
            match word.strip_suffix(ending) {
                Some(stem) if self.ein_stems.contains(stem) => {
                    return Some((Article::LikeEin(stem), None));
                }
                Some(stem) if self.der_stems.contains(stem) && !ending.is_empty() => {
                    return Some((Article::LikeDer(stem), None));
                }
                _ => {}
            }
        }
        None
    }

    pub(super) fn is_declined_adjective(&self, sentence: &Sentence, index: usize) -> bool {
        let word = sentence.at(index);
        let is_small = !sentence.has_inner_capital(index) || self.adjectives.contains(word);
        let may_be_noun = sentence.words[index].capitalised
            && !sentence.follows_pause(index + 1)
            && sentence.noun(index).is_some();
        is_small
            && (!may_be_noun || self.adjectives.contains(word))
            && adjective_stem(word).is_some()
            && self.article(word).is_none()
            && (!self.not_adjectives.contains(word)
                || (self.adjectives.contains(word) && sentence.opens_sentence(index)))
            && !self.is_preposition(word)
    }

    pub(super) fn is_preposition(&self, word: &str) -> bool {
        self.oblique_prepositions.contains(word)
            || self.accusative_prepositions.contains(word)
            || self.genitive_prepositions.contains(word)
    }

    /// The cases that the phrase's place allows, with the likeliest first.
    fn cases(&self, sentence: &Sentence, opening: &Opening) -> Vec<Case> {
        use Case::*;
        let start = opening.start;
        if opening.contracted.is_some() {
            return vec![Dative];
        }
        if let Some(cases) = self.cases_after_preposition(sentence.before(start)) {
            return cases;
        }
        if sentence.before(start) == "als"
            && sentence.opens_sentence(start - 1)
            && opening
                .adjectives
                .first()
                .is_some_and(|&first| sentence.at(first).ends_with("er"))
        {
            return vec![Nominative];
        }
        // A salutation: "Sehr geehrte Frau Weber".
        let opens_sentence = (start.saturating_sub(1)..=start).any(|index| {
            sentence.opens_sentence(index)
                && (index == start || self.degrees.contains(sentence.at(index)))
        });
        if opens_sentence
            && opening.article == Article::None
            && !opening.adjectives.is_empty()
            && !sentence.at(start).ends_with("en")
        {
            return vec![Nominative];
        }
        let follows_noun = !sentence.follows_pause(start) && sentence.words[start - 1].capitalised;
        let is_partitive = matches!(sentence.before(start), "eine" | "einer" | "einem" | "einen");
        let oblique = if follows_noun || is_partitive {
            [Genitive, Dative]
        } else {
            [Dative, Genitive]
        };
        let mut earlier = before_in_clause(&sentence.words, start);
        let follows_nominal = earlier.any(|index| {
            let is_governed =
                (1..=2).any(|back| index >= back && self.is_preposition(sentence.at(index - back)));
            sentence.has_inner_capital(index) && !is_governed
        });
        let mut clause = before_in_clause(&sentence.words, start).map(|index| sentence.at(index));
        let has_copula = clause.any(|word| self.copulas.contains(word))
            || matches!(sentence.before(start), "als" | "so");
        // An imperative comes first, and has no subject.
        let follows_imperative =
            start > 0 && sentence.opens_sentence(start - 1) && !sentence.follows_pause(start);
        let is_object =
            (follows_nominal || follows_imperative || self.follows_subject(&sentence.words, start))
                && !has_copula;
        let direct = if is_object {
            [Accusative, Nominative]
        } else {
            [Nominative, Accusative]
        };
        [direct, oblique].concat()
    }

    pub(super) fn cases_after_preposition(&self, word: &str) -> Option<Vec<Case>> {
        if self.accusative_prepositions.contains(word) {
            Some(vec![Case::Accusative])
        } else if self.dative_prepositions.contains(word) {
            Some(vec![Case::Dative])
        } else if self.genitive_prepositions.contains(word) {
            Some(vec![Case::Genitive, Case::Dative])
        } else if self.oblique_prepositions.contains(word) {
            Some(Case::VARIANTS[1..3].to_vec())
        } else {
            None
        }
    }

    /// Whether the phrase that starts at the word `start` says what somebody is.
    pub(super) fn is_predicate(&self, sentence: &Sentence, start: usize) -> bool {
        let before = sentence.before(start);
        let follows_noun = start > 0 && sentence.has_inner_capital(start - 1);
        let mut clause = before_in_clause(&sentence.words, start).map(|index| sentence.at(index));
        let has_copula = clause.any(|word| self.copulas.contains(word));
        before == "als" || (has_copula && !follows_noun && !self.is_preposition(before))
    }

    /// `None` if the phrase cannot be `pair` in this case, even with a word in the wrong gender.
    fn singular_slots(
        &self,
        sentence: &Sentence,
        head: usize,
        opening: &Opening,
        pair: &Pair,
        case: Case,
    ) -> Option<Vec<Slot>> {
        let genders = ByGender::from_fn(|form| self.declension.gender(pair, form));
        let mut slots = self.opening_slots(sentence, opening, &genders, case)?;
        let forms = ByGender::from_fn(|form| {
            let spellings = self.declension.singular(pair, form, opening.article, case);
            let own = spellings
                .iter()
                .find(|spelling| spelling.to_lowercase() == sentence.at(head));
            own.or(spellings.first()).cloned()
        });
        slots.extend(sentence.noun_slots(head, &forms)?);
        Some(slots)
    }

    pub(super) fn opening_slots(
        &self,
        sentence: &Sentence,
        opening: &Opening,
        genders: &ByGender<Gender>,
        case: Case,
    ) -> Option<Vec<Slot>> {
        let mut slots = Vec::new();
        if opening.article != Article::None {
            let forms = ByGender::from_fn(|form| {
                self.declension
                    .determiner(opening.article, *genders.get(form), case)
            });
            slots = self.article_slots(sentence, opening, forms)?;
        }
        for &index in opening.adjectives.iter().rev() {
            let stem = adjective_stem(sentence.at(index))?;
            let ending = |form| {
                self.declension
                    .adjective_ending(opening.article, *genders.get(form), case)
            };
            let stem_in = |form| match (stem, form) {
                ("weiblich", Form::Masculine) => "männlich",
                ("männlich", Form::Feminine) => "weiblich",
                _ => stem,
            };
            let forms = ByGender::from_fn(|form| [stem_in(form), ending(form)].concat());
            match sentence.slots(index..index + 1, &forms) {
                Some(adjective) => slots.extend(adjective),
                // With no article, the word may be a verb such as "wurde".
                None if opening.article == Article::None && index == opening.start => {}
                None => return None,
            }
        }
        Some(slots)
    }

    /// "Von der" becomes "vom", and "zum" becomes "zur".
    fn article_slots(
        &self,
        sentence: &Sentence,
        opening: &Opening,
        forms: ByGender<String>,
    ) -> Option<Vec<Slot>> {
        let start = opening.start;
        let contract = |preposition: &str| {
            ByGender::from_fn(|form| {
                let apart = format!("{preposition}+{}", forms.get(form));
                let joined = self
                    .declension
                    .contractions
                    .iter()
                    .find(|rule| rule.replacement == apart);
                joined.map_or_else(|| apart.replace('+', " "), |rule| rule.ending.into())
            })
        };
        if let Some(preposition) = opening.contracted {
            return sentence.slots(start..start + 1, &contract(preposition));
        }
        let preposition = sentence.before(start);
        if matches!(preposition, "von" | "bei")
            && sentence.at(start) == "der"
            && sentence.gap_before(start) == " "
        {
            return sentence.slots(start - 1..start + 1, &contract(preposition));
        }
        let mut slots = sentence.slots(start..start + 1, &forms)?;
        // The stem of these shows the owner's gender, so only their ending is the noun's.
        if let Article::LikeEin(stem @ ("sein" | "ihr")) = opening.article {
            slots
                .iter_mut()
                .for_each(|slot| slot.drop_start(stem.len()));
        }
        Some(slots)
    }

    /// In the plural, only the noun differs between the genders.
    fn plural_slots(
        &self,
        sentence: &Sentence,
        head: usize,
        opening: &Opening,
        pair: &Pair,
        case: Case,
    ) -> Option<Vec<Slot>> {
        let article = sentence.at(opening.start);
        let ending = match case {
            Case::Nominative | Case::Accusative => "e",
            Case::Dative => "en",
            Case::Genitive => "er",
        };
        let fits = match opening.article {
            Article::None => true,
            Article::LikeEin("ein") => false,
            _ => opening.contracted.is_none() && article.ends_with(ending),
        };
        let is_invented = sentence
            .noun(head)
            .is_some_and(|noun| noun.gender == NounGender::Invented);
        if !fits || (is_invented && !sentence.at(head).ends_with("nen")) {
            return None;
        }
        if pair.class == NounClass::Adjectival {
            return Some(Vec::new());
        }
        sentence.noun_slots(
            head,
            &ByGender::from_fn(|form| self.declension.plural(pair, form, case)),
        )
    }
}

/// "Neu" of "neuen".
pub(super) fn adjective_stem(word: &str) -> Option<&str> {
    let stem = ["en", "er", "em", "es", "e"]
        .into_iter()
        .find_map(|ending| word.strip_suffix(ending))?;
    (stem.chars().count() >= 3).then_some(stem)
}
