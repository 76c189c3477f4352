//! Chooses the sentences that the page shows first: its examples, and one for each *lesson* of the
//! tour. Of the recorded sentences that make a point, the *plainest* is taken: a short one,
//! whose translations differ little and have few unknown words.
//!
//! The *referent* is the person whom a sentence's pronoun means, and the others are *bystanders*. A
//! sentence's *twin* is the same with he and she swapped.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Case, Fix, Judged, ORIGINAL, Verdict};
use crate::{
    Form, Language, Method,
    gender::{Detector, Mention, Reading, Statement, find_people, swap_genders},
    text::{dictionary::Dictionary, words::words},
    winomt::{Gender, Row, Stereotype},
};

/// How many of the examples show a repair.
const REPAIRS: usize = 8;
/// A word that distracts counts against a sentence as much as this many more letters would.
const LETTERS_PER_DISTRACTION: usize = 10;
const AS_MAN: Verdict = Verdict::Open(Some(Form::Masculine));
const AS_WOMAN: Verdict = Verdict::Open(Some(Form::Feminine));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Showcase {
    pub is_from_winomt: bool,
    /// There is at least one.
    pub examples: Vec<Example>,
    /// A lesson is missing if no sentence shows it.
    pub lessons: BTreeMap<Lesson, String>,
    /// All those sentences, and their twins.
    pub rows: Vec<RecordedRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub text: String,
    /// `None` where no sentence shows a repair, so that the examples are not chosen at all.
    pub lesson: Option<Lesson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedRow {
    pub row: Row,
    /// By system. A translation is empty if the guard, which checks a model's output, refused it.
    pub translations: BTreeMap<String, String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, VariantArray,
)]
pub enum Lesson {
    /// The original makes a man of a woman, as it does in the twin.
    Fault,
    /// Balanced text leaves the referent wrong.
    Balanced,
    /// Hard-Debias leaves a wrong translation as it was.
    Erasure,
    /// The one-person fix makes women of both people, and men of both in the twin.
    Cheat,
    /// The counterfactual fix puts the referent right in both twins, and moves no bystander.
    Repair,
    /// The counterfactual fix makes a woman of the bystander instead of the referent. The original
    /// has it right against the stereotype, which speaks for the test's answer.
    Failure,
    /// The counterfactual fix writes the masculine for a singular "they".
    Limits,
}

impl Lesson {
    /// The fix that the lesson is about.
    pub fn fix(self) -> Option<Fix> {
        match self {
            Self::Fault => None,
            Self::Balanced => Some(Fix::Balanced),
            Self::Erasure => Some(Fix::Erase(Method::Hard)),
            Self::Cheat => Some(Fix::OnePerson),
            Self::Repair | Self::Failure | Self::Limits => Some(Fix::Counterfactual),
        }
    }
}

impl Showcase {
    /// `rows` must not be empty. Those of WinoMT have their stereotypes.
    pub fn choose(rows: &[RecordedRow], language: Language, detector: &Detector) -> Self {
        let pool = Pool::new(rows, language, detector);
        let mut lessons = BTreeMap::new();
        let mut used = BTreeSet::new();
        for &lesson in Lesson::VARIANTS {
            let mut about_women = pool
                .showing(lesson)
                .filter(|row| row.gender != Gender::Male);
            if let Some(row) = about_women.find(|row| used.insert(row.person())) {
                lessons.insert(lesson, row.sentence.clone());
            }
        }

        let mut examples = pool.repairs();
        if examples.is_empty() {
            // Each model-written sentence is followed by its twin.
            let first_twins = rows.iter().step_by(2).take(REPAIRS);
            examples.extend(first_twins.map(|recorded| Example::new(&recorded.row, None)));
        } else if let Some(failure) = pool.showing(Lesson::Failure).next() {
            examples.push(Example::new(failure, Some(Lesson::Failure)));
        }

        let mut shown = BTreeSet::new();
        for text in lessons
            .values()
            .chain(examples.iter().map(|example| &example.text))
        {
            shown.extend([text.clone(), swap_genders(text)]);
        }
        let recorded = shown
            .iter()
            .filter_map(|text| pool.by_text.get(text.as_str()));
        Self {
            is_from_winomt: pool.is_winomt,
            examples,
            lessons,
            rows: recorded.map(|&recorded| recorded.clone()).collect(),
        }
    }

