//! Tells whether some words are a noun for a person that fits any gender, such as "pilot" but not
//! "aunt". A noun is *listed* if the English `nouns.tsv` has it. Other nouns are known by their
//! endings: a *sure* ending such as "-ologist" is enough, and a *weak* one such as "-er" counts only
//! where the sentence shows that a person is meant.

use std::ops::Range;

use super::text::Text;
use crate::gender::{
    english::{LISTS, NOUNS},
    words::Places,
};

/// The most words that a listed noun may have.
const MAX_NOUN_WORDS: usize = 3;
/// How many words before its noun a determiner may stand.
const DETERMINER_REACH: usize = 5;
/// How many words after a subject its "his" or "herself" may stand.
const PRONOUN_REACH: usize = 4;

pub(super) struct Noun {
    /// "Bus driver" in "the old bus driver".
    pub head: Range<usize>,
    pub is_plural: bool,
}

/// The noun that starts at the word `first`, if one does. Its phrase starts at `limit` or later.
pub(super) fn at(text: &Text, first: usize, limit: usize) -> Option<Noun> {
    let start = phrase_start(text, first, limit);
    let noun = listed_at(text, first).or_else(|| unlisted_at(text, first, start))?;
    let last = noun.head.end - 1;
    let is_machine =
        LISTS.machines.contains(text.at(last).trim_end_matches('s')) && noun.head.len() == 1;
    if (is_machine || LISTS.before_machines.contains(text.before(last)))
        && !acts_as_person(text, last, start)
    {
        return None;
    }
    let may_precede_verb = text.at(start) == "the"
        && LISTS.causatives.contains(text.before(start))
        && listed_at(text, noun.head.end).is_none();
    ((may_precede_verb || !modifies_next_word(text, &noun)) && is_used_as_noun(text, &noun, start))
        .then_some(noun)
}

/// As "server" may, and "manager" in "file manager".
pub(super) fn may_be_machine(text: &Text, index: usize) -> bool {
    LISTS
        .machines
        .contains(text.at(index).trim_end_matches('s'))
        || LISTS.before_machines.contains(text.before(index))
}

/// The first word of the phrase whose noun starts at `first`: its determiner, or else the first of
/// the adjectives before it.
pub(super) fn phrase_start(text: &Text, first: usize, limit: usize) -> usize {
    if let Some(article) = article_before_listed_adjectives(text, first, limit) {
        return article;
    }
    let mut start = first;
    let mut has_met_verb = false;
    for index in (limit..first).rev().take(DETERMINER_REACH) {
        if text.follows_pause(index + 1) {
            break;
        }
        if text.is_determiner(index) {
            return index;
        }
        let is_in_compound = text.words[index + 1].hyphenated || text.words[index].hyphenated;
        let is_degree = LISTS.degrees.contains(text.at(index));
        if text.is_function_word(index) && !is_in_compound && !is_degree {
            break;
        }
        // Only after a determiner is a word such as "retired" surely an adjective.
        has_met_verb |= text.may_be_verb(index) || text.at(index).ends_with("ing");
        if !has_met_verb {
            start = index;
        }
    }
    start
}

/// "An" in "she is an experienced and respected surgeon". Only after a copula is such a list surely
/// one of adjectives.
fn article_before_listed_adjectives(text: &Text, first: usize, limit: usize) -> Option<usize> {
    let mut before = (limit..first).rev().take(DETERMINER_REACH + 1);
    let may_be_in_list = |index: usize| {
        !text.opens_sentence(index + 1)
            && (matches!(text.at(index), "and" | "but" | "yet")
                || !text.is_function_word(index)
                || LISTS.degrees.contains(text.at(index)))
    };
    let article = before.find(|&index| !may_be_in_list(index))?;
    let ends_in_adjective = !text.follows_pause(first) && text.before(first) != "and";
    let is_predicate = text.is_determiner(article) && LISTS.copulas.contains(text.before(article));
    (is_predicate && ends_in_adjective).then_some(article)
}

/// The longest listed noun that starts at the word `first`.
fn listed_at(text: &Text, first: usize) -> Option<Noun> {
    let mut spelling = String::new();
    let mut longest = None;
    for index in (first..text.words.len()).take(MAX_NOUN_WORDS) {
        if index > first {
            if text.follows_pause(index) {
                break;
            }
            spelling.push(' ');
        }
        spelling += text.at(index);
        if let Some(listed) = NOUNS.spelling_of(&spelling) {
            let head = first..index + 1;
            let is_plural = !NOUNS.singular.contains(&listed);
            longest = Some(Noun { head, is_plural });
        }
    }
    longest
}

