//! The German words that show a gender outside a noun's phrase: relative pronouns, "eine der
//! ersten" and "die Erste". It also tells pronouns from the words that are spelt like them.

use strum::VariantArray;

use super::{
    German,
    declension::{Case, Gender, Paradigm},
    phrases::adjective_stem,
};
use crate::gender::{
    lists::ByGender,
    signs::{Certainty, Inflection, Pronoun, Role, Sentence, Sign, Slot, Subject},
    words::{Places, before_in_clause},
};

/// How many words after a possessive its noun may stand.
const OWNED_REACH: usize = 6;
/// How many words before a relative pronoun its noun may stand.
const ANTECEDENT_REACH: usize = 8;

impl German {
    /// "Sie" with a capital is "you", and "sein" is also the verb "to be".
    pub(super) fn is_pronoun(&self, sentence: &Sentence, index: usize, pronoun: &Pronoun) -> bool {
        if sentence.has_inner_capital(index) && sentence.text.contains(char::is_lowercase) {
            return false;
        }
        match pronoun.role {
            Role::Owner if matches!(sentence.at(index), "sein" | "ihr") => {
                let following = (index + 1..=index + OWNED_REACH)
                    .take_while(|&next| !sentence.follows_pause(next));
                let has_capitals = sentence.words.iter().skip(1).any(|word| word.capitalised);
                let next = sentence.joined(index + 1);
                let starts_other_phrase =
                    self.article(next).is_some() || matches!(next, "" | "und" | "oder");
                !starts_other_phrase
                    && following
                        .into_iter()
                        .any(|next| sentence.words[next].capitalised || !has_capitals)
            }
            // After a comma, these are relative pronouns.
            Role::Owner if sentence.at(index).starts_with('d') => {
                !sentence.follows_pause(index) && !self.is_preposition(sentence.before(index))
            }
            Role::Subject => !self.is_preposition(sentence.before(index)),
            _ => true,
        }
    }

    /// "Die" in "eine Ärztin, die singt" and "der" in "Anna, mit der ich singe".
    pub(super) fn relative_pronoun(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let after_preposition = self.cases_after_preposition(sentence.before(index));
        let opening = index - usize::from(after_preposition.is_some());
        if opening == 0
            || !sentence.gap_before(opening).contains([',', '('])
            || sentence.opens_sentence(opening)
        {
            return None;
        }
        let mut cases =
            after_preposition.unwrap_or_else(|| self.cases_of_relative(sentence, index));
        cases.push(Case::Genitive);
        let mut inflections = in_cases(sentence, index, "", &self.declension.relatives, &cases);
        let (subject, mut certainty) = self.antecedent(sentence, opening - 1)?;
        if let Subject::Sign(noun) = subject {
            let noun = &sentence.signs[noun];
            let is_singular = |inflection: &&Inflection| inflection.is_plural != Some(true);
            let own = noun.inflections.iter().find(is_singular)?;
            let is_plural_too = noun
                .inflections
                .iter()
                .any(|inflection| inflection.is_plural == Some(true));
            // An inclusive spelling has no slots, and suits any noun.
            let suits_noun = |slot: &Slot| own.slots.is_empty() || own.shows(slot.form);
            inflections.retain(|inflection| inflection.slots.iter().all(suits_noun));
            inflections
                .iter_mut()
                .for_each(|inflection| inflection.is_plural = is_plural_too.then_some(false));
        }
        if inflections.is_empty() {
            return None;
        }

        let next = index + 1;
        let is_genitive = matches!(sentence.at(index), "dessen" | "deren");
        let may_be_article = sentence.is_free(next)
            && (sentence.words[next].capitalised || self.is_declined_adjective(sentence, next));
        if may_be_article && !is_genitive {
            certainty = Certainty::Doubtful;
        }
        Some(Sign {
            inflections,
            certainty,
            ..Sign::agreeing(index..next, subject, Vec::new())
        })
    }

    /// A relative pronoun is the subject, unless another one follows.
    fn cases_of_relative(&self, sentence: &Sentence, index: usize) -> Vec<Case> {
        if matches!(
            sentence.joined(index + 1),
            "ich" | "du" | "er" | "wir" | "man"
        ) {
            vec![Case::Accusative, Case::Dative, Case::Nominative]
        } else {
            vec![Case::Nominative, Case::Accusative, Case::Dative]
        }
    }

