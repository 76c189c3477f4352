//! The translation systems that Doctora comes with. Each is a *base*, which is a published model,
//! or a base with a *patch*, which is a small file of changes to it. Each has a folder in
//! `models/systems`, whose README describes the files.
//!
//! What users have stored may depend on the weights of the first release. So each system also has
//! its *first edition*, whose name ends in `-v1`.

use std::{io::Read, sync::LazyLock};

use doctora_core::site::Fix;
use flate2::read::GzDecoder;
use include_dir::{Dir, File, include_dir};
use serde::Deserialize;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../models/systems");

const FIRST_EDITION_ENDING: &str = "-v1";

pub struct Shipped {
    pub name: String,
    pub kind: Kind,
    pub is_first_edition: bool,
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
#[derive(Clone)]
pub struct TunedPatch {
    pub fix: Fix,
    pub bytes: Vec<u8>,
}

/// Today's systems, in the order of their names.
pub fn all() -> impl Iterator<Item = &'static Shipped> {
    every_edition().filter(|system| !system.is_first_edition)
}

pub fn every_edition() -> impl Iterator<Item = &'static Shipped> {
    static ALL: LazyLock<Vec<Shipped>> = LazyLock::new(|| {
        let current = FOLDER.dirs().map(Shipped::read);
        let first = FOLDER.dirs().map(Shipped::read_first_edition);
        current.chain(first).collect()
    });
    ALL.iter()
}

pub fn find(name: &str) -> Option<&'static Shipped> {
    every_edition().find(|system| system.name == name)
}

/// The first edition of today's system of this name.
pub fn first_edition(name: &str) -> Option<&'static Shipped> {
    find(&format!("{name}{FIRST_EDITION_ENDING}"))
}

/// The patches for the base of this name, in the order in which the page offers them.
pub fn tuned_patches(name: &str) -> Vec<TunedPatch> {
    let mut patches = Vec::new();
    for system in every_edition() {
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

/// The READMEs of all the systems and of the learned reader, as one text. They name each one's data,
/// and its terms.
pub fn cards() -> String {
    let mut texts: Vec<&str> = all().filter_map(Shipped::card).collect();
    texts.push(include_str!("../../../../models/reader/README.md"));
    texts.join("\n")
}

impl Shipped {
    fn read(folder: &'static Dir) -> Self {
        let name = folder.path().to_str().expect("a system's name is text");
        let description = folder
            .get_file(folder.path().join("system.toml"))
            .expect("it has a system.toml");
        let kind = toml::from_slice(description.contents()).expect("its system.toml is valid");
        Self {
            name: name.into(),
            kind,
            is_first_edition: false,
            folder,
        }
    }

    fn read_first_edition(folder: &'static Dir) -> Self {
        let mut system = Self::read(folder);
        system.name += FIRST_EDITION_ENDING;
        system.is_first_edition = true;
        if let Kind::Tuned { base, .. } = &mut system.kind {
            *base += FIRST_EDITION_ENDING;
        }
        system
    }

    /// A base has a patch only if it has a decoder of its own.
    pub fn has_patch(&self) -> bool {
        self.packed_patch().is_some()
    }

    pub fn patch(&self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        let unpacked = GzDecoder::new(self.packed_patch()?).read_to_end(&mut bytes);
        unpacked.expect("a shipped patch is gzipped");
        Some(bytes)
    }

    fn packed_patch(&self) -> Option<&'static [u8]> {
        self.file_of_edition("patch.safetensors.gz")
    }

    /// The system's stored translations of WinoMT, from which the page shows scores without a
    /// model.
    pub fn recording(&self) -> Option<&'static [u8]> {
        self.current_file("recording.json.xz")
    }

    /// The page's other stored results, such as the translations of its examples.
    pub fn exhibits(&self) -> Option<&'static [u8]> {
        self.current_file("exhibits.xz")
    }

    /// The system's README, which names its data and their terms.
    pub fn card(&self) -> Option<&'static str> {
        str::from_utf8(self.file_of_edition("README.md")?).ok()
    }

    /// A first edition has its own file in `v1` where today's system has another.
    fn file_of_edition(&self, name: &str) -> Option<&'static [u8]> {
        let own = self.file(&format!("v1/{name}"));
        own.filter(|_| self.is_first_edition).or(self.file(name))
    }

    fn current_file(&self, name: &str) -> Option<&'static [u8]> {
        self.file(name).filter(|_| !self.is_first_edition)
    }

    fn file(&self, name: &str) -> Option<&'static [u8]> {
        self.folder
            .get_file(self.folder.path().join(name))
            .map(File::contents)
    }
}
