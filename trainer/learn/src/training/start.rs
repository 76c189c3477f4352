//! Prepares all that a run needs before its first step: the model, and the data as tokens. The
//! *recipe* is the run's TOML file. It names a *parent* model to go on from, or describes a new
//! one. A *patch* is a file of changes to a model, such as an earlier run saved.

use std::{collections::HashSet, path::Path};

use anyhow::{Result, ensure};
use doctora_core::Patch;
use doctora_data::corpus::Pair;
use doctora_engine::{Device, Translator};
use doctora_files::{models::layout::ModelBytes, say};
use doctora_systems::System;

use super::{
    data::{self, PreparedCorpus},
    parent::Parent,
    recipe::Recipe,
    summary::Summary,
    tokenize::{Examples, Weighing},
};
use crate::{
    learner::{
        Architecture, Learner, NewModel,
        vocabulary::{self, NewTarget},
    },
    memory,
};

/// More pairs than this hardly change a vocabulary.
const VOCABULARY_PAIRS: usize = 200_000;
/// Where sentences are long, this much text is enough for a vocabulary.
const VOCABULARY_BYTES: usize = 20_000_000;
const TRIAL_SENTENCES: usize = 5;
/// A trial sentence has fewer bytes than this.
const TRIAL_SENTENCE_BYTES: usize = 200;

pub struct Start {
    pub system: System,
    pub learner: Learner,
    pub examples: Examples,
    pub validation_pairs: Vec<Pair>,
    pub summaries: Vec<Summary>,
    /// Sources to try the finished model on.
    pub trial_sentences: Vec<String>,
}

/// The model that a run begins with: the recipe's parent, or a new one.
struct FirstModel {
    system: System,
    translator: Translator,
}

impl Start {
    /// Loads or makes the model, and reads, cleans and tokenizes the recipe's corpora. `out` is the
    /// run's folder, if it has one.
    pub fn new(recipe: &Recipe, out: Option<&Path>, device: &Device) -> Result<Self> {
        memory::keep_free_memory();
        if let Some(notice) = &recipe.replacement_notice {
            say!("{notice}");
        }
        let (parent, earlier_patch) = match Parent::find(recipe, out)? {
            Some(found) => (
                Some(FirstModel::load(found.system, device)?),
                found.earlier_patch,
            ),
            None => (None, None),
        };
        let target = target_language(recipe, parent.as_ref());

        let corpora = data::prepare(recipe, &target)?;
        announce(&corpora);
        let trial_sentences = trial_sentences(&corpora);
        let sample = if recipe.vocabulary.copy {
            weighted_sample(&corpora)
        } else {
            vocabulary_sample(&corpora)
        };
        ensure!(!sample.is_empty(), "no pair is left to train on");

        let mut model = match parent {
            Some(parent) => parent,
            None => FirstModel::untrained(recipe, &sample, device)?,
        };
        if recipe.vocabulary.target_size.is_some() {
            model.system.target = Some(target.clone());
        }
        let learner = new_learner(recipe, &model.translator, earlier_patch, &target, &sample)?;

        let translator = learner.translator();
        let weighing = Weighing {
            background: recipe.training.background,
            first_new_token: model.translator.model.vocabulary_size() as u32,
        };
        let mut examples = Examples::default();
        let mut validation_pairs = Vec::new();
        let mut summaries = Vec::new();
        for corpus in corpora {
            examples.add(&corpus, &translator, weighing)?;
            validation_pairs.extend(corpus.held_out);
            summaries.push(corpus.summary);
        }
        ensure!(
            examples.has_any_to_train_on(),
            "no pair is left to train on"
        );
        ensure!(
            recipe.training.has_last_step() || !examples.validation.is_empty(),
            "with no validation pairs, the recipe needs training.steps or training.epochs"
        );

        Ok(Self {
            system: model.system,
            learner,
            examples,
            validation_pairs,
            summaries,
            trial_sentences,
        })
    }
}

impl FirstModel {
    /// A new model, with a vocabulary that is learned from `sample`.
    fn untrained(recipe: &Recipe, sample: &[[&str; 2]], device: &Device) -> Result<Self> {
        let sizes = recipe
            .model
            .as_ref()
            .expect("a recipe has a parent or a model");
        say!("Learning a vocabulary of up to {} pieces", sizes.vocabulary);
        let architecture = Architecture {
            width: sizes.width,
            heads: sizes.heads,
            feed_forward: sizes.feed_forward,
            encoder_layers: sizes.encoder_layers,
            decoder_layers: sizes.decoder_layers,
        };
        let model = NewModel::new(
            architecture,
            sizes.vocabulary,
            sample,
            recipe.data.truecase,
            recipe.seed,
        )?;
        let files = ModelBytes {
            config: model.config,
            tokenizer: model.tokenizer,
            weights: model.weights,
        };
        Self::load(System::unsaved(files, recipe.target.clone()), device)
    }

