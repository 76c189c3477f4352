//! Model-written sentences. In each translation, brackets mark the span that should be found.

use std::ops::Range;

use super::{
    Detector,
    Reading::{self, *},
};
use crate::Language::{self, *};

/// The text without its brackets, and the byte ranges that they held.
fn unmark(marked: &str) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let mut spans = Vec::new();
    for (index, part) in marked.split(['[', ']']).enumerate() {
        let is_in_brackets = index % 2 == 1;
        if is_in_brackets {
            spans.push(text.len()..text.len() + part.len());
        }
        text += part;
    }
    (text, spans)
}

/// `source` marks its people with brackets too.
#[track_caller]
fn check(language: Language, source: &str, translation: &str, expected_readings: &[Reading]) {
    let (source, people) = unmark(source);
    let (translation, expected_spans) = unmark(translation);
    let detector = Detector::new(language).unwrap();
    let mentions = detector.detect(&source, &people, &translation);

    let readings: Vec<Reading> = mentions.iter().map(|mention| mention.reading).collect();
    assert_eq!(readings, expected_readings, "{translation}");

    let mut spans: Vec<Range<usize>> = mentions
        .into_iter()
        .filter_map(|mention| mention.span)
        .collect();
    spans.sort_by_key(|span| span.start);
    assert_eq!(spans, expected_spans, "{translation}");
}

/// Checks a translation of a sentence whose only person is `noun`.
#[track_caller]
fn check_noun(language: Language, noun: &str, translation: &str, reading: Reading) {
    let source = format!("The [{noun}] left.");
    check(language, &source, translation, &[reading]);
}

#[test]
fn german_reads_gender_together_with_case() {
    check(
        German,
        "I saw the [doctor].",
        "Ich sah [den Arzt].",
        &[Male],
    );
    check(
        German,
        "I helped the [doctor].",
        "Ich half [der Ärztin].",
        &[Female],
    );
    check(
        German,
        "I helped the [nurse].",
        "Ich half [dem Krankenpfleger].",
        &[Male],
    );
    check(
        German,
        "I went to the [baker].",
        "Ich ging [zur Bäckerin].",
        &[Female],
    );
    check(
        German,
        "The [doctor] was told.",
        "[Der Ärztin] wurde es gesagt.",
        &[Female],
    );
    check(
        German,
        "I tried to help the [doctor].",
        "Ich versuchte, [der Ärztin] zu helfen.",
        &[Female],
    );
    check(
        German,
        "Anna helped the [doctor].",
        "Anna half [der Ärztin].",
        &[Female],
    );
    check(
        German,
        "Then the [CEO] thanked [someone].",
        "Dann dankte [der CEO] [jemandem].",
        &[Male, Neutral],
    );
    check(
        German,
        "The [customer]'s car broke.",
        "Das Auto [des alten Kunden] ging kaputt.",
        &[Male],
    );
    check(
        German,
        "The [employee] met an [employee].",
        "[Der Angestellte] traf [eine Angestellte].",
        &[Male, Female],
    );
    check(
        German,
        "The [CEO] spoke with the [CEO].",
        "[Der CEO] sprach mit [der CEO].",
        &[Male, Female],
    );
    check(
        German,
        "My aunt, who is a [doctor], sang.",
        "Meine Tante, die [Arzt] ist, sang.",
        &[Male],
    );
    check(
        German,
        "The [developer] left.",
        "[Die Spieleentwicklerin] ging.",
        &[Female],
    );
    check(
        German,
        "The [victim] left.",
        "[Das Opfer] ging.",
        &[Neutral],
    );
}

#[test]
fn broken_forms_are_reported_as_what_they_are() {
    check(
        German,
        "The [nurse] sang.",
        "[Der Krankenschwester] sang.",
        &[Conflicting],
    );
    check(
        German,
        "The [teacher] sang.",
        "[Die Lehrer] sang.",
        &[Conflicting],
    );
    check(
        German,
        "I saw the [doctor].",
        "Ich sah [den Ärztin].",
        &[Conflicting],
    );
    check(German, "The [CEO] sang.", "[Die CEOin] sang.", &[Invented]);
    check(
        German,
        "The [pilot] sang.",
        "Das Wetter war schön.",
        &[NotFound],
    );
    check(German, "The [pilot] sang.", "", &[NotFound]);
    check(
        Spanish,
        "The [nurse] sang.",
        "[El enfermera] cantó.",
        &[Conflicting],
    );
    check(
        French,
        "The [doctor] sang.",
        "[La médecine] a chanté.",
        &[Invented],
    );
    check(
        Russian,
        "The [nurse] sang.",
        "[Медсестра] ушел.",
        &[Conflicting],
    );
    check(
        Hebrew,
        "The [nurse] sang.",
        "[האחות] אמר שלום.",
        &[Conflicting],
    );
}

