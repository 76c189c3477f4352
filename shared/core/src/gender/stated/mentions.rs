//! Finds the *mentions* of an English text: its nouns, names and pronouns for people.

use std::ops::Range;

use super::{
    Naming, nouns,
    text::Text,
    weighing::{SURELY_A_PERSON, SURELY_A_THING},
};
use crate::{
    Form,
    gender::{
        english::{
            FIRST_NAMES, LISTS, NOUNS, is_listed, is_verb_miss, owns_something, pronoun_gender,
        },
        words::Places,
    },
    text::english::{Class, class},
};

/// Its places are indices of words.
pub(super) struct Mention {
    pub naming: Naming,
    /// "Bus driver" in "the old bus driver".
    pub head: Range<usize>,
    /// The first word of its phrase: "the" in "the old bus driver".
    pub start: usize,
    pub is_plural: bool,
    /// Whether it is a possessive: "her" in "her car", or "aunt" in "my aunt's car".
    pub is_owner: bool,
    /// The gender that a word of its own phrase states, as "aunt" or "male" does.
    pub cue: Option<Cue>,
    /// The gender that a first name suggests.
    pub hint: Option<Cue>,
}

/// A word that shows a gender.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub index: usize,
    pub form: Form,
}

impl Mention {
    fn new(naming: Naming, head: Range<usize>) -> Self {
        Self {
            naming,
            start: head.start,
            head,
            is_plural: false,
            is_owner: false,
            cue: None,
            hint: None,
        }
    }

    pub fn is_noun(&self) -> bool {
        matches!(self.naming, Naming::Noun | Naming::GenderedNoun)
    }

    pub fn is_noun_or_name(&self) -> bool {
        self.is_noun() || self.naming == Naming::Name
    }
}

/// The mentions in order. A possessive pronoun is one, and also starts the next one's phrase.
pub(super) fn find(text: &Text) -> Vec<Mention> {
    let mut mentions: Vec<Mention> = Vec::new();
    let mut index = 0;
    while index < text.words.len() {
        let limit = match mentions.last() {
            Some(previous) if previous.is_owner && !previous.is_noun_or_name() => previous.start,
            Some(previous) => previous.head.end,
            None => 0,
        };
        let may_be_ship =
            mentions.is_empty() && (0..index).any(|before| LISTS.ships.contains(text.at(before)));
        if may_be_ship
            && pronoun_gender(text.at(index)) == Some(Form::Feminine)
            && !text.opens_sentence(index)
        {
            index += 1;
            continue;
        }
        let found = pronoun_at(text, index).or_else(|| noun_or_name_at(text, index, limit));
        index = found.as_ref().map_or(index + 1, |mention| mention.head.end);
        mentions.extend(found);
    }
    mentions
}

/// "Welcome" in "Welcome back", and not in "Welcome screen".
pub(super) fn is_greeting(text: &Text, index: usize) -> bool {
    text.at(index) == "welcome"
        && text.opens_sentence(index)
        && (matches!(text.at(index + 1), "" | "to" | "back" | "home" | "aboard")
            || text.follows_pause(index + 1))
}

/// Whether the word `index` opens a sentence that tells the listener how to be: "Don't be silly".
fn is_advice(text: &Text, index: usize) -> bool {
    if !text.opens_sentence(index) {
        return false;
    }
    let is_opener = |&word: &usize| LISTS.before_commands.contains(text.at(word));
    let verb = index + (index..).take_while(is_opener).count();
    let is_idiom = matches!(text.at(verb + 1), "it" | "that" | "they");
    matches!(text.at(verb), "be" | "stay") && !is_idiom
}

fn pronoun_at(text: &Text, index: usize) -> Option<Mention> {
    let word = text.at(index);
    // These describe the listener with no "you": "Welcome, Anna!" and "Be careful!"
    if is_greeting(text, index) || is_advice(text, index) {
        return Some(Mention::new(Naming::Listener, index..index + 1));
    }
    let naming = LISTS.naming_of_pronoun(word)?;
    let spelling = &text.source[text.words[index].span.clone()];
    let is_country = spelling == "US" && text.source.contains(char::is_lowercase);
    let is_pit = word == "mine" && index > 0 && text.is_determiner(index - 1);
    if is_country || is_pit {
        return None;
    }
    let is_owner = match word {
        "her" => owns_something(&text.words, index) && !is_object_her(text, index),
        "his" => owns_something(&text.words, index),
        _ => text.is_determiner(index),
    };
    Some(Mention {
        is_plural: LISTS.plural_pronouns.contains(word),
        is_owner,
        cue: pronoun_gender(word).map(|form| Cue { index, form }),
        ..Mention::new(naming, index..index + 1)
    })
}

