//! Reads and writes a model folder of Doctora's own. Its *description*, `doctora.json`, names a
//! *base* model, which usually lies elsewhere, and lists the folder's *patches*: small files that
//! change the base. A patch's *lineage* is a hash of the base weights that it fits.

use std::{
    fs,
    path::{self, MAIN_SEPARATOR, Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use doctora_core::{Patch, Pipeline};
use doctora_files::{
    input,
    models::{
        layout,
        shipped::{self, Shipped},
    },
    output, storage,
};
use serde::{Deserialize, Serialize};

pub const DESCRIPTION_FILE: &str = "doctora.json";
const VERSION: u32 = 1;

/// Where a system's unpatched weights come from.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    /// The name of a base that comes with Doctora, whose weights are rounded to 8-bit integers.
    Name(String),
    Hub {
        id: String,
        revision: String,
    },
    /// The path is absolute, or relative to the folder that refers to it.
    Folder(PathBuf),
}

impl Base {
    /// The base of a model that stands alone, with its weights beside its description.
    pub fn same_folder() -> Self {
        Self::Folder(".".into())
    }

    pub fn shipped(&self) -> Option<&'static Shipped> {
        match self {
            Self::Name(name) => shipped::find(name),
            _ => None,
        }
    }

    /// Whether it is a shipped base with a patch that gives it a decoder of its own.
    pub fn has_own_decoder(&self) -> bool {
        self.shipped().is_some_and(Shipped::has_patch)
    }

    pub fn own_decoder(&self) -> Result<Option<Patch>> {
        let bytes = self.shipped().and_then(Shipped::patch);
        Ok(bytes.as_deref().map(Patch::from_bytes).transpose()?)
    }

    /// This base as the first release had it, if it is one of today's shipped bases.
    pub fn first_edition(&self) -> Option<Self> {
        let first = shipped::first_edition(&self.shipped()?.name)?;
        Some(Self::Name(first.name.clone()))
    }
}

/// The version is read on its own first, because the rest of a newer description may not parse.
#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Description {
    version: u32,
    pub base: Base,
    pub target: Option<String>,
    /// Whether translations go through the guard, the steps around a model that check its output.
    /// If this is missing, they do only for a base that comes with Doctora.
    pub pipeline: Option<Pipeline>,
    /// Files in the folder, in the order in which they apply.
    pub patches: Vec<PathBuf>,
}

/// The folder's description, or `None` if Doctora did not write the folder.
pub fn read(folder: &Path) -> Result<Option<Description>> {
    let path = folder.join(DESCRIPTION_FILE);
    if !path.exists() {
        return Ok(None);
    }
    let json = input::read_bytes(&path)?;
    let damaged = || format!("{} is damaged", path.display());
    let Versioned { version } = serde_json::from_slice(&json).with_context(damaged)?;
    ensure!(
        version <= VERSION,
        "{} has format version {version}, and this Doctora reads up to {VERSION}; \
         upgrade Doctora",
        path.display()
    );
    serde_json::from_slice(&json).with_context(damaged)
}

/// The name of a folder's patch. `number` counts from 1.
pub fn patch_file(number: usize) -> PathBuf {
    format!("patch-{number}.safetensors").into()
}

/// Writes the patches and their description. The description comes last, so that a folder which has
/// one is complete.
pub fn write(
    folder: &Path,
    base: &Base,
    target: Option<&str>,
    pipeline: Pipeline,
    patches: &[Patch],
) -> Result<()> {
    let patch_files: Vec<PathBuf> = (1..=patches.len()).map(patch_file).collect();
    for (file, patch) in patch_files.iter().zip(patches) {
        output::write(&folder.join(file), &patch.to_bytes())?;
    }
    let base = match base {
        Base::Folder(path) if path.is_absolute() => Base::Folder(refer_to(path, folder, patches)?),
        other => other.clone(),
    };
    let description = Description {
        version: VERSION,
        base,
        target: target.map(String::from),
        pipeline: Some(pipeline),
        patches: patch_files,
    };
    let json = serde_json::to_string_pretty(&description)? + "\n";
    output::write(&folder.join(DESCRIPTION_FILE), json.as_bytes())
}

/// The relative path from `folder` to its `base`. Such a path stays valid if the two move together,
/// and does not reveal the user's folders. In case `folder` moves alone, the base's absolute path
/// is noted in the cache.
fn refer_to(base: &Path, folder: &Path, patches: &[Patch]) -> Result<PathBuf> {
    let base = base
        .canonicalize()
        .with_context(|| format!("{} is gone", base.display()))?;
    if let Some(note) = note_of_base(patches) {
        // The note is only a fallback, so the model is saved even if it cannot be written.
        storage::write(&note, base.to_string_lossy().as_bytes()).ok();
    }
    let relative = pathdiff::diff_paths(&base, folder.canonicalize()?).unwrap_or(base);
    let portable = relative.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    Ok(portable.into())
}

/// The file in the cache that says where the base of `patches` was last seen.
fn note_of_base(patches: &[Patch]) -> Option<PathBuf> {
    let notes = storage::cache().ok()?.join("bases");
    let lineage = patches.first()?.lineage();
    Some(notes.join(storage::sha256(lineage.as_bytes())))
}

/// Looks for the base of `folder` where its description says, then where the cache last saw it, and
/// then beside the folder. A patch refuses weights of another lineage, so a wrong guess does no
/// harm.
pub fn find_base(folder: &Path, described: &Path, patches: &[Patch]) -> Result<PathBuf> {
    let as_described = path::absolute(folder.join(described))?;
    let mut places = vec![as_described.clone()];
    if let Some(note) = note_of_base(patches)
        && let Ok(last_seen) = fs::read_to_string(note)
    {
        places.push(last_seen.into());
    }
    if let Some(name) = described.file_name() {
        places.push(folder.join("..").join(name));
    }

    let found = places
        .into_iter()
        .find(|place| place.join(layout::CONFIG).is_file());
    Ok(path::absolute(found.unwrap_or(as_described))?)
}
