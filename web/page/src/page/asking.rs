//! Gets a question to a model answered. The answer is *recorded* if it came with the site, as those
//! about the examples and the translations of WinoMT do. Otherwise the worker makes it *live*.

use doctora_bridge::protocol::Job;
use doctora_core::{
    Beam,
    check::Choices,
    site::{Answer, Work},
};
use leptos::prelude::*;

use super::Page;
use crate::{engine::Need, state::Column};

/// Some work, and the system that is to do it.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub column: Column,
    pub work: Work,
}

#[derive(Clone, PartialEq)]
pub struct Reply {
    pub answer: Answer,
    /// How long it took, or `None` if it was recorded.
    pub milliseconds: Option<f64>,
}

#[derive(Clone, Copy)]
pub struct Asked {
    /// It is `None` while there is no question, or no answer to the current one.
    pub reply: Memo<Option<Reply>>,
    /// The job that the answer is waiting for, if it is waiting for the worker.
    pub pending: Memo<Option<Job>>,
    /// Whether the worker will have answered in a moment.
    pub is_imminent: Memo<bool>,
}

/// The outcome of looking for a recorded answer.
#[derive(Clone, PartialEq)]
enum Recording {
    Found(Answer),
    /// A file that may hold it is on its way.
    Pending,
    Absent,
}

impl Recording {
    /// A recorded translation is empty if the guard, which checks each translation, refused it.
    /// That counts as absent, so that the live model runs and says why.
    fn of_translation(text: Option<&String>) -> Self {
        match text {
            Some(text) if !text.is_empty() => Self::Found(Answer::Translation {
                text: text.clone(),
                faults: Vec::new(),
            }),
            _ => Self::Absent,
        }
    }
}

impl Reply {
    pub fn origin(&self) -> &'static str {
        match self.milliseconds {
            Some(_) => "live",
            None => "recorded",
        }
    }
}

impl Page {
    /// Answers whatever `question` is at the moment.
    pub fn ask(
        self,
        need: Need,
        question: impl Fn() -> Option<Question> + Send + Sync + 'static,
    ) -> Asked {
        let question = Memo::new(move |_| question());
        let recording = Memo::new(move |_| Some(self.look_up(&question.get()?)));
        let job = Memo::new(move |_| {
            let Question { column, work } = question.get()?;
            let system = column.system?;
            (recording.get()? == Recording::Absent).then_some(Job { system, work })
        });
        let done = self.engine.ask(need, job);
        let reply = Memo::new(move |_| match recording.get()? {
            Recording::Found(answer) => Some(Reply {
                answer,
                milliseconds: None,
            }),
            _ => done.get().map(|done| Reply {
                answer: done.answer,
                milliseconds: Some(done.milliseconds),
            }),
        });
        let pending = Memo::new(move |_| job.get().filter(|_| done.with(Option::is_none)));
        let is_imminent = Memo::new(move |_| {
            let job = pending.get();
            job.is_some_and(|job| self.engine.is_about_to_do(&job, need))
        });
        Asked {
            reply,
            pending,
            is_imminent,
        }
    }

    /// The manifest is searched first, since reading any other file starts its download.
    fn look_up(self, Question { column, work }: &Question) -> Recording {
        let Some(system) = &column.recorded_as else {
            return Recording::Absent;
        };
        let plain_text = match work {
            Work::Translate {
                text,
                beam: Beam::GREEDY,
                choices,
            } if *choices == Choices::default() => Some(text),
            _ => None,
        };
        let shown = self.choices.with_model(|model| {
            let recorded = model.showcase.row(plain_text?)?;
            Some(Recording::of_translation(recorded.translations.get(system)))
        });
        if let Some(recording @ Recording::Found(_)) = shown {
            return recording;
        }

        let Some(answers) = self.library.answers(&self.choices.model.get()) else {
            return Recording::Pending;
        };
        let answer = answers.ok().and_then(|all| all.get(system, work).cloned());
        match (answer, plain_text) {
            (Some(answer), _) => Recording::Found(answer),
            (None, Some(text)) => self.look_up_in_winomt(system, text),
            (None, None) => Recording::Absent,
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
        match self.library.translations(&self.choices.model.get(), system) {
            Some(Ok(translations)) => Recording::of_translation(translations.get(index)),
            Some(Err(_)) => Recording::Absent,
            None => Recording::Pending,
        }
    }
}
