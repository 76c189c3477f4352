//! Rewrites a *singular they* as "he" or "she", since a model takes every "they" for a plural: "Sam
//! is a doctor. They work at night." becomes "Sam is a doctor. He works at night."

use super::{
    Naming, Person, Statement, Voices,
    english::LISTS,
    find_everybody,
    lists::apply_first,
    words::{self, Places, Word, with_capitals_of},
};
use crate::Form;

/// A person without a mark is given the gender `unstated`.
pub fn without_singular_they(text: &str, unstated: Form) -> String {
    let words = words::split(text);
    let mut rewritten = text.to_owned();
    let mut replacements = Vec::new();
    for person in find_everybody(text, Voices::default()) {
        if person.naming == Naming::They
            && person.is_singular_they
            && let Some(index) = words.iter().position(|word| word.span == person.span)
        {
            replacements.push((
                index,
                pronoun(words.at(index), &person, unstated).to_owned(),
            ));
            if words.at(index) == "they" {
                replacements.extend(singular_verb(&words, index));
            }
        }
    }
    // The last word comes first, so that the spans of the others stay valid.
    replacements.sort();
    replacements.dedup_by_key(|(index, _)| *index);
    for (index, word) in replacements.into_iter().rev() {
        let span = words[index].span.clone();
        rewritten.replace_range(span.clone(), &with_capitals_of(&text[span], &word));
    }
    rewritten
}

fn pronoun(they: &str, person: &Person, unstated: Form) -> &'static str {
    let (masculine, feminine) = match they {
        "they" => ("he", "she"),
        "them" => ("him", "her"),
        "their" => ("his", "her"),
        "theirs" => ("his", "hers"),
        _ => ("himself", "herself"),
    };
    let form = match person.gender {
        Statement::Stated(form) | Statement::Possible(form) => form,
        Statement::Unstated => unstated,
    };
    if form == Form::Masculine {
        masculine
    } else {
        feminine
    }
}

/// The index and the singular of the verb whose subject is the word `they`, if it has another form.
fn singular_verb(words: &[Word], they: usize) -> Option<(usize, String)> {
    let helper = |index: usize| {
        let rule = LISTS
            .singular_helpers
            .iter()
            .find(|rule| rule.ending == words.at(index))?;
        Some((index, rule.replacement.to_owned()))
    };
    let is_helping_verb = |word| LISTS.copulas.contains(word) || LISTS.auxiliaries.contains(word);
    // In a question the verb comes first: "don't they work?"
    let before = they.saturating_sub(if words.before(they) == "t" { 2 } else { 1 });
    let is_inverted =
        words.follows_pause(before) || LISTS.clause_words.contains(words.before(before));
    if before < they
        && !words.follows_pause(they)
        && is_inverted
        && is_helping_verb(words.at(before))
    {
        return helper(before);
    }

    let is_adverb = |word: &str| {
        LISTS.adverbs.contains(word) || (word.ends_with("ly") && !word.ends_with("ply"))
    };
    let index = (they + 1..).find(|&index| !is_adverb(words.joined(index)))?;
    let verb = words.joined(index);
    let is_past =
        (verb.ends_with("ed") && !verb.ends_with("eed")) || LISTS.irregular_pasts.contains(verb);
    if verb.is_empty() || is_past || is_helping_verb(verb) {
        return helper(index);
    }
    Some((index, apply_first(&LISTS.singular_verbs, verb)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_person_becomes_she_with_her_verbs_and_a_group_stays() {
        for (text, expected) in [
            (
                "Sam is a doctor. They work at night.",
                "Sam is a doctor. She works at night.",
            ),
            (
                "The pilot says they're late, and they don't care.",
                "The pilot says she's late, and she doesn't care.",
            ),
            (
                "My neighbour lost their keys. They were in the car.",
                "My neighbour lost her keys. They were in the car.",
            ),
            (
                "My neighbour lost their hat. They always worry.",
                "My neighbour lost her hat. She always worries.",
            ),
            (
                "I met the tenant. Are they nice? They paid me.",
                "I met the tenant. Is she nice? She paid me.",
            ),
            (
                "The pilots say they are late.",
                "The pilots say they are late.",
            ),
            (
                "The cook dropped the plates and they broke.",
                "The cook dropped the plates and they broke.",
            ),
            (
                "Microsoft says they are late.",
                "Microsoft says they are late.",
            ),
        ] {
            assert_eq!(without_singular_they(text, Form::Feminine), expected);
        }
    }
}
