//! One segment as it is checked: its people, what is known of their genders, and the words of the
//! translation that show them.

use super::{Checker, Choices, Segment};
use crate::{
    Form, Language,
    gender::{
        Certainty, Naming, OpenPronoun, Person, Portrayal, Showing, Statement, Verdict,
        find_everybody,
    },
    text::scan::without_markup,
};

pub(super) struct Review<'a> {
    pub segment: Segment<'a>,
    pub choices: Choices,
    pub language: Language,
    pub portrayal: Portrayal,
    /// One for each person, however often the English speaks of them.
    pub characters: Vec<Character>,
}

pub(super) struct Character {
    /// Their [`Person::identity`].
    pub identity: usize,
    pub gender: Statement,
    /// The English word that shows the gender, which may be in a neighbouring segment.
    pub cue: Option<String>,
}

impl<'a> Review<'a> {
    pub fn new(checker: &Checker, segment: Segment<'a>, choices: Choices) -> Self {
        Self::with_verdicts(checker, segment, choices, &[])
    }

    /// `verdicts` are the learned reader's, on the segment's English.
    pub fn with_verdicts(
        checker: &Checker,
        segment: Segment<'a>,
        choices: Choices,
        verdicts: &[Verdict],
    ) -> Self {
        let [source, translation] = [segment.source, segment.translation].map(without_markup);
        let portrayal = checker
            .detector
            .portray(&source, &translation, choices.voices(), verdicts);
        let mut characters = Vec::new();
        for (index, person) in portrayal.people.iter().enumerate() {
            if person.identity == index {
                characters.push(Character::new(person, &source));
            }
        }
        let mut review = Self {
            segment,
            choices,
            language: checker.language,
            portrayal,
            characters,
        };
        review.learn_from_neighbours(&source);
        review
    }

    /// "She is late." in the next segment makes a woman of the doctor in "Where is the doctor?"
    fn learn_from_neighbours(&mut self, source: &str) {
        let Segment { before, after, .. } = self.segment;
        let is_open = |character: &Character| !matches!(character.gender, Statement::Stated(_));
        if (before.is_empty() && after.is_empty()) || !self.characters.iter().any(is_open) {
            return;
        }
        let before = without_markup(before);
        let text = format!("{before}\n{source}\n{}", without_markup(after));
        let in_context = find_everybody(&text, self.choices.voices());
        for character in self
            .characters
            .iter_mut()
            .filter(|character| is_open(character))
        {
            let own = &self.portrayal.people[character.identity];
            let start = before.len() + 1 + own.span.start;
            // Another segment's "I" and "you" may be other people.
            if matches!(own.naming, Naming::Noun | Naming::Name)
                && let Some(person) = in_context.iter().find(|person| person.span.start == start)
                && person.gender != Statement::Unstated
            {
                *character = Character {
                    identity: character.identity,
                    ..Character::new(person, &text)
                };
            }
        }
        // A pronoun may also mean somebody from the segment before.
        let may_be_meant = |person: &Person, form: Form| match person.gender {
            Statement::Stated(own) => own == form,
            _ => matches!(person.naming, Naming::Name),
        };
        self.portrayal.open_pronouns.retain(|pronoun| {
            !in_context
                .iter()
                .any(|person| person.span.end <= before.len() && may_be_meant(person, pronoun.form))
        });
    }

    pub fn showings(&self, identity: usize) -> impl Iterator<Item = &Showing> + Clone {
        self.portrayal.showings_of(identity)
    }

    /// The showings that are enough to say that a person has been given this gender.
    pub fn evidence(&self, identity: usize, form: Form) -> impl Iterator<Item = &Showing> + Clone {
        self.showings(identity).filter(move |showing| {
            showing.certainty == Certainty::Sure && showing.inflections[0].shows(form)
        })
    }

    pub fn is_shown_as(&self, identity: usize, form: Form) -> bool {
        self.evidence(identity, form).next().is_some()
    }

    /// The identities of the people whom `pronoun` may mean, if the translation has a noun for each,
    /// and the English states no gender for any.
    pub fn rivals_for(&self, pronoun: &OpenPronoun) -> Option<Vec<usize>> {
        let mut rivals = Vec::new();
        for &candidate in &pronoun.candidates {
            let person = &self.portrayal.people[candidate];
            let character = self
                .characters
                .iter()
                .find(|character| character.identity == person.identity)?;
            let has_noun = self
                .showings(person.identity)
                .any(|showing| showing.is_noun);
            if person.naming != Naming::Noun
                || !has_noun
                || matches!(character.gender, Statement::Stated(_))
            {
                return None;
            }
            rivals.insert(0, person.identity);
        }
        Some(rivals)
    }
}

impl Character {
    fn new(person: &Person, text: &str) -> Self {
        Self {
            identity: person.identity,
            gender: person.gender,
            cue: person.cue.clone().map(|cue| text[cue].into()),
        }
    }
}
