//! Keeps a model from being fetched before the visitor has seen its size and agreed.

use std::collections::{BTreeMap, BTreeSet};

use doctora_bridge::protocol::System;
use doctora_core::site::AssetPart;
use leptos::prelude::*;

use super::Need;
use crate::files::caches;

/// Patches of at most this size, such as the erasers', are fetched unasked once their model is here.
const SMALL_BYTES: usize = 1_000_000;

/// Both sets hold paths of the site.
#[derive(Clone, Copy)]
pub struct Downloads {
    /// What the browser has kept, or `None` until it has said.
    stored: RwSignal<Option<BTreeSet<String>>>,
    /// What the visitor has agreed to, or has used, in this visit.
    agreed: RwSignal<BTreeSet<String>>,
}

impl Downloads {
    pub(super) fn new() -> Self {
        Self {
            stored: RwSignal::new(None),
            agreed: RwSignal::new(BTreeSet::new()),
        }
    }

    /// Asks the browser again what it has kept.
    pub async fn refresh(self) {
        self.stored.set(Some(caches::stored_paths().await));
    }

    pub(super) fn is_known(self) -> bool {
        self.stored.with(Option::is_some)
    }

    pub(super) fn has_stored(self, system: &System) -> bool {
        base_parts(system).all(|part| self.is_here(part))
    }

    /// A model that is stored costs no download, but much memory. So it is loaded unasked only for
    /// an essential job.
    pub(super) fn permits(self, system: &System, need: Need) -> bool {
        let may_load = |part: &AssetPart| {
            self.is_agreed(part) || (need == Need::Essential && self.is_here(part))
        };
        base_parts(system).all(may_load) && self.missing_bytes(&[system]) <= SMALL_BYTES
    }

    /// The size of what is neither here nor agreed to. A file that several need counts once.
    pub(super) fn missing_bytes(self, systems: &[&System]) -> usize {
        let parts = systems.iter().flat_map(|system| all_parts(system));
        let missing = parts.filter(|part| !self.is_here(part) && !self.is_agreed(part));
        let sizes = BTreeMap::from_iter(missing.map(|part| (&part.path, part.transferred)));
        sizes.into_values().sum()
    }

    pub(super) fn agree_to(self, system: &System) {
        self.agreed.maybe_update(|agreed| {
            let count_before = agreed.len();
            agreed.extend(all_parts(system).map(|part| part.path.clone()));
            agreed.len() > count_before
        });
    }

    pub(super) fn withdraw_agreement(self) {
        self.agreed.write().clear();
    }

    fn is_here(self, part: &AssetPart) -> bool {
        let stored = self.stored.read();
        part.is_own() || stored.as_ref().is_some_and(|all| all.contains(&part.path))
    }

    fn is_agreed(self, part: &AssetPart) -> bool {
        part.is_own() || self.agreed.read().contains(&part.path)
    }
}

fn base_parts(system: &System) -> impl Iterator<Item = &AssetPart> {
    let files = system.files.large().chain([&system.files.config]);
    files.flat_map(|asset| &asset.0)
}

fn all_parts(system: &System) -> impl Iterator<Item = &AssetPart> {
    base_parts(system).chain(system.patches.iter().flat_map(|asset| &asset.0))
}
