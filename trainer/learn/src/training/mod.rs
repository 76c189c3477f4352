//! Runs a *recipe*, the TOML file that describes a training run, and saves the result as a model
//! folder. A run goes on from a *parent* model or makes a new one. Its result is a whole model, or
//! a *patch*: a small file of changes to the parent. A run's *fingerprint* is a hash of its recipe,
//! first model and data, by which a folder is known to hold the same run.

mod batches;
mod benchmark;
mod data;
mod history;
mod loss_plot;
mod parent;
mod provenance;
mod reader;
mod recipe;
mod result;
mod run;
mod sources;
mod start;
mod summary;
mod tokenize;

use std::path::Path;

use anyhow::{Result, bail};
use doctora_data::corpus;
use doctora_files::{
    output,
    progress::Progress,
    run_folder::{self, PROVENANCE, RESULT, RunFolder},
    say,
};
use doctora_systems::{
    System,
    device::{self, DeviceChoice},
    trial::Trial,
};

pub use self::{
    benchmark::benchmark,
    provenance::began_with_other_preset,
    reader::train_reader,
    recipe::{Recipe, VERSION as RECIPE_VERSION, parse_table, read_table},
};
use self::{provenance::Provenance, result::RunResult, run::Run, start::Start};
use crate::learner::Learner;

const VALIDATION_FILE: &str = "validation.tsv";
/// The subfolder with the model at the end of the plateau, from which other runs can go on.
const BEFORE_FALL: &str = "before-fall";

#[must_use]
pub enum Outcome {
    Fine,
    /// The run broke a model that worked before it. The model is saved all the same.
    Broken(String),
}

impl Outcome {
    pub fn into_result(self) -> Result<()> {
        match self {
            Self::Fine => Ok(()),
            Self::Broken(message) => bail!(message),
        }
    }
}

/// Trains into the folder `out`, or resumes the run that is there. Without `out`, it only prepares
/// the data.
pub fn train(recipe: &Recipe, out: Option<&Path>, device: DeviceChoice) -> Result<Outcome> {
    // A folder that is taken is refused before the data is prepared, which can take long. If it
    // holds a finished run, only the prepared data can tell whether that run is this one.
    let finished_fingerprint = out.and_then(result::finished_fingerprint);
    if let Some(out) = out
        && finished_fingerprint.is_none()
    {
        RunFolder::check(out)?;
    }

    let device = device.open()?;
    let mut start = Start::new(recipe, out, &device)?;
    let Some(out) = out else {
        return Ok(Outcome::Fine);
    };

    let name = doctora_systems::name_of_folder(out);
    let provenance = Provenance::new(recipe, &start.system.fingerprint(), &start.summaries);
    if finished_fingerprint == Some(provenance.fingerprint()) && !output::may_overwrite() {
        say!("This run has already finished. Use it with --model {name}");
        return Ok(Outcome::Fine);
    }
    let folder = open_folder(out, recipe, &provenance)?;

    // A new model, or a decoder for a new language, cannot translate before it is trained.
    let should_translate = recipe.parent.is_some() && recipe.vocabulary.target_size.is_none();
    let worked_before = should_translate && find_fault(&start)?.is_none();
    consolidate(recipe, &mut start)?;

    let hardware = device::describe(&device);
    say!(
        "Training {} numbers in {} on {hardware}",
        start.learner.size(),
        start.learner.precision()
    );
    let run = Run {
        recipe,
        folder: &folder,
        corpora: &start.examples.corpora,
        validation: &start.examples.validation,
        before_fall: &|learner| {
            let folder = out.join(BEFORE_FALL);
            save_model(
                &start.system,
                learner,
                &provenance,
                recipe.training.int8,
                &folder,
            )
        },
    };
    let history = run.train(&mut start.learner)?;

    let fault = find_fault(&start)?;
    let result = RunResult {
        provenance: &provenance,
        hardware,
        precision: start.learner.precision(),
        fault: fault.as_deref(),
        last_record: history.last(),
        averaged_steps: history.best_steps(recipe.training.average.get()),
    };
    result.write(out)?;
    if !start.validation_pairs.is_empty() {
        let pairs = corpus::to_tsv(&start.validation_pairs);
        output::write(&out.join(VALIDATION_FILE), pairs.as_bytes())?;
    }
    save_model(
        &start.system,
        &start.learner,
        &provenance,
        recipe.training.int8,
        out,
    )?;
    folder.finish()?;

    Ok(conclude(&name, start.learner.steps(), fault, worked_before))
}

