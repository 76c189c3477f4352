//! The CPU and WebGPU, and the choice between them.

use super::{Site, choose, enter, translations};
use crate::support::{
    Doctora,
    browser::{Browser, WebGpu},
};

tests! {
    webgpu_gives_the_cpus_text_and_the_visitor_can_switch needs Browser,
    the_cpu_takes_over_when_webgpu_fails needs Browser,
    the_faster_device_is_chosen_and_remembered needs Browser,
    a_gpu_that_killed_the_tab_is_left_alone needs Browser,
    the_device_test_tells_right_numbers_from_wrong_ones needs Browser,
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
        browser.wait_for("$('#device-note')?.textContent.includes('so the CPU took over')");
        assert_eq!(translations(&browser)[0], "sie ist hier");
        browser.reload();
        browser
            .wait_for("$('#device-note')?.textContent.includes('WebGPU failed in this browser')");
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

/// Makes the page take the software adapter for a real GPU.
fn pretend_a_real_gpu(site: &Site) {
    let page = site.doctora.read("host/a/b/page.js");
    let pretence = "navigator.gpu.requestAdapter = async () => ({ info: {} });";
    site.doctora
        .write("host/a/b/page.js", format!("{pretence}{page}"));
}

fn the_faster_device_is_chosen_and_remembered() {
    let site = Site::tiny();
    pretend_a_real_gpu(&site);
    let worker = site.doctora.read("host/a/b/worker.js");
    let slow_down = |device: &str| {
        let clock = format!(
            "if (self.name == '{device}-worker') {{ let time = 0; Date.now = () => time += 1e7; }}"
        );
        site.doctora.write("host/a/b/worker.js", clock + &worker);
    };
    for (faster, slower) in [("CPU", "gpu"), ("GPU", "cpu")] {
        let browser = Browser::start(WebGpu::Emulated);
        let device_for = |text: &str| {
            enter(&browser, text);
            translations(&browser);
            browser.text("#device-note").replace("Running on your ", "")
        };
        slow_down(slower);
        browser.open(&site.url);
        let typed = [
            "she is here",
            "he is here",
            "she helps",
            "he helps",
            "he sees",
        ];
        assert_eq!(typed.map(device_for), ["CPU", "CPU", "GPU", "GPU", faster]);

        slow_down(&faster.to_lowercase());
        browser.open(&site.url);
        assert_eq!(device_for("she sees"), faster);
    }
}

fn a_gpu_that_killed_the_tab_is_left_alone() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    pretend_a_real_gpu(&site);
    browser.open(&site.url);
    browser.evaluate(
        "Object.assign(localStorage, { 'doctora-loading': 'gpu', 'doctora-chosen-device': 'gpu' }).length",
    );
    for _ in 0..2 {
        browser.open(&format!("{}#text=she+is+here", site.url));
        assert_eq!(translations(&browser)[0], "sie ist hier");
        assert!(browser.text("#device-note").contains("the page closed"));
    }
}

fn the_device_test_tells_right_numbers_from_wrong_ones() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Emulated));
    std::fs::remove_file(site.weights()).unwrap();
    let report = || {
        browser.open(&site.url);
        browser.wait_for("$('input[value=gpu]')?.disabled === false");
        browser.click("#test-device");
        browser.text("#device-report[aria-busy=false]")
    };
    let right = report();
    for expected in ["swiftshader", "CPU: one sentence in", "numbers: right"] {
        assert!(right.contains(expected), "{right}");
    }

    let skews_logits = "if (self.name == 'gpu-worker') {
        const post = postMessage.bind(self);
        self.postMessage = (json) => post(json.replace(/\"logits\":\\[[^,]*/, '\"logits\":[99'));
    }";
    let worker = site.doctora.read("host/a/b/worker.js");
    site.doctora
        .write("host/a/b/worker.js", format!("{skews_logits}{worker}"));
    let wrong = report();
    assert!(wrong.contains("numbers: WRONG"), "{wrong}");
    assert!(
        browser
            .text("#device-note")
            .contains("its numbers are wrong")
    );
}

fn a_tab_that_died_while_loading_does_not_try_again_by_itself() {
    let (site, browser) = (Site::tiny(), Browser::start(WebGpu::Missing));
    browser.open(&site.url);
    browser.evaluate("localStorage['doctora-loading'] = 'cpu'");
    browser.open(&format!("{}#text=she+is+here", site.url));
    assert!(browser.text(".obstacle .problem").contains("memory"));
    browser.click(".retry");
    assert_eq!(translations(&browser)[0], "sie ist hier");
    assert_eq!(browser.evaluate("'doctora-loading' in localStorage"), false);
}

fn a_site_overwrites_no_foreign_folder() {
    let doctora = Doctora::new();
    doctora.write("mine/index.html", "mine");
    doctora.fails("site --model $TINY --out mine", "mine already exists");
    assert_eq!(doctora.read("mine/index.html"), "mine");
}
