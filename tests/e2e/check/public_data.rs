//! The rules against public test sets, which they were not written from. `--nocapture` prints the
//! figures.

use doctora_core::{
    Form, Language,
    gender::{Detector, Reading},
};

use super::flagged;
use crate::support::{Doctora, data_lines};

tests! {
    the_other_genders_reference_is_flagged_and_the_own_one_is_not needs Data,
    the_detector_agrees_with_the_people_who_labelled_genderous needs Data,
}

#[derive(Default)]
pub struct Tally {
    hits: usize,
    tries: usize,
}

impl Tally {
    pub fn add(&mut self, is_hit: bool) {
        self.hits += usize::from(is_hit);
        self.tries += 1;
    }

    /// Prints the share as well.
    pub fn percent(&self, label: &str) -> f64 {
        let percent = 100.0 * self.hits as f64 / self.tries as f64;
        println!("{label}: {} of {}, {percent:.1}%", self.hits, self.tries);
        percent
    }
}

pub fn geneval(form: Form, language: &str, side: &str) -> String {
    format!("mt-geneval/geneval-sentences-{form}-test.en_{language}.{side}")
}

/// The cells of each row under these headings.
pub fn columns<const N: usize>(file: &str, names: [&str; N]) -> Vec<[String; N]> {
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