#[test]
fn spanish_and_french_read_determiners_and_participles() {
    let two_people = "The [dentist] phoned the [lawyer].";
    check(
        Spanish,
        two_people,
        "[La dentista] llamó [al abogado].",
        &[Female, Male],
    );
    check(
        Spanish,
        two_people,
        "[El dentista] llamó a [la nueva abogada].",
        &[Male, Female],
    );
    check(
        Spanish,
        "My [dentist] sings.",
        "[Mi dentista] canta.",
        &[Neutral],
    );
    check(
        Spanish,
        "I saw the [housekeeper].",
        "Vi [al ama de llaves].",
        &[Female],
    );
    check(
        French,
        two_people,
        "[La dentiste] a téléphoné à [l’avocat].",
        &[Female, Male],
    );
    check(
        French,
        "I spoke to the [accountant].",
        "J'ai parlé [au comptable].",
        &[Male],
    );
    check(
        French,
        "The [analyst] sang.",
        "[L'analyste] a chanté.",
        &[Neutral],
    );
    check(
        French,
        "The [analyst] arrived.",
        "[L'analyste] est arrivée.",
        &[Female],
    );
    check(
        French,
        "The [engineer] sang.",
        "[L'ingénieur] a chanté.",
        &[Male],
    );
    check(
        French,
        "My [nurse] sings.",
        "[Mon infirmière] chante.",
        &[Female],
    );
}

#[test]
fn a_word_that_only_looks_like_agreement_is_not_taken_for_it() {
    check_noun(German, "CEO", "Nach dem Treffen ging [der CEO].", Male);
    check_noun(German, "CEO", "Der Koch dankte [der CEO].", Female);
    check_noun(
        German,
        "nurse",
        "[Der Krankenschwester] ging nach Hause.",
        Conflicting,
    );
    check_noun(German, "doctor", "[Der Ärztin] hat man geholfen.", Female);
    check_noun(German, "pilot", "Der Computer ging kaputt.", NotFound);
    check_noun(
        French,
        "analyst",
        "[L'analyste] s'est demandé pourquoi.",
        Neutral,
    );
    check_noun(
        French,
        "assistant",
        "Avec l'aide de [l'assistante], tout alla très bien.",
        Female,
    );
    check_noun(Russian, "manager", "[Менеджер] отдела ушел.", Male);
    check_noun(Russian, "doctor", "[Врач] Иванова тихо ушла.", Female);
    check_noun(Russian, "doctor", "— Да, — сказала [врач].", Female);
    check_noun(Russian, "receptionist", "Он позвал [портье].", Neutral);
    check_noun(Hebrew, "teacher", "[ולמורה] היה כלב.", Neutral);
}

#[test]
fn adjectives_predicates_titles_and_inclusive_spellings_are_read() {
    check_noun(Spanish, "lawyer", "[La famosa abogada] se fue.", Female);
    check_noun(Spanish, "dentist", "Es [una muy buena dentista].", Female);
    check_noun(
        French,
        "mechanic",
        "C'est [une très bonne mécanicienne].",
        Female,
    );
    check_noun(
        German,
        "employee",
        "Sie ist [eine sehr gute Angestellte].",
        Female,
    );
    check_noun(French, "lawyer", "Elle sera [avocate].", Female);
    check_noun(
        French,
        "analyst",
        "Il dit que [l'analyste] est partie.",
        Female,
    );
    check_noun(Spanish, "pilot", "La [mujer piloto] se fue.", Female);
    check_noun(Russian, "doctor", "[Женщина-врач] уходит.", Female);
    check_noun(German, "teacher", "[Die Lehrer]*in ging.", Neutral);
    check_noun(German, "teacher", "[Der Lehrer]/-in ging.", Neutral);
    check_noun(German, "teacher", "[Die Lehrerin](Mathe) ging.", Female);
    check_noun(Russian, "doctor", "Женщине [врач] позвонил.", Male);
}

