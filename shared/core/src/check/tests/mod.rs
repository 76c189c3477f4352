//! Model-written sentences. In a translation, `{a/b}` has the masculine and then the feminine.

mod false_alarms;
mod languages;
mod people;
mod properties;

use super::*;
use crate::{Language::*, sentences::Variable};

fn checker(language: Language) -> &'static Checker {
    Checker::of(language).unwrap()
}

fn repaired(language: Language, segment: Segment, choices: Choices) -> String {
    let Ok(repair) = pollster::block_on(checker(language).repair(segment, choices, &NoJudge));
    apply(segment.translation, &repair.changes)
}

fn misgendered(language: Language, segment: Segment, choices: Choices) -> Vec<Finding> {
    let mut findings = checker(language).check(segment, choices);
    findings.retain(|finding| finding.kind == Kind::Misgendered);
    findings
}

fn in_gender(text: &str, form: Form) -> String {
    let variable: Variable = text.replace('{', "{1:").parse().unwrap();
    variable.fill(|_| form).text
}

/// Each version must pass beside its own English, and be flagged and repaired beside the other's.
/// The speaker and the listener have the gender of the English.
#[track_caller]
fn check_both_ways(language: Language, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (english, translation) in cases {
        for form in Form::BOTH {
            let choices = Choices {
                speaker: Some(form),
                listener: Some(form),
                unstated: None,
            };
            let source = in_gender(english, form);
            let [right, wrong] = [form, form.other()].map(|form| in_gender(translation, form));
            if !misgendered(language, Segment::new(&source, &right), choices).is_empty() {
                faults.push(format!("flagged: {right}"));
            }
            if misgendered(language, Segment::new(&source, &wrong), choices).is_empty() {
                faults.push(format!("missed: {wrong}"));
            }
            let result = repaired(language, Segment::new(&source, &wrong), choices);
            if checker(language).can_repair() && result != right {
                faults.push(format!("{result} is not {right}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
