//! `doctora check` and `doctora repair`.

pub mod files;
pub mod public_data;
pub mod reader;
pub mod reports;

use serde_json::Value;

use crate::support::Doctora;

/// The JSON of a check that ran, whatever it found.
#[track_caller]
fn report(doctora: &Doctora, arguments: &str) -> Value {
    let output = doctora.run(&format!("check --json {arguments}"), "");
    serde_json::from_str(&output.stdout)
        .unwrap_or_else(|_| panic!("{arguments}: {}", output.stderr))
}

/// The numbers of the segments in which somebody is misgendered.
#[track_caller]
fn flagged(doctora: &Doctora, arguments: &str) -> Vec<u64> {
    let report = report(doctora, arguments);
    let findings = report["findings"].as_array().unwrap().iter();
    let misgendered = findings.filter(|finding| finding["kind"] == "misgendered");
    let mut segments =
        Vec::from_iter(misgendered.map(|finding| finding["segment"].as_u64().unwrap()));
    segments.dedup();
    segments
}
