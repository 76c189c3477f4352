//! Checks what a *recipe* (a training run's TOML file) must satisfy beyond the types of its keys.
//! The first broken rule is reported. A *parent* is the model that a run goes on from.

use anyhow::{Result, ensure};

use super::{Corpus, Recipe, Schedule, Training};

const MAX_PIECES: usize = 1 << 20;
const MAX_CORPUS_WEIGHT: f64 = 1000.0;
const MAX_RANK: usize = 512;

pub fn check(recipe: &Recipe) -> Result<()> {
    check_parent(recipe)?;
    check_vocabulary(recipe)?;
    check_loss_weights(&recipe.training)?;
    check_corpora(&recipe.corpus)?;
    ensure!(recipe.data.max_ratio >= 1.0, "data.max_ratio is at least 1");
    ensure!(
        (0.0..=1.0).contains(&recipe.data.swap),
        "data.swap is from 0 to 1"
    );
    check_training(&recipe.training)
}

/// Whether any corpus serves to keep what the parent knows.
fn keeps_parent(recipe: &Recipe) -> bool {
    recipe
        .corpus
        .iter()
        .any(|corpus| corpus.role.keeps_parent())
}

/// Some keys need a parent, and others a new model.
fn check_parent(recipe: &Recipe) -> Result<()> {
    ensure!(
        recipe.parent.is_some() != recipe.model.is_some(),
        "give either a parent, or a preset or [model] for a new model"
    );
    if recipe.parent.is_some() {
        ensure!(
            !recipe.data.truecase,
            "data.truecase is for a new model; a parent keeps its own casing"
        );
        return Ok(());
    }

    ensure!(
        recipe.target.is_some(),
        "a new model needs its `target` language"
    );
    ensure!(
        recipe.training.rank == 0,
        "only a parent can be given an adapter; leave out training.rank"
    );
    ensure!(recipe.start_from.is_none(), "start_from needs a parent");
    let vocabulary = &recipe.vocabulary;
    let changes_vocabulary = vocabulary.target_size.is_some() || !vocabulary.pieces.is_empty();
    ensure!(
        !changes_vocabulary && !keeps_parent(recipe),
        "[vocabulary] and a corpus's role need a parent"
    );
    Ok(())
}

fn check_vocabulary(recipe: &Recipe) -> Result<()> {
    let vocabulary = &recipe.vocabulary;
    if vocabulary.target_size.is_some() {
        ensure!(
            vocabulary.pieces.is_empty(),
            "give either vocabulary.pieces or vocabulary.target_size"
        );
        ensure!(
            recipe.target.is_some(),
            "a new target vocabulary needs its `target` language"
        );
        ensure!(
            !keeps_parent(recipe),
            "with a new target vocabulary, the parent has no predictions to keep; \
             leave out the corpora's roles"
        );
    } else {
        ensure!(
            vocabulary.via.is_none() && vocabulary.layers.is_none() && !vocabulary.copy,
            "vocabulary.via, layers and copy go with vocabulary.target_size"
        );
    }

    let target_size = vocabulary.target_size.unwrap_or(0);
    let new_model_size = recipe.model.as_ref().map_or(0, |model| model.vocabulary);
    ensure!(
        target_size.max(new_model_size) <= MAX_PIECES,
        "a vocabulary has at most {MAX_PIECES} pieces"
    );
    Ok(())
}

fn check_loss_weights(training: &Training) -> Result<()> {
    for weight in [training.drift, training.state_drift, training.ewc] {
        ensure!(
            (0.0..f32::INFINITY).contains(&weight),
            "training.drift, state_drift and ewc are 0 or more"
        );
    }
    ensure!(
        (0.0..=1.0).contains(&training.background),
        "training.background is from 0 to 1"
    );
    Ok(())
}

fn check_corpora(corpora: &[Corpus]) -> Result<()> {
    ensure!(!corpora.is_empty(), "there must be at least one [[corpus]]");
    for corpus in corpora {
        let is_read = corpus.upstream.is_some() || !corpus.files.is_empty();
        ensure!(
            is_read != corpus.generated,
            "a corpus has `files` or an `upstream`, or else is `generated`"
        );
    }
    for corpus in corpora {
        let has_only_files = corpus.upstream.is_none() && !corpus.generated;
        ensure!(
            corpus.feminine.is_empty() || has_only_files,
            "a corpus's `feminine` goes with `files` alone"
        );
    }
    for corpus in corpora {
        ensure!(
            corpus.share > 0.0 && corpus.share <= 1.0,
            "a corpus's share is above 0 and at most 1"
        );
    }
    for corpus in corpora {
        ensure!(
            corpus.weight > 0.0 && corpus.weight <= MAX_CORPUS_WEIGHT,
            "a corpus's weight is above 0 and at most {MAX_CORPUS_WEIGHT}"
        );
    }
    Ok(())
}

fn check_training(training: &Training) -> Result<()> {
    for rate in [training.rate, training.encoder_rate] {
        ensure!(
            rate > 0.0 && rate.is_finite(),
            "training.rate and training.encoder_rate are above 0"
        );
    }
    if let Some(steps) = training.coarse_steps {
        ensure!(
            training.int8 && (1.0..=64.0).contains(&steps),
            "training.coarse_steps is from 1 to 64, and goes with training.int8"
        );
    }
    if let Some(clip) = training.clip {
        ensure!(clip > 0.0, "training.clip is above 0");
    }
    ensure!(
        training.rank <= MAX_RANK,
        "training.rank is at most {MAX_RANK}"
    );
    for share in [training.dropout, training.label_smoothing] {
        ensure!(
            (0.0..1.0).contains(&share),
            "dropout and label_smoothing are from 0 to below 1"
        );
    }
    if training.schedule != Schedule::InverseSqrt {
        ensure!(
            training.has_last_step(),
            "a linear or plateau schedule needs steps or epochs"
        );
    }
    Ok(())
}
