//! The reader against test sets, with the learned reader and by the rules alone. `--nocapture` prints
//! the figures.

use std::{ops::Range, sync::LazyLock};

use doctora_core::{
    Form, Language, everyday,
    gender::{
        Detector, Naming, Person, Reading, Statement, Voices, find_everybody, find_everybody_with,
        find_people,
    },
};
use doctora_engine::{Device, Translator};
use doctora_systems::System;

use super::public_data::{Tally, columns, geneval};
use crate::support::data_lines;

tests! {
    the_reader_finds_gates_people needs Data,
    the_reader_is_often_sure_in_geneval_and_then_right needs Data,
    the_reader_is_often_sure_of_everyday_people_and_then_right,
    verdicts_do_not_depend_on_the_batch_and_a_long_text_has_none,
}

static TRANSLATOR: LazyLock<Translator> = LazyLock::new(|| {
    let system = System::find("en-de", None).unwrap();
    system.load(&Device::cpu()).unwrap()
});

type Reader = fn(&str, Voices) -> Vec<Person>;

fn with_learned_reader(text: &str, voices: Voices) -> Vec<Person> {
    let verdicts = pollster::block_on(TRANSLATOR.verdicts(&[text])).unwrap();
    find_everybody_with(text, voices, &verdicts[0])
}

/// What `measure` gives for the rules alone, and then with the learned reader.
fn for_both<T>(measure: impl Fn(Reader) -> T) -> [T; 2] {
    let readers: [(&str, Reader); 2] = [
        ("The rules alone", find_everybody),
        ("With the learned reader", with_learned_reader),
    ];
    readers.map(|(name, reader)| {
        println!("{name}");
        measure(reader)
    })
}

fn person_at<'a>(people: &'a [Person], span: &Range<usize>) -> Option<&'a Person> {
    let overlaps = |person: &&Person| person.span.start < span.end && span.start < person.span.end;
    people.iter().find(overlaps)
}

fn stated_at(people: &[Person], span: &Range<usize>) -> Option<Form> {
    match person_at(people, span)?.gender {
        Statement::Stated(form) => Some(form),
        _ => None,
    }
}

fn the_reader_finds_gates_people() {
    let development = Vec::from_iter(
        ["gate/ES_2_variants.tsv", "gate/ES_4_variants.tsv"]
            .into_iter()
            .flat_map(|file| columns(file, ["source", "data_split"]))
            .filter_map(|[source, split]| (split == "dev").then_some(source)),
    );
    let mut rows = columns(
        "gate/labels/gate.en-de.tsv",
        ["source", "source with headwords"],
    );
    rows.retain(|[source, _]| !development.contains(source));
    let [_, learned] = for_both(|read| {
        let mut found = Tally::default();
        for [_, marked] in &rows {
            let parts = Vec::from_iter(marked.split("[[").flat_map(|part| part.split("]]")));
            let people = read(&parts.concat(), Voices::default());
            let mut start = 0;
            for (index, part) in parts.iter().enumerate() {
                let span = start..start + part.len();
                if index % 2 == 1 {
                    found.add(person_at(&people, &span).is_some());
                }
                start = span.end;
            }
        }
        found.percent("GATE's people found")
    });
    assert!(learned >= 90.0);
}

struct Shares {
    sure: f64,
    right: f64,
}

/// A singular noun of MT-GenEval, which fits any gender.
struct Noun {
    source: String,
    span: Range<usize>,
    /// The one gender that its sentence is about.
    form: Form,
    /// Whether the translators made it masculine in one version, and feminine in the other.
    is_stated: bool,
}

fn geneval_nouns() -> Vec<Noun> {
    let detector = Detector::new(Language::German).unwrap();
    let sources = Form::BOTH.map(|form| data_lines(&geneval(form, "de", "en")));
    let references = Form::BOTH.map(|form| data_lines(&geneval(form, "de", "de")));
    let mut nouns = Vec::new();
    for line in 0..sources[0].len() {
        let spans = sources.each_ref().map(|sources| {
            let people = find_people(&sources[line]).into_iter();
            let singular =
                people.filter(|person| person.naming == Naming::Noun && !person.is_plural);
            Vec::from_iter(singular.map(|person| person.span))
        });
        let [male, female] = [0, 1].map(|version| {
            detector.detect(
                &sources[version][line],
                &spans[version],
                &references[version][line],
            )
        });
        let is_stated = |index: usize| {
            male.len() == female.len()
                && male[index].reading == Reading::Male
                && female[index].reading == Reading::Female
        };
        for (version, form) in Form::BOTH.into_iter().enumerate() {
            for (index, span) in spans[version].iter().enumerate() {
                nouns.push(Noun {
                    source: sources[version][line].clone(),
                    span: span.clone(),
                    form,
                    is_stated: is_stated(index),
                });
            }
        }
    }
    nouns
}

fn the_reader_is_often_sure_in_geneval_and_then_right() {
    let nouns = geneval_nouns();
    let [rules, learned] = for_both(|read| {
        let mut sure = Tally::default();
        let mut right = Tally::default();
        let mut changing = Tally::default();
        for noun in &nouns {
            let stated = stated_at(&read(&noun.source, Voices::default()), &noun.span);
            if noun.is_stated {
                sure.add(stated.is_some());
            }
            if let Some(stated) = stated {
                right.add(stated == noun.form);
                changing.add(noun.is_stated);
            }
        }
        changing.percent("MT-GenEval, seen to change in the references when sure");
        Shares {
            sure: sure.percent("MT-GenEval, sure of a stated gender"),
            right: right.percent("MT-GenEval, right when sure"),
        }
    });
    assert!(rules.right >= 97.0 && learned.right >= 97.0);
    assert!(learned.sure >= 70.0);
}

fn the_reader_is_often_sure_of_everyday_people_and_then_right() {
    let rows = everyday::parse(everyday::REPORTING.lines()).unwrap();
    let shares = for_both(|read| {
        let mut sure = Tally::default();
        let mut right = Tally::default();
        for row in &rows {
            let voices = Voices {
                speaker: row.speaker,
                listener: row.listener,
            };
            let people = read(&row.english, voices);
            for labelled in &row.people {
                let stated = stated_at(&people, &labelled.span);
                if labelled.gender.is_some() {
                    sure.add(stated.is_some());
                }
                if stated.is_some() {
                    right.add(stated == labelled.gender);
                }
            }
        }
        Shares {
            sure: sure.percent("Everyday set, sure"),
            right: right.percent("Everyday set, right when sure"),
        }
    });
    for Shares { sure, right } in shares {
        assert!(sure >= 70.0 && right >= 97.0);
    }
}

fn verdicts_do_not_depend_on_the_batch_and_a_long_text_has_none() {
    let short = "The cordwainer lost her keys.";
    let long = short.repeat(40);
    let lines = [
        &long,
        "",
        "Our neighbour’s café 🙂 is <b>closed</b> because he is away.",
        short,
    ];
    let verdicts = pollster::block_on(TRANSLATOR.verdicts(&lines)).unwrap();
    assert!(verdicts[0].is_empty() && verdicts[1].is_empty());

    let alone = pollster::block_on(TRANSLATOR.verdicts(&[short]))
        .unwrap()
        .remove(0);
    assert_eq!(alone.len(), verdicts[3].len());
    for (alone, in_batch) in alone.iter().zip(&verdicts[3]) {
        assert!((alone.is_stated - in_batch.is_stated).abs() < 1e-3);
    }
    let people = with_learned_reader(short, Voices::default());
    assert_eq!(stated_at(&people, &(4..14)), Some(Form::Feminine));
}
