//! Results as a table for a paper: a row for each system, the main measures with their intervals,
//! and a signature that says how they were made.

use anyhow::Result;
use doctora_core::table::as_spreadsheet_text;

use super::results::{Results, Scored, round};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum TableFormat {
    Markdown,
    /// A row for each system and measure, with every measure
    Csv,
    /// It needs the package booktabs
    Latex,
}

const CSV_COLUMNS: &str =
    "test,system,measure,score,low,high,change,change_low,change_high,p,signature";

impl TableFormat {
    /// A table for each test, or in CSV one for all.
    pub fn write(self, tests: &[Results]) -> Result<String> {
        let table_of = match self {
            Self::Markdown => markdown,
            Self::Latex => latex,
            Self::Csv => return csv(tests),
        };
        let tables: Vec<String> = tests.iter().map(table_of).collect();
        Ok(tables.join("\n"))
    }
}

/// The heading, and a row for each system.
fn cells(results: &Results) -> Vec<Vec<String>> {
    let measures = &results.layout().measures;
    let mut places = results.supported();
    places.retain(|&place| measures[place].is_main());

    let mut heading = vec!["System".to_owned()];
    heading.extend(places.iter().map(|&place| measures[place].label.to_owned()));
    let mut rows = vec![heading];
    for system in results.all() {
        let mut row = vec![system.name.to_owned()];
        row.extend(
            places
                .iter()
                .map(|&place| results.starred_cell(system, place)),
        );
        rows.push(row);
    }
    rows
}

fn caption(results: &Results) -> String {
    let layout = results.layout();
    let mut sentences = vec![format!("{}.", layout.title), results.legend()];
    sentences.extend(layout.notes.iter().map(|note| format!("{note}.")));
    sentences.push(format!("Signature: {}", results.signature()));
    sentences.join(" ")
}

fn markdown(results: &Results) -> String {
    let rows = cells(results);
    let mut lines = Vec::new();
    for row in &rows {
        let escaped: Vec<String> = row.iter().map(|cell| markdown_text(cell)).collect();
        lines.push(format!("| {} |", escaped.join(" | ")));
    }
    lines.insert(1, format!("|---|{}", "--:|".repeat(rows[0].len() - 1)));
    format!(
        "{}\n\n{}\n",
        lines.join("\n"),
        markdown_text(&caption(results))
    )
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|&~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn latex(results: &Results) -> String {
    let rows = cells(results);
    let line = |row: &Vec<String>| {
        let escaped: Vec<String> = row.iter().map(|cell| latex_text(cell)).collect();
        // The braces keep a name that starts with "[" or "*" from joining the line break before it.
        format!("    {{}}{} \\\\\n", escaped.join(" & "))
    };
    let mut text = String::from("\\begin{table*}\n  \\centering\\small\n");
    text += &format!(
        "  \\begin{{tabular}}{{l{}}}\n",
        "r".repeat(rows[0].len() - 1)
    );
    text += &format!("    \\toprule\n{}    \\midrule\n", line(&rows[0]));
    text.extend(rows[1..].iter().map(line));
    text += "    \\bottomrule\n  \\end{tabular}\n";
    text += &format!("  \\caption{{{}}}\n", latex_text(&caption(results)));
    text + "\\end{table*}\n"
}

fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar\\allowbreak{}",
            '±' => escaped += "$\\pm$",
            'Δ' => escaped += "$\\Delta$",
            _ => escaped.push(character),
        }
    }
    escaped
}

fn csv(tests: &[Results]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(CSV_COLUMNS.split(','))?;
    for results in tests {
        let signature = results.signature();
        for system in results.all() {
            for place in results.supported() {
                let mut cells = vec![
                    results.key.to_owned(),
                    as_spreadsheet_text(system.name.to_owned()),
                    system.section.measures[place].key.to_owned(),
                ];
                cells.extend(figures(results, system, place).map(number_cell));
                cells.push(signature.clone());
                writer.write_record(cells)?;
            }
        }
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// The numbers of [`CSV_COLUMNS`], from `score` to `p`.
fn figures(results: &Results, system: Scored, place: usize) -> [Option<f64>; 7] {
    let estimate = &system.section.measures[place].estimate;
    let interval = estimate.interval();
    let comparison = results.comparison(system, place);
    let change_interval = comparison.as_ref().and_then(|change| change.interval);
    [
        Some(estimate.value),
        interval.map(|[low, _]| low),
        interval.map(|[_, high]| high),
        comparison.as_ref().map(|change| change.difference),
        change_interval.map(|[low, _]| low),
        change_interval.map(|[_, high]| high),
        comparison.as_ref().map(|change| change.p_value),
    ]
}

fn number_cell(number: Option<f64>) -> String {
    match number {
        Some(number) if !number.is_nan() => round(number).to_string(),
        _ => String::new(),
    }
}
