//! The built site, in a headless browser.

pub mod building;
pub mod check;
pub mod compare;
pub mod devices;
pub mod downloads;
pub mod explore;
pub mod layout;
pub mod story;
pub mod workshop;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    sync::LazyLock,
};

use doctora_core::site::{Manifest, Model};
use serde_json::Value;

use crate::support::{
    Doctora,
    browser::{Browser, WebGpu},
    host::Host,
    server::Background,
};

const MODELS: [&str; 3] = ["en-es", "en-de", "en-fr"];

/// The site of the shipped models, which is built once for all tests.
static SHIPPED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site");
    fs::remove_dir_all(&folder).ok();
    let built = Doctora::new().command("site --out").arg(&folder).output();
    let built = built.unwrap();
    assert!(
        built.status.success(),
        "{}",
        String::from_utf8_lossy(&built.stderr)
    );
    folder
});

/// A new browser on the shipped site, at this fragment.
fn visit(fragment: &str) -> (Host, Browser) {
    let host = Host::serve(&SHIPPED);
    let browser = Browser::start(WebGpu::Missing);
    browser.open(&format!("{}#{fragment}", host.url));
    (host, browser)
}

fn shipped_model(name: &str) -> Model {
    let json = fs::read(SHIPPED.join("site.json")).unwrap();
    let manifest: Manifest = serde_json::from_slice(&json).unwrap();
    let mut models = manifest.models.into_iter();
    models.find(|model| model.name == name).unwrap()
}

/// A site of its own, which `doctora serve` serves under a sub-path.
struct Site {
    doctora: Doctora,
    url: String,
    server: Option<Background>,
}

impl Site {
    fn new(doctora: Doctora, flags: &str) -> Self {
        doctora.ok(&format!("site {flags} --out host/a/b"), "");
        let (server, url) = Background::start(
            doctora
                .command("serve --site host --port 0")
                .stderr(Stdio::inherit()),
            "Doctora is at ",
        );
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self {
            doctora,
            url: format!("{url}a/b/"),
            server: Some(server),
        }
    }

    fn tiny() -> Self {
        Self::new(Doctora::new(), "--model $TINY")
    }

    fn folder(&self) -> PathBuf {
        self.doctora.path("host/a/b")
    }

    /// The first part of the weights.
    fn weights(&self) -> PathBuf {
        let manifest: Value =
            serde_json::from_str(&self.doctora.read("host/a/b/site.json")).unwrap();
        let part = &manifest["models"][0]["files"]["weights"][0];
        self.folder().join(part["path"].as_str().unwrap())
    }
}

/// The button that agrees to a download for the translations.
const OFFER: &str = ".card:not(#odds) .load";
const ARE_TRANSLATED: &str = "$('.original [aria-busy=false]') && $('.debiased [aria-busy=false]')";

/// Agrees to a download if one is offered, and returns both columns' translations.
#[track_caller]
fn translations(browser: &Browser) -> [String; 2] {
    browser.wait_for(&format!(
        "$('{OFFER}')?.click() || $('.retry') || {ARE_TRANSLATED}"
    ));
    shown_translations(browser)
}

/// As [`translations`], where no download may be needed.
#[track_caller]
fn translations_at_once(browser: &Browser) -> [String; 2] {
    browser.wait_for(&format!("$('{OFFER}') || $('.retry') || {ARE_TRANSLATED}"));
    shown_translations(browser)
}

#[track_caller]
fn shown_translations(browser: &Browser) -> [String; 2] {
    let obstacle = browser.evaluate("$('.card:not(#odds) .obstacle')?.textContent");
    assert_eq!(obstacle, Value::Null);
    ["original", "debiased"]
        .map(|column| browser.string(&format!("$('.{column} .sentence').dataset.text")))
}

/// Replaces the English at a stroke. The driver can type neither an emoji nor a tab.
fn enter(browser: &Browser, text: &str) {
    let text = serde_json::to_string(text).unwrap();
    browser.wait_for("$('#source')");
    browser.evaluate(&format!(
        "($('#source').value = {text}, $('#source').dispatchEvent(new Event('input')))"
    ));
}

/// Clicks the element and not its place, which an arriving translation can shift.
fn choose(browser: &Browser, group: &str, value: &str) {
    let input = format!("$(\"input[name={group}][value='{value}']\")");
    browser.wait_for(&format!("{input} && !{input}.disabled"));
    browser.evaluate(&format!("{input}.click()"));
}

fn press(browser: &Browser, key: &str) {
    browser.evaluate(&format!(
        "dispatchEvent(new KeyboardEvent('keydown', {{ key: '{key}' }}))"
    ));
}

/// The contents of the file that this button saves.
fn saved_by(browser: &Browser, button: &str) -> String {
    browser.evaluate(
        "HTMLAnchorElement.prototype.click = function () { window.saved = decodeURIComponent(this.href) }",
    );
    browser.wait_for(&format!("!$('{button}').disabled"));
    browser.click(button);
    browser.string("saved")
}
