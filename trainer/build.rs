//! Puts the page's sources into the binary, which builds them where it has no checkout.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

const SOURCES: &str = include_str!("src/site/sources.txt");

fn main() -> io::Result<()> {
    let [package, out] =
        ["CARGO_MANIFEST_DIR", "OUT_DIR"].map(|name| PathBuf::from(env::var_os(name).unwrap_or_default()));
    // Not the page's own files: a checkout reads those at run time, so that editing them rebuilds nothing.
    for source in ["src", "../shared", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
    }
    let mut entries = Vec::new();
    for source in SOURCES.lines() {
        copy(&package.join(".."), source, &out, &mut entries)?;
    }
    fs::write(out.join("sources.rs"), format!("&[{}]", entries.join(",")))
}

fn copy(root: &Path, name: &str, out: &Path, entries: &mut Vec<String>) -> io::Result<()> {
    if root.join(name).is_file() {
        let copy = out.join(entries.len().to_string());
        fs::write(&copy, fs::read(root.join(name))?)?;
        entries.push(format!("({name:?}, include_bytes!({copy:?}))"));
        return Ok(());
    }
    let mut children =
        fs::read_dir(root.join(name))?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| copy(root, &format!("{name}/{}", child.display()), out, entries))
}
