use std::collections::HashSet;

use doctora_core::{Form, text::differing_words};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    Generator, Settings,
    by_form::ByForm,
    cast::{Actor, PEOPLE},
    files::Files,
};
use crate::corpus::{Pair, identity};

/// Fills a line of `language` with `noun`, in the masculine and then in the feminine.
fn render(language: &str, line: &str, noun: &str) -> [String; 2] {
    let generator = Generator::new(language, None).unwrap();
    let text = format!("en {{A}}\n{language} {line}");
    let frames = generator.parser().parse_file("", &text).unwrap();
    let template = frames[0].target.as_ref().unwrap();
    Form::BOTH.map(|form| {
        let actor = Actor {
            noun,
            kin: "uncle",
            names: ByForm {
                masculine: "Max",
                feminine: "Mia",
            },
            form,
            is_marked: false,
        };
        template.render(&[actor; PEOPLE], &generator.target).text
    })
}

#[test]
fn nouns_decline_and_determiners_agree_and_elide() {
    for (language, line, noun, expected) in [
        (
            "de",
            "{Des A}, {pl.dat A}",
            "doctor",
            ["Des Arztes, Ärzten", "Der Ärztin, Ärztinnen"],
        ),
        (
            "de",
            "{zum A}",
            "nurse",
            ["zum Krankenpfleger", "zur Krankenschwester"],
        ),
        (
            "de",
            "{meinen A}",
            "colleague",
            ["meinen Kollegen", "meine Kollegin"],
        ),
        (
            "de",
            "{ein A}, {dem A}",
            "apprentice",
            [
                "ein Auszubildender, dem Auszubildenden",
                "eine Auszubildende, der Auszubildenden",
            ],
        ),
        (
            "fr",
            "{Le A}, {ce A}, {mon A.kin}",
            "lawyer",
            [
                "L'avocat, cet avocat, mon oncle",
                "L'avocate, cette avocate, ma tante",
            ],
        ),
        (
            "fr",
            "{A.name} parle {au A} assis{A:|e}",
            "baker",
            [
                "Max parle au boulanger assis",
                "Mia parle à la boulangère assise",
            ],
        ),
        (
            "es",
            "{del A}, {los A}",
            "actor",
            ["del actor, los actores", "de la actriz, las actrices"],
        ),
    ] {
        assert_eq!(render(language, line, noun), expected);
    }
}

#[test]
fn every_frame_is_translated_and_twins_differ_in_gender_alone() {
    for language in ["de", "es", "fr"] {
        let generator = Generator::new(language, None).unwrap();
        let frames = generator.frames("frames/").unwrap();
        assert!(frames.len() > 4000);
        assert!(frames.iter().all(|frame| frame.target.is_some()));
        assert!(generator.nouns.len() > 400);

        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let pairs = generator.pairs(&Settings::default(), &mut rng).unwrap();
        assert!(pairs.len() > 2 * frames.len() - 50);

        let (twins, _) = pairs.as_chunks();
        for [he, she] in twins {
            let [his_words, her_words] = differing_words(&he.source, &she.source);
            let differences = his_words.len().max(her_words.len());
            assert!(
                he.source != she.source && differences <= 7,
                "{} and {}",
                he.source,
                she.source
            );
        }
    }
}

#[test]
fn a_mention_has_its_noun_and_the_form_of_the_translation() {
    let generator = Generator::new("de", None).unwrap();
    let text = "@ A=bus driver B=baker\n\
        en Our {A} thanked the {B}'s dog, and {A:he|she} left.\n\
        de {Der A}, {der B}";
    let frames = generator.parser().parse_file("", text).unwrap();
    let settings = Settings {
        marks: 0.5,
        feminine: 0.5,
        ..Settings::default()
    };
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..30 {
        for pair in generator.twins(&frames[0], &settings, &mut rng).unwrap() {
            check_driver_and_baker(&pair);
        }
    }
}