/// Opens `out` for the run, once it is clear that the run's results may be written there.
fn open_folder(out: &Path, recipe: &Recipe, provenance: &Provenance) -> Result<RunFolder> {
    RunFolder::check(out)?;
    doctora_systems::ensure_writable(out)?;
    for file in [RESULT, VALIDATION_FILE] {
        output::ensure_replaceable(&out.join(file))?;
    }
    let mut fingerprints = vec![
        provenance.fingerprint(),
        provenance.first_release_fingerprint(),
    ];
    // The first release's fingerprint counts the pairs that its rules dropped as conflicts. Today's
    // rules know more people, so that fingerprint cannot be worked out again.
    if recipe.drops_conflicts()
        && !output::may_overwrite()
        && let Some(stored) = run_folder::first_release_fingerprint(out)
        && !fingerprints.contains(&stored)
    {
        say!(
            "The first release began this run, and chose slightly other sentences to replay. It is \
             taken to be a run of this recipe; --overwrite starts afresh"
        );
        fingerprints.push(stored);
    }
    let folder = RunFolder::open(out, &fingerprints)?;
    let description = format!("{:#}", provenance.for_sharing());
    folder.write(PROVENANCE, description.as_bytes())?;
    Ok(folder)
}

/// What is wrong with the learner's translations at this point, if anything is.
fn find_fault(start: &Start) -> Result<Option<String>> {
    let trial = Trial::run(&start.learner.translator(), &start.trial_sentences)?;
    Ok(trial.fault())
}

/// Sets up elastic weight consolidation, if the recipe has a corpus for it. That measures which of
/// the parent's weights matter on the corpus, and penalises changes to them.
fn consolidate(recipe: &Recipe, start: &mut Start) -> Result<()> {
    let examples = &start.examples.to_consolidate;
    if examples.is_empty() {
        return Ok(());
    }
    let training = &recipe.training;
    let batches = batches::by_length(examples.iter().collect(), training.batch_tokens.get());
    let progress = Progress::items("Batches consolidated", Some(batches.len() as u64));
    start
        .learner
        .consolidate(&batches, training.ewc, || progress.advance(1))?;
    Ok(())
}

/// Saves what was learned as a patch for the parent, or else as a model that stands alone.
fn save_model(
    parent: &System,
    learner: &Learner,
    provenance: &Provenance,
    int8: bool,
    out: &Path,
) -> Result<()> {
    match learner.patch(provenance.for_sharing(), int8)? {
        Some(patch) => {
            let mut system = parent.clone();
            system.patches.push(patch);
            system.save(out)
        }
        None => parent.export(&learner.translator(), out),
    }
}

/// Tells the user how the run ended. If the run broke a model that worked, the message is returned
/// for the caller to report.
fn conclude(name: &str, steps: u32, fault: Option<String>, worked_before: bool) -> Outcome {
    let Some(fault) = fault else {
        say!("Done after {steps} steps. Use it with --model {name}");
        return Outcome::Fine;
    };
    if worked_before {
        return Outcome::Broken(format!(
            "after {steps} steps, the model in {name} is broken: {fault}; lower the rate"
        ));
    }
    say!(
        "warning: after {steps} steps, the model in {name} is still broken: {fault}; \
         train it for longer"
    );
    Outcome::Fine
}
