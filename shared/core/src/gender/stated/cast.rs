//! All that the reader knows of a text, in the form in which it is matched with a translation.

use std::ops::Range;

use super::{
    Naming, Person, Statement, Verdict, Voices, identities::Identities, links, mentions,
    mentions::Mention, pronouns, subjects, text::Text, weighing,
};
use crate::{
    Form,
    gender::{
        english::{FIRST_NAMES, LISTS, NOUNS},
        words::Places,
    },
};

/// How many mentions away another clause's subject is looked for.
const NEARBY: usize = 8;

/// The people of a text, with the parts that they play.
pub(in crate::gender) struct Cast {
    pub people: Vec<Person>,
    /// For each of `people`.
    pub parts: Vec<Part>,
    pub words: Vec<CastWord>,
    pub open_pronouns: Vec<OpenPronoun>,
}

pub(crate) struct Part {
    /// The indices of the words of its noun, name or pronoun.
    pub head: Range<usize>,
    pub(in crate::gender) role: Role,
    /// Whether it acts on somebody whose gender is stated, or they on it, which makes it somebody
    /// else: "she phoned the *doctor*". The learned reader may also find that it is.
    pub is_counterpart: bool,
    /// Whether it is a surname, or has a capital inside quotation marks, as in a film's title.
    pub is_proper: bool,
    /// What to look it up under, in small letters and with spaces for hyphens: "bus driver" and
    /// "driver" for "bus drivers".
    pub nouns: Vec<String>,
}

/// What a pronoun does in its clause.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub(in crate::gender) enum Role {
    Subject,
    Object,
    Owner,
}

pub(in crate::gender) struct CastWord {
    /// In small letters.
    pub text: String,
    /// The index of the person who is the subject of its clause.
    pub subject: Option<usize>,
    /// The index of the person whose phrase it is in, as "old" is in "the old pilot".
    pub phrase: Option<usize>,
    /// Whether it says what its subject is or does, as "tired" does in "she is tired of films", and
    /// "films" does not.
    pub is_predicate: bool,
    /// Whether it comes straight after a verb such as "is" or "feels", apart from adverbs.
    pub follows_copula: bool,
    /// Whether it stands where a subject may, as "it" does in "it rains" and not in "sign it".
    pub may_be_subject: bool,
}

/// A "he" or "she" that means one of several people, where only the meaning tells which.
#[derive(Clone)]
pub(crate) struct OpenPronoun {
    /// Its index among the people, as are the `candidates`.
    pub person: usize,
    pub form: Form,
    pub candidates: Vec<usize>,
    pub preferred: Option<Preference>,
}

/// The candidate that the learned reader finds likeliest, though it need not be sure.
#[derive(Clone, Copy)]
pub(crate) struct Preference {
    pub person: usize,
    /// By how much their probability is above the next one's.
    pub lead: f32,
}

impl Cast {
    pub fn read(source: &str, voices: Voices, verdicts: &[Verdict]) -> Self {
        let text = Text::new(source, verdicts);
        let mentions = mentions::find(&text);
        let mut subjects = subjects::find(&text, &mentions);

        let mut identities = Identities::new(&text, &mentions, voices);
        links::join(&text, &mentions, &subjects, &mut identities);
        let mut open_pronouns = pronouns::resolve(&text, &mentions, &subjects, &mut identities);
        weighing::weigh(&text, &mentions, &open_pronouns, &mut identities);
        links::suggest_for_peers(&text, &mentions, &subjects, &mut identities);
        for pronoun in &mut open_pronouns {
            pronoun.preferred = weighing::preferred(&text, &mentions, pronoun);
        }

        subjects::extend_to_openings(&text, &mut subjects);
        let mut words = Vec::new();
        for (index, &subject) in subjects.iter().enumerate() {
            words.push(CastWord {
                text: text.at(index).into(),
                subject,
                phrase: None,
                is_predicate: subjects::is_predicate(&text, &mentions, subject, index),
                may_be_subject: text.follows_pause(index)
                    || LISTS.clause_words.contains(text.before(index))
                    || text.may_be_verb(index + 1)
                    || text.is_helping_verb(index - 1),
                follows_copula: subjects::follows_copula(&text, index),
            });
        }
        for (index, mention) in mentions.iter().enumerate() {
            for word in &mut words[mention.start..mention.head.end] {
                if mentions::is_greeting(&text, mention.start) {
                    // It stands for "you are welcome".
                    word.subject = Some(index);
                    word.is_predicate = true;
                    word.follows_copula = true;
                } else {
                    word.phrase = Some(index);
                }
            }
        }
        let mut cast = Self {
            people: (0..mentions.len())
                .map(|index| identities.person(index))
                .collect(),
            parts: mentions
                .iter()
                .map(|mention| Part::new(&text, mention))
                .collect(),
            words,
            open_pronouns,
        };
        cast.mark_counterparts(&text, &mentions);
        for (index, part) in cast.parts.iter_mut().enumerate() {
            part.is_counterpart |= identities.has_cues_ruled_out(index);
        }
        cast
    }