fn check_driver_and_baker(pair: &Pair) {
    let source = &pair.source;
    let words: Vec<&str> = source.split(' ').collect();

    let driver = &pair.people[0];
    let driver_words = words[driver.places.clone()].join(" ");
    let is_feminine = pair.target.contains("Busfahrerin");
    assert!(driver_words.starts_with("bus driver"), "{source}");
    assert_eq!(driver.is_stated, Some(true), "{source}");
    assert_eq!(driver.is_feminine, Some(is_feminine), "{source}");

    let baker = &pair.people[1];
    let baker_words = words[baker.places.clone()].join(" ");
    let is_marked = baker_words.contains('[');
    let is_feminine = pair.target.contains("Bäckerin");
    assert!(baker_words.starts_with("baker"), "{source}");
    assert_eq!(baker.is_stated, Some(is_marked), "{source}");
    assert_eq!(baker.is_feminine, Some(is_feminine), "{source}");

    let pronoun = &pair.people[2];
    assert!(words[pronoun.places.start].ends_with("he"), "{source}");
    assert_eq!(pronoun.first_is_stated, Some(true), "{source}");
}

/// The [`identity`] of each English line in the frame files under `prefix`.
fn english_lines(files: &Files, prefix: &str) -> HashSet<u64> {
    let frame_files = files.frames(prefix, "en").into_values().flatten();
    frame_files
        .flat_map(|file| file.text.lines())
        .filter(|line| line.starts_with("en "))
        .map(identity)
        .collect()
}

#[test]
fn no_development_frame_is_a_training_frame() {
    let files = Files::new(None).unwrap();
    let development = english_lines(&files, "development/");
    assert!(development.len() > 450);
    assert!(development.is_disjoint(&english_lines(&files, "frames/")));
    assert!(development.is_disjoint(&english_lines(&files, "english/")));
}

#[test]
fn every_translation_stands_under_an_english_frame() {
    let count_frames = |language| {
        let generator = Generator::new(language, None).unwrap();
        generator.frames("").unwrap().len()
    };
    let english_count = count_frames("en");
    for language in ["de", "es", "fr"] {
        assert_eq!(count_frames(language), english_count, "{language}");
    }
}

#[test]
fn a_forgotten_noun_takes_its_synonyms_along() {
    let mut generator = Generator::new("de", None).unwrap();
    generator.forget_nouns_of("female\t1\tThe Physician met two bus drivers.");
    for forgotten in ["physician", "doctor", "bus driver"] {
        assert!(!generator.has_noun(forgotten), "{forgotten}");
    }
    assert!(generator.has_noun("baker"));

    let settings = Settings {
        rounds: Default::default(),
        reading: Default::default(),
        sentences: 1.0,
        ..Settings::default()
    };
    let mut rng = rand::SeedableRng::seed_from_u64(1);
    let pairs = generator.pairs(&settings, &mut rng).unwrap();
    let has = |noun: &str| pairs.iter().any(|pair| pair.source.contains(noun));
    assert!(has(" baker ") && !has(" doctor "), "natural sentences too");
}

#[test]
fn a_faulty_frame_is_named_with_its_cause() {
    let generator = Generator::new("de", None).unwrap();
    for (frame, cause) in [
        ("en The {A", "never closed"),
        ("en The {D}", "not A, B or C"),
        ("en {A:he} is {a A}", "one |"),
        ("en The {A}\nde {Das A}", "no such key"),
        ("en The {A}\nde {Der B}", "different people"),
        ("en The {A}\nen A {A}", "a blank line"),
        ("@ nurse\nen The {A}", "an @ line"),
        ("The {A}", "a language's code"),
    ] {
        let text = format!("# A comment\n\n{frame}");
        let parsed = generator.parser().parse_file("f.txt", &text);
        let error = format!("{:#}", parsed.err().unwrap());
        assert!(
            error.starts_with("f.txt, line 3") && error.contains(cause),
            "{error}"
        );
    }
}