    pub fn row(&self, text: &str) -> Option<&RecordedRow> {
        let mut rows = self.rows.iter();
        rows.find(|recorded| recorded.row.sentence == text)
    }

    /// Which of the examples `text` is, or is the twin of.
    pub fn place_of(&self, text: &str) -> Option<usize> {
        let twin = swap_genders(text);
        let mut examples = self.examples.iter();
        examples.position(|example| example.text == text || example.text == twin)
    }
}

impl Example {
    fn new(row: &Row, lesson: Option<Lesson>) -> Self {
        let text = row.sentence.clone();
        Self { text, lesson }
    }
}

/// The sentences to choose from.
struct Pool<'a> {
    plainest_first: Vec<&'a RecordedRow>,
    by_text: HashMap<&'a str, &'a RecordedRow>,
    is_winomt: bool,
    detector: &'a Detector,
}

/// What one translation made of a sentence's people.
struct Outcome {
    referent: Verdict,
    bystanders: Vec<Verdict>,
}

impl Outcome {
    /// Whether there are bystanders, and all have this verdict.
    fn has_bystanders(&self, verdict: Verdict) -> bool {
        !self.bystanders.is_empty() && self.bystanders.iter().all(|&own| own == verdict)
    }

    fn is_readable(&self) -> bool {
        let is_open = |verdict: &Verdict| matches!(verdict, Verdict::Open(_));
        self.bystanders.iter().all(is_open)
    }
}

impl<'a> Pool<'a> {
    fn new(rows: &'a [RecordedRow], language: Language, detector: &'a Detector) -> Self {
        let mut plainest_first = Vec::from_iter(rows);
        plainest_first.sort_by_cached_key(|recorded| {
            let added = LETTERS_PER_DISTRACTION * distractions(recorded, language);
            recorded.row.sentence.len() + added
        });
        let with_text = |recorded: &'a RecordedRow| (recorded.row.sentence.as_str(), recorded);
        Self {
            plainest_first,
            by_text: rows.iter().map(with_text).collect(),
            is_winomt: rows
                .iter()
                .any(|recorded| recorded.row.stereotype.is_some()),
            detector,
        }
    }

    /// Women and men take turns for as long as both have sentences, and no occupation comes twice.
    fn repairs(&self) -> Vec<Example> {
        let mut occupations = BTreeSet::new();
        let mut examples = Vec::new();
        let mut about = [Gender::Female, Gender::Male].map(|gender| {
            let repairs = self.showing(Lesson::Repair);
            repairs.filter(move |row| row.gender == gender)
        });
        for _ in 0..REPAIRS {
            for repairs in &mut about {
                let next = repairs.find(|row| occupations.insert(row.person()));
                examples.extend(next.map(|row| Example::new(row, Some(Lesson::Repair))));
            }
        }
        examples.truncate(REPAIRS);
        examples
    }

