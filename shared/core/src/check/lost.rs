//! Finds the people whom a translation has *lost*: it has dropped them, or made a thing of them, as
//! in "la panadería" for "the baker".

use super::{Checker, Choices, Segment, review::Review};
use crate::gender::{Naming, is_rare_noun, surely_names_person};

impl Checker {
    /// How many of the source's nouns for one person have no noun for a person in the translation.
    pub fn lost_people(&self, segment: Segment) -> usize {
        let review = Review::new(self, segment, Choices::default());
        let people = review.portrayal.people.iter().enumerate();
        let is_lost = |index: usize| {
            let is_known = |noun: &str| self.detector.knows(noun);
            review.sure_noun(index).is_some_and(is_known) && !review.has_noun_for(index)
        };
        people
            .filter(|&(index, person)| !person.is_plural && is_lost(index))
            .count()
    }
}

impl Review<'_> {
    /// A person's English noun, if the translation lacks it. For a rare noun, a model makes up a
    /// word or writes one that looks alike, so there only the table's own translations count.
    pub(super) fn missing_noun(&self, person: usize) -> Option<&str> {
        let english = self.sure_noun(person)?;
        let is_missing = if is_rare_noun(english) {
            let part = &self.portrayal.parts[person];
            let showings = self.portrayal.showings.iter();
            let own = showings.filter(|showing| showing.person == person);
            !own.flat_map(|showing| &showing.english)
                .any(|noun| part.is_noun(noun))
        } else {
            !self.portrayal.people[person].is_plural && !self.has_noun_for(person)
        };
        is_missing.then_some(english)
    }

    /// A person's English noun, unless it may be something else, such as a verb or a name.
    fn sure_noun(&self, person: usize) -> Option<&str> {
        let english = self.portrayal.noun(person)?;
        let person = &self.portrayal.people[person];
        let written = &self.segment.source[person.span.clone()];
        (person.naming == Naming::Noun && surely_names_person(english, written)).then_some(english)
    }

    fn has_noun_for(&self, person: usize) -> bool {
        let mut showings = self.portrayal.showings.iter();
        showings.any(|showing| showing.person == person && showing.is_noun)
    }
}
