//! The loaded models. One base is in memory at a time, shared by the systems that patch it.

use doctora_shared::{
    Device, Error, ModelFiles, Patch, Translator,
    site::{Cut, ModelAssets},
};

use super::{assets, post, rehearsal};
use crate::protocol::{Event, System};

/// The two columns.
const KEPT_SYSTEMS: usize = 2;

pub struct Systems {
    device: Device,
    base: Option<(ModelAssets, Translator)>,
    /// The most recently used is last.
    recent: Vec<(System, Translator)>,
}

fn unusable(error: Error) -> String {
    format!("Cannot load the model: {error}.")
}

impl Systems {
    pub fn new(device: Device) -> Self {
        Self { device, base: None, recent: Vec::new() }
    }

    pub async fn get(&mut self, system: &System) -> Result<Translator, String> {
        let translator = match self.recent.iter().position(|(known, _)| known == system) {
            Some(index) => self.recent.remove(index).1,
            None => self.assemble(system).await?,
        };
        self.recent.push((system.clone(), translator.clone()));
        self.recent.drain(..self.recent.len().saturating_sub(KEPT_SYSTEMS));
        Ok(translator)
    }

    async fn assemble(&mut self, system: &System) -> Result<Translator, String> {
        let patches = assets::load(&Vec::from_iter(&system.patches)).await?;
        let patches =
            patches.iter().map(|bytes| Patch::from_bytes(bytes)).collect::<Result<Vec<_>, _>>().map_err(unusable)?;
        let target = patches.iter().find_map(Patch::base_target).unwrap_or(Some(system.language.into()));
        let base = match &self.base {
            Some((files, base)) if *files == system.files => base.with_target(target).map_err(unusable)?,
            _ => {
                (self.base, self.recent) = (None, Vec::new());
                let ModelAssets { config, decoder, .. } = &system.files;
                let config = assets::load(&[config]).await?.remove(0);
                // A failure here will recur, and be reported, in the real work.
                let warm_up = async {
                    if !self.device.is_cpu() && !self.device.is_emulated() {
                        rehearsal::warm_up(&config, &self.device).await.ok();
                    }
                };
                let large = Vec::from_iter(system.files.large());
                let mut bytes = futures::join!(assets::load(&large), warm_up).0?;
                if let Some((_, places)) = decoder {
                    let cut = Cut { bytes: bytes.remove(2), places: places.clone() };
                    cut.paste_into(&mut bytes[1]).ok_or("Cannot load the model: its files do not fit each other.")?;
                }
                post(&Event::Loading);
                let files = ModelFiles { config: &config, tokenizer: &bytes[0], weights: &bytes[1] };
                let base = Translator::load(files, target, &self.device).map_err(unusable)?;
                self.base.insert((system.files.clone(), base)).1.clone()
            }
        };
        patches.iter().try_fold(base, |translator, patch| translator.with_patch(patch)).map_err(unusable)
    }
}