    fn mark_counterparts(&mut self, text: &Text, mentions: &[Mention]) {
        for (object, mention) in mentions.iter().enumerate() {
            let Some(subject) = self.words[mention.head.start].subject else {
                continue;
            };
            // Two clauses of one sentence that each have a noun as their subject are about two people.
            if subject == object {
                let is_other_subject = |other: usize| {
                    let start = mentions[other].head.start;
                    let is_stated = matches!(self.people[other].gender, Statement::Stated(_));
                    is_stated
                        && mentions[other].is_noun_or_name()
                        && self.words[start].subject == Some(other)
                        && text.sentence(start) == text.sentence(mention.start)
                };
                self.parts[object].is_counterpart |= (0..mentions.len())
                    .skip(object.saturating_sub(NEARBY))
                    .take(2 * NEARBY)
                    .any(is_other_subject);
            }
            let may_describe_subject =
                matches!(text.before(mention.start), "" | "as" | "like" | "and")
                    || self.parts[object].role == Role::Object
                        && text.before(mentions[subject].start) == "being"
                    || subjects::follows_copula(text, mention.start)
                    || mention.is_owner;
            if may_describe_subject || self.people[subject].identity == self.people[object].identity
            {
                continue;
            }
            for (one, other) in [(subject, object), (object, subject)] {
                self.parts[one].is_counterpart |=
                    matches!(self.people[other].gender, Statement::Stated(_));
            }
        }
    }
}

impl Part {
    /// Whether it is this noun of a language's tables.
    pub fn is_noun(&self, english: &str) -> bool {
        let letters = || {
            english.chars().map(|letter| {
                if letter == '-' {
                    ' '
                } else {
                    letter.to_ascii_lowercase()
                }
            })
        };
        self.nouns.iter().any(|noun| noun.chars().eq(letters()))
    }

    fn new(text: &Text, mention: &Mention) -> Self {
        let word = text.at(mention.head.start);
        let role = if mention.is_owner {
            Role::Owner
        } else if LISTS.subject_pronouns.contains(word) {
            Role::Subject
        } else {
            Role::Object
        };
        Self {
            head: mention.head.clone(),
            role,
            is_counterpart: false,
            is_proper: match mention.naming {
                Naming::Name => mention.head.len() > 1 || !FIRST_NAMES.contains_key(word),
                Naming::Noun => {
                    text.is_quoted(mention.head.start) && text.has_inner_capital(mention.head.start)
                }
                _ => false,
            },
            nouns: dictionary_forms(text, mention),
        }
    }
}

fn dictionary_forms(text: &Text, mention: &Mention) -> Vec<String> {
    let words: Vec<&str> = mention.head.clone().map(|index| text.at(index)).collect();
    match (mention.naming, &words[..]) {
        (Naming::Noun, [.., last]) => {
            let singular = |noun: &str| {
                let noun = NOUNS.spelling_of(noun).unwrap_or(noun.into());
                match NOUNS.plural.get(&noun) {
                    _ if !mention.is_plural => noun,
                    Some(singular) => singular.clone(),
                    None => noun.trim_end_matches('s').to_owned(),
                }
            };
            let mut nouns = vec![singular(&words.join(" ")), singular(last)];
            // A chairman is translated as a chairperson is.
            if let Some(stem) = singular(last).strip_suffix("man") {
                nouns.push(format!("{stem}person"));
            }
            nouns
        }
        (Naming::GenderedNoun, ["ma", "am"]) => vec!["madam".into()],
        (Naming::GenderedNoun, [first, "in", "law"]) => {
            vec![format!("{} in law", first.trim_end_matches('s'))]
        }
        (Naming::GenderedNoun, [first, ..]) if mention.is_plural => {
            let rules = [
                ("men", "man"),
                ("ves", "fe"),
                ("ies", "y"),
                ("es", ""),
                ("s", ""),
            ];
            let singular =
                |(plural, singular)| Some(format!("{}{singular}", first.strip_suffix(plural)?));
            rules.into_iter().filter_map(singular).collect()
        }
        (Naming::GenderedNoun, [first, ..]) => vec![(*first).into()],
        (Naming::Name, [first, ..]) if LISTS.titles.contains(first) => vec![(*first).into()],
        _ => Vec::new(),
    }
}