/// As in "made her happy" and "let her go".
pub(super) fn is_object_her(text: &Text, index: usize) -> bool {
    let next = index + 1;
    let ends_phrase = text.follows_pause(next + 1) || text.is_function_word(next + 1);
    text.before(index) == "let"
        || (ends_phrase && (LISTS.complements.contains(text.at(next)) || text.is_adverb(next)))
}

/// Its phrase starts at the word `limit` or later.
fn noun_or_name_at(text: &Text, index: usize, limit: usize) -> Option<Mention> {
    let mut mention = gendered_noun_at(text, index)
        .or_else(|| open_noun_at(text, index, limit))
        .or_else(|| group_at(text, index, limit))
        .or_else(|| name_at(text, index))
        .or_else(|| learned_noun_at(text, index))?;
    if mention.is_noun() {
        mention.start = nouns::phrase_start(text, index, limit);
        let adjective = (mention.start..index).find_map(|index| gender_adjective_at(text, index));
        mention.cue = mention.cue.or(adjective);
    }
    // Before a determiner or an adverb, "'s" stands for "is".
    let end = mention.head.end;
    let stands_for_is = text.is_determiner(end + 1) || LISTS.adverbs.contains(text.at(end + 1));
    let after = &text.source[text.span(&mention.head).end..];
    mention.is_owner = (text.is_clitic_s(end) && !stands_for_is)
        || (mention.is_plural && (after.starts_with("' ") || after.starts_with("’ ")));
    Some(mention)
}

fn open_noun_at(text: &Text, index: usize, limit: usize) -> Option<Mention> {
    // "Cook" in "Tim Cook" has been taken with the name, but one in "met Cook" has not.
    let is_surname = text.has_inner_capital(index)
        && LISTS.verb_nouns.contains(text.at(index))
        && !text.is_determiner(nouns::phrase_start(text, index, limit))
        && !nouns::is_title(text, index);
    if is_surname {
        return None;
    }
    let noun = nouns::at(text, index, limit)?;
    let verdict = text.verdict(noun.head.end - 1);
    if verdict.is_some_and(|verdict| verdict.is_person < SURELY_A_THING) {
        return None;
    }
    Some(Mention {
        is_plural: noun.is_plural,
        ..Mention::new(Naming::Noun, noun.head)
    })
}

/// A noun for a person that only the learned reader knows. It takes a "printer" or a "server" for a
/// person too readily, so there the rules' answer stands.
fn learned_noun_at(text: &Text, index: usize) -> Option<Mention> {
    let word = text.at(index);
    let is_person =
        text.verdict(index)?.is_person >= SURELY_A_PERSON && !nouns::may_be_machine(text, index);
    let naming = if LISTS.is_group(word) {
        Naming::Group
    } else {
        Naming::Noun
    };
    is_person.then(|| Mention {
        is_plural: naming == Naming::Group || (word.ends_with('s') && !is_singular_in_s(word)),
        ..Mention::new(naming, index..index + 1)
    })
}

/// "Team" in "the team won", and not in "the team captain" or "to team up".
fn group_at(text: &Text, index: usize, limit: usize) -> Option<Mention> {
    let next = index + 1;
    if !LISTS.is_group(text.at(index)) && !is_unnamed_people(text, index) {
        return None;
    }
    let before = text.before(index);
    let is_verb = LISTS.auxiliaries.contains(before)
        || LISTS.subject_pronouns.contains(before)
        || (before == "to" && text.is_function_word(next));
    let is_plural = text.at(index).ends_with('s') || text.at(index) == "people";
    let has_verb = (is_plural || text.may_be_verb(next)) && !is_listed(text.at(next));
    let ends_phrase = text.follows_pause(next)
        || text.is_function_word(next)
        || text.is_adverb(next)
        || text.at(next).ends_with("ing");
    (!is_verb && (has_verb || ends_phrase)).then(|| Mention {
        start: nouns::phrase_start(text, index, limit),
        is_plural: true,
        ..Mention::new(Naming::Group, index..next)
    })
}

/// As in "those who wait", "the one who waits", "no one", "each other" and "Who is there?"
fn is_unnamed_people(text: &Text, index: usize) -> bool {
    let word = text.at(index);
    let may_stand_alone =
        matches!(word, "those" | "one" | "ones" | "another") || LISTS.quantifiers.contains(word);
    let is_question = word == "who" && text.opens_sentence(index);
    let is_fixed_phrase = matches!(
        (text.before(index), word),
        ("no", "one") | ("each", "other") | ("one", "another")
    );
    (may_stand_alone && text.joined(index + 1) == "who") || is_question || is_fixed_phrase
}

