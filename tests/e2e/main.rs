//! End-to-end tests of the real binary and the real page.
//!
//! The harness is libtest-mimic, because a test that lacks a data set, a browser or a driver must
//! show up as ignored, by name, and that is known only at run time. With `CI` set, none is ignored
//! for that reason.

/// Lists test functions, each with what it needs.
macro_rules! tests {
    ($($test:ident $(needs $($need:ident)and+)?),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$(crate::Test {
            name: concat!(module_path!(), "::", stringify!($test)),
            run: $test,
            needs: &[$($(crate::Need::$need),+)?],
        }),*];
    };
}

mod check;
mod comparisons;
mod corpus;
mod counterfactuals;
mod debias;
mod devices;
mod downloads;
mod embeddings;
mod evaluate;
mod experiment;
mod export;
mod faithful;
mod formats;
mod genders;
mod inputs;
mod languages;
mod opus;
mod outputs;
mod page;
mod parity;
mod released;
mod score;
mod second_forms;
mod serve;
mod shipped;
mod support;
mod train;
mod translate;

use std::collections::BTreeMap;

use libtest_mimic::{Arguments, Trial};

use self::support::needs::Need;

pub struct Test {
    name: &'static str,
    run: fn(),
    needs: &'static [Need],
}

const MODULES: &[&[Test]] = &[
    translate::TESTS,
    faithful::TESTS,
    genders::TESTS,
    second_forms::TESTS,
    check::files::TESTS,
    check::public_data::TESTS,
    check::reader::TESTS,
    check::reports::TESTS,
    debias::TESTS,
    counterfactuals::TESTS,
    languages::TESTS,
    train::learning::TESTS,
    train::recipes::TESTS,
    train::runs::TESTS,
    train::vocabulary::TESTS,
    devices::TESTS,
    downloads::TESTS,
    score::TESTS,
    comparisons::TESTS,
    evaluate::TESTS,
    experiment::TESTS,
    export::TESTS,
    corpus::TESTS,
    embeddings::TESTS,
    parity::TESTS,
    opus::TESTS,
    formats::TESTS,
    released::TESTS,
    inputs::TESTS,
    outputs::TESTS,
    shipped::TESTS,
    serve::TESTS,
    page::building::TESTS,
    page::check::TESTS,
    page::compare::TESTS,
    page::devices::TESTS,
    page::downloads::TESTS,
    page::explore::TESTS,
    page::layout::TESTS,
    page::story::TESTS,
    page::workshop::TESTS,
];

/// Tests of targets that Doctora misses today, as the manual says. `--ignored` runs them.
const MISSED_TARGETS: &[&str] = &[
    "second_forms::chosen_genders_are_obeyed_in_the_everyday_set",
    "shipped::the_first_spanish_sentence_needs_under_40_megabytes",
];

fn main() {
    let may_skip = std::env::var_os("CI").is_none();
    let mut skipped = BTreeMap::<Need, usize>::new();
    let mut trials = Vec::new();
    for test in MODULES.iter().copied().flatten() {
        let lacking = test.needs.iter().find(|need| may_skip && !need.is_met());
        if let Some(&need) = lacking {
            *skipped.entry(need).or_default() += 1;
        }
        let name = test.name.trim_start_matches("e2e::");
        let trial = Trial::test(name, || {
            (test.run)();
            Ok(())
        });
        trials.push(trial.with_ignored_flag(lacking.is_some() || MISSED_TARGETS.contains(&name)));
    }

    let conclusion = libtest_mimic::run(&Arguments::from_args(), trials);
    for (need, count) in skipped.into_iter().filter(|_| conclusion.num_ignored > 0) {
        println!("Skipped {count} tests that need {}.", need.remedy());
    }
    for name in MISSED_TARGETS.iter().filter(|_| conclusion.num_ignored > 0) {
        println!("Skipped {name}, whose target is not met yet; `--ignored` runs it.");
    }
    conclusion.exit();
}
