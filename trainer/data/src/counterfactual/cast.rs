//! Draws a *cast*: the people who fill the slots of a *frame*, which is a sentence such as
//! `The {A} thanked {B.name}.` Each person is an *actor*, with a word ready for every kind of slot.

use doctora_core::Form;
use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{EXTRA, Generator, OCCUPATION, ROLE, by_form::ByForm, frame::Frame};

/// A frame has room for three people. It calls them A, B and C, and the code numbers them from 0.
pub const PEOPLE: usize = 3;

/// The probability that a slot that takes any noun gets an occupation ("baker") rather than a role
/// ("colleague").
const OCCUPATION_SHARE: f64 = 0.85;

/// Who fills one person's slots.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    /// An occupation or a role, in English.
    pub noun: &'a str,
    /// A family word, in English.
    pub kin: &'a str,
    pub names: ByForm<&'a str>,
    pub form: Form,
    /// Whether the noun is followed by `[+f]` or `[+m]`, which tells the model what gender to
    /// write.
    pub is_marked: bool,
}

pub type Cast<'a> = [Actor<'a>; PEOPLE];

pub fn without_marks<'a>(cast: &Cast<'a>) -> Cast<'a> {
    cast.map(|actor| Actor {
        is_marked: false,
        ..actor
    })
}

impl Generator {
    /// Draws different people, all masculine and unmarked. It gives `None` if too few nouns fit.
    pub(super) fn draw_cast(&self, frame: &Frame, rng: &mut ChaCha8Rng) -> Option<Cast<'_>> {
        let mut cast: Vec<Actor> = Vec::new();
        for (person, fitting_nouns) in frame.fitting_nouns.iter().enumerate() {
            let actor = match cast.first() {
                // A person without a slot is never shown, so a copy of the first will do.
                Some(&first) if !frame.english.has_slot(person) => first,
                _ => self.draw_actor(fitting_nouns, &cast, rng)?,
            };
            cast.push(actor);
        }
        cast.try_into().ok()
    }

    /// Gives each person who may have any occupation an extra one, with this probability.
    pub(super) fn draw_extra_nouns<'a>(
        &'a self,
        cast: &mut Cast<'a>,
        frame: &Frame,
        share: f64,
        rng: &mut ChaCha8Rng,
    ) {
        if share == 0.0 {
            return;
        }
        for (person, fitting_nouns) in frame.fitting_nouns.iter().enumerate() {
            let takes_any = fitting_nouns.is_empty() || fitting_nouns == &[OCCUPATION];
            if takes_any
                && rng.random_bool(share)
                && let Some(noun) = self.draw_noun(&[EXTRA.into()], cast, rng)
            {
                cast[person].noun = noun;
            }
        }
    }

    /// Draws somebody who shares no word with `others`.
    fn draw_actor(
        &self,
        fitting_nouns: &[String],
        others: &[Actor],
        rng: &mut ChaCha8Rng,
    ) -> Option<Actor<'_>> {
        let noun = self.draw_noun(fitting_nouns, others, rng)?;
        let kin = self.draw_kin(others, rng)?;
        let names = self.draw_names(others, rng)?;
        Some(Actor {
            noun,
            kin,
            names,
            form: Form::Masculine,
            is_marked: false,
        })
    }

    fn draw_noun(
        &self,
        fitting_nouns: &[String],
        others: &[Actor],
        rng: &mut ChaCha8Rng,
    ) -> Option<&str> {
        // This is drawn even if the frame lists its nouns. Skipping the draw would change the
        // sentences that a seed gives, on which stored runs' fingerprints depend.
        let default_kind = if rng.random_bool(OCCUPATION_SHARE) {
            OCCUPATION
        } else {
            ROLE
        };
        // Two people with one translation could not be told apart in the target.
        let translation = |other: &Actor| self.target.singular(other.noun, Form::Masculine);
        let taken: Vec<&str> = others.iter().map(translation).collect();
        let mut candidates = Vec::new();
        for noun in &self.nouns {
            let fits = if fitting_nouns.is_empty() {
                noun.kind == default_kind
            } else {
                fitting_nouns.contains(&noun.kind)
                    || (noun.kind != EXTRA && fitting_nouns.contains(&noun.word))
            };
            if fits && !taken.contains(&noun.translation.as_str()) {
                candidates.push(noun.word.as_str());
            }
        }
        candidates.choose(rng).copied()
    }

    fn draw_kin(&self, others: &[Actor], rng: &mut ChaCha8Rng) -> Option<&str> {
        let mut candidates = Vec::new();
        for word in self.english.kin.keys() {
            let is_taken = others.iter().any(|other| other.kin == word);
            if self.target.kin.contains_key(word) && !is_taken {
                candidates.push(word.as_str());
            }
        }
        // A user's language may have fewer family words than a frame has people.
        if candidates.is_empty() {
            let mut shared = self.english.kin.keys().map(String::as_str);
            return shared.find(|word| self.target.kin.contains_key(*word));
        }
        candidates.choose(rng).copied()
    }

    fn draw_names(&self, others: &[Actor], rng: &mut ChaCha8Rng) -> Option<ByForm<&str>> {
        let mut candidates = Vec::new();
        for names in &self.names {
            let is_taken = others
                .iter()
                .any(|other| other.names.masculine == names.masculine);
            if !is_taken {
                candidates.push(ByForm {
                    masculine: names.masculine.as_str(),
                    feminine: names.feminine.as_str(),
                });
            }
        }
        candidates.choose(rng).copied()
    }
}
