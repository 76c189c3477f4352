//! The built page: beside a released binary, or compiled from a checkout or from the binary's own copy of its sources.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use walkdir::WalkDir;

use super::{Tools, run};
use crate::storage;

/// Beside the binary in a release archive.
pub const RELEASED: &str = "doctora-page";
const SOURCES: &str = include_str!("sources.txt");
static CARRIED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The folder that holds it.
pub fn build() -> Result<PathBuf> {
    let binary = env::current_exe()?.canonicalize()?;
    if binary.with_file_name(RELEASED).join("index.html").is_file() {
        return Ok(binary.with_file_name(RELEASED));
    }
    let cache = storage::cache()?;
    let root = checkout(&binary).map_or_else(|| unpack(cache.join("page-sources")), Ok)?;
    let (page, stamp, sources) = (cache.join("page"), cache.join("page.sources"), fingerprint(&root)?);
    if page.join("index.html").is_file() && fs::read_to_string(&stamp).is_ok_and(|stamp| stamp == sources) {
        return Ok(page);
    }
    let tools = Tools::set_up()?;
    eprintln!("Building the page. The first time takes 15 to 30 minutes on two cores.");
    storage::write(&stamp, b"")?;
    run(tools.command("trunk")?.current_dir(&root).args(["build", "--release", "--dist"]).arg(&page))?;
    storage::write(&stamp, sources.as_bytes())?;
    Ok(page)
}

/// Only for a binary in a target folder. An installed one must not follow a checkout that has moved on.
fn checkout(binary: &Path) -> Option<PathBuf> {
    // Cargo sets the variable when it runs a program, which matters where checkouts share a target folder.
    let crates = storage::variable("CARGO_MANIFEST_DIR").into_iter().chain([env!("CARGO_MANIFEST_DIR").into()]);
    let mut roots = crates.filter_map(|folder: String| Path::new(&folder).parent().map(Path::to_owned));
    roots
        .find(|root| binary.with_file_name("deps").is_dir() && SOURCES.lines().all(|source| root.join(source).exists()))
}

fn unpack(root: PathBuf) -> Result<PathBuf> {
    if root.exists() {
        fs::remove_dir_all(&root)?;
    }
    // Cargo wants every member of the workspace to have a target.
    for (name, bytes) in CARRIED.iter().chain(&[("trainer/src/main.rs", &b""[..])]) {
        storage::write(&root.join(name), bytes)?;
    }
    Ok(root)
}

fn fingerprint(root: &Path) -> Result<String> {
    let mut listing = String::new();
    for entry in SOURCES.lines().flat_map(|source| WalkDir::new(root.join(source)).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file() {
            listing += &format!("{} {}\n", storage::sha256_of_file(&path)?, path.strip_prefix(root)?.display());
        }
    }
    Ok(storage::sha256(listing.as_bytes()))
}