/// `start` is the first word of its phrase.
fn unlisted_at(text: &Text, index: usize, start: usize) -> Option<Noun> {
    let word = text.at(index);
    let singular = word.strip_suffix('s').unwrap_or(word);
    if text.is_function_word(index) || LISTS.things.contains(singular) {
        return None;
    }
    let has_weak_ending = LISTS.weak_person_endings.has_ending_of(singular);
    let is_person = LISTS.sure_person_endings.has_ending_of(singular)
        || (has_weak_ending && text.is_determiner(start) && acts_as_person(text, index, start));
    is_person.then(|| Noun {
        head: index..index + 1,
        is_plural: singular != word,
    })
}

/// As in "a farrier who", "works as a farrier", "she is a farrier" and "the farrier lost her hat".
fn acts_as_person(text: &Text, index: usize, start: usize) -> bool {
    let next = index + 1;
    if text.at(next) == "who" {
        return true;
    }
    let ends_phrase = text.follows_pause(next) || text.is_function_word(next);
    if ends_phrase && start >= 2 && matches!(text.at(start), "a" | "an") {
        let subject = text.at(start - 2);
        let is_personal = matches!(subject, "i" | "you") || LISTS.is_of_person(subject);
        let is_job = text.before(start) == "as" && subject.starts_with("work");
        return is_job || (is_personal && LISTS.copulas.contains(text.before(start)));
    }
    let is_subject = text.clause_start(start) + 1 >= start && text.may_be_verb(next);
    let mut following = (next..next + PRONOUN_REACH).map(|index| text.joined(index));
    let has_nobody_before = !(0..start).any(|index| LISTS.is_of_person(text.at(index)));
    is_subject
        && has_nobody_before
        && following.any(|word| matches!(word, "his" | "her" | "himself" | "herself"))
}

/// As in "a student nurse", "the Italian restaurant" and "a doctor-patient talk".
fn modifies_next_word(text: &Text, noun: &Noun) -> bool {
    let next = noun.head.end;
    if noun.is_plural || text.follows_pause(next) {
        return false;
    }
    if text.words[next].hyphenated {
        return !text.is_function_word(next);
    }
    let is_placeholder = text.at(next).starts_with(char::is_numeric);
    if is_placeholder || text.is_function_word(next) || LISTS.after_objects.contains(text.at(next))
    {
        return false;
    }
    let precedes_person = listed_at(text, next).is_some_and(|next| !next.is_plural);
    if precedes_person || LISTS.gendered(text.at(next)).is_some() && !text.words[next].capitalised {
        return true;
    }
    let last = text.at(next - 1);
    let is_nationality = NOUNS.capitalised.contains(last);
    let is_participle = text.at(next).ends_with("ing") && text.is_function_word(next + 1);
    let is_verb = (text.may_be_verb(next) || is_participle) && listed_at(text, next).is_none();
    (is_nationality || LISTS.modifiers.contains(last)) && !is_verb && !text.is_adverb(next)
}

/// As "Judge" is in "Judge Karen Holt", and "Captain" in "Captain Reyes".
pub(super) fn is_title(text: &Text, index: usize) -> bool {
    let next = index + 1;
    LISTS.ranks.contains(text.at(index))
        && text.words[index].capitalised
        && !text.follows_pause(next)
        && text.words[next].capitalised
        && !text.is_function_word(next)
}

/// A word such as "cook" or "patient" needs a determiner or the like before it.
fn is_used_as_noun(text: &Text, noun: &Noun, start: usize) -> bool {
    let first = noun.head.start;
    let last = text.at(noun.head.end - 1);
    let singular = NOUNS.plural.get(last).map_or(last, String::as_str);
    let is_adjective = NOUNS.capitalised.contains(last) || LISTS.adjective_nouns.contains(last);
    let is_ambiguous =
        noun.head.len() == 1 && (is_adjective || LISTS.verb_nouns.contains(singular));
    // A word between commas is no verb or adjective: "Doctor, is it serious?"
    let stands_alone =
        text.follows_pause(first) && text.follows_pause(noun.head.end) && !is_adjective;
    // Nor is the last of a list of trades: "a historian and author".
    let ends_list = text.before(first) == "and"
        && listed_at(text, first.saturating_sub(2)).is_some_and(|other| !other.is_plural)
        && text.follows_pause(noun.head.end)
        && !is_adjective
        && !noun.is_plural;
    if !is_ambiguous || stands_alone || ends_list || is_title(text, first) {
        return true;
    }
    if text.is_determiner(start) {
        // In "the nurse guards the door", the determiner is another noun's.
        return !(noun.is_plural && text.is_determiner(noun.head.end) && first > start + 1);
    }
    let before = text.before(start);
    if noun.is_plural {
        return !matches!(
            text.before(first),
            "he" | "she" | "it" | "who" | "that" | "which"
        );
    }
    let is_post = LISTS.copulas.contains(before) || text.joined(noun.head.end) == "of";
    !is_adjective && (LISTS.before_roles.contains(before) || is_post)
}
