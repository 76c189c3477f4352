//! Turns the visitor's choices into the systems that the page shows side by side, each a
//! [`Column`].
//!
//! A system is the chosen model, as it is or with a *fix*: a trained patch, or an eraser, which
//! edits embeddings. Some of its translations may be *recorded*, that is, come with the site. The
//! *guard* is the steps around a model that check its translations.

use doctora_bridge::protocol::System;
use doctora_core::{
    DebiasRecipe, Method, Pipeline, Table, Tables, TokenScope,
    site::{Asset, Fix, ORIGINAL},
};
use leptos::prelude::*;

use super::{Choices, OwnModel};

/// One system of a comparison.
#[derive(Clone, PartialEq)]
pub struct Column {
    pub title: String,
    /// What a worker needs to run the system, or `None` if it cannot run, or not yet.
    pub system: Option<System>,
    /// The name that its recordings are under, or `None` if no recording may be used for it.
    pub recorded_as: Option<String>,
    /// Whether the system was taught `[+f]` and `[+m]`, which choose a person's gender.
    pub takes_marks: bool,
}

impl Column {
    /// The same system without the guard. It is always translated live, since the recordings may
    /// have been made with the guard.
    fn unguarded(mut self) -> Self {
        if let Some(system) = &mut self.system {
            system.pipeline = Pipeline::Unguarded;
        }
        self.recorded_as = None;
        self
    }
}

/// What the page calls the system that is recorded under `name`.
pub fn method_name(name: &str) -> &str {
    match name.parse() {
        Ok(Fix::Counterfactual) => "Counterfactual",
        Ok(Fix::OnePerson) => "One-person",
        Ok(Fix::Balanced) => "Balanced text",
        Ok(Fix::Erase(Method::Hard)) => "Hard-Debias",
        Ok(Fix::Erase(Method::Inlp)) => "INLP",
        Ok(Fix::Erase(Method::Leace)) => "LEACE",
        _ if name == ORIGINAL => "Original",
        _ => name,
    }
}

pub fn table_name(table: Table) -> &'static str {
    match table {
        Table::Encoder => "Encoder",
        Table::DecoderInput => "Decoder input",
        Table::DecoderOutput => "Decoder output",
    }
}

pub fn scope_name(scope: TokenScope) -> &'static str {
    match scope {
        TokenScope::OneToken => "1-token jobs",
        TokenScope::NToken => "n-token jobs",
        TokenScope::All => "All tokens",
    }
}

/// Such as "encoder and decoder output, all tokens".
fn describe_settings(recipe: &DebiasRecipe) -> String {
    let tables = match &recipe.tables {
        Tables::Untied(tables) => {
            Vec::from_iter(tables.iter().map(|&table| table_name(table))).join(" and ")
        }
        Tables::Tied => "tied table".into(),
        Tables::TiedTarget => "tied table, target words".into(),
    };
    format!("{tables}, {}", scope_name(recipe.tokens)).to_lowercase()
}

impl Choices {
    /// The chosen model as it is. A whole model from the visitor's files runs unguarded, so beside
    /// one of those the original does too.
    pub fn original(self) -> Column {
        let column = self.named(ORIGINAL);
        match self.own_model_in_force() {
            Some(own) if own.files.is_some() => column.unguarded(),
            _ => column,
        }
    }

    /// The visitor's own files, or else the chosen method.
    pub fn debiased(self) -> Column {
        if let Some(own) = self.own_model_in_force() {
            return self.own_column(own);
        }
        let mut column = self.fixed(self.fix_in_force());
        column.title = format!("Debiased ({})", column.title);
        // Nothing must be shown in the place of an own model that is about to be restored.
        if self.uses_own.get() && !self.own.is_restored.get() {
            column.system = None;
            column.recorded_as = None;
        }
        column
    }

    /// The chosen model with a fix. An eraser takes the chosen tables and tokens.
    fn fixed(self, fix: Fix) -> Column {
        let usual = self.named(fix.name());
        let Fix::Erase(method) = fix else {
            return usual;
        };
        let recipe = self.recipe(method);
        if recipe == DebiasRecipe::usual(method) {
            return usual;
        }
        Column {
            title: format!("{}: {}", usual.title, describe_settings(&recipe)),
            system: self.erased(recipe),
            recorded_as: None,
            ..usual
        }
    }

    /// The system that the scoreboard calls `name`: the original, a fix in its usual settings, or a
    /// company's system.
    pub fn named(self, name: &str) -> Column {
        let fix = name.parse::<Fix>().ok();
        let system = match fix {
            Some(Fix::Erase(method)) => self.erased(DebiasRecipe::usual(method)),
            Some(fix) => self.trained(fix),
            None if name == ORIGINAL => self.patched(Vec::new()),
            None => None,
        };
        Column {
            title: method_name(name).into(),
            system,
            recorded_as: Some(name.into()),
            takes_marks: fix == Some(Fix::Counterfactual) && self.offers(Fix::Counterfactual),
        }
    }

    fn own_column(self, own: OwnModel) -> Column {
        let title = own.title().into();
        let system = match own.files {
            Some(files) => Some(System {
                files,
                language: self.language(),
                patches: own.patches,
                pipeline: Pipeline::Unguarded,
            }),
            None => self.patched(own.patches),
        };
        Column {
            title,
            system,
            recorded_as: None,
            takes_marks: own.takes_marks,
        }
    }

    fn trained(self, fix: Fix) -> Option<System> {
        self.patched(vec![self.trained_patch(fix)?])
    }

    /// The chosen model with an eraser. The site has a patch for each single embedding table, so a
    /// recipe for several tables takes several patches.
    fn erased(self, recipe: DebiasRecipe) -> Option<System> {
        let mut patches = Vec::new();
        for single in recipe.for_single_tables() {
            patches.push(self.eraser_patch(&single)?);
        }
        self.patched(patches)
    }

    fn eraser_patch(self, recipe: &DebiasRecipe) -> Option<Asset> {
        self.with_model(|model| {
            let (_, patch) = model.erasers.iter().find(|(known, _)| known == recipe)?;
            Some(patch.clone())
        })
    }

    /// The chosen model with these patches, or `None` until the site can translate live.
    fn patched(self, patches: Vec<Asset>) -> Option<System> {
        let files = self.library.model_files(&self.model.get())?;
        Some(self.with_model(|model| System {
            files,
            language: model.language,
            patches,
            pipeline: model.pipeline,
        }))
    }
}
