//! Keeps both columns' translations up to date through one worker. The worker has one job at a
//! time, so whatever is typed meanwhile replaces the next job instead of queueing behind it.

use doctora_shared::site::Asset;
use leptos::{prelude::*, task::spawn_local};

use super::{
    adapter::{self, Adapter},
    backend::Backend,
    choices::JOBS,
    connection::Connection,
};
use crate::protocol::{Event, Job, Request, Translation};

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
    wants_measuring: RwSignal<bool>,
    wanted: Memo<[Option<Job>; JOBS]>,
    /// For each column, its last finished job.
    done: RwSignal<[Option<(Job, Translation)>; JOBS]>,
    running: StoredValue<Option<(usize, Job)>>,
    connection: StoredValue<Option<Connection>, LocalStorage>,
}

impl Engine {
    /// `config` is the `config.json` of a model to time the devices with.
    pub fn start(wanted: Memo<[Option<Job>; JOBS]>, config: Asset) -> Self {
        let engine = Self {
            adapter: RwSignal::new(Adapter::Missing),
            backend: RwSignal::new(None),
            gpu_failure: RwSignal::new(None),
            activity: RwSignal::new(Activity::Starting),
            wants_measuring: RwSignal::new(false),
            wanted,
            done: RwSignal::new(Default::default()),
            running: StoredValue::new(None),
            connection: StoredValue::new_local(None),
        };
        spawn_local(async move {
            let adapter = adapter::detect().await;
            engine.adapter.set(adapter);
            let known = if adapter == Adapter::Hardware { Backend::remembered() } else { Some(Backend::Cpu) };
            // The CPU starts at once, and its download will serve either.
            engine.backend.set(known.or(Some(Backend::Cpu)));
            engine.wants_measuring.set(known.is_none());
        });
        // Once the first translations are there, so that nothing competes with the timing.
        Effect::new(move || {
            if engine.wants_measuring.get() && engine.activity.get() == Activity::Idle {
                engine.wants_measuring.set(false);
                spawn_local(engine.move_to_faster(config.clone()));
            }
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

    /// What is shown stays, and a visitor who chooses meanwhile has the last word.
    async fn move_to_faster(self, config: Asset) {
        if let Some(faster) = Backend::faster(&config).await.filter(|_| Backend::remembered().is_none()) {
            faster.remember();
            if self.backend.get_untracked() != Some(faster) {
                self.backend.set(Some(faster));
            }
        }
    }

    /// For this visit and later ones.
    pub fn choose(self, backend: Backend) {
        backend.remember();
        self.wants_measuring.set(false);
        self.gpu_failure.set(None);
        self.done.set(Default::default());
        self.backend.set(Some(backend));
    }

    /// Starts afresh with a new worker.
    pub fn retry(self) {
        self.backend.notify();
    }

    fn connect(self, backend: Backend) {
        self.connection.set_value(None);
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
            Event::Measured { .. } => {}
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
        let next = (0..JOBS).filter(is_outdated).find_map(|column| Some((column, self.wanted.get()[column].clone()?)));
        self.connection.with_value(|connection| {
            let Some(connection) = connection else { return };
            self.activity.set(
                match next.as_ref().map(|(_, job)| connection.send(&Request::Translate(job.clone().into()))) {
                    Some(Ok(())) => Activity::Translating,
                    Some(Err(cause)) => Activity::Failed(cause),
                    None => Activity::Idle,
                },
            );
        });
        self.running.set_value(next);
    }
}
