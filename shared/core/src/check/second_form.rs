//! Tells a true *second form*, which makes somebody a woman, from a translation that is only worded
//! in another way.

use super::{Checker, Choices, Segment, review::Review};
use crate::{
    Form,
    gender::{Naming, Person, Reading, Statement},
    text::words::{without_accents, words},
};

/// A word's two genders start with this many letters in common, unless it is a determiner.
const SHARED_LETTERS: usize = 3;

impl Checker {
    /// Whether `other` is a feminine version of the segment's translation. It is if more of its
    /// words are known to show a woman, or if the two differ only as unknown nouns' genders would.
    /// It must make up no word, and make no woman of somebody whom the English shows to be a man.
    pub fn is_second_form(&self, segment: Segment, other: &str) -> bool {
        let first = self.count_readings(segment);
        let second = self.count_readings(Segment::new(segment.source, other));
        let is_feminine =
            second.feminine > first.feminine || differ_in_endings(segment.translation, other);
        is_feminine && second.wrong <= first.wrong
    }

    fn count_readings(&self, segment: Segment) -> Counts {
        let review = Review::new(self, segment, Choices::default());
        let mut counts = Counts {
            feminine: 0,
            wrong: self.made_up_feminines(segment).len(),
        };
        for showing in &review.portrayal.showings {
            let is_feminine = showing.inflections[0].shows(Form::Feminine);
            if showing.reading() == Reading::Conflicting
                || (is_feminine && showing.is_noun && review.includes_a_man(showing.person))
            {
                counts.wrong += 1;
            } else if is_feminine {
                counts.feminine += 1;
            }
        }
        counts
    }
}

impl Review<'_> {
    /// As "the violinist Igor Petrov" does, and the teachers in "my mum and dad are teachers".
    fn includes_a_man(&self, person: usize) -> bool {
        let people = &self.portrayal.people;
        let own = &people[person];
        let is_own_name =
            |other: &Person| other.identity == own.identity && other.naming == Naming::Name;
        match own.gender {
            Statement::Stated(form) => form == Form::Masculine,
            Statement::Possible(form) => {
                form == Form::Masculine && (own.is_plural || people.iter().any(is_own_name))
            }
            Statement::Unstated => {
                own.is_plural && self.may_be_stated(own.identity, Form::Masculine)
            }
        }
    }
}

struct Counts {
    feminine: usize,
    /// Words that are malformed, or feminine for a man.
    wrong: usize,
}

/// Whether some word has got a longer or another ending, and only short words have changed besides.
fn differ_in_endings(first: &str, second: &str) -> bool {
    let plain_words = |text: &str| -> Vec<String> {
        let all = words(text).into_iter();
        all.map(|word| without_accents(&word.lower)).collect()
    };
    let first = plain_words(first);
    let second = plain_words(second);
    let is_short = |word: &str| word.len() <= SHARED_LETTERS;
    let mut has_new_ending = false;
    for (old, new) in first.iter().zip(&second).filter(|(old, new)| old != new) {
        let shared = old.chars().zip(new.chars()).take_while(|(a, b)| a == b);
        let has_new_vowel = matches!(new.strip_prefix(old.as_str()), Some("e" | "a"));
        if has_new_vowel || (shared.count() >= SHARED_LETTERS && new.len() >= old.len()) {
            has_new_ending = true;
        } else if !is_short(old) {
            return false;
        }
    }
    has_new_ending && first.len() == second.len()
}
