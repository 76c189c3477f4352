//! The folder of a run. While the run lasts, its `unfinished` subfolder has all it needs to resume.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::storage;

const UNFINISHED: &str = "unfinished";
pub const CHECKPOINT: &str = "checkpoint";
pub const RESULT: &str = "result.json";

pub fn is_finished(folder: &Path) -> bool {
    folder.join(RESULT).is_file() && !folder.join(UNFINISHED).exists()
}

pub struct RunFolder {
    pub path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// The folder must be new, or hold an unfinished run.
    pub fn check(path: &Path) -> Result<()> {
        if path.join(UNFINISHED).is_dir() { Ok(()) } else { storage::ensure_vacant(path) }
    }

    /// `fingerprint` stands for all that the result depends on; another run's is refused.
    pub fn open(path: &Path, fingerprint: &str) -> Result<Self> {
        Self::check(path)?;
        let (work, failed) = (path.join(UNFINISHED), || format!("cannot write in {}", path.display()));
        fs::create_dir_all(&work).with_context(failed)?;
        let lock = File::create(work.join("lock")).with_context(failed)?;
        ensure!(lock.try_lock().is_ok(), "another run is writing to {}", path.display());
        let folder = Self { path: path.into(), _lock: lock };
        let is_same = folder.read("fingerprint")?.is_none_or(|earlier| earlier == fingerprint.as_bytes());
        ensure!(
            is_same || folder.read(CHECKPOINT)?.is_none(),
            "{} holds an unfinished run of another recipe, or other data or settings; remove it or choose another folder",
            path.display()
        );
        folder.write("fingerprint", fingerprint.as_bytes())?;
        Ok(folder)
    }

    pub fn work_file(&self, name: &str) -> PathBuf {
        self.path.join(UNFINISHED).join(name)
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.work_file(name);
        path.exists().then(|| storage::read(&path)).transpose()
    }

    /// Reaches the disk before it replaces the last good file, so that a power cut leaves one of them.
    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.work_file(name);
        storage::write_with(&path, |file| {
            let written = std::io::Write::write_all(file, bytes).and_then(|()| file.sync_all());
            written.with_context(|| format!("cannot write {}; the last checkpoint is intact", path.display()))
        })
    }

    /// One that stays only takes up room until the run ends.
    pub fn discard(&self, name: &str) {
        fs::remove_file(self.work_file(name)).ok();
    }

    pub fn finish(self) -> Result<()> {
        let work = self.path.join(UNFINISHED);
        drop(self);
        fs::remove_dir_all(&work).with_context(|| format!("cannot remove {}", work.display()))
    }
}
