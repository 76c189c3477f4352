//! Compiles the page, when its sources have changed.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{Tools, run};
use crate::storage;

const SOURCES: [&str; 7] = ["Cargo.lock", "Cargo.toml", "Trunk.toml", ".cargo", "index.html", "shared", "web"];

/// The folder that holds the built page.
pub fn build() -> Result<PathBuf> {
    let checkout = checkout()?;
    let cache = storage::cache()?;
    let (page, stamp) = (cache.join("page"), cache.join("page.sources"));
    let sources = fingerprint(&checkout)?;
    if page.join("index.html").is_file() && fs::read_to_string(&stamp).is_ok_and(|stamp| stamp == sources) {
        return Ok(page);
    }
    let tools = Tools::set_up()?;
    eprintln!("Building the page. The first time takes 15 to 20 minutes on two cores.");
    storage::write(&stamp, b"")?;
    run(tools.command("trunk")?.current_dir(&checkout).args(["build", "--release", "--dist"]).arg(&page))?;
    storage::write(&stamp, sources.as_bytes())?;
    Ok(page)
}

/// The sources are read at run time, so that editing the page does not rebuild this binary.
fn checkout() -> Result<PathBuf> {
    // Cargo sets the variable when it runs a program, which matters where checkouts share a target folder.
    let crates = storage::variable("CARGO_MANIFEST_DIR").into_iter().chain([env!("CARGO_MANIFEST_DIR").into()]);
    let mut roots = crates.filter_map(|folder: String| Path::new(&folder).parent().map(Path::to_owned));
    let root = roots.find(|root| SOURCES.iter().all(|source| root.join(source).exists()));
    root.context("the page's sources are gone from where this binary was built; run it with `cargo run` in a checkout")
}

fn fingerprint(checkout: &Path) -> Result<String> {
    let mut listing = String::new();
    for entry in SOURCES.iter().flat_map(|source| WalkDir::new(checkout.join(source)).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file() {
            listing += &format!("{} {}\n", storage::sha256_of_file(&path)?, path.strip_prefix(checkout)?.display());
        }
    }
    Ok(storage::sha256(listing.as_bytes()))
}
