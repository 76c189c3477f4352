//! A model as it is, and with each method's usual patch.

use anyhow::Result;
use doctora_shared::{
    Method, Patch,
    site::{Fix, ORIGINAL},
};

use crate::{
    models::{System, TUNED},
    storage,
};

/// `visit` gets each with its name on the page, and the key of its recording. A changed model or
/// patch has another key, and so never shows its forerunner's translations.
pub fn for_each(
    model: &mut System,
    erasers: Vec<(Method, Patch)>,
    mut visit: impl FnMut(&'static str, String, &System) -> Result<()>,
) -> Result<()> {
    let original = model.fingerprint();
    visit(ORIGINAL, original.clone(), model)?;
    let mut fixes = Vec::new();
    for tuned in TUNED.iter().filter(|tuned| tuned.base == model.name) {
        fixes.push((tuned.fix, storage::sha256(tuned.patch), Patch::from_bytes(tuned.patch)?));
    }
    // An eraser is fitted where the site is built, and its last bits depend on the CPU.
    fixes.extend(erasers.into_iter().map(|(method, patch)| (Fix::Erase(method), method.to_string(), patch)));
    for (fix, identity, patch) in fixes {
        model.patches.push(patch);
        let visited = visit(fix.name(), format!("{original} {identity}"), model);
        model.patches.pop();
        visited?;
    }
    Ok(())
}
