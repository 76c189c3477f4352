//! A second try for the nouns that a model does not know. It writes "Falconerin" for "falconer", so
//! the line is translated again with a *stand-in*, a common noun such as "teacher". The stand-in's
//! translation is then replaced with the noun table's: "Falknerin". The two decline alike and both
//! start with a vowel or neither does, so the words around them stay right.

use std::ops::Range;

use super::{Change, Checker, Choices, Segment, apply, review::Review};
use crate::{
    Language,
    gender::{Person, with_capitals_of},
    languages::lexicon::{self, Noun, NounClass},
    text::words::without_accents,
};

/// A line with stand-ins for its rare nouns.
pub struct Simplified {
    pub source: String,
    checker: &'static Checker,
    swaps: Vec<Swap>,
}

struct Swap {
    rare: Noun,
    stand_in: Noun,
    is_plural: bool,
}

impl Checker {
    /// `None` if the translation has a noun for each person of its source.
    pub fn simplify(&'static self, segment: Segment) -> Option<Simplified> {
        let review = Review::new(self, segment, Choices::default());
        let portrayal = &review.portrayal;
        let mut swaps: Vec<Swap> = Vec::new();
        let mut changes = Vec::new();
        for (index, person) in portrayal.people.iter().enumerate() {
            let Some(english) = review.missing_noun(index) else {
                continue;
            };
            let is_unused = |stand_in: &Noun| {
                !segment.source.to_lowercase().contains(stand_in.english)
                    && swaps
                        .iter()
                        .all(|swap| swap.stand_in.english != stand_in.english)
            };
            if let Some(rare) = self.regular_noun(english)
                && let Some(stand_in) = self
                    .stand_ins()
                    .find(|stand_in| are_alike(stand_in, &rare) && is_unused(stand_in))
            {
                changes.extend(english_changes(segment.source, person, stand_in.english));
                swaps.push(Swap {
                    rare,
                    stand_in,
                    is_plural: person.is_plural,
                });
            }
        }
        (!swaps.is_empty()).then(|| Simplified {
            source: apply(segment.source, &changes),
            checker: self,
            swaps,
        })
    }

    /// The usual translation of an English noun, if it has all its forms.
    fn regular_noun(&self, english: &str) -> Option<Noun> {
        let is_english = |noun: &Noun| noun.english.replace('-', " ").eq_ignore_ascii_case(english);
        let usual = lexicon::nouns(self.language).find(is_english)?;
        let has_plurals = usual.masculine_plural.and(usual.feminine_plural).is_some();
        (has_plurals && usual.class != NounClass::Fixed).then_some(usual)
    }

    fn stand_ins(&self) -> impl Iterator<Item = Noun> {
        let all = Language::English
            .words("noun stand-ins")
            .filter_map(|english| self.regular_noun(english));
        all.filter(|noun| noun.masculine != noun.feminine)
    }
}

impl Simplified {
    /// `translation`, which is of [`Self::source`], with the rare nouns put back. It is `None` if
    /// the model has not translated a stand-in as the table does.
    pub fn restore(&self, translation: &str) -> Option<String> {
        let review = Review::new(
            self.checker,
            Segment::new(&self.source, translation),
            Choices::default(),
        );
        let portrayal = &review.portrayal;
        let mut changes = Vec::new();
        for swap in &self.swaps {
            let mut nouns = portrayal
                .showings
                .iter()
                .filter(|showing| showing.is_listed_noun);
            let showing = nouns
                .find(|showing| portrayal.noun(showing.person) == Some(swap.stand_in.english))?;
            changes.push(swap.change(translation, showing.head.clone())?);
        }
        Some(apply(translation, &changes))
    }
}

impl Swap {
    /// Replaces the stand-in at `word`, and keeps any ending for its case.
    fn change(&self, translation: &str, word: Range<usize>) -> Option<Change> {
        let forms = |noun: &Noun| match self.is_plural {
            true => [noun.feminine_plural, noun.masculine_plural],
            false => [noun.feminine, noun.masculine],
        };
        let written = &translation[word.clone()];
        for (stand_in, rare) in forms(&self.stand_in).into_iter().zip(forms(&self.rare)) {
            let stand_in = stand_in?;
            if written.to_lowercase().starts_with(&stand_in.to_lowercase())
                && written.len() <= stand_in.len() + "es".len()
            {
                let text = with_capitals_of(written, rare?);
                return Some(Change {
                    span: word.start..word.start + stand_in.len(),
                    text,
                });
            }
        }
        None
    }
}

fn are_alike(left: &Noun, right: &Noun) -> bool {
    let starts_with_vowel = |noun: &Noun| {
        let first = without_accents(&noun.masculine.unwrap_or_default().to_lowercase());
        first.starts_with(['a', 'e', 'i', 'o', 'u', 'h'])
    };
    // Where nouns decline, no article elides.
    match (left.declension, right.declension) {
        (None, None) => starts_with_vowel(left) == starts_with_vowel(right),
        (left, right) => left == right,
    }
}

/// Puts `stand_in` for a person's noun, and mends any "a" or "an" before it.
fn english_changes(source: &str, person: &Person, stand_in: &str) -> Vec<Change> {
    let plural = lexicon::english_nouns()
        .find(|noun| noun.word == stand_in)
        .and_then(|noun| noun.plural);
    let noun = plural.filter(|_| person.is_plural).unwrap_or(stand_in);
    let mut changes = vec![Change {
        span: person.span.clone(),
        text: noun.into(),
    }];
    let before = source[..person.span.start].trim_end();
    let article = before
        .rsplit(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    if matches!(article, "a" | "an" | "A" | "An") {
        let ending = if noun.starts_with(['a', 'e', 'i', 'o']) {
            "n"
        } else {
            ""
        };
        changes.push(Change {
            span: before.len() - article.len() + 1..before.len(),
            text: ending.into(),
        });
    }
    changes
}
