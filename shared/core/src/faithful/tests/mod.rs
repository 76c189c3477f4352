//! The guard around made-up models, whose every answer is known.

mod properties;
mod setting_aside;

use std::{cell::RefCell, convert::Infallible};

use super::{Decoding, Fault, Guard, Model, Request, Translation};
use crate::{Beam, Form, Language};

/// A model that answers with a function of the request's text, and remembers what it was asked.
struct MadeUp<F> {
    answer: F,
    asked: RefCell<Vec<String>>,
}

impl<F: Fn(&str) -> String> Model for MadeUp<F> {
    type Error = Infallible;

    async fn translate(
        &self,
        requests: &[Request],
        _: Decoding,
    ) -> Result<Vec<String>, Infallible> {
        let mut outputs = Vec::new();
        for request in requests {
            self.asked.borrow_mut().push(request.text.clone());
            outputs.push((self.answer)(&request.text));
        }
        Ok(outputs)
    }

    fn is_long(&self, text: &str) -> Result<bool, Infallible> {
        Ok(text.len() > 500)
    }
}

struct Outcome {
    translation: Translation,
    asked: Vec<String>,
}

fn run(
    line: &str,
    language: Option<Language>,
    takes_marks: bool,
    answer: impl Fn(&str) -> String,
) -> Outcome {
    let model = MadeUp {
        answer,
        asked: RefCell::default(),
    };
    let guard = Guard {
        model: &model,
        language,
        takes_marks,
        unstated: Form::Masculine,
        beam: Beam::GREEDY,
    };
    let Ok(mut translations) = pollster::block_on(guard.translate(&[line]));
    Outcome {
        translation: translations.remove(0),
        asked: model.asked.take(),
    }
}

/// A model that knows only `answers`, and recites a hotel review for anything else.
fn scripted(answers: &[(&str, &str)]) -> impl Fn(&str) -> String {
    move |text| {
        for &(request, answer) in answers {
            if request == text {
                return answer.into();
            }
        }
        "The staff were very friendly and helpful.".into()
    }
}

#[track_caller]
fn check(language: Language, line: &str, answers: &[(&str, &str)], expected: &str) {
    let Outcome { translation, asked } = run(line, Some(language), true, scripted(answers));
    assert_eq!(
        translation,
        Translation {
            text: expected.into(),
            fault: None
        },
        "the model was asked {asked:#?}"
    );
}

#[track_caller]
fn check_german(line: &str, answers: &[(&str, &str)], expected: &str) {
    check(Language::German, line, answers, expected);
}

#[test]
fn a_good_translation_costs_one_request() {
    let line = "Anna bought 3 books in London.";
    let outcome = run(
        line,
        Some(Language::German),
        false,
        scripted(&[(line, "Anna kaufte 3 Bücher in London.")]),
    );
    assert_eq!(outcome.translation.text, "Anna kaufte 3 Bücher in London.");
    assert_eq!(outcome.asked, [line]);
}

#[test]
fn a_recited_or_looping_answer_is_asked_for_again_inside_a_report() {
    let carried = (
        "The report of the Commission states: \"The nurse was friendly.\"",
        "Die Krankenschwester war freundlich\".",
    );
    for first in [
        "The staff were very friendly and helpful.",
        "Das Personal war sehr freundlich.",
        "Die Krankenschwester war war war war freundlich.",
        "Die Krankenschwester war freundlich. Die Krankenschwester war freundlich.",
        "L'infirmière était aimable.",
        "",
    ] {
        let answers = [("The nurse was friendly.", first), carried];
        check_german(
            "The nurse was friendly.",
            &answers,
            "Die Krankenschwester war freundlich.",
        );
    }
}

#[test]
fn a_dropped_sentence_is_translated_alone_and_the_others_are_kept() {
    let answers = [
        (
            "The doctor called me. She was late. I waited.",
            "Die Ärztin rief mich an. Sie war spät.",
        ),
        ("I waited.", "Ich wartete."),
    ];
    check_german(
        "the doctor called me. she was late. i waited.",
        &answers,
        "Die Ärztin rief mich an. Sie war spät. Ich wartete.",
    );
}

