//! Several systems' scores on one test set, as a table for the terminal or as JSON. One of them
//! may be the *baseline*, with which each of the others is compared.

use doctora_core::{
    Language,
    metrics::{Comparison, McNemar, RESAMPLES, SEED},
    winomt::{Row, Scores},
};
use doctora_files::storage;
use serde_json::{Map, Value, json};

use super::section::{Measure, Section};
use crate::layout::{columns, p_value};

/// A difference from the baseline counts as real below this p-value.
pub(super) const SIGNIFICANCE: f64 = 0.05;
/// What the cells of [`Results::starred_cell`] mean.
const MARGIN_LEGEND: &str = "± is half of the 95% interval, by the bootstrap.";

/// What the user calls the systems, in the order of their scores.
#[derive(Clone)]
pub struct Lineup {
    pub names: Vec<String>,
    pub shape: Shape,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// One system.
    Single,
    /// A baseline, and then the one system that the user asks about.
    Pair,
    /// A baseline, and then any number of systems. The user asks about all of them.
    List,
}

pub struct Results {
    /// The test's name in JSON and in signatures.
    pub key: &'static str,
    /// `None` for BLEU against the user's own references.
    pub(super) language: Option<Language>,
    pub(super) lineup: Lineup,
    /// One for each system.
    pub(super) sections: Vec<Section>,
    pub(super) winomt: Option<Winomt>,
}

/// The rows of a set in WinoMT's format, with what each system made of them.
pub(super) struct Winomt {
    /// Each row's place in its set, from 1.
    pub numbers: Vec<usize>,
    pub rows: Vec<Row>,
    pub systems: Vec<WinomtOutput>,
}

pub(super) struct WinomtOutput {
    pub translations: Vec<String>,
    pub scores: Scores,
}

/// One system's part of the results.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    /// Its place in the lineup.
    pub index: usize,
    pub name: &'a str,
    pub section: &'a Section,
}

impl Results {
    pub(super) fn new(
        key: &'static str,
        language: Option<Language>,
        lineup: &Lineup,
        sections: Vec<Section>,
    ) -> Self {
        Self {
            key,
            language,
            lineup: lineup.clone(),
            sections,
            winomt: None,
        }
    }

    pub(super) fn of_winomt(language: Language, lineup: &Lineup, winomt: Winomt) -> Self {
        let sections = winomt
            .systems
            .iter()
            .map(|system| Section::winomt(&winomt.rows, system))
            .collect();
        Self {
            winomt: Some(winomt),
            ..Self::new("winomt", Some(language), lineup, sections)
        }
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Scored<'_>> + Clone {
        let named = self.lineup.names.iter().zip(&self.sections);
        named.enumerate().map(|(index, (name, section))| Scored {
            index,
            name,
            section,
        })
    }

