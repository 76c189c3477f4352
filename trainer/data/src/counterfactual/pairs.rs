//! Makes training pairs by filling *frames*, which are sentences with slots for people, with nouns
//! drawn at random. A translated frame gives two *twins*, a masculine and a feminine version:
//! ```text
//! frame  The {A} closed {A:his|her} book.   {Der A} schloss {A:sein|ihr} Buch.
//! twins  The baker closed his book.         Der Bäcker schloss sein Buch.
//!        The baker closed her book.         Die Bäckerin schloss ihr Buch.
//! ```
//! A person is *stated* if the English shows their gender, as "her" does. A *mark* is `[+f]` or
//! `[+m]` in the English, and tells the model what gender to write: `baker[+f]` for one person, or
//! `[+f]` at the start of the line for all unstated people, who are otherwise masculine.
//!
//! Some random draws are made and then not used. They must stay, because a seed has to keep giving
//! the same sentences: a stored run's fingerprint, by which it resumes, includes their hash.

use anyhow::{Result, ensure};
use doctora_core::Form;
use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::{
    Generator, Settings,
    cast::{self, Cast},
    english_side::Filling,
    frame::Frame,
    sentences,
    template::Template,
};
use crate::corpus::{Focus, Pair};

const MAX_ROUNDS: f64 = 1000.0;
/// The probability that a sentence is typed carelessly, with no capitals or full stop.
const CARELESS_SHARE: f64 = 0.04;
/// A mark usually goes to an unstated person, if there is one. With this probability it may go to
/// anybody who has a noun, stated or not.
const MARK_ANYBODY_SHARE: f64 = 0.2;

/// The random choices that two twins are made from. People are indices into `cast`, which holds
/// each person's noun, name and gender.
struct TwinPlan<'a> {
    cast: Cast<'a>,
    unstated_people: Vec<usize>,
    /// The gender of the unstated people, unless the twins differ in that.
    unstated_form: Form,
    /// The person whose noun is followed by a mark.
    marked_person: Option<usize>,
    difference: Difference,
    is_careless: bool,
}

/// What is masculine in one twin and feminine in the other.
#[derive(Clone, Copy)]
enum Difference {
    /// The marked person, or else one of the stated people.
    Person(usize),
    /// All the people at once, since nobody is stated or marked. Only the feminine twin starts with
    /// `[+f]`.
    UnstatedPeople,
    /// The twins are identical, since nobody is stated or marked and `settings.feminine` is 0.
    Nothing,
}

impl Generator {
    /// Generates all the pairs that `settings` asks for. Each masculine twin is followed by its
    /// feminine one, and the two usually differ in one person's gender (see `Difference`). The
    /// sentences of `settings.reading` come last, in English alone.
    ///
    /// `settings.marks` is the probability of a mark on one person, and `settings.feminine` that of
    /// `[+f]` at the start of the line.
    pub fn pairs(&self, settings: &Settings, rng: &mut ChaCha8Rng) -> Result<Vec<Pair>> {
        let shares = 0.0..=1.0;
        ensure!(
            [settings.marks, settings.feminine, settings.extra_nouns]
                .iter()
                .all(|share| shares.contains(share)),
            "the shares of marks, feminine and extra_nouns are from 0 to 1"
        );

        let mut pairs = Vec::new();
        for (prefix, &rounds) in &settings.rounds {
            self.for_each_round(prefix, rounds, rng, |frame, rng| {
                if let Some(twins) = self.twins(frame, settings, rng) {
                    pairs.extend(twins);
                }
            })?;
        }
        if settings.sentences != 0.0 {
            check_rounds(settings.sentences)?;
            for sentence in sentences::translated_into(&self.language)? {
                if self.has_unseen_noun(&sentence.english()) {
                    continue;
                }
                for _ in 0..draw_count(settings.sentences, rng) {
                    pairs.extend(sentence.twins(settings, rng));
                }
            }
        }
        for (prefix, &rounds) in &settings.reading {
            self.for_each_round(prefix, rounds, rng, |frame, rng| {
                if let Some(pair) = self.untranslated(frame, settings, rng) {
                    pairs.push(pair);
                }
            })?;
        }
        ensure!(
            !pairs.is_empty(),
            "no frame can be filled in {}",
            self.language
        );
        Ok(pairs)
    }

    /// Calls `fill` with each frame of the files whose paths start with `prefix`, `rounds` times on
    /// average.
    fn for_each_round(
        &self,
        prefix: &str,
        rounds: f64,
        rng: &mut ChaCha8Rng,
        mut fill: impl FnMut(&Frame, &mut ChaCha8Rng),
    ) -> Result<()> {
        check_rounds(rounds)?;
        let frames = self.frames(prefix)?;
        ensure!(
            !frames.is_empty(),
            "no frame file's path starts with {prefix:?}"
        );
        for frame in &frames {
            for _ in 0..draw_count(rounds, rng) {
                fill(frame, rng);
            }
        }
        Ok(())
    }

    /// The masculine twin and the feminine one. It gives `None` if the frame has no translation, or
    /// too few nouns fit its slots.
    pub(super) fn twins(
        &self,
        frame: &Frame,
        settings: &Settings,
        rng: &mut ChaCha8Rng,
    ) -> Option<[Pair; 2]> {
        let target = frame.target.as_ref()?;
        let mut cast = self.draw_cast(frame, rng)?;
        self.draw_extra_nouns(&mut cast, frame, settings.extra_nouns, rng);
        let plan = TwinPlan::draw(&frame.english, cast, settings, rng);
        Some(Form::BOTH.map(|form| self.translated(&frame.english, target, &plan.filling(form))))
    }

