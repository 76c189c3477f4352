//! Finds whom each clause is about. In "The pilot left, and she was tired", the words up to "and"
//! have the pilot as their subject, and the rest have "she". It knows no full verbs, and goes by
//! where clauses start.

use super::{Naming, mentions::Mention, text::Text};
use crate::gender::{
    english::LISTS,
    words::{Places, before_in_clause},
};

/// How many words may stand between a copula and the end of what it says.
const PREDICATE_REACH: usize = 4;

/// For each word, the index of the mention that is its subject. It is `None` under a subject that is
/// no person, and before a sentence's first subject.
pub(super) fn find(text: &Text, mentions: &[Mention]) -> Vec<Option<usize>> {
    let mut scan = Scan {
        text,
        mentions,
        subject: None,
        expects_subject: true,
        has_verb: false,
        interrupted: None,
    };
    (0..text.words.len())
        .map(|index| scan.read(index))
        .collect()
}

struct Scan<'a> {
    text: &'a Text<'a>,
    mentions: &'a [Mention],
    subject: Option<usize>,
    /// Whether a clause has just started.
    expects_subject: bool,
    /// Whether the subject's own verb has come.
    has_verb: bool,
    /// The subject before a relative clause, which may go on after it.
    interrupted: Option<Option<usize>>,
}

impl Scan<'_> {
    /// Takes in the word `index`, and returns its subject.
    fn read(&mut self, index: usize) -> Option<usize> {
        let text = self.text;
        let word = text.at(index);
        if text.opens_sentence(index) {
            self.subject = None;
            self.has_verb = false;
            self.interrupted = None;
        }
        self.expects_subject |= text.follows_pause(index);

        if self.opens_relative_clause(index) {
            self.interrupted.get_or_insert(self.subject);
            self.start(self.ending_at(index).filter(|_| word != "which"));
        } else if self.resumes_main_clause(index) {
            self.subject = self.interrupted.take().flatten();
            self.expects_subject = false;
            self.has_verb = true;
        } else if LISTS.clause_words.contains(word)
            && !(word == "that" && text.follows_pause(index))
        {
            self.expects_subject = true;
        } else if LISTS.subject_pronouns.contains(word) || self.is_subject_you(index) {
            self.start(self.starting_at(index));
        } else if self.expects_subject {
            self.read_opening(index);
        } else if let Some(mention) = self.starting_at(index)
            && self.has_own_verb(mention)
        {
            self.start(Some(mention));
        } else if self.is_verb_of_a_thing(index) {
            self.start(None);
        } else if self
            .ending_at(index)
            .is_some_and(|mention| self.subject == Some(mention))
        {
            self.has_verb = !text.is_preposition(index) && !LISTS.after_objects.contains(word);
        }
        self.subject
    }

    fn opens_relative_clause(&self, index: usize) -> bool {
        let text = self.text;
        match text.at(index) {
            "who" | "which" => true,
            "that" => !text.opens_sentence(index) && text.may_be_verb(index + 1),
            _ => false,
        }
    }

    /// As "was" does in "the bus, which the pilot drove, was late", and "and" often does.
    fn resumes_main_clause(&self, index: usize) -> bool {
        let text = self.text;
        let follows_break =
            text.follows_pause(index) || (text.before(index) == "and" && self.subject.is_none());
        self.interrupted.is_some()
            && follows_break
            && text.may_be_verb(index)
            && self.starting_at(index).is_none()
    }

    /// As in "have you been" and "weren't you".
    fn is_subject_you(&self, index: usize) -> bool {
        let text = self.text;
        let follows_verb =
            index > 0 && (text.is_helping_verb(index - 1) || text.before(index) == "t");
        text.at(index) == "you"
            && follows_verb
            && (self.subject.is_none() || text.is_helping_verb(index + 1))
    }

    fn start(&mut self, subject: Option<usize>) {
        self.subject = subject;
        self.expects_subject = false;
        self.has_verb = false;
    }

    /// Reads a word before which its clause has had no subject.
    fn read_opening(&mut self, index: usize) {
        let text = self.text;
        let word = text.at(index);
        if let Some(mention) = self.starting_at(index) {
            self.start((!self.mentions[mention].is_owner).then_some(mention));
        } else if LISTS.quantifiers.contains(word) || (word == "of" && !text.follows_pause(index)) {
            // "Both of my daughters" goes on.
        } else if text.is_determiner(index) || LISTS.other_pronouns.contains(word) {
            self.start(None);
        } else {
            // A question starts with its verb. Anywhere else, a verb keeps the earlier subject.
            let opens_question = text.is_helping_verb(index) && self.subject.is_none();
            let is_filler = text.opens_sentence(index) && LISTS.fillers.contains(word);
            self.expects_subject = opens_question || is_filler || text.is_adverb(index);
            self.has_verb = true;
        }
    }

    /// The mention whose phrase starts at the word `index`. Of "my aunt's pilot", it is the pilot.
    fn starting_at(&self, index: usize) -> Option<usize> {
        let mut found = self
            .mentions
            .partition_point(|mention| mention.start < index);
        if self.mentions.get(found)?.start != index {
            return None;
        }
        while self.mentions[found].is_owner
            && let Some(next) = self.mentions.get(found + 1)
            && next.start <= self.mentions[found].head.end
        {
            found += 1;
        }
        Some(found)
    }

    fn ending_at(&self, end: usize) -> Option<usize> {
        let found = self
            .mentions
            .binary_search_by_key(&end, |mention| mention.head.end);
        found.ok()
    }

    /// As "the pilot" has in "she thinks the pilot is late", and not in "a friend of the pilot is".
    fn has_own_verb(&self, mention: usize) -> bool {
        let text = self.text;
        let Mention {
            start,
            ref head,
            is_owner,
            naming,
            ..
        } = self.mentions[mention];
        let follows_preposition = LISTS.prepositions.contains(text.before(start));
        let is_finite = LISTS.finite_verbs.contains(text.joined(head.end));
        let is_in_subject = self.subject.is_some_and(|subject| {
            start < self.mentions[subject].head.end
                || (!self.has_verb && naming != Naming::Listener)
        });
        is_finite && !is_owner && !follows_preposition && !is_in_subject
    }

    /// As "is" is in "she thinks the film is good".
    fn is_verb_of_a_thing(&self, index: usize) -> bool {
        let text = self.text;
        self.has_verb
            && LISTS.finite_verbs.contains(text.at(index))
            && !text.is_helping_verb(index - 1)
            && !text.is_adverb(index - 1)
            && !text.is_clitic_s(index)
    }
}

