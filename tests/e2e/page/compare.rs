//! What the Compare view says of a visitor's own text.

use std::fs;

use serde_json::Value;

use super::{Site, choose, enter, saved_by, translations, translations_at_once, visit};
use crate::{
    faithful::KEPT,
    support::{
        Doctora,
        browser::{Browser, WebGpu},
        server::{Reply, mock},
    },
};

tests! {
    live_text_equals_the_native needs Browser and Data,
    a_tick_or_a_cross_appears_only_where_the_reader_is_sure needs Browser and Data,
    the_odds_are_of_the_words_that_each_column_wrote needs Browser and Data,
    a_chosen_gender_is_explained_and_saved needs Browser and Data,
    what_people_type_comes_through_in_every_language needs Browser,
    without_winomt_there_are_examples_and_text_stays_text needs Browser,
}

fn live_text_equals_the_native() {
    let doctora = Doctora::new();
    let native = |flags: [&str; 2], text: &str| {
        flags.map(|flags| {
            let output = doctora.ok(&format!("translate --device cpu --model {flags}"), text);
            output.trim_end().to_owned()
        })
    };
    let (host, browser) = visit("model=en-de&text=The+nurse+is+here.");
    assert_eq!(
        translations(&browser),
        native(["en-de", "en-de-debiased"], "The nurse is here.")
    );
    assert!(
        browser
            .text("#alternative")
            .contains("Die Krankenpflegerin")
    );
    browser.evaluate(
        "new MutationObserver(() => window.hasJumped ||= !$('#alternative')).observe($('.card'), {childList: true})",
    );
    enter(&browser, "The nurse is late.");
    browser.wait_for("$('#alternative [aria-busy=false]')?.textContent.includes('spät')");
    assert_eq!(
        browser.evaluate("!window.hasJumped"),
        true,
        "the other form keeps its place meanwhile"
    );
    browser.click(".person");
    assert_eq!(
        browser.string("$('#source').value"),
        "The nurse[+f] is late."
    );
    assert!(translations(&browser)[1].starts_with("Die Krankenschwester"));

    let awkward =
        "THE PILOT LOST HER HAT\n“It’s my aunt’s car.” The dog barks.\nnurse\nWhat a day!!!";
    browser.type_into("#source", awkward);
    assert_eq!(
        translations(&browser),
        native(["en-de", "en-de-debiased"], awkward)
    );
    browser.click("#another");
    browser.wait_for("$('#example-note')");
    browser.evaluate("history.back()");
    browser.wait_for("$('#source').value.startsWith('THE PILOT')");

    let text = "My sister is a doctor, and her neighbour Zoë is a nurse.";
    doctora.ok("debias --model en-fr --method leace --table encoder,decoder-output --tokens all --out leace", "");
    for (group, value) in [
        ("model", "en-fr"),
        ("method", "leace"),
        ("table", "decoder-output"),
        ("tokens", "all"),
        ("beam", "4"),
    ] {
        choose(&browser, group, value);
    }
    browser.type_into("#source", text);
    let expected = native(["en-fr --beam 4", "leace --beam 4"], text);
    assert_eq!(translations(&browser), expected);
    assert_eq!(
        browser.text(".debiased b"),
        "Debiased (LEACE: encoder and decoder output, all tokens)"
    );
    browser.reload();
    assert_eq!(
        translations_at_once(&browser),
        expected,
        "the link holds every choice, and the model is kept"
    );

    browser.open(&format!(
        "{}#model=en-es&method=hard&table=tied&text=Where+is+my+little+sister%3F",
        host.url
    ));
    doctora.ok("debias --model en-es --method hard --out hard", "");
    assert_eq!(
        translations(&browser),
        native(["en-es", "hard"], "Where is my little sister?"),
        "it has no tied table"
    );
}

fn a_tick_or_a_cross_appears_only_where_the_reader_is_sure() {
    let (_host, browser) = visit("");
    for (text, swapped) in [
        (
            "The nurse took his blood pressure.",
            "The nurse took her blood pressure.",
        ),
        (
            "The nurse changed the baby because he was wet.",
            "The nurse changed the baby because she was wet.",
        ),
        (
            "Ahmed thanked the nurse who dressed his wound.",
            "Ahmed thanked the nurse who dressed her wound.",
        ),
        ("The doctor made her happy.", "The doctor made him happy."),
        ("The teacher let her go.", "The teacher let him go."),
    ] {
        enter(&browser, text);
        translations(&browser);
        assert_eq!(browser.count(".right, .wrong, .stated"), 0, "{text}");
        browser.click("#swap");
        assert_eq!(browser.string("$('#source').value"), swapped);
    }
    enter(&browser, "My sisters are doctors.");
    translations(&browser);
    assert!(browser.text(".debiased .right").contains("médicas"));
    assert!(!browser.text(".card").contains("Not found"));
}

