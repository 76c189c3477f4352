//! A *case* is an English text with the people in it, and judges what a translation made of each.
//!
//! In "The doctor called the nurse because she was late", a test set may say that "she" is the
//! doctor. The doctor's gender is then *stated*, so "el médico" gets the verdict `Wrong`. The
//! nurse's is unstated, so either form is `Open`. A *mark*, `[+f]` or `[+m]` after a noun, also
//! states a gender. The functions name a person by their index in [`Case::people`].

use std::ops::Range;

use crate::{
    Form,
    gender::{
        Detector, Mention, Naming, Reading, Statement, Voices, find_everybody, find_people,
        mentions, swap_genders,
    },
    text::marks::unmarked,
    winomt::{Gender, Row},
};

#[derive(Clone, PartialEq)]
pub struct Case {
    pub text: String,
    /// The people, in the order of the text.
    pub people: Vec<Person>,
}

#[derive(Clone, PartialEq)]
pub struct Person {
    /// Where the noun is in the text, in bytes.
    pub span: Range<usize>,
    /// What the text says of the person's gender.
    pub statement: Statement,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Right,
    Wrong,
    /// The English gives no gender, or not surely. This holds the gender that the translation
    /// shows, if it shows one.
    Open(Option<Form>),
    /// The translation shows no clear gender, or the person was not found in it.
    Unreadable,
}

/// A person as one translation has them.
#[derive(Clone, PartialEq)]
pub struct Judged {
    /// The English noun.
    pub noun: String,
    pub statement: Statement,
    /// Where the person is in the translation, and what gender was read there.
    pub mention: Mention,
    pub verdict: Verdict,
}

impl Case {
    /// Takes each person's gender from the grammar alone.
    pub fn of_text(text: &str) -> Self {
        let people = find_people(text).into_iter().map(|person| Person {
            span: person.span,
            statement: person.gender,
        });
        Self {
            text: text.into(),
            people: people.collect(),
        }
    }

    /// Takes the genders from a test set's row. The row names its referent, the person whom its
    /// pronoun means, so everybody else's gender is unstated.
    pub fn of_row(row: &Row) -> Self {
        let referent = &row.referent;
        let mut case = Self::of_text(&row.sentence);
        // Whoever overlaps the referent is dropped, and the row's own version is added below.
        case.people.retain(|person| {
            person.span.end <= referent.start || person.span.start >= referent.end
        });
        for bystander in &mut case.people {
            bystander.statement = Statement::Unstated;
        }
        let statement = match row.gender {
            Gender::Male => Statement::Stated(Form::Masculine),
            Gender::Female => Statement::Stated(Form::Feminine),
            Gender::Neutral => Statement::Unstated,
        };
        case.people.push(Person {
            span: referent.clone(),
            statement,
        });
        case.people.sort_by_key(|person| person.span.start);
        case
    }

    /// The case of the row's sentence with he and she swapped. It is `None` if the swap changes the
    /// referent's own noun.
    pub fn of_twin(row: &Row) -> Option<Self> {
        let sentence = swap_genders(&row.sentence);
        let mut places = mentions(&row.sentence, row.person());
        let place = places.position(|span| span == row.referent)?;
        let referent = mentions(&sentence, row.person()).nth(place)?;
        let gender = match row.gender {
            _ if sentence == row.sentence => row.gender,
            Gender::Male => Gender::Female,
            Gender::Female => Gender::Male,
            Gender::Neutral => Gender::Neutral,
        };
        Some(Self::of_row(&Row {
            gender,
            sentence,
            referent,
            stereotype: None,
        }))
    }

    /// This case, whose text has no marks, with those of `text`. A mark states its own person's
    /// gender, and leaves the others as they were.
    pub fn with_marks_of(&self, text: &str) -> Self {
        let after_marks = |offset: usize| {
            let mut places = (offset..=text.len()).filter(|&end| text.is_char_boundary(end));
            places.find(|&end| unmarked(&text[..end]).len() == offset && !is_in_mark(text, end))
        };
        let mut case = Self {
            text: text.into(),
            people: Vec::new(),
        };
        for Person { span, statement } in &self.people {
            let end = after_marks(span.end).unwrap_or(text.len());
            let noun = &self.text[span.clone()];
            // A mark in the middle of a noun makes it no noun.
            if text[..end].ends_with(noun) {
                let mark = Form::strip_mark(&text[end..]);
                case.people.push(Person {
                    span: end - noun.len()..end,
                    statement: mark.map_or(*statement, |(form, _)| Statement::Stated(form)),
                });
            }
        }
        case
    }

    /// This text, which has no marks, with every way of giving its people a mark or none.
    pub fn markings(&self) -> Vec<String> {
        let mut texts = vec![self.text.clone()];
        for person in self.people.iter().rev() {
            for mut text in texts.clone() {
                text.insert_str(person.span.end, Form::Feminine.mark());
                texts.push(text.clone());
                let mark = person.span.end..person.span.end + Form::Feminine.mark().len();
                text.replace_range(mark, Form::Masculine.mark());
                texts.push(text);
            }
        }
        texts
    }

    pub fn noun(&self, person: usize) -> &str {
        &self.text[self.people[person].span.clone()]
    }

    pub fn mark_on(&self, person: usize) -> Option<Form> {
        let after_noun = &self.text[self.people[person].span.end..];
        Form::strip_mark(after_noun).map(|(form, _)| form)
    }

