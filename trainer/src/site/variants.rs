//! A model as it is, and with each method's usual patch.

use anyhow::Result;
use doctora_shared::{
    Method, Patch,
    site::{Fix, ORIGINAL},
};

use crate::models::{System, TUNED};

/// `visit` gets each with its name on the page.
pub fn for_each(
    model: &mut System,
    erasers: Vec<(Method, Patch)>,
    mut visit: impl FnMut(&'static str, &System) -> Result<()>,
) -> Result<()> {
    visit(ORIGINAL, model)?;
    let tuned = TUNED
        .iter()
        .filter(|tuned| tuned.base == model.name)
        .map(|tuned| Ok((tuned.fix, Patch::from_bytes(tuned.patch)?)));
    let tuned = tuned.collect::<Result<Vec<_>>>()?;
    for (fix, patch) in tuned.into_iter().chain(erasers.into_iter().map(|(method, patch)| (Fix::Erase(method), patch)))
    {
        model.patches.push(patch);
        let visited = visit(fix.name(), model);
        model.patches.pop();
        visited?;
    }
    Ok(())
}