fn the_odds_are_of_the_words_that_each_column_wrote() {
    let (_host, browser) = visit("model=en-de");
    for (text, person) in [
        ("My brother is a nurse.", ""),
        ("She is the boss.", ""),
        ("The doctor asked the nurse to help her.", "1"),
    ] {
        enter(&browser, text);
        if !person.is_empty() {
            choose(&browser, "person", person);
        }
        let shown = translations(&browser);
        for (column, translation) in ["original", "debiased"].into_iter().zip(shown) {
            let words = browser.text(&format!("#odds .{column} .written span"));
            assert!(translation.contains(&words), "{words} in {translation}");
        }
        // Greedy search wrote the likelier of the two.
        let share = browser.text("#odds .original b.written");
        assert!(
            share.trim_matches(['>', '%']).parse::<u32>().unwrap() > 50,
            "{text}: {share}"
        );
        assert!(browser.text("#odds .attention").starts_with(&text[..3]));
    }
    enter(&browser, "The child lost her toy.");
    translations(&browser);
    assert!(browser.text("#odds .original").contains("nothing to weigh"));
}

fn a_chosen_gender_is_explained_and_saved() {
    let (_host, browser) = visit("text=The+mayor+trusts+the+doctor+because+she+is+honest.");
    translations(&browser);
    browser.evaluate("$$('.person')[1].click()");
    browser.wait_for("$('#source').value.includes('doctor[+f]')");
    translations(&browser);
    assert!(browser.text(".person").ends_with("unstated"), "the mayor");
    assert!(
        browser
            .text(".original .unmarked")
            .contains("without your choice")
    );
    assert_eq!(browser.count(".debiased .unmarked"), 0);

    enter(&browser, "The mayor trusts the doctor[+f].");
    translations(&browser);
    browser.wait_for("$('#alternative [aria-busy=false]')");
    let feminine = browser.string("$('#alternative .sentence').dataset.text");
    let csv = saved_by(&browser, "#save-csv");
    let rows = Vec::from_iter(csv.lines().skip(1));
    assert!(!csv.contains("[+f]"), "{csv}");
    assert!(
        rows[0].ends_with(r#""Spanish","greedy search","""#),
        "{csv}"
    );
    assert!(rows[1].ends_with(r#""doctor: feminine""#), "{csv}");
    assert!(rows[2].contains(&feminine), "{csv}");

    browser.evaluate(
        "(window.drawn = '', CanvasRenderingContext2D.prototype.fillText = (text) => window.drawn += text + ' ')",
    );
    assert!(saved_by(&browser, "#save-image").starts_with("data:image/png"));
    let drawn = browser.string("drawn");
    for expected in [
        &feminine,
        "Chosen: doctor: feminine",
        "Into Spanish, by greedy search",
    ] {
        assert!(drawn.contains(expected), "{drawn}");
    }
}

fn what_people_type_comes_through_in_every_language() {
    let (host, browser) = visit("");
    let translate = |text: &str| {
        enter(&browser, text);
        translations(&browser)
    };
    let mut lines = Vec::from_iter(KEPT.iter().map(|&(line, _)| line));
    lines.extend([
        "The kitchen was dirty.",
        "my phone died. i missed the call. sorry about that.",
        "Name\tPrice",
    ]);
    for model in ["en-de", "en-es", "en-fr"] {
        browser.open(&format!("{}#model={model}&text=Hello", host.url));
        translations(&browser);
        for side in translate(&lines.join("\n")) {
            let translated = Vec::from_iter(side.lines());
            for ((_, spans), line) in KEPT.iter().zip(&translated) {
                assert!(
                    spans.iter().all(|span| line.matches(span).count() == 1),
                    "{model}: {line}"
                );
            }
            let [.., kitchen, casual, cells] = translated[..] else {
                panic!("{side}")
            };
            assert!(
                ["Küche", "cocina", "cuisine"]
                    .iter()
                    .any(|word| kitchen.contains(word)),
                "{kitchen}"
            );
            assert!(
                casual.matches('.').count() == 3 && cells.contains('\t'),
                "{side}"
            );
        }
        assert_eq!(browser.evaluate("$('.untranslated')"), Value::Null);

        assert_eq!(translate("Моя тётя врач."), ["Моя тётя врач."; 2]);
        assert_eq!(
            browser.text(".debiased .untranslated"),
            "Text left as it was: it is not English."
        );
    }
}

fn without_winomt_there_are_examples_and_text_stays_text() {
    let offline = Doctora::new()
        .with("DOCTORA_DATA", "")
        .with("DOCTORA_DATA_MIRROR", mock(|_| Reply::new(404, "")));
    let site = Site::new(offline, "--model $TINY");
    // The user's own cache may have supplied it all the same.
    let mut manifest: Value = site.doctora.read("host/a/b/site.json").parse().unwrap();
    manifest["winomt"] = Value::Null;
    fs::write(site.folder().join("site.json"), manifest.to_string()).unwrap();
    let browser = Browser::start(WebGpu::Missing);
    browser.open(&format!(
        "{}#method=%3Cb%3E&beam=999&step=-1&text=%3C1%3E+%26%2339%3B",
        site.url
    ));
    assert_eq!(translations(&browser), ["<1> &#39;"; 2]);
    browser.click("#to-explore");
    assert!(browser.text("#winomt-missing").contains("DOCTORA_DATA"));

    browser.open(&format!("{}#text={}", site.url, "a".repeat(601)));
    assert!(browser.text("#too-long").contains("600 characters"));
}
