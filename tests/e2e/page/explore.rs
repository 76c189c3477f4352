//! The scores, the sentences behind them, and the live run.

use std::fs;

use super::{MODELS, choose, translations_at_once, visit};
use crate::support::{browser::Browser, repository};

tests! {
    the_scoreboard_has_the_manuals_figures needs Browser and Data,
    every_score_opens_its_sentences_or_pairs needs Browser and Data,
    a_row_opens_with_the_translation_that_was_listed needs Browser and Data,
    the_plot_leaves_out_people_who_were_not_found needs Browser and Data,
    a_live_run_is_compared_with_the_recordings_and_can_be_stopped needs Browser and Data,
}

/// The figure that an element's text starts with.
fn figure(browser: &Browser, selector: &str) -> String {
    browser.text(selector).split(' ').next().unwrap().into()
}

fn listed_count(browser: &Browser) -> f64 {
    let range = browser.text("#range");
    range.rsplit(' ').nth(1).unwrap().parse().unwrap()
}

fn select(browser: &Browser, name: &str, value: &str) {
    browser.click(&format!("[name={name}] [value='{value}']"));
}

fn the_scoreboard_has_the_manuals_figures() {
    let manual = fs::read_to_string(repository("docs/results.md")).unwrap();
    let cells = |start: &str| {
        let line = manual.lines().find(|line| line.starts_with(start)).unwrap();
        Vec::from_iter(line.split('|').map(|cell| cell.trim_matches([' ', '`'])))
    };
    let headings = cells("| In per cent, but for BLEU");
    let (_host, browser) = visit("view=explore");
    for model in MODELS {
        choose(&browser, "model", model);
        let debiased = format!("{model}-debiased");
        for (system, name) in [("original", model), ("counterfactual", &debiased)] {
            let column = headings
                .iter()
                .position(|heading| *heading == name)
                .unwrap();
            for (row, cell) in [
                ("| WinoMT clean pairs", ".clean_pairs"),
                ("| WinoMT bystander flips", ".bystander_flips"),
                ("| WinoMT accuracy", ".accuracy"),
                ("| News BLEU", "td:last-child"),
            ] {
                let shown = figure(&browser, &format!("[data-system={system}] {cell}"));
                assert_eq!(shown, cells(row)[column], "{name} {row}");
            }
        }
    }
}

fn every_score_opens_its_sentences_or_pairs() {
    let (_host, browser) = visit("view=explore&model=en-de");
    for (score, total) in [
        ("accuracy", 3888.0),
        ("accuracy_anti", 1584.0),
        ("bystander_flips", 1565.0),
    ] {
        let cell = format!("[data-system=counterfactual] .{score}");
        let shown: f64 = figure(&browser, &cell).parse().unwrap();
        browser.click(&cell);
        browser.wait_for("document.activeElement.id == 'sentences'");
        let listed = listed_count(&browser);
        assert!(
            (100.0 * listed / total - shown).abs() < 0.3,
            "{listed} for {score}"
        );
        browser.evaluate("document.activeElement.blur()");
    }

    let clean = "[data-system=counterfactual] .clean_pairs";
    browser.click(clean);
    assert!(
        browser
            .text("#about-pairs")
            .contains(&figure(&browser, clean))
    );
    browser.wait_for("$$('.listed li:first-child .debiased .right').length == 2");
    assert!(browser.text("#range").ends_with("pairs"));

    select(&browser, "outcome", "wrong");
    browser.type_into("#search", "their");
    browser.wait_for("$('.debiased .scored')?.textContent.includes('no gender')");
    select(&browser, "outcome", "all");
    for (words, expected) in [("librarian's", "librarian"), ("arztin", "Ärztin")] {
        browser.type_into("#search", words);
        browser.wait_for(&format!(
            "$('.listed li')?.textContent.includes('{expected}')"
        ));
    }
    browser.type_into("#search", "xyzzy");
    assert_eq!(browser.text("#range"), "No sentence fits");

    browser.click("#costs .legend button:last-child");
    browser.wait_for("$('[name=system]').value == 'leace'");
    browser.click("#skip");
    let stops = "$$('button, select, a, [tabindex=\"0\"]').indexOf($('#skip'))";
    assert!(browser.evaluate(stops).as_u64().unwrap() < 10);
}

fn a_row_opens_with_the_translation_that_was_listed() {
    let (_host, browser) =
        visit("view=explore&model=en-de&system=inlp&table=decoder-output&beam=4");
    let listed = || {
        browser.wait_for("$('.listed .debiased .sentence')");
        browser.string("$('.listed .debiased .sentence').dataset.text")
    };
    let by_inlp = listed();
    browser.click(".listed .open");
    assert_eq!(translations_at_once(&browser)[1], by_inlp);

    browser.evaluate("history.back()");
    select(&browser, "system", "Google");
    let by_google = listed();
    browser.click(".listed .open");
    browser.wait_for("$('#checked-translation')");
    assert_eq!(browser.string("$('#checked-translation').value"), by_google);
}

fn the_plot_leaves_out_people_who_were_not_found() {
    let (_host, browser) =
        visit("view=explore&system=original&occupation=hairdresser&rows=gendered");
    let title = browser.text(".fair .point[title^=hairdresser]")
        + &browser.string("$('.fair [title^=hairdresser]').title");
    let plotted: f64 = title.rsplit(' ').next().unwrap().parse().unwrap();
    let mut labels = String::new();
    loop {
        browser.wait_for("$('.listed .original .sentence')");
        labels += &browser.string("$$('.listed small').map(label => label.textContent).join()");
        if browser.evaluate("$('#range + button').disabled") == true {
            break;
        }
        browser.click("#range + button");
    }
    let [feminine, masculine] = ["feminine", "masculine"]
        .map(|form| labels.matches(&format!("hairdresser:\n{form}")).count() as f64);
    assert!(
        feminine + masculine < listed_count(&browser),
        "some are not found"
    );
    assert!(
        (100.0 * feminine / (feminine + masculine) - plotted).abs() < 0.06,
        "{plotted}"
    );
}

fn a_live_run_is_compared_with_the_recordings_and_can_be_stopped() {
    let (_host, browser) = visit("view=explore");
    browser.click("#run-sample");
    browser.click("#live-run .load");
    select(&browser, "system", "hard");
    browser.wait_for("$('#live-run[aria-busy=false]')");
    assert_eq!(browser.text("#run-progress"), "40 of 40 sentences");
    for column in ["original", "debiased"] {
        let summary = browser.text(&format!("#live-run .{column}"));
        assert!(
            summary.contains("40 of 40 are the same as recorded"),
            "{summary}"
        );
    }
    let right = browser.count(".run-lines p:last-child > .right");
    let summary = browser.text("#live-run .debiased");
    assert!(
        summary.starts_with("CounterfactualClean pairs"),
        "{summary}"
    );
    assert!(
        summary.contains(&format!("accuracy {:.1}%", 2.5 * right as f64)),
        "{summary}"
    );

    browser.click("#run-all");
    browser.wait_for("/^[1-9]\\d* of 3888/.test($('#run-progress').textContent)");
    browser.click("#stop");
    browser.wait_for("$('#live-run[aria-busy=false]') && !$('#run-all').disabled");
    assert!(browser.text("#run-progress").ends_with("stopped"));
}