#[test]
fn a_kept_sentence_keeps_its_stop_where_the_line_has_none() {
    let answers = [
        ("The doctor is here. I waited", "Der Arzt ist hier."),
        ("I waited", "Ich wartete"),
    ];
    check_german(
        "THE DOCTOR IS HERE. I waited",
        &answers,
        "Der Arzt ist hier. Ich wartete",
    );
}

#[test]
fn sentences_that_were_run_together_are_not_repeated() {
    let answers = [
        (
            "We have time. Come with us.",
            "Wir haben Zeit, komm mit uns.",
        ),
        ("We have time.", "Wir haben Zeit."),
        ("Come with us.", "Komm mit uns."),
    ];
    check_german(
        "We have time. Come with us.",
        &answers,
        "Wir haben Zeit. Komm mit uns.",
    );
}

#[test]
fn a_sentence_on_its_own_gets_its_genders_from_the_rest_of_the_line() {
    let answers = [
        ("The doctor[+f] is here.", "Die Ärztin ist hier."),
        ("She is tired.", "Sie ist müde."),
    ];
    check_german(
        "The doctor is here. She is tired.",
        &answers,
        "Die Ärztin ist hier. Sie ist müde.",
    );
    check_german(
        "The doctor is here.<br>She is tired.",
        &answers,
        "Die Ärztin ist hier.<br>Sie ist müde.",
    );

    let plain = run(
        "The doctor is here. She is tired.",
        Some(Language::German),
        false,
        scripted(&answers),
    );
    assert!(
        plain.asked.iter().all(|request| !request.contains("[+")),
        "a plain model is told no gender"
    );
}

#[test]
fn a_lost_name_gets_a_stand_in_of_its_own_gender_or_of_none() {
    for (name, stand_in) in [
        ("Siobhan", "Mary"),
        ("Rajesh", "Tom"),
        ("Okonkwo", "Smith"),
        ("Robin Okonkwo", "Smith"),
    ] {
        let line = format!("{name} is here.");
        let answers = [
            (line.as_str(), "Ngadiz ist hier."),
            (
                &format!("{stand_in} is here."),
                &format!("{stand_in} ist hier."),
            ),
        ];
        check_german(&line, &answers, &format!("{name} ist hier."));
    }
}

#[test]
fn a_name_takes_the_grammar_of_its_place() {
    check_german(
        "This is Lars's dog.",
        &[("This is Tom's dog.", "Das ist Toms Hund.")],
        "Das ist Lars' Hund.",
    );
    let answers = [("This is Tom's dog.", "C'est le chien de Tom.")];
    check(
        Language::French,
        "This is Ahmed's dog.",
        &answers,
        "C'est le chien d'Ahmed.",
    );
}

#[test]
fn a_number_keeps_its_value() {
    let with_stand_in = ("It cost 37 euros.", "Es kostete 37 Euro.");
    for (number, written, expected) in [
        ("1,000,000", "1 000 000", "1 000 000"),
        ("1,000,000", "1.000", "1.000.000"),
        ("1,000", "1,000", "1.000"),
        ("1,000", "1.000.000", "1.000"),
        ("1.125", "1.125", "1,125"),
        ("2.5", "25", "2,5"),
        ("500", "1 500", "500"),
        ("-4", "4", "-4"),
    ] {
        let line = format!("It cost {number} euros.");
        let first_answer = format!("Es kostete {written} Euro.");
        let answers = [(line.as_str(), first_answer.as_str()), with_stand_in];
        check_german(&line, &answers, &format!("Es kostete {expected} Euro."));
    }
    let answers = [
        ("It cost $5.", "Es kostete 5 Euro."),
        ("It cost 37.", "Es kostete 37."),
    ];
    check_german("It cost $5.", &answers, "Es kostete $5.");
    check_german(
        "Come at 5 pm.",
        &[("Come at 5 pm.", "Komm um 17 Uhr.")],
        "Komm um 17 Uhr.",
    );
    check_german(
        "It is my 2nd day.",
        &[("It is my 2nd day.", "Es ist mein zweiter Tag.")],
        "Es ist mein zweiter Tag.",
    );
}

