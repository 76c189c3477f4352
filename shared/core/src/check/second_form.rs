//! Tells a true *second form*, which makes somebody a woman, from a translation that is only worded
//! in another way.

use super::{Checker, Choices, Segment, review::Review};
use crate::{
    Form,
    gender::Reading,
    text::words::{without_accents, words},
};

/// A word's two genders start with this many letters in common, unless it is a determiner.
const SHARED_LETTERS: usize = 3;

impl Checker {
    /// Whether `other` is a feminine version of the segment's translation. It is if more of its
    /// words are known to show a woman, or if the two differ only as unknown nouns' genders would.
    pub fn is_second_form(&self, segment: Segment, other: &str) -> bool {
        let first = self.count_readings(segment);
        let second = self.count_readings(Segment::new(segment.source, other));
        let is_feminine =
            second.feminine > first.feminine || differ_in_endings(segment.translation, other);
        is_feminine && second.malformed <= first.malformed
    }

    fn count_readings(&self, segment: Segment) -> Counts {
        let review = Review::new(self, segment, Choices::default());
        let mut counts = Counts::default();
        for showing in &review.portrayal.showings {
            if showing.reading() == Reading::Conflicting {
                counts.malformed += 1;
            } else if showing.inflections[0].shows(Form::Feminine) {
                counts.feminine += 1;
            }
        }
        counts
    }
}

#[derive(Default)]
struct Counts {
    feminine: usize,
    malformed: usize,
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
