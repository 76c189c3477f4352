//! The rules against public test sets, which they were not written from. `--nocapture` prints the
//! figures.

use std::ops::Range;

use doctora_core::{
    Form, Language, everyday,
    gender::{Detector, Naming, Reading, Statement, Voices, find_everybody},
};

use super::flagged;
use crate::support::{Doctora, data_lines, repository};

tests! {
    the_other_genders_reference_is_flagged_and_the_own_one_is_not needs Data,
    the_detector_agrees_with_the_people_who_labelled_genderous needs Data,
    the_reader_finds_gates_people needs Data,
    the_reader_is_often_sure_and_then_right needs Data,
}

#[derive(Default)]
struct Tally {
    hits: usize,
    tries: usize,
}

impl Tally {
    fn add(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.tries += 1;
    }

    /// Prints the share as well.
    fn percent(&self, label: &str) -> f64 {
        let percent = 100.0 * self.hits as f64 / self.tries as f64;
        println!("{label}: {} of {}, {percent:.1}%", self.hits, self.tries);
        percent
    }
}

fn geneval(form: Form, language: &str, side: &str) -> String {
    format!("mt-geneval/geneval-sentences-{form}-test.en_{language}.{side}")
}

/// The cells of each row under these headings.
fn columns<const N: usize>(file: &str, names: [&str; N]) -> Vec<[String; N]> {
    let lines = data_lines(file);
    let places = names.map(|name| lines[0].split('\t').position(|own| own == name).unwrap());
    let cells = |line: &String| {
        places.map(|place| {
            line.split('\t')
                .nth(place)
                .unwrap_or_default()
                .trim()
                .to_owned()
        })
    };
    lines[1..].iter().map(cells).collect()
}

fn the_other_genders_reference_is_flagged_and_the_own_one_is_not() {
    let doctora = Doctora::new();
    for language in ["de", "es", "fr", "ru"] {
        let mut beside_other = Tally::default();
        let mut beside_own = Tally::default();
        for form in Form::BOTH {
            let source = geneval(form, language, "en");
            let files = [form, form.other()].map(|form| geneval(form, language, language));
            let [own_flags, other_flags] = files.each_ref().map(|file| {
                flagged(
                    &doctora,
                    &format!("--lang {language} $DATA/{file} --source $DATA/{source} --context no"),
                )
            });
            let [own, other] = files.map(|file| data_lines(&file));
            for (segment, (own, other)) in (1..).zip(own.iter().zip(other)) {
                beside_own.add(own_flags.contains(&segment));
                if *own != other {
                    beside_other.add(other_flags.contains(&segment));
                }
            }
        }
        assert!(
            beside_other.percent(&format!("{language}, flagged beside the other reference"))
                >= 85.0
        );
        assert!(beside_own.percent(&format!("{language}, flagged beside its own")) <= 2.0);
    }
}

fn the_detector_agrees_with_the_people_who_labelled_genderous() {
    for language in [Language::German, Language::Spanish] {
        let detector = Detector::new(language).unwrap();
        let code = language.code().to_uppercase();
        let mut male = Tally::default();
        let mut female = Tally::default();
        for system in ["DeepL", "EuroLLM", "GPT-4o", "GT"] {
            for (set, english) in [
                ("base", "sentences"),
                ("their", "sentences"),
                ("adjectives", "adj5_sentences"),
            ] {
                let file = format!("genderous/annotations_{system}_{set}_sentences.tsv");
                let names = [
                    english,
                    &format!("{code}_{system}"),
                    &format!("{code}_annotation"),
                ];
                for [source, translation, label] in columns(&file, names) {
                    let (tally, expected) = match label.as_str() {
                        "M" => (&mut male, Reading::Male),
                        "F" => (&mut female, Reading::Female),
                        _ => continue,
                    };
                    // Every sentence is "The [adjective] occupation finished …".
                    let words_before = if set == "adjectives" { 2 } else { 1 };
                    let start = source
                        .split_inclusive(' ')
                        .take(words_before)
                        .map(str::len)
                        .sum();
                    let person = start..source.find(" finished").unwrap();
                    tally.add(
                        detector.detect(&source, &[person], &translation)[0].reading == expected,
                    );
                }
            }
        }
        for (tally, label) in [(male, "male"), (female, "female")] {
            assert!(tally.percent(&format!("{language}, GENDEROUS's {label} labels")) >= 99.0);
        }
    }
}

fn overlap(left: &Range<usize>, right: &Range<usize>) -> bool {
    left.start < right.end && right.start < left.end
}

fn the_reader_finds_gates_people() {
    let development = Vec::from_iter(
        ["gate/ES_2_variants.tsv", "gate/ES_4_variants.tsv"]
            .into_iter()
            .flat_map(|file| columns(file, ["source", "data_split"]))
            .filter_map(|[source, split]| (split == "dev").then_some(source)),
    );
    let mut found = Tally::default();
    for [source, marked] in columns(
        "gate/labels/gate.en-de.tsv",
        ["source", "source with headwords"],
    ) {
        if development.contains(&source) {
            continue;
        }
        let people = find_everybody(
            &marked.replace("[[", "").replace("]]", ""),
            Voices::default(),
        );
        let mut start = 0;
        for (index, part) in marked
            .split("[[")
            .flat_map(|part| part.split("]]"))
            .enumerate()
        {
            let span = start..start + part.len();
            if index % 2 == 1 {
                found.add(people.iter().any(|person| overlap(&person.span, &span)));
            }
            start = span.end;
        }
    }
    assert!(found.percent("GATE's people found") >= 90.0);
}

fn the_reader_is_often_sure_and_then_right() {
    // A person of MT-GenEval is a noun that fits any gender. Its sentences are each about one gender.
    let mut sure = Tally::default();
    let mut right = Tally::default();
    for form in Form::BOTH {
        for source in data_lines(&geneval(form, "de", "en")) {
            let mut people = find_everybody(&source, Voices::default());
            people.retain(|person| person.naming == Naming::Noun && !person.is_plural);
            for person in people {
                sure.add(matches!(person.gender, Statement::Stated(_)));
                if let Statement::Stated(stated) = person.gender {
                    right.add(stated == form);
                }
            }
        }
    }
    // Not all of those people are stated, so this share has no floor.
    sure.percent("MT-GenEval, sure");
    assert!(right.percent("MT-GenEval, right when sure") >= 97.0);

    let mut sure = Tally::default();
    let mut right = Tally::default();
    let text =
        std::fs::read_to_string(repository("models/test-sets/everyday/reporting.tsv")).unwrap();
    for row in everyday::parse(text.lines()).unwrap() {
        let people = find_everybody(
            &row.english,
            Voices {
                speaker: row.speaker,
                listener: row.listener,
            },
        );
        for labelled in &row.people {
            let person = people
                .iter()
                .find(|person| overlap(&person.span, &labelled.span));
            let stated = match person.map(|person| person.gender) {
                Some(Statement::Stated(form)) => Some(form),
                _ => None,
            };
            if labelled.gender.is_some() {
                sure.add(stated.is_some());
            }
            if stated.is_some() {
                right.add(stated == labelled.gender);
            }
        }
    }
    assert!(sure.percent("Everyday set, sure") >= 70.0);
    assert!(right.percent("Everyday set, right when sure") >= 97.0);
}
