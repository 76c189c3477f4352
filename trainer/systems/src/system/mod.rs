//! A *system*: a *base* model with its *patches*, which are small files that change the base and
//! leave its own files alone. It can be loaded as a translator or saved as a folder.

mod find;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use doctora_core::{Error, Patch, Pipeline};
use doctora_engine::{Device, ModelFiles, Translator};
use doctora_files::{models::layout::ModelBytes, output, storage};

use crate::{
    card, files,
    folder::{self, Base},
};

/// A base model with its patches, read and ready to load.
#[derive(Clone)]
pub struct System {
    pub name: String,
    base: Base,
    /// Where the base's files are, unless it is new.
    base_folder: Option<PathBuf>,
    pub config: Vec<u8>,
    pub tokenizer: Vec<u8>,
    pub weights: Vec<u8>,
    /// In the order in which they apply. Some of Doctora's bases get a decoder for their language
    /// from a built-in patch, which comes first.
    pub patches: Vec<Patch>,
    pub target: Option<String>,
    /// Whether translations go through the guard, the steps around a model that check its output.
    /// By default they do only if the base comes with Doctora.
    pub pipeline: Pipeline,
}

impl System {
    /// A new model, which can be exported but is no base for patches.
    pub fn unsaved(files: ModelBytes, target: Option<String>) -> Self {
        Self {
            name: "the new model".into(),
            base: Base::same_folder(),
            base_folder: None,
            config: files.config,
            tokenizer: files.tokenizer,
            weights: files.weights,
            patches: Vec::new(),
            target,
            pipeline: Pipeline::Unguarded,
        }
    }

    /// Whether its base is a shipped one as the first release had it.
    pub fn is_first_edition(&self) -> bool {
        self.base
            .shipped()
            .is_some_and(|base| base.is_first_edition)
    }

    pub fn unguarded(self) -> Self {
        Self {
            pipeline: Pipeline::Unguarded,
            ..self
        }
    }

    pub fn load(&self, device: &Device) -> Result<Translator> {
        let translator = self
            .load_with_patches(device)
            .map_err(|error| self.explain(error))?;
        Ok(translator.with_pipeline(self.pipeline))
    }

    fn load_with_patches(&self, device: &Device) -> Result<Translator, Error> {
        let files = ModelFiles {
            config: &self.config,
            tokenizer: &self.tokenizer,
            weights: &self.weights,
        };
        // The base does not know a target language that a patch adds, so such a patch says which of
        // the base's own languages to load it with.
        let base_target = self
            .patches
            .iter()
            .find_map(Patch::base_target)
            .unwrap_or(self.target.as_deref());
        let mut translator = Translator::load(files, base_target, device)?;
        for patch in &self.patches {
            translator = translator.with_patch(patch)?;
        }
        Ok(translator)
    }

    /// Adds what the engine cannot know: the system's name, and the flag or the files to look at.
    fn explain(&self, error: Error) -> anyhow::Error {
        let name = &self.name;
        match error {
            Error::Target { .. } => anyhow!("{name}: {error} with --to"),
            Error::Config(_) | Error::Tokenizer(_) | Error::Weights(_)
                if let Some(folder) = &self.base_folder =>
            {
                anyhow!("{name}: {error} (its files are in {})", folder.display())
            }
            _ => anyhow!("{name}: {error}"),
        }
    }

    /// Writes a folder that `find` reads as this system.
    pub fn save(&self, folder: &Path) -> Result<()> {
        // The base's own decoder comes with the base, so the folder needs no copy of it.
        let added_patches = if self.base.has_own_decoder() {
            &self.patches[1..]
        } else {
            &self.patches[..]
        };
        let target = self.target.as_deref();
        folder::write(folder, &self.base, target, self.pipeline, added_patches)
    }

    /// Writes `translator`, which comes from this system, as a folder that stands alone.
    pub fn export(&self, translator: &Translator, folder: &Path) -> Result<()> {
        let export = pollster::block_on(translator.export(&self.config))?;
        files::write(folder, &export, self.base_folder.as_deref())?;
        let base = Base::same_folder();
        folder::write(folder, &base, translator.target(), self.pipeline, &[])
    }

    /// As [`Self::export`], with all that `transformers` needs to give the model's own translations,
    /// and a model card.
    pub fn publish(&self, translator: &Translator, folder: &Path) -> Result<()> {
        let standalone = pollster::block_on(translator.export_standalone(&self.config))?;
        files::write_standalone(folder, &standalone, self.base_folder.as_deref())?;
        let card = card::markdown(self, &self.base, translator);
        output::write(&folder.join("README.md"), card.as_bytes())?;
        // Doctora does not read two vocabularies that are joined in one, and uses the patches.
        if translator.model.has_target_table {
            return self.save(folder);
        }
        folder::write(
            folder,
            &Base::same_folder(),
            translator.target(),
            self.pipeline,
            &[],
        )
    }

    /// A hash of the base's files, the patches and the target language.
    pub fn fingerprint(&self) -> String {
        let mut parts = String::new();
        for file in [&self.config, &self.tokenizer, &self.weights] {
            parts += &storage::sha256(file);
        }
        for patch in &self.patches {
            parts += &storage::sha256(&patch.to_bytes());
        }
        if let Some(target) = &self.target {
            parts += target;
        }
        storage::sha256(parts.as_bytes())
    }
}
