//! The site's folder, and the list of what has been put in it.

use std::{
    cmp,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use doctora_core::site::{Asset, AssetPart, Checksum, MANIFEST_PATH};
use doctora_files::{output, storage};
use zlib_rs::{DeflateConfig, ReturnCode, Strategy};

/// A file of at least this many bytes gets a gzipped copy beside it, for `serve` and other hosts
/// that compress nothing themselves.
const WORTH_COMPRESSING: usize = 100_000;
/// A download that breaks off loses at most this much, and every static host takes such a file.
const PART_BYTES: usize = 4 << 20;

pub struct SiteFolder {
    root: PathBuf,
    /// The files of this site, by their paths. An earlier site may have left others in the folder.
    pub files: BTreeMap<String, Checksum>,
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
        let packed_path = self.root.join(format!("{path}.gz"));
        let mut transferred = bytes.len();
        // An earlier copy must not stay behind, or it would be served in the new file's place.
        if bytes.len() >= WORTH_COMPRESSING || packed_path.exists() {
            let packed = gzip(bytes, Strategy::Default)?;
            output::write(&packed_path, &packed)?;
            transferred = packed.len();
        }
        self.write(path, bytes, transferred)
    }

    /// Adds `value` as a JSON file that is named after its hash, and returns the file's path.
    pub fn add_json(&mut self, value: &impl serde::Serialize) -> Result<String> {
        let json = serde_json::to_vec(value)?;
        let path = format!("data/{:.20}.json", storage::sha256(&json));
        self.add_file(&path, &json)?;
        Ok(path)
    }

    /// Adds a model's file in gzipped parts, which a worker will unpack and check.
    pub fn add_asset(&mut self, bytes: &[u8]) -> Result<Asset> {
        let parts = bytes.chunks(PART_BYTES).map(|part| self.add_part(part));
        Ok(Asset(parts.collect::<Result<_>>()?))
    }

    fn add_part(&mut self, bytes: &[u8]) -> Result<AssetPart> {
        let sha256 = storage::sha256(bytes);
        // It is not named .gz, which some hosts would unpack themselves.
        let path = format!("models/{sha256:.20}.bin");
        // Models share most of their files, so this one may have been written already.
        if !self.files.contains_key(&path) {
            // Weights repeat only by chance, and pack smaller if only runs of one byte are sought.
            let ordinary = gzip(bytes, Strategy::Default)?;
            let by_runs = gzip(bytes, Strategy::Rle)?;
            let packed = cmp::min_by_key(ordinary, by_runs, Vec::len);
            self.write(&path, &packed, packed.len())?;
        }
        Ok(AssetPart {
            transferred: self.files[&path].transferred,
            path,
            bytes: bytes.len(),
            sha256,
        })
    }

    pub fn write_manifest(&self, json: &[u8]) -> Result<()> {
        output::write(&self.root.join(MANIFEST_PATH), json)
    }

    fn write(&mut self, path: &str, bytes: &[u8], transferred: usize) -> Result<()> {
        let checksum = Checksum {
            bytes: bytes.len(),
            transferred,
            sha256: storage::sha256(bytes),
        };
        self.files.insert(path.into(), checksum);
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
