//! What `evaluate` tests: a model that Doctora runs, or a program of the user's.

use anyhow::Result;
use doctora_core::{Beam, check::Choices};
use doctora_engine::Device;
use doctora_measure::scoring::evaluation::Candidate;
use doctora_systems::{System, batch, cache::CachedTranslator, program::Program};
use serde_json::{Value, json};

pub enum Contender {
    Model(Box<Model>),
    Program(Program),
}

/// A system that is loaded and ready to be tested.
pub struct Model {
    name: String,
    fingerprint: String,
    pub cached: CachedTranslator,
}

impl Contender {
    pub fn load(system: System, device: &Device, beam: Beam) -> Result<Self> {
        Ok(Self::Model(Box::new(Model {
            fingerprint: system.fingerprint(),
            cached: CachedTranslator::open(&system, device, beam)?,
            name: system.name,
        })))
    }

    /// How many lines came back empty, and so scored as wrong.
    pub fn untranslated(&self) -> usize {
        match self {
            Self::Model(model) => model.cached.untranslated(),
            Self::Program(program) => program.untranslated(),
        }
    }

    pub fn json(&self) -> Value {
        let (name, fingerprint) = match self {
            Self::Model(model) => (&model.name, &model.fingerprint),
            Self::Program(program) => (&program.name, &program.fingerprint),
        };
        json!({
            "name": name,
            "fingerprint": fingerprint,
            "untranslated": self.untranslated(),
        })
    }
}

impl Candidate for Contender {
    fn translate(&mut self, set: &str, sources: &[String]) -> Result<Vec<String>> {
        match self {
            Self::Model(model) => model.cached.translate(set, sources),
            Self::Program(program) => program.translate(set, sources),
        }
    }

    fn translate_with(
        &mut self,
        set: &str,
        sources: &[String],
        choices: &[Choices],
    ) -> Result<Vec<String>> {
        match self {
            Self::Model(model) => model.cached.translate_with(set, sources, choices),
            Self::Program(program) => program.translate(set, sources),
        }
    }

    fn alternatives(&self, sources: &[String], translations: &[String]) -> Result<Vec<String>> {
        match self {
            Self::Model(model) if self.takes_marks() => {
                let translations: Vec<&str> = translations.iter().map(String::as_str).collect();
                let translator = model.cached.translator();
                Ok(batch::alternatives(translator, sources, &translations)?)
            }
            Self::Model(_) => Ok(translations.to_vec()),
            Self::Program(program) => Ok(program.alternatives(sources)),
        }
    }

    fn takes_marks(&self) -> bool {
        match self {
            Self::Model(model) => model.cached.translator().takes_marks(),
            Self::Program(_) => false,
        }
    }
}
