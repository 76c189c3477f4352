//! Reruns Iluz et al. (2024), who remove gender from a translation model's embeddings.
//!
//! An eraser (Hard-Debias, INLP or LEACE) edits some tokens in some of the model's embedding
//! tables: the occupations that are one token, every token of every occupation, or all tokens. Each
//! combination of eraser, tables and tokens is a [`DebiasRecipe`], and is compared with the
//! unedited model, in gender accuracy on the WinoMT test set and in BLEU on news.

mod benchmark;
mod figure;
mod report;

use std::{collections::BTreeMap, num::NonZeroUsize};

use anyhow::{Context, Result, ensure};
use doctora_core::{DebiasRecipe, Error, Language, Method, Tables, TokenScope};
use doctora_engine::{Debiaser, Device};
use doctora_files::{output, say, test_sets};
use doctora_systems::{System, cache::CachedTranslator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::benchmark::{Benchmark, Measured};
use super::{Choice, Findings, Lab, page::Plot};

/// The experiment's settings, as its TOML file gives them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Design {
    models: Vec<String>,
    /// A model of this list is left out, with a warning, if it cannot be found or downloaded.
    #[serde(default)]
    optional_models: Vec<String>,
    methods: Vec<Method>,
    tables: Vec<Tables>,
    tokens: Vec<TokenScope>,
    /// By language, the source and the reference that replace its usual news test set.
    #[serde(default)]
    news: BTreeMap<Language, [String; 2]>,
    #[serde(default)]
    sample: Samples,
}

/// How many rows or pairs of each test set to use, if not all.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Samples {
    winomt: Option<NonZeroUsize>,
    news: Option<NonZeroUsize>,
    /// A limit on both sets for a garbled system: one in which every token is erased, or which has
    /// lost over half of its BLEU. Garbled translations are slow to make, and a few show the
    /// damage.
    all_tokens: Option<NonZeroUsize>,
}

impl Samples {
    fn for_garbled_system(self) -> Self {
        let Some(limit) = self.all_tokens else {
            return self;
        };
        Self {
            winomt: Some(self.winomt.unwrap_or(limit).min(limit)),
            news: Some(self.news.unwrap_or(limit).min(limit)),
            ..self
        }
    }
}

#[derive(Serialize)]
struct ModelResults {
    model: String,
    language: Language,
    single_token_occupations: SingleTokenOccupations,
    baseline: Measured,
    systems: Vec<Erased>,
    /// The recipes that cannot be applied to this model, each with the reason.
    impossible: Vec<(DebiasRecipe, String)>,
}

/// The percentage of each language's occupations that are one token. In JSON, it is an array.
#[derive(Clone, Copy, Serialize)]
#[serde(into = "[f64; 2]")]
struct SingleTokenOccupations {
    english: f64,
    target: f64,
}

impl From<SingleTokenOccupations> for [f64; 2] {
    fn from(percentages: SingleTokenOccupations) -> Self {
        [percentages.english, percentages.target]
    }
}

/// One erased version of a model, with its scores.
#[derive(Serialize)]
struct Erased {
    #[serde(flatten)]
    recipe: DebiasRecipe,
    #[serde(flatten)]
    measured: Measured,
}

impl Design {
    /// Studies each chosen model, writes the paper's figure, and returns its tables.
    pub(super) fn run(&self, choice: &Choice, lab: &mut Lab) -> Result<Findings> {
        let all_models = self.models.iter().chain(&self.optional_models);
        let names: Vec<&str> = all_models.map(String::as_str).collect();
        choice.check(&names)?;
        // A wrong name is reported now, and not after hours of work on the models before it.
        for name in &self.models {
            System::find(name, None)?;
        }

        let mut models = Vec::new();
        let mut unavailable = Vec::new();
        for name in names.into_iter().filter(|name| choice.has(name)) {
            match System::find(name, None) {
                Ok(system) => {
                    let results = self.study(system, lab).with_context(|| name.to_owned())?;
                    models.push(results);
                }
                Err(error) => {
                    say!("warning: leaving out {name}: {error:#}");
                    unavailable.push(name);
                }
            }
        }
        ensure!(!models.is_empty(), "the experiment has no model");

        let figure = figure::draw(self, &models);
        output::write(&lab.out.join("figure-2.svg"), figure.as_bytes())?;
        Ok(Findings {
            tables: report::tables(self, &models),
            json: json!({ "models": models, "unavailable": unavailable }),
            verdict: report::verdict(&models),
            definitions: report::DEFINITIONS,
            plots: vec![Plot {
                name: "figure-2".into(),
                description: figure::TITLE.into(),
                svg: figure,
            }],
        })
    }

    /// Measures one model as it is, and then with each eraser.
    fn study(&self, mut system: System, lab: &mut Lab) -> Result<ModelResults> {
        let name = system.name.clone();
        // Erasers are fitted on the CPU, whichever device translates.
        let base = system.load(&Device::cpu())?;
        let language = base
            .language()
            .with_context(|| format!("it must translate into {}", Language::target_choices()))?;

        let news = self.news_files(language)?;
        let small_samples = self.sample.for_garbled_system();
        let usual = Benchmark::new(&system, language, &news, self.sample, lab)?;
        let small = Benchmark::new(&system, language, &news, small_samples, lab)?;

        let mut debiaser = Debiaser::new(&base);
        let single_token_occupations = SingleTokenOccupations {
            english: percentage(debiaser.single_token_share(Language::English)?),
            target: percentage(debiaser.single_token_share(language)?),
        };

        let mut systems = Vec::new();
        let mut impossible = Vec::new();
        for recipe in DebiasRecipe::grid(&self.methods, &self.tables, &self.tokens) {
            let patch = match debiaser.patch(&recipe) {
                Ok(patch) => patch,
                Err(Error::Debias(reason)) => {
                    impossible.push((recipe, reason));
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            system.name = format!(
                "{name}, {} on {} ({})",
                recipe.method, recipe.tables, recipe.tokens
            );
            system.patches.push(patch);
            let mut translator = lab.translator(&system)?;
            system.patches.pop();

            let measured = if is_garbled(&recipe, &mut translator, &usual)? {
                small.measure(&mut translator)?
            } else {
                usual.measure(&mut translator)?
            };
            systems.push(Erased { recipe, measured });
        }

        Ok(ModelResults {
            model: name,
            language,
            single_token_occupations,
            baseline: usual.measure_baseline(),
            systems,
            impossible,
        })
    }

    /// The source and the reference of the test set that BLEU is measured on.
    fn news_files(&self, language: Language) -> Result<[String; 2]> {
        match self.news.get(&language) {
            Some(files) => Ok(files.clone()),
            None => Ok(test_sets::news(language)?.map(String::from)),
        }
    }
}

/// A share from 0 to 1, as a percentage with one decimal.
fn percentage(share: f64) -> f64 {
    (share * 1e3).round() / 10.0
}

fn is_garbled(
    recipe: &DebiasRecipe,
    translator: &mut CachedTranslator,
    benchmark: &Benchmark,
) -> Result<bool> {
    Ok(recipe.tokens == TokenScope::All || benchmark.loses_half_of_bleu(translator)?)
}

impl ModelResults {
    fn find(&self, method: Method, tables: &Tables, tokens: TokenScope) -> Option<&Measured> {
        let wanted = DebiasRecipe {
            method,
            tables: tables.clone(),
            tokens,
        };
        self.systems
            .iter()
            .find(|system| system.recipe == wanted)
            .map(|system| &system.measured)
    }
}
