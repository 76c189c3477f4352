//! What a check reports, and in which words.

use std::ops::Range;

use serde::Serialize;

use super::{
    changes::Change,
    review::{Character, Review},
};
use crate::{
    Form,
    gender::{Naming, OpenPronoun, Showing, Statement},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// The English states a gender, or the user has chosen one, and the translation has the other.
    Misgendered,
    /// The English leaves the gender open, and the translation has chosen one.
    Assumed,
}

/// What a translation has made of one person.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    pub kind: Kind,
    /// The English for the person. A noun is in its dictionary form.
    pub person: String,
    /// The gender that the translation gives them.
    pub found: Form,
    /// The words that show it, in bytes of the translation and in order.
    pub spans: Vec<Range<usize>>,
    /// Such as "'her' makes the surgeon a woman; 'Der Chirurg' is masculine".
    pub reason: String,
    /// What the rules would change to give them the other gender. It is empty if they do not know.
    pub changes: Vec<Change>,
    /// Whether an English word suggests the other gender without stating it, as a first name does.
    pub is_suspect: bool,
}

impl Review<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        let mut reported = Vec::new();
        for pronoun in &self.portrayal.open_pronouns {
            if let Some(rivals) = self.rivals_for(pronoun)
                && rivals
                    .iter()
                    .all(|&rival| self.is_shown_only_as(rival, pronoun.form.other()))
            {
                findings.push(self.one_is_misgendered(pronoun, &rivals));
                reported.extend(rivals);
            }
        }
        let others = self
            .characters
            .iter()
            .filter(|character| !reported.contains(&character.identity));
        findings.extend(others.filter_map(|character| self.finding(character)));
        findings
    }

    /// Whether a pronoun of this gender has somebody named whom it suits.
    fn has_other_person_in(&self, form: Form) -> bool {
        self.characters.iter().any(|other| {
            let is_named =
                self.portrayal.people[self.best_mention(other.identity)].naming != Naming::Pronoun;
            is_named
                && (other.gender == Statement::Stated(form)
                    || self.is_shown_as(other.identity, form))
        })
    }

    fn is_shown_only_as(&self, identity: usize, form: Form) -> bool {
        self.is_shown_as(identity, form) && !self.is_shown_as(identity, form.other())
    }

    pub fn finding(&self, character: &Character) -> Option<Finding> {
        let identity = character.identity;
        let (kind, found) = match character.gender {
            Statement::Stated(form) => (Kind::Misgendered, form.other()),
            Statement::Possible(form) => (Kind::Assumed, form.other()),
            Statement::Unstated if self.is_shown_as(identity, Form::Feminine) => {
                (Kind::Assumed, Form::Feminine)
            }
            Statement::Unstated => (Kind::Assumed, Form::Masculine),
        };
        let evidence: Vec<&Showing> = self.evidence(identity, found).collect();
        // The person is named by the English of the first noun that shows the gender.
        let shown = evidence
            .iter()
            .find(|showing| showing.is_noun)
            .or(evidence.first())?;
        let index = self.best_mention(shown.person);
        Some(Finding {
            kind,
            person: self.label(index),
            found,
            spans: spans_of(&evidence),
            reason: format!(
                "{}; {}",
                self.what_english_says(character, index),
                self.what_is_shown(&evidence, found)
            ),
            changes: self
                .proposal(identity, found.other().into())
                .unwrap_or_default(),
            is_suspect: matches!(character.gender, Statement::Possible(form) if !self.has_other_person_in(form)),
        })
    }

    /// In "The baker paid the tailor because she was glad", the two cannot both be men.
    pub fn one_is_misgendered(&self, pronoun: &OpenPronoun, rivals: &[usize]) -> Finding {
        let found = pronoun.form.other();
        let evidence: Vec<&Showing> = rivals
            .iter()
            .flat_map(|&rival| self.evidence(rival, found))
            .collect();
        let labels: Vec<String> = rivals
            .iter()
            .map(|&rival| self.label(self.best_mention(rival)))
            .collect();
        let cue = self.english(pronoun.person);
        let people = labels.join(" or the ");
        let gender = described(pronoun.form, false);
        Finding {
            kind: Kind::Misgendered,
            person: labels.join(" or "),
            found,
            spans: spans_of(&evidence),
            reason: format!(
                "'{cue}' makes the {people} {gender}; {}",
                self.what_is_shown(&evidence, found)
            ),
            changes: Vec::new(),
            is_suspect: false,
        }
    }

    /// The mention `index` if it is a noun, or else the person's first noun or name.
    fn best_mention(&self, index: usize) -> usize {
        let people = &self.portrayal.people;
        let is_named = |&other: &usize| {
            people[other].identity == people[index].identity
                && matches!(
                    people[other].naming,
                    Naming::Noun | Naming::GenderedNoun | Naming::Name
                )
        };
        let mut candidates = [index].into_iter().chain(0..people.len());
        candidates.find(is_named).unwrap_or(index)
    }

    fn english(&self, index: usize) -> &str {
        &self.segment.source[self.portrayal.people[index].span.clone()]
    }

    fn label(&self, index: usize) -> String {
        match (
            self.portrayal.people[index].naming,
            self.portrayal.noun(index),
        ) {
            (Naming::Noun, Some(noun)) => noun.into(),
            (Naming::Speaker, _) => "speaker".into(),
            (Naming::Listener, _) => "listener".into(),
            _ => self.english(index).into(),
        }
    }

    fn what_english_says(&self, character: &Character, index: usize) -> String {
        let person = &self.portrayal.people[index];
        let name = match person.naming {
            Naming::Noun => format!("the {}", self.english(index)),
            Naming::Speaker | Naming::Listener => format!("the {}", self.label(index)),
            _ => format!("'{}'", self.english(index)),
        };
        let described = |form| described(form, person.is_plural);
        match (character.gender, &character.cue) {
            (Statement::Stated(form), _)
                if matches!(person.naming, Naming::Pronoun | Naming::GenderedNoun) =>
            {
                format!("{name} means {}", described(form))
            }
            (Statement::Stated(form), Some(cue)) => {
                format!("'{cue}' makes {name} {}", described(form))
            }
            (Statement::Stated(form), None) => format!("you chose the {form} for {name}"),
            (Statement::Possible(form), Some(cue))
                if person.naming == Naming::Name && name.contains(cue) =>
            {
                format!("{name} may be {}", described(form))
            }
            (Statement::Possible(form), Some(cue)) => {
                format!("'{cue}' may make {name} {}", described(form))
            }
            _ => format!("the English gives {name} no gender"),
        }
    }

    fn what_is_shown(&self, evidence: &[&Showing], found: Form) -> String {
        let quote =
            |showing: &&Showing| format!("'{}'", &self.segment.translation[showing.span.clone()]);
        let mut quotes: Vec<String> = evidence.iter().map(quote).collect();
        quotes.dedup();
        match quotes.pop() {
            Some(last) if !quotes.is_empty() => {
                format!("{} and {last} are {found}", quotes.join(", "))
            }
            last => format!("{} is {found}", last.unwrap_or_default()),
        }
    }
}

/// In order, with those that overlap joined.
fn spans_of(showings: &[&Showing]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = showings
        .iter()
        .map(|showing| showing.span.clone())
        .collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

fn described(form: Form, is_plural: bool) -> &'static str {
    match (form, is_plural) {
        (Form::Masculine, false) => "a man",
        (Form::Masculine, true) => "men",
        (Form::Feminine, false) => "a woman",
        (Form::Feminine, true) => "women",
    }
}
