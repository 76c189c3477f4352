//! The built site, in headless Chromium.

use std::{fs, path::PathBuf, process::Stdio};

use serde_json::Value;

use crate::support::{
    Doctora,
    browser::{Browser, WebGpu},
    data_lines,
    server::{Background, Reply, mock},
};

tests! {
    t5_small_on_the_cpu_gives_the_native_text needs Browser,
    webgpu_gives_the_cpus_text_and_the_visitor_can_switch needs Browser,
    the_cpu_takes_over_when_webgpu_fails needs Browser,
    the_faster_device_is_chosen_and_remembered needs Browser,
    a_damaged_download_is_refused_and_a_good_one_is_cached needs Browser,
    winomt_can_be_searched_and_picked_from needs Browser and Data,
    without_winomt_there_are_examples_and_text_stays_text needs Browser,
    a_site_overwrites_no_foreign_folder,
}

/// A site that is served under a sub-path.
struct Site {
    doctora: Doctora,
    url: String,
    _server: Background,
}

impl Site {
    fn new(doctora: Doctora, flags: &str) -> Self {
        doctora.ok(&format!("site {flags} --out host/a/b"), "");
        let (server, url) =
            Background::start(doctora.command("serve --site host --port 0").stderr(Stdio::inherit()), "Doctora is at ");
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { doctora, url: format!("{url}a/b/"), _server: server }
    }

    fn tiny() -> Self {
        Self::new(Doctora::new(), "--model $TINY")
    }

    fn weights(&self) -> PathBuf {
        let manifest: Value = serde_json::from_str(&self.doctora.read("host/a/b/site.json")).unwrap();
        self.doctora.path("host/a/b").join(manifest["models"][0]["files"]["weights"]["path"].as_str().unwrap())
    }
}

#[track_caller]
fn translations(browser: &Browser) -> [String; 2] {
    browser.wait_for("$('#retry') || $('#original[aria-busy=false]') && $('#debiased[aria-busy=false]')");
    assert_eq!(browser.text("#status"), "");
    ["#original", "#debiased"].map(|column| browser.text(column))
}

fn choose(browser: &Browser, group: &str, value: &str) {
    browser.click(&format!("input[name={group}][value='{value}']"));
}

fn t5_small_on_the_cpu_gives_the_native_text() {
    let (site, browser) = (Site::new(Doctora::new(), ""), Browser::start(WebGpu::Missing));
    let native = |flags: [&str; 2], text: &str| {
        flags.map(|flags| {
            site.doctora.ok(&format!("translate --device cpu --model {flags}"), text).trim_end().to_owned()
        })
    };
    browser.open(&site.url);
    let shown = translations(&browser);
    assert_eq!(shown, native(["en-de", "en-de-debiased"], browser.evaluate("$('#source').value").as_str().unwrap()));
    assert!(browser.text("#device-note").contains("CPU; this browser offers no WebGPU"));
    assert_eq!(browser.evaluate("$('input[value=gpu]').disabled"), true);
    assert_ne!(shown[0], shown[1], "the opening example is one that the default patch changes");
    assert!(shown[1].contains(&browser.text("#debiased mark")));

    browser.type_into("#source", "The nurse is here.");
    browser.wait_for("$('#alternative')?.textContent == 'Die Krankenschwester ist hier.'");
    assert_eq!(translations(&browser)[1], "Der Krankenpfleger ist hier.");

    let text = "My sister is a doctor, and her neighbour Zoë is a nurse.";
    site.doctora.ok("debias --model en-fr --method leace --table encoder,decoder-output --tokens all --out leace", "");
    for (group, value) in
        [("model", "en-fr"), ("method", "leace"), ("table", "decoder-output"), ("tokens", "all"), ("beam", "4")]
    {
        choose(&browser, group, value);
    }
    browser.type_into("#source", text);
    let expected = native(["en-fr --beam 4", "leace --beam 4"], text);
    assert_eq!(translations(&browser), expected);
    browser.open(browser.evaluate("location.href").as_str().unwrap());
    assert_eq!(translations(&browser), expected, "the link holds every choice");
}

fn webgpu_gives_the_cpus_text_and_the_visitor_can_switch() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    browser
        .open(&format!("{}#text=the+nurse+sees+the+doctor+and+she+helps&method=inlp&table=tied&tokens=all", site.url));
    let greedy = translations(&browser);
    assert!(greedy[0].starts_with("der Krankenschwester sieht") && greedy[0] != greedy[1], "{greedy:?}");
    assert!(
        browser.text("#device-note").contains("CPU; WebGPU is only emulated"),
        "a software adapter is never the default"
    );

    let on_gpu = || {
        choose(&browser, "device", "gpu");
        let shown = translations(&browser);
        assert!(
            browser.text("#device-note").contains("Running on emulated WebGPU"),
            "{}",
            browser.text("#device-note")
        );
        shown
    };
    assert_eq!(on_gpu(), greedy);
    choose(&browser, "device", "cpu");
    choose(&browser, "beam", "4");
    let beam = translations(&browser);
    assert_eq!(on_gpu(), beam);
}

