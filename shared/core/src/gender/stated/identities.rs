//! Keeps track of which mentions are one person, and of what is known of that person's gender.

use super::{
    Naming, Person, Statement, Voices,
    mentions::{Cue, Mention},
    text::Text,
};
use crate::Form;

pub(super) struct Identities<'a> {
    text: &'a Text<'a>,
    mentions: &'a [Mention],
    /// For each mention, an earlier one of the same person, or itself if it is the first.
    earlier: Vec<usize>,
    /// By a person's first mention.
    known: Vec<Known>,
}

#[derive(Clone, Copy, Default)]
struct Known {
    /// By a mark, which overrules the text.
    marked: Option<Form>,
    /// By the setting for the speaker or the listener, which the text overrules.
    chosen: Option<Form>,
    stated: Option<Cue>,
    possible: Option<Cue>,
    /// Whether all the words that show a gender are known to be about other people.
    has_cues_ruled_out: bool,
    /// Whether the rules would state the possible gender, so that it cannot be ruled out.
    is_disputed: bool,
    is_singular_they: bool,
}

impl<'a> Identities<'a> {
    /// Each mention starts as a person of its own, but every "I" is one, and so is every "we" and
    /// every "you".
    pub fn new(text: &'a Text, mentions: &'a [Mention], voices: Voices) -> Self {
        let mut identities = Self {
            text,
            mentions,
            earlier: (0..mentions.len()).collect(),
            known: Vec::new(),
        };
        let mut voice_starts = Vec::new();
        for (index, mention) in mentions.iter().enumerate() {
            let is_quoted = text.is_quoted(mention.head.start);
            let mark = Form::strip_mark(&text.source[text.span(&mention.head).end..]);
            let setting = match mention.naming {
                Naming::Speaker if !is_quoted => voices.speaker,
                Naming::Listener if !is_quoted => voices.listener,
                _ => None,
            };
            identities.known.push(Known {
                marked: mark.map(|(form, _)| form),
                chosen: setting,
                stated: mention.cue,
                possible: mention.hint,
                ..Known::default()
            });

            if matches!(mention.naming, Naming::Speaker | Naming::Listener) {
                let voice = (mention.naming, mention.is_plural, is_quoted);
                match voice_starts.iter().find(|(known, _)| *known == voice) {
                    Some(&(_, first)) => identities.join(first, index),
                    None => voice_starts.push((voice, index)),
                }
            }
        }
        identities
    }

    /// The person's first mention.
    pub fn first(&self, mut mention: usize) -> usize {
        while self.earlier[mention] != mention {
            mention = self.earlier[mention];
        }
        mention
    }

    pub fn are_one(&self, left: usize, right: usize) -> bool {
        self.first(left) == self.first(right)
    }

    /// The gender that the text itself states.
    pub fn stated(&self, mention: usize) -> Option<Form> {
        self.cue(mention).map(|cue| cue.form)
    }

    /// The word that states the person's gender.
    pub fn cue(&self, mention: usize) -> Option<Cue> {
        self.known[self.first(mention)].stated
    }

    pub fn suggested(&self, mention: usize) -> Option<Form> {
        self.known[self.first(mention)].possible.map(|cue| cue.form)
    }

    /// Makes two mentions one person, unless they are stated to have different genders.
    pub fn join(&mut self, left: usize, right: usize) {
        if self
            .stated(left)
            .zip(self.stated(right))
            .is_some_and(|(left, right)| left != right)
        {
            return;
        }
        let [left, right] = [self.first(left), self.first(right)];
        let (first, later) = (left.min(right), left.max(right));
        let added = self.known[later];
        let known = &mut self.known[first];
        known.marked = known.marked.or(added.marked);
        known.chosen = known.chosen.or(added.chosen);
        known.stated = known.stated.or(added.stated);
        known.possible = known.possible.or(added.possible);
        known.is_singular_they |= added.is_singular_they;
        self.earlier[later] = first;
    }

    pub fn state(&mut self, mention: usize, cue: Cue) {
        let first = self.first(mention);
        self.known[first].stated.get_or_insert(cue);
    }

    /// An earlier suggestion of the other gender stands.
    pub fn suggest(&mut self, mention: usize, cue: Cue) {
        if self.suggested(mention) != Some(cue.form.other()) {
            self.suggest_instead(mention, cue);
        }
    }

    pub fn suggest_instead(&mut self, mention: usize, cue: Cue) {
        let first = self.first(mention);
        self.known[first].possible = Some(cue);
    }

    pub fn dispute(&mut self, mention: usize, cue: Cue) {
        self.suggest_instead(mention, cue);
        let first = self.first(mention);
        self.known[first].is_disputed = true;
    }

    pub fn rule_out_cues(&mut self, mention: usize) {
        let first = self.first(mention);
        let known = &mut self.known[first];
        if !known.is_disputed {
            known.possible = None;
            known.has_cues_ruled_out = true;
        }
    }

    pub fn has_cues_ruled_out(&self, mention: usize) -> bool {
        self.known[self.first(mention)].has_cues_ruled_out
    }

    pub fn call_they(&mut self, mention: usize) {
        let first = self.first(mention);
        self.known[first].is_singular_they = true;
    }

    pub fn person(&self, index: usize) -> Person {
        let mention = &self.mentions[index];
        let identity = self.first(index);
        let known = self.known[identity];
        let span = self.text.span(&mention.head);
        let mark = Form::strip_mark(&self.text.source[span.end..]).map(|(form, _)| form);
        let stated = mention.cue.or(known.stated);
        let chosen = mark
            .or(known.marked)
            .or(known.chosen.filter(|_| stated.is_none()));
        let (gender, cue) = match (chosen, stated, known.possible) {
            (Some(form), ..) => (Statement::Stated(form), None),
            (None, Some(cue), _) => (Statement::Stated(cue.form), Some(cue)),
            (None, None, Some(cue)) => (Statement::Possible(cue.form), Some(cue)),
            (None, None, None) => (Statement::Unstated, None),
        };
        Person {
            span,
            gender,
            cue: cue.map(|cue| self.text.words[cue.index].span.clone()),
            naming: mention.naming,
            identity,
            is_plural: mention.is_plural && !known.is_singular_they,
            is_singular_they: known.is_singular_they,
        }
    }
}
