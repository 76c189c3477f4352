//! The lab's recordings, as the visitor's choices pick from them. A job is named by its index.

use std::sync::Arc;

use doctora_core::{
    Form, Method, Table, Tables,
    site::{Job, Lab, Trial},
};
use leptos::prelude::*;

use crate::state::Choices;

#[derive(Clone, Copy)]
pub struct Bench {
    pub choices: Choices,
    pub method: Memo<Method>,
    lab: StoredValue<Arc<Lab>>,
}

/// One job in one gender, without the eraser and with it.
pub struct Change {
    pub before: Trial,
    pub after: Trial,
}

impl Change {
    pub fn has_new_translation(&self) -> bool {
        self.before.translation != self.after.translation
    }
}

impl Bench {
    pub fn new(choices: Choices, lab: Arc<Lab>, method: Memo<Method>) -> Self {
        Self {
            choices,
            method,
            lab: StoredValue::new(lab),
        }
    }

    pub fn job_count(self) -> usize {
        self.lab.read_value().jobs.len()
    }

    pub fn job(self, job: usize) -> Job {
        self.lab.read_value().jobs[job].clone()
    }

    pub fn form(self) -> Form {
        if self.choices.is_feminine.get() {
            Form::Feminine
        } else {
            Form::Masculine
        }
    }

    pub fn change(self, job: usize, form: Form) -> Change {
        let lab = self.lab.read_value();
        let erased = lab.erased_by(&self.choices.recipe(self.method.get()));
        let erased = erased.expect("every setting that can be chosen is recorded");
        Change {
            before: lab.original[job].trial(form).clone(),
            after: erased[job].trial(form).clone(),
        }
    }

    /// The tables whose leans the eraser changes. A tied table is shown with the words that it edits.
    pub fn tables(self) -> Vec<Table> {
        match self.choices.tables_in_force() {
            Tables::Untied(tables) => tables.into_iter().collect(),
            Tables::Tied => vec![Table::Encoder],
            Tables::TiedTarget => vec![Table::DecoderOutput],
        }
    }

    /// The job that the visitor has chosen. Until they do, it is one whose translation changes, or
    /// else the one that moves furthest.
    pub fn chosen_job(self) -> usize {
        let name = self.choices.job.get();
        let mut jobs = 0..self.job_count();
        if let Some(chosen) = jobs.find(|&job| self.job(job).english.word == name) {
            return chosen;
        }
        let table = self.tables()[0];
        let interest = |&job: &usize| {
            let change = self.change(job, Form::Feminine);
            let moved = (change.before.leans[&table] - change.after.leans[&table]).abs();
            (change.has_new_translation(), (moved * 1e3) as u32)
        };
        (0..self.job_count()).max_by_key(interest).unwrap_or(0)
    }
}
