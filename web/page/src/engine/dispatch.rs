//! Starts the worker, sends it jobs one by one, and acts on what it reports. A job is *wanted* for
//! as long as some part of the page shows its answer or waits for it.

use doctora_bridge::protocol::{Event, Job, Request};
use doctora_core::site::Answer;
use leptos::{ev, prelude::*, task::spawn_local};

use super::{Activity, Backend, Connection, Done, Engine, Failure, storage};

const KEPT_ANSWERS: usize = 64;
/// While a model loads, the browser's storage has the device's name under this key. A tab that runs
/// out of memory dies with no event, so the next visit finds the key still there.
const LOADING_KEY: &str = "doctora-loading";
const DIED_WHILE_LOADING: &str =
    "The page closed while it loaded the model last time, perhaps for lack of memory.";

impl Engine {
    /// Forgets every failure.
    pub fn retry(self) {
        storage::remove(LOADING_KEY);
        self.failures.write().clear();
        if matches!(self.activity.get_untracked(), Activity::Failed(_)) {
            self.activity.set(Activity::Off);
        }
    }

    /// Ends a download. The parts that have arrived are kept, and the rest needs a new agreement.
    pub fn cancel(self) {
        self.downloads.withdraw_agreement();
        self.stop_worker(Activity::Off);
    }

    /// What killed the tab last time is not tried again unless the visitor asks for it.
    pub(super) fn learn_from_last_visit(self) {
        match storage::get(LOADING_KEY).map(|name| name.parse()) {
            Some(Ok(Backend::Gpu)) => {
                storage::remove(LOADING_KEY);
                let cause = "the page closed while it loaded the model";
                self.devices.give_up_gpu(cause.into());
            }
            Some(_) => self
                .activity
                .set(Activity::Failed(DIED_WHILE_LOADING.into())),
            None => {}
        }
        // A visitor who leaves while the model loads has not run out of memory.
        window_event_listener(ev::pagehide, move |_| {
            if self.has_worker() {
                storage::remove(LOADING_KEY);
            }
        });
    }

    /// From now on, acts whenever another job comes to be next. A busy worker gets that job when it
    /// reports that it is free.
    pub(super) fn dispatch_wanted_jobs(self) {
        let next = Memo::new(move |_| self.next_job());
        Effect::new(move || {
            if next.with(Option::is_some) && self.devices.adapter.with(Option::is_some) {
                spawn_local(async move { untrack(|| self.resume()) });
            }
        });
    }

    fn resume(self) {
        match self.activity.get() {
            Activity::Off | Activity::Idle => self.send_next(),
            // The download of a language that the visitor has left must not hold up another.
            Activity::Downloading { .. } if !self.is_running_model_wanted() => {
                self.stop_worker(Activity::Off);
                self.send_next();
            }
            _ => {}
        }
    }

    fn has_worker(self) -> bool {
        self.connection.with_value(Option::is_some)
    }

    fn start_worker(self, backend: Backend) {
        self.stop_worker(Activity::Starting);
        self.devices.in_use.set(backend);
        // A GPU is given much memory even before the model is here, to compile its shaders.
        if backend == Backend::Gpu {
            storage::set(LOADING_KEY, &backend.to_string());
        }
        let on_event = move |event| untrack(|| self.handle(event));
        match Connection::open(backend, on_event) {
            Ok(connection) => self.connection.set_value(Some(connection)),
            Err(cause) => self.handle(Event::Broken(cause)),
        }
    }

    fn stop_worker(self, activity: Activity) {
        storage::remove(LOADING_KEY);
        self.connection.set_value(None);
        self.running.set_value(None);
        self.activity.set(activity);
        spawn_local(self.downloads.refresh());
    }

