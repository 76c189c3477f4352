//! Reruns of two papers' experiments, each from one recipe, which is a TOML file. [`thesis`] is de
//! Jorge (2020), which fine-tunes on balanced text, and [`erasers`] is Iluz et al. (2024), which
//! edits embeddings. `docs/reference/papers.md` describes both.

mod erasers;
mod lab;
mod measures;
mod page;
mod tables;
mod thesis;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use doctora_core::Beam;
use doctora_files::{output, say};
use doctora_learn::training;
use doctora_systems::device::{self, DeviceChoice};
use serde::Deserialize;
use serde_json::{Value, json};

use self::{lab::Lab, page::Plot};

const RESULT_VERSION: u32 = 1;

#[derive(Deserialize)]
struct Recipe {
    /// [`training::read_table`] checks the version. Without this field, the key would be passed on
    /// to the paper's design, which refuses unknown keys.
    #[serde(rename = "version")]
    _version: i64,
    beam: Beam,
    #[serde(flatten)]
    paper: Paper,
}

#[derive(Deserialize)]
#[serde(tag = "paper")]
enum Paper {
    #[serde(rename = "de-jorge-2020")]
    Thesis(thesis::Design),
    #[serde(rename = "iluz-2024")]
    Erasers(erasers::Design),
}

/// The names of the parts of an experiment to run. An empty list stands for all.
pub struct Choice(pub Vec<String>);

impl Choice {
    fn check(&self, known: &[&str]) -> Result<()> {
        for name in &self.0 {
            ensure!(
                known.contains(&name.as_str()),
                "the experiment has no {name:?}; --only takes {}",
                known.join(", ")
            );
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|chosen| chosen == name)
    }
}

/// What an experiment found.
struct Findings {
    json: Value,
    /// The paper's tables, in Markdown.
    tables: String,
    /// What was found, in a sentence.
    verdict: String,
    /// What the measures mean.
    definitions: &'static str,
    plots: Vec<Plot>,
}

/// Runs the experiment of the recipe at `path`, and returns its tables. Models and translations
/// that the folder `out` already holds are reused.
pub fn run(path: &Path, out: &Path, choice: &Choice, device: DeviceChoice) -> Result<String> {
    let table = training::read_table(path)?;
    let recipe: Recipe =
        training::parse_table(table.clone()).with_context(|| path.display().to_string())?;
    let mut lab = Lab::open(path, out, device, recipe.beam)?;
    let findings = match recipe.paper {
        Paper::Thesis(design) => design.run(choice, &mut lab)?,
        Paper::Erasers(design) => design.run(choice, &mut lab)?,
    };

    let mut result = json!({
        "format": "experiment",
        "version": RESULT_VERSION,
        "doctora": env!("CARGO_PKG_VERSION"),
        "recipe": table,
        "hardware": device::describe(&lab.device),
        "data": lab.data,
    });
    let report = page::html(&findings, &format!("{result:#}"));
    result["findings"] = findings.json;
    output::write(&out.join("report.html"), report.as_bytes())?;
    output::write(&out.join("result.json"), format!("{result:#}\n").as_bytes())?;
    output::write(&out.join("tables.md"), findings.tables.as_bytes())?;
    say!(
        "Wrote report.html, result.json and tables.md in {}",
        out.display()
    );
    Ok(findings.tables)
}
