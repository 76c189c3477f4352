//! Gives the gender of each "he", "her" and the like to the people whom grammar lets it mean.
//!
//! If the pronoun can mean only one person, their gender is stated: "The doctor packed her bag".
//! Otherwise it is only possible, for each of them: "The baker paid the tailor because she was
//! glad". It is also only possible where the pronoun often means somebody whom the text does not
//! name: "The nurse took his blood pressure".

use super::{
    Naming, OpenPronoun,
    identities::Identities,
    mentions::{Cue, Mention},
    text::Text,
    weighing::is_doubted,
};
use crate::gender::{
    english::{FIRST_NAMES, LISTS},
    words::Places,
};

/// How many mentions back a pronoun's person may be.
const REACH: usize = 16;
/// How many words after a possessive are searched for what it owns.
const OWNED_REACH: usize = 3;

/// Returns the pronouns that stay open. `subjects` has each word's subject.
pub(super) fn resolve(
    text: &Text,
    mentions: &[Mention],
    subjects: &[Option<usize>],
    identities: &mut Identities,
) -> Vec<OpenPronoun> {
    let mut open = Vec::new();
    let pronouns = Pronouns {
        text,
        mentions,
        subjects,
    };
    for (index, mention) in mentions.iter().enumerate() {
        match (mention.naming, mention.cue) {
            (Naming::Pronoun, Some(cue)) => {
                open.extend(pronouns.resolve_gendered(index, cue, identities))
            }
            (Naming::They, _) => pronouns.resolve_they(index, identities),
            _ => {}
        }
    }
    open
}

/// Each `pronoun` below is the index of a mention.
struct Pronouns<'a> {
    text: &'a Text<'a>,
    mentions: &'a [Mention],
    subjects: &'a [Option<usize>],
}

