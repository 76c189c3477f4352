//! Stores the whole site in the browser, where `offline.js` serves it from. Every file is checked
//! before it is kept, since a hotel's login page in its place would break the site.

use doctora_bridge::{
    browser::{describe, fetch, read_body, read_bytes, settle},
    protocol::{DOWNLOADS_CACHE, OFFLINE_CACHE},
};
use doctora_core::site::{Checksum, MANIFEST_PATH, Manifest};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Cache, DomException, RequestCache, Response, ResponseInit, ServiceWorkerRegistration,
};

use super::caches::{self, ROOT_PATH, is_named_by_contents};
use crate::state::SiteFiles;

const INDEX_PATH: &str = "index.html";
/// Some hosts add a script to every page, so the page is known by this text and not by its hash.
const INDEX_MARKER: &str = "doctora-not-loaded";
/// Neither the page's own HTML nor the manifest comes near this size.
const MAX_UNLISTED_BYTES: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq)]
pub enum StoredCopy {
    Absent,
    /// The copy is of an earlier build of the site.
    Outdated,
    /// A browser may drop what it has not promised to keep, Safari after a week without a visit.
    Current {
        is_promised: bool,
    },
}

/// A file that has been fetched and checked.
struct Fetched {
    bytes: Vec<u8>,
    /// The response's headers, which give the file's type.
    init: ResponseInit,
}

pub async fn stored_copy(manifest: &Manifest) -> StoredCopy {
    let Some(stored) = read_stored(MANIFEST_PATH).await else {
        return StoredCopy::Absent;
    };
    if !is_manifest(&stored, manifest) {
        return StoredCopy::Outdated;
    }
    let is_promised = is_true(window().navigator().storage().persisted()).await;
    StoredCopy::Current { is_promised }
}

/// `advance` is told each file's size once it is here. The error is a message for the visitor.
pub async fn store(manifest: &Manifest, advance: impl Fn(usize)) -> Result<(), String> {
    // Firefox asks the visitor, and nothing needs to wait for the answer.
    window().navigator().storage().persist().ok();
    let cache = caches::open(OFFLINE_CACHE).await.map_err(describe)?;
    // The files that may change are put in last and together, so that a failure mixes no two builds.
    let mut changeable = Vec::new();
    for (path, checksum) in &manifest.files {
        if path == INDEX_PATH {
            changeable.push((INDEX_PATH, fetch_index(INDEX_PATH).await?));
        } else if !is_named_by_contents(path) {
            changeable.push((path, fetch_listed(path, checksum).await?));
        } else if !is_stored_whole(path, checksum).await {
            put(&cache, path, fetch_listed(path, checksum).await?).await?;
        }
        advance(checksum.transferred);
    }
    changeable.push((ROOT_PATH, fetch_index(ROOT_PATH).await?));
    let fetched = fetch_anew(MANIFEST_PATH, MAX_UNLISTED_BYTES).await?;
    if !is_manifest(&fetched.bytes, manifest) {
        return Err(something_else(MANIFEST_PATH));
    }
    changeable.push((MANIFEST_PATH, fetched));
    for (path, fetched) in changeable {
        put(&cache, path, fetched).await?;
    }
    start_serving(&manifest.files).await.map_err(describe)
}

/// Removes the stored copy, and the models that were downloaded.
pub async fn remove(files: &SiteFiles) -> Result<(), JsValue> {
    let cache = caches::open(OFFLINE_CACHE).await?;
    let listed = files.keys().map(String::as_str);
    for path in [MANIFEST_PATH, ROOT_PATH].into_iter().chain(listed) {
        JsFuture::from(cache.delete_with_str(path)).await?;
    }
    for name in [OFFLINE_CACHE, DOWNLOADS_CACHE] {
        caches::keep_only(name, &SiteFiles::new()).await?;
    }
    let found = window().navigator().service_worker().get_registration();
    if let Ok(registration) = JsFuture::from(found)
        .await?
        .dyn_into::<ServiceWorkerRegistration>()
    {
        JsFuture::from(registration.unregister()?).await?;
    }
    Ok(())
}

