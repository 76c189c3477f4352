//! Flags, and parsers of flags, that several commands share.

use std::{
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use doctora_core::{
    Form, Language,
    check::{Choices, Wording},
};
use doctora_learn::training::RECIPE_VERSION;
use doctora_systems::System;
use strum::{ParseError, VariantArray};

#[derive(clap::Args)]
pub struct ModelFlags {
    /// A name (en-es, en-de, en-fr, en-de-debiased, opus-en-he...), a hub id (google-t5/t5-small),
    /// or a folder
    #[arg(long, short)]
    pub model: String,
    /// The target language's code, for a model that has several
    #[arg(long, value_name = "LANGUAGE")]
    to: Option<String>,
}

impl ModelFlags {
    pub fn find(&self) -> Result<System> {
        System::find(&self.model, self.to.as_deref())
    }

    /// The first keys of a training recipe whose parent, the model that training starts from, is
    /// this one.
    pub fn recipe(&self) -> toml::Table {
        let mut recipe = toml::Table::new();
        recipe.insert("version".into(), RECIPE_VERSION.into());
        recipe.insert("parent".into(), self.model.clone().into());
        if let Some(target) = &self.to {
            recipe.insert("target".into(), target.clone().into());
        }
        recipe
    }
}

/// A language's code. It is looked up only after `--folder`, which may add the language, is read.
#[derive(Clone)]
pub struct LanguageCode(String);

impl From<String> for LanguageCode {
    fn from(code: String) -> Self {
        Self(code)
    }
}

impl LanguageCode {
    pub fn find(&self) -> Result<Language> {
        Language::from_code(&self.0).with_context(|| {
            format!(
                "the language {:?} is not supported; choose {}, or add it with --folder and a \
                 facts.tsv",
                self.0,
                Language::target_choices()
            )
        })
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct GuardFlag {
    /// Show the model's own output: keep no links, names or layout for it, and verify nothing
    #[arg(long)]
    pub unguarded: bool,
}

impl GuardFlag {
    /// Removes the guard, which is the steps around a model that check its translations, if the
    /// flag asks for that.
    pub fn apply(self, system: System) -> System {
        if self.unguarded {
            system.unguarded()
        } else {
            system
        }
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct VoiceFlags {
    /// The gender of "I" and "we", outside quotation marks
    #[arg(long, value_name = "FORM", value_parser = choice::<Form>())]
    speaker: Option<Form>,
    /// The gender of "you", outside quotation marks
    #[arg(long, value_name = "FORM", value_parser = choice::<Form>())]
    listener: Option<Form>,
}

impl VoiceFlags {
    pub fn choices(self, unstated: Option<Wording>) -> Choices {
        Choices {
            speaker: self.speaker,
            listener: self.listener,
            unstated,
        }
    }
}

/// The folder that `--out` names, or else the recipe's name, in the current folder.
pub fn folder_for(recipe: &Path, out: Option<PathBuf>) -> PathBuf {
    out.unwrap_or_else(|| recipe.file_stem().unwrap_or_default().into())
}

/// Parses one of the core's enums, and lists its spellings in help and errors.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + FromStr<Err = ParseError> + Into<&'static str> + Copy + Send + Sync,
{
    let names = T::VARIANTS.iter().map(|&variant| variant.into());
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}
