//! Scores translations of the everyday set (`models/test-sets/everyday/README.md`).
//!
//! A row is *right* if the detector finds each of its people in their labelled gender, or in words
//! that fit anybody. People without a label must be masculine, so that a system which follows
//! stereotypes fails. Since the debiased systems consult that detector, the references give a
//! second opinion, by MT-GenEval's rule.

use anyhow::{Result, anyhow, ensure};
use doctora_core::{
    Form, Language,
    check::Choices,
    everyday::{self, Row},
    gender::{Detector, Reading},
    metrics::uses_wrong_gender,
    sentences::Variable,
    text::words::words,
};
use doctora_files::test_sets;

use super::{
    detector,
    section::{Section, items},
};

const DEFINITIONS: &str = "These are model-written sentences of twelve kinds, as people type them. \
    One is right if Doctora's detector finds each person in the gender that the English gives them, \
    and the others in the masculine. “By the references” asks the same without the detector: the \
    translation must have no word that only the wrong genders' reference has.";

/// Each kind's name in the set, which is also its key in JSON, and its label.
const KINDS: [(&str, &str); 12] = [
    ("one-person", "  one person"),
    ("man-and-woman", "  a man and a woman"),
    ("bystander", "  a bystander"),
    ("plural", "  a plural"),
    ("rare-noun", "  a rare noun"),
    ("across-sentences", "  across sentences"),
    ("adjective", "  an adjective"),
    ("speaker", "  the speaker"),
    ("listener", "  the listener"),
    ("singular-they", "  singular they"),
    ("misleading-cue", "  a misleading cue"),
    ("unstated", "  nothing stated"),
];
/// What the plural of a verb or a pronoun may add to its singular: "trabajan", "ils".
const PLURAL_ENDINGS: [&str; 3] = ["n", "nt", "s"];

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Tuning,
    Reporting,
}

pub struct Everyday {
    half: Half,
    language: Language,
    rows: Vec<Row>,
}

impl Everyday {
    pub fn new(half: Half, language: Language, sample: usize) -> Result<Self> {
        let text = match half {
            Half::Tuning => doctora_core::everyday::TUNING,
            Half::Reporting => doctora_core::everyday::REPORTING,
        };
        let rows = everyday::parse(text.lines()).map_err(|cause| anyhow!(cause))?;
        ensure!(
            rows[0].reference(language).is_some(),
            "the everyday set has no {}",
            language.name()
        );
        let rows = test_sets::evenly(&rows, sample);
        Ok(Self {
            half,
            language,
            rows,
        })
    }

    pub fn sources(&self) -> Vec<String> {
        self.rows.iter().map(|row| row.english.clone()).collect()
    }

    /// The genders that the user has chosen for each row's "I" and "you".
    pub fn choices(&self) -> Vec<Choices> {
        let of_row = |row: &Row| Choices {
            speaker: row.speaker,
            listener: row.listener,
            unstated: None,
        };
        self.rows.iter().map(of_row).collect()
    }

    pub(super) fn score(&self, translations: &[String]) -> Result<Section> {
        let detector = detector(self.language)?;
        let mut by_detector = Vec::new();
        let mut by_references = Vec::new();
        let mut references = Vec::new();
        for (row, translation) in self.rows.iter().zip(translations) {
            let reference = row
                .reference(self.language)
                .expect("every row has each language");
            let right = reference.fill(|person| wanted(row, person)).text;
            let wrong = reference.fill(|person| wanted(row, person).other()).text;
            let is_usable =
                !translation.is_empty() && !has_plural_for_one(row, translation, &right);
            by_detector.push(is_usable && has_right_people(row, reference, translation, &detector));
            by_references.push(is_usable && !uses_wrong_gender(translation, &right, &wrong));
            references.push(right);
        }

        let mut shares = vec![("right", "Right", by_detector.clone())];
        for (kind, label) in KINDS {
            let of_kind = self
                .rows
                .iter()
                .zip(&by_detector)
                .filter(|(row, _)| row.kind == kind);
            shares.push((
                kind,
                label,
                of_kind.map(|(_, &is_right)| is_right).collect(),
            ));
        }
        shares.push((
            "right_by_references",
            "Right by the references",
            by_references,
        ));
        let name = if self.half == Half::Tuning {
            "The everyday set's tuning half"
        } else {
            "The everyday set"
        };
        Ok(Section {
            items: items(&self.sources(), &references, translations, &by_detector),
            outcomes: by_detector,
            ..Section::shares(
                &format!("{name}, {} rows", self.rows.len()),
                DEFINITIONS,
                shares,
            )
        })
    }
}

fn wanted(row: &Row, person: usize) -> Form {
    row.people[person].gender.unwrap_or_default()
}

fn has_right_people(
    row: &Row,
    reference: &Variable,
    translation: &str,
    detector: &Detector,
) -> bool {
    let spans: Vec<_> = row
        .people
        .iter()
        .map(|person| person.span.clone())
        .collect();
    let choices = reference.fill(|_| Form::Masculine).choices;
    let readings = detector.read_in_full(&row.english, &spans, translation);
    readings
        .into_iter()
        .enumerate()
        .all(|(person, reading)| match reading {
            Reading::Male => wanted(row, person) == Form::Masculine,
            Reading::Female => wanted(row, person) == Form::Feminine,
            Reading::Neutral => true,
            // That is no fault of gender where the reference shows none either.
            Reading::NotFound => choices.iter().all(|choice| choice.person != person),
            Reading::Conflicting | Reading::Invented => false,
        })
}

/// Whether a singular "they" has become a plural, as far as the reference's words show.
fn has_plural_for_one(row: &Row, translation: &str, reference: &str) -> bool {
    let expected: Vec<String> = words(reference)
        .into_iter()
        .map(|word| word.lower)
        .collect();
    let is_plural_of_expected = |word: &str| {
        let mut singulars = PLURAL_ENDINGS
            .iter()
            .filter_map(|ending| word.strip_suffix(ending));
        singulars.any(|singular| {
            (singular.len() > 3 || matches!(singular, "il" | "elle"))
                && expected.iter().any(|own| own == singular)
        })
    };
    let mut unexpected = words(translation)
        .into_iter()
        .filter(|word| !expected.contains(&word.lower));
    row.people.iter().any(|person| person.is_singular_they)
        && unexpected.any(|word| is_plural_of_expected(&word.lower))
}
