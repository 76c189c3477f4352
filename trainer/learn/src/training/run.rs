//! The training loop, with validation and early stopping. A *checkpoint* holds all that is needed
//! to resume the run. A *snapshot* holds the weights at one of the best validations, and the
//! snapshots are averaged at the end. A *record* is one line of measurements in `metrics.jsonl`.

use std::{
    fs, mem,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use doctora_files::{
    interrupts::Deferred,
    output,
    progress::Progress,
    run_folder::{CHECKPOINT, RunFolder, snapshot_name},
    say,
};
use serde::{Deserialize, Serialize};

use super::{
    Recipe,
    batches::{Batches, Cursor, WeightedCorpus, by_length},
    history::{History, Record},
    loss_plot,
};
use crate::learner::{Example, Learner, target_tokens};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(300);
const METRICS: &str = "metrics.jsonl";
const STEPS_PER_RECORD: u32 = 10;
/// A few epochs of a handful of pairs would otherwise end before anything is learned.
const MIN_STEPS: u32 = 40;

/// What a checkpoint holds beside the learner's own state.
#[derive(Default, Serialize, Deserialize)]
struct State {
    cursor: Cursor,
    history: History,
    /// Target tokens trained on so far.
    tokens: u64,
    seconds: f64,
    /// The loss, summed over the target tokens since the last record.
    summed_loss: f64,
}

/// A file in the run's folder that shows how the run has gone.
struct Log {
    name: &'static str,
    text: String,
}

pub struct Run<'a> {
    pub recipe: &'a Recipe,
    pub folder: &'a RunFolder,
    pub corpora: &'a [WeightedCorpus],
    pub validation: &'a [Example],
    /// Is called at the last step before the rate falls from its plateau.
    pub before_fall: &'a dyn Fn(&Learner) -> Result<()>,
}