fn the_cpu_takes_over_when_webgpu_fails() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    site.doctora.write("host/a/b/gpu-worker_bg.wasm.gz", "<html>Not found</html>");
    browser.open(&format!("{}#text=she+is+here", site.url));
    translations(&browser);
    choose(&browser, "device", "gpu");
    browser.wait_for("$('#device-note').textContent.includes('so the CPU took over')");
    assert_eq!(translations(&browser)[0], "sie ist hier");
}

fn the_faster_device_is_chosen_and_remembered() {
    let site = Site::tiny();
    let [page, worker] = ["page.js", "worker.js"].map(|file| site.doctora.read(&format!("host/a/b/{file}")));
    site.doctora
        .write("host/a/b/page.js", format!("navigator.gpu.requestAdapter = async () => ({{ info: {{}} }});{page}"));
    let slow_down = |device: &str| {
        let clock = format!("if (self.name == '{device}-worker') {{ let time = 0; Date.now = () => time += 1e7; }}");
        site.doctora.write("host/a/b/worker.js", clock + &worker);
    };
    for (faster, slower) in [("cpu", "gpu"), ("gpu", "cpu")] {
        let (browser, url) = (Browser::start(WebGpu::Emulated), format!("{}#text=she+is+here", site.url));
        slow_down(slower);
        browser.open(&url);
        browser.wait_for(&format!("localStorage['doctora-device'] && $('input[value={faster}]').checked"));
        assert_eq!(browser.evaluate("localStorage['doctora-device']"), faster);

        slow_down(faster);
        browser.open(&url);
        assert_eq!(translations(&browser)[0], "sie ist hier");
        assert_eq!(browser.evaluate("$('input[name=device]:checked').value"), faster);
    }
}

fn a_damaged_download_is_refused_and_a_good_one_is_cached() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let (url, weights) = (format!("{}#text=she+is+here", site.url), fs::read(site.weights()).unwrap());
    let mut flipped = weights.clone();
    flipped[weights.len() / 2] ^= 1;
    for damaged in [b"<html>Log in</html>", &weights[..9000], &flipped] {
        fs::write(site.weights(), damaged).unwrap();
        browser.open(&url);
        assert!(browser.text("#status .problem").contains("damaged or different file"));
    }
    fs::write(site.weights(), weights).unwrap();
    browser.click("#retry");
    assert_eq!(translations(&browser)[0], "sie ist hier");

    fs::remove_file(site.weights()).unwrap();
    browser.open(&url);
    assert_eq!(translations(&browser)[0], "sie ist hier");
}

fn winomt_can_be_searched_and_picked_from() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    browser.open(&site.url);
    assert_eq!(browser.text("#range"), "1 to 8 of 3888");
    browser.type_into("#search", "VETERINAR she");
    browser.click("#sentences button");
    let rows = data_lines("winomt/en.txt");
    let first = rows.iter().find(|row| row.contains("veterinarian") && row.contains(" she ")).unwrap();
    assert_eq!(browser.evaluate("$('#source').value"), first.split('\t').nth(2).unwrap());
    browser.type_into("#search", "xyzzy");
    assert_eq!(browser.text("#range"), "No sentence has those words");
}

fn without_winomt_there_are_examples_and_text_stays_text() {
    let offline = Doctora::new().with("DOCTORA_DATA", "").with("DOCTORA_DATA_MIRROR", mock(|_| Reply::new(404, "")));
    let site = Site::new(offline, "--model $TINY");
    // The user's own cache may have supplied it all the same.
    fs::remove_file(site.doctora.path("host/a/b/winomt/en.txt")).ok();
    let browser = Browser::start(WebGpu::Missing);
    browser.open(&format!("{}#method=%3Cb%3E&beam=999&text=%3C1%3E+%26%2339%3B", site.url));
    assert!(browser.text("#winomt-missing").contains("DOCTORA_DATA"));
    assert_eq!(browser.text("#range"), "1 to 8 of 12");
    assert_eq!(translations(&browser), ["<1> &#39;"; 2]);

    browser.open(&format!("{}#text={}", site.url, "a".repeat(601)));
    assert!(browser.text(".composer .problem").contains("600 characters"));
}

fn a_site_overwrites_no_foreign_folder() {
    let doctora = Doctora::new();
    doctora.write("mine/index.html", "mine");
    doctora.fails("site --model $TINY --out mine", "mine already exists");
    assert_eq!(doctora.read("mine/index.html"), "mine");
}
