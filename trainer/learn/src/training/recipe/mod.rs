//! A *recipe*: the TOML file that describes a training run. `docs/reference/training.md` explains
//! every key. A recipe overrides a *preset*, which is a built-in set of defaults. Its *parent* is
//! the model that it goes on from, and a *patch* is a file of changes to a model, such as
//! *adapters* (pairs of thin matrices that are trained in place of the weights).
//!
//! A run's fingerprint includes its recipe as JSON. After any change to how these types are
//! serialised, users' unfinished runs would not resume.

mod presets;
mod rules;

use std::{
    num::{NonZeroU32, NonZeroUsize},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use doctora_core::Part;
use doctora_data::{corpus::Upstream, counterfactual};
use doctora_files::input;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use self::presets::Preset;
use crate::learner::{Precision, Settings};

pub const VERSION: i64 = 1;
const FALL_SHARE: f32 = 0.2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: i64,
    preset: Option<String>,
    /// The model to go on from; without one, `model` describes a new one.
    pub parent: Option<String>,
    /// A model whose last patch gives the first values of the adapters, or of the decoder of a new
    /// language.
    pub start_from: Option<String>,
    pub source: String,
    pub target: Option<String>,
    pub seed: u64,
    pub model: Option<Model>,
    #[serde(default)]
    pub vocabulary: Vocabulary,
    #[serde(default)]
    pub counterfactuals: counterfactual::Settings,
    pub corpus: Vec<Corpus>,
    pub data: Data,
    pub training: Training,
    /// The folder that the relative paths of data start from.
    #[serde(skip)]
    pub folder: PathBuf,
    /// The preset's `data.exclude`, if the recipe's own list has replaced it in `data`. The test
    /// sets of both lists are excluded.
    #[serde(skip)]
    pub preset_exclusions: Vec<PathBuf>,
    /// A message, if the recipe's corpora take the place of its preset's.
    #[serde(skip)]
    pub replacement_notice: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub vocabulary: usize,
    pub width: usize,
    pub heads: usize,
    pub feed_forward: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
}

/// A change to the parent's vocabulary.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Vocabulary {
    /// Letters or words that become one token each.
    pub pieces: Vec<String>,
    /// Whether the target language's letters that the vocabulary lacks become pieces too.
    #[serde(skip_serializing_if = "is_default")]
    pub letters: bool,
    /// The size of a new vocabulary for the decoder alone, which then learns a new language.
    pub target_size: Option<usize>,
    /// With `target_size`, the parent's target language to start from, if it has several.
    pub via: Option<String>,
    /// The layers of the parent's decoder that the new language keeps, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layers: Option<Vec<usize>>,
    /// Whether the new language's decoder can also write the tokens of its source.
    #[serde(skip_serializing_if = "is_default")]
    pub copy: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    /// With an `upstream` to download from, these files are a local copy, which is used if it
    /// exists.
    #[serde(default)]
    pub files: Vec<PathBuf>,
    /// The same pairs as `files`, about women.
    #[serde(default)]
    pub feminine: Vec<PathBuf>,
    pub upstream: Option<Upstream>,
    /// Whether its pairs are generated, as the recipe's `[counterfactuals]` describes.
    #[serde(default)]
    pub generated: bool,
    #[serde(default)]
    pub role: Role,
    /// The languages of its columns or files, if they are not the source and then the target.
    pub languages: Option<[String; 2]>,
    /// The share of its pairs to use, drawn at random.
    #[serde(default = "one")]
    pub share: f64,
    /// The most pairs to use.
    pub limit: Option<NonZeroUsize>,
    /// How often each pair comes in an epoch, on average.
    #[serde(default = "one")]
    pub weight: f64,
    /// A label by which `data.balance` groups the corpora.
    pub gender: Option<String>,
    /// Whether it lists words and phrases, with `/` between a term's translations.
    #[serde(default, skip_serializing_if = "is_default")]
    pub terms: bool,
}

/// What a corpus is for.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// The model learns the corpus's translations.
    #[default]
    Learn,
    /// Keeps the model's predictions on the corpus near the parent's.
    Replay,
    /// Keeps the encoder's states on the corpus's sources near the parent's. It skips the decoder,
    /// and so costs a third as much as `Replay`.
    Reread,
    /// Only tells elastic weight consolidation which weights matter.
    Consolidate,
    /// Only measures progress. No other corpus's pair with one of its sources is trained on.
    Validate,
}

