//! Puts the page's sources into the binary, which builds them where it has no checkout.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

const SOURCES: &str = include_str!("../web/site/src/sources.txt");
/// The workspace's other members. Cargo wants each one's manifest, and a file for each of its
/// targets.
const OTHER_MEMBERS: [&str; 7] = [
    "trainer",
    "trainer/data",
    "trainer/files",
    "trainer/learn",
    "trainer/measure",
    "trainer/systems",
    "web/site",
];

fn main() -> Result<(), Box<dyn Error>> {
    // The page's own files are not watched. A checkout reads those at run time, so editing them
    // rebuilds nothing.
    for source in [
        "src",
        "../shared",
        "../Cargo.lock",
        "../models/reader/reader.safetensors",
    ] {
        println!("cargo::rerun-if-changed={source}");
    }
    let root = Path::new("..");
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?);
    let manifests = OTHER_MEMBERS.map(|member| format!("{member}/Cargo.toml"));

    let mut entries = Vec::new();
    for source in SOURCES.lines().chain(manifests.iter().map(String::as_str)) {
        for entry in WalkDir::new(root.join(source)).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                let name = path
                    .strip_prefix(root)?
                    .to_string_lossy()
                    .replace('\\', "/");
                let copy = out.join(entries.len().to_string());
                fs::write(&copy, fs::read(&path)?)?;
                entries.push(format!("({name:?}, include_bytes!({copy:?}))"));
            }
        }
    }
    for member in OTHER_MEMBERS {
        entries
            .extend(["lib", "main"].map(|target| format!(r#"("{member}/src/{target}.rs", b"")"#)));
    }
    Ok(fs::write(
        out.join("sources.rs"),
        format!("&[{}]", entries.join(",")),
    )?)
}
