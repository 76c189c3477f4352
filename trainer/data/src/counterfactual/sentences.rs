//! Training pairs from the natural sentences in `models/sentences`. Unlike a frame, each has its own
//! nouns, and it may have plurals, "I" and "you", or several sentences. As from a frame, each use
//! makes two *twins*, which differ in the gender of one person or of all the unstated ones.

use std::{collections::BTreeSet, ops::Range};

use anyhow::{Result, anyhow};
use doctora_core::{
    Form,
    sentences::{Filled, Place, Variable},
};
use rand::{Rng, seq::IteratorRandom};
use rand_chacha::ChaCha8Rng;

use super::{
    Settings,
    english_side::with_leading_mark,
    pairs::{draw_form, draw_unstated_form},
};
use crate::corpus::{Focus, Mention, Pair};

macro_rules! files {
    ($($name:literal),*) => {
        [$(include_str!(concat!("../../../../models/sentences/", $name, ".tsv"))),*]
    };
}

const FILES: [&str; 8] = files!(
    "biographies",
    "chat",
    "family",
    "groups",
    "news",
    "stories",
    "web",
    "work"
);
/// These name a person, but take no mark.
const PRONOUNS: [&str; 9] = ["i", "me", "we", "us", "you", "they", "them", "their", "my"];
/// No sentence has more people.
const PEOPLE: usize = 9;

pub struct Sentence {
    english: Variable,
    target: Variable,
}

/// The genders of one twin's people.
#[derive(Clone, Copy)]
struct Genders {
    /// By person, for those who are stated or marked.
    own: [Option<Form>; PEOPLE],
    unstated: Form,
    /// The person whose first noun has a mark after it.
    marked: Option<usize>,
}

/// There are none for a language that the files lack.
pub fn translated_into(language: &str) -> Result<Vec<Sentence>> {
    let parse = |cell: &str| cell.parse::<Variable>().map_err(|cause| anyhow!(cause));
    let mut sentences = Vec::new();
    for file in FILES {
        let mut rows = file.lines().map(|line| Vec::from_iter(line.split('\t')));
        let heading = rows.next().unwrap_or_default();
        let Some(column) = heading.iter().position(|&code| code == language) else {
            continue;
        };
        for cells in rows {
            sentences.push(Sentence {
                english: parse(cells[0])?,
                target: parse(cells[column])?,
            });
        }
    }
    Ok(sentences)
}

pub fn english_sentences() -> Result<Vec<Variable>> {
    let sentences = translated_into("en")?.into_iter();
    Ok(sentences.map(|sentence| sentence.english).collect())
}

impl Sentence {
    pub fn english(&self) -> String {
        self.english.fill(|_| Form::Masculine).text
    }

    /// The masculine twin and the feminine one.
    pub fn twins(&self, settings: &Settings, rng: &mut ChaCha8Rng) -> [Pair; 2] {
        let english = self.english.fill(|_| Form::Masculine);
        let stated: BTreeSet<usize> = english.choices.iter().map(|place| place.person).collect();
        let mut genders = Genders {
            own: [None; PEOPLE],
            unstated: draw_unstated_form(settings, rng),
            marked: None,
        };
        for &person in &stated {
            genders.own[person] = Some(draw_form(rng));
        }
        if rng.random_bool(settings.marks) {
            let people = nouns(&english).map(|noun| noun.person);
            genders.marked = people.filter(|person| !stated.contains(person)).choose(rng);
        }

        let differing = genders.marked.or(stated.into_iter().choose(rng));
        Form::BOTH.map(|form| {
            match differing {
                Some(person) => genders.own[person] = Some(form),
                None if settings.feminine > 0.0 => genders.unstated = form,
                None => {}
            }
            self.pair(genders)
        })
    }

    fn pair(&self, genders: Genders) -> Pair {
        let form_of = |person: usize| genders.own[person].unwrap_or(genders.unstated);
        let english = self.english.fill(form_of);
        let target = self.target.fill(form_of);
        let choices: Vec<Range<usize>> = target.choices.into_iter().map(|at| at.span).collect();

        // A mark at the start of the line is a word, and one after a noun is not.
        let shift = usize::from(genders.unstated == Form::Feminine);
        let mut people = Vec::new();
        for noun in nouns(&english) {
            let words = Focus::on(&english.text, std::slice::from_ref(&noun.span)).words();
            people.push(Mention {
                places: words.start + shift..words.end + shift,
                is_stated: Some(genders.own[noun.person].is_some()),
                is_feminine: Some(form_of(noun.person) == Form::Feminine),
                first_is_stated: None,
            });
        }
        let mut source = english.text.clone();
        if let Some(noun) = nouns(&english).find(|noun| Some(noun.person) == genders.marked) {
            source.insert_str(noun.span.end, form_of(noun.person).mark());
        }
        Pair {
            source: with_leading_mark(source, genders.unstated),
            focus: Focus::on(&target.text, &choices),
            target: target.text,
            people,
        }
    }
}

fn nouns(english: &Filled) -> impl Iterator<Item = &Place> {
    english.names.iter().filter(|name| {
        let word = english.text[name.span.clone()].to_lowercase();
        !PRONOUNS.contains(&word.as_str())
    })
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    fn check(english: &str, german: &str, marks: f64, expected: [[&str; 2]; 2]) {
        let sentence = Sentence {
            english: english.parse().unwrap(),
            target: german.parse().unwrap(),
        };
        let settings = Settings {
            marks,
            feminine: f64::MIN_POSITIVE,
            ..Settings::default()
        };
        let twins = sentence.twins(&settings, &mut ChaCha8Rng::seed_from_u64(1));
        assert_eq!(twins.map(|pair| [pair.source, pair.target]), expected);
    }

    #[test]
    fn twins_differ_in_a_stated_person_a_marked_one_or_everybody() {
        let german = "{1:Der Wirt/Die Wirtin} mag {2:Köche/Köchinnen}.";
        check(
            "The [1:host] likes {1:his/her} [2:cooks].",
            german,
            0.0,
            [
                ["The host likes his cooks.", "Der Wirt mag Köche."],
                ["The host likes her cooks.", "Die Wirtin mag Köche."],
            ],
        );
        check(
            "[1:I] like [2:cooks].",
            "Ich mag {2:Köche/Köchinnen}.",
            1.0,
            [
                ["I like cooks[+m].", "Ich mag Köche."],
                ["I like cooks[+f].", "Ich mag Köchinnen."],
            ],
        );
        check(
            "The [1:host] likes [2:cooks].",
            german,
            0.0,
            [
                ["The host likes cooks.", "Der Wirt mag Köche."],
                ["[+f] The host likes cooks.", "Die Wirtin mag Köchinnen."],
            ],
        );
    }
}