/// Gives the words of an opening phrase the subject that follows it: "Born in Leeds, she ...".
pub(super) fn extend_to_openings(text: &Text, subjects: &mut [Option<usize>]) {
    for start in (0..subjects.len()).filter(|&index| text.opens_sentence(index)) {
        if subjects[start].is_some()
            || text.is_determiner(start)
            || LISTS.other_pronouns.contains(text.at(start))
        {
            continue;
        }
        let mut rest = (start + 1..subjects.len()).take_while(|&index| !text.opens_sentence(index));
        let main = rest.find(|&index| {
            subjects[index].is_some() || (text.follows_pause(index) && text.is_determiner(index))
        });
        if let Some(main) = main {
            let subject = subjects[main];
            subjects[start..main].fill(subject);
        }
    }
}

pub(super) fn follows_copula(text: &Text, index: usize) -> bool {
    let mut earlier = before_in_clause(&text.words, index);
    let verb =
        earlier.find(|&before| !text.is_adverb(before) && !LISTS.degrees.contains(text.at(before)));
    verb.is_some_and(|verb| {
        let word = text.at(verb);
        (LISTS.copulas.contains(word) && word != "s") || LISTS.linking_verbs.contains(word)
    })
}

/// Whether the word `index` says what its `subject` is or does. Such a word opens a sentence, or
/// follows the subject, a copula or "and", with at most a few adjectives and the like between.
pub(super) fn is_predicate(
    text: &Text,
    mentions: &[Mention],
    subject: Option<usize>,
    index: usize,
) -> bool {
    let Some(subject) = subject else { return false };
    let mut full_words = 0;
    for before in (0..index).rev() {
        let word = text.at(before);
        let is_linking =
            LISTS.copulas.contains(word) || LISTS.linking_verbs.contains(word) || word == "as";
        if is_linking || text.opens_sentence(before + 1) {
            return true;
        }
        if mentions[subject].head.end == before + 1
            || matches!(word, "and" | "but" | "who")
            || text.follows_pause(before + 1)
        {
            return full_words == 0;
        }
        if text.is_preposition(before)
            || LISTS.clause_words.contains(word)
            || full_words == PREDICATE_REACH
        {
            return false;
        }
        full_words += usize::from(!text.is_adverb(before) && !text.is_helping_verb(before));
    }
    true
}
