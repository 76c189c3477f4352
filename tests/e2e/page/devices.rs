//! Devices, downloads and their faults.

use std::fs;

use super::{Site, choose, translations};
use crate::support::{
    Doctora,
    browser::{Browser, WebGpu},
};

tests! {
    webgpu_gives_the_cpus_text_and_the_visitor_can_switch needs Browser,
    the_cpu_takes_over_when_webgpu_fails needs Browser,
    the_faster_device_is_chosen_and_remembered needs Browser,
    a_damaged_download_is_refused_and_a_good_one_is_cached needs Browser,
    a_tab_that_died_while_loading_does_not_try_again_by_itself needs Browser,
    a_site_overwrites_no_foreign_folder,
}

/// Makes the adapter one with WebGPU's default limits, and of its optional features only
/// timestamps, without which CubeCL does not start.
const LEAST_GPU: &str = "if (self.name == 'gpu-worker') {
    const request = navigator.gpu.requestAdapter.bind(navigator.gpu);
    navigator.gpu.requestAdapter = async (options) => {
        const adapter = await request(options);
        const least = await adapter.requestDevice({ requiredFeatures: ['timestamp-query'] });
        return Object.defineProperties(adapter, {
            limits: { value: least.limits },
            features: { value: least.features },
            requestDevice: { value: async () => least },
        });
    };
}";

fn webgpu_gives_the_cpus_text_and_the_visitor_can_switch() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    let worker = site.doctora.read("host/a/b/worker.js");
    site.doctora
        .write("host/a/b/worker.js", format!("{LEAST_GPU}{worker}"));
    browser.open(&format!(
        "{}#text=the+nurse+sees+the+doctor+and+she+helps&method=inlp&table=tied&tokens=all",
        site.url
    ));
    let greedy = translations(&browser);
    assert!(
        greedy[0].starts_with("der Krankenschwester sieht") && greedy[0] != greedy[1],
        "{greedy:?}"
    );
    assert!(
        browser
            .text("#device-note")
            .contains("CPU; WebGPU is only emulated"),
        "a software adapter is never the default"
    );

    let on_gpu = || {
        choose(&browser, "device", "gpu");
        let shown = translations(&browser);
        assert!(
            browser
                .text("#device-note")
                .contains("Running on emulated WebGPU"),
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
    let site = Site::tiny();
    let takes_over = || {
        let browser = Browser::start(WebGpu::Emulated);
        browser.open(&format!("{}#text=she+is+here", site.url));
        translations(&browser);
        choose(&browser, "device", "gpu");
        browser.wait_for("$('#device-note').textContent.includes('so the CPU took over')");
        assert_eq!(translations(&browser)[0], "sie ist hier");
        assert_eq!(browser.evaluate("localStorage['doctora-device']"), "cpu");
    };
    let never_answers = "navigator.gpu.requestAdapter = () => new Promise(() => {});
        const wait = setTimeout; self.setTimeout = (then, time) => wait(then, time / 30);";
    let computes_nothing = "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {};";
    let worker = site.doctora.read("host/a/b/worker.js");
    for fault in [never_answers, computes_nothing] {
        site.doctora.write(
            "host/a/b/worker.js",
            format!("if (self.name == 'gpu-worker') {{ {fault} }}{worker}"),
        );
        takes_over();
    }
    site.doctora.write("host/a/b/worker.js", worker);
    site.doctora
        .write("host/a/b/gpu-worker_bg.wasm.gz", "<html>Not found</html>");
    takes_over();
}

fn the_faster_device_is_chosen_and_remembered() {
    let site = Site::tiny();
    let [page, worker] =
        ["page.js", "worker.js"].map(|file| site.doctora.read(&format!("host/a/b/{file}")));
    site.doctora.write(
        "host/a/b/page.js",
        format!("navigator.gpu.requestAdapter = async () => ({{ info: {{}} }});{page}"),
    );
    let slow_down = |device: &str| {
        let clock = format!(
            "if (self.name == '{device}-worker') {{ let time = 0; Date.now = () => time += 1e7; }}"
        );
        site.doctora.write("host/a/b/worker.js", clock + &worker);
    };
    for (faster, slower) in [("cpu", "gpu"), ("gpu", "cpu")] {
        let (browser, url) = (
            Browser::start(WebGpu::Emulated),
            format!("{}#text=she+is+here", site.url),
        );
        slow_down(slower);
        browser.open(&url);
        browser.wait_for(&format!(
            "localStorage['doctora-device'] && $('input[value={faster}]').checked"
        ));
        assert_eq!(browser.evaluate("localStorage['doctora-device']"), faster);

        slow_down(faster);
        browser.open(&url);
        assert_eq!(translations(&browser)[0], "sie ist hier");
        assert_eq!(
            browser.evaluate("$('input[name=device]:checked').value"),
            faster
        );
    }
}

fn a_damaged_download_is_refused_and_a_good_one_is_cached() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    let (url, weights) = (
        format!("{}#text=she+is+here", site.url),
        fs::read(site.weights()).unwrap(),
    );
    let mut flipped = weights.clone();
    flipped[weights.len() / 2] ^= 1;
    for damaged in [b"<html>Log in</html>", &weights[..9000], &flipped] {
        fs::write(site.weights(), damaged).unwrap();
        browser.open(&url);
        assert!(
            browser
                .text("#status .problem")
                .contains("damaged or different file")
        );
    }
    fs::write(site.weights(), weights).unwrap();
    browser.click("#retry");
    assert_eq!(translations(&browser)[0], "sie ist hier");

    fs::remove_file(site.weights()).unwrap();
    browser.open(&url);
    assert_eq!(translations(&browser)[0], "sie ist hier");
}

fn a_tab_that_died_while_loading_does_not_try_again_by_itself() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    browser.open(&site.url);
    browser.evaluate("localStorage['doctora-loading'] = ''");
    browser.open(&format!("{}#text=she+is+here", site.url));
    assert!(browser.text("#status .problem").contains("memory"));
    browser.click("#retry");
    assert_eq!(translations(&browser)[0], "sie ist hier");
    assert_eq!(browser.evaluate("'doctora-loading' in localStorage"), false);
}

fn a_site_overwrites_no_foreign_folder() {
    let doctora = Doctora::new();
    doctora.write("mine/index.html", "mine");
    doctora.fails("site --model $TINY --out mine", "mine already exists");
    assert_eq!(doctora.read("mine/index.html"), "mine");
}
