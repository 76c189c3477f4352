//! Finds what a run goes on from: the recipe's *parent* model, and the patch that gives its first
//! values. Doctora's own models have changed since the first release. A run that began on one of
//! those goes on with that *first edition*, and so does one that starts from a patch made for it.

use std::path::Path;

use anyhow::{Context, Result};
use doctora_core::Patch;
use doctora_systems::System;

use super::{Recipe, provenance};

pub struct Parent {
    pub system: System,
    /// The last patch of the recipe's `start_from`.
    pub earlier_patch: Option<Patch>,
}

impl Parent {
    /// `None` if the recipe describes a new model. `out` is the run's folder, if it has one.
    pub fn find(recipe: &Recipe, out: Option<&Path>) -> Result<Option<Self>> {
        let Some(name) = &recipe.parent else {
            return Ok(None);
        };
        // A parent that is to learn a new target language is loaded for one that it knows.
        let learns_a_language = recipe.vocabulary.target_size.is_some();
        let language = if learns_a_language {
            &recipe.vocabulary.via
        } else {
            &recipe.target
        };
        let mut system = System::find(name, language.as_deref())?;
        let find_earlier = |name: &String| System::find(name, None);
        let mut earlier = recipe.start_from.as_ref().map(find_earlier).transpose()?;

        let fingerprint = || {
            let mut as_saved = system.clone();
            if learns_a_language {
                as_saved.target = recipe.target.clone();
            }
            as_saved.fingerprint()
        };
        let began_on_other_weights =
            out.is_some_and(|out| provenance::began_with_other_model(out, fingerprint));
        if began_on_other_weights || earlier.as_ref().is_some_and(System::is_first_edition) {
            system = system.into_first_edition()?;
            earlier = earlier.map(System::into_first_edition).transpose()?;
        }
        Ok(Some(Self {
            system,
            earlier_patch: earlier.map(last_patch).transpose()?,
        }))
    }
}

fn last_patch(mut system: System) -> Result<Patch> {
    let patch = system.patches.pop();
    patch.with_context(|| format!("{} has no patch", system.name))
}
