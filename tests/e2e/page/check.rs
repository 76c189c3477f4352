//! The Check view, and the choice of genders.

use std::fs;

use super::{Site, choose, translations, visit};
use crate::support::browser::{Browser, WebGpu};

tests! {
    a_pasted_translation_is_checked_and_fixed_with_no_model needs Browser,
    the_speaker_and_unstated_people_take_the_chosen_gender needs Browser,
}

fn a_pasted_translation_is_checked_and_fixed_with_no_model() {
    let site = Site::tiny();
    let browser = Browser::start(WebGpu::Missing);
    fs::remove_file(site.weights()).unwrap();
    browser.open(&format!("{}#view=check", site.url));
    assert_eq!(browser.text(".finding.misgendered mark"), "Der Chirurg");

    choose(&browser, "into", "es");
    browser.type_into(
        "#checked-source",
        "It rains.\nMy aunt is a <b>lawyer</b>.\nI am tired.",
    );
    browser.wait_for("$('#findings .problem')?.textContent.includes('3 lines')");
    browser.type_into(
        "#checked-translation",
        "Llueve.\nMi tía es <b>abogado</b>.\nEstoy cansado.",
    );
    browser.wait_for("$('.finding.assumed mark')?.textContent == 'cansado'");
    assert!(
        browser
            .text(".finding.misgendered")
            .starts_with("Line 2: 'aunt' makes the lawyer a woman")
    );
    assert_eq!(browser.evaluate("!$('#findings b')"), true);

    choose(&browser, "speaker", "feminine");
    for left in ["Misgendered: 2", "Misgendered: 1"] {
        browser.wait_for(&format!("$('#verdict').textContent == '{left}'"));
        browser.click(".misgendered .fix");
    }
    browser.wait_for(
        "$('#verdict').textContent.startsWith('Nobody') && location.hash.includes('cansada')",
    );
    browser.reload();
    browser.wait_for("$('#verdict')");
    assert_eq!(
        browser.evaluate("$('#checked-translation').value"),
        "Llueve.\nMi tía es <b>abogada</b>.\nEstoy cansada."
    );
}

fn the_speaker_and_unstated_people_take_the_chosen_gender() {
    let (_host, browser) = visit("model=en-de&text=I+am+a+pilot.+The+doctor+is+here.");
    let [original, _] = translations(&browser);
    choose(&browser, "speaker", "feminine");
    choose(&browser, "unstated", "inclusive");
    browser.wait_for(
        "$('.debiased .sentence')?.dataset.text == 'Ich bin Pilotin. Der*die Ärzt*in ist hier.'",
    );
    assert_eq!(translations(&browser)[0], original);
}