    fn handle(self, event: Event) {
        match event {
            Event::Ready => self.send_next(),
            Event::Downloading { received, total } => {
                self.activity.set(Activity::Downloading { received, total });
            }
            Event::Loading => {
                storage::set(LOADING_KEY, &self.devices.in_use.get().to_string());
                self.activity.set(Activity::Loading);
                spawn_local(self.downloads.refresh());
            }
            Event::Working => self.activity.set(Activity::Working),
            Event::Answered {
                answer,
                milliseconds,
            } => self.finish_job(|job| self.keep(job, answer, milliseconds)),
            Event::Unloadable(message) => self.finish_job(|job| self.fail_system(job, message)),
            Event::Refused(message) => self.finish_job(|Job { system, work }| {
                self.failures.write().push(Failure {
                    system,
                    work: Some(work),
                    message,
                });
            }),
            Event::Tested(_) => {}
            Event::Broken(cause) if self.devices.in_use.get() == Backend::Gpu => {
                self.devices.give_up_gpu(cause);
                self.start_worker(Backend::Cpu);
            }
            Event::Broken(cause) => {
                self.stop_worker(Activity::Failed(format!(
                    "The translator stopped: {cause}."
                )));
            }
        }
    }

    fn finish_job(self, note: impl FnOnce(Job)) {
        storage::remove(LOADING_KEY);
        if let Some(job) = self.running.get_value() {
            note(job);
        }
        self.send_next();
    }

    /// If the model itself is missing, the other jobs on it would only fail in the same way.
    fn fail_system(self, job: Job, message: String) {
        let mut systems = vec![job.system.clone()];
        if !self.downloads.has_stored(&job.system) {
            let wanted = self.wanted.read();
            let others = wanted.values().map(|wanted| &wanted.job.system);
            systems.extend(
                others
                    .filter(|other| other.files == job.system.files)
                    .cloned(),
            );
        }
        for system in systems {
            self.failures.write().push(Failure {
                system,
                work: None,
                message: message.clone(),
            });
        }
        spawn_local(self.downloads.refresh());
    }

    /// Keeps an answer. If there are too many, the oldest that is no longer wanted is dropped.
    fn keep(self, job: Job, answer: Answer, milliseconds: f64) {
        self.devices.note_time(&job.work, milliseconds);
        let wanted = self.wanted.read();
        let is_wanted = |old: &Done| wanted.values().any(|wanted| wanted.job == old.job);
        let mut done = self.done.write();
        if done.len() >= KEPT_ANSWERS
            && let Some(oldest) = done.iter().position(|old| !is_wanted(old))
        {
            done.remove(oldest);
        }
        done.push_back(Done {
            job,
            answer,
            milliseconds,
        });
    }

    fn is_running_model_wanted(self) -> bool {
        let running = self.running.read_value();
        let files = running.as_ref().map(|job| &job.system.files);
        let wanted = self.wanted.read();
        let mut jobs = wanted.values().map(|wanted| &wanted.job);
        jobs.any(|job| Some(&job.system.files) == files)
    }

    fn next_job(self) -> Option<Job> {
        let wanted = self.wanted.read();
        let next = wanted.values().find(|wanted| {
            self.downloads.permits(&wanted.job.system, wanted.need)
                && self.result_of(&wanted.job).is_none()
                && self.failure_of(&wanted.job).is_none()
        })?;
        Some(next.job.clone())
    }

    /// The worker, if there is one, must be free.
    fn send_next(self) {
        let Some(job) = self.next_job() else {
            if self.has_worker() {
                storage::remove(LOADING_KEY);
                self.activity.set(Activity::Idle);
            }
            return;
        };
        let is_stored = self.downloads.has_stored(&job.system);
        let backend = self.devices.backend_for(&job.work, is_stored);
        if !self.has_worker() || backend != self.devices.in_use.get() {
            return self.start_worker(backend);
        }
        self.downloads.agree_to(&job.system);
        self.running.set_value(Some(job.clone()));
        self.activity.set(Activity::Working);
        if let Some(connection) = self.connection.read_value().as_ref() {
            connection.send(&Request::Job(Box::new(job)));
        }
    }
}
