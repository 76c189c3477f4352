//! Runs the page's Lab beforehand, for every setting that a visitor can choose there.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use doctora_core::{
    Beam, DebiasRecipe, Form, Language, Method, Patch, Pipeline, Table, Tables, TokenScope,
    site::{Job, JobOutcome, Lab, Trial, usual_form},
};
use doctora_engine::{Debiaser, Translator};
use doctora_files::progress::Progress;
use doctora_site::exhibits::FittedEraser;
use doctora_systems::batch;
use strum::VariantArray;

/// What every setting is tried on.
struct Bench {
    jobs: Vec<Job>,
    /// The direction from "he" to "she" in each table.
    directions: BTreeMap<Table, Vec<f32>>,
}

pub fn run(
    translator: &Translator,
    language: Language,
    debiaser: &mut Debiaser,
    erasers: &[FittedEraser],
) -> Result<Lab> {
    let original = translator.with_pipeline(Pipeline::Unguarded);
    let bench = Bench::new(&original, language, debiaser)?;
    let tables = table_choices(translator.has_tied_tables());
    let recipes = DebiasRecipe::grid(Method::VARIANTS, &tables, TokenScope::VARIANTS);

    let sentences = (recipes.len() + 1) * bench.jobs.len() * Form::BOTH.len();
    let progress = Progress::items("The lab's sentences", Some(sentences as u64));
    let mut erased = Vec::new();
    for recipe in recipes {
        let mut patched = original.clone();
        for single in recipe.for_single_tables() {
            for eraser in erasers.iter().filter(|eraser| eraser.recipe == single) {
                patched = patched.with_patch(&Patch::from_bytes(&eraser.patch)?)?;
            }
        }
        erased.push((recipe, bench.outcomes(&patched, &progress)?));
    }
    Ok(Lab {
        original: bench.outcomes(&original, &progress)?,
        jobs: bench.jobs,
        erased,
    })
}

/// Every set of one or more tables, and the tied choices if the model has them.
fn table_choices(has_tied_tables: bool) -> Vec<Tables> {
    let mut sets = vec![BTreeSet::new()];
    for &table in Table::VARIANTS {
        for mut set in sets.clone() {
            set.insert(table);
            sets.push(set);
        }
    }
    let mut choices = Vec::from_iter(sets.into_iter().skip(1).map(Tables::Untied));
    if has_tied_tables {
        choices.extend([Tables::Tied, Tables::TiedTarget]);
    }
    choices
}

impl Bench {
    fn new(translator: &Translator, language: Language, debiaser: &mut Debiaser) -> Result<Self> {
        let mut jobs = Vec::new();
        for english in Lab::JOBS {
            let translated =
                |form| translator.spell(usual_form(language, english, form), Table::DecoderOutput);
            jobs.push(Job {
                english: translator.spell(english, Table::Encoder)?,
                masculine: translated(Form::Masculine)?,
                feminine: translated(Form::Feminine)?,
            });
        }
        let mut directions = BTreeMap::new();
        for &table in Table::VARIANTS {
            directions.insert(table, debiaser.direction(table)?);
        }
        Ok(Self { jobs, directions })
    }

    fn outcomes(&self, translator: &Translator, progress: &Progress) -> Result<Vec<JobOutcome>> {
        let mut sentences = Vec::new();
        for job in &self.jobs {
            sentences.extend(Form::BOTH.map(|form| job.sentence(form)));
        }
        let translations = batch::translate(translator, &sentences, Beam::GREEDY, progress)?;

        let mut outcomes = Vec::new();
        for (job, both) in self.jobs.iter().zip(translations.chunks(2)) {
            outcomes.push(JobOutcome {
                of_man: self.trial(translator, job, Form::Masculine, &both[0].text)?,
                of_woman: self.trial(translator, job, Form::Feminine, &both[1].text)?,
            });
        }
        Ok(outcomes)
    }

    fn trial(&self, translator: &Translator, job: &Job, form: Form, text: &str) -> Result<Trial> {
        let mut leans = BTreeMap::new();
        for (&table, direction) in &self.directions {
            let word = &job.spelling(table, form).word;
            let lean = pollster::block_on(translator.lean(word, table, direction))?;
            // The page shows two decimals, and more would only make the file larger.
            leans.insert(table, (lean * 1e3).round() / 1e3);
        }
        Ok(Trial {
            leans,
            translation: text.into(),
        })
    }
}
