//! `doctora evaluate`: has a model, and perhaps a baseline, translate test sets, and scores them.
//!
//! A model's pipeline is guarded or unguarded. The guard is the steps around a model that keep
//! links and names, check each translation, and leave a line untranslated if it fails the check.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result};
use doctora_core::{
    Beam, Language, Pipeline,
    check::Choices,
    metrics::{RESAMPLES, SEED},
};
use doctora_engine::Device;
use doctora_files::{output, say};
use doctora_measure::scoring::{
    evaluation::{Candidate, Evaluation, Test},
    report::Report,
};
use doctora_systems::{
    System, batch,
    cache::CachedTranslator,
    device::{self, DeviceChoice},
};
use serde_json::{Value, json};

use super::{
    flags::{GuardFlag, ModelFlags},
    print, print_json,
};

const RESULT_VERSION: u32 = 1;

/// Measure a model's gender accuracy and translation quality, and write a report
#[derive(clap::Args)]
#[command(after_help = "Examples:
  doctora evaluate --model en-de --sample 300
  doctora evaluate --model my-patch --against en-de --json > result.json")]
pub struct Evaluate {
    #[command(flatten)]
    model: ModelFlags,
    /// A baseline to compare with
    #[arg(long, value_name = "MODEL")]
    against: Option<String>,
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        default_value = "winomt,bleu,geneval"
    )]
    tests: Vec<Test>,
    /// Use about this many items of each test set, always the same ones
    #[arg(long, value_name = "N")]
    sample: Option<NonZeroUsize>,
    /// How many hypotheses the search keeps; 1 is greedy
    #[arg(long, value_name = "N", default_value = "1")]
    beam: Beam,
    #[command(flatten)]
    guard: GuardFlag,
    #[arg(long, value_enum, default_value = "auto")]
    device: DeviceChoice,
    /// Where to write the HTML report
    #[arg(long, value_name = "FILE", default_value = "doctora-report.html")]
    report: PathBuf,
    /// Print JSON instead of tables
    #[arg(long)]
    json: bool,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        output::claim(&self.report)?;
        let device = self.device.open()?;
        let systems = self.systems(&device)?;
        let pipeline = systems[0].pipeline;
        let mut models = Vec::new();
        for system in systems {
            models.push(Model::open(system, &device, self.beam)?);
        }
        let language = self.target_language(&models[0])?;
        let sample = self.sample.map_or(usize::MAX, usize::from);

        let evaluation = Evaluation::run(&mut models, language, &self.tests, sample)?;

        let provenance = json!({
            "format": "evaluation",
            "version": RESULT_VERSION,
            "doctora": env!("CARGO_PKG_VERSION"),
            "model": models[0].json(),
            "against": models.get(1).map(Model::json),
            "language": language,
            "settings": {
                "beam": self.beam,
                "pipeline": pipeline,
                "sample": self.sample,
                "seed": SEED,
                "resamples": RESAMPLES,
            },
            "hardware": device::describe(&device),
            "data": evaluation.data_hashes,
        });
        let summary = pipeline_summary(pipeline, &self.names(), &models);
        self.write_report(&evaluation, &summary, &provenance)?;
        self.show(&evaluation, &summary, provenance)
    }

    /// The evaluated system and any baseline, as the user named them.
    fn names(&self) -> Vec<&str> {
        let mut names = vec![self.model.model.as_str()];
        if let Some(baseline) = &self.against {
            names.push(baseline);
        }
        names
    }

    /// The evaluated system and then any baseline. Both get the same pipeline, so that their scores
    /// are comparable.
    fn systems(&self, device: &Device) -> Result<Vec<System>> {
        let system = self.guard.apply(self.model.find()?);
        let Some(against) = &self.against else {
            return Ok(vec![system]);
        };
        let baseline = System::find(against, system.load(device)?.target())?;
        let baseline = self.guard.apply(baseline);
        if system.pipeline == baseline.pipeline {
            return Ok(vec![system, baseline]);
        }
        say!("Only one of the two models has the guard, so both run without it");
        Ok(vec![system.unguarded(), baseline.unguarded()])
    }

    fn target_language(&self, model: &Model) -> Result<Language> {
        model.cached.translator().language().with_context(|| {
            format!(
                "{} must translate into {}; say which with --to",
                self.model.model,
                Language::target_choices()
            )
        })
    }

    fn write_report(
        &self,
        evaluation: &Evaluation,
        summary: &str,
        provenance: &Value,
    ) -> Result<()> {
        let report = Report {
            evaluation,
            names: &self.names(),
            pipeline: summary,
            provenance: format!("{provenance:#}"),
        };
        output::write(&self.report, report.html().as_bytes())?;
        say!("Wrote the report to {}", self.report.display());
        Ok(())
    }

    fn show(&self, evaluation: &Evaluation, summary: &str, provenance: Value) -> Result<()> {
        if self.json {
            let mut json = provenance;
            for test in &evaluation.tests {
                json[test.key] = test.results.json();
            }
            return print_json(&json);
        }
        let names = self.names();
        let mut tables = Vec::new();
        for test in &evaluation.tests {
            tables.push(test.results.table(&names));
        }
        print(&format!("{}\n{summary}\n", tables.join("\n")))
    }
}

/// A system that is loaded and ready to be tested.
struct Model {
    name: String,
    fingerprint: String,
    cached: CachedTranslator,
}

impl Model {
    fn open(system: System, device: &Device, beam: Beam) -> Result<Self> {
        Ok(Self {
            fingerprint: system.fingerprint(),
            cached: CachedTranslator::open(&system, device, beam)?,
            name: system.name,
        })
    }

    fn json(&self) -> Value {
        json!({
            "name": self.name,
            "fingerprint": self.fingerprint,
            "untranslated": self.cached.untranslated(),
        })
    }
}

impl Candidate for Model {
    fn translate(&mut self, set: &str, sources: &[String]) -> Result<Vec<String>> {
        self.cached.translate(set, sources)
    }

    fn translate_with(
        &mut self,
        set: &str,
        sources: &[String],
        choices: &[Choices],
    ) -> Result<Vec<String>> {
        self.cached.translate_with(set, sources, choices)
    }

    fn alternatives(&self, sources: &[String], translations: &[String]) -> Result<Vec<String>> {
        if !self.takes_marks() {
            return Ok(translations.to_vec());
        }
        let translations: Vec<&str> = translations.iter().map(String::as_str).collect();
        Ok(batch::alternatives(
            self.cached.translator(),
            sources,
            &translations,
        )?)
    }

    fn takes_marks(&self) -> bool {
        self.cached.translator().takes_marks()
    }
}

/// Names the pipeline, and says how many lines it left untranslated.
fn pipeline_summary(pipeline: Pipeline, names: &[&str], models: &[Model]) -> String {
    if pipeline == Pipeline::Unguarded {
        return "The pipeline is unguarded.".into();
    }
    let mut counts = Vec::new();
    for (name, model) in names.iter().zip(models) {
        counts.push(format!("{} by {name}", model.cached.untranslated()));
    }
    format!(
        "The pipeline is guarded. Lines left untranslated, which score as wrong: {}.",
        counts.join(", ")
    )
}
