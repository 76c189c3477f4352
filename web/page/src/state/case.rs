//! A *case* is an English text with the people in it, and judges what a translation made of each.
//!
//! In "The doctor called the nurse because she was late", a test set may say that "she" is the
//! doctor. The doctor's gender is then *stated*, so "el médico" gets the verdict `Wrong`. The
//! nurse's is unstated, so either form is `Open`. A *mark*, `[+f]` or `[+m]` after a noun, also
//! states a gender. The functions name a person by their index in [`Case::people`].

use std::ops::Range;

use doctora_core::{
    Form,
    gender::{
        Detector, Mention, Naming, Reading, Statement, Voices, find_everybody, find_people,
        swap_genders,
    },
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

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Right,
    Wrong,
    /// The person's words disagree, or one of them does not exist.
    Malformed,
    /// The English gives no gender, or not surely. This holds the gender that the translation
    /// shows, if it shows one.
    Open(Option<Form>),
    /// The translation shows no gender, or the person was not found in it.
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

    /// The case with one person as a man or a woman. A mark alone may lose against a pronoun, so
    /// a text that states the other gender has its genders swapped first.
    pub fn with_gender(&self, person: usize, form: Form) -> Self {
        if self.words_state(person, form.other()) {
            let swapped = Self::of_text(&swap_genders(&self.text));
            if swapped.people.len() == self.people.len() {
                return swapped.with_mark(person, form);
            }
        }
        self.with_mark(person, form)
    }

    /// Sets one person's mark, and moves the spans after it. What is stated of each person stays.
    fn with_mark(&self, person: usize, form: Form) -> Self {
        let text = self.marked_text(person, Some(form));
        let noun_end = self.people[person].span.end;
        let moved = |offset: usize| {
            if offset > noun_end {
                offset + text.len() - self.text.len()
            } else {
                offset
            }
        };
        let mut people = self.people.clone();
        for Person { span, .. } in &mut people {
            *span = moved(span.start)..moved(span.end);
        }
        Self { text, people }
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

impl Verdict {
    fn new(statement: Statement, reading: Reading) -> Self {
        let written = match reading {
            Reading::Male => Some(Form::Masculine),
            Reading::Female => Some(Form::Feminine),
            Reading::Neutral => None,
            Reading::Conflicting | Reading::Invented => return Self::Malformed,
            Reading::NotFound => return Self::Unreadable,
        };
        let Statement::Stated(stated) = statement else {
            return Self::Open(written);
        };
        match written {
            Some(written) if written == stated => Self::Right,
            Some(_) => Self::Wrong,
            None => Self::Unreadable,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Right => "✓",
            Self::Wrong | Self::Malformed => "✗",
            Self::Open(_) => "○",
            Self::Unreadable => "?",
        }
    }

    /// The CSS class that colours it.
    pub fn class(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::Wrong | Self::Malformed => "wrong",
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
            Reading::Invented => "an invented word",
            Reading::NotFound => "not found",
        };
        let judgement = match self.verdict {
            Verdict::Right => "right",
            Verdict::Wrong | Verdict::Malformed => "wrong",
            Verdict::Open(_) if self.statement == Statement::Unstated => "unstated",
            Verdict::Open(_) => "you judge",
            Verdict::Unreadable => return written.into(),
        };
        format!("{written}, {judgement}")
    }
}
