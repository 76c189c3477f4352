//! Trains the learned reader from its recipe, `models/reader/recipe.toml`.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use doctora_core::{
    Part,
    gender::{Questions, Statement},
    weights::reader::ReaderWeights,
};
use doctora_data::{
    corpus::{Exclusions, identity},
    counterfactual::Generator,
    lessons::{Lesson, Source},
};
use doctora_engine::{Device, Translator, reader::Reader};
use doctora_files::{datasets, input, progress::Progress, say};
use doctora_systems::System;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::batches::{Batches, Cursor, WeightedCorpus};
use crate::learner::{Example, Learner, Precision, Settings};

const WARMUP_STEPS: f32 = 60.0;
const STEPS_PER_REPORT: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    parent: String,
    /// A patched system, whose encoder's adapters are the first values.
    start_from: Option<String>,
    seed: u64,
    rank: usize,
    rate: f32,
    encoder_rate: f32,
    dropout: f32,
    batch_tokens: usize,
    /// Test sets, none of whose sentences is trained on.
    exclude: Vec<PathBuf>,
    lessons: Vec<Lessons>,
    /// The result is scored on these.
    development: Vec<Source>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lessons {
    from: Source,
    /// How often each is seen, on average.
    rounds: f64,
}

/// With `without`, a test set, the reader never sees that set's people or their synonyms.
pub fn train_reader(file: &Path, without: Option<&Path>) -> Result<ReaderWeights> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {file:?}"))?;
    let mut recipe: Recipe = toml::from_str(&text)?;
    let folder = file.parent().unwrap_or(Path::new("."));
    let parent = System::find(&recipe.parent, None)?.load(&Device::cpu())?;
    let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
    let mut unseen = Generator::new("de", None)?;
    if let Some(test_set) = without {
        unseen.forget_nouns_of(&input::read_all(&datasets::locate(folder, test_set)?)?.join("\n"));
        // That patch has seen them.
        recipe.start_from = None;
    }

    let corpora = [WeightedCorpus {
        examples: recipe.examples(folder, &parent, &unseen, &mut rng)?,
        weight: 1.0,
    }];
    let mut learner = recipe.learner(&parent)?;
    let mut batches = Batches::new(
        &corpora,
        recipe.batch_tokens,
        recipe.seed,
        Cursor::default(),
    );
    let steps = batches.count_in_epoch();
    let progress = Progress::items("Steps", Some(steps as u64));
    let mut summed_loss = 0.0;
    for step in 1..=steps {
        let rise = step as f32 / WARMUP_STEPS;
        let fall = 1.0 - (step - 1) as f32 / steps as f32;
        summed_loss += learner.step(&[batches.take()], recipe.rate * rise.min(fall))?;
        if step.is_multiple_of(STEPS_PER_REPORT) {
            let loss = std::mem::take(&mut summed_loss) / STEPS_PER_REPORT as f32;
            progress.suspend(|| say!("Step {step}: loss {loss:.4}"));
        }
        progress.advance(1);
    }
    drop(progress);

    // It is scored as it will be stored, with rounded weights.
    let weights = ReaderWeights::from_bytes(&learner.reader_weights()?.to_bytes())?;
    let reader = Reader::new(&parent.model, &parent.source_tokenizer, &weights)?;
    for source in &recipe.development {
        let lessons = source.lessons(folder, &mut ChaCha8Rng::seed_from_u64(recipe.seed))?;
        say!("{source:?}: {:.1}% right", accuracy(&reader, &lessons)?);
    }
    Ok(weights)
}

impl Recipe {
    fn examples(
        &self,
        folder: &Path,
        parent: &Translator,
        unseen: &Generator,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<Example>> {
        let locate = |file: &PathBuf| datasets::locate(folder, file);
        let test_sets: Vec<PathBuf> = self.exclude.iter().map(locate).collect::<Result<_>>()?;
        let excluded = Exclusions::read(&test_sets)?.sentences;
        let mut examples = Vec::new();
        for Lessons { from, rounds } in &self.lessons {
            let before = examples.len();
            for round in 0..rounds.ceil() as usize {
                let share = (rounds - round as f64).min(1.0);
                for lesson in from.lessons(folder, rng)? {
                    let text = &lesson.questions.text;
                    let mut parts = text.split_inclusive(['.', '!', '?']).chain([text.as_str()]);
                    let is_held_out =
                        parts.any(|part| is_among(part, &excluded)) || unseen.has_unseen_noun(text);
                    if rng.random_bool(share) && !is_held_out {
                        examples.extend(Example::of_lesson(&lesson, parent)?);
                    }
                }
            }
            say!("{from:?}: {} lessons", examples.len() - before);
        }
        Ok(examples)
    }

    fn learner(&self, parent: &Translator) -> Result<Learner> {
        let settings = Settings {
            rank: Some(self.rank),
            full: Vec::new(),
            frozen: vec![Part::Embeddings, Part::Decoder, Part::Memory],
            dropout: self.dropout,
            label_smoothing: 0.0,
            drift: 0.0,
            state_drift: 0.0,
            clip: Some(1.0),
            relative_rates: true,
            encoder_rate: self.encoder_rate,
            precision: Precision::Full,
            coarse_steps: None,
            marks: false,
            reading: false,
            has_head: true,
            seed: self.seed,
        };
        let mut learner = Learner::new(parent, None, settings)?;
        if let Some(name) = &self.start_from {
            let mut patch = System::find(name, None)?.patches.pop();
            let patch = patch.as_mut().context("start_from has no patch")?;
            let in_encoder = parent.model.names_in(Part::Encoder);
            patch
                .adapters
                .retain(|adapter| in_encoder.contains(&adapter.header.weight));
            learner.start_from(patch)?;
        }
        Ok(learner)
    }
}

/// A test file's short cells, such as its labels, are no sentences.
fn is_among(sentence: &str, excluded: &HashSet<u64>) -> bool {
    sentence.trim().contains(' ') && excluded.contains(&identity(sentence))
}

/// The share of nouns whose likeliest answer is the right one, in per cent.
fn accuracy(reader: &Reader, lessons: &[Lesson]) -> Result<f64> {
    let texts: Vec<Questions> = lessons.iter().map(|it| it.questions.clone()).collect();
    let mut outcomes = Vec::new();
    for (lesson, verdicts) in lessons
        .iter()
        .zip(pollster::block_on(reader.answer(&texts))?)
    {
        for verdict in verdicts {
            let found = match verdict.cue {
                Some(cue) if verdict.is_stated > 0.5 => Statement::Stated(cue.form),
                _ => Statement::Unstated,
            };
            let answer = lesson.answers.iter().find(|it| it.span == verdict.span);
            outcomes.extend(answer.and_then(|it| it.gender).map(|right| right == found));
        }
    }
    let right = outcomes.iter().filter(|&&is_right| is_right).count();
    Ok(100.0 * right as f64 / outcomes.len() as f64)
}
