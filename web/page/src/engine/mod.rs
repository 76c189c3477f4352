//! Runs the page's jobs, such as translations, on one web worker, which starts with the first job.
//!
//! A part of the page that calls [`Engine::ask`] is an *asker*, and *wants* at most one job at a
//! time. So whatever is typed while the worker is busy replaces the asker's job instead of queueing
//! behind it. Recent answers are kept, and a job that has one is not run again. Nor is a job that
//! has failed, until the visitor says so.

mod adapter;
mod connection;
mod device_test;
mod devices;
mod dispatch;
mod downloads;
mod storage;
mod timings;

use std::collections::{BTreeMap, VecDeque};

use doctora_bridge::protocol::{Job, System};
use doctora_core::site::{Answer, Work};
use leptos::{prelude::*, task::spawn_local};

pub use self::{
    adapter::Adapter,
    devices::{Backend, Devices},
};
use self::{connection::Connection, downloads::Downloads};
use crate::state::Library;

#[derive(Clone, PartialEq)]
pub enum Activity {
    Off,
    Starting,
    Downloading {
        received: usize,
        total: usize,
    },
    Loading,
    Working,
    Idle,
    /// There is no worker, and none is started until the visitor retries.
    Failed(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The visitor is waiting for it, as for the translation of what they typed.
    Essential,
    /// It adds to what is shown, and is not worth loading a model unasked.
    Extra,
}

/// What keeps some jobs from running.
#[derive(Clone, PartialEq)]
pub enum Obstacle {
    Failure(String),
    /// The visitor must agree first. The size is 0 if the model only has to be loaded.
    Download {
        bytes: usize,
    },
}

#[derive(Clone, PartialEq)]
pub struct Done {
    job: Job,
    pub answer: Answer,
    pub milliseconds: f64,
}

struct Wanted {
    job: Job,
    need: Need,
}

struct Failure {
    system: System,
    /// `None` if the system cannot do any work.
    work: Option<Work>,
    message: String,
}

#[derive(Clone, Copy)]
pub struct Engine {
    pub library: Library,
    pub devices: Devices,
    pub downloads: Downloads,
    pub activity: RwSignal<Activity>,
    /// The job that each asker wants, by the asker's number. The earliest asker is served first.
    wanted: RwSignal<BTreeMap<usize, Wanted>>,
    asker_count: StoredValue<usize>,
    /// The latest answers, with the oldest first.
    done: RwSignal<VecDeque<Done>>,
    failures: RwSignal<Vec<Failure>>,
    /// The job that was last sent to the worker.
    running: StoredValue<Option<Job>>,
    connection: StoredValue<Option<Connection>, LocalStorage>,
}

impl Engine {
    pub fn new(library: Library) -> Self {
        let engine = Self {
            library,
            devices: Devices::new(library),
            downloads: Downloads::new(),
            activity: RwSignal::new(Activity::Off),
            wanted: RwSignal::new(BTreeMap::new()),
            asker_count: StoredValue::new(0),
            done: RwSignal::new(VecDeque::new()),
            failures: RwSignal::new(Vec::new()),
            running: StoredValue::new(None),
            connection: StoredValue::new_local(None),
        };
        engine.learn_from_last_visit();
        spawn_local(engine.devices.detect());
        spawn_local(engine.downloads.refresh());
        engine.dispatch_wanted_jobs();
        engine
    }

    /// Has the worker do `job`, again whenever that changes, until the calling component is removed.
    /// The result is `None` while there is no job, or it is not done.
    pub fn ask(self, need: Need, job: Memo<Option<Job>>) -> Memo<Option<Done>> {
        *self.asker_count.write_value() += 1;
        let asker = self.asker_count.get_value();
        Effect::new(move || match job.get() {
            Some(job) => {
                self.wanted.write().insert(asker, Wanted { job, need });
            }
            None => {
                self.wanted.write().remove(&asker);
            }
        });
        on_cleanup(move || {
            self.wanted.try_update(|wanted| wanted.remove(&asker));
        });
        Memo::new(move |_| job.with(|job| self.result_of(job.as_ref()?)))
    }

    /// `None` if the jobs will run by themselves.
    pub fn obstacle(self, jobs: &[Job], need: Need) -> Option<Obstacle> {
        if let Some(message) = jobs.iter().find_map(|job| self.failure_of(job)) {
            return Some(Obstacle::Failure(message));
        }
        let systems = Vec::from_iter(jobs.iter().map(|job| &job.system));
        let is_permitted = |system: &&System| self.downloads.permits(system, need);
        if !self.downloads.is_known() || systems.iter().all(is_permitted) {
            return None;
        }
        let mut bytes = self.downloads.missing_bytes(&systems);
        if !systems
            .iter()
            .all(|system| self.downloads.has_stored(system))
        {
            bytes += self.bytes_of_workers();
        }
        Some(Obstacle::Download { bytes })
    }

    /// Whether the job's answer is only a moment away.
    pub fn is_about_to_do(self, job: &Job, need: Need) -> bool {
        matches!(self.activity.get(), Activity::Idle | Activity::Working)
            && self.downloads.permits(&job.system, need)
            && self.failure_of(job).is_none()
    }

    pub fn agree_to(self, jobs: &[Job]) {
        for job in jobs {
            self.downloads.agree_to(&job.system);
        }
    }

    /// The kept answers are dropped, so that the chosen device translates what is shown anew.
    pub fn choose_device(self, choice: Option<Backend>) {
        self.devices.choose(choice);
        self.done.write().clear();
    }

    /// The size of the workers' code that this visit may still need.
    fn bytes_of_workers(self) -> usize {
        let mut backends = Vec::new();
        if self.activity.get() == Activity::Off {
            backends.push(Backend::Cpu);
        }
        if self.devices.may_use_gpu() && self.devices.in_use.get() != Backend::Gpu {
            backends.push(Backend::Gpu);
        }
        self.library.with_manifest(|manifest| {
            let file_of = |backend| manifest.files.get(&format!("{backend}-worker_bg.wasm"));
            let files = backends.into_iter().filter_map(file_of);
            files.map(|file| file.transferred).sum()
        })
    }

    fn result_of(self, job: &Job) -> Option<Done> {
        let done = self.done.read();
        done.iter().find(|done| done.job == *job).cloned()
    }

    fn failure_of(self, job: &Job) -> Option<String> {
        if let Activity::Failed(message) = self.activity.get() {
            return Some(message);
        }
        let failures = self.failures.read();
        let failure = failures.iter().find(|failure| match &failure.work {
            Some(work) => failure.system == job.system && *work == job.work,
            None => failure.system == job.system,
        })?;
        Some(failure.message.clone())
    }
}
