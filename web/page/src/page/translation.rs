//! Gets a text translated. The translation is *recorded* if it came with the site, as those of the
//! examples and of the WinoMT test set do. Otherwise the worker makes it *live*.

use doctora_bridge::protocol::{Answer, Job, Work, unmarked};
use doctora_core::{Beam, Fault, check::Choices};
use leptos::prelude::*;

use super::Page;
use crate::state::{Column, MAX_TEXT_LENGTH};

/// A text, and the system that is to translate it.
#[derive(Clone, PartialEq)]
pub struct Order {
    pub column: Column,
    pub text: String,
}

impl Order {
    fn is_translatable(&self) -> bool {
        !self.text.trim().is_empty() && self.text.chars().count() <= MAX_TEXT_LENGTH
    }
}

#[derive(Clone, PartialEq)]
pub struct Translated {
    pub text: String,
    /// Why some or all of the text is the source, left as it was.
    pub faults: Vec<Fault>,
    /// How long it took, or `None` if it was recorded.
    pub milliseconds: Option<f64>,
}

impl Translated {
    pub fn is_recorded(&self) -> bool {
        self.milliseconds.is_none()
    }

    /// A sentence about each fault.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.faults
            .iter()
            .map(|fault| format!("Text left as it was: {fault}."))
    }
}

/// The outcome of looking for a recorded translation.
#[derive(Clone, PartialEq)]
enum Recording {
    Found(String),
    /// A file that may hold it is on its way.
    Pending,
    Absent,
}

impl Recording {
    /// A recorded translation is empty if the guard, which checks each translation, refused it.
    /// That counts as absent, so that the live model runs and says why.
    fn of(text: String) -> Self {
        if text.is_empty() {
            Self::Absent
        } else {
            Self::Found(text)
        }
    }
}

impl Page {
    /// Translates whatever `order` is at the moment. The result is `None` while the translation is
    /// on its way, and while there is no order, or its text is blank or too long.
    pub fn translate(
        self,
        order: impl Fn() -> Option<Order> + Send + Sync + 'static,
    ) -> Memo<Option<Translated>> {
        let order = Memo::new(move |_| order().filter(Order::is_translatable));
        let recording = Memo::new(move |_| Some(self.look_up(order.get()?)));
        let answer = self.engine.ask(move || {
            let Order { column, text } = order.get()?;
            if recording.get() != Some(Recording::Absent) {
                return None;
            }
            let choices = self.genders_for(&column);
            let system = column.system?;
            let beam = self.choices.beam.get();
            let work = Work::Translate {
                text,
                beam,
                choices,
            };
            Some(Job { system, work })
        });
        Memo::new(move |_| recorded_or_live(recording.get()?, answer.get()))
    }

    /// Only a system that takes marks can follow the visitor's choice of genders.
    pub fn genders_for(self, column: &Column) -> Choices {
        if column.takes_marks {
            self.choices.genders_in_force()
        } else {
            Choices::default()
        }
    }

    fn look_up(self, Order { column, text }: Order) -> Recording {
        let Some(system) = &column.recorded_as else {
            return Recording::Absent;
        };
        if self.genders_for(&column) != Choices::default() {
            return Recording::Absent;
        }
        // The recordings were made by greedy search, so a beam needs the model if there is one.
        if !column.is_only_recorded && self.choices.beam.get() != Beam::GREEDY {
            return Recording::Absent;
        }
        let text = if column.takes_marks {
            text
        } else {
            unmarked(&text)
        };
        let example = self
            .choices
            .with_model(|model| model.examples.get(system)?.get(&text).cloned());
        match example {
            Some(translation) => Recording::of(translation),
            None => self.look_up_in_winomt(system, &text),
        }
    }

    fn look_up_in_winomt(self, system: &str, text: &str) -> Recording {
        let rows = match self.library.winomt() {
            Some(Ok(rows)) => rows,
            Some(Err(_)) => return Recording::Absent,
            None => return Recording::Pending,
        };
        let Some(index) = rows.iter().position(|row| row.sentence == text) else {
            return Recording::Absent;
        };
        let translations = match self.library.translations(&self.choices.model.get(), system) {
            Some(Ok(translations)) => translations,
            Some(Err(_)) => return Recording::Absent,
            None => return Recording::Pending,
        };
        match translations.get(index) {
            Some(translation) => Recording::of(translation.clone()),
            None => Recording::Absent,
        }
    }
}

fn recorded_or_live(recording: Recording, answer: Option<Answer>) -> Option<Translated> {
    if let Recording::Found(text) = recording {
        return Some(Translated {
            text,
            faults: Vec::new(),
            milliseconds: None,
        });
    }
    match answer? {
        Answer::Translation {
            text,
            faults,
            milliseconds,
        } => Some(Translated {
            text,
            faults,
            milliseconds: Some(milliseconds),
        }),
        _ => None,
    }
}
