//! Puts a Spanish or French noun phrase into both genders: its determiner, its noun, and the
//! adjectives on both sides. In French a word's form also depends on whether the next starts with a
//! vowel, so "la femme" becomes "l'homme".

use std::ops::Range;

use super::{Romance, forms::Determiner};
use crate::{
    Form,
    gender::{
        grammar::Grammar,
        lists::ByGender,
        nouns::Candidate,
        signs::{Inflection, Mend, Pronoun, Role, Sentence, Sign, Slot},
        words::Places,
    },
};

/// How many words before its noun a phrase may start.
const OPENING_REACH: usize = 6;

/// The words before a noun that belong to its phrase.
pub(super) struct Opening {
    /// The index of the first.
    pub start: usize,
    pub slots: Vec<Slot>,
    pub has_determiner: bool,
}

impl Romance {
    pub(super) fn phrase(&self, sentence: &Sentence, head: usize) -> Option<Sign> {
        if self.describes_next_noun(sentence, head) {
            return None;
        }
        let noun = sentence.noun(head);
        let pairs = match noun {
            Some(noun) => sentence.pairs(noun),
            None if self.may_be_unlisted_noun(sentence, head) => {
                self.forms.guess_pairs(sentence.at(head))
            }
            None => return None,
        };
        let noun_end = noun.map_or(head + 1, |noun| noun.words.end);
        let own = ByGender::from_fn(|_| sentence.at(head).to_owned());
        let bare = self.opening(sentence, head, own, sentence.at(head).ends_with('s'));
        let mut words = bare.map_or(head, |opening| opening.start)..noun_end;

        let mut inflections = Vec::new();
        for pair in &pairs {
            for is_plural in [false, true] {
                let forms = self.forms.noun(pair, is_plural);
                if let Some((own_words, slots)) =
                    self.inflect(sentence, head..noun_end, &forms, is_plural)
                {
                    words = words.start.min(own_words.start)..words.end.max(own_words.end);
                    inflections.push(Inflection::of_noun(pair, is_plural, slots));
                }
            }
        }
        if noun.is_none() && inflections.is_empty() {
            return None;
        }
        // The noun may stay masculine in "femme médecin".
        if words.start == head
            && matches!(
                sentence.before(head),
                "femme" | "femmes" | "mujer" | "mujeres" | "madame"
            )
        {
            inflections.retain(|inflection| !inflection.shows(Form::Masculine));
        }

        let mut sign = Sign::noun(words, head, noun, inflections);
        if let Some(noun) = noun {
            sign.set_mends(self.mends(sentence, noun));
            sign.subject = self.subject_of_predicate(sentence, sign.words.start);
        }
        let is_adjective =
            sign.words.start == head && self.forms.adjective(sentence.at(head), false).is_some();
        if is_adjective
            && sign.subject.is_none()
            && let Some((subject, certainty)) = self.subject_of_adjective(sentence, head)
        {
            sign.subject = Some(subject);
            sign.certainty = certainty;
        }
        sign.add_senses_of_adjectives(sentence);
        Some(sign)
    }

    /// Puts the phrase of a *fixed* noun, which has one grammatical gender whoever it names, into that
    /// gender. A model that follows a person's gender writes "el víctima" for a man.
    fn mends(&self, sentence: &Sentence, noun: &Candidate) -> Vec<Mend> {
        let Some(form) = self.fixed_nouns.gender_of(sentence.at(noun.words.start)) else {
            return Vec::new();
        };
        let written = &sentence.text[sentence.span(noun.words.clone())];
        let forms = ByGender::from_fn(|_| Some(written.to_owned()));
        let phrase = self.inflect(sentence, noun.words.clone(), &forms, false);
        let (_, slots) = phrase.unwrap_or_default();
        // With no wrong word before the noun, a word after it may be about somebody else.
        let start = sentence.words[noun.words.start].span.start;
        let mends = Mend::towards(form, &slots);
        if mends.iter().any(|mend| mend.span.start < start) {
            mends
        } else {
            Vec::new()
        }
    }

    /// "Joven" does in "la joven médica", though it is a noun too.
    fn describes_next_noun(&self, sentence: &Sentence, index: usize) -> bool {
        let word = sentence.at(index);
        let next = index + 1;
        if sentence.follows_pause(next) || sentence.noun(next).is_none() {
            return false;
        }
        let is_longer_noun = sentence
            .noun(index)
            .is_some_and(|noun| noun.words.len() > 1);
        let usually_comes_first =
            self.adjectives.gender_of(word).is_some() || self.genderless_adjectives.contains(word);
        let is_adjective = |word| self.forms.adjective(word, false).is_some();
        let only_next_is_noun = sentence.noun(index).is_none() || !is_adjective(sentence.at(next));
        !is_longer_noun && (usually_comes_first || (is_adjective(word) && only_next_is_noun))
    }

