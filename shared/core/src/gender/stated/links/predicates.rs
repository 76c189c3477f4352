//! Finds whom a noun describes through a verb or "as": "my *niece* is a *surgeon*", and "*she* works as
//! a *pilot*".

use super::Links;
use crate::gender::{english::LISTS, stated::mentions::Cue, words::Places};

/// How many words may stand between two nouns that say what somebody is.
const ASIDE_REACH: usize = 5;

impl Links<'_> {
    /// "Niece" in "my niece is a surgeon", in "is my niece a surgeon?" and in "my niece was elected
    /// mayor".
    pub fn subject_of_predicate(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let start = self.start_of_predicate(index);
        let copula = self.copula_before(start);
        let Some(verb) = copula.or_else(|| self.make_before_praise(index)) else {
            return self.subject_without_copula(index);
        };
        // In "she wants her son to be a pilot", the infinitive has a subject of its own.
        if text.before(verb) == "to"
            && let Some(previous) = self.previous(index)
            && self.mentions[previous].head.end + 1 == verb
        {
            return Some(previous);
        }
        self.subjects[verb].filter(|&subject| subject != index)
    }

    /// The first word of the mention's phrase, with what may lead into it after a verb: "much of"
    /// in "he is not much of a cook", and "skilled" in "they were skilled cooks".
    fn start_of_predicate(&self, index: usize) -> usize {
        let text = self.text;
        let start = self.whole_start(index);
        if start >= 2 && text.before(start) == "of" && LISTS.hedges.contains(text.at(start - 2)) {
            return start - 2 - usize::from(text.before(start - 2) == "a");
        }
        let is_bare_plural = self.mentions[index].is_plural && !text.is_determiner(start);
        start - usize::from(is_bare_plural && LISTS.praises.contains(text.before(start)))
    }

    /// The index of "makes" in "he makes a good cook".
    fn make_before_praise(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let verb = self.skip_adverbs_before(mention.start)?;
        let end = mention.head.end;
        let is_judged = LISTS.praises.contains(text.before(mention.head.start))
            && !text.at(end - 1).starts_with("friend")
            && (text.follows_pause(end) || text.is_function_word(end));
        (is_judged && matches!(text.at(verb), "make" | "makes" | "made")).then_some(verb)
    }

    /// "Herself" in "she calls herself a poet", and not in "she found herself a lawyer".
    pub fn reflexive_before(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let previous = self.previous(index)?;
        let word = self.mentions[previous].start;
        let is_next = word + 1 == self.start_of_predicate(index) && !text.follows_pause(word + 1);
        let is_opinion = LISTS.opinions.contains(text.before(word));
        (is_next && is_opinion && text.at(word).contains("sel")).then_some(previous)
    }

    /// The cue of "my aunt" in "my mother and my aunt are pilots", where both have one gender.
    pub fn cue_of_couple(&self, second: usize) -> Option<Cue> {
        let text = self.text;
        let first = self.previous(second)?;
        let is_joined = text.joined(self.mentions[first].head.end) == "and"
            && self.mentions[first].head.end + 1 == self.whole_start(second);
        let is_first_of_all = text.opens_sentence(self.whole_start(first));
        let cue = self.mentions[second].cue?;
        let are_alike = self.mentions[first].cue?.form == cue.form;
        (is_joined && is_first_of_all && are_alike).then_some(cue)
    }

    /// The index of a verb such as "is" or "was elected" before the word `start`.
    pub fn copula_before(&self, start: usize) -> Option<usize> {
        let text = self.text;
        let verb = self.skip_adverbs_before(start)?;
        let word = text.at(verb);
        let is_possessive = word == "s"
            && self
                .mentions
                .iter()
                .any(|mention| mention.is_owner && mention.head.end == verb);
        let is_would_make =
            word == "make" && matches!(text.before(verb), "d" | "would" | "will" | "ll");
        if (LISTS.copulas.contains(word) && !is_possessive) || is_would_make {
            return Some(verb);
        }
        let helper = self.skip_adverbs_before(verb)?;
        let is_passive = LISTS.copulas.contains(text.at(helper)) || text.at(helper) == "and";
        (is_passive && LISTS.appointments.contains(word)).then_some(verb)
    }

    /// The last word before `start` that is no adverb, if no punctuation comes between.
    fn skip_adverbs_before(&self, start: usize) -> Option<usize> {
        let text = self.text;
        let mut before = (0..start)
            .rev()
            .take_while(|&index| !text.follows_pause(index + 1));
        before.find(|&index| {
            !text.is_adverb(index)
                && !LISTS.quantifiers.contains(text.at(index))
                && !matches!(text.at(index), "such" | "quite")
        })
    }

    /// The verb has come first in "is she a pilot?", and is left out in "and he a dancer".
    fn subject_without_copula(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let last_word = self.skip_adverbs_before(self.whole_start(index))?;
        let subject = self.subjects[last_word]?;
        if self.mentions[subject].head.end != last_word + 1 {
            return None;
        }
        let verb = self.skip_adverbs_before(self.whole_start(subject));
        let before = verb.map_or("", |verb| text.at(verb));
        let is_indefinite = matches!(text.at(self.mentions[index].start), "a" | "an");
        let is_question = LISTS.copulas.contains(before) && self.mentions[index].is_noun();
        (is_question || (before == "and" && is_indefinite)).then_some(subject)
    }

    /// "Aunt" in "my aunt found a job as a pilot", and "she" in "as a pilot, she travels".
    pub fn holder_of_role(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let start = self.whole_start(index);
        if text.before(start) != "as" || !mention.is_noun() {
            return None;
        }
        // The verb after "the men who work as pilots" is the men's, and starts no new clause.
        let is_in_relative_clause = start >= 2 && text.at(text.clause_start(start - 2)) == "who";
        if self.has_verb_after(index) && !is_in_relative_clause {
            return None;
        }
        let as_index = start - 1;
        if text.opens_sentence(as_index) {
            return self.next_subject(index);
        }
        // "As tall as a pilot" and "such as a pilot" name no role.
        let mut earlier = (as_index.saturating_sub(4)..as_index).map(|index| text.at(index));
        if earlier.any(|word| matches!(word, "as" | "such" | "same")) {
            return None;
        }
        // "She hired him as a cook", unlike "she works for him as a cook".
        let object = self.previous(index).filter(|&previous| {
            let before = text.before(self.whole_start(previous));
            self.mentions[previous].head.end == as_index && !LISTS.prepositions.contains(before)
        });
        let is_of_thing = matches!(text.before(as_index), "it" | "this" | "that");
        object.or(self.subjects[as_index]).filter(|_| !is_of_thing)
    }

    /// "I" in "I was promoted to sergeant" and in "I applied for the post of secretary".
    pub fn holder_of_post(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let link = mention
            .start
            .checked_sub(1)
            .filter(|_| mention.is_noun() && !text.is_determiner(mention.start))?;
        let is_post = match (text.before(link), text.before(mention.start)) {
            ("promoted", "to") => true,
            (noun, "of") => LISTS.posts.contains(noun),
            _ => false,
        };
        // In "she gave him the post of secretary", it is somebody else's.
        let subject = self.subjects[link].filter(|_| is_post)?;
        (self.previous(index) == Some(subject)).then_some(subject)
    }

    /// Whether the mention goes on from the predicate `last`, as in "a singer, poet and painter".
    pub fn continues_list(&self, last: usize, index: usize) -> bool {
        let text = self.text;
        let mention = &self.mentions[index];
        let mut between = self.mentions[last].head.end..mention.start;
        let is_definite =
            text.is_determiner(mention.start) && !matches!(text.at(mention.start), "a" | "an");
        // "A member of the board and a welcome guest" goes on too.
        let is_after_aside = text.at(between.start) == "of"
            && between.len() <= ASIDE_REACH
            && text.before(mention.start) == "and"
            && text.is_determiner(mention.start)
            && !between
                .clone()
                .any(|index| text.follows_pause(index) || text.is_helping_verb(index));
        mention.is_noun()
            && !LISTS.calls.contains(text.at(mention.start))
            && !is_definite
            && !text.opens_sentence(mention.start)
            && !self.has_verb_after(index)
            && (is_after_aside
                || between.all(|index| {
                    matches!(
                        text.at(index),
                        "and" | "or" | "but" | "then" | "later" | "rather" | "than"
                    ) || text.is_adverb(index)
                }))
    }
}
