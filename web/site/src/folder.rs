//! The site's folder, and the list of what has been put in it.

use std::{
    cmp,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use doctora_core::site::{Asset, MANIFEST_PATH};
use doctora_files::{output, storage};
use zlib_rs::{DeflateConfig, ReturnCode, Strategy};

/// A file of at least this many bytes gets a gzipped copy beside it, for `serve` and other hosts
/// that compress nothing themselves.
const WORTH_COMPRESSING: usize = 100_000;

pub struct SiteFolder {
    root: PathBuf,
    /// The size of each file of this site, by its path. An earlier site may have left other files
    /// in the folder.
    pub files: BTreeMap<String, usize>,
}

impl SiteFolder {
    /// The folder must be new, or hold an earlier site. Nothing in it is deleted.
    pub fn claim(root: &Path) -> Result<Self> {
        let manifest = root.join(MANIFEST_PATH);
        let json = fs::read(&manifest).unwrap_or_default();
        let is_site = serde_json::from_slice::<serde_json::Value>(&json)
            .is_ok_and(|json| json["models"].is_array());
        if !is_site {
            output::ensure_vacant(root)?;
            // This marks the folder as a site, so that a run that is interrupted can be repeated.
            output::write(&manifest, br#"{"models": []}"#)?;
        }
        output::ensure_replaceable(&manifest)?;
        output::ensure_replaceable(&root.join("index.html"))?;
        Ok(Self {
            root: root.into(),
            files: BTreeMap::new(),
        })
    }

    /// Adds a file, and a gzipped copy if the file is large.
    pub fn add_file(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write(path, bytes)?;
        let packed = self.root.join(format!("{path}.gz"));
        // An earlier copy must not stay behind, or it would be served in the new file's place.
        if bytes.len() >= WORTH_COMPRESSING || packed.exists() {
            output::write(&packed, &gzip(bytes, Strategy::Default)?)?;
        }
        Ok(())
    }

    /// Adds `value` as a JSON file that is named after its hash, and returns the file's path.
    pub fn add_json(&mut self, value: &impl serde::Serialize) -> Result<String> {
        let json = serde_json::to_vec(value)?;
        let path = format!("data/{:.20}.json", storage::sha256(&json));
        self.add_file(&path, &json)?;
        Ok(path)
    }

    /// Adds a gzipped model file, which a worker will unpack and check against its hash.
    pub fn add_asset(&mut self, bytes: &[u8]) -> Result<Asset> {
        let sha256 = storage::sha256(bytes);
        // It is not named .gz, which some hosts would unpack themselves.
        let path = format!("models/{sha256:.20}.bin");
        // Models share most of their files, so this one may have been written already.
        if !self.files.contains_key(&path) {
            // Weights repeat only by chance, and pack smaller if only runs of one byte are sought.
            let ordinary = gzip(bytes, Strategy::Default)?;
            let by_runs = gzip(bytes, Strategy::Rle)?;
            self.write(&path, &cmp::min_by_key(ordinary, by_runs, Vec::len))?;
        }
        Ok(Asset {
            transferred: self.files[&path],
            path,
            bytes: bytes.len(),
            sha256,
        })
    }

    /// Adds a file with no gzipped copy.
    pub fn write(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.files.insert(path.into(), bytes.len());
        output::write(&self.root.join(path), bytes)
    }
}

fn gzip(bytes: &[u8], strategy: Strategy) -> Result<Vec<u8>> {
    /// To zlib, this means the largest window and gzip's header.
    const GZIP_WINDOW_BITS: i32 = 31;
    const HEADER_BYTES: usize = 18;
    let config = DeflateConfig {
        window_bits: GZIP_WINDOW_BITS,
        strategy,
        ..DeflateConfig::default()
    };
    let mut room = vec![0; zlib_rs::compress_bound(bytes.len()) + HEADER_BYTES];
    let (packed, code) = zlib_rs::compress_slice(&mut room, bytes, config);
    ensure!(code == ReturnCode::Ok, "gzip failed: {code:?}");
    Ok(packed.to_vec())
}