    fn may_be_unlisted_noun(&self, sentence: &Sentence, index: usize) -> bool {
        let word = sentence.at(index);
        let before = sentence.before(index);
        let follows_determiner = self.determiner(&sentence.words, index).is_some();
        let may_be_bare = self.copulas.contains(before) || self.verbs.coordinators.contains(before);
        let is_adjective = self.forms.adjective(word, false).is_some();
        !self.forms.is_listed_adjective(word)
            && !self.verbs.is_adverb(word)
            && (follows_determiner || (may_be_bare && !is_adjective))
    }

    /// The words and the slots of the phrase around `noun`, whose two genders are `forms`.
    fn inflect(
        &self,
        sentence: &Sentence,
        noun: Range<usize>,
        forms: &ByGender<Option<String>>,
        is_plural: bool,
    ) -> Option<(Range<usize>, Vec<Slot>)> {
        let mut noun_slots = sentence.noun_slots(noun.start, forms)?;
        if let [slot] = &mut noun_slots[..] {
            self.adjust_full_stop(sentence, slot);
        }
        let starts = ByGender::from_fn(|form| {
            forms
                .get(form)
                .as_deref()
                .unwrap_or(sentence.at(noun.start))
                .to_owned()
        });
        let opening = self.opening(sentence, noun.start, starts, is_plural)?;
        let mut slots = opening.slots;
        slots.extend(noun_slots);
        let (end, adjectives) = self.adjectives_after(sentence, noun.end, &slots, is_plural);
        slots.extend(adjectives);
        Some((opening.start..end, slots))
    }

    /// French writes "M." with a full stop, and "Mme" without.
    fn adjust_full_stop(&self, sentence: &Sentence, slot: &mut Slot) {
        let Some(masculine) = &mut slot.texts.masculine else {
            return;
        };
        if self.dotted_titles.contains(&masculine.to_lowercase()) {
            let has_stop = sentence.text[slot.span.end..].starts_with('.');
            slot.span.end += usize::from(has_stop);
            if has_stop || slot.form == Form::Feminine {
                masculine.push('.');
            }
        }
    }

    /// Goes back from the word `head`, which is `next` in the two genders. It is `None` if the
    /// determiner has the other number.
    pub(super) fn opening(
        &self,
        sentence: &Sentence,
        head: usize,
        mut next: ByGender<String>,
        is_plural: bool,
    ) -> Option<Opening> {
        let mut opening = Opening {
            start: head,
            slots: Vec::new(),
            has_determiner: false,
        };
        // The adjectives count only once a determiner or the start of the clause has been reached.
        let mut pending = Vec::new();
        let mut end = head;
        while head - end < OPENING_REACH
            && !sentence.follows_pause(end)
            && sentence.is_free(end - 1)
        {
            let word = sentence.at(end - 1);
            let mut start = end - 1;
            if let Some((determiner, first, slot)) = self.determiner_before(sentence, end, &next) {
                let is_article = self.is_determiner(word);
                if is_article && determiner.is_plural != is_plural {
                    return None;
                }
                pending.extend(slot);
                if is_article || determiner.only_elides() {
                    opening.start = if is_article { first } else { end };
                    opening.has_determiner = is_article;
                    opening.slots = pending.into_iter().rev().collect();
                    return Some(self.with_quantifier(sentence, opening));
                }
                start = first;
            } else if self.is_determiner(word) {
                let is_other_number = word.len() > 2 && word.ends_with(['s', 'x']) != is_plural;
                opening = Opening {
                    start,
                    slots: pending.into_iter().rev().collect(),
                    has_determiner: true,
                };
                return (!is_other_number).then(|| self.with_quantifier(sentence, opening));
            } else if let Some(adjective) = self
                .forms
                .adjective(word, is_plural)
                .filter(|_| !sentence.words[end].hyphenated)
            {
                if adjective.is_plural != is_plural
                    || self.verbs.is_before_participle(sentence.before(start))
                {
                    break;
                }
                pending.extend(sentence.slots(start..end, &adjective.forms)?);
            } else if !self.stands_before_noun(sentence, start, head) {
                break;
            }
            next = ByGender::from_fn(|_| sentence.at(start).to_owned());
            end = start;
        }
        // With no determiner, an adjective may be another noun's: "un día largo amigos".
        let is_bounded = sentence.follows_pause(end)
            || self.copulas.contains(sentence.before(end))
            || self.prepositions.contains(sentence.before(end));
        if is_bounded {
            opening.start = end;
            opening.slots = pending.into_iter().rev().collect();
        }
        Some(opening)
    }

