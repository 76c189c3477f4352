//! The built site, in headless Chromium.

pub mod building;
pub mod check;
pub mod devices;
pub mod views;
pub mod workshop;

use std::{path::PathBuf, process::Stdio};

use serde_json::Value;

use crate::support::{Doctora, browser::Browser, server::Background};

/// A site that is served under a sub-path.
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

    fn weights(&self) -> PathBuf {
        let manifest: Value =
            serde_json::from_str(&self.doctora.read("host/a/b/site.json")).unwrap();
        self.doctora.path("host/a/b").join(
            manifest["models"][0]["files"]["weights"]["path"]
                .as_str()
                .unwrap(),
        )
    }
}

#[track_caller]
fn translations(browser: &Browser) -> [String; 2] {
    browser.wait_for(
        "$('#retry') || $('.original [aria-busy=false]') && $('.debiased [aria-busy=false]')",
    );
    assert_eq!(
        browser.evaluate("$('#status .problem')?.textContent"),
        Value::Null
    );
    ["original", "debiased"].map(|column| {
        browser
            .evaluate(&format!("$('.{column} .sentence').dataset.text"))
            .as_str()
            .unwrap()
            .into()
    })
}

/// Clicks the element and not its place, which an arriving translation can shift.
fn choose(browser: &Browser, group: &str, value: &str) {
    let input = format!("$(\"input[name={group}][value='{value}']\")");
    browser.wait_for(&format!("{input} && !{input}.disabled"));
    browser.evaluate(&format!("{input}.click()"));
}