impl Role {
    pub fn keeps_parent(self) -> bool {
        self.is_replayed() || self == Self::Consolidate
    }

    pub fn is_replayed(self) -> bool {
        matches!(self, Self::Replay | Self::Reread)
    }
}

/// A key that the first release lacks is left out of the JSON while it has its default value.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn one() -> f64 {
    1.0
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Data {
    pub normalize_punctuation: bool,
    pub truecase: bool,
    pub max_words: usize,
    pub max_ratio: f64,
    pub exclude: Vec<PathBuf>,
    /// Whether to drop replayed pairs about women, on which the parent may be biased.
    pub drop_conflicts: bool,
    pub balance: bool,
    /// The most source sentences to hold out for validation.
    pub validation: usize,
    /// The share of the pairs with a name or a number that come again with others in their place.
    #[serde(default, skip_serializing_if = "is_default")]
    pub swap: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    pub steps: Option<NonZeroU32>,
    pub epochs: Option<NonZeroU32>,
    pub batch_tokens: NonZeroUsize,
    /// How many batches make one step.
    pub accumulate: NonZeroUsize,
    pub rate: f32,
    relative_rates: bool,
    encoder_rate: f32,
    pub schedule: Schedule,
    pub warmup: u32,
    dropout: f32,
    label_smoothing: f32,
    clip: Option<f32>,
    /// The rank of the adapters. With 0, the weights themselves are trained.
    #[serde(default)]
    rank: usize,
    full: Vec<Part>,
    freeze: Vec<Part>,
    /// The weight of the penalty on corpora to `Replay`.
    drift: f32,
    /// The weight of the penalty on corpora to `Reread`.
    state_drift: f32,
    /// In pairs that come in both genders, the share of the words without gender that count in the
    /// loss.
    pub background: f64,
    /// The weight of the penalty of elastic weight consolidation.
    pub ewc: f32,
    precision: Precision,
    pub int8: bool,
    /// Trains and saves whole matrices in steps of their size divided by this.
    #[serde(skip_serializing_if = "Option::is_none")]
    coarse_steps: Option<f32>,
    pub validate_every: Option<NonZeroU32>,
    /// How many validations in a row may fail to improve before the run stops.
    pub patience: NonZeroU32,
    /// How many of the best validated steps are averaged into the result.
    pub average: NonZeroUsize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Schedule {
    InverseSqrt,
    Linear,
    /// The rate stays level, and then falls to zero in the last [`FALL_SHARE`] of the steps.
    Plateau,
}

/// Reads a recipe of any kind, and checks that this Doctora knows its version.
pub fn read_table(path: &Path) -> Result<Table> {
    let text = input::read_all(path)?.join("\n");
    let name = input::name(path);
    let table: Table = text.parse().with_context(|| name.clone())?;
    let version = table
        .get("version")
        .and_then(Value::as_integer)
        .with_context(|| format!("{name}: a recipe starts with `version = 1`"))?;
    ensure!(
        version <= VERSION,
        "{name} has format version {version}, and this Doctora reads up to {VERSION}; \
         upgrade Doctora"
    );
    Ok(table)
}

/// As [`Table::try_into`], but the message of an error is on one line.
pub fn parse_table<T: DeserializeOwned>(table: Table) -> Result<T> {
    table
        .try_into()
        .map_err(|error: toml::de::Error| anyhow!(error.to_string().trim().replace('\n', " ")))
}

impl Recipe {
    /// Whether the rules for gender choose among its pairs to replay.
    pub(super) fn drops_conflicts(&self) -> bool {
        self.data.drop_conflicts && self.corpus.iter().any(|corpus| corpus.role.is_replayed())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut recipe = Self::new(read_table(path)?).with_context(|| input::name(path))?;
        recipe.folder = path.parent().unwrap_or(path).into();
        Ok(recipe)
    }

    /// Fills in what `own` leaves out from its preset, and checks the result.
    pub fn new(own: Table) -> Result<Self> {
        let preset = Preset::of(&own)?;
        let preset_exclusions = preset.replaced_exclusions(&own)?;
        let replacement_notice = preset.replacement_notice(&own);
        let recipe = Self {
            preset_exclusions,
            replacement_notice,
            ..parse_table(preset.complete(own)?)?
        };
        rules::check(&recipe)?;
        Ok(recipe)
    }

    /// The part of the recipe that the learner needs.
    pub fn settings(&self) -> Settings {
        let training = &self.training;
        let counterfactuals = &self.counterfactuals;
        let uses_generator = self.corpus.iter().any(|corpus| corpus.generated);
        Settings {
            rank: (training.rank > 0).then_some(training.rank),
            full: training.full.clone(),
            frozen: training.freeze.clone(),
            drift: training.drift,
            state_drift: training.state_drift,
            precision: training.precision,
            coarse_steps: training.coarse_steps,
            dropout: training.dropout,
            label_smoothing: training.label_smoothing,
            clip: training.clip,
            relative_rates: training.relative_rates,
            encoder_rate: training.encoder_rate,
            reading: uses_generator && !counterfactuals.reading.is_empty(),
            has_head: false,
            marks: uses_generator && counterfactuals.marks + counterfactuals.feminine > 0.0,
            seed: self.seed,
        }
    }
}

impl Training {
    /// Whether the run has a set length. Without one, only validation can end it.
    pub fn has_last_step(&self) -> bool {
        self.steps.is_some() || self.epochs.is_some()
    }

    /// The step after which the rate falls, if the schedule has a plateau.
    pub fn last_level_step(&self, last: u32) -> Option<u32> {
        let falling_steps = (last as f32 * FALL_SHARE) as u32;
        (self.schedule == Schedule::Plateau).then_some(last - falling_steps)
    }

    /// The learning rate of `step`, which counts from 1 up to `last`. It is
    /// `rate * min(step / warmup, decay)`: a straight rise to `rate`, and then the schedule's
    /// decay.
    pub fn rate_at(&self, step: u32, last: u32) -> f32 {
        let level_steps = self.last_level_step(last).unwrap_or(0) as f32;
        let step = step as f32;
        let last = last as f32;
        let warmup = self.warmup.max(1) as f32;
        let rise = step / warmup;
        let decay = match self.schedule {
            Schedule::InverseSqrt => (warmup / step).sqrt(),
            Schedule::Linear => (last + 1.0 - step) / (last + 1.0 - warmup).max(1.0),
            Schedule::Plateau => ((last + 1.0 - step) / (last + 1.0 - level_steps)).min(1.0),
        };
        self.rate * decay.min(rise)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A recipe with the keys `top` before its sections, and the keys `training` in that section.
    fn recipe(top: &str, training: &str) -> Result<Recipe> {
        let text = format!(
            "version = 1
            target = 'es'
            {top}
            [[corpus]]
            files = ['a']
            [training]
            {training}"
        );
        Recipe::new(text.parse()?)
    }

    #[track_caller]
    fn check_refused(top: &str, training: &str, cause: &str) {
        let error = format!("{:#}", recipe(top, training).err().unwrap());
        assert!(error.contains(cause), "{error}");
    }

    #[test]
    fn the_thesis_preset_warms_up_for_4000_steps_and_then_decays() {
        let thesis = recipe("preset = 'thesis'", "").unwrap();
        assert_eq!(
            [1000, 4000, 16000].map(|step| thesis.training.rate_at(step, u32::MAX)),
            [0.00025, 0.001, 0.0005]
        );
        let linear = recipe("parent = 'en-de'", "rate = 1.0\nwarmup = 2").unwrap();
        assert_eq!(
            [1, 2, 4, 5].map(|step| linear.training.rate_at(step, 5)),
            [0.5, 1.0, 0.5, 0.25]
        );
    }

    #[test]
    fn a_plateau_stays_level_and_falls_in_the_last_fifth() {
        let keys = "schedule = 'plateau'\nrate = 1.0\nwarmup = 2";
        let training = recipe("parent = 'en-de'", keys).unwrap().training;
        assert_eq!(training.last_level_step(15), Some(12));
        assert_eq!(
            [1, 2, 12, 13, 15].map(|step| training.rate_at(step, 15)),
            [0.5, 1.0, 1.0, 0.75, 0.25]
        );
    }

    #[test]
    fn mistakes_are_named() {
        let small = "preset = 'small'";
        check_refused(small, "drop_out = 0.1", "unknown field `drop_out`");
        check_refused("preset = 'smal'", "", "thesis, small");
        check_refused(small, "dropout = 1.5", "from 0 to below 1");
        check_refused(small, "steps = 0", "steps");
        check_refused("preset = 'small'\nparent = 'en-de'", "", "either a parent");
    }
}