    /// Whether a word without a gender may stand between a determiner and the noun `head`.
    fn stands_before_noun(&self, sentence: &Sentence, index: usize, head: usize) -> bool {
        let word = sentence.at(index);
        let singular = word
            .strip_suffix("es")
            .filter(|stem| self.genderless_adjectives.contains(stem));
        let is_degree = index + 1 < head && self.degrees.contains(word);
        let joins_adjectives = index + 1 < head && self.verbs.coordinators.contains(word);
        sentence.words[index + 1].hyphenated
            || self
                .genderless_adjectives
                .contains(singular.unwrap_or(word.trim_end_matches('s')))
            || self.verbs.numerals.contains(word)
            || (word.starts_with(char::is_numeric) && word.len() < 4)
            || self.verbs.genderless_endings.has_ending_of(word)
                && self.is_determiner(sentence.before(index))
            || is_degree
            || joins_adjectives
    }

    /// Adds the "todos" of "todos los médicos".
    fn with_quantifier(&self, sentence: &Sentence, mut opening: Opening) -> Opening {
        if let Some(index) = opening.start.checked_sub(1)
            && !sentence.follows_pause(opening.start)
            && let Some(slots) = self
                .verbs
                .quantifiers
                .iter()
                .find_map(|forms| sentence.slots(index..index + 1, forms))
        {
            opening.slots.splice(0..0, slots);
            opening.start = index;
        }
        opening
    }

    pub(super) fn is_determiner(&self, word: &str) -> bool {
        self.gender_of_determiner(word).is_some() || self.genderless_determiners.contains(word)
    }

    /// The row of `determiners.tsv` that ends before the word `end`, its first word, and its slot
    /// if it differs between the genders. `next` is the word `end` in both.
    fn determiner_before(
        &self,
        sentence: &Sentence,
        end: usize,
        next: &ByGender<String>,
    ) -> Option<(&Determiner, usize, Option<Slot>)> {
        let next_start = ByGender::from_fn(|form| self.forms.start_of(next.get(form)));
        let present_start = self.forms.start_of(sentence.at(end));
        for determiner in &self.forms.determiners {
            let forms = ByGender::from_fn(|form| determiner.text(form, *next_start.get(form)));
            let found = ByGender::from_fn(|form| {
                start_of(sentence, end, determiner.text(form, present_start))
            });
            let Some(start) = found.masculine.or(found.feminine) else {
                continue;
            };
            if forms.masculine == forms.feminine || sentence.words[start].is_inclusive {
                return Some((determiner, start, None));
            }
            // "L'" shows the gender of the word after it.
            let form = match (found.masculine, found.feminine) {
                (Some(_), Some(_)) => {
                    next.find(|next| next.to_lowercase().starts_with(sentence.at(end)))?
                }
                (Some(_), None) => Form::Masculine,
                _ => Form::Feminine,
            };
            return Some((
                determiner,
                start,
                Some(eliding_slot(
                    sentence,
                    start..end,
                    form,
                    forms.get(form.other()),
                )),
            ));
        }
        None
    }

    /// The end and the slots of the adjectives from the word `start` on. They must agree with the
    /// `phrase` before them.
    fn adjectives_after(
        &self,
        sentence: &Sentence,
        start: usize,
        phrase: &[Slot],
        is_plural: bool,
    ) -> (usize, Vec<Slot>) {
        let mut slots = Vec::new();
        let mut end = start;
        let mut index = start;
        while !sentence.follows_pause(index) && index - end < 3 {
            let word = sentence.at(index);
            let adjective = self.forms.adjective(word, is_plural).filter(|adjective| {
                adjective.is_plural == is_plural
                    && !matches!(adjective.also, Some("verb" | "adverb"))
            });
            let is_joined = self.verbs.coordinators.contains(word);
            let follows_coordinator = self.verbs.coordinators.contains(sentence.before(index));
            let has_hyphen_after = sentence
                .words
                .get(index + 1)
                .is_some_and(|next| next.hyphenated);
            if let Some(adjective) = adjective.filter(|_| !has_hyphen_after) {
                let own = sentence
                    .slots(index..index + 1, &adjective.forms)
                    .unwrap_or_default();
                let agrees = own.iter().all(|slot| {
                    phrase.is_empty() || phrase.iter().any(|other| other.form == slot.form)
                });
                let is_name =
                    sentence.has_inner_capital(index) && !sentence.words[start - 1].capitalised;
                if !agrees || is_name || (follows_coordinator && sentence.noun(index).is_some()) {
                    break;
                }
                slots.extend(own);
                end = index + 1;
            } else if !(has_hyphen_after
                || self.degrees.contains(word)
                || self.verbs.is_genderless_adjective(word)
                || (is_joined && index > start))
            {
                break;
            }
            index += 1;
        }
        (end, slots)
    }

