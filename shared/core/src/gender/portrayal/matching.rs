//! Says whom each sign of a translation is about.
//!
//! Nouns and pronouns are *matched* with English ones, one to one. Each possible match has a cost,
//! which is the distance between the two in words plus penalties, and the cheapest are made first. A
//! *rival* is an English word for no person, such as "it", which can take a pronoun out of the
//! running. The other signs then follow their subjects.

use super::alignment::Alignment;
use crate::gender::{
    Naming, Statement,
    signs::{Certainty, Kind, Sense, Sentence, Sign, Subject},
    stated::{Cast, Role},
    words::Places,
};

/// The penalty if a pronoun or a noun such as "Vater" has the other gender than the English one.
const OTHER_GENDER: f32 = 7.0;
/// The penalty for a rival. It is less than that for the other gender, since rivals are often dropped.
const RIVAL: f32 = 5.0;
/// The penalty if one pronoun is a subject, say, and the other an object.
const OTHER_ROLE: f32 = 4.0;
/// The penalty if the noun tables do not know two nouns as translations, but the dictionary does.
const ONLY_LINKED: f32 = 3.0;
/// The penalty if only their places tie two nouns together, which may then be this far apart.
const ONLY_NEAR: f32 = 12.0;
const NEAR: f32 = 2.0;
/// How far apart two pronouns may be in a text of no length. Each English word adds a little.
const PRONOUN_REACH: f32 = 5.0;
const PRONOUN_REACH_PER_WORD: f32 = 0.4;

#[derive(Clone, Copy)]
pub(super) struct About {
    /// The person's index.
    pub person: usize,
    pub certainty: Certainty,
}

struct Match {
    sign: usize,
    /// The index of the English word.
    word: usize,
    /// `None` for a rival.
    about: Option<About>,
    cost: f32,
}

pub(super) struct Matcher<'a> {
    pub cast: &'a Cast,
    pub sentence: &'a Sentence<'a>,
    pub alignment: Alignment,
}