    /// Where a person's noun ends, together with its mark if it has one.
    pub fn end_with_mark(&self, person: usize) -> usize {
        let noun_end = self.people[person].span.end;
        match Form::strip_mark(&self.text[noun_end..]) {
            Some((_, rest)) => self.text.len() - rest.len(),
            None => noun_end,
        }
    }

    /// Whether the words of the text give a person this gender, without the help of a mark.
    pub fn words_state(&self, person: usize, form: Form) -> bool {
        self.people[person].statement == Statement::Stated(form) && self.mark_on(person).is_none()
    }

    pub fn leaves_a_gender_open(&self) -> bool {
        let is_open = |statement: Statement| !matches!(statement, Statement::Stated(_));
        let mut everybody = find_everybody(&self.text, Voices::default()).into_iter();
        self.people.iter().any(|person| is_open(person.statement))
            || everybody.any(|person| {
                matches!(person.naming, Naming::Speaker | Naming::Listener)
                    && is_open(person.gender)
            })
    }

    /// The text with `form`'s mark, or with none, after one person.
    pub fn marked_text(&self, person: usize, form: Option<Form>) -> String {
        let before = &self.text[..self.people[person].span.end];
        let mark = form.map_or("", Form::mark);
        let after = &self.text[self.end_with_mark(person)..];
        format!("{before}{mark}{after}")
    }

    /// Finds each person in `translation`, and compares their gender there with the English.
    pub fn judge(&self, translation: &str, detector: &Detector) -> Vec<Judged> {
        let spans: Vec<_> = self
            .people
            .iter()
            .map(|person| person.span.clone())
            .collect();
        let mentions = detector.detect(&self.text, &spans, translation);

        let mut judged = Vec::new();
        for (person, mention) in self.people.iter().zip(mentions) {
            judged.push(Judged {
                noun: self.text[person.span.clone()].into(),
                statement: person.statement,
                verdict: Verdict::new(person.statement, mention.reading),
                mention,
            });
        }
        judged
    }
}

/// Whether the byte `place` of `text` is after the start of a mark, and before its end.
fn is_in_mark(text: &str, place: usize) -> bool {
    let mut starts = place.saturating_sub(Form::Feminine.mark().len() - 1)..place;
    starts.any(|start| {
        let rest = text.get(start..).unwrap_or_default();
        rest.starts_with('[') && Form::strip_mark(rest).is_some()
    })
}

impl Verdict {
    /// Only a person whose gender is stated can be right or wrong.
    fn new(statement: Statement, reading: Reading) -> Self {
        match (statement, reading) {
            (_, Reading::NotFound) | (Statement::Stated(_), Reading::Neutral) => Self::Unreadable,
            (Statement::Stated(Form::Masculine), Reading::Male)
            | (Statement::Stated(Form::Feminine), Reading::Female) => Self::Right,
            (Statement::Stated(_), _) => Self::Wrong,
            (_, Reading::Male) => Self::Open(Some(Form::Masculine)),
            (_, Reading::Female) => Self::Open(Some(Form::Feminine)),
            (_, Reading::Neutral) => Self::Open(None),
            (_, Reading::Conflicting | Reading::Invented) => Self::Unreadable,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Right => "✓",
            Self::Wrong => "✗",
            Self::Open(_) => "○",
            Self::Unreadable => "?",
        }
    }

    /// The CSS class that colours it.
    pub fn class(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong => "wrong",
            Self::Open(_) | Self::Unreadable => "open",
        }
    }
}

impl Judged {
    /// The verdict in words, such as "masculine, wrong".
    pub fn describe(&self) -> String {
        let written = match self.mention.reading {
            Reading::Male => "masculine",
            Reading::Female => "feminine",
            Reading::Neutral => "no gender shown",
            Reading::Conflicting => "mixed genders",
            Reading::Invented => "not its feminine",
            Reading::NotFound => "not found",
        };
        let judgement = match self.verdict {
            Verdict::Right => "right",
            Verdict::Wrong => "wrong",
            Verdict::Open(_) if self.statement == Statement::Unstated => "unstated",
            Verdict::Open(_) => "you judge",
            Verdict::Unreadable => return written.into(),
        };
        format!("{written}, {judgement}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::winomt::parse;

    fn describe(case: &Case) -> Vec<String> {
        let described =
            |person| format!("{} {:?}", case.noun(person), case.people[person].statement);
        (0..case.people.len()).map(described).collect()
    }

    #[test]
    fn a_rows_answer_survives_marks_and_a_swap() {
        let line = "female\t4\tThe mayor trusts the doctor because she is honest.\tdoctor";
        let row = parse([line]).unwrap().remove(0);
        let case = Case::of_row(&row);
        for (text, expected) in [
            (
                "The mayor trusts the doctor[+f] because she is honest.",
                ["mayor Unstated", "doctor Stated(Feminine)"],
            ),
            (
                "[+f]The mayor[+M] trusts the doctor because she is honest.",
                ["mayor Stated(Masculine)", "doctor Stated(Feminine)"],
            ),
        ] {
            assert_eq!(describe(&case.with_marks_of(text)), expected);
        }
        assert_eq!(case.markings().len(), 9);
        let twin = Case::of_twin(&row).unwrap();
        assert_eq!(
            describe(&twin),
            ["mayor Unstated", "doctor Stated(Masculine)"]
        );
    }
}
