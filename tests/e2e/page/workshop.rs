//! What a presenter does.

use std::process::Command;

use super::{Site, choose, press, saved_by, translations, translations_at_once, visit};
use crate::support::{
    Doctora,
    browser::{Browser, WebGpu},
    host::{Fault, Host},
    server::{Reply, mock},
    tiny_model,
};

tests! {
    a_release_archive_writes_a_site_with_no_checkout_and_no_tools needs Browser,
    the_room_gets_translations_over_plain_http needs Browser,
    a_stored_site_works_without_its_server needs Browser,
    a_stored_site_is_checked_and_survives_a_login_page needs Browser,
    own_sentences_and_patches_are_presented_and_survive_a_reload needs Browser,
    a_test_sets_answer_survives_a_swap_and_a_link_says_what_it_lacks needs Browser,
    own_models_are_checked_when_they_are_loaded needs Browser and Data,
}

fn the_room_gets_translations_over_plain_http() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    browser.open(&format!(
        "{}#text=she+is+here",
        site.url.replace("127.0.0.1", Browser::ROOM)
    ));
    assert_eq!(browser.evaluate("isSecureContext"), false);
    assert_eq!(translations(&browser)[0], "sie ist hier");
    browser.click("#to-workshop");
    assert!(browser.text("#offline-note").contains("HTTPS"));
}

fn store(browser: &Browser) {
    browser.click("#store");
    browser.wait_for("$('#held-copy')?.textContent.startsWith('Stored')");
}

fn a_stored_site_works_without_its_server() {
    let (mut site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    browser.open(&format!("{}#view=workshop", site.url));
    let cache = |work: &str| format!("caches.open('doctora-offline').then(cache => {work})");
    browser.evaluate(&cache("cache.put('models/0ld.bin', new Response(''))"));
    browser.evaluate("void (navigator.storage.persist = async () => window.wasAsked = true)");
    store(&browser);
    assert_eq!(browser.evaluate("wasAsked"), true);
    assert_eq!(
        browser.evaluate(&cache("cache.match('models/0ld.bin').then(old => !old)")),
        true
    );

    site.server.take();
    browser.open(&format!(
        "{}#text=she+is+here&method=inlp&tokens=all",
        site.url
    ));
    assert_eq!(translations_at_once(&browser)[0], "sie ist hier");
    browser.click("#to-workshop");
    browser.click("#held-copy button");
    browser.wait_for("!$('#held-copy')");
    assert_eq!(
        browser.evaluate(&cache("cache.keys().then(keys => keys.length)")),
        0
    );
}

fn a_stored_site_is_checked_and_survives_a_login_page() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let host = Host::serve(&site.folder());
    browser.open(&format!("{}#view=workshop", host.url));
    browser.wait_for("$('#store')");
    for file in ["", "models/", "page.js", "index.html", "site.json"] {
        host.recover();
        host.fail(file, Fault::LoginPage);
        browser.click("#store");
        browser.wait_for("!$('#store').disabled && $('#offline-note .problem')");
        assert!(
            browser.text("#offline-note").contains("something else"),
            "{file}"
        );
        assert_eq!(browser.count("#held-copy"), 0, "{file}");
    }
    host.recover();
    store(&browser);

    host.fail("", Fault::LoginPage);
    browser.open(&format!("{}#text=she+is+here", host.url));
    assert_eq!(translations_at_once(&browser)[0], "sie ist hier");

    host.recover();
    let manifest = site.doctora.read("host/a/b/site.json");
    site.doctora
        .write("host/a/b/site.json", manifest.replace("tiny-t5", "rebuilt"));
    browser.open(&format!("{}#view=workshop", host.url));
    assert!(browser.text("#held-copy").starts_with("An earlier version"));
}

