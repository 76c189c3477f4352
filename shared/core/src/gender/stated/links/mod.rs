//! Joins the mentions that grammar makes one person: the two sides of "is" ("my *niece* is a
//! *surgeon*"), somebody and their role ("*she* works as a *pilot*"), and an apposition, which names
//! one person twice in a row ("my *mother*, a *doctor*, was busy").

mod appositions;
mod predicates;

use super::{
    Naming,
    identities::Identities,
    mentions::{Cue, Mention},
    nouns::phrase_start,
    text::Text,
};
use crate::{
    Form,
    gender::{english::LISTS, words::Places},
};

/// How many words after an opening "As a pilot" are searched for the subject.
const SUBJECT_REACH: usize = 12;

/// `subjects` has each word's subject.
pub(super) fn join(
    text: &Text,
    mentions: &[Mention],
    subjects: &[Option<usize>],
    identities: &mut Identities,
) {
    let links = Links {
        text,
        mentions,
        subjects,
    };
    // The mention before this one, if that one says what somebody is.
    let mut last_predicate = None;
    for (index, mention) in mentions.iter().enumerate() {
        // "She is the doctor's daughter" says nothing about the doctor.
        if mention.is_owner {
            continue;
        }
        if !mention.is_noun_or_name() {
            last_predicate = None;
            continue;
        }
        let described = links
            .subject_of_predicate(index)
            .or_else(|| links.holder_of_role(index))
            .or_else(|| links.holder_of_post(index))
            .or_else(|| links.reflexive_before(index))
            .or_else(|| last_predicate.filter(|&last| links.continues_list(last, index)))
            .or_else(|| {
                index
                    .checked_sub(1)
                    .filter(|&first| links.has_second_trade(first))
            });
        last_predicate = described.and(Some(index));
        let same = described
            .or_else(|| links.addressee(index))
            .or_else(|| links.first_half_of_apposition(index))
            .or_else(|| links.subject_after_opening(index))
            .or_else(|| links.person_pointed_at(index));
        let Some(same) = same else {
            continue;
        };
        if links.agree_in_number(same, index) {
            identities.join(same, index);
        } else if let Some(cue) = links.cue_of_couple(same).filter(|_| mention.is_plural) {
            identities.state(index, cue);
        }
    }

    // "The judge is female."
    for (index, &subject) in subjects.iter().enumerate() {
        if let Some(subject) = subject
            && matches!(text.at(index), "male" | "female" | "pregnant")
            && (text.follows_pause(index + 1) || text.is_function_word(index + 1))
            && links.copula_before(index).is_some()
            && let Some(form) = LISTS.gender_adjectives.gender_of(text.at(index))
        {
            identities.state(subject, Cue { index, form });
        }
    }
}

/// In "she is one of our best surgeons", a translation may well make all the surgeons women.
pub(super) fn suggest_for_peers(
    text: &Text,
    mentions: &[Mention],
    subjects: &[Option<usize>],
    identities: &mut Identities,
) {
    for (index, mention) in mentions.iter().enumerate() {
        let is_of_peers = mention.is_plural
            && mention.naming == Naming::Noun
            && text.before(mention.start) == "of"
            && text.before(mention.start - 1) == "one";
        if is_of_peers
            && let Some(subject) = subjects[mention.start]
            && let Some(cue) = identities.cue(subject)
            && cue.form == Form::Feminine
        {
            identities.suggest(index, cue);
        }
    }
}

/// Each method takes the index of a mention, and most give that of the same person's other one.
struct Links<'a> {
    text: &'a Text<'a>,
    mentions: &'a [Mention],
    subjects: &'a [Option<usize>],
}

impl Links<'_> {
    /// The subject that follows the first comma after the mention.
    fn next_subject(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let end = self.mentions[index].head.end;
        let mut later = (end..end + SUBJECT_REACH).take_while(|&index| !text.opens_sentence(index));
        let start = later.find(|&index| {
            text.follows_pause(index) || LISTS.subject_pronouns.contains(text.at(index))
        })?;
        self.subjects[start].filter(|&subject| subject != index)
    }

    fn has_verb_after(&self, index: usize) -> bool {
        let end = self.mentions[index].head.end;
        let end = end + usize::from(LISTS.adverbs.contains(self.text.joined(end)));
        !self.text.follows_pause(end)
            && self.text.may_be_verb(end)
            && !self.text.is_preposition(end)
            && self.text.at(end) != "as"
    }

    /// The first word of its phrase with any owners: "my" in "my aunt's pilot".
    fn whole_start(&self, index: usize) -> usize {
        let mut first = index;
        while first > 0 && self.is_owned(first) {
            first -= 1;
        }
        // An owner that is no person has no mention: "the club's best archer".
        let start = self.mentions[first].start;
        if start > 0 && self.text.is_clitic_s(start) && !self.text.is_function_word(start - 1) {
            return phrase_start(self.text, start - 1, 0);
        }
        start
    }

    fn is_owned(&self, index: usize) -> bool {
        let before = &self.mentions[index - 1];
        before.is_owner && before.head.end >= self.mentions[index].start
    }

    /// The last mention before this one that is no possessive.
    fn previous(&self, index: usize) -> Option<usize> {
        (0..index).rfind(|&previous| !self.mentions[previous].is_owner)
    }

    /// "You" and "they" can be one person or several.
    fn agree_in_number(&self, left: usize, right: usize) -> bool {
        let [left, right] = [&self.mentions[left], &self.mentions[right]];
        left.is_plural == right.is_plural || matches!(left.naming, Naming::Listener | Naming::They)
    }
}
