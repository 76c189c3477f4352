//! The translation systems that Doctora comes with. Each is a *base*, which is a published model,
//! or a base with a *patch*, which is a small file of changes to it. Each has a folder in
//! `models/systems`, whose README describes the files.

use std::sync::LazyLock;

use doctora_core::site::Fix;
use include_dir::{Dir, File, include_dir};
use serde::Deserialize;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../models/systems");

pub struct Shipped {
    pub name: &'static str,
    pub kind: Kind,
    folder: &'static Dir<'static>,
}

/// The contents of a `system.toml`.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Kind {
    /// An int8 copy of one of the catalogue's sources.
    Base { source: String, target: String },
    /// A base with a patch that debiases it.
    Tuned { base: String, fix: Fix },
}

/// A patch that debiases a base.
#[derive(Clone, Copy)]
pub struct TunedPatch {
    pub fix: Fix,
    pub bytes: &'static [u8],
}

/// In the order of their names.
pub fn all() -> &'static [Shipped] {
    static ALL: LazyLock<Vec<Shipped>> =
        LazyLock::new(|| FOLDER.dirs().map(Shipped::read).collect());
    &ALL
}

pub fn find(name: &str) -> Option<&'static Shipped> {
    all().iter().find(|system| system.name == name)
}

/// The patches for the base of this name, in the order in which the page offers them.
pub fn tuned_patches(name: &str) -> Vec<TunedPatch> {
    let mut patches = Vec::new();
    for system in all() {
        if let Kind::Tuned { base, fix } = &system.kind
            && base == name
            && let Some(bytes) = system.patch()
        {
            patches.push(TunedPatch { fix: *fix, bytes });
        }
    }
    patches.sort_by_key(|patch| Fix::ALL.iter().position(|&fix| fix == patch.fix));
    patches
}

/// The READMEs of all the systems as one text. They name each system's data, and its terms.
pub fn cards() -> String {
    let texts: Vec<&str> = all().iter().filter_map(Shipped::card).collect();
    texts.join("\n")
}

impl Shipped {
    fn read(folder: &'static Dir) -> Self {
        let name = folder.path().to_str().expect("a system's name is text");
        let description = folder
            .get_file(folder.path().join("system.toml"))
            .expect("it has a system.toml");
        let kind = toml::from_slice(description.contents()).expect("its system.toml is valid");
        Self { name, kind, folder }
    }

    /// The system's patch. A base has one only if it has a decoder of its own. Users' patches build
    /// on a base's patch, so that one never changes.
    pub fn patch(&self) -> Option<&'static [u8]> {
        self.file("patch.safetensors")
    }

    /// The system's stored translations of WinoMT, from which the page shows scores without a
    /// model.
    pub fn recording(&self) -> Option<&'static [u8]> {
        self.file("recording.json.xz")
    }

    /// The page's other stored results, such as the translations of its examples.
    pub fn exhibits(&self) -> Option<&'static [u8]> {
        self.file("exhibits.xz")
    }

    /// The system's README, which names its data and their terms.
    pub fn card(&self) -> Option<&'static str> {
        str::from_utf8(self.file("README.md")?).ok()
    }

    fn file(&self, name: &str) -> Option<&'static [u8]> {
        self.folder
            .get_file(self.folder.path().join(name))
            .map(File::contents)
    }
}
