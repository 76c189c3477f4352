//! `doctora evaluate`: has a model or a program, and perhaps a baseline, translate test sets, and
//! scores them.
//!
//! A model's pipeline is guarded or unguarded. The guard is the steps around a model that keep
//! links and names, check each translation, and leave a line untranslated if it fails the check.

mod contender;

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::{Context, Result};
use doctora_core::{
    Beam, Language, Pipeline,
    metrics::{RESAMPLES, SEED},
};
use doctora_engine::Device;
use doctora_files::{output, say};
use doctora_measure::scoring::{
    evaluation::{Evaluation, Test},
    paper_table::TableFormat,
    report::Report,
    results::{Lineup, Results, Shape},
};
use doctora_systems::{
    System,
    device::{self, DeviceChoice},
    program::Program,
};
use serde_json::{Value, json};

use self::contender::Contender;
use super::{flags::GuardFlag, print, print_json};

const RESULT_VERSION: u32 = 1;

/// Measure a model's or a program's gender accuracy and translation quality, and write a report
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("system").required(true)),
    after_help = "Examples:
  doctora evaluate --model en-de --sample 300
  doctora evaluate --model my-patch --against en-de --json > result.json
  doctora evaluate --command 'python translate.py' --to de --against en-de-debiased"
)]
pub struct Evaluate {
    /// A name (en-es, en-de, en-fr, en-de-debiased, opus-en-he...), a hub id (google-t5/t5-small),
    /// or a folder
    #[arg(long, short, group = "system")]
    model: Option<String>,
    /// Or a program and its arguments. It gets English on standard input, and writes a line for
    /// each line
    #[arg(long, value_name = "PROGRAM", group = "system", requires = "to")]
    command: Option<String>,
    /// The target language's code, for a program, or for a model that has several
    #[arg(long, value_name = "LANGUAGE")]
    to: Option<String>,
    /// What to call the program in the results [default: its file's name]
    #[arg(long, requires = "command")]
    name: Option<String>,
    /// Run the program again on the lines that it has translated before
    #[arg(long, requires = "command")]
    fresh: bool,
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
    /// Print tables for a paper, with intervals and signatures
    #[arg(long, value_name = "FORMAT", conflicts_with = "json")]
    table: Option<TableFormat>,
}

impl Evaluate {
    pub fn run(self) -> Result<()> {
        output::claim(&self.report)?;
        let device = self.device.open()?;
        let systems = self.systems(&device)?;
        let pipeline = systems.first().map(|system| system.pipeline);
        let mut names = Vec::from_iter(self.against.iter().chain(&self.model).cloned());
        let mut contenders = Vec::new();
        for system in systems {
            contenders.push(Contender::load(system, &device, self.beam)?);
        }
        let language = self.target_language(&contenders)?;
        if let Some(command) = &self.command {
            let program = Program::open(command, self.name.as_deref(), language, self.fresh)?;
            names.push(program.name.clone());
            contenders.push(Contender::Program(program));
        }
        let shape = match self.against {
            Some(_) => Shape::Pair,
            None => Shape::Single,
        };
        let lineup = Lineup { names, shape };
        let sample = self.sample.map_or(usize::MAX, usize::from);

        let evaluation = Evaluation::run(&mut contenders, &lineup, language, &self.tests, sample)?;

        let provenance = json!({
            "format": "evaluation",
            "version": RESULT_VERSION,
            "doctora": env!("CARGO_PKG_VERSION"),
            "model": contenders.last().map(Contender::json),
            "against": self.against.as_ref().map(|_| contenders[0].json()),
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
        let conditions = self.conditions(pipeline, &lineup, &contenders);
        let report = Report {
            tests: &evaluation.tests,
            conditions: Some(&conditions),
            provenance: Some(format!("{provenance:#}")),
        };
        output::write(&self.report, report.html().as_bytes())?;
        say!("Wrote the report to {}", self.report.display());
        self.show(&evaluation.tests, &conditions, provenance)
    }

    /// Any baseline, and then the evaluated model if there is one. Two models get the same
    /// pipeline, so that their scores are comparable.
    fn systems(&self, device: &Device) -> Result<Vec<System>> {
        let find = |name: &str, target| anyhow::Ok(self.guard.apply(System::find(name, target)?));
        let to = self.to.as_deref();
        let Some(against) = &self.against else {
            return self.model.iter().map(|model| find(model, to)).collect();
        };
        let Some(model) = &self.model else {
            return Ok(vec![find(against, to)?]);
        };
        let system = find(model, to)?;
        let translator = system.load(device)?;
        let baseline = find(against, translator.target())?;
        if system.pipeline == baseline.pipeline {
            return Ok(vec![baseline, system]);
        }
        say!("Only one of the two models has the guard, so both run without it");
        Ok(vec![baseline.unguarded(), system.unguarded()])
    }

    fn target_language(&self, models: &[Contender]) -> Result<Language> {
        let language = match models.last() {
            Some(Contender::Model(model)) => model.cached.translator().language(),
            _ => self.to.as_deref().and_then(Language::from_code),
        };
        language.with_context(|| {
            format!(
                "{} must translate into {}; say which with --to",
                self.model.as_deref().unwrap_or("the program"),
                Language::target_choices()
            )
        })
    }

    /// Names the models' pipeline, and says how many lines were left untranslated.
    fn conditions(
        &self,
        pipeline: Option<Pipeline>,
        lineup: &Lineup,
        contenders: &[Contender],
    ) -> String {
        let mut sentences = Vec::new();
        if let Some(pipeline) = pipeline {
            let whose = match self.command {
                Some(_) => "The baseline's",
                None => "The",
            };
            sentences.push(format!("{whose} pipeline is {pipeline}."));
        }
        if pipeline == Some(Pipeline::Guarded) || self.command.is_some() {
            let mut counts = Vec::new();
            for (name, contender) in lineup.names.iter().zip(contenders).rev() {
                counts.push(format!("{} by {name}", contender.untranslated()));
            }
            sentences.push(format!(
                "Lines left untranslated, which score as wrong: {}.",
                counts.join(", ")
            ));
        }
        sentences.join(" ")
    }

    fn show(&self, tests: &[Results], conditions: &str, provenance: Value) -> Result<()> {
        if let Some(format) = self.table {
            say!("{conditions}");
            return print(&format.write(tests)?);
        }
        if self.json {
            let mut json = provenance;
            for results in tests {
                json[results.key] = results.json();
            }
            return print_json(&json);
        }
        let tables: Vec<String> = tests.iter().map(Results::table).collect();
        print(&format!("{}\n{conditions}\n", tables.join("\n")))
    }
}
