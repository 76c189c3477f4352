//! Finds the two *rival wordings* of a person: a translation as far as that person's noun, as it
//! was written and in the other gender. A model can then say how it weighs the two.

use std::ops::Range;

use super::{Checker, Choices, Segment, apply, review::Review};
use crate::{
    Form,
    gender::{Reading, overlap},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Rivals {
    /// The gender that the translation has.
    pub written: Form,
    /// The translation before the person's words.
    before: String,
    own: String,
    other: String,
}

impl Rivals {
    /// The person's noun with its article and adjectives.
    pub fn words(&self, form: Form) -> &str {
        if form == self.written {
            &self.own
        } else {
            &self.other
        }
    }

    /// The translation up to the end of those words, with the masculine first.
    pub fn beginnings(&self) -> [String; 2] {
        Form::BOTH.map(|form| format!("{}{}", self.before, self.words(form)))
    }
}

impl Checker {
    /// `person` is a noun's bytes in the source. The result is `None` unless its translation shows
    /// one gender, and the rules know the other.
    pub fn rivals(&self, segment: Segment, person: &Range<usize>) -> Option<Rivals> {
        let review = Review::new(self, segment, Choices::default());
        let portrayal = &review.portrayal;
        let showing = portrayal.showings.iter().find(|showing| {
            showing.is_noun && overlap(&portrayal.people[showing.person].span, person)
        })?;
        let written = match showing.reading() {
            Reading::Male => Form::Masculine,
            Reading::Female => Form::Feminine,
            _ => return None,
        };
        let mut changes = review.changes(&showing.inflections[0], written.other().into())?;
        // An elided word before the phrase may change with it: "de la" and "du".
        let starts = changes.iter().map(|change| change.span.start);
        let start = starts.fold(showing.span.start, usize::min);
        let ends = changes.iter().map(|change| change.span.end);
        let end = ends.fold(showing.head.end, usize::max);
        for change in &mut changes {
            change.span = change.span.start - start..change.span.end - start;
        }
        let own = &segment.translation[start..end];
        (!changes.is_empty()).then(|| Rivals {
            written,
            before: segment.translation[..start].into(),
            own: own.into(),
            other: apply(own, &changes),
        })
    }
}