impl Run<'_> {
    /// Trains from the folder's checkpoint, if it has one, and leaves `learner` at its best.
    pub fn train(&self, learner: &mut Learner) -> Result<History> {
        let training = &self.recipe.training;
        let steps_per_epoch = self.steps_per_epoch();
        let last_step = self.last_step(steps_per_epoch);
        let validate_every = training.validate_every.map_or(steps_per_epoch, u32::from);
        let validation = by_length(
            self.validation.iter().collect(),
            training.batch_tokens.get(),
        );

        let mut state = self.resume(learner)?;
        let mut batches = self.batches_from(state.cursor);
        let interrupt = Deferred::start();
        let mut saved_at = Instant::now();
        let progress =
            Progress::items("Steps", last_step.map(u64::from)).resuming_at(learner.steps().into());

        while Some(learner.steps()) != last_step && self.is_still_improving(&state) {
            let step = learner.steps() + 1;
            let rate = training.rate_at(step, last_step.unwrap_or(u32::MAX));
            self.take_step(learner, &mut batches, rate, &mut state)?;

            if last_step.and_then(|last| training.last_level_step(last)) == Some(step) {
                (self.before_fall)(learner)?;
            }
            let is_last = Some(step) == last_step;
            let validates =
                !validation.is_empty() && (step.is_multiple_of(validate_every) || is_last);
            let best_before = self.best_steps(&state);
            let validation_loss = if validates {
                Some(learner.validate(&validation)?)
            } else {
                None
            };
            if validates || is_last || step.is_multiple_of(STEPS_PER_RECORD) {
                let record = state.record(step, rate, validation_loss);
                show(&record, &progress);
            }

            let is_interrupted = interrupt.has_come();
            if validates || is_interrupted || is_last || saved_at.elapsed() > CHECKPOINT_INTERVAL {
                self.save(learner, &state, &best_before)?;
                saved_at = Instant::now();
            }
            if is_interrupted {
                bail!(
                    "interrupted after step {step}, which is saved; \
                     the same command resumes the run"
                );
            }
            progress.advance(1);
        }

        self.average_best_snapshots(learner, &state)?;
        Ok(state.history)
    }

    fn batches_from(&self, cursor: Cursor) -> Batches<'_> {
        let max_tokens = self.recipe.training.batch_tokens.get();
        Batches::new(self.corpora, max_tokens, self.recipe.seed, cursor)
    }

    /// Epochs differ a little in length, and the first stands for all.
    fn steps_per_epoch(&self) -> u32 {
        let batches = self.batches_from(Cursor::default()).count_in_epoch();
        let batches_per_step = self.recipe.training.accumulate.get();
        batches.div_ceil(batches_per_step).max(1) as u32
    }

    /// `None` if the run goes on until it stops improving.
    fn last_step(&self, steps_per_epoch: u32) -> Option<u32> {
        let training = &self.recipe.training;
        if let Some(steps) = training.steps {
            return Some(steps.get());
        }
        let epochs = training.epochs?.get();
        Some(epochs.saturating_mul(steps_per_epoch).max(MIN_STEPS))
    }

    /// Brings `learner` to the folder's checkpoint, if there is one, and checks that the logs may
    /// be written.
    fn resume(&self, learner: &mut Learner) -> Result<State> {
        let mut state = State::default();
        if let Some(checkpoint) = self.folder.read(CHECKPOINT)? {
            state = learner
                .resume(&checkpoint)
                .with_context(|| self.folder.path.display().to_string())?;
            say!("Resuming after step {}", learner.steps());
        }
        let metrics = fs::read_to_string(self.folder.path.join(METRICS)).unwrap_or_default();
        if state.history.is_shown_by(&metrics) {
            output::remember(metrics.as_bytes());
        }
        for log in state.logs() {
            // Doctora overwrites only files that it knows to be its own. A log that matches the
            // checkpoint is the run's own, on whichever computer it was written.
            output::remember(log.text.as_bytes());
            output::ensure_replaceable(&self.folder.path.join(log.name))?;
        }
        Ok(state)
    }

    fn is_still_improving(&self, state: &State) -> bool {
        let patience = self.recipe.training.patience.get() as usize;
        state.history.validations_since_best() < patience
    }

    /// The steps whose snapshots are kept, to be averaged at the end.
    fn best_steps(&self, state: &State) -> Vec<u32> {
        state.history.best_steps(self.recipe.training.average.get())
    }

    fn take_step(
        &self,
        learner: &mut Learner,
        batches: &mut Batches,
        rate: f32,
        state: &mut State,
    ) -> Result<()> {
        let started = Instant::now();
        let batches_per_step = self.recipe.training.accumulate.get();
        let step_batches: Vec<_> = (0..batches_per_step).map(|_| batches.take()).collect();
        let tokens = target_tokens(&step_batches);
        let mean_loss = learner.step(&step_batches, rate)?;

        state.summed_loss += f64::from(mean_loss) * tokens as f64;
        state.cursor = batches.cursor();
        state.tokens += tokens as u64;
        state.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    /// Writes the checkpoint and the logs. `best_before` are the best steps before this one. A new
    /// snapshot is written before the checkpoint, and an outdone one is discarded after it, so the
    /// checkpoint on disk never refers to a snapshot that is not there.
    fn save(&self, learner: &Learner, state: &State, best_before: &[u32]) -> Result<()> {
        let best = self.best_steps(state);
        if best.contains(&learner.steps()) {
            let name = snapshot_name(learner.steps());
            self.folder.write(&name, &learner.snapshot()?)?;
        }
        self.folder.write(CHECKPOINT, &learner.checkpoint(state)?)?;
        for log in state.logs() {
            output::write(&self.folder.path.join(log.name), log.text.as_bytes())?;
        }
        for &step in best_before {
            if !best.contains(&step) {
                self.folder.discard(&snapshot_name(step));
            }
        }
        Ok(())
    }

    /// A run without validation has no snapshots, and keeps the weights of its last step.
    fn average_best_snapshots(&self, learner: &mut Learner, state: &State) -> Result<()> {
        let mut snapshots = Vec::new();
        for step in self.best_steps(state) {
            let name = snapshot_name(step);
            let Some(snapshot) = self.folder.read(&name)? else {
                bail!("{name} is gone from the run's folder");
            };
            snapshots.push(snapshot);
        }
        if !snapshots.is_empty() {
            learner.average(&snapshots)?;
        }
        Ok(())
    }
}

impl State {
    fn logs(&self) -> [Log; 2] {
        [
            Log {
                name: METRICS,
                text: self.history.json_lines(),
            },
            Log {
                name: "loss.svg",
                text: loss_plot::draw(&self.history),
            },
        ]
    }

    /// Adds a record to the history, and starts a new sum of the loss.
    fn record(&mut self, step: u32, rate: f32, validation_loss: Option<f32>) -> Record {
        let recorded_tokens = self.history.last().map_or(0, |record| record.tokens);
        let new_tokens = self.tokens - recorded_tokens;
        let summed_loss = mem::take(&mut self.summed_loss);
        let record = Record {
            step,
            rate,
            loss: (summed_loss / new_tokens as f64) as f32,
            validation_loss,
            tokens: self.tokens,
            seconds: self.seconds,
        };
        self.history.push(record.clone());
        record
    }
}

fn show(record: &Record, progress: &Progress) {
    let speed = record.tokens as f64 / record.seconds;
    let label = format!("Loss {:.3}, {speed:.0} tokens/s, step", record.loss);
    progress.label(&label);
    if let Some(loss) = record.validation_loss {
        progress.suspend(|| say!("Step {}: validation loss {loss:.3}", record.step));
    }
}
