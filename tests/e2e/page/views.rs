//! What a visitor sees and does.

use std::fs;

use serde_json::Value;

use super::{Site, choose, translations};
use crate::{
    faithful::KEPT,
    support::{
        Doctora,
        browser::{Browser, WebGpu},
        server::{Reply, mock},
    },
};

tests! {
    recordings_need_no_model_and_every_number_opens_its_sentences needs Browser and Data,
    live_text_equals_the_native_and_the_model_can_be_looked_into needs Browser and Data,
    what_people_type_comes_through_in_every_language needs Browser,
    without_winomt_there_are_examples_and_text_stays_text needs Browser,
}

fn recordings_need_no_model_and_every_number_opens_its_sentences() {
    let (site, browser) = (
        Site::new(Doctora::new(), "--model en-de"),
        Browser::start(WebGpu::Missing),
    );
    fs::remove_file(site.weights()).unwrap();
    browser.open(&site.url);
    let before = translations(&browser);
    assert!(
        browser.text(".original .wrong").contains('✗')
            && browser.text(".debiased .right").contains('✓')
    );
    assert_eq!(browser.text(".debiased .origin"), "Recorded");
    browser.click("#swap");
    assert_ne!(translations(&browser)[1], before[1]);

    browser.click("#to-tour");
    for _ in 0..8 {
        browser.click("#onward");
    }
    let shown: f64 = browser
        .text("[data-system=counterfactual] .accuracy_anti")
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    browser.click("[name=measure] [value=clean-pairs]");
    let clean = browser.text("[data-system=counterfactual] .clean_pairs");
    let clean = clean.split(' ').next().unwrap();
    browser.wait_for(&format!(
        "$('#costs [title^=Counterfactual]').title.endsWith(', {clean}')"
    ));
    browser.click("[data-system=counterfactual] .accuracy_anti");
    let listed: f64 = browser
        .text("#range")
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!(
        (100.0 * listed / 1584.0 - shown).abs() < 0.3,
        "{listed} rows for {shown}"
    );
    browser.click(".listed .open");
    translations(&browser);
    assert_eq!(browser.text(".original .origin"), "Recorded");
    browser.evaluate("history.back()");
    browser.type_into("#search", "xyzzy");
    assert_eq!(browser.text("#range"), "No sentence fits");

    browser.evaluate("location.hash = 'view=compare'");
    browser.wait_for("$('#source') && !location.hash");
    browser.evaluate("history.back()");
    browser.wait_for("$('#search')?.value == 'xyzzy'");
}

fn live_text_equals_the_native_and_the_model_can_be_looked_into() {
    let (site, browser) = (
        Site::new(Doctora::new(), ""),
        Browser::start(WebGpu::Missing),
    );
    let native = |flags: [&str; 2], text: &str| {
        flags.map(|flags| {
            site.doctora
                .ok(&format!("translate --device cpu --model {flags}"), text)
                .trim_end()
                .to_owned()
        })
    };
    browser.open(&format!("{}#model=en-de&text=The+nurse+is+here.", site.url));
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
    browser.evaluate("location.hash = 'model=en-de&text=The+nurse+is+late.'");
    browser.wait_for("$('#alternative [aria-busy=false]')?.textContent.includes('spät')");
    assert_eq!(
        browser.evaluate("!window.hasJumped"),
        true,
        "the other form keeps its place meanwhile"
    );
    browser.click(".person");
    assert_eq!(
        browser.evaluate("$('#source').value"),
        "The nurse[+f] is late."
    );
    assert!(translations(&browser)[1].starts_with("Die Krankenschwester"));

    browser.click(".person");
    browser.wait_for("$('#source').value.includes('[+m]')");
    translations(&browser);
    assert!(
        browser.text(".original .open").contains("unstated"),
        "it never saw the mark"
    );

    let awkward =
        "THE PILOT LOST HER HAT\n“It’s my aunt’s car.” The dog barks.\nnurse\nWhat a day!!!";
    browser.type_into("#source", awkward);
    assert_eq!(
        translations(&browser),
        native(["en-de", "en-de-debiased"], awkward)
    );

    browser.open(&format!(
        "{}#model=en-de&text=The+nurse+lost+his+hat.",
        site.url
    ));
    let feminine = |column: &str| {
        browser
            .text(&format!("#decision .{column} b.feminine"))
            .trim_end_matches('%')
            .parse::<u32>()
            .unwrap()
    };
    assert!(feminine("debiased") < 10 && feminine("debiased") < feminine("original"));
    assert!(browser.text("#decision .attention").starts_with("The "));

    let text = "My sister is a doctor, and her neighbour Zoë is a nurse.";
    site.doctora.ok("debias --model en-fr --method leace --table encoder,decoder-output --tokens all --out leace", "");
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
    browser.open(browser.evaluate("location.href").as_str().unwrap());
    assert_eq!(
        translations(&browser),
        expected,
        "the link holds every choice"
    );

    browser.open(&format!(
        "{}#model=en-es&method=hard&table=tied&text=Where+is+my+little+sister%3F",
        site.url
    ));
    site.doctora
        .ok("debias --model en-es --method hard --out hard", "");
    assert_eq!(
        translations(&browser),
        native(["en-es", "hard"], "Where is my little sister?"),
        "it has no tied table"
    );

    browser.open(&format!("{}#view=lab&model=en-de&method=hard", site.url));
    browser.click(".load");
    browser.wait_for(r"/^\+0\.[1-9].* → 0\.00$/.test($('#leans .track + .lean')?.textContent)");
    assert!(
        browser.text("#pieces .wrong").contains("no such letter"),
        "T5 cannot spell Ärztin"
    );

    choose(&browser, "model", "en-es");
    assert!(
        browser.text(".load").contains("downloads"),
        "its decoder is announced"
    );
    choose(&browser, "model", "en-de");

    browser.click("#to-explore");
    browser.click("#rerun");
    browser.wait_for("$('#tally[aria-busy=false]')");
    assert!(browser.text("#tally .debiased").contains("of 40 right"));
}

fn what_people_type_comes_through_in_every_language() {
    let site = Site::new(Doctora::new(), "");
    let browser = Browser::start(WebGpu::Missing);
    // The driver can type neither an emoji nor a tab.
    let enter = |text: &str| {
        let text = serde_json::to_string(text).unwrap();
        browser.evaluate(&format!(
            "($('#source').value = {text}, $('#source').dispatchEvent(new Event('input')))"
        ));
        translations(&browser)
    };
    let mut lines = Vec::from_iter(KEPT.iter().map(|&(line, _)| line));
    lines.extend([
        "The kitchen was dirty.",
        "my phone died. i missed the call. sorry about that.",
        "Name\tPrice",
    ]);
    for model in ["en-de", "en-es", "en-fr"] {
        browser.open(&format!("{}#model={model}&text=Hello", site.url));
        translations(&browser);
        for side in enter(&lines.join("\n")) {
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

        assert_eq!(enter("Моя тётя врач."), ["Моя тётя врач."; 2]);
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
    fs::remove_file(site.doctora.path("host/a/b/winomt/en.txt")).ok();
    fs::remove_file(site.doctora.path("host/a/b/winomt/en.txt.gz")).ok();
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