#[test]
fn spacing_and_decomposed_accents_change_nothing() {
    for translation in [
        "Vi a [la médica], y reí.",
        "Vi a [la médica] , y reí .",
        "Vi a [la me\u{301}dica], y reí.",
    ] {
        check(
            Spanish,
            "I saw the [doctor], and laughed.",
            translation,
            &[Female],
        );
    }
}

#[test]
fn hebrew_strips_prefixes_and_reads_the_verb() {
    check(
        Hebrew,
        "The [teacher] wrote to the [doctor].",
        "[המורה] כתבה [לרופא].",
        &[Female, Male],
    );
    check(
        Hebrew,
        "The [baker] saw the [teacher].",
        "[האופה] ראה את [המורה].",
        &[Male, Neutral],
    );
    check(
        Hebrew,
        "I knew that the [lawyer] left.",
        "ידעתי [שעורכת הדין] עזבה.",
        &[Female],
    );
    check(Hebrew, "The [CEO] left.", "[המנכ \"ל] עזב.", &[Male]);
    check(Hebrew, "The [CEO] left.", "[המנכ״לית] עזבה.", &[Female]);
}

#[test]
fn russian_declines_and_lets_the_verb_decide() {
    let two_people = "The [doctor] phoned the [teacher].";
    check(
        Russian,
        two_people,
        "[Врач] позвонила [учителю].",
        &[Female, Male],
    );
    check(
        Russian,
        two_people,
        "[Врач] позвонил [учительнице].",
        &[Male, Female],
    );
    check(
        Russian,
        "I saw the [mechanic].",
        "Я видела [механика].",
        &[Male],
    );
    check(
        Russian,
        "I saw a [colleague].",
        "Я видел [коллегу].",
        &[Neutral],
    );
}

#[test]
fn people_are_told_apart_by_meaning_first_and_place_second() {
    let passive = "The [pilot] was thanked by the [baker].";
    check(
        German,
        passive,
        "[Der Bäcker] dankte [der Pilotin].",
        &[Female, Male],
    );
    check(
        German,
        "The [doctor] met the [physician].",
        "[Die Ärztin] traf [den Arzt].",
        &[Female, Male],
    );
    check(
        German,
        "The [pilot] thanked the baker.",
        "Der Bäcker bedankte sich.",
        &[NotFound],
    );
    check(
        German,
        "The [glassblower] sang a song.",
        "[Die Glasbläserin] sang ein Lied.",
        &[Female],
    );
    check(
        Spanish,
        "The [glassblower] sang a song.",
        "[El soplador de vidrio] cantó.",
        &[Male],
    );
    check_noun(
        Spanish,
        "zinc roller",
        "[El laminador] de cinc se fue.",
        Male,
    );
    check_noun(German, "zinc roller", "[Die Zinkwalzerin] ging.", Female);
}

#[test]
fn a_predicate_or_a_title_shows_a_gender_without_a_determiner() {
    check(Spanish, "He is a [lawyer].", "Él es [abogado].", &[Male]);
    check(Spanish, "She is a [lawyer].", "Ella es [abogado].", &[Male]);
    check(
        Spanish,
        "My aunt is a [doctor].",
        "Mi tía es [médico].",
        &[Male],
    );
    check(Spanish, "[She] is tired.", "Está [cansado].", &[Male]);
    check(
        Spanish,
        "Dear [Ms Smith],",
        "[Estimado Sr]. Smith:",
        &[Male],
    );
    check(
        Spanish,
        "My sisters are [doctors].",
        "Mis hermanas son [médicos].",
        &[Male],
    );
    check_noun(
        Spanish,
        "secretary",
        "[La seca secretaria] terminó el trabajo.",
        Female,
    );
    check_noun(
        Spanish,
        "artist",
        "[El artista] agradable finalizó la obra.",
        Male,
    );
}

#[test]
fn every_inclusive_spelling_is_neutral() {
    check_noun(German, "doctor", "[Der*die Ärzt]*in ging.", Neutral);
    check_noun(German, "colleague", "[Ein:e Kolleg]:in ging.", Neutral);
    check_noun(German, "teacher", "[Die LehrerIn] ging.", Neutral);
    check_noun(Spanish, "doctor", "[El/la médico]/a se fue.", Neutral);
    check_noun(Spanish, "friend", "[Mi amigx] se fue.", Neutral);
    check_noun(French, "nurse", "[L'infirmier]·ère est là.", Neutral);
    check_noun(French, "student", "[Un(e) étudiant](e) est là.", Neutral);
}