fn own_sentences_and_patches_are_presented_and_survive_a_reload() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let doctora = &site.doctora;
    doctora.write("latin.txt", b"the nurse sees the doctor\r\n\r\ncaf\xe9\r\n");
    doctora.write(
        "list.txt",
        "1.\tthe nurse sees the doctor\r\n\r\n2.\tshe is here\r\n3.\t=1+1 \"café\" <b>\r\n",
    );
    doctora.ok(
        "debias --model $TINY --method inlp --table tied --tokens all --out own",
        "",
    );
    // A room's network has neither HTTPS nor the browser's caches.
    let url = site.url.replace("127.0.0.1", Browser::ROOM);
    browser.open(&format!("{url}#view=workshop&text=she+is+here"));
    for (file, cause) in [
        ("own/patch-1.safetensors", "in safetensors"),
        ("latin.txt", "line 3 is not UTF-8"),
    ] {
        browser.upload("#own-sentences", &[doctora.path(file)]);
        browser.wait_for(&format!(
            "$('#sentences-note').textContent.includes('{cause}')"
        ));
    }
    browser.upload("#own-sentences", &[doctora.path("list.txt")]);
    assert!(browser.text("#held-sentences").contains("3 sentences"));
    browser.upload("#own-model", &[doctora.path("own/patch-1.safetensors")]);
    browser.wait_for("$('#held-model')");

    browser.click("#present");
    assert!(browser.text("#guess").contains("German"));
    assert_eq!(browser.text("h1"), "Doctora · 1 of 3");
    press(&browser, " ");
    let native = doctora.ok(
        "translate --model own --device cpu",
        "the nurse sees the doctor",
    );
    assert_eq!(translations(&browser)[1], native.trim_end());
    std::fs::remove_dir_all(doctora.path("own")).unwrap();
    browser.reload();
    assert_eq!(translations(&browser)[1], native.trim_end());
    assert_eq!(browser.text(".debiased b"), "Your own patch");

    for (key, slide) in [("ArrowRight", 2), ("Home", 1), ("End", 3)] {
        press(&browser, key);
        browser.wait_for(&format!(
            "$('#guess') && $('h1').textContent.endsWith('{slide} of 3')"
        ));
    }
    assert_eq!(browser.text(".english"), "=1+1 \"café\" <b>");
    press(&browser, "Escape");
    browser.click("#to-compare");
    translations(&browser);
    let csv = saved_by(&browser, "#save-csv");
    assert!(
        csv.contains("\r\n\"'=1+1 \"\"café\"\" <b>\",\"Original\""),
        "{csv}"
    );

    browser.click("#to-workshop");
    browser.click("#present");
    browser.wait_for("$('#guess') && $('h1').textContent.endsWith('1 of 3')");
    press(&browser, "Escape");
    for held in ["#held-sentences", "#held-model"] {
        browser.click(&format!("{held} button"));
        browser.wait_for(&format!("!$('{held}')"));
    }
    browser.open(&format!(
        "{url}#view=present&slide=16&own=true&text=she+is+here"
    ));
    assert!(browser.text("#not-in-link").contains("own model"));
    assert_eq!(browser.text("h1"), "Doctora");
}

fn a_test_sets_answer_survives_a_swap_and_a_link_says_what_it_lacks() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let row = "female,4,\"The pilot, with a baker, left as she was ill.\",baker";
    site.doctora.write("set.csv", row);
    browser.open(&format!("{}#view=workshop", site.url));
    browser.upload("#own-sentences", &[site.doctora.path("set.csv")]);
    assert!(browser.text("#held-sentences").contains("with answers"));
    browser.click("#present");
    assert_eq!(browser.text(".stated"), "baker, a woman");
    browser.click("#swap");
    browser.wait_for("$('.stated')?.textContent == 'baker, a man'");
    let warning = browser.text(".invitation");
    assert!(warning.contains("test set’s answers") && warning.contains("only on this computer"));

    let phone = Browser::start(WebGpu::Missing);
    phone.open(&browser.string("$('.qr').dataset.link"));
    assert!(phone.text("#not-in-link").contains("own test set"));
    assert!(
        phone
            .string("$('#source').value")
            .ends_with("as he was ill.")
    );
}

fn own_models_are_checked_when_they_are_loaded() {
    let doctora = Doctora::new();
    doctora.ok("debias --model en-de --method hard --out german", "");
    let patch = std::fs::read(doctora.path("german/patch-1.safetensors")).unwrap();
    doctora.write("cut.safetensors", &patch[..patch.len() / 2]);
    doctora.write("empty.safetensors", "");
    doctora.write("model.safetensors", "random bytes that are no weights");
    let trained =
        crate::support::repository("tests/fixtures/released-1/name-base/patch-1.safetensors");
    let folder = ["german/doctora.json", "german/patch-1.safetensors"];

    let (_host, browser) = visit("view=workshop");
    let load = |model: &str, files: &[&str]| {
        choose(&browser, "model", model);
        let paths = Vec::from_iter(files.iter().map(|file| doctora.path(file)));
        browser.upload("#own-model", &paths);
    };
    for (model, files, cause) in [
        ("en-fr", &folder[..], "into German, and French is chosen"),
        ("en-es", &folder[1..], "other weights"),
        (
            "en-fr",
            &[trained.as_str()],
            "into German, and French is chosen",
        ),
        ("en-de", &["cut.safetensors"], "cut.safetensors: "),
        ("en-de", &["empty.safetensors"], "empty.safetensors: "),
        ("en-de", &["model.safetensors"], "model.safetensors: "),
    ] {
        load(model, files);
        browser.wait_for(&format!("$('#model-note').textContent.includes('{cause}')"));
        assert_eq!(browser.count("#held-model"), 0);
    }
    load("en-de", &folder);
    assert!(
        browser
            .text("#held-model")
            .contains("the second column in German")
    );
}

fn a_release_archive_writes_a_site_with_no_checkout_and_no_tools() {
    let doctora = Doctora::new();
    let archive = doctora.ok("archive --out .", "");
    let succeeds = |command: &mut Command| {
        assert!(
            command
                .current_dir(doctora.path(""))
                .status()
                .unwrap()
                .success()
        )
    };
    succeeds(Command::new("tar").args(["-xzf", archive.trim(), "--strip-components=1"]));
    succeeds(
        Command::new(doctora.path("doctora"))
            .args(["site", "--model", &tiny_model(), "--out", "site"])
            .env("PATH", "")
            .env("DOCTORA_CACHE", doctora.path("cache"))
            .env("DOCTORA_DATA_MIRROR", mock(|_| Reply::new(404, ""))),
    );
    assert_eq!(
        doctora.read("site/page.js"),
        doctora.read("doctora-page/page.js")
    );
}