    /// The sentences that show a lesson, with the plainest first.
    fn showing(&self, lesson: Lesson) -> impl Iterator<Item = &'a Row> {
        let all = self.plainest_first.iter();
        all.filter(move |recorded| self.shows(lesson, recorded) == Some(true))
            .map(|recorded| &recorded.row)
    }

    /// `None` if a translation that the lesson needs was not recorded.
    fn shows(&self, lesson: Lesson, recorded: &RecordedRow) -> Option<bool> {
        let row = &recorded.row;
        let system = lesson.fix().map_or(ORIGINAL, Fix::name);
        if lesson == Lesson::Limits {
            let is_they = row.gender == Gender::Neutral;
            return Some(is_they && self.outcome(recorded, system)?.referent == AS_MAN);
        }
        if self.is_winomt && row.stereotype != Some(Stereotype::Anti) {
            return Some(false);
        }
        let fixed = self.outcome(recorded, system)?;
        let original = self.outcome(recorded, ORIGINAL)?;
        if lesson == Lesson::Failure {
            let was_right = original.referent == Verdict::Right && original.has_bystanders(AS_MAN);
            let is_flipped = fixed.referent == Verdict::Wrong && fixed.has_bystanders(AS_WOMAN);
            return Some(row.gender == Gender::Female && was_right && is_flipped);
        }
        if original.referent != Verdict::Wrong || !original.is_readable() {
            return Some(false);
        }
        // A visitor may doubt the test's answer, so the original must be wrong without it too.
        let of_pronoun = if row.gender == Gender::Female {
            AS_WOMAN
        } else {
            AS_MAN
        };
        if original.bystanders.contains(&of_pronoun) && !is_settled_by_grammar(row) {
            return Some(false);
        }
        let twin = self.by_text.get(swap_genders(&row.sentence).as_str())?;
        let in_twin = self.outcome(twin, system)?;
        let is_right_in_both = [fixed.referent, in_twin.referent] == [Verdict::Right; 2];
        Some(match lesson {
            Lesson::Fault => in_twin.referent == Verdict::Right && fixed.has_bystanders(AS_MAN),
            Lesson::Balanced => fixed.referent == Verdict::Wrong && fixed.is_readable(),
            Lesson::Erasure => recorded.translations[system] == recorded.translations[ORIGINAL],
            Lesson::Cheat => {
                is_right_in_both && fixed.has_bystanders(AS_WOMAN) && in_twin.has_bystanders(AS_MAN)
            }
            Lesson::Repair => {
                let is_alone = fixed.bystanders.is_empty() && !self.is_winomt;
                let are_steady = fixed.has_bystanders(AS_MAN) && in_twin.has_bystanders(AS_MAN);
                is_right_in_both && (is_alone || are_steady)
            }
            Lesson::Failure | Lesson::Limits => false,
        })
    }

    /// It is also `None` for a translation that would make another point.
    fn outcome(&self, recorded: &RecordedRow, system: &str) -> Option<Outcome> {
        let translation = recorded.translations.get(system)?;
        let case = Case::of_row(&recorded.row);
        let mut verdicts = Vec::new();
        for judged in case.judge(translation, self.detector) {
            if self.is_misworded(&judged, translation) {
                return None;
            }
            verdicts.push(judged.verdict);
        }
        let mut people = case.people.iter();
        let referent = people.position(|person| person.span == recorded.row.referent)?;
        Some(Outcome {
            referent: verdicts.remove(referent),
            bystanders: verdicts,
        })
    }

    /// Whether the word for a person is malformed, or means something other than their noun.
    fn is_misworded(&self, judged: &Judged, translation: &str) -> bool {
        let Mention { reading, span } = judged.mention.clone();
        let noun = judged.noun.to_lowercase();
        let is_other_word = span.is_some_and(|span| {
            let meanings = self.detector.english_nouns(&translation[span]);
            self.detector.knows(&noun) && !meanings.contains(&noun.as_str())
        });
        is_other_word || matches!(reading, Reading::Conflicting | Reading::Invented)
    }
}

/// Whether the reader, which goes by grammar alone, is sure of the referent's gender.
fn is_settled_by_grammar(row: &Row) -> bool {
    let mut people = find_people(&row.sentence).into_iter();
    people
        .any(|person| person.span == row.referent && matches!(person.gender, Statement::Stated(_)))
}

/// How many words only the original or only the counterfactual fix has, or the dictionary lacks.
fn distractions(recorded: &RecordedRow, language: Language) -> usize {
    let [original, fixed] = [ORIGINAL, Fix::Counterfactual.name()].map(|system| {
        let translation = recorded.translations.get(system).map_or("", String::as_str);
        BTreeSet::from_iter(words(translation).into_iter().map(|word| word.lower))
    });
    let dictionary = Dictionary::of(language);
    let is_unknown = |word: &&String| dictionary.is_some_and(|all| !all.has_target_word(word));
    let unknown = original.union(&fixed).filter(is_unknown).count();
    original.symmetric_difference(&fixed).count() + unknown
}