    /// One twin. Its translation has no marks, and its `focus` is the words that fill slots.
    fn translated(&self, english: &Template, target: &Template, filling: &Filling) -> Pair {
        let rendered = target.render(&cast::without_marks(&filling.cast), &self.target);
        let focus = Focus::on(&rendered.text, &rendered.slots);
        let mut translation = rendered.text;
        if filling.is_careless {
            translation.truncate(translation.trim_end_matches('.').len());
        }
        Pair {
            target: translation,
            focus,
            ..filling.english_side(english, &self.english)
        }
    }

    /// A sentence with no translation, from which the encoder learns whose gender is stated. It
    /// gives `None` if too few nouns fit, or if nobody in it has an occupation or a role.
    fn untranslated(
        &self,
        frame: &Frame,
        settings: &Settings,
        rng: &mut ChaCha8Rng,
    ) -> Option<Pair> {
        let mut cast = self.draw_cast(frame, rng)?;
        self.draw_extra_nouns(&mut cast, frame, settings.extra_nouns, rng);
        let unstated_form = draw_unstated_form(settings, rng);
        for (person, actor) in cast.iter_mut().enumerate() {
            actor.form = if frame.english.states(person) {
                draw_form(rng)
            } else {
                unstated_form
            };
        }
        let filling = Filling {
            cast,
            unstated_form,
            is_careless: rng.random_bool(CARELESS_SHARE),
        };
        let pair = filling.english_side(&frame.english, &self.english);
        if pair.people.is_empty() {
            return None;
        }
        Some(pair)
    }
}

impl<'a> TwinPlan<'a> {
    fn draw(
        english: &Template,
        mut cast: Cast<'a>,
        settings: &Settings,
        rng: &mut ChaCha8Rng,
    ) -> Self {
        let unstated_form = draw_unstated_form(settings, rng);
        let stated_people = english.stated_people();
        for &person in &stated_people {
            cast[person].form = draw_form(rng);
        }

        let marked_person = draw_marked_person(english, settings, rng);
        // This is drawn even if somebody is marked, so that the seed's later draws stay the same.
        let stated_person = stated_people.choose(rng).copied();
        let difference = match marked_person.or(stated_person) {
            Some(person) => Difference::Person(person),
            None if settings.feminine > 0.0 => Difference::UnstatedPeople,
            None => Difference::Nothing,
        };
        let is_careless = rng.random_bool(CARELESS_SHARE);

        Self {
            cast,
            unstated_people: english.unstated_people(),
            unstated_form,
            marked_person,
            difference,
            is_careless,
        }
    }

    /// The twin that has `form` where the two differ.
    fn filling(&self, form: Form) -> Filling<'a> {
        let unstated_form = match self.difference {
            Difference::UnstatedPeople => form,
            Difference::Person(_) | Difference::Nothing => self.unstated_form,
        };
        let mut cast = self.cast;
        for &person in &self.unstated_people {
            cast[person].form = unstated_form;
        }
        if let Difference::Person(person) = self.difference {
            cast[person].form = form;
        }
        if let Some(person) = self.marked_person {
            cast[person].is_marked = true;
        }
        Filling {
            cast,
            unstated_form,
            is_careless: self.is_careless,
        }
    }
}

fn check_rounds(rounds: f64) -> Result<()> {
    ensure!(
        (0.0..=MAX_ROUNDS).contains(&rounds),
        "rounds are from 0 to {MAX_ROUNDS}"
    );
    Ok(())
}

/// With 2.25 rounds, a thing comes twice, and a third time with probability 0.25.
fn draw_count(rounds: f64, rng: &mut ChaCha8Rng) -> usize {
    rounds as usize + usize::from(rng.random_bool(rounds.fract()))
}

pub(super) fn draw_form(rng: &mut ChaCha8Rng) -> Form {
    Form::BOTH[rng.random_range(0..Form::BOTH.len())]
}

pub(super) fn draw_unstated_form(settings: &Settings, rng: &mut ChaCha8Rng) -> Form {
    if rng.random_bool(settings.feminine) {
        Form::Feminine
    } else {
        Form::Masculine
    }
}

/// The person whose noun gets a mark, if anybody's does.
fn draw_marked_person(
    english: &Template,
    settings: &Settings,
    rng: &mut ChaCha8Rng,
) -> Option<usize> {
    // With nobody stated, only a mark can make the twins differ, so marks are commoner there: the
    // square root raises a probability of 0.15 to 0.39.
    let share = if english.stated_people().is_empty() {
        settings.marks.sqrt()
    } else {
        settings.marks
    };
    let wants_mark = rng.random_bool(share);

    let unstated_people = english.unstated_people();
    let candidates = if unstated_people.is_empty() || rng.random_bool(MARK_ANYBODY_SHARE) {
        english.people_with_nouns()
    } else {
        unstated_people
    };
    // This is drawn even if no mark is wanted, so that the seed's later draws stay the same.
    let person = candidates.choose(rng).copied();
    if wants_mark { person } else { None }
}
