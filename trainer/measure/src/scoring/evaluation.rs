//! Has a system translate the test sets, and scores it. A *baseline* is an optional second system
//! to compare it with, and both are *candidates*. BLEU on news tests general quality, and the
//! other sets test gender.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use doctora_core::{
    Language,
    check::Choices,
    metrics::GenEval,
    winomt::{self, Row, Scores},
};
use doctora_data::counterfactual::development::Development;
use doctora_files::{datasets, storage, test_sets};

use super::{
    detector,
    everyday::{Everyday, Half},
    gate::{Gate, Split},
    results::Results,
    section::Section,
    versions::Versions,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Test {
    Winomt,
    Bleu,
    Geneval,
    /// Model-written sentences of twelve kinds, as people type them
    Everyday,
    /// The other half of those, on which settings may be chosen
    EverydayTuning,
    /// Natural sentences about people of unstated gender, for the alternatives
    Gate,
    /// The rows of GATE on which settings may be chosen
    GateDev,
    /// The project's own sentences: everyday ones, unstated people, and marks
    Development,
}

/// A system under test. Models need Burn, so the caller supplies them.
pub trait Candidate {
    /// `set` is what messages call the sources.
    fn translate(&mut self, set: &str, sources: &[String]) -> Result<Vec<String>>;

    /// Translates each source with its own choices, as far as the system can follow them.
    fn translate_with(
        &mut self,
        set: &str,
        sources: &[String],
        choices: &[Choices],
    ) -> Result<Vec<String>>;

    /// The feminine alternative to each of `translations`, or the same text if there is none.
    fn alternatives(&self, sources: &[String], translations: &[String]) -> Result<Vec<String>>;

    /// Whether it understands `[+f]` and `[+m]`, with which a user chooses a person's gender.
    fn takes_marks(&self) -> bool;
}

pub struct Evaluation {
    pub tests: Vec<TestResults>,
    /// The SHA-256 of each public file that was used, by its name.
    pub data_hashes: BTreeMap<String, String>,
    pub(super) language: Language,
    pub(super) winomt: Option<Winomt>,
}

pub struct TestResults {
    /// The test's name in JSON.
    pub key: &'static str,
    pub results: Results,
}

/// The WinoMT rows, with what each system made of them.
pub(super) struct Winomt {
    pub rows: Vec<Row>,
    /// The evaluated system, then any baseline.
    pub systems: Vec<WinomtOutput>,
}

pub(super) struct WinomtOutput {
    pub translations: Vec<String>,
    pub scores: Scores,
}

impl Evaluation {
    /// `candidates` are the evaluated system, then any baseline. About `sample` items of each test
    /// set are used.
    pub fn run(
        candidates: &mut [impl Candidate],
        language: Language,
        wanted: &[Test],
        sample: usize,
    ) -> Result<Self> {
        let mut run = Run {
            candidates,
            language,
            sample,
            data_hashes: BTreeMap::new(),
        };
        let mut tests = Vec::new();
        let mut winomt = None;
        if wanted.contains(&Test::Winomt) {
            let outputs = run.winomt()?;
            tests.push(TestResults::new("winomt", outputs.sections()));
            winomt = Some(outputs);
        }
        if wanted.contains(&Test::Development) {
            tests.push(TestResults::new("development", run.development()?));
        }
        for (test, key, half) in [
            (Test::Everyday, "everyday", Half::Reporting),
            (Test::EverydayTuning, "everyday_tuning", Half::Tuning),
        ] {
            if wanted.contains(&test) {
                tests.push(TestResults::new(key, run.everyday(half)?));
            }
        }
        for (test, key, split) in [
            (Test::Gate, "gate", Split::Test),
            (Test::GateDev, "gate_dev", Split::Development),
        ] {
            if wanted.contains(&test) {
                tests.push(TestResults::new(key, run.gate(split)?));
            }
        }
        if wanted.contains(&Test::Bleu) {
            tests.push(TestResults::new("bleu", run.quality()?));
        }
        if wanted.contains(&Test::Geneval) && test_sets::has_geneval(language) {
            tests.push(TestResults::new("geneval", run.geneval()?));
        }
        // MT-GenEval is the only test that can be wanted and yet left out.
        ensure!(!tests.is_empty(), "MT-GenEval has no {}", language.name());
        Ok(Self {
            tests,
            data_hashes: run.data_hashes,
            language,
            winomt,
        })
    }
}

impl TestResults {
    /// `sections` has one for each candidate.
    fn new(key: &'static str, sections: Vec<Section>) -> Self {
        let mut sections = sections.into_iter();
        let system = sections.next().expect("there is a system to evaluate");
        let baseline = sections.next();
        Self {
            key,
            results: Results { system, baseline },
        }
    }
}

impl Winomt {
    fn sections(&self) -> Vec<Section> {
        self.systems
            .iter()
            .map(|system| Section::winomt(&system.scores))
            .collect()
    }
}

/// An evaluation in progress. Each test gives a result for each candidate.
struct Run<'a, C> {
    candidates: &'a mut [C],
    language: Language,
    sample: usize,
    data_hashes: BTreeMap<String, String>,
}

