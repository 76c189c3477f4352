//! Loads the systems that jobs ask for, and keeps the latest few.
//!
//! A system is a base model with any number of patches, which are small files that change its
//! weights or give it another target language. One base is in memory at a time, and the systems
//! that patch it share it.

use doctora_bridge::{
    browser::within,
    protocol::{Event, System},
};
use doctora_core::{
    Error, Patch,
    site::{Asset, Cut, ModelAssets},
};
use doctora_engine::{Device, ModelFiles, Translator};

use crate::{assets, rehearsal, scope::post};

/// The two that the page compares, and one that the visitor may go back to.
const KEPT_SYSTEMS: usize = 3;
/// After this long, the warm-up is given up. If the GPU hangs, the first job then fails, and the
/// page moves to the CPU.
const WARM_UP_SECONDS: u32 = 60;

/// A model as its files describe it, which includes the patches that are part of it.
struct Base {
    files: ModelAssets,
    translator: Translator,
}

struct Assembled {
    system: System,
    translator: Translator,
}

pub struct Systems {
    device: Device,
    base: Option<Base>,
    /// The most recently used is last.
    recent: Vec<Assembled>,
}

impl Systems {
    pub fn new(device: Device) -> Self {
        Self {
            device,
            base: None,
            recent: Vec::new(),
        }
    }

    /// The translator of `system`. Files that it lacks are downloaded, and an error is a message
    /// for the visitor.
    pub async fn get(&mut self, system: &System) -> Result<Translator, String> {
        let known = self.recent.iter().position(|kept| kept.system == *system);
        let translator = match known {
            Some(index) => self.recent.remove(index).translator,
            None => self.assemble(system).await?.with_pipeline(system.pipeline),
        };
        self.recent.push(Assembled {
            system: system.clone(),
            translator: translator.clone(),
        });
        if self.recent.len() > KEPT_SYSTEMS {
            self.recent.remove(0);
        }
        Ok(translator)
    }

    async fn assemble(&mut self, system: &System) -> Result<Translator, String> {
        let patches = match &self.base {
            Some(base) if base.files == system.files => load_patches(&system.patches).await?,
            _ => self.replace_base(system).await?,
        };
        let base = self.base.as_ref().expect("it is loaded");
        // A base without patches may know several languages, so it is set to the one that this
        // system needs.
        let translator = if base.files.patches.is_empty() {
            let target = base_target(system, &patches);
            base.translator.with_target(target).map_err(unusable)?
        } else {
            base.translator.clone()
        };
        patched(translator, &patches)
    }

    /// Loads the system's base, and returns the system's own patches, which come in the same
    /// download.
    async fn replace_base(&mut self, system: &System) -> Result<Vec<Patch>, String> {
        // The old base goes first, so that two are never in memory.
        self.base = None;
        self.recent = Vec::new();

        let config = assets::load_one(&system.files.config).await?;
        let wanted: Vec<&Asset> = system.files.large().chain(&system.patches).collect();
        let (contents, ()) = futures::join!(assets::load(&wanted), self.warm_up(&config));
        let contents = contents?;
        post(&Event::Loading);
        let Parts {
            tokenizer,
            weights,
            mut patches,
        } = Parts::sort_out(contents, system)?;

        let model_files = ModelFiles {
            config: &config,
            tokenizer: &tokenizer,
            weights: &weights,
        };
        let target = base_target(system, &patches);
        let translator = Translator::load(model_files, target, &self.device).map_err(unusable)?;
        // The files' memory is freed before the patches need theirs.
        drop(tokenizer);
        drop(weights);

        let own_patches = patches.split_off(system.files.patches.len());
        self.base = Some(Base {
            files: system.files.clone(),
            translator: patched(translator, &patches)?,
        });
        Ok(own_patches)
    }

    /// Has a real GPU compile its shaders. A failure is ignored, since it will recur and be
    /// reported in the first job.
    async fn warm_up(&self, config: &[u8]) {
        if !self.device.is_cpu() && !self.device.is_emulated() {
            within(WARM_UP_SECONDS, rehearsal::warm_up(config, &self.device)).await;
        }
    }
}

/// What the download of a base holds.
struct Parts {
    tokenizer: Vec<u8>,
    /// If the decoder is a file of its own, it has been put back in here.
    weights: Vec<u8>,
    /// The patches that are part of the base, and then the system's own.
    patches: Vec<Patch>,
}

impl Parts {
    /// `contents` has the files of [`ModelAssets::large`], and then the system's own patches.
    fn sort_out(mut contents: Vec<Vec<u8>>, system: &System) -> Result<Self, String> {
        let patch_count = system.files.patches.len() + system.patches.len();
        let patches = parse_patches(contents.split_off(contents.len() - patch_count))?;
        let tokenizer = contents.remove(0);
        let mut weights = contents.remove(0);
        if let Some((_, places)) = &system.files.decoder {
            let decoder = Cut {
                bytes: contents.remove(0),
                places: places.clone(),
            };
            decoder
                .paste_into(&mut weights)
                .ok_or("Cannot load the model: its files do not fit each other.")?;
        }
        Ok(Self {
            tokenizer,
            weights,
            patches,
        })
    }
}

async fn load_patches(patches: &[Asset]) -> Result<Vec<Patch>, String> {
    let wanted: Vec<&Asset> = patches.iter().collect();
    parse_patches(assets::load(&wanted).await?)
}

fn parse_patches(files: Vec<Vec<u8>>) -> Result<Vec<Patch>, String> {
    files
        .into_iter()
        .map(|bytes| Patch::from_bytes(&bytes).map_err(unusable))
        .collect()
}

/// The language to ask the base for, before any patch gives it a language of its own.
fn base_target<'a>(system: &System, patches: &'a [Patch]) -> Option<&'a str> {
    patches
        .iter()
        .find_map(Patch::base_target)
        .unwrap_or(Some(system.language.into()))
}

fn patched(mut translator: Translator, patches: &[Patch]) -> Result<Translator, String> {
    for patch in patches {
        translator = translator.with_patch(patch).map_err(unusable)?;
    }
    Ok(translator)
}

fn unusable(error: Error) -> String {
    format!("Cannot load the model: {error}.")
}
