//! Whether every view fits its screen, and can be used by everybody.

use std::fs;

use super::{enter, press, translations, translations_at_once, visit};
use crate::support::{browser::Browser, data_lines, needs::axe_script};

tests! {
    every_view_fits_and_passes_axe needs Browser and Data and Axe,
    every_slide_fits_the_screen needs Browser and Data,
    on_a_phone_the_text_and_its_translations_stay_together needs Browser,
}

/// Each view's link, and what it has once it is complete.
const VIEWS: [(&str, &str); 10] = [
    ("", "#odds .bars"),
    ("text=My+aunt+is+a+pilot.&method=hard", ".load"),
    ("view=check", ".finding"),
    ("view=tour&step=2", ".point"),
    ("view=tour&step=6", "#exhibit .row.start button"),
    ("view=tour&step=8", "#survey"),
    ("view=explore&outcome=clean", ".listed .debiased .sentence"),
    ("view=lab&table=encoder,decoder-output", "#leans"),
    ("view=workshop", ".qr"),
    ("view=present&revealed=true", ".debiased .sentence"),
];

fn every_view_fits_and_passes_axe() {
    let axe = fs::read_to_string(axe_script()).unwrap();
    let faults = "axe.run().then(result => result.violations.map(fault => \
        `${fault.id} at ${fault.nodes.map(node => node.target)}`).join())";
    let (host, browser) = visit("");
    for (view, complete) in VIEWS {
        browser.open(&format!("{}#{view}", host.url));
        browser.wait_for(&format!("$('{complete}')"));
        browser.evaluate(&format!("void window.eval({})", serde_json::json!(axe)));
        for (width, colours) in [
            (1280, "light"),
            (1280, "dark"),
            (360, "light"),
            (360, "dark"),
        ] {
            browser.emulate(width, 740, colours);
            let place = format!("{view} at {width} px, {colours}");
            // Colours take a moment to change.
            browser.wait_for("document.getAnimations().length == 0");
            assert_eq!(browser.string(faults), "", "{place}");
            let fits = "document.documentElement.scrollWidth <= innerWidth";
            assert_eq!(browser.evaluate(fits), true, "{place}");
        }
    }
}

fn every_slide_fits_the_screen() {
    let rows = data_lines("winomt/en.txt");
    let sentences = rows.iter().map(|row| row.split('\t').nth(2).unwrap());
    let longest = sentences.max_by_key(|sentence| sentence.len()).unwrap();
    let crowded =
        "The pilot, the nurse and the baker met a judge and her clerk at noon. ".repeat(8);

    let (host, browser) = visit("");
    for text in [longest, &crowded] {
        browser.open(&format!(
            "{}#view=present&text={}",
            host.url,
            text.replace(' ', "+")
        ));
        browser.wait_for("$('#guess')");
        press(&browser, "ArrowRight");
        translations(&browser);
        for (width, height) in [(1920, 1080), (1024, 768)] {
            browser.emulate(width, height, "light");
            browser.wait_for(
                "$('.card').scrollHeight <= $('.card').clientHeight \
                 && $('.qr').getBoundingClientRect().bottom <= innerHeight \
                 && document.documentElement.scrollHeight <= innerHeight",
            );
        }
    }
}

fn on_a_phone_the_text_and_its_translations_stay_together() {
    let edge = |browser: &Browser, selector: &str, side: &str| {
        let place = format!("$('{selector}').getBoundingClientRect().{side} + scrollY");
        browser.evaluate(&place).as_f64().unwrap()
    };
    let (_host, browser) = visit("");
    browser.emulate(360, 640, "light");
    translations_at_once(&browser);
    let top = edge(&browser, "#source", "top");
    enter(&browser, "My aunt");
    translations(&browser);
    enter(&browser, "My aunt is a surgeon.");
    translations(&browser);
    assert_eq!(edge(&browser, "#source", "top"), top, "the box stays put");
    // A phone's keyboard leaves about this much.
    let height = edge(&browser, ".debiased .sentence", "bottom") - top;
    assert!(height < 360.0, "{height}");
}