    pub(super) fn baseline(&self) -> Option<Scored<'_>> {
        let first = self.all().next();
        first.filter(|_| self.lineup.shape != Shape::Single)
    }

    /// The systems apart from any baseline.
    pub(super) fn challengers(&self) -> impl Iterator<Item = Scored<'_>> + Clone {
        self.all().skip(usize::from(self.baseline().is_some()))
    }

    /// The first system's section, for what all of them share, such as the measures' labels.
    pub(super) fn layout(&self) -> &Section {
        &self.sections[0]
    }

    /// The places of the measures that the test set supports.
    pub(super) fn supported(&self) -> Vec<usize> {
        let is_supported = |&place: &usize| {
            let mut measures = self.sections.iter().map(|own| &own.measures[place]);
            measures.any(Measure::is_supported)
        };
        let places = 0..self.layout().measures.len();
        places.filter(is_supported).collect()
    }

    /// How a system's measure differs from the baseline's, if it is not the baseline itself.
    pub(super) fn comparison(&self, system: Scored, place: usize) -> Option<Comparison> {
        let baseline = self.baseline().filter(|_| system.index > 0)?;
        let estimate = &system.section.measures[place].estimate;
        Some(estimate.compare(&baseline.section.measures[place].estimate))
    }

    /// McNemar's test, if there is a baseline and the set's items are each right or wrong.
    fn mcnemar(&self, system: Scored) -> Option<McNemar> {
        let baseline = self.baseline().filter(|_| system.index > 0)?.section;
        if baseline.outcomes.is_empty() {
            return None;
        }
        Some(McNemar::test(&system.section.outcomes, &baseline.outcomes))
    }

    /// Says how the scores were made. Two results are comparable if their signatures are equal.
    pub fn signature(&self) -> String {
        let items = &self.layout().items;
        let mut given = String::new();
        for item in items {
            given.extend([&item.source, "\t", &item.reference, "\n"]);
        }
        let mut parts = vec![format!("test:{}", self.key)];
        parts.extend(self.language.map(|language| format!("lang:{language}")));
        parts.extend([
            format!("lines:{}", items.len()),
            format!("data:{:.8}", storage::sha256(given.as_bytes())),
            format!("resamples:{RESAMPLES}"),
            format!("seed:{SEED}"),
            format!("version:doctora-{}", env!("CARGO_PKG_VERSION")),
        ]);
        parts.join("|")
    }

    pub fn json(&self) -> Value {
        if self.lineup.shape != Shape::List {
            let system = self.challengers().next().expect("there is a system");
            return self.json_of(system);
        }
        let mut systems = Vec::new();
        for system in self.all() {
            let mut json = self.json_of(system);
            json["name"] = system.name.into();
            systems.push(json);
        }
        json!({ "systems": systems })
    }

    fn json_of(&self, system: Scored) -> Value {
        let mut json = section_json(system.section);
        if self.lineup.shape == Shape::Pair {
            json["against"] = section_json(self.layout());
        }
        let mut comparisons = Map::new();
        for (place, measure) in system.section.measures.iter().enumerate() {
            if measure.is_supported()
                && let Some(comparison) = self.comparison(system, place)
            {
                comparisons.insert(measure.key.into(), json!(comparison));
            }
        }
        if !comparisons.is_empty() {
            json["comparison"] = comparisons.into();
        }
        if let Some(test) = self.mcnemar(system) {
            json["mcnemar"] = json!(test);
        }
        json
    }

    /// The results as text for the terminal.
    pub fn table(&self) -> String {
        let mut text = format!("{}\n", self.layout().title);
        text += &columns(&self.cells());
        for note in self.notes() {
            text += &note;
            text.push('\n');
        }
        text
    }

    /// A heading, and a row for each measure that the set supports.
    pub(super) fn cells(&self) -> Vec<Vec<String>> {
        let mut heading = vec![String::new()];
        if self.sections.len() > 1 {
            heading.extend_from_slice(&self.lineup.names);
        }
        let further: &[&str] = match self.sections.len() {
            1 => &["score", "95% interval"],
            2 => &["change", "95% interval", "p"],
            _ => &[],
        };
        heading.extend(further.iter().map(|&title| title.to_owned()));

        let mut rows = vec![heading];
        rows.extend(self.supported().into_iter().map(|place| self.row(place)));
        rows
    }

    fn row(&self, place: usize) -> Vec<String> {
        let measure = &self.layout().measures[place];
        let decimals = measure.decimals;
        let mut cells = vec![measure.label.to_owned()];
        if self.sections.len() > 2 {
            cells.extend(self.all().map(|system| self.starred_cell(system, place)));
            return cells;
        }
        let values = self.sections.iter().map(|own| own.measures[place].text());
        cells.extend(values);
        let challenger = self.challengers().next();
        match challenger.and_then(|system| self.comparison(system, place)) {
            Some(comparison) => cells.extend([
                format!("{:+.decimals$}", comparison.difference),
                interval_text(comparison.interval, decimals),
                p_value(comparison.p_value),
            ]),
            None => cells.push(interval_text(measure.estimate.interval(), decimals)),
        }
        cells
    }

    /// A score with its margin, and a star if it differs from the baseline's: "52.9 ±1.0*".
    pub(super) fn starred_cell(&self, system: Scored, place: usize) -> String {
        let measure = &system.section.measures[place];
        let Some([low, high]) = measure.estimate.interval() else {
            return String::new();
        };
        let differs = self
            .comparison(system, place)
            .is_some_and(|comparison| comparison.p_value < SIGNIFICANCE);
        let star = if differs { "*" } else { "" };
        let decimals = measure.decimals;
        format!(
            "{} ±{:.decimals$}{star}",
            measure.text(),
            (high - low) / 2.0
        )
    }

    /// Explains the cells of [`Self::starred_cell`].
    pub(super) fn legend(&self) -> String {
        match self.baseline() {
            Some(baseline) => format!(
                "{MARGIN_LEGEND} * differs from {} at p < {SIGNIFICANCE}, by the paired bootstrap.",
                baseline.name
            ),
            None => MARGIN_LEGEND.into(),
        }
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let has_several = self.sections.len() > 2;
        let mut notes = Vec::from_iter(has_several.then(|| self.legend()));
        for system in self.challengers() {
            let Some(test) = self.mcnemar(system) else {
                continue;
            };
            let counts = format!(
                "{} fixed, {} broken; McNemar's p {}",
                test.fixed,
                test.broken,
                p_value(test.p_value)
            );
            notes.push(if has_several {
                format!("{}: {counts}", system.name)
            } else {
                counts
            });
        }
        notes.extend_from_slice(&self.layout().notes);
        notes
    }
}

pub(super) fn interval_text(interval: Option<[f64; 2]>, decimals: usize) -> String {
    match interval {
        Some([low, high]) => format!("{low:.decimals$} to {high:.decimals$}"),
        None => String::new(),
    }
}

/// A score that the set cannot measure is null.
fn section_json(section: &Section) -> Value {
    let mut json = section.details.clone();
    for measure in &section.measures {
        let estimate = &measure.estimate;
        let interval = estimate.interval().map(|bounds| bounds.map(round));
        json[measure.key] = round(estimate.value).into();
        json["intervals"][measure.key] = json!(interval);
    }
    json
}

/// Keeps the last bits of a float out of results that people commit and compare.
pub(super) fn round(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