impl Pronouns<'_> {
    fn resolve_gendered(
        &self,
        pronoun: usize,
        cue: Cue,
        identities: &mut Identities,
    ) -> Option<OpenPronoun> {
        let mut candidates = self.candidates(pronoun, identities);
        candidates.retain(|&candidate| {
            !self.mentions[candidate].is_plural
                && identities.stated(candidate) != Some(cue.form.other())
        });
        if let Some(subject) = self.bound_subject(pronoun, identities)
            && candidates
                .iter()
                .any(|&candidate| identities.are_one(candidate, subject))
        {
            identities.join(subject, pronoun);
            return None;
        }
        if let Some(subject) = self.owning_subject(pronoun, &candidates, identities) {
            candidates = vec![subject];
        }
        if let [only] = candidates[..]
            && (identities.stated(only).is_some()
                || (identities.suggested(only) != Some(cue.form.other())
                    && self.is_reliable(pronoun, only, cue)))
        {
            // Where the learned reader disagrees, neither decides, and a translator's choice stands.
            if identities.stated(only).is_none()
                && is_doubted(self.text, &self.mentions[only], cue.form)
            {
                identities.dispute(only, cue);
            } else {
                identities.join(only, pronoun);
            }
            return None;
        }
        for &candidate in &candidates {
            identities.suggest(candidate, cue);
        }
        (candidates.len() > 1).then_some(OpenPronoun {
            person: pronoun,
            form: cue.form,
            candidates,
            preferred: None,
        })
    }

    /// A possessive means its own subject if nobody else is named between the two, and the others
    /// are only nouns of open gender: "The buyer left, and our agent lost her fee".
    fn owning_subject(
        &self,
        pronoun: usize,
        candidates: &[usize],
        identities: &Identities,
    ) -> Option<usize> {
        let subject = self.subjects[self.mentions[pronoun].start]
            .filter(|_| self.mentions[pronoun].is_owner)?;
        let is_other = |&&candidate: &&usize| !identities.are_one(candidate, subject);
        let is_no_rival = |&other: &usize| {
            let mention = &self.mentions[other];
            let is_aside = self.text.is_preposition(mention.start.saturating_sub(1))
                && mention.naming == Naming::Name
                && mention.hint.is_none();
            is_aside
                || (other < subject
                    && mention.naming == Naming::Noun
                    && identities.stated(other).is_none()
                    && identities.suggested(other).is_none())
        };
        let is_candidate = candidates
            .iter()
            .any(|&candidate| identities.are_one(candidate, subject));
        (is_candidate && candidates.iter().filter(is_other).all(is_no_rival)).then_some(subject)
    }

    /// "They" is one person if the text has had nothing plural, and just one person of open gender.
    fn resolve_they(&self, pronoun: usize, identities: &mut Identities) {
        let candidates = self.candidates(pronoun, identities);
        let is_plural = |&candidate: &usize| self.mentions[candidate].is_plural;
        let groups: Vec<usize> = candidates.iter().copied().filter(is_plural).collect();
        let has_plural_thing = self.has_plural_thing_before(pronoun);
        if let [only] = groups[..] {
            // Things may be meant, unless the pronoun is the subject of a noun for people.
            if !has_plural_thing || self.mentions[pronoun].is_owner {
                identities.join(only, pronoun);
            }
        } else if let [only] = candidates[..]
            && !has_plural_thing
            && self.text.before(self.mentions[pronoun].start) != "of"
            && identities.stated(only).is_none()
            && self.is_surely_a_person(only)
        {
            identities.call_they(only);
            identities.join(only, pronoun);
        }
    }

    /// A name that the lists lack may be a firm's.
    fn is_surely_a_person(&self, mention: usize) -> bool {
        let mention = &self.mentions[mention];
        let word = self.text.at(mention.head.start);
        mention.naming != Naming::Name
            || FIRST_NAMES.contains_key(word)
            || LISTS.titles.contains(word)
    }

    /// A word in -s counts as a plural unless it follows a person, as a verb would.
    fn has_plural_thing_before(&self, pronoun: usize) -> bool {
        let text = self.text;
        let earlier = &self.mentions[pronoun.saturating_sub(REACH)..pronoun];
        let from = if pronoun > REACH { earlier[0].start } else { 0 };
        (from..self.mentions[pronoun].start).any(|index| {
            let word = text.at(index);
            let is_near_person = earlier.iter().any(|mention| {
                mention.head.contains(&index) || (mention.head.end == index && !mention.is_owner)
            });
            let has_ending = word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us");
            LISTS.collectives.contains(word)
                || LISTS.is_group(word)
                || (has_ending && !is_near_person && !text.is_function_word(index))
        })
    }

    /// The latest mention of each other person whom grammar lets the pronoun mean.
    fn candidates(&self, pronoun: usize, identities: &Identities) -> Vec<usize> {
        let mut near: Vec<usize> = (pronoun.saturating_sub(REACH)..pronoun).rev().collect();
        if let Some(subject) = self.subject_ahead(pronoun) {
            // A subject pronoun may also mean the main clause's object.
            let may_mean_object = !self.mentions[pronoun].is_owner;
            let clause = self.text.clause_start(self.mentions[subject].start);
            let is_in_clause =
                |&other: &usize| self.text.clause_start(self.mentions[other].start) == clause;
            let is_definite_noun = |&other: &usize| {
                self.mentions[other].is_noun() && self.text.at(self.mentions[other].start) == "the"
            };
            let objects = (subject + 1..self.mentions.len())
                .take_while(is_in_clause)
                .filter(is_definite_noun);
            near.push(subject);
            near.extend(objects.filter(|_| may_mean_object));
        }
        let ruled_out = self.subject_of_object(pronoun);

        let mut candidates: Vec<usize> = Vec::new();
        for index in near {
            let first = &self.mentions[identities.first(index)];
            let is_voice = matches!(first.naming, Naming::Speaker | Naming::Listener);
            let is_taken = |other: usize| identities.are_one(other, index);
            let is_excluded = is_voice || is_taken(pronoun) || ruled_out.is_some_and(is_taken);
            if !is_excluded && !candidates.iter().copied().any(is_taken) {
                candidates.push(index);
            }
        }
        candidates
    }

    /// A pronoun can mean a later noun only from an opening clause or phrase: "When she left, the
    /// nurse locked up".
    fn subject_ahead(&self, pronoun: usize) -> Option<usize> {
        let text = self.text;
        let index = self.mentions[pronoun].start;
        let opening = (0..=index).rfind(|&index| text.follows_pause(index))?;
        let word = text.at(opening);
        let is_dependent = LISTS.subordinators.contains(word)
            || text.is_preposition(opening)
            || word.ends_with("ing")
            || word.ends_with("ed");
        let main = (index + 1..).find(|&index| text.follows_pause(index))?;
        if !is_dependent || !text.opens_sentence(opening) || text.opens_sentence(main) {
            return None;
        }
        self.subjects[main]
            .filter(|&subject| subject > pronoun && self.mentions[subject].is_noun_or_name())
    }

    fn is_object(&self, pronoun: usize) -> bool {
        let mention = &self.mentions[pronoun];
        !mention.is_owner && matches!(self.text.at(mention.start), "him" | "her" | "them")
    }

    /// The person whom an object cannot mean. "The nurse called her" is about two people, but in
    /// "the nurse asked the porter to call her", the infinitive has the porter as its subject.
    fn subject_of_object(&self, pronoun: usize) -> Option<usize> {
        if !self.is_object(pronoun) {
            return None;
        }
        self.nearest_subject(pronoun)
    }

    /// The subject of the verb that the pronoun belongs to. It is `None` where somebody named in
    /// between may be that subject: "The driver watched the host wrap herself in a towel".
    fn nearest_subject(&self, pronoun: usize) -> Option<usize> {
        let text = self.text;
        let index = self.mentions[pronoun].start;
        let subject = self.subjects[index];
        if let Some(object) = self.subject_of_infinitive(pronoun) {
            let is_promise = text
                .before(self.mentions[object].start)
                .starts_with("promis");
            return if is_promise { subject } else { Some(object) };
        }
        let may_have_verb = |between: &Mention| {
            let next = between.head.end;
            between.is_noun_or_name()
                && !between.is_owner
                && next < index
                && !text.is_preposition(next)
                && !text.follows_pause(next)
        };
        subject.filter(|&subject| {
            subject > pronoun
                || !self.mentions[subject + 1..pronoun.max(subject + 1)]
                    .iter()
                    .any(may_have_verb)
        })
    }

    fn subject_of_infinitive(&self, pronoun: usize) -> Option<usize> {
        let clause = self.text.clause_start(self.mentions[pronoun].start);
        let in_clause = (0..pronoun)
            .rev()
            .take_while(|&index| self.mentions[index].start >= clause);
        in_clause.into_iter().find(|&index| {
            let end = self.mentions[index].head.end;
            let end = end + usize::from(self.text.joined(end) == "not");
            self.text.joined(end) == "to" && !self.text.is_determiner(end + 1)
        })
    }

    /// The subject that "herself" or "her own" must mean.
    fn bound_subject(&self, pronoun: usize, identities: &Identities) -> Option<usize> {
        let index = self.mentions[pronoun].start;
        let is_reflexive = self.text.at(index).ends_with("self");
        if !is_reflexive && self.text.joined(index + 1) != "own" {
            return None;
        }
        // In "met the mayor herself", it stresses the word before it.
        let stressed = pronoun
            .checked_sub(1)
            .filter(|&before| is_reflexive && self.mentions[before].head.end == index);
        let subject = stressed.or(self.nearest_subject(pronoun))?;
        (!identities.are_one(subject, pronoun)).then_some(subject)
    }

    /// Whether a pronoun that can mean only `candidate`, of the people named, surely does.
    fn is_reliable(&self, pronoun: usize, candidate: usize, cue: Cue) -> bool {
        let text = self.text;
        let index = cue.index;
        let is_named_later = self.mentions[pronoun + 1..]
            .iter()
            .take(REACH)
            .any(|later| {
                let is_titled = later.naming == Naming::GenderedNoun && later.head.len() > 1;
                is_titled && later.cue.is_some_and(|later| later.form == cue.form)
            });
        if is_named_later || self.mentions[candidate].is_owner && self.is_object(pronoun) {
            return false;
        }
        if self.is_aside(candidate, pronoun) || self.has_object_of_same_gender(candidate, cue) {
            return false;
        }
        let subject = self.subjects[index];
        if self.is_object(pronoun) {
            // "The nurse came and helped him" has the nurse ruled out already.
            return subject.is_some()
                || self.mentions[candidate].head.end <= text.clause_start(index);
        }
        if self.mentions[pronoun].is_owner {
            let mut owned = (index + 1..=index + OWNED_REACH).map(|index| text.joined(index));
            let is_served = LISTS.services.contains(text.before(index))
                || owned.any(|word| LISTS.served_things.contains(word));
            return !is_served
                || subject.is_none_or(|subject| self.mentions[subject].naming == Naming::Speaker)
                    && candidate < pronoun;
        }
        true
    }

    /// Whether the sentence's opening names the candidate only in passing ("Thanks to a lawyer, she
    /// is free"), or has the pronoun before somebody new ("After his death, a dealer came").
    fn is_aside(&self, candidate: usize, pronoun: usize) -> bool {
        let text = self.text;
        let start = self.mentions[candidate].start;
        if candidate > pronoun {
            return matches!(text.at(start), "a" | "an");
        }
        let is_in_opening = self.subjects[start].is_none()
            && text.sentence(start) == text.sentence(self.mentions[pronoun].start);
        let follows_verb =
            (text.clause_start(start)..start).any(|index| text.is_helping_verb(index));
        let ends_opening = text.follows_pause(self.mentions[candidate].head.end);
        is_in_opening
            && ends_opening
            && !follows_verb
            && LISTS.prepositions.contains(text.before(start))
            && text.before(start) != "as"
    }

    /// In "the optician mended his glasses and asked him", "him" is somebody else, so "his" may be.
    fn has_object_of_same_gender(&self, candidate: usize, cue: Cue) -> bool {
        (0..self.mentions.len())
            .skip(candidate)
            .take(REACH)
            .any(|other| {
                let has_gender = self.mentions[other]
                    .cue
                    .is_some_and(|own| own.form == cue.form);
                has_gender && self.subject_of_object(other) == Some(candidate)
            })
    }
}
