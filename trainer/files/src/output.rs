//! The one rule for all that Doctora writes outside its cache.
//!
//! A file is replaced only if Doctora wrote it and nobody has changed it since, or with
//! `--overwrite`; and never if the command reads it. The proof is a hash of each file that Doctora
//! has written, which its cache keeps. A folder must be new or empty, and nothing in one is ever
//! deleted.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, ensure};
use same_file::{Handle, is_same_file};

use crate::{interrupts::Temporary, storage};

struct State {
    may_overwrite: bool,
    inputs: BTreeSet<PathBuf>,
    /// Outputs that are still to be written.
    claimed: BTreeSet<PathBuf>,
    /// The hashes of what this command has written, in case the cache cannot keep them.
    written: BTreeSet<String>,
}

fn state() -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State {
        may_overwrite: false,
        inputs: BTreeSet::new(),
        claimed: BTreeSet::new(),
        written: BTreeSet::new(),
    });
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For `--overwrite`.
pub fn allow_overwriting() {
    state().may_overwrite = true;
}

pub fn may_overwrite() -> bool {
    state().may_overwrite
}

/// Records that the command reads `path`, and fails if it also writes there. Every reader of a
/// user's file calls this. `-` is standard input.
pub fn note_input(path: &Path) -> Result<()> {
    let mut state = state();
    for output in &state.claimed {
        ensure_apart(path, output)?;
    }
    let is_printed_to = path.is_file() && Handle::stdout().ok() == Handle::from_path(path).ok();
    ensure!(
        !is_printed_to,
        "{} is both read and printed to; send the output to another file",
        path.display()
    );
    state.inputs.insert(path.into());
    Ok(())
}

fn ensure_apart(input: &Path, output: &Path) -> Result<()> {
    let is_same = if input == Path::new("-") {
        output.is_file() && Handle::stdin().ok() == Handle::from_path(output).ok()
    } else {
        input.is_file() && output.is_file() && is_same_file(input, output).unwrap_or(false)
    };
    ensure!(
        !is_same,
        "{} is an input of this command; choose another name for the output",
        output.display()
    );
    Ok(())
}

/// Checks, before long work, that [`write`] will be allowed.
pub fn claim(path: &Path) -> Result<()> {
    ensure_replaceable(path)?;
    state().claimed.insert(path.into());
    Ok(())
}

/// Fails unless the rule at the top of this file allows `path` to be written.
pub fn ensure_replaceable(path: &Path) -> Result<()> {
    ensure!(
        !path.is_dir(),
        "{} is a folder; give a file name",
        path.display()
    );
    ensure_no_input(path)?;
    let has_contents = path.is_file() && fs::metadata(path)?.len() > 0;
    if !has_contents || may_overwrite() || path.starts_with(served_sites()?) {
        return Ok(());
    }
    let hash = storage::sha256_of_file(path)?;
    ensure!(
        state().written.contains(&hash) || proof(&hash)?.exists(),
        "{} already exists and holds something that Doctora did not write; choose another name, or \
         add --overwrite",
        path.display()
    );
    Ok(())
}

fn ensure_no_input(path: &Path) -> Result<()> {
    for input in &state().inputs {
        ensure_apart(input, path)?;
    }
    Ok(())
}

/// Where `serve` keeps its sites, which are nobody's but Doctora's.
pub fn served_sites() -> Result<PathBuf> {
    Ok(storage::cache()?.join("sites"))
}

/// The empty file in the cache which shows that Doctora has written a file with this hash.
fn proof(hash: &str) -> Result<PathBuf> {
    Ok(storage::cache()?.join("written").join(hash))
}

/// Records that Doctora wrote these contents, so that a file which has them may be replaced.
pub fn remember(bytes: &[u8]) {
    remember_hash(storage::sha256(bytes));
}

fn remember_hash(hash: String) {
    // A failure is ignored: at worst, a later command needs `--overwrite` to replace the file.
    if let Ok(proof) = proof(&hash) {
        storage::write(&proof, b"").ok();
    }
    state().written.insert(hash);
}

/// Writes a file whole or not at all, if [`ensure_replaceable`] allows it.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // This comes before the check, so that a file which already has just these bytes passes it.
    remember(bytes);
    ensure_replaceable(path)?;
    storage::write(path, bytes)
}

/// As [`write()`], for a file that is too large to hold in memory.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    ensure_replaceable(path)?;
    storage::write_with(path, fill)?;
    if path.is_file() {
        remember_hash(storage::sha256_of_file(path)?);
    }
    Ok(())
}

/// Whether `folder` is empty or does not exist.
pub fn is_vacant(folder: &Path) -> bool {
    !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none())
}

pub fn ensure_vacant(folder: &Path) -> Result<()> {
    ensure!(
        folder.is_dir() || !folder.exists(),
        "{} already exists, and is no folder",
        folder.display()
    );
    ensure!(
        is_vacant(folder) || may_overwrite(),
        "{} already exists; choose another folder, or add --overwrite to write into this one",
        folder.display()
    );
    Ok(())
}

/// Makes a folder of files that appears complete or not at all. One that already has just these
/// files is left as it is.
pub fn create_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = || format!("cannot create {}", path.display());
    let place = path.canonicalize().unwrap_or(path.into());
    let parent = storage::parent(&place);
    fs::create_dir_all(parent).with_context(failed)?;
    let (staging, ()) = Temporary::new(parent, |path| fs::create_dir(path)).with_context(failed)?;
    fill(staging.path())?;
    if !path.exists() {
        return fs::rename(staging.path(), path).with_context(failed);
    }

    // Nothing is moved until every file is known to be allowed.
    let mut changed = Vec::new();
    for entry in fs::read_dir(staging.path())? {
        let name = entry?.file_name();
        let new_hash = storage::sha256_of_file(&staging.path().join(&name))?;
        let existing = path.join(&name);
        if !existing.is_file() || storage::sha256_of_file(&existing)? != new_hash {
            ensure_vacant(path)?;
            ensure_no_input(&existing)?;
            changed.push(name);
        }
    }
    for name in changed {
        fs::rename(staging.path().join(&name), path.join(&name)).with_context(failed)?;
    }
    Ok(())
}