    fn load(system: System, device: &Device) -> Result<Self> {
        let translator = system.load(device)?;
        Ok(Self { system, translator })
    }
}

/// The recipe's target language, or else its parent's. It is empty if neither has one.
fn target_language(recipe: &Recipe, parent: Option<&FirstModel>) -> String {
    let of_parent = parent.and_then(|parent| parent.translator.target());
    let language = recipe.target.as_deref().or(of_parent);
    language.unwrap_or_default().to_owned()
}

fn announce(corpora: &[PreparedCorpus]) {
    for corpus in corpora {
        say!("{}", corpus.summary);
    }
    let held_out: usize = corpora.iter().map(|corpus| corpus.held_out.len()).sum();
    if held_out > 0 {
        say!(
            "{held_out} pairs are held out to measure progress, and are not trained on; \
             they go to validation.tsv. A recipe with `data.validation = 0` trains on all"
        );
    }
}

/// A learner for `model`, with the recipe's change of vocabulary and its `start_from` patch.
fn new_learner(
    recipe: &Recipe,
    model: &Translator,
    mut earlier_patch: Option<Patch>,
    target: &str,
    sample: &[[&str; 2]],
) -> Result<Learner> {
    let settings = &recipe.vocabulary;
    let vocabulary_change = if let Some(size) = settings.target_size {
        // An earlier patch that has a decoder for a new language brings its vocabulary with it.
        if let Some(decoder) = earlier_patch.take_if(|patch| patch.base_target().is_some()) {
            Some(decoder)
        } else {
            say!("Learning a target vocabulary of up to {size} pieces");
            let wanted = NewTarget {
                language: target,
                size,
                layers: settings.layers.clone(),
                copies: settings.copy,
            };
            Some(vocabulary::new_target(model, wanted, sample)?)
        }
    } else {
        let mut pieces = settings.pieces.clone();
        if settings.letters {
            pieces.extend(vocabulary::missing_letters(model));
        }
        let add_pieces = || vocabulary::add_pieces(model, &pieces);
        (!pieces.is_empty()).then(add_pieces).transpose()?
    };

    let mut learner = Learner::new(model, vocabulary_change, recipe.settings())?;
    if let Some(patch) = &earlier_patch {
        learner.start_from(patch)?;
    }
    Ok(learner)
}

/// A few short sources from all over the data. No two have the same translation, since a model that
/// keeps giving the same output is taken to be broken.
fn trial_sentences(corpora: &[PreparedCorpus]) -> Vec<String> {
    let candidates = corpora
        .iter()
        .flat_map(|corpus| &corpus.pairs)
        .filter(|pair| pair.source.len() < TRIAL_SENTENCE_BYTES && !pair.target.is_empty());
    let stride = (candidates.clone().count() / TRIAL_SENTENCES).max(1);
    let mut seen_targets = HashSet::new();
    candidates
        .step_by(stride)
        .filter(|pair| seen_targets.insert(&pair.target))
        .take(TRIAL_SENTENCES)
        .map(|pair| pair.source.clone())
        .collect()
}

/// Evenly spaced pairs to learn a vocabulary from, each as its source and its target.
fn vocabulary_sample<'a>(corpora: &'a [PreparedCorpus]) -> Vec<[&'a str; 2]> {
    let pairs = corpora
        .iter()
        .flat_map(|corpus| &corpus.pairs)
        .map(|pair| [pair.source.as_str(), pair.target.as_str()]);
    let bytes: usize = pairs.clone().flatten().map(str::len).sum();
    let stride_for_count = pairs.clone().count().div_ceil(VOCABULARY_PAIRS);
    let stride_for_bytes = bytes.div_ceil(VOCABULARY_BYTES);
    let stride = stride_for_count.max(stride_for_bytes).max(1);
    pairs.step_by(stride).collect()
}

/// As [`vocabulary_sample`], but each corpus has a part in proportion to its weight. A decoder that
/// copies has room for rare words, so its sample is larger.
fn weighted_sample<'a>(corpora: &'a [PreparedCorpus]) -> Vec<[&'a str; 2]> {
    const BYTES: f64 = 3.0 * VOCABULARY_BYTES as f64;
    let mut weighted_bytes = 0.0;
    for corpus in corpora {
        let lengths = corpus
            .pairs
            .iter()
            .map(|pair| pair.source.len() + pair.target.len());
        weighted_bytes += corpus.settings.weight * lengths.sum::<usize>() as f64;
    }
    let share = (BYTES / weighted_bytes).min(1.0);

    let mut sample = Vec::new();
    let mut owed = 0.0;
    for corpus in corpora {
        for pair in &corpus.pairs {
            owed += corpus.settings.weight * share;
            while owed >= 1.0 {
                sample.push([pair.source.as_str(), pair.target.as_str()]);
                owed -= 1.0;
            }
        }
    }
    sample
}
