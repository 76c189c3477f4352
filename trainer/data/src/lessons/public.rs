//! Lessons from public data sets.

use std::ops::Range;

use anyhow::{Context, Result};
use doctora_core::{
    Form,
    gender::{Naming, Statement, Voices, find_everybody},
};
use doctora_files::{datasets, input};
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::{Answer, Lesson};
use crate::counterfactual::Generator;

const G_TAG: [&str; 3] = [
    "g-tag/gtag.en-de.tsv",
    "g-tag/gtag.en-es.tsv",
    "g-tag/gtag.en-fr.tsv",
];
const GAP: &str = "coreference/gap-development.tsv";
const WINOGRANDE: &str = "coreference/winogrande-train-debiased.jsonl";
/// After these, WinoGrande's blank is the subject of a clause.
const BEFORE_SUBJECTS: [&str; 10] = [
    "because", "since", "so", "but", "and", "as", "although", "when", ",", ".",
];

/// The cells of each row after the heading.
fn rows(name: &str) -> Result<Vec<Vec<String>>> {
    let lines = input::read_all(&datasets::find(name)?)?;
    let cells = |line: &String| line.split('\t').map(String::from).collect();
    Ok(lines.iter().skip(1).map(cells).collect())
}

/// Natural sentences with each person's head word in double brackets. The labels are automatic.
pub fn g_tag() -> Result<Vec<Lesson>> {
    let mut lessons = Vec::new();
    for file in G_TAG {
        for row in rows(file)? {
            if let [_, marked, labels] = &row[..] {
                lessons.push(g_tag_lesson(marked, labels));
            }
        }
    }
    Ok(lessons)
}

fn g_tag_lesson(marked: &str, labels: &str) -> Lesson {
    let mut text = String::new();
    let mut heads = Vec::new();
    let parts = marked.split("[[").flat_map(|part| part.split("]]"));
    for (index, part) in parts.enumerate() {
        if index % 2 == 1 {
            heads.push(text.len()..text.len() + part.len());
        }
        text += part;
    }

    let mut lesson = Lesson::new(&text);
    for (head, label) in heads.iter().zip(labels.split(',')) {
        let form = match label {
            "Male" => Some(Form::Masculine),
            "Female" => Some(Form::Feminine),
            _ => None,
        };
        // It labels names too, and those are no nouns.
        if text[head.clone()].starts_with(char::is_lowercase) {
            lesson.add_person(head, form);
        }
    }
    // It marks one word for each person, so another that the rules find may name one too.
    let found = find_everybody(&text, Voices::default()).into_iter();
    heads.extend(found.map(|person| person.span));
    lesson.add_things(&heads);
    lesson
}

/// Passages of Wikipedia, each with a pronoun that means one of two names, or neither.
pub fn gap() -> Result<Vec<Lesson>> {
    let mut lessons = Vec::new();
    for row in rows(GAP)? {
        let [_, text, _, pronoun, names @ .., _] = &row[..] else {
            continue;
        };
        let mut people = Vec::new();
        for [name, start, is_meant] in names.as_chunks().0 {
            let start: usize = start.parse()?;
            people.push((start..start + name.len(), is_meant == "TRUE"));
        }
        lessons.extend(about_one_pronoun(text, pronoun.parse()?, &people));
    }
    Ok(lessons)
}

#[derive(Deserialize)]
struct WinograndeRow {
    sentence: String,
    option1: String,
    option2: String,
    answer: String,
}

/// The sentences whose blank is a subject, and means one of two names. Nouns take the names' places.
pub fn winogrande(rng: &mut ChaCha8Rng) -> Result<Vec<Lesson>> {
    let mut generator = Generator::new("en", None)?;
    generator.forget_everyday_extras();
    let nouns = generator.nouns();
    let mut lessons = Vec::new();
    for line in input::read_all(&datasets::find(WINOGRANDE)?)? {
        let row: WinograndeRow = serde_json::from_str(&line).context(WINOGRANDE)?;
        let drawn = Vec::from_iter(nouns.choose_multiple(rng, 2).copied());
        lessons.extend(winogrande_lesson(&row, &drawn));
    }
    Ok(lessons)
}

fn winogrande_lesson(row: &WinograndeRow, nouns: &[&str]) -> Option<Lesson> {
    let (before, after) = row.sentence.split_once('_')?;
    let first = find_everybody(&row.option1, Voices::default()).pop()?;
    let (Naming::Name, Statement::Possible(form)) = (first.naming, first.gender) else {
        return None;
    };
    let is_subject = BEFORE_SUBJECTS
        .iter()
        .any(|word| before.trim_end().ends_with(word));
    if !is_subject || !after.starts_with(' ') {
        return None;
    }

    let mut text = before.to_owned();
    for (name, noun) in [&row.option1, &row.option2].into_iter().zip(nouns) {
        text = text.replace(name, &format!("the {noun}"));
    }
    let mut people = Vec::new();
    for (noun, answer) in nouns.iter().zip(["1", "2"]) {
        let start = text.find(&format!("the {noun}"))? + "the ".len();
        people.push((start..start + noun.len(), row.answer == answer));
    }
    let pronoun = text.len();
    text += match form {
        Form::Masculine => "he",
        Form::Feminine => "she",
    };
    text += after;
    text.get_mut(..1)?.make_ascii_uppercase();
    about_one_pronoun(&text, pronoun, &people)
}

/// A lesson in which only the pronoun at this byte counts as a cue. Each of `people` is a span, and
/// whether the pronoun means it.
fn about_one_pronoun(
    text: &str,
    pronoun: usize,
    people: &[(Range<usize>, bool)],
) -> Option<Lesson> {
    let mut lesson = Lesson::new(text);
    let cues = &mut lesson.questions.cues;
    cues.retain(|cue| cue.span.start == pronoun);
    let form = cues.first()?.form;
    for (span, is_meant) in people {
        let gender = match is_meant {
            true => Statement::Stated(form),
            false => Statement::Unstated,
        };
        lesson.answers.push(Answer {
            span: lesson.word_in(span)?,
            is_person: None,
            gender: Some(gender),
        });
    }
    Some(lesson)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each answer's word, with + for a person, - for a thing, and any stated gender.
    fn describe(lesson: &Lesson) -> String {
        let describe = |answer: &Answer| {
            let kind = answer.is_person.map_or("", |is| if is { "+" } else { "-" });
            let gender = match answer.gender {
                Some(Statement::Stated(form)) => format!("={form:.1}"),
                _ => String::new(),
            };
            let word = &lesson.questions.text[answer.span.clone()];
            format!("{kind}{word}{gender}")
        };
        Vec::from_iter(lesson.answers.iter().map(describe)).join(" ")
    }

    #[test]
    fn g_tag_teaches_nouns_and_things_but_no_names_and_no_gender_without_a_cue() {
        let marked = "[[Olga]] met a [[potter]], his [[agent]] and a baker.";
        let lesson = g_tag_lesson(marked, "Female,Male,Female");
        assert_eq!(describe(&lesson), "+potter=m +agent -met");
    }

    #[test]
    fn winogrande_gets_nouns_for_its_names_and_a_pronoun_for_its_blank() {
        let row = WinograndeRow {
            sentence: "Mary lent Susan a pen because _ had lost hers.".into(),
            option1: "Mary".into(),
            option2: "Susan".into(),
            answer: "2".into(),
        };
        let lesson = winogrande_lesson(&row, &["vet", "bus driver"]).unwrap();
        assert_eq!(
            lesson.questions.text,
            "The vet lent the bus driver a pen because she had lost hers."
        );
        assert_eq!(describe(&lesson), "vet driver=f");
    }
}
