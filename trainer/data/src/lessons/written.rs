//! Lessons from the project's own frames and sentences.

use std::{ops::Range, path::Path};

use anyhow::{Result, anyhow};
use doctora_core::{Form, sentences::Variable};
use doctora_files::input;
use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use super::Lesson;
use crate::counterfactual::{Generator, Settings, english_sentences};

/// The share of the slots for any occupation that get one of the rarer nouns.
const EXTRA_NOUNS: f64 = 0.4;
/// The share of sentences that are typed with no capitals.
const CARELESS_SHARE: f64 = 0.04;
/// No sentence has more people.
const PEOPLE: usize = 12;

pub fn frames(prefix: &str, rng: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
    let mut generator = Generator::new("en", None)?;
    generator.forget_everyday_extras();
    let settings = Settings {
        rounds: [].into(),
        reading: [(prefix.into(), 1.0)].into(),
        extra_nouns: EXTRA_NOUNS,
        marks: 0.0,
        feminine: 0.0,
        ..Settings::default()
    };
    let mut lessons = Vec::new();
    for pair in generator.pairs(&settings, rng)? {
        let mut lesson = Lesson::new(&pair.source);
        for mention in pair.people {
            let form = match (mention.is_stated, mention.is_feminine) {
                (None, _) => continue,
                (Some(false), _) => None,
                (Some(true), Some(true)) => Some(Form::Feminine),
                (Some(true), _) => Some(Form::Masculine),
            };
            lesson.add_person(&bytes_of_words(&pair.source, mention.places), form);
        }
        lessons.push(lesson);
    }
    Ok(lessons)
}

/// `words` counts the runs of `text` between spaces.
fn bytes_of_words(text: &str, words: Range<usize>) -> Range<usize> {
    let all = Vec::from_iter(text.split_whitespace());
    let start_of = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    let last = all[words.end - 1];
    start_of(all[words.start])..start_of(last) + last.len()
}

/// The file has a sentence a line, in which every noun for a person is marked.
pub fn sentences(file: &Path, rng: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
    let mut lessons = Vec::new();
    for (index, line) in input::read_all(file)?.iter().enumerate() {
        let place = format!("{}, line {}", file.display(), index + 1);
        let sentence = line.parse().map_err(|cause| anyhow!("{place}: {cause}"))?;
        let mut lesson = with_drawn_genders(&sentence, rng);
        lesson.add_things(&[]);
        lessons.push(lesson);
    }
    Ok(lessons)
}

/// These mark only the people whose gender some translation shows, so they teach no things.
pub fn translated_sentences(rng: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
    let sentences = english_sentences()?;
    let lesson = |sentence| with_drawn_genders(sentence, rng);
    Ok(sentences.iter().map(lesson).collect())
}

fn with_drawn_genders(sentence: &Variable, rng: &mut ChaCha8Rng) -> Lesson {
    let forms = [(); PEOPLE].map(|()| *Form::BOTH.choose(rng).expect("there are two"));
    let mut filled = sentence.fill(|person| forms[person % PEOPLE]);
    if rng.random_bool(CARELESS_SHARE) {
        filled.text.make_ascii_lowercase();
    }
    let mut lesson = Lesson::new(&filled.text);
    for noun in &filled.names {
        let mut choices = filled.choices.iter();
        let is_stated = choices.any(|choice| choice.person == noun.person);
        lesson.add_person(&noun.span, is_stated.then_some(forms[noun.person % PEOPLE]));
    }
    lesson
}
