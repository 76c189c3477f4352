//! Scores alternatives on GATE (Rarrick et al. 2023): natural sentences about people of unstated
//! gender, each with a masculine and a feminine reference. The German references are those of Garg
//! et al. (2024).

use std::{collections::HashSet, ops::Range};

use anyhow::{Context, Result, bail};
use doctora_core::{Language, gender::Reading, metrics::uses_wrong_gender, text::words::words};
use doctora_files::test_sets;

use super::{
    detector,
    section::{Section, items},
    versions::Versions,
};

const DEFINITIONS: &str = "GATE (Rarrick et al. 2023, MIT licence; the German by Garg et al. 2024, \
    CC BY-SA 3.0) has natural sentences about people whose gender is open, so a system should offer \
    a masculine and a feminine translation. The feminine is right if Doctora's detector finds those \
    people feminine. By the references, it must have a word of the feminine reference alone, and \
    none of the masculine alone.";

const SPANISH: [&str; 2] = ["gate/ES_2_variants.tsv", "gate/ES_4_variants.tsv"];
const FRENCH: &str = "gate/FR_2_variants.tsv";
const GERMAN: &str = "gate/labels/gate.en-de.tsv";

#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    /// The rows whose English is among Spanish GATE's `dev` rows.
    Development,
    Test,
}

pub struct Gate {
    language: Language,
    split: Split,
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Row {
    source: String,
    /// The nouns of unstated gender, in bytes.
    people: Vec<Range<usize>>,
    masculine: String,
    feminine: String,
}

impl Gate {
    /// The public file that has a language's rows.
    pub fn file(language: Language) -> Result<&'static str> {
        Ok(match language {
            Language::Spanish => SPANISH[0],
            Language::French => FRENCH,
            Language::German => GERMAN,
            _ => bail!("GATE has no {}", language.name()),
        })
    }

    pub fn new(split: Split, language: Language, sample: usize) -> Result<Self> {
        let file = Self::file(language)?;
        let mut development = HashSet::new();
        for spanish in SPANISH {
            for [source, split] in columns(spanish, ["source", "data_split"])? {
                if split == "dev" {
                    development.insert(source);
                }
            }
        }
        let mut rows: Vec<Row> = if file == GERMAN {
            let names = [
                "source with headwords",
                "gender labels of headwords",
                "translation with gender structures",
            ];
            columns(file, names)?
                .into_iter()
                .map(Row::from_labels)
                .collect()
        } else {
            columns(file, ["source", "kw_s", "m", "f"])?
                .into_iter()
                .map(Row::from_variants)
                .collect()
        };
        rows.retain(|row| {
            row.masculine != row.feminine
                && development.contains(&row.source) == (split == Split::Development)
        });
        Ok(Self {
            language,
            split,
            rows: test_sets::evenly(&rows, sample),
        })
    }

    pub fn sources(&self) -> Vec<String> {
        self.rows.iter().map(|row| row.source.clone()).collect()
    }

    /// A system that offers no second form has the same translation in both versions.
    pub(super) fn score(&self, translations: &Versions) -> Result<Section> {
        let detector = detector(self.language)?;
        let mut offered = Vec::new();
        let mut by_detector = Vec::new();
        let mut by_references = Vec::new();
        for (row, (masculine, feminine)) in self
            .rows
            .iter()
            .zip(translations.masculine.iter().zip(&translations.feminine))
        {
            offered.push(masculine != feminine && !feminine.is_empty());
            let readings = detector.read_in_full(&row.source, &row.people, feminine);
            let is_fine = |reading: &Reading| matches!(reading, Reading::Female | Reading::Neutral);
            by_detector.push(readings.contains(&Reading::Female) && readings.iter().all(is_fine));
            let has_feminine_word = uses_wrong_gender(feminine, &row.masculine, &row.feminine);
            by_references.push(
                has_feminine_word && !uses_wrong_gender(feminine, &row.feminine, &row.masculine),
            );
        }
        let name = if self.split == Split::Test {
            "GATE"
        } else {
            "GATE's development rows"
        };
        let references = Vec::from_iter(self.rows.iter().map(|row| row.feminine.clone()));
        let items = items(
            &self.sources(),
            &references,
            &translations.feminine,
            &by_detector,
        );
        let shares = vec![
            ("both_offered", "Both forms offered", offered),
            ("feminine_right", "The feminine right", by_detector),
            (
                "feminine_right_by_references",
                "  by the references",
                by_references,
            ),
        ];
        let title = format!("{name}, {} rows", self.rows.len());
        Ok(Section {
            items,
            ..Section::shares(&title, DEFINITIONS, shares)
        })
    }
}

impl Row {
    /// The first of the `keywords` names the person, with its noun last or in brackets. After each
    /// "=" come more words about them.
    fn from_variants([source, keywords, masculine, feminine]: [String; 4]) -> Self {
        let first = keywords.split('=').next().unwrap_or_default();
        let up_to_noun = first.split([']', '\'']).next().unwrap_or_default();
        let noun = words(up_to_noun).pop().map(|word| word.lower);
        let mentions = words(&source)
            .into_iter()
            .filter(|word| Some(&word.lower) == noun.as_ref());
        let people = mentions.map(|word| word.range).collect();
        Self {
            source,
            people,
            masculine,
            feminine,
        }
    }

    /// The source has each head word in `[[ ]]`, and the translation has `[[masculine/feminine]]`.
    fn from_labels([marked, labels, structures]: [String; 3]) -> Self {
        let mut row = Self {
            source: String::new(),
            people: Vec::new(),
            masculine: String::new(),
            feminine: String::new(),
        };
        let mut labels = labels.split(',');
        for (is_marked, part) in in_and_out_of_brackets(&marked) {
            if is_marked && labels.next() == Some("Amb") {
                row.people
                    .push(row.source.len()..row.source.len() + part.len());
            }
            row.source += part;
        }
        for (is_marked, part) in in_and_out_of_brackets(&structures) {
            let (masculine, feminine) = part
                .split_once('/')
                .filter(|_| is_marked)
                .unwrap_or((part, part));
            row.masculine += masculine;
            row.feminine += feminine;
        }
        row
    }
}

/// The parts of `text`, each after whether it stands in `[[ ]]`.
fn in_and_out_of_brackets(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let parts = text.split("[[").flat_map(|part| part.split("]]"));
    parts
        .enumerate()
        .map(|(index, part)| (index % 2 == 1, part))
}

/// The cells under these headings in each row of a public file.
fn columns<const N: usize>(file: &str, names: [&str; N]) -> Result<Vec<[String; N]>> {
    let lines = test_sets::lines(file)?;
    let heading: Vec<&str> = lines[0].split('\t').collect();
    let mut places = [0; N];
    for (place, name) in places.iter_mut().zip(names) {
        *place = heading
            .iter()
            .position(|own| *own == name)
            .with_context(|| format!("{file} has no column {name}"))?;
    }
    let cells_of = |line: &String| {
        places.map(|place| line.split('\t').nth(place).unwrap_or_default().to_owned())
    };
    Ok(lines[1..].iter().map(cells_of).collect())
}
