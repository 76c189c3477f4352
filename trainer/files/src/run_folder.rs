//! The output folder of a long run, such as a training. While the run lasts, its `unfinished`
//! subfolder has all that it needs to resume. That includes its *fingerprint*, a hash of everything
//! that the result depends on, by which a later command knows whether it is the same run.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{input, output, storage};

const UNFINISHED: &str = "unfinished";
const LOCK: &str = "lock";
const FINGERPRINT: &str = "fingerprint";
/// A fingerprint is a SHA-256 in hexadecimal digits.
const FINGERPRINT_DIGITS: usize = 64;
/// Says in full what a training run is. The first release does not write it.
pub const PROVENANCE: &str = "provenance.json";
pub const CHECKPOINT: &str = "checkpoint";
pub const RESULT: &str = "result.json";
/// What each pass of `corpus build` appends to.
pub const PASS_FILES: [&str; 2] = ["articles.jsonl", "mined.tsv"];

pub fn snapshot_name(step: u32) -> String {
    format!("step-{step}.safetensors")
}

/// Whether a run makes a file of this name in `unfinished`. No other is removed from there.
fn is_work_file(name: &str) -> bool {
    let step = name
        .strip_prefix("step-")
        .and_then(|rest| rest.strip_suffix(".safetensors"));
    // A run that was killed may have left a temporary file.
    let is_temporary = name.starts_with(".tmp") && name.len() == ".tmpXXXXXX".len();
    [LOCK, FINGERPRINT, PROVENANCE, CHECKPOINT].contains(&name)
        || PASS_FILES.contains(&name)
        || step.is_some_and(|step| step.parse::<u32>().is_ok())
        || is_temporary
}

/// A folder named `unfinished` proves nothing: it must hold a run's fingerprint.
fn is_unfinished(folder: &Path) -> bool {
    let fingerprint = fs::read(folder.join(UNFINISHED).join(FINGERPRINT)).unwrap_or_default();
    fingerprint.len() == FINGERPRINT_DIGITS && fingerprint.iter().all(u8::is_ascii_hexdigit)
}

/// The fingerprint of an unfinished training run that the first release has saved in `folder`.
pub fn first_release_fingerprint(folder: &Path) -> Option<String> {
    let work = folder.join(UNFINISHED);
    let is_first_release = work.join(CHECKPOINT).exists() && !work.join(PROVENANCE).exists();
    fs::read_to_string(work.join(FINGERPRINT))
        .ok()
        .filter(|_| is_first_release)
}

pub fn has_checkpoint(folder: &Path) -> bool {
    folder.join(UNFINISHED).join(CHECKPOINT).exists()
}

/// The contents of an unfinished run's [`PROVENANCE`], which are empty if it has none.
pub fn provenance(folder: &Path) -> Vec<u8> {
    fs::read(folder.join(UNFINISHED).join(PROVENANCE)).unwrap_or_default()
}

pub fn is_finished(folder: &Path) -> bool {
    folder.join(RESULT).is_file() && !is_unfinished(folder)
}

pub struct RunFolder {
    pub path: PathBuf,
    lock: File,
}

impl RunFolder {
    /// The folder must be new, or hold an unfinished run.
    pub fn check(path: &Path) -> Result<()> {
        if is_unfinished(path) {
            Ok(())
        } else {
            output::ensure_vacant(path)
        }
    }

    /// Locks the folder, to start a run or to resume one. An unfinished run is resumed if it has
    /// any of `fingerprints`, and the first of them is stored. Another run's checkpoint is refused,
    /// or removed with `--overwrite`.
    pub fn open(path: &Path, fingerprints: &[String]) -> Result<Self> {
        Self::check(path)?;
        let work = path.join(UNFINISHED);
        let failed = || format!("cannot write in {}", path.display());
        let earlier = fs::read_to_string(work.join(FINGERPRINT)).unwrap_or_default();
        let is_same_run = fingerprints.contains(&earlier);
        let own_fingerprint = fingerprints[0].as_bytes();
        // The fingerprint is written before any other file, so that the folder is recognised as a
        // run's however early this process is stopped.
        if !is_unfinished(path) {
            storage::write(&work.join(FINGERPRINT), own_fingerprint)?;
        }
        let lock = storage::open_lock(&work.join(LOCK)).with_context(failed)?;
        ensure!(
            lock.try_lock().is_ok(),
            "another run is writing to {}",
            path.display()
        );

        let folder = Self {
            path: path.into(),
            lock,
        };
        if !is_same_run {
            ensure!(
                output::may_overwrite() || !folder.work_file(CHECKPOINT).exists(),
                "{} holds an unfinished run of another recipe, or other data or settings; choose \
                 another folder, or add --overwrite to start afresh",
                path.display()
            );
            remove_work_files(&work, &[LOCK, FINGERPRINT]).with_context(failed)?;
        }
        folder.write(FINGERPRINT, own_fingerprint)?;
        Ok(folder)
    }

    pub fn work_file(&self, name: &str) -> PathBuf {
        self.path.join(UNFINISHED).join(name)
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.work_file(name);
        if !path.exists() {
            return Ok(None);
        }
        Ok(Some(input::read_bytes(&path)?))
    }

    /// Writes a file in `unfinished`. The bytes reach the disk before they replace the last good
    /// file, so that a power cut leaves the old file or the new one.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.work_file(name);
        let failed = || {
            format!(
                "cannot write {}; the last checkpoint is intact",
                path.display()
            )
        };
        storage::write_with(&path, |file| {
            file.write_all(bytes).with_context(failed)?;
            file.sync_all().with_context(failed)
        })
    }

    /// A failure is ignored, since a file that stays only takes up room until the run ends.
    pub fn discard(&self, name: &str) {
        fs::remove_file(self.work_file(name)).ok();
    }

    /// Removes the run's work files, and the `unfinished` folder with them.
    pub fn finish(self) -> Result<()> {
        let work = self.path.join(UNFINISHED);
        drop(self.lock);
        remove_work_files(&work, &[])
            .with_context(|| format!("cannot remove {}", work.display()))?;
        // This fails if somebody has put a file of their own there, and then the folder stays.
        fs::remove_dir(&work).ok();
        Ok(())
    }
}

fn remove_work_files(work: &Path, kept: &[&str]) -> io::Result<()> {
    for entry in fs::read_dir(work)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_work_file(&name) && !kept.contains(&name.as_str()) && entry.file_type()?.is_file() {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