    /// `None` for the "il" of "il y a", and for a "la" that can only be an article.
    pub(super) fn pronoun(
        &self,
        sentence: &Sentence,
        index: usize,
        pronoun: &Pronoun,
        slot: Slot,
    ) -> Option<Slot> {
        let before = sentence.before(index);
        let next = sentence.joined(index + 1);
        // "Comme" may also open a clause.
        let follows_preposition = self.verbs.all_prepositions.contains(before)
            && (next.is_empty() || !self.verbs.clause_words.contains(before));
        let is_stressed = follows_preposition
            || (matches!(next, "" | "même" | "mêmes" | "aussi" | "qui" | "et")
                || matches!(before, "est" | "était"))
                && !sentence.words[index].hyphenated;
        let is_impersonal = slot.form == Form::Masculine
            && (1..=3).any(|ahead| {
                self.impersonal_verbs
                    .contains(sentence.joined(index + ahead))
            });
        let fits = match pronoun.role {
            _ if pronoun.is_clitic => {
                !next.is_empty()
                    && sentence.noun(index + 1).is_none()
                    && !self.verbs.ranks.contains(next)
                    && (!follows_preposition || self.is_before_verb(sentence, index))
            }
            _ if pronoun.is_stressed => is_stressed,
            Role::Subject => {
                !follows_preposition
                    && !is_impersonal
                    && (self.verbs.drops_subjects
                        || !is_stressed
                        || sentence.at(index).starts_with(['c', 'i']))
            }
            _ => true,
        };
        fits.then(|| self.with_elision(sentence, index, slot))
    }

    /// Widens the slot of the word `index` over a word before it that elides in just one gender:
    /// "d'elle", "de lui".
    fn with_elision(&self, sentence: &Sentence, index: usize, slot: Slot) -> Slot {
        let other = slot.text(slot.form.other()).unwrap_or_default();
        let next = ByGender::from_fn(|form| slot.text(form).unwrap_or_default().to_owned());
        let before = match (sentence.before(index), other.to_lowercase().as_str()) {
            ("si", "il" | "ils") => Some("s'".to_owned()),
            ("s", "elle" | "elles") => Some("si ".to_owned()),
            ("", _) => None,
            _ => self
                .determiner_before(sentence, index, &next)
                .filter(|(determiner, ..)| determiner.only_elides())
                .and_then(|(.., elided)| Some(elided?.text(slot.form.other())?.to_owned())),
        };
        match before {
            Some(before) => sentence.slot(
                sentence.span(index - 1..index + 1),
                slot.form,
                Some(&(before + other)),
            ),
            None => slot,
        }
    }
}

/// The index of the first word of `phrase`, if it stands just before the word `end`.
fn start_of(sentence: &Sentence, end: usize, phrase: &str) -> Option<usize> {
    let mut start = end;
    for word in phrase.trim_end_matches('\'').rsplit(' ') {
        if sentence.before(start) != word {
            return None;
        }
        start -= 1;
    }
    Some(start)
}

/// The slot of a determiner. If it has an apostrophe in either gender, the slot takes in the
/// apostrophe or the space after it.
fn eliding_slot(sentence: &Sentence, words: Range<usize>, form: Form, other: &str) -> Slot {
    let mut span = sentence.span(words.clone());
    let gap = sentence.gap_before(words.end);
    let elides = other.ends_with('\'');
    if !elides && !gap.starts_with(['\'', '’']) {
        return sentence.slot(span, form, Some(other));
    }
    span.end += gap.chars().next().map_or(0, char::len_utf8);
    let other = if elides {
        other.to_owned()
    } else {
        format!("{other} ")
    };
    sentence.slot(span, form, Some(&other))
}
