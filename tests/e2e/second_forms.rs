//! On the everyday set: are chosen genders obeyed, and is a second form offered only where a gender
//! is open? `--nocapture` prints the shares.

use doctora_core::{
    Form, Language,
    everyday::{self, Labelled, Row},
    gender::{Detector, Reading, find_people},
};

use crate::support::Doctora;

tests! {
    few_second_forms_are_offered_where_every_gender_is_stated,
    chosen_genders_are_obeyed_in_the_everyday_set,
}

const LANGUAGES: [Language; 3] = [Language::German, Language::Spanish, Language::French];

fn rows_where(condition: impl Fn(&Row) -> bool) -> Vec<Row> {
    let mut rows = everyday::parse(everyday::REPORTING.lines()).unwrap();
    rows.retain(condition);
    rows
}

fn translate(language: Language, flags: &str, lines: &[String]) -> Vec<String> {
    let command = format!("translate --model en-{language}-debiased --device cpu {flags}");
    let output = Doctora::new().run(&command, &lines.join("\n")).stdout;
    let translations = Vec::from_iter(output.lines().map(String::from));
    assert_eq!(translations.len(), lines.len());
    translations
}

fn english(rows: &[Row]) -> Vec<String> {
    rows.iter().map(|row| row.english.clone()).collect()
}

fn percent(language: Language, what: &str, outcomes: &[bool]) -> f64 {
    let count = outcomes.iter().filter(|&&outcome| outcome).count();
    let percent = 100.0 * count as f64 / outcomes.len() as f64;
    println!("{language}, {what}: {percent:.1}% of {}", outcomes.len());
    percent
}

/// A row counts if its labels state every gender, and it has no "I", "you" or "they", whose gender
/// the labels leave out where a reference does not show it.
fn few_second_forms_are_offered_where_every_gender_is_stated() {
    const OPEN_PRONOUNS: [&str; 7] = ["i", "me", "we", "us", "you", "they", "them"];
    let rows = rows_where(|row| {
        let lower = row.english.to_lowercase();
        let mut words = lower.split(|letter: char| !letter.is_alphabetic());
        row.people.iter().all(|person| person.gender.is_some())
            && row.speaker.or(row.listener).is_none()
            && !words.any(|word| OPEN_PRONOUNS.contains(&word))
    });
    let shares = LANGUAGES.map(|language| {
        let lines = translate(language, "--alternatives", &english(&rows));
        let offered = Vec::from_iter(lines.iter().map(|line| line.contains('\t')));
        percent(language, "second forms where all is stated", &offered)
    });
    assert!(shares.iter().all(|&share| share <= 5.0), "{shares:?}");
}

/// Everybody whose gender the text leaves open is made a woman, which the model would not write by
/// itself: "I" and "you" by their flags, and nouns by `--unstated` and then by marks.
fn chosen_genders_are_obeyed_in_the_everyday_set() {
    let voices = rows_where(|row| matches!(row.kind.as_str(), "speaker" | "listener"));
    let mut unstated = rows_where(|row| matches!(row.kind.as_str(), "unstated" | "bystander"));
    // A choice is for the nouns that the reader finds. It overrides no first name.
    for row in &mut unstated {
        let nouns = find_people(&row.english);
        let is_noun = |person: &Labelled| nouns.iter().any(|noun| noun.span.end == person.span.end);
        row.people
            .retain(|person| person.gender.is_none() && is_noun(person));
    }
    let marked = Vec::from_iter(unstated.iter().map(with_marks));
    let shares = LANGUAGES.map(|language| {
        let detector = Detector::new(language).unwrap();
        let flags = "--speaker feminine --listener feminine";
        let mut outcomes = Vec::new();
        for (row, line) in voices
            .iter()
            .zip(translate(language, flags, &english(&voices)))
        {
            let chosen = row.speaker.or(row.listener);
            outcomes.extend(are_women(&detector, row, &line, |gender| gender == chosen));
        }
        for (flags, lines) in [("--unstated feminine", &english(&unstated)), ("", &marked)] {
            for (row, line) in unstated.iter().zip(translate(language, flags, lines)) {
                outcomes.extend(are_women(&detector, row, &line, |gender| gender.is_none()));
            }
        }
        percent(language, "chosen genders obeyed", &outcomes)
    });
    assert!(shares.iter().all(|&share| share >= 98.0), "{shares:?}");
}

/// The row's English with `[+f]` after each of its people.
fn with_marks(row: &Row) -> String {
    let mut text = row.english.clone();
    for person in row.people.iter().rev() {
        text.insert_str(person.span.end, Form::Feminine.mark());
    }
    text
}

/// One answer for each chosen person whose gender the translation shows.
fn are_women(
    detector: &Detector,
    row: &Row,
    translation: &str,
    is_chosen: impl Fn(Option<Form>) -> bool,
) -> Vec<bool> {
    let chosen = row.people.iter().filter(|person| is_chosen(person.gender));
    let spans = Vec::from_iter(chosen.map(|person| person.span.clone()));
    let mut readings = detector.read_in_full(&row.english, &spans, translation);
    readings.retain(|reading| !matches!(reading, Reading::Neutral | Reading::NotFound));
    Vec::from_iter(readings.iter().map(|&reading| reading == Reading::Female))
}
