//! Joins the mentions that grammar makes one person: the two sides of "is" ("my *niece* is a
//! *surgeon*"), somebody and their role ("*she* works as a *pilot*"), and an apposition, which names
//! one person twice in a row ("my *mother*, a *doctor*, was busy").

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
/// How many words may stand between two nouns that say what somebody is.
const ASIDE_REACH: usize = 5;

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
    /// "Niece" in "my niece is a surgeon", in "is my niece a surgeon?" and in "my niece was elected
    /// mayor".
    fn subject_of_predicate(&self, index: usize) -> Option<usize> {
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
    fn reflexive_before(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let previous = self.previous(index)?;
        let word = self.mentions[previous].start;
        let is_next = word + 1 == self.start_of_predicate(index) && !text.follows_pause(word + 1);
        let is_opinion = LISTS.opinions.contains(text.before(word));
        (is_next && is_opinion && text.at(word).contains("sel")).then_some(previous)
    }

    /// "Courier" in "A courier came. The poor man was wet", if the text has had nobody else.
    fn person_pointed_at(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let points_back = matches!(text.before(mention.head.start), "poor" | "that" | "both")
            && matches!(
                text.at(mention.head.start),
                "man" | "woman" | "men" | "women"
            )
            && !matches!(text.at(mention.start), "a" | "an");
        let mut others = (0..index).filter(|&other| {
            !matches!(
                self.mentions[other].naming,
                Naming::Speaker | Naming::Listener
            )
        });
        let only = others.next().filter(|_| others.next().is_none())?;
        let is_earlier = text.sentence(self.mentions[only].start) < text.sentence(mention.start);
        (points_back && is_earlier && self.mentions[only].is_noun()).then_some(only)
    }

    /// The cue of "my aunt" in "my mother and my aunt are pilots", where both have one gender.
    fn cue_of_couple(&self, second: usize) -> Option<Cue> {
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
    fn copula_before(&self, start: usize) -> Option<usize> {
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
    fn holder_of_role(&self, index: usize) -> Option<usize> {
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
    fn holder_of_post(&self, index: usize) -> Option<usize> {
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
    fn continues_list(&self, last: usize, index: usize) -> bool {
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

    /// "Mother" in "my mother, a doctor, was busy", and "colleague" in "my colleague Mr Roy" and in
    /// "a colleague called Sarah".
    fn first_half_of_apposition(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let previous = self.previous(index)?;
        let [first, second] = [&self.mentions[previous], &self.mentions[index]];
        // An adverb may open an apposition: "my aunt, once a pilot, is here".
        let start = self.whole_start(index);
        let start = start - usize::from(matches!(text.before(start), "ever" | "once" | "now"));
        if !first.is_noun_or_name() || text.opens_sentence(start) {
            return None;
        }
        let is_named = second.naming == Naming::Name || text.has_inner_capital(second.head.start);
        if !text.follows_pause(start) {
            // After "the", "called" is more likely the verb: "the doctor called Sarah".
            let is_called = matches!(text.at(first.start), "a" | "an")
                && matches!(text.at(first.head.end), "called" | "named");
            let is_next = first.head.end + usize::from(is_called) == second.head.start;
            // "My aunt the dentist is here."
            let is_epithet = text.opens_sentence(first.start)
                && first.naming == Naming::GenderedNoun
                && first.head.end == start
                && text.at(start) == "the";
            return (is_epithet || (is_next && is_named && first.is_noun())).then_some(previous);
        }
        (first.head.end == start && self.is_set_off(previous, index)).then_some(previous)
    }

    /// Whether a comma between two mentions opens an apposition, and neither a list nor the next
    /// clause, as it does in "when I phoned my mother, the doctor was busy".
    fn is_set_off(&self, previous: usize, index: usize) -> bool {
        let text = self.text;
        let [first, second] = [&self.mentions[previous], &self.mentions[index]];
        let end = second.head.end;
        // "A man" after a comma describes somebody, whatever follows it but a verb.
        let is_description = text.at(second.start) == "a"
            && matches!(text.at(second.head.start), "man" | "woman")
            && text.is_function_word(end)
            && !text.is_helping_verb(end)
            && self.has_verb_before(previous);
        let is_closed = text.follows_pause(end)
            || is_description
            || LISTS.apposition_links.contains(text.at(end))
            || self.has_second_trade(index);
        let goes_on_as_list = self.mentions.get(index + 1).is_some_and(|next| {
            let gap = next.start.saturating_sub(end);
            let is_next = gap == 0 || (gap == 1 && matches!(text.at(end), "and" | "or"));
            is_next
                && !self.has_second_trade(index)
                && next.is_noun_or_name()
                && !text.opens_sentence(end)
                && !self.has_verb_after(index + 1)
        });
        // "Thanks to the pilot, Sarah, ..." is an apposition, but two plain nouns are rather a list.
        let are_alike =
            first.naming == second.naming && text.at(first.start) == text.at(second.start);
        let are_names = first.naming == Naming::Name && second.naming == Naming::Name;
        let is_call = second.head.len() == 1 && LISTS.calls.contains(text.at(second.start));
        is_closed && !is_call && !goes_on_as_list && !are_alike && !are_names
    }

    /// As "a doctor" has in "my mother, a doctor and writer, lives here".
    fn has_second_trade(&self, index: usize) -> bool {
        let text = self.text;
        let first = &self.mentions[index];
        self.mentions.get(index + 1).is_some_and(|second| {
            matches!(text.at(first.start), "a" | "an")
                && text.joined(first.head.end) == "and"
                && second.head.start == first.head.end + 1
                && second.naming == Naming::Noun
                && !second.is_plural
        })
    }

    /// "She" in "A keen cyclist, she rides to work" and in "While still a student, she married".
    fn subject_after_opening(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let end = mention.head.end;
        let opening = (0..=mention.start).rfind(|&index| text.opens_sentence(index))?;
        let leads_in = |index| {
            text.is_adverb(index)
                || matches!(
                    text.at(index),
                    "being" | "while" | "once" | "although" | "though" | "long"
                )
        };
        let is_role =
            text.before(mention.start) == "as" && self.subjects[mention.start - 1].is_none();
        let is_first =
            (opening..mention.start).all(leads_in) && matches!(text.at(mention.start), "a" | "an");
        let has_no_verb = text.follows_pause(end)
            || text.is_preposition(end)
            || matches!(text.at(end), "and" | "born");
        let subject = self
            .next_subject(index)
            .filter(|_| mention.is_noun() && (is_first || is_role) && has_no_verb)?;
        let first_pause = (end..).find(|&index| text.follows_pause(index))?;
        let has_own_verb = (end..first_pause).any(|index| text.is_helping_verb(index));
        let is_next = self.whole_start(subject) == first_pause && self.has_verb_after(subject);
        (is_next && !has_own_verb).then_some(subject)
    }

    /// "You" in "are you ready, my friend?" and in "dear colleague, you are late".
    fn addressee(&self, index: usize) -> Option<usize> {
        let text = self.text;
        let mention = &self.mentions[index];
        let is_set_off = text.follows_pause(mention.start) && text.follows_pause(mention.head.end);
        let is_at_edge = text.opens_sentence(mention.start)
            || text.opens_sentence(mention.head.end)
            || LISTS.fillers.contains(text.at(mention.start - 1));
        let is_bare = mention.start == mention.head.start;
        let is_called = is_bare || matches!(text.at(mention.start), "my" | "dear");
        let is_title = is_bare && mention.naming == Naming::GenderedNoun;
        if !(is_set_off && is_called && mention.is_noun() && (is_at_edge || is_title)) {
            return None;
        }
        let sentence = text.sentence(mention.start);
        self.mentions.iter().position(|other| {
            other.naming == Naming::Listener && text.sentence(other.start) == sentence
        })
    }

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

    /// Whether the mention is in a sentence's main clause, after its subject.
    fn has_verb_before(&self, index: usize) -> bool {
        let start = self.mentions[index].start;
        let subject = self.subjects[start].filter(|&subject| subject != index);
        subject.is_some_and(|subject| self.text.opens_sentence(self.whole_start(subject)))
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