async fn start_serving(files: &SiteFiles) -> Result<(), JsValue> {
    caches::keep_only(OFFLINE_CACHE, files).await?;
    // The stored copy serves in place of the files that the workers have kept.
    caches::keep_only(DOWNLOADS_CACHE, &SiteFiles::new()).await?;
    let workers = window().navigator().service_worker();
    JsFuture::from(workers.register("offline.js")).await?;
    JsFuture::from(workers.ready()?).await?;
    Ok(())
}

async fn fetch_listed(path: &str, checksum: &Checksum) -> Result<Fetched, String> {
    let fetched = fetch_anew(path, checksum.bytes).await?;
    if !has_checksum(&fetched.bytes, checksum).await {
        return Err(something_else(path));
    }
    Ok(fetched)
}

async fn fetch_index(path: &str) -> Result<Fetched, String> {
    let fetched = fetch_anew(path, MAX_UNLISTED_BYTES).await?;
    if !String::from_utf8_lossy(&fetched.bytes).contains(INDEX_MARKER) {
        return Err(something_else("the page"));
    }
    Ok(fetched)
}

async fn fetch_anew(path: &str, limit: usize) -> Result<Fetched, String> {
    let not_loaded = |cause| format!("{path} did not load, since {cause}");
    let response = fetch(path, RequestCache::Reload)
        .await
        .map_err(not_loaded)?;
    let bytes = read_body(&response, limit, |_| ())
        .await
        .map_err(not_loaded)?;
    let init = ResponseInit::new();
    init.set_headers(&response.headers());
    Ok(Fetched { bytes, init })
}

fn something_else(what: &str) -> String {
    format!(
        "the network sent something else in place of {what}. Log in to it if it wants you to, \
         and reload this page"
    )
}

async fn put(cache: &Cache, path: &str, mut fetched: Fetched) -> Result<(), String> {
    let response =
        Response::new_with_opt_u8_array_and_init(Some(&mut fetched.bytes), &fetched.init);
    let stored = cache.put_with_str(path, &response.map_err(describe)?);
    let Err(error) = JsFuture::from(stored).await else {
        return Ok(());
    };
    match error.dyn_ref::<DomException>().map(DomException::name) {
        Some(name) if name == "QuotaExceededError" => {
            Err("this browser has no room for it. Free some space, or leave private mode".into())
        }
        _ => Err("this browser refused to keep a file".into()),
    }
}

async fn read_stored(path: &str) -> Option<Vec<u8>> {
    let cache = caches::open(OFFLINE_CACHE).await.ok()?;
    let response: Response = settle(cache.match_with_str(path))
        .await
        .ok()?
        .dyn_into()
        .ok()?;
    read_bytes(response.array_buffer().ok()?).await.ok()
}

async fn is_stored_whole(path: &str, checksum: &Checksum) -> bool {
    match read_stored(path).await {
        Some(bytes) => has_checksum(&bytes, checksum).await,
        None => false,
    }
}

fn is_manifest(json: &[u8], manifest: &Manifest) -> bool {
    serde_json::from_slice::<Manifest>(json).is_ok_and(|parsed| parsed == *manifest)
}

/// The browser hashes, which is several times faster than this module could.
async fn has_checksum(bytes: &[u8], checksum: &Checksum) -> bool {
    let hashed = async {
        let subtle = window().crypto().ok()?.subtle();
        let digest = subtle.digest_with_str_and_u8_array("SHA-256", bytes).ok()?;
        let digest = read_bytes(digest).await.ok()?;
        Some(String::from_iter(
            digest.iter().map(|byte| format!("{byte:02x}")),
        ))
    };
    hashed.await.as_ref() == Some(&checksum.sha256)
}

async fn is_true(promise: Result<js_sys::Promise, JsValue>) -> bool {
    match promise {
        Ok(promise) => settle(promise).await.is_ok_and(|answer| answer.is_truthy()),
        Err(_) => false,
    }
}