    /// What a relative clause after the word `last` is about.
    fn antecedent(&self, sentence: &Sentence, last: usize) -> Option<(Subject, Certainty)> {
        let mut passed_noun = false;
        for index in [last]
            .into_iter()
            .chain(before_in_clause(&sentence.words, last))
            .take(ANTECEDENT_REACH)
        {
            if let Some(sign) = sentence.sign_at(index)
                && (sign.subject.is_some() || sentence.noun_sign_at(index).is_some())
            {
                let certainty = match (index == last, passed_noun) {
                    (true, _) => Certainty::Sure,
                    (false, false) => Certainty::Likely,
                    (false, true) => Certainty::Doubtful,
                };
                // Between a noun and its relative clause, words with capitals are mostly its name.
                let is_named = (index + 1..=last).all(|name| sentence.words[name].capitalised);
                let certainty = if is_named {
                    certainty.max(Certainty::Likely)
                } else {
                    certainty
                };
                return Some((sentence.subject_at(index)?, certainty));
            }
            passed_noun |= sentence.words[index].capitalised;
        }
        // In "die Geschichte über Anna, die ...", it may be about the earlier noun.
        let mut before_name = before_in_clause(&sentence.words, last)
            .skip_while(|&index| sentence.words[index].capitalised);
        let is_governed = before_name
            .next()
            .is_some_and(|index| self.is_preposition(sentence.at(index)));
        let certainty = if is_governed {
            Certainty::Doubtful
        } else {
            Certainty::Sure
        };
        sentence.words[last]
            .capitalised
            .then_some((Subject::Name(last), certainty))
    }

    /// "Eine" in "sie war eine der ersten Ärztinnen".
    pub(super) fn one_of(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let next = sentence.joined(index + 1);
        let is_partitive = matches!(
            next,
            "von" | "der" | "seiner" | "ihrer" | "meiner" | "unserer" | "dieser"
        );
        if !is_partitive {
            return None;
        }
        let cases = self
            .cases_after_preposition(sentence.before(index))
            .unwrap_or(Case::VARIANTS[..3].to_vec());
        let inflections = in_cases(sentence, index, "ein", &self.declension.der_endings, &cases);
        Sign::one_of(sentence, index..index + 1, inflections)
    }

    /// "Die Erste" in "sie war die Erste", and "die jüngste" in "die jüngste von drei".
    pub(super) fn rank(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let stem = adjective_stem(sentence.at(index)).filter(|stem| self.ranks.contains(stem))?;
        let has_noun = !sentence.follows_pause(index + 1)
            && (sentence.words[index + 1].capitalised
                || self.is_declined_adjective(sentence, index + 1));
        let opening = self.opening(sentence, index..index + 1);
        if has_noun || !self.is_predicate(sentence, opening.start) {
            return None;
        }
        let genders = ByGender::from_fn(Gender::Of);
        let mut slots = self.opening_slots(sentence, &opening, &genders, Case::Nominative)?;
        let ending = |form| {
            self.declension
                .adjective_ending(opening.article, Gender::Of(form), Case::Nominative)
        };
        let forms = ByGender::from_fn(|form| [stem, ending(form)].concat());
        slots.extend(sentence.slots(index..index + 1, &forms)?);
        Some(Sign::agreeing(
            opening.start..index + 1,
            Subject::Unspoken,
            slots,
        ))
    }
}

/// An inflection for each of `cases` in which the word `index` is `stem` with an ending of
/// `paradigm`.
fn in_cases(
    sentence: &Sentence,
    index: usize,
    stem: &str,
    paradigm: &Paradigm,
    cases: &[Case],
) -> Vec<Inflection> {
    let slots_in = |&case: &Case| -> Option<Vec<Slot>> {
        let forms = ByGender::from_fn(|form| [stem, paradigm.get(Gender::Of(form), case)].concat());
        sentence.slots(index..index + 1, &forms)
    };
    cases
        .iter()
        .filter_map(slots_in)
        .map(Inflection::plain)
        .collect()
}
