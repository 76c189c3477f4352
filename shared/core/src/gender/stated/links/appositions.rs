//! Finds the nouns that name somebody a second time, with no verb between: "my *mother*, a *doctor*,
//! was busy", and "are *you* ready, my *friend*?"

use super::Links;
use crate::gender::{english::LISTS, stated::Naming, words::Places};

impl Links<'_> {
    /// "Courier" in "A courier came. The poor man was wet", if the text has had nobody else.
    pub fn person_pointed_at(&self, index: usize) -> Option<usize> {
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

    /// "Mother" in "my mother, a doctor, was busy", and "colleague" in "my colleague Mr Roy" and in
    /// "a colleague called Sarah".
    pub fn first_half_of_apposition(&self, index: usize) -> Option<usize> {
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
    pub fn has_second_trade(&self, index: usize) -> bool {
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
    pub fn subject_after_opening(&self, index: usize) -> Option<usize> {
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
    pub fn addressee(&self, index: usize) -> Option<usize> {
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

    /// Whether the mention is in a sentence's main clause, after its subject.
    fn has_verb_before(&self, index: usize) -> bool {
        let start = self.mentions[index].start;
        let subject = self.subjects[start].filter(|&subject| subject != index);
        subject.is_some_and(|subject| self.text.opens_sentence(self.whole_start(subject)))
    }
}
