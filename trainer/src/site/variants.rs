//! Lists the variants of a model that the page compares: the model as it is, with each debiasing
//! patch that the project trained for it, and with each eraser in its usual settings.

use anyhow::Result;
use doctora_core::{
    DebiasRecipe, Method, Patch,
    site::{Fix, ORIGINAL},
};
use doctora_engine::Debiaser;
use doctora_files::{models::shipped, storage};
use doctora_systems::System;
use strum::VariantArray;

/// One debiasing method, with the patch that applies it to the model.
struct Fixed {
    fix: Fix,
    /// The second part of the variant's key in a recording: the patch's hash, or an eraser's name.
    identity: String,
    patch: Patch,
}

/// Calls `visit` with each variant's name on the page, its key in a recording, and the variant
/// itself. The original comes first. A changed model or trained patch has another key, so the page
/// never shows an older version's translations for it.
pub fn for_each(
    model: &mut System,
    debiaser: &mut Debiaser,
    mut visit: impl FnMut(&'static str, String, &System) -> Result<()>,
) -> Result<()> {
    let mut fixes = Vec::new();
    for tuned in shipped::tuned_patches(&model.name) {
        let patch = Patch::from_bytes(&tuned.bytes)?;
        fixes.push(Fixed {
            fix: tuned.fix,
            identity: storage::sha256(&tuned.bytes),
            patch,
        });
    }
    for &method in Method::VARIANTS {
        // The last bits of an eraser's numbers depend on the CPU that fitted it, so its hash would
        // differ between computers. The method's name identifies it instead.
        let patch = debiaser.patch(&DebiasRecipe::usual(method))?;
        fixes.push(Fixed {
            fix: Fix::Erase(method),
            identity: method.to_string(),
            patch,
        });
    }

    let original = model.fingerprint();
    visit(ORIGINAL, original.clone(), model)?;
    for Fixed {
        fix,
        identity,
        patch,
    } in fixes
    {
        model.patches.push(patch);
        let visited = visit(fix.name(), format!("{original} {identity}"), model);
        model.patches.pop();
        visited?;
    }
    Ok(())
}