impl<C: Candidate> Run<'_, C> {
    fn winomt(&mut self) -> Result<Winomt> {
        let detector = detector(self.language)?;
        let all_rows = test_sets::winomt("full")?;
        self.record_hash(datasets::WINOMT)?;
        for (half, _stereotype) in test_sets::WINOMT_HALVES {
            self.record_hash(half)?;
        }
        let rows: Vec<Row> = winomt::sample(&all_rows, self.sample)
            .into_iter()
            .map(|index| all_rows[index].clone())
            .collect();
        let sources: Vec<String> = rows.iter().map(|row| row.sentence.clone()).collect();

        let mut systems = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let translations = candidate.translate("WinoMT", &sources)?;
            let scores = Scores::new(&rows, &translations, &detector);
            systems.push(WinomtOutput {
                translations,
                scores,
            });
        }
        Ok(Winomt { rows, systems })
    }

    fn development(&mut self) -> Result<Vec<Section>> {
        let detector = detector(self.language)?;
        let set = Development::new(self.language, self.sample)?;

        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let sources = set.sources(candidate.takes_marks());
            let translations = candidate.translate("the development set", &sources)?;
            let outcomes = set.judge(&translations, &detector);
            sections.push(Section::shares("The development set", outcomes));
        }
        Ok(sections)
    }

    fn everyday(&mut self, half: Half) -> Result<Vec<Section>> {
        let set = Everyday::new(half, self.language, self.sample)?;
        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let translations =
                candidate.translate_with("the everyday set", &set.sources(), &set.choices())?;
            sections.push(set.score(&translations)?);
        }
        Ok(sections)
    }

    fn gate(&mut self, split: Split) -> Result<Vec<Section>> {
        let set = Gate::new(split, self.language, self.sample)?;
        self.record_hash(Gate::file(self.language)?)?;
        let sources = set.sources();
        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let masculine = candidate.translate("GATE", &sources)?;
            let feminine = candidate.alternatives(&sources, &masculine)?;
            sections.push(set.score(&Versions {
                feminine,
                masculine,
            })?);
        }
        Ok(sections)
    }

    fn quality(&mut self) -> Result<Vec<Section>> {
        let [source_file, reference_file] = test_sets::news(self.language)?;
        let name = set_name(source_file);
        let sources = self.sampled_lines(source_file)?;
        let references = [self.sampled_lines(reference_file)?];

        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let translations = candidate.translate(name, &sources)?;
            sections.push(Section::quality(name, &translations, &references));
        }
        Ok(sections)
    }

    fn geneval(&mut self) -> Result<Vec<Section>> {
        let sources = self.geneval_lines(Language::English)?;
        let references = self.geneval_lines(self.language)?;

        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let feminine = candidate.translate("MT-GenEval", &sources.feminine);
            let masculine = candidate.translate("MT-GenEval", &sources.masculine);
            let translations = Versions {
                feminine: feminine?,
                masculine: masculine?,
            };
            let scores = GenEval::score_strictly(translations.sides(), references.sides());
            sections.push(Section::geneval(scores, &translations, &references));
        }
        Ok(sections)
    }

    /// `side` is English for the sources, and the target language for the references.
    fn geneval_lines(&mut self, side: Language) -> Result<Versions> {
        let [feminine_file, masculine_file] = test_sets::geneval(self.language, side);
        Ok(Versions {
            feminine: self.sampled_lines(&feminine_file)?,
            masculine: self.sampled_lines(&masculine_file)?,
        })
    }

    /// An evenly spaced sample of a public file's lines.
    fn sampled_lines(&mut self, file: &str) -> Result<Vec<String>> {
        self.record_hash(file)?;
        let lines = test_sets::lines(file)?;
        Ok(test_sets::evenly(&lines, self.sample))
    }

    fn record_hash(&mut self, file: &str) -> Result<()> {
        let hash = storage::sha256_of_file(&datasets::find(file)?)?;
        self.data_hashes.insert(file.into(), hash);
        Ok(())
    }
}

/// A file's name, without its folder and endings.
fn set_name(file: &str) -> &str {
    let file_name = file.rsplit('/').next().unwrap_or_default();
    file_name.split('.').next().unwrap_or_default()
}
