//! Headless Chromium, or the Firefox whose program `DOCTORA_FIREFOX` names, through the few
//! WebDriver calls that the tests need. The WebDriver crates
//! change features of `syn`, which would make `cargo test` compile all of Burn a second time.

use std::{
    env,
    path::PathBuf,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::server::Background;

/// Only a hang comes near this, even on an emulated GPU.
const PATIENCE: Duration = Duration::from_secs(400);

#[derive(PartialEq)]
pub enum WebGpu {
    Emulated,
    Missing,
}

pub struct Browser {
    session: String,
    _driver: Background,
}

fn post(url: &str, body: &Value) -> Value {
    let request = ureq::post(url)
        .config()
        .http_status_as_error(false)
        .proxy(None)
        .build();
    let mut response = request.send(body.to_string()).unwrap();
    let mut answer: Value =
        serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap();
    assert!(
        response.status().is_success(),
        "{body}: {}",
        answer["value"]["message"]
    );
    answer["value"].take()
}

/// Chromium's sandbox refuses to start as root.
fn is_root() -> bool {
    Command::new("id")
        .arg("-u")
        .output()
        .is_ok_and(|output| output.stdout == b"0\n")
}

impl Browser {
    /// A name for this computer that is no secure context, as an address on a room's network is
    /// not.
    pub const ROOM: &str = "room.test";

    pub fn start(webgpu: WebGpu) -> Self {
        match env::var("DOCTORA_FIREFOX") {
            Ok(program) => Self::start_firefox(&program),
            Err(_) => Self::start_chromium(webgpu),
        }
    }

    fn start_firefox(program: &str) -> Self {
        let mut driver = Command::new("geckodriver");
        driver.args(["--port=0", "--websocket-port=0"]);
        driver.stdout(Stdio::piped()).stderr(Stdio::null());
        let (driver, port) = Background::start(&mut driver, "Listening on 127.0.0.1:");
        let options = json!({
            "binary": program,
            "args": ["-headless", "--width=1200", "--height=2000"],
            "prefs": {
                "network.dns.localDomains": Self::ROOM,
                "network.proxy.type": 0,
                "ui.prefersReducedMotion": 1,
            },
        });
        Self::connect(driver, &port, json!({ "moz:firefoxOptions": options }))
    }

    fn start_chromium(webgpu: WebGpu) -> Self {
        let mut driver = Command::new("chromedriver");
        driver.arg("--port=0").stdout(Stdio::piped());
        // The driver finds a port that is free for IPv6, and ends if it is taken for IPv4.
        let announcement = "successfully on port ";
        let (driver, port) = Background::try_start(&mut driver, announcement)
            .unwrap_or_else(|_| Background::start(&mut driver, announcement));
        let mut flags = vec![
            "--headless",
            "--window-size=1200,2000",
            "--force-prefers-reduced-motion",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--disable-sync",
            "--no-first-run",
            "--no-proxy-server",
            "--host-resolver-rules=MAP room.test 127.0.0.1",
        ];
        match webgpu {
            WebGpu::Emulated => {
                flags.extend(["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"])
            }
            WebGpu::Missing => flags.push("--disable-gpu"),
        }
        flags.extend(is_root().then_some("--no-sandbox"));
        let options = json!({ "goog:chromeOptions": { "args": flags } });
        Self::connect(driver, port.trim_end_matches('.'), options)
    }

    fn connect(driver: Background, port: &str, options: Value) -> Self {
        let sessions = format!("http://127.0.0.1:{port}/session");
        let session = post(
            &sessions,
            &json!({ "capabilities": { "alwaysMatch": options } }),
        );
        Self {
            session: format!("{sessions}/{}", session["sessionId"].as_str().unwrap()),
            _driver: driver,
        }
    }

    /// Loads the page anew, even if only the fragment differs.
    pub fn open(&self, url: &str) {
        for url in ["about:blank", url] {
            post(&format!("{}/url", self.session), &json!({ "url": url }));
        }
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        let script = format!(
            "const $ = (selector) => document.querySelector(selector); \
             const $$ = (selector) => [...document.querySelectorAll(selector)]; return {expression}"
        );
        post(
            &format!("{}/execute/sync", self.session),
            &json!({ "script": script, "args": [] }),
        )
    }

    #[track_caller]
    pub fn string(&self, expression: &str) -> String {
        self.evaluate(expression).as_str().unwrap().into()
    }

    pub fn count(&self, selector: &str) -> u64 {
        let count = self.evaluate(&format!("$$({selector:?}).length"));
        count.as_u64().unwrap()
    }

    pub fn reload(&self) {
        self.open(&self.string("location.href"));
    }

    /// Only Chromium has this.
    pub fn emulate(&self, width: u32, height: u32, colours: &str) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        let media = json!({ "features": [{ "name": "prefers-color-scheme", "value": colours }] });
        for (command, parameters) in [
            ("setDeviceMetricsOverride", size),
            ("setEmulatedMedia", media),
        ] {
            let call = json!({ "cmd": format!("Emulation.{command}"), "params": parameters });
            post(&format!("{}/goog/cdp/execute", self.session), &call);
        }
    }

    #[track_caller]
    pub fn wait_for(&self, condition: &str) {
        let start = Instant::now();
        while self.evaluate(&format!("Boolean({condition})")) != true {
            assert!(
                start.elapsed() < PATIENCE,
                "still not {condition}:\n{}",
                self.evaluate("document.body.innerText")
            );
            thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.wait_for(&format!("$({selector:?})"));
        self.string(&format!("$({selector:?}).textContent"))
    }

    pub fn click(&self, selector: &str) {
        post(&format!("{}/click", self.element(selector)), &json!({}));
    }

    /// Replaces a field's text, key by key.
    pub fn type_into(&self, selector: &str, text: &str) {
        let element = self.element(selector);
        self.evaluate(&format!("$({selector:?}).select()"));
        post(&format!("{element}/value"), &json!({ "text": text }));
    }

    pub fn upload(&self, selector: &str, files: &[PathBuf]) {
        let paths = Vec::from_iter(files.iter().map(|file| file.display().to_string()));
        let text = json!({ "text": paths.join("\n") });
        post(&format!("{}/value", self.element(selector)), &text);
    }

    fn element(&self, selector: &str) -> String {
        self.wait_for(&format!("$({selector:?})"));
        let found = post(
            &format!("{}/element", self.session),
            &json!({ "using": "css selector", "value": selector }),
        );
        format!(
            "{}/element/{}",
            self.session,
            found
                .as_object()
                .unwrap()
                .values()
                .next()
                .unwrap()
                .as_str()
                .unwrap()
        )
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        ureq::delete(&self.session)
            .config()
            .proxy(None)
            .build()
            .call()
            .ok();
    }
}
