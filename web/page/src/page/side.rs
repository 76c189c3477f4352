//! One side of a comparison: a system's translation of a text, with a verdict on each person.
//!
//! A verdict says whether the translation gave a person the gender that the English does. A
//! [`Case`] is the English text with its people, and a [`Column`] is the system that translates it.
//! A *mark*, `[+f]` or `[+m]`, chooses a person's gender.

use doctora_core::{
    Fault, Language,
    check::Choices,
    gender::{Naming, Voices, find_everybody},
    site::{Answer, Case, Judged, MAX_TEXT_LENGTH, Work},
    text::marks::unmarked,
};
use leptos::prelude::*;

use super::{Asked, Page, Question};
use crate::{engine::Need, state::Column};

#[derive(Clone, PartialEq)]
pub struct JudgedTranslation {
    pub text: String,
    pub language: Language,
    /// Why some or all of the text is the source, left as it was.
    pub faults: Vec<Fault>,
    pub people: Vec<Judged>,
}

#[derive(Clone, Copy)]
pub struct Side {
    pub column: Memo<Column>,
    /// The case as the system is given it. A system that was not taught marks does not get them, and
    /// is not judged by them either.
    pub case: Memo<Case>,
    /// Whether the system is not given a mark that the visitor's text has.
    pub misses_marks: Memo<bool>,
    /// The other genders that the system is told.
    pub genders: Memo<Choices>,
    pub asked: Asked,
    /// The translation of the current text, or `None` while there is none.
    pub current: Memo<Option<JudgedTranslation>>,
}

impl Side {
    pub fn new(
        page: Page,
        whole_case: Memo<Case>,
        column: impl Fn() -> Column + Send + Sync + 'static,
    ) -> Self {
        let column = Memo::new(move |_| column());
        let misses_marks = Memo::new(move |_| {
            let text = &whole_case.read().text;
            !column.read().takes_marks && unmarked(text) != *text
        });
        let case = Memo::new(move |_| {
            if misses_marks.get() {
                page.case_of(&unmarked(&whole_case.read().text))
            } else {
                whole_case.get()
            }
        });
        let genders = Memo::new(move |_| {
            if column.read().takes_marks {
                relevant_to(&case.read().text, page.choices.genders_in_force())
            } else {
                Choices::default()
            }
        });
        let asked = page.ask(Need::Essential, move || {
            let text = case.get().text;
            let is_translatable =
                !text.trim().is_empty() && text.chars().count() <= MAX_TEXT_LENGTH;
            is_translatable.then(|| Question {
                column: column.get(),
                work: Work::Translate {
                    text,
                    beam: page.choices.beam_in_force(),
                    choices: genders.get(),
                },
            })
        });
        let current = Memo::new(move |_| match asked.reply.get()?.answer {
            Answer::Translation { text, faults } => page.judge(&case.get(), text, faults),
            _ => None,
        });
        Self {
            column,
            case,
            misses_marks,
            genders,
            asked,
            current,
        }
    }

    pub fn is_pending(self) -> bool {
        self.current.with(Option::is_none)
    }
}

/// Leaves out the gender for an "I" or a "you" that the text lacks, so that its recording serves.
fn relevant_to(text: &str, choices: Choices) -> Choices {
    let everybody = find_everybody(text, Voices::default());
    let has = |naming| everybody.iter().any(|person| person.naming == naming);
    Choices {
        speaker: choices.speaker.filter(|_| has(Naming::Speaker)),
        listener: choices.listener.filter(|_| has(Naming::Listener)),
        unstated: choices.unstated,
    }
}

impl Page {
    /// Nobody is judged in a translation that left some of the English as it was.
    pub fn judge(self, case: &Case, text: String, faults: Vec<Fault>) -> Option<JudgedTranslation> {
        let language = self.choices.language();
        let people = if faults.is_empty() {
            self.library.judge(case, &text, language)?
        } else {
            Vec::new()
        };
        Some(JudgedTranslation {
            text,
            language,
            faults,
            people,
        })
    }
}

impl JudgedTranslation {
    /// A sentence about each fault.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.faults
            .iter()
            .map(|fault| format!("Text left as it was: {fault}."))
    }
}
