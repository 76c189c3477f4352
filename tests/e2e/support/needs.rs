//! What some tests need beyond the checkout, and what to tell somebody who lacks it.

use std::{
    env,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use doctora_files::{datasets, storage};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Data,
    Browser,
    Axe,
    Vulkan,
}

impl Need {
    pub fn is_met(self) -> bool {
        match self {
            Self::Data => data_folder().join(datasets::WINOMT).exists(),
            Self::Browser => which::which("chromedriver").is_ok(),
            Self::Axe => axe_script().exists(),
            Self::Vulkan => {
                let has_driver =
                    !cfg!(target_os = "linux") || Path::new("/usr/share/vulkan/icd.d").exists();
                cfg!(feature = "gpu") && has_driver
            }
        }
    }

    /// What is missing, and how to get it.
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Data => {
                "the public data, which could not be downloaded; run the tests again with a network"
            }
            Self::Browser => "Chromium and chromedriver; `.ci/install` installs them",
            Self::Axe => "axe-core, the accessibility checker; `.ci/install` installs it",
            Self::Vulkan => "a Vulkan driver; `.ci/install` installs one",
        }
    }
}

pub fn axe_script() -> PathBuf {
    storage::cache().unwrap().join("tools/axe/axe.min.js")
}

/// `DOCTORA_DATA` if it has the public data, and otherwise a folder in the cache that it is
/// downloaded to.
pub fn data_folder() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let named = PathBuf::from(env::var_os("DOCTORA_DATA").unwrap_or_default());
        if named.join(datasets::WINOMT).exists() {
            return named;
        }
        let cache = storage::cache().unwrap();
        match datasets::names().try_for_each(|name| datasets::find(name).map(drop)) {
            Ok(()) => cache.join("data"),
            Err(error) => {
                eprintln!("warning: {error:#}");
                named
            }
        }
    });
    &FOLDER
}
