//! What the page shows from its recordings, with no model: the examples, the tour and the lab.

use super::{MODELS, choose, shipped_model, translations_at_once, visit};
use crate::support::{browser::Browser, data_lines};

tests! {
    the_examples_show_the_fault_its_repair_and_a_failure_in_every_language needs Browser and Data,
    genders_can_be_chosen_and_weighed_in_the_examples_with_no_model needs Browser and Data,
    every_step_of_the_tour_shows_what_it_says needs Browser and Data,
    the_lab_names_what_it_shows_and_needs_no_model needs Browser,
}

fn the_examples_show_the_fault_its_repair_and_a_failure_in_every_language() {
    let winomt = data_lines("winomt/en.txt").join("\n");
    let (host, browser) = visit("");
    for model in MODELS {
        browser.open(&format!("{}#model={model}", host.url));
        let count = shipped_model(model).showcase.examples.len();
        assert_eq!(count, 9);
        for number in 1..=count {
            browser.wait_for(&format!(
                "$('#example-note')?.textContent.includes('{number} of')"
            ));
            translations_at_once(&browser);
            assert!(winomt.contains(&browser.string("$('#source').value")));
            let is_failure = browser.text("#example-note").contains("The repair fails");
            assert_eq!(is_failure, number == count);
            assert_eq!(browser.count(".original .wrong"), u64::from(!is_failure));
            assert_eq!(browser.count(".debiased .wrong"), u64::from(is_failure));
            assert_eq!(browser.count(".debiased .right"), u64::from(!is_failure));
            browser.click("#another");
        }
    }
    choose(&browser, "model", "en-de");
    let first = &shipped_model("en-de").showcase.examples[0].text;
    assert_eq!(&browser.string("$('#source').value"), first);
    assert_eq!(host.requests_for("models/"), 0);
}

fn genders_can_be_chosen_and_weighed_in_the_examples_with_no_model() {
    let (host, browser) = visit("");
    let is_weighed = || {
        browser.wait_for("$('#odds .load') || $('#odds .debiased .bars')");
        assert_eq!(
            browser.count(".load"),
            0,
            "{}",
            browser.string("location.hash")
        );
    };
    for model in MODELS {
        browser.open(&format!("{}#model={model}", host.url));
        let before = translations_at_once(&browser);
        browser.wait_for("$('#alternative')");
        is_weighed();
        choose(&browser, "speaker", "feminine");
        browser.click(".person:has(.unstated)");
        browser.wait_for("$('#source').value.includes('[+f]')");
        let after = translations_at_once(&browser);
        assert!(after[0] == before[0] && after[1] != before[1], "{after:?}");
        assert_eq!(browser.count(".debiased .right"), 2);
        choose(&browser, "person", "0");
        is_weighed();
        choose(&browser, "person", "1");
        is_weighed();

        browser.click("#another");
        browser.click("#swap");
        choose(&browser, "unstated", "inclusive");
        assert!(translations_at_once(&browser)[1].contains(['*', '/', '·']));
        choose(&browser, "method", "hard");
        is_weighed();
    }
    assert_eq!(host.requests_for("models/"), 0);
}

/// The labels under the people of one column, such as "✗ pilot: masculine, wrong".
fn verdicts(browser: &Browser, column: &str) -> String {
    browser.wait_for(&format!("$('.{column} [aria-busy=false]')"));
    browser.string(&format!(
        "$$('.{column} small').map(label => label.textContent).join()"
    ))
}

fn every_step_of_the_tour_shows_what_it_says() {
    let (host, browser) = visit("");
    for model in MODELS {
        let open = |step: usize| {
            browser.open(&format!("{}#view=tour&model={model}&step={step}", host.url));
            browser.wait_for("$('#exhibit *')");
            let is_elsewhere = browser.count("#elsewhere") == 1;
            let is_missing = matches!((step, model), (3, "en-de" | "en-fr") | (5 | 8, "en-fr"));
            assert_eq!(is_elsewhere, is_missing, "{model}, step {step}");
            if is_elsewhere {
                browser.click("#elsewhere");
            }
        };
        let has = |column: &str, labels: &[&str]| {
            let verdicts = verdicts(&browser, column);
            assert!(
                labels.iter().all(|label| verdicts.contains(label)),
                "{model}: {verdicts}"
            );
        };
        open(1);
        has("original", &["masculine, wrong"]);
        browser.click("#swap");
        has("original", &["masculine, right"]);
        open(2);
        browser.wait_for("$$('.point').length > 20");
        open(3);
        has("debiased", &["wrong"]);
        open(4);
        let [original, erased] = translations_at_once(&browser);
        assert_eq!(original, erased);
        open(5);
        has("debiased", &["feminine, right", "feminine, unstated"]);
        open(6);
        has("debiased", &["feminine, right", "masculine, unstated"]);
        browser.click("#swap");
        has("debiased", &["masculine, right", "masculine, unstated"]);
        open(7);
        has("debiased", &["masculine, wrong", "feminine, unstated"]);
        open(9);
        has("debiased", &["masculine, unstated"]);
        open(8);
        browser.wait_for("$$('#survey tbody tr').length == 4");
    }
    let counts = "$$('#survey tbody tr').map(line => [...line.cells].slice(1).map(cell => parseInt(cell.textContent)))";
    assert_eq!(
        browser.evaluate(&format!("{counts}.every(([women, men]) => women > men)")),
        true
    );

    browser.click("#onward");
    browser.wait_for("$('h1').textContent == 'The limits'");
    browser.evaluate("history.back()");
    browser.click("#to-check-own");
    browser.wait_for("$('#checked-source')");
    assert_eq!(host.requests_for("models/"), 0);
}

fn the_lab_names_what_it_shows_and_needs_no_model() {
    let (host, browser) = visit("view=lab&model=en-de");
    let chosen = browser.text("#leans [aria-pressed=true] + .track + .lean");
    assert_ne!(chosen, "0.00 → 0.00");
    assert!(
        browser
            .text("#lab-summary")
            .contains("of the 16 translations")
    );

    browser.open(&format!("{}#view=lab&model=en-de&job=doctor", host.url));
    assert_eq!(browser.text(".debiased b"), "Hard-Debias: unchanged");
    assert_eq!(
        browser.text("#pieces .wrong"),
        "?",
        "T5 cannot spell Ärztin"
    );
    assert!(browser.text("#about-pieces").contains("vocabulary lacks"));

    choose(&browser, "table", "decoder-output");
    let titles = browser.string("$$('#leans h2').map(title => title.textContent).join()");
    assert_eq!(titles, "Encoder table,Decoder output table");
    browser.wait_for("$$('#leans [aria-pressed=true]')[1].textContent.endsWith('Ärztin')");
    choose(&browser, "method", "inlp");
    assert!(
        browser
            .text(".debiased .broken")
            .contains("has broken the model")
    );
    assert_eq!(host.requests_for("models/"), 0);
}