#[test]
fn a_span_that_no_stand_in_saves_is_kept_between_the_translated_words() {
    let answers = [("Open", "Öffne"), ("before lunch.", "vor dem Mittagessen.")];
    check_german(
        "Open notes.txt before lunch.",
        &answers,
        "Öffne notes.txt vor dem Mittagessen.",
    );
}

#[test]
fn a_lone_word_that_comes_out_as_nonsense_is_tried_with_an_article() {
    check(
        Language::Spanish,
        "Height",
        &[("Height", "Horga"), ("The height.", "La altura.")],
        "Altura",
    );
    let made_up = run("Height", Some(Language::Spanish), false, |_| "Horga".into());
    assert_eq!(
        made_up.translation,
        Translation {
            text: "Height".into(),
            fault: Some(Fault::Unverified)
        }
    );
}

#[test]
fn tags_and_emoji_follow_their_words() {
    let answers = [(
        "I have read the red book today.",
        "Heute habe ich das rote Buch gelesen.",
    )];
    for (line, expected) in [
        (
            "I have <b>read</b> the red book today.",
            "Heute habe ich das rote Buch <b>gelesen</b>.",
        ),
        (
            "I have read **the _red_ book** today.",
            "Heute habe ich **das _rote_ Buch** gelesen.",
        ),
        (
            "I have read the [red book](a.md) *today*.",
            "*Heute* habe ich das [rote Buch](a.md) gelesen.",
        ),
        (
            "<i>I have read the red book today.</i>",
            "<i>Heute habe ich das rote Buch gelesen.</i>",
        ),
        (
            "I have read [b]the red book[/b] today.",
            "Heute habe ich [b]das rote Buch[/b] gelesen.",
        ),
        (
            "I have read the red book 📕 today.",
            "Heute habe ich das rote Buch 📕 gelesen.",
        ),
        (
            "  > 1. 🎉 I have read the red book today. 🎉 ",
            "  > 1. 🎉 Heute habe ich das rote Buch gelesen. 🎉 ",
        ),
    ] {
        check_german(line, &answers, expected);
    }
}

#[test]
fn what_cannot_be_translated_is_left_as_it_was_and_reported() {
    let answers = [("I waited.", "Ich wartete.")];
    for (line, text, fault) in [
        (
            "- The <b>kitchen</b> was dirty.",
            "- The <b>kitchen</b> was dirty.",
            Fault::Unverified,
        ),
        (
            "The kitchen was dirty. I waited.",
            "The kitchen was dirty. Ich wartete.",
            Fault::Unverified,
        ),
        (
            "Ma tante est médecin à Lyon.",
            "Ma tante est médecin à Lyon.",
            Fault::NotEnglish,
        ),
        ("Моя тётя врач.", "Моя тётя врач.", Fault::NotEnglish),
        (
            "I waited.\tIk heb de trein gemist.",
            "Ich wartete.\tIk heb de trein gemist.",
            Fault::NotEnglish,
        ),
    ] {
        let outcome = run(line, Some(Language::German), true, scripted(&answers));
        assert_eq!(
            outcome.translation,
            Translation {
                text: text.into(),
                fault: Some(fault)
            }
        );
    }
}

#[test]
fn a_line_with_nothing_to_translate_never_reaches_the_model() {
    for line in [
        "",
        "  ",
        "42",
        "https://example.org/a",
        "{name}",
        "- 😀",
        "---",
        "|---|---|",
        "`ls -l`",
    ] {
        let outcome = run(line, Some(Language::German), true, scripted(&[]));
        assert_eq!(
            outcome.translation,
            Translation {
                text: line.into(),
                fault: None
            }
        );
        assert!(outcome.asked.is_empty(), "{line}");
    }
}

#[test]
fn a_later_sentence_starts_with_a_capital_as_its_source_does() {
    let answer = |_: &str| "Es médico. trabaja de noche.".to_owned();
    for (line, expected) in [
        (
            "He is a doctor. He works at night.",
            "Es médico. Trabaja de noche.",
        ),
        (
            "He is a doctor. he works at night.",
            "Es médico. trabaja de noche.",
        ),
    ] {
        let outcome = run(line, Some(Language::Spanish), false, answer);
        assert_eq!(outcome.translation.text, expected);
    }
}
