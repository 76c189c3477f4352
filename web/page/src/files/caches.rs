//! Looks into the browser's two caches: the workers' downloads, and the stored copy of the site.
//! Other sites of this host share them, and their files are left alone.

use std::collections::BTreeSet;

use doctora_bridge::protocol::{DOWNLOADS_CACHE, OFFLINE_CACHE};
use js_sys::{Array, Reflect};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, Request, Url};

use crate::state::SiteFiles;

/// The page's own address, which the manifest does not list.
pub const ROOT_PATH: &str = "./";

/// Plain HTTP has neither caches nor service workers.
pub fn exist() -> bool {
    window().is_secure_context()
        && Reflect::has(&window().navigator(), &"serviceWorker".into()).unwrap_or(false)
}

pub async fn open(name: &str) -> Result<Cache, JsValue> {
    let cache = JsFuture::from(window().caches()?.open(name)).await?;
    Ok(cache.unchecked_into())
}

/// The files in `models/` and `data/` are named after their hashes, so they never change.
pub fn is_named_by_contents(path: &str) -> bool {
    matches!(path.rsplit_once('/'), Some(("models" | "data", _)))
}

/// The paths of this site that need no download.
pub async fn stored_paths() -> BTreeSet<String> {
    let mut stored = BTreeSet::new();
    if exist() {
        for name in [DOWNLOADS_CACHE, OFFLINE_CACHE] {
            stored.extend(paths_in(name).await.unwrap_or_default());
        }
    }
    stored
}

/// Drops the models that an earlier build of this site had.
pub async fn forget_old_downloads(files: &SiteFiles) {
    if exist() {
        // A failure only leaves them for the next visit.
        keep_only(DOWNLOADS_CACHE, files).await.ok();
    }
}

/// Deletes this site's models and data from a cache, except for `files`.
pub async fn keep_only(name: &str, files: &SiteFiles) -> Result<(), JsValue> {
    let cache = open(name).await?;
    for path in paths_in(name).await? {
        if is_named_by_contents(&path) && !files.contains_key(&path) {
            JsFuture::from(cache.delete_with_str(&path)).await?;
        }
    }
    Ok(())
}

async fn paths_in(name: &str) -> Result<Vec<String>, JsValue> {
    let root = Url::new_with_base(ROOT_PATH, &window().location().href()?)?.href();
    let keys = open(name).await?.keys();
    let requests: Array = JsFuture::from(keys).await?.unchecked_into();
    let mut paths = Vec::new();
    for request in requests.iter() {
        let url = request.unchecked_into::<Request>().url();
        paths.extend(url.strip_prefix(&root).map(String::from));
    }
    Ok(paths)
}
