//! What is downloaded and when, and what the page does when the network fails.

use std::fs;

use super::{OFFER, Site, choose, enter, shipped_model, translations, translations_at_once, visit};
use crate::support::{
    browser::{Browser, WebGpu},
    host::Fault,
};

tests! {
    a_download_needs_agreement_and_can_be_cancelled_and_resumed needs Browser,
    a_stall_is_noticed_and_holds_up_no_other_language needs Browser,
    nothing_stale_is_shown_after_a_failure_and_typing_does_not_retry needs Browser,
    a_damaged_download_is_refused_and_a_good_one_is_cached needs Browser,
    a_login_page_in_place_of_code_gets_a_plain_message needs Browser,
    a_recording_that_did_not_load_is_named_and_can_be_fetched_again needs Browser and Data,
}

/// The path of the last part of a model's own decoder.
fn end_of_decoder(model: &str) -> String {
    let files = shipped_model(model).files.unwrap();
    let last = files.large().last().unwrap();
    last.0.last().unwrap().path.clone()
}

fn offered_megabytes(browser: &Browser) -> usize {
    let digits = browser
        .text(OFFER)
        .replace(|letter: char| !letter.is_ascii_digit(), "");
    digits.parse().unwrap()
}

fn a_download_needs_agreement_and_can_be_cancelled_and_resumed() {
    let (host, browser) = visit("text=My+aunt+is+a+pilot.&beam=4");
    let whole = offered_megabytes(&browser);
    assert!((39..=42).contains(&whole), "{whole}");
    assert_eq!(
        host.requests_for("models/") + host.requests_for("worker"),
        0
    );

    let last_part = end_of_decoder("en-es");
    host.fail(&last_part, Fault::Stall);
    browser.click(OFFER);
    while host.requests_for(&last_part) == 0 {
        browser.wait_for("$('#cancel')");
    }
    browser.click("#cancel");
    browser.wait_for(&format!(
        "/downloads \\d\\s/.test($('{OFFER}')?.textContent)"
    ));

    host.recover();
    let first_part = &shipped_model("en-es").files.unwrap().weights.0[0].path;
    assert!(translations(&browser)[1].starts_with("Mi tía"));
    assert_eq!(host.requests_for(first_part), 1);
    browser.reload();
    translations_at_once(&browser);

    let requests = host.requests_for("models/");
    choose(&browser, "model", "en-de");
    assert!(offered_megabytes(&browser) < 25, "the encoder is shared");
    assert_eq!(browser.count(".translation .sentence"), 0);
    assert_eq!(host.requests_for("models/"), requests);
}

fn a_stall_is_noticed_and_holds_up_no_other_language() {
    let (host, browser) = visit("");
    let last_part = end_of_decoder("en-es");
    host.fail(&last_part, Fault::Stall);
    enter(&browser, "My aunt is a pilot.");
    browser.click(OFFER);
    assert!(
        browser
            .text(".obstacle .problem")
            .contains("stopped sending")
    );

    browser.click(".retry");
    while host.requests_for(&last_part) < 2 {
        browser.wait_for("$('.card')");
    }
    choose(&browser, "model", "en-de");
    assert_eq!(translations(&browser)[1], "Meine Tante ist Pilotin.");
    choose(&browser, "model", "en-es");
    browser.wait_for("$('#cancel')");
    assert_eq!(
        browser.count(".retry"),
        0,
        "German did not wait for it to fail again"
    );
}

fn nothing_stale_is_shown_after_a_failure_and_typing_does_not_retry() {
    let (host, browser) = visit("");
    translations_at_once(&browser);
    host.fail("models/", Fault::NotFound);
    enter(&browser, "My aunt is");
    browser.click(OFFER);
    assert!(browser.text(".obstacle .problem").contains("404"));
    browser.type_into("#source", "My aunt is a pilot.");
    assert_eq!(browser.count(".translation .sentence"), 0);
    assert_eq!(host.requests_for("models/"), 1);

    host.recover();
    browser.click(".retry");
    assert!(translations(&browser)[1].starts_with("Mi tía"));
}

fn a_damaged_download_is_refused_and_a_good_one_is_cached() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let url = format!("{}#text=she+is+here", site.url);
    let weights = fs::read(site.weights()).unwrap();
    let mut flipped = weights.clone();
    flipped[weights.len() / 2] ^= 1;
    for damaged in [b"<html>Log in</html>", &weights[..9000], &flipped] {
        fs::write(site.weights(), damaged).unwrap();
        browser.open(&url);
        browser.click(OFFER);
        assert!(
            browser
                .text(".obstacle .problem")
                .contains("damaged or different file")
        );
    }
    fs::write(site.weights(), weights).unwrap();
    browser.click(".retry");
    assert_eq!(translations(&browser)[0], "sie ist hier");

    fs::remove_file(site.weights()).unwrap();
    browser.open(&url);
    assert_eq!(translations_at_once(&browser)[0], "sie ist hier");
}

fn a_login_page_in_place_of_code_gets_a_plain_message() {
    let (host, browser) = visit("text=My+aunt+is+a+pilot.");
    for file in ["cpu-worker_bg.wasm", "cpu-worker.js", "worker.js"] {
        host.recover();
        host.fail(file, Fault::LoginPage);
        browser.reload();
        browser.click(OFFER);
        assert!(
            browser.text(".obstacle .problem").contains("log in"),
            "{file}"
        );
    }
    for file in ["page_bg.wasm", "page.js"] {
        host.recover();
        host.fail(file, Fault::LoginPage);
        browser.reload();
        browser.wait_for("document.body.innerText.includes('log in')");
    }
}

fn a_recording_that_did_not_load_is_named_and_can_be_fetched_again() {
    let (host, browser) = visit("");
    let model = shipped_model("en-es");
    for (file, fault, view, shown) in [
        (
            model.board.unwrap(),
            Fault::NotFound,
            "view=tour&step=2",
            ".point",
        ),
        (model.lab, Fault::LoginPage, "view=lab", "#leans"),
        (
            "winomt/en.txt".into(),
            Fault::Stall,
            "view=explore",
            "#scoreboard",
        ),
    ] {
        host.fail(&file, fault);
        browser.open(&format!("{}#{view}", host.url));
        assert!(browser.text("#not-loaded").contains("did not load"));
        assert_eq!(browser.count(shown), 0);
        host.recover();
        browser.click("#not-loaded button");
        browser.wait_for(&format!("$('{shown}') && !$('#not-loaded')"));
    }
}