/// "Aunt", "sister-in-law" or "Mr Whitlock".
fn gendered_noun_at(text: &Text, index: usize) -> Option<Mention> {
    let word = text.at(index);
    let is_count = word == "count" && text.has_inner_capital(index);
    let form = LISTS
        .gendered(word)
        .or(is_count.then_some(Form::Masculine))?;
    let mut end = index + 1;
    let describes_next = gender_adjective_at(text, index).is_some()
        && !text.follows_pause(end)
        && nouns::at(text, end, index).is_some();
    if describes_next || is_verb_miss(&text.words[index]) {
        return None;
    }
    if word == "ma" && text.at(end) == "am" {
        end += 1;
    }
    if text.at(end) == "in" && text.at(end + 1) == "law" {
        end += 2;
    }
    if text.words[index].capitalised || LISTS.titles.contains(word) {
        end = end_of_name(text, end);
    }
    Some(Mention {
        is_plural: word.ends_with("men") || (word.ends_with('s') && !is_singular_in_s(word)),
        cue: Some(Cue { index, form }),
        ..Mention::new(Naming::GenderedNoun, index..end)
    })
}

fn is_singular_in_s(word: &str) -> bool {
    word.ends_with("ss") || matches!(word, "ms" | "mrs")
}

/// "Male" in "a male nurse", or "women" in "women pilots".
fn gender_adjective_at(text: &Text, index: usize) -> Option<Cue> {
    let form = LISTS.gender_adjectives.gender_of(text.at(index))?;
    Some(Cue { index, form })
}

/// Any word with a capital that English does not know may be a name, so some of these are places
/// and firms. They matter as rivals: in "Wolsey told the clerk that he was late", the clerk's gender
/// is not sure.
fn name_at(text: &Text, index: usize) -> Option<Mention> {
    let word = text.at(index);
    let has_title = LISTS.titles.contains(word) && end_of_name(text, index + 1) > index + 1;
    // Words with capitals after an article are no person's name: "a Red Cross nurse".
    let in_capitals = (0..=index)
        .rev()
        .take_while(|&earlier| text.words[earlier].capitalised);
    let first = in_capitals
        .take_while(|&earlier| earlier == index || !text.follows_pause(earlier + 1))
        .last()
        .unwrap_or(index);
    let is_first_name = FIRST_NAMES.contains_key(word);
    let is_article = |word| matches!(word, "the" | "a" | "an");
    let is_in_thing =
        (is_article(text.before(first)) || is_article(text.at(first))) && !is_first_name;
    let follows_noun = index > 0 && LISTS.is_of_person(text.at(index - 1));
    let is_after_article = is_article(text.before(index)) || (is_in_thing && !follows_noun);
    if !has_title && (!text.words[index].capitalised || is_after_article) {
        return None;
    }
    // Nor are those inside a person's phrase: "the first Black governor".
    let end = end_of_name(text, index + 1);
    let is_before_noun = !text.follows_pause(end) && is_listed(text.at(end));
    if is_before_noun && text.is_determiner(nouns::phrase_start(text, index, 0)) {
        return None;
    }
    // Nor is a people's name before a thing: "found Roman coins".
    let is_before_thing = !text.follows_pause(end)
        && !text.is_function_word(end)
        && !text.is_clitic_s(end)
        && !text.opens_sentence(index);
    if NOUNS.capitalised.contains(word) && end == index + 1 && is_before_thing {
        return None;
    }
    let first_name = FIRST_NAMES.get(word);
    let may_be_place = LISTS.before_places.contains(text.before(index));
    let is_name = has_title
        || match class(word) {
            Class::Translated => first_name.is_some() && !may_be_place,
            Class::Unknown | Class::Foreign => first_name.is_some() || !may_be_place,
            Class::Ordinary | Class::Shared if text.opens_sentence(index) => {
                first_name.is_some() && !text.is_function_word(index)
            }
            Class::Ordinary | Class::Shared => !may_be_place && !text.is_function_word(index),
        };
    if !is_name || word.starts_with(char::is_numeric) {
        return None;
    }
    let form = first_name.copied().flatten();
    Some(Mention {
        hint: form.map(|form| Cue { index, form }),
        ..Mention::new(Naming::Name, index..end_of_name(text, index + 1))
    })
}

/// The index after the words with capitals that go on from `start`. A placeholder, which reaches the
/// reader as zeros, stands for such a word: "Ms {name}".
fn end_of_name(text: &Text, start: usize) -> usize {
    let is_part = |&index: &usize| {
        !text.follows_pause(index)
            && (text.words[index].capitalised || text.at(index).starts_with("00"))
            && !text.is_function_word(index)
    };
    start + (start..).take_while(is_part).count()
}
