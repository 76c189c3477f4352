//! Decides whether the CPU or the GPU does a job. The visitor may choose either. Otherwise the
//! [`Timings`] do, and a GPU that has failed is left alone, in later visits too.

use doctora_core::site::Work;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{
    Adapter, adapter, storage,
    timings::{Kind, Timings},
};
use crate::state::Library;

const CHOICE_KEY: &str = "doctora-chosen-device";
const FAILURE_KEY: &str = "doctora-gpu-failure";

#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase")]
pub enum Backend {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy)]
pub struct Devices {
    library: Library,
    /// What kind of WebGPU the browser has, or `None` until it has said.
    pub adapter: RwSignal<Option<Adapter>>,
    /// The visitor's own choice, if they have made one.
    pub chosen: RwSignal<Option<Backend>>,
    /// The device of the latest worker.
    pub in_use: RwSignal<Backend>,
    pub gpu_failure: RwSignal<Option<String>>,
    timings: StoredValue<Timings>,
}

impl Devices {
    pub(super) fn new(library: Library) -> Self {
        Self {
            library,
            adapter: RwSignal::new(None),
            chosen: RwSignal::new(None),
            in_use: RwSignal::new(Backend::Cpu),
            gpu_failure: RwSignal::new(storage::get(FAILURE_KEY)),
            timings: StoredValue::new(Timings::remembered()),
        }
    }

    /// Finds out whether the browser has WebGPU. The choice of an earlier visit is restored only if
    /// there is a real GPU.
    pub(super) async fn detect(self) {
        let adapter = adapter::detect().await;
        if adapter == Adapter::Hardware {
            let remembered = storage::get(CHOICE_KEY).and_then(|name| name.parse().ok());
            self.chosen.set(remembered);
        }
        self.adapter.set(Some(adapter));
    }

    pub fn has_webgpu(self) -> bool {
        let has_adapter = matches!(
            self.adapter.get(),
            Some(Adapter::Hardware | Adapter::Software)
        );
        has_adapter && self.library.has_gpu_worker()
    }

    /// Whether some job may go to the GPU, now or once it is timed.
    pub(super) fn may_use_gpu(self) -> bool {
        let is_wanted = match self.chosen.get() {
            Some(backend) => backend == Backend::Gpu,
            None => self.adapter.get() == Some(Adapter::Hardware),
        };
        is_wanted && self.has_webgpu() && self.gpu_failure.with(Option::is_none)
    }

    /// Takes the visitor's choice, for this visit and later ones.
    pub(super) fn choose(self, choice: Option<Backend>) {
        let name = choice.map(|backend| backend.to_string());
        storage::set(CHOICE_KEY, &name.unwrap_or_default());
        self.chosen.set(choice);
        if choice == Some(Backend::Gpu) {
            storage::remove(FAILURE_KEY);
            self.gpu_failure.set(None);
        }
    }

    pub(super) fn give_up_gpu(self, cause: String) {
        self.choose(None);
        storage::set(FAILURE_KEY, &cause);
        self.gpu_failure.set(Some(cause));
    }

    /// A change of device loads the model again. So the page makes one by itself only if the model
    /// `is_stored`, and never for a small job beside a translation.
    pub(super) fn backend_for(self, work: &Work, is_stored: bool) -> Backend {
        if !self.may_use_gpu() {
            return Backend::Cpu;
        }
        let kind = match work {
            Work::Translate { .. } => Some(Kind::Sentence),
            Work::Batch(_) => Some(Kind::Batch),
            Work::Alternative { .. } | Work::Contrast { .. } => None,
        };
        match (self.chosen.get(), kind) {
            (Some(backend), _) => backend,
            (None, Some(kind)) if is_stored => self.timings.read_value().next_backend(kind),
            (None, _) => self.in_use.get(),
        }
    }

    /// How many lines the next batch should have. A GPU is quick only on many, and on the CPU a
    /// small batch lets the page show its progress.
    pub fn batch_size(self) -> usize {
        let is_real = self.adapter.get() == Some(Adapter::Hardware);
        match self.backend_for(&Work::Batch(Vec::new()), true) {
            Backend::Gpu if is_real => 128,
            _ => 16,
        }
    }

    pub(super) fn note_time(self, work: &Work, milliseconds: f64) {
        let backend = self.in_use.get();
        self.timings.write_value().add(work, backend, milliseconds);
    }
}
