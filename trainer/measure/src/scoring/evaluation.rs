//! Has a system translate the test sets, and scores it. A *baseline* is an optional second system
//! to compare it with, and both are *candidates*. BLEU on news tests general quality, and the
//! other sets test gender.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use clap::ValueEnum;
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
    results::{Lineup, Results, Winomt, WinomtOutput},
    section::Section,
    set_name,
    versions::Versions,
};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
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
    pub tests: Vec<Results>,
    /// The SHA-256 of each public file that was used, by its name.
    pub data_hashes: BTreeMap<String, String>,
}

impl Evaluation {
    /// `candidates` are in the order of `lineup`. About `sample` items of each test set are used.
    pub fn run(
        candidates: &mut [impl Candidate],
        lineup: &Lineup,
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
        let results = |key, sections| Results::new(key, Some(language), lineup, sections);
        let mut tests = Vec::new();
        for test in Test::value_variants()
            .iter()
            .filter(|test| wanted.contains(test))
        {
            tests.push(match test {
                Test::Winomt => Results::of_winomt(language, lineup, run.winomt()?),
                Test::Bleu => results("bleu", run.quality()?),
                Test::Geneval if !test_sets::has_geneval(language) => continue,
                Test::Geneval => results("geneval", run.geneval()?),
                Test::Everyday => results("everyday", run.everyday(Half::Reporting)?),
                Test::EverydayTuning => results("everyday_tuning", run.everyday(Half::Tuning)?),
                Test::Gate => results("gate", run.gate(Split::Test)?),
                Test::GateDev => results("gate_dev", run.gate(Split::Development)?),
                Test::Development => results("development", run.development()?),
            });
        }
        // MT-GenEval is the only test that can be wanted and yet left out.
        ensure!(!tests.is_empty(), "MT-GenEval has no {}", language.name());
        Ok(Self {
            tests,
            data_hashes: run.data_hashes,
        })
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
        let places = winomt::sample(&all_rows, self.sample);
        let rows: Vec<Row> = places
            .iter()
            .map(|&place| all_rows[place].clone())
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
        Ok(Winomt {
            numbers: places.iter().map(|place| place + 1).collect(),
            rows,
            systems,
        })
    }

    fn development(&mut self) -> Result<Vec<Section>> {
        let detector = detector(self.language)?;
        let set = Development::new(self.language, self.sample)?;

        let mut sections = Vec::new();
        for candidate in self.candidates.iter_mut() {
            let sources = set.sources(candidate.takes_marks());
            let translations = candidate.translate("the development set", &sources)?;
            let outcomes = set.judge(&translations, &detector);
            sections.push(Section::development(&sources, &translations, outcomes));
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
            sections.push(Section::quality(name, &sources, &translations, &references));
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
            sections.push(Section::geneval(
                scores,
                &sources,
                &translations,
                &references,
            ));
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
