//! Keeps both columns' translations up to date through one worker. The worker has one job at a
//! time, so whatever is typed meanwhile replaces the next job instead of queueing behind it.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions};

use super::adapter::{self, Adapter};
use crate::{
    browser::describe,
    protocol::{Event, Job, Translation},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Backend {
    Cpu,
    Gpu,
}

#[derive(Clone, PartialEq)]
pub enum Activity {
    Starting,
    Downloading {
        received: usize,
        total: usize,
    },
    Loading,
    Translating,
    Idle,
    /// Nothing more happens until the visitor retries or chooses something else.
    Failed(String),
}

#[derive(Clone, Copy)]
pub struct Engine {
    pub adapter: RwSignal<Adapter>,
    pub backend: RwSignal<Option<Backend>>,
    /// Why the page left WebGPU by itself.
    pub gpu_failure: RwSignal<Option<String>>,
    pub activity: RwSignal<Activity>,
    wanted: Memo<[Option<Job>; 2]>,
    /// For each column, its last finished job.
    done: RwSignal<[Option<(Job, Translation)>; 2]>,
    running: StoredValue<Option<(usize, Job)>>,
    connection: StoredValue<Option<Connection>, LocalStorage>,
}

impl Engine {
    pub fn start(wanted: Memo<[Option<Job>; 2]>) -> Self {
        let engine = Self {
            adapter: RwSignal::new(Adapter::Missing),
            backend: RwSignal::new(None),
            gpu_failure: RwSignal::new(None),
            activity: RwSignal::new(Activity::Starting),
            wanted,
            done: RwSignal::new([None, None]),
            running: StoredValue::new(None),
            connection: StoredValue::new_local(None),
        };
        spawn_local(async move {
            let adapter = adapter::detect().await;
            engine.adapter.set(adapter);
            engine.backend.set(Some(if adapter == Adapter::Hardware { Backend::Gpu } else { Backend::Cpu }));
        });
        Effect::new(move || {
            if let Some(backend) = engine.backend.get() {
                engine.connect(backend);
            }
        });
        Effect::new(move || {
            wanted.track();
            if untrack(|| matches!(engine.activity.get(), Activity::Idle | Activity::Failed(_))) {
                untrack(|| engine.send_next());
            }
        });
        engine
    }

    /// A column's latest translation, and whether it is of what is now chosen.
    pub fn translation(self, column: usize) -> Option<(Translation, bool)> {
        let wanted = self.wanted.with(|wanted| wanted[column].clone())?;
        self.done.with(|done| done[column].as_ref().map(|(job, translation)| (translation.clone(), *job == wanted)))
    }

    /// Starts afresh with a new worker.
    pub fn retry(self) {
        self.backend.notify();
    }

    fn connect(self, backend: Backend) {
        self.connection.set_value(None);
        self.done.set([None, None]);
        self.activity.set(Activity::Starting);
        match Connection::open(backend, move |event| untrack(|| self.handle(event))) {
            Ok(connection) => self.connection.set_value(Some(connection)),
            Err(cause) => self.activity.set(Activity::Failed(format!("The translator did not start: {cause}."))),
        }
    }

    fn handle(self, event: Event) {
        match event {
            Event::Ready => self.send_next(),
            Event::Downloading { received, total } => self.activity.set(Activity::Downloading { received, total }),
            Event::Loading => self.activity.set(Activity::Loading),
            Event::Translating => self.activity.set(Activity::Translating),
            Event::Finished(outcome) => {
                let Some((column, job)) = self.running.get_value() else { return };
                match outcome {
                    Ok(translation) => self.done.write()[column] = Some((job, translation)),
                    Err(message) if self.wanted.get()[column] == Some(job) => {
                        return self.activity.set(Activity::Failed(message));
                    }
                    Err(_) => {}
                }
                self.send_next();
            }
            Event::Broken(cause) => {
                self.connection.set_value(None);
                if self.backend.get() == Some(Backend::Gpu) {
                    self.gpu_failure.set(Some(cause));
                    self.backend.set(Some(Backend::Cpu));
                } else {
                    self.activity.set(Activity::Failed(format!("The translator stopped: {cause}.")));
                }
            }
        }
    }

    fn send_next(self) {
        let is_outdated = |&column: &usize| self.translation(column).is_none_or(|(_, is_current)| !is_current);
        let next = (0..2).filter(is_outdated).find_map(|column| Some((column, self.wanted.get()[column].clone()?)));
        self.connection.with_value(|connection| {
            let Some(connection) = connection else { return };
            self.activity.set(match next.as_ref().map(|(_, job)| connection.send(job)) {
                Some(Ok(())) => Activity::Translating,
                Some(Err(cause)) => Activity::Failed(cause),
                None => Activity::Idle,
            });
        });
        self.running.set_value(next);
    }
}

/// A worker, which ends when this is dropped.
struct Connection(Worker);

impl Connection {
    fn open(backend: Backend, on_event: impl Fn(Event) + Copy + 'static) -> Result<Self, String> {
        let options = WorkerOptions::new();
        options.set_name(if backend == Backend::Gpu { "gpu-worker" } else { "cpu-worker" });
        let worker = Worker::new_with_options("worker.js", &options).map_err(describe)?;
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |message: MessageEvent| {
            let event = serde_json::from_str(&message.data().as_string().unwrap_or_default());
            on_event(event.unwrap_or_else(|_| Event::Broken("it is of another version; reload the page".into())));
        });
        let on_error = Closure::<dyn Fn(JsValue)>::new(move |error: JsValue| {
            on_event(Event::Broken(error.dyn_ref().map_or("its code did not load".into(), ErrorEvent::message)));
        });
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        Ok(Self(worker))
    }

    fn send(&self, job: &Job) -> Result<(), String> {
        self.0.post_message(&serde_json::to_string(job).expect("jobs are plain data").into()).map_err(describe)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Events that are already queued must not be taken for the next worker's.
        self.0.set_onmessage(None);
        self.0.set_onerror(None);
        self.0.terminate();
    }
}
