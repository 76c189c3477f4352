//! Turns the value of `--model` into a *system*: a *base* model with its *patches*, the small files
//! that change it. The value is tried as the name of a *shipped* system (one that comes with
//! Doctora), as a built-in alias, as a folder, and last as an id on the Hugging Face Hub.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{Patch, Pipeline};
use doctora_files::{
    input,
    models::{
        catalogue::{self, CATALOGUE},
        hub,
        int8::{self, Rounding},
        layout::ModelBytes,
        shipped::{self, Kind, Shipped},
    },
    say,
};

use super::System;
use crate::{
    files,
    folder::{self, Base},
};

impl System {
    /// Finds the system `name`, and downloads whatever is missing. `to` is the target language that
    /// `--to` asks for.
    pub fn find(name: &str, to: Option<&str>) -> Result<Self> {
        let mut system = Self::of_name(name)?;
        if let Some(to) = to {
            match &system.target {
                Some(own) => ensure!(own == to, "{name} translates into {own}, not {to}"),
                None => system.target = Some(to.into()),
            }
        }
        Ok(system)
    }

    /// This system as it was in the first release, which changes only one on a shipped base.
    pub fn into_first_edition(self) -> Result<Self> {
        if let Some(first) = shipped::first_edition(&self.name) {
            return Self::of_shipped(first);
        }
        let Some(base) = self.base.first_edition() else {
            return Ok(self);
        };
        let own_patches = &self.patches[usize::from(self.base.has_own_decoder())..];
        let mut first = Self::of_base(&self.name, base)?;
        first.patches.extend_from_slice(own_patches);
        first.target = self.target;
        first.pipeline = self.pipeline;
        Ok(first)
    }

    fn of_name(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if path.is_dir() && catalogue::names().contains(&name) {
            say!(
                "warning: {name} is a built-in model; for the folder of that name, write ./{name}"
            );
        }
        if let Some(shipped) = shipped::find(name) {
            Self::of_shipped(shipped)
        } else if let Some(alias) = CATALOGUE.aliases.get(name) {
            let mut system = Self::of_hub(name, &alias.source)?;
            system.target = Some(alias.target.clone());
            Ok(system)
        } else if path.is_dir() {
            Self::of_folder(name, path)
        } else if hub::is_id(name) {
            Self::of_hub(name, name)
        } else {
            let names = catalogue::names().join(", ");
            bail!(
                "there is no model {name:?}; give one of {names}, \
                 a hub id such as google-t5/t5-small, or a folder"
            )
        }
    }

    fn of_shipped(shipped: &Shipped) -> Result<Self> {
        let Kind::Tuned { base, .. } = &shipped.kind else {
            return Self::of_base(&shipped.name, Base::Name(shipped.name.clone()));
        };
        let mut system = Self::of_base(&shipped.name, Base::Name(base.clone()))?;
        if let Some(patch) = shipped.patch() {
            system.patches.push(Patch::from_bytes(&patch)?);
        }
        Ok(system)
    }

    /// `source` is a hub id, which may end in `@` and a revision.
    fn of_hub(name: &str, source: &str) -> Result<Self> {
        let (id, revision) = match source.split_once('@') {
            Some((id, revision)) => (id, Some(revision)),
            None => (source, None),
        };
        let base = Base::Hub {
            id: id.into(),
            revision: hub::snapshot(id, revision)?.commit,
        };
        Self::of_base(name, base)
    }

    fn of_folder(name: &str, path: &Path) -> Result<Self> {
        let Some(description) = folder::read(path)? else {
            return Self::of_base(name, Base::Folder(path.canonicalize()?));
        };
        let mut patches = Vec::new();
        for file in &description.patches {
            patches.push(read_patch(&path.join(file))?);
        }
        let base = match description.base {
            Base::Folder(described) => Base::Folder(folder::find_base(path, &described, &patches)?),
            other => edition_that_fits(other, &patches, description.pipeline.is_none())?,
        };

        let mut system = Self::of_base(name, base)
            .with_context(|| format!("cannot load the base model of {name}"))?;
        system.patches.extend(patches);
        system.target = description.target;
        if let Some(pipeline) = description.pipeline {
            system.pipeline = pipeline;
        }
        Ok(system)
    }

    fn of_base(name: &str, base: Base) -> Result<Self> {
        let found = BaseFiles::read(&base)?;
        let declared_target = files::target(&found.folder)?;
        let patches = Vec::from_iter(base.own_decoder()?);
        let pipeline = match base {
            Base::Name(_) => Pipeline::Guarded,
            Base::Hub { .. } | Base::Folder(_) => Pipeline::Unguarded,
        };
        Ok(Self {
            name: name.into(),
            base,
            base_folder: Some(found.folder),
            config: found.bytes.config,
            tokenizer: found.bytes.tokenizer,
            weights: found.bytes.weights,
            patches,
            target: found.shipped_target.or(declared_target),
            pipeline,
        })
    }
}

/// The edition of `base` that `patches` were made on. A decoder's lineage shows that. t5-small has
/// the same lineage in both, but only the first release wrote folders that name no pipeline.
fn edition_that_fits(base: Base, patches: &[Patch], names_no_pipeline: bool) -> Result<Base> {
    let Some(first) = base.first_edition() else {
        return Ok(base);
    };
    let is_first = match (first.own_decoder()?, patches.first()) {
        (Some(decoder), Some(patch)) => decoder.lineage_after() == patch.lineage,
        _ => names_no_pipeline,
    };
    Ok(if is_first { first } else { base })
}

struct BaseFiles {
    bytes: ModelBytes,
    folder: PathBuf,
    /// The target language of a shipped base, which overrides any that its files declare.
    shipped_target: Option<String>,
}

impl BaseFiles {
    fn read(base: &Base) -> Result<Self> {
        match base {
            Base::Name(name) => Self::of_shipped(name),
            Base::Hub { id, revision } => {
                ensure!(
                    hub::is_id(&format!("{id}@{revision}")),
                    "{id}@{revision} is not a hub id"
                );
                Self::of_folder(hub::snapshot(id, Some(revision))?.folder)
            }
            Base::Folder(folder) => Self::of_folder(folder.clone()),
        }
    }

    fn of_shipped(name: &str) -> Result<Self> {
        let Some(Shipped {
            kind: Kind::Base { source, target },
            is_first_edition,
            ..
        }) = shipped::find(name)
        else {
            bail!("this Doctora has no model {name}; upgrade it");
        };
        let rounding = if *is_first_edition {
            Rounding::Fine
        } else {
            Rounding::Coarse
        };
        let copy = int8::copy_of(source, rounding)?;
        Ok(Self {
            bytes: copy.files,
            folder: copy.folder,
            shipped_target: Some(target.clone()),
        })
    }

    fn of_folder(folder: PathBuf) -> Result<Self> {
        Ok(Self {
            bytes: files::read(&folder)?,
            folder,
            shipped_target: None,
        })
    }
}

fn read_patch(path: &Path) -> Result<Patch> {
    let bytes = input::read_bytes(path)?;
    Patch::from_bytes(&bytes).with_context(|| path.display().to_string())
}
