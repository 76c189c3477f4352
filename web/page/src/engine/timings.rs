//! How fast each device has done the visitor's own jobs, in this visit and earlier ones. Each kind
//! of job goes to the CPU a few times, then to the GPU a few times, and from then on to the faster.

use std::collections::BTreeMap;

use doctora_core::{Beam, site::Work};
use serde::{Deserialize, Serialize};

use super::{Backend, storage};

const STORAGE_KEY: &str = "doctora-timings";
/// How many jobs of a kind each device gets. That is two sentences, in both columns.
const TRIALS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Sentence,
    Batch,
}

/// Milliseconds for each byte of English.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timings(BTreeMap<Kind, BTreeMap<Backend, Vec<f64>>>);

impl Timings {
    pub fn remembered() -> Self {
        let json = storage::get(STORAGE_KEY).unwrap_or_default();
        serde_json::from_str(&json).unwrap_or_default()
    }

    /// Work that is not comparable with other work, such as a beam search, is left out.
    pub fn add(&mut self, work: &Work, backend: Backend, milliseconds: f64) {
        let (kind, bytes) = match work {
            Work::Translate { text, beam, .. } if *beam == Beam::GREEDY => {
                (Kind::Sentence, text.len())
            }
            Work::Batch(lines) => (Kind::Batch, lines.iter().map(String::len).sum()),
            _ => return,
        };
        let trials = self.0.entry(kind).or_default().entry(backend).or_default();
        if trials.len() < TRIALS {
            trials.push(milliseconds / bytes.max(1) as f64);
            let json = serde_json::to_string(self).expect("timings are plain data");
            storage::set(STORAGE_KEY, &json);
        }
    }

    pub fn next_backend(&self, kind: Kind) -> Backend {
        match (
            self.usual(kind, Backend::Cpu),
            self.usual(kind, Backend::Gpu),
        ) {
            (Some(_), None) => Backend::Gpu,
            (Some(cpu), Some(gpu)) if gpu < cpu => Backend::Gpu,
            _ => Backend::Cpu,
        }
    }

    /// A middle time, so that compiling shaders for the first job does not count. It is `None` until
    /// the device has had all its trials.
    fn usual(&self, kind: Kind, backend: Backend) -> Option<f64> {
        let mut trials = self.0.get(&kind)?.get(&backend)?.clone();
        trials.sort_by(f64::total_cmp);
        (trials.len() >= TRIALS).then(|| trials[(TRIALS - 1) / 2])
    }
}