impl Matcher<'_> {
    /// One answer for each sign.
    pub fn run(&self) -> Vec<Option<About>> {
        let signs = &self.sentence.signs;
        let mut abouts = vec![None; signs.len()];
        let mut is_matched = vec![false; signs.len()];
        let mut is_taken = vec![false; self.cast.words.len()];
        for Match {
            sign, word, about, ..
        } in self.matches()
        {
            if !is_matched[sign] && !is_taken[word] {
                is_matched[sign] = true;
                is_taken[word] = true;
                abouts[sign] = about;
            }
        }
        // A sign's subject may come after it in the list, so this goes through twice.
        for index in (0..signs.len()).chain(0..signs.len()) {
            if !is_matched[index] && abouts[index].is_none() {
                abouts[index] = self.follow(&signs[index], &abouts);
            }
        }
        abouts
    }

    /// Every possible match, with the cheapest first.
    fn matches(&self) -> Vec<Match> {
        let mut matches = Vec::new();
        for (index, sign) in self.sentence.signs.iter().enumerate() {
            for (person, part) in self.cast.parts.iter().enumerate() {
                let found = match &sign.kind {
                    Kind::Noun { english, .. } => self.match_noun(sign, english, person),
                    Kind::Pronoun { is_rare, .. } => self.match_pronoun(sign, *is_rare, person),
                    Kind::Agreeing => None,
                };
                matches.extend(found.map(|(cost, certainty)| Match {
                    sign: index,
                    word: part.head.start,
                    about: Some(About { person, certainty }),
                    cost,
                }));
            }
            if let Kind::Pronoun { rivals, .. } = &sign.kind {
                let is_subject_only = sign
                    .inflections
                    .iter()
                    .all(|inflection| inflection.sense == Sense::Pronoun(Role::Subject));
                for (word, english) in self.cast.words.iter().enumerate() {
                    if rivals.contains(&english.text.as_str())
                        && (english.may_be_subject || !is_subject_only)
                    {
                        let cost = self.alignment.distance(word, sign.head) + RIVAL;
                        matches.push(Match {
                            sign: index,
                            word,
                            about: None,
                            cost,
                        });
                    }
                }
            }
        }
        matches.sort_by(|left, right| left.cost.total_cmp(&right.cost));
        matches
    }

    fn match_noun(&self, sign: &Sign, english: &[&str], person: usize) -> Option<(f32, Certainty)> {
        let part = &self.cast.parts[person];
        if part.nouns.is_empty() || !self.fits_number(sign, person) {
            return None;
        }
        let last_word = part.head.end - 1;
        let distance = self.alignment.distance(part.head.start, sign.head);
        let is_translation = english.iter().any(|noun| part.is_noun(noun));
        let links = self.alignment.links(sign.head);
        let is_linked = links.iter().any(|word| part.head.contains(word));

        if self.cast.people[person].naming != Naming::Noun {
            let cost = distance + self.penalty_for_gender(sign, person);
            return (is_translation && distance < 2.0 * self.pronoun_reach())
                .then_some((cost, Certainty::Sure));
        }
        if is_translation {
            Some((distance, Certainty::Sure))
        } else if is_linked && distance < self.pronoun_reach() {
            Some((distance + ONLY_LINKED, Certainty::Sure))
        } else if links.is_empty() && !self.alignment.is_translated(last_word) && distance <= NEAR {
            Some((distance + ONLY_NEAR, Certainty::Sure))
        } else {
            None
        }
    }

    fn match_pronoun(&self, sign: &Sign, is_rare: bool, person: usize) -> Option<(f32, Certainty)> {
        let part = &self.cast.parts[person];
        let naming = self.cast.people[person].naming;
        let word = self.sentence.at(sign.head);
        // The Spanish "nosotras" and "vosotras" are the only pronouns for "we" and "you".
        let expected = match word.get(..6) {
            Some("nosotr") => naming == Naming::Speaker,
            Some("vosotr") => naming == Naming::Listener,
            _ => matches!(naming, Naming::Pronoun | Naming::They),
        };
        let distance = self.alignment.distance(part.head.start, sign.head);
        let is_reflexive = self.cast.words[part.head.start].text.contains("sel")
            && !self.sentence.at(sign.head + 1).starts_with(['m']);
        if !expected
            || is_reflexive
            || !self.fits_number(sign, person)
            || distance > self.pronoun_reach()
        {
            return None;
        }
        let has_role = |role| {
            sign.inflections
                .iter()
                .any(|inflection| inflection.sense == Sense::Pronoun(role))
        };
        let cost = distance + self.penalty_for_gender(sign, person);
        if is_rare {
            // The word after it must be the English pronoun's verb.
            let verbs = part.head.start.saturating_sub(3)..part.head.start;
            let next_words = sign.head + 1..(sign.head + 3).min(self.sentence.words.len());
            let is_before_verb = next_words.into_iter().take(1).any(|next| {
                self.alignment
                    .links(next)
                    .iter()
                    .any(|word| verbs.contains(word))
            });
            let certainty = if is_before_verb {
                Certainty::Sure
            } else {
                Certainty::Doubtful
            };
            let cost = cost + if is_before_verb { 0.0 } else { OTHER_GENDER };
            return (part.role == Role::Object && (is_before_verb || distance <= NEAR + 1.0))
                .then_some((cost, certainty));
        }
        if has_role(part.role) {
            return Some((cost, Certainty::Sure));
        }
        // A translator may turn "her career began" into "she began her career".
        let is_one_an_owner = part.role == Role::Owner || has_role(Role::Owner);
        let penalty = if is_one_an_owner {
            2.0 * OTHER_ROLE
        } else {
            OTHER_ROLE
        };
        let is_alone =
            self.cast.people.iter().all(|other| {
                other.identity == self.cast.people[person].identity || other.is_plural
            });
        let certainty = if is_alone && distance <= NEAR + 1.0 {
            Certainty::Sure
        } else {
            Certainty::Likely
        };
        Some((cost + penalty, certainty))
    }

    fn pronoun_reach(&self) -> f32 {
        PRONOUN_REACH + PRONOUN_REACH_PER_WORD * self.cast.words.len().min(60) as f32
    }

    fn penalty_for_gender(&self, sign: &Sign, person: usize) -> f32 {
        match self.cast.people[person].gender {
            Statement::Stated(form) if !sign.may_show(form) && sign.may_show(form.other()) => {
                OTHER_GENDER
            }
            _ => 0.0,
        }
    }

    fn fits_number(&self, sign: &Sign, person: usize) -> bool {
        let person = &self.cast.people[person];
        sign.inflections.is_empty()
            || sign
                .inflections
                .iter()
                .any(|inflection| inflection.fits_number_of(person))
    }

    /// Whom a sign without a match is about.
    fn follow(&self, sign: &Sign, abouts: &[Option<About>]) -> Option<About> {
        let about = match (sign.subject, &sign.kind) {
            (Some(Subject::Sign(subject)), _) => self.follow_sign(subject, abouts),
            (Some(Subject::Name(word)), _) => self.follow_name(word, sign),
            (Some(Subject::Speaker), _) => self.nearest(sign, Naming::Speaker, Certainty::Sure),
            (Some(Subject::Listener), _) => self.nearest(sign, Naming::Listener, Certainty::Sure),
            (Some(Subject::Object), _) => self.nearest_object(sign),
            (Some(Subject::Unspoken), _) => self.follow_english_subject(sign),
            (Some(Subject::Group(group)), _) => return self.follow_group(group, sign, abouts),
            (None, Kind::Pronoun { is_rare: false, .. }) => self.follow_added_pronoun(sign),
            (None, Kind::Noun { english, .. }) => self
                .follow_title(sign, english)
                .or_else(|| self.follow_noun_before(sign, abouts)),
            (None, _) => None,
        }?;
        let is_about_thing = matches!(sign.kind, Kind::Noun { .. })
            && !sign.is_listed_noun()
            && sign.subject.is_some();
        let own = self.certainty_by_english(sign).max(sign.certainty);
        (!is_about_thing && self.fits_number(sign, about.person)).then_some(About {
            certainty: about.certainty.min(own),
            ..about
        })
    }

    /// The translation's grammar may not show that a word is a predicate, where the English does:
    /// "acabamos empapadas" for "we got soaked".
    fn certainty_by_english(&self, sign: &Sign) -> Certainty {
        let word = self
            .linked_word(sign)
            .filter(|_| sign.subject == Some(Subject::Unspoken));
        match word.map(|word| &self.cast.words[word]) {
            Some(word) if word.follows_copula => Certainty::Sure,
            Some(word) if word.is_predicate => Certainty::Likely,
            _ => Certainty::Doubtful,
        }
    }

    fn linked_word(&self, sign: &Sign) -> Option<usize> {
        let link = self.alignment.nearest_link(sign.head);
        link.filter(|&word| self.alignment.distance(word, sign.head) < self.pronoun_reach())
    }

    /// What agrees with a noun such as "la víctima" says nothing about the person.
    fn follow_sign(&self, subject: usize, abouts: &[Option<About>]) -> Option<About> {
        let is_fixed = matches!(
            self.sentence.signs[subject].kind,
            Kind::Noun { is_fixed: true, .. }
        );
        abouts[subject].filter(|_| !is_fixed)
    }

    /// The "one" of "one of the sisters" is a woman too. Otherwise it describes the subject.
    fn follow_group(&self, group: usize, sign: &Sign, abouts: &[Option<About>]) -> Option<About> {
        let stated = abouts[group]
            .filter(|about| matches!(self.cast.people[about.person].gender, Statement::Stated(_)));
        let mut words = self.cast.words.iter().enumerate();
        let one = words.find(|(index, word)| {
            word.text == "one"
                && word.follows_copula
                && self.alignment.distance(*index, sign.head) <= PRONOUN_REACH
        });
        let (person, certainty) = match (one.and_then(|(_, word)| word.subject), stated) {
            (Some(subject), _)
                if !self.cast.people[subject].is_plural
                    && matches!(self.cast.people[subject].gender, Statement::Stated(_)) =>
            {
                (subject, Certainty::Sure)
            }
            (_, Some(about)) => (about.person, Certainty::Likely),
            _ => {
                let about = self
                    .follow_english_subject(sign)
                    .filter(|about| !self.cast.people[about.person].is_plural)?;
                (about.person, about.certainty.min(Certainty::Likely))
            }
        };
        Some(About { person, certainty })
    }

    /// A pronoun that the English lacks, as in "after her election" for "once elected". It is likely
    /// the nearest pronoun's person if nobody in the English has the gender that it shows.
    fn follow_added_pronoun(&self, sign: &Sign) -> Option<About> {
        let people = &self.cast.people;
        let is_explained = people.iter().any(|person| match person.gender {
            Statement::Stated(form) => sign.may_show(form),
            _ => person.naming == Naming::They,
        });
        let certainty = if is_explained {
            Certainty::Doubtful
        } else {
            Certainty::Likely
        };
        let subject = self.subject_at_place(sign, certainty);
        let stated =
            subject.filter(|about| matches!(people[about.person].gender, Statement::Stated(_)));
        stated
            .or_else(|| self.nearest(sign, Naming::Pronoun, certainty))
            .or(subject.map(|about| About {
                certainty: Certainty::Doubtful,
                ..about
            }))
    }

    fn follow_name(&self, word: usize, sign: &Sign) -> Option<About> {
        let name = self.sentence.at(word);
        let mut people = self.cast.parts.iter().zip(&self.cast.people);
        let named = people.position(|(part, person)| {
            person.naming != Naming::Noun && self.cast.words[part.head.end - 1].text == name
        });
        match named {
            Some(person) => Some(About {
                person,
                certainty: Certainty::Sure,
            }),
            // A name in another script is known only by its place.
            None if !name.starts_with(|letter: char| letter < 'Ͱ') => {
                let about = self.subject_at_place(sign, Certainty::Sure)?;
                let is_named = matches!(
                    self.cast.people[about.person].naming,
                    Naming::Name | Naming::GenderedNoun
                );
                is_named.then_some(about)
            }
            None => None,
        }
    }

    /// "Präsident" for the second word of "Madam President".
    fn follow_title(&self, sign: &Sign, english: &[&str]) -> Option<About> {
        let person = self.nearest_of(sign, |person| {
            let later_words = self.cast.words[self.cast.parts[person].head.clone()]
                .iter()
                .skip(1);
            self.cast.people[person].naming == Naming::GenderedNoun
                && later_words
                    .into_iter()
                    .any(|word| english.contains(&word.text.as_str()))
        })?;
        Some(About {
            person,
            certainty: Certainty::Likely,
        })
    }

    /// "Compositora" in "cantante y compositora", where the English has one noun for both.
    fn follow_noun_before(&self, sign: &Sign, abouts: &[Option<About>]) -> Option<About> {
        let is_bare = sign.words.start == sign.head && sign.is_listed_noun();
        let mut nearby = sign.head.saturating_sub(2)..sign.head;
        let before = nearby
            .rfind(|&index| self.sentence.noun_sign_at(index).is_some())
            .filter(|_| is_bare)?;
        let Subject::Sign(before) = self.sentence.subject_at(before)? else {
            return None;
        };
        Some(About {
            certainty: Certainty::Doubtful,
            ..abouts[before]?
        })
    }

    fn nearest(&self, sign: &Sign, naming: Naming, certainty: Certainty) -> Option<About> {
        let person = self.nearest_of(sign, |person| {
            self.cast.people[person].naming == naming && self.fits_number(sign, person)
        })?;
        Some(About { person, certainty })
    }

    fn nearest_object(&self, sign: &Sign) -> Option<About> {
        let person = self.nearest_of(sign, |person| {
            let part = &self.cast.parts[person];
            self.cast.people[person].naming == Naming::Pronoun
                && part.role == Role::Object
                && self.alignment.distance(part.head.start, sign.head) <= PRONOUN_REACH
        })?;
        Some(About {
            person,
            certainty: Certainty::Likely,
        })
    }

    fn nearest_of(&self, sign: &Sign, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let distance = |person: &usize| {
            self.alignment
                .distance(self.cast.parts[*person].head.start, sign.head)
        };
        let fitting = (0..self.cast.people.len()).filter(|&person| fits(person));
        fitting.min_by(|left, right| distance(left).total_cmp(&distance(right)))
    }

    /// The subject of the English word that the sign translates.
    fn follow_english_subject(&self, sign: &Sign) -> Option<About> {
        let link = self.linked_word(sign);
        let word = &self.cast.words[link.or(self.word_at_place(sign))?];
        if link.is_some()
            && let Some(person) = word.phrase
        {
            return Some(About {
                person,
                certainty: Certainty::Likely,
            });
        }
        let certainty = if word.is_predicate {
            Certainty::Sure
        } else {
            Certainty::Doubtful
        };
        Some(About {
            person: word.subject?,
            certainty,
        })
    }

    fn subject_at_place(&self, sign: &Sign, certainty: Certainty) -> Option<About> {
        let person = self.cast.words[self.word_at_place(sign)?].subject?;
        Some(About { person, certainty })
    }

    fn word_at_place(&self, sign: &Sign) -> Option<usize> {
        let last = self.cast.words.len().checked_sub(1)?;
        Some((self.alignment.place(sign.head).round() as usize).min(last))
    }
}
