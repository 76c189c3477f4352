//! Fetches a model's files part by part, from the browser's cache or from the site, and checks each
//! part against its hash. A part is kept as soon as it is here, so a download can be resumed.

use doctora_bridge::{
    browser::{describe, fetch, read_body, read_bytes, settle},
    protocol::{DOWNLOADS_CACHE, Event, OFFLINE_CACHE},
};
use doctora_core::site::{Asset, AssetPart};
use sha2::{Digest, Sha256};
use wasm_bindgen::prelude::*;
use web_sys::{Cache, ReadableStream, RequestCache, Response};

use crate::scope::{post, scope};

const DAMAGED: &str = "the server sent a damaged or different file, perhaps a login page";

// web-sys keeps this behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    type DecompressionStream;
    #[wasm_bindgen(constructor, catch)]
    fn new(format: &str) -> Result<DecompressionStream, JsValue>;

    type Pipe;
    #[wasm_bindgen(method, js_name = pipeThrough)]
    fn pipe_through(this: &Pipe, filter: &DecompressionStream) -> ReadableStream;
}

/// The contents of each file, in order. The page is told their progress as that of one download.
pub async fn load(assets: &[&Asset]) -> Result<Vec<Vec<u8>>, String> {
    let cache = open_cache(DOWNLOADS_CACHE).await;
    let mut download = Download::of_missing_parts(assets, cache).await;
    let mut files = Vec::new();
    for Asset(parts) in assets {
        let mut file = Vec::with_capacity(parts.iter().map(|part| part.bytes).sum());
        for part in parts {
            file.extend(download.read(part).await?);
        }
        files.push(file);
    }
    Ok(files)
}

pub async fn load_one(asset: &Asset) -> Result<Vec<u8>, String> {
    Ok(load(&[asset]).await?.remove(0))
}

/// Both counts are of the parts that must come over the network.
struct Download {
    /// There is no cache over plain HTTP, or in some private windows.
    cache: Option<Cache>,
    received: usize,
    total: usize,
}

impl Download {
    async fn of_missing_parts(assets: &[&Asset], cache: Option<Cache>) -> Self {
        let mut total = 0;
        for part in assets.iter().flat_map(|asset| &asset.0) {
            let is_kept = find(cache.as_ref(), part).await.is_some();
            if !(part.is_own() || is_kept || is_stored_offline(part).await) {
                total += part.transferred;
            }
        }
        Self {
            cache,
            received: 0,
            total,
        }
    }

    async fn read(&mut self, part: &AssetPart) -> Result<Vec<u8>, String> {
        if part.is_own() {
            let own = read_own(part).await;
            return own.map_err(|cause| format!("Your file cannot be read: {cause}."));
        }
        // A damaged copy counts as none.
        if let Some(kept) = find(self.cache.as_ref(), part).await
            && let Some(bytes) = verified(&kept, part).await
        {
            return Ok(bytes);
        }
        let fetched = self.fetch(part).await;
        fetched.map_err(|cause| format!("The model did not download: {cause}."))
    }

    async fn fetch(&mut self, part: &AssetPart) -> Result<Vec<u8>, String> {
        // Where the worker keeps a copy, the browser's HTTP cache need not keep a second one.
        let http_cache = match self.cache {
            Some(_) => RequestCache::NoStore,
            None => RequestCache::NoCache,
        };
        let total = self.total;
        let report = |bytes: usize| {
            let received = total.min(self.received + bytes);
            post(&Event::Downloading { received, total });
        };
        report(0);
        let response = fetch(&part.path, http_cache).await?;
        let mut packed = read_body(&response, part.transferred, report).await?;
        self.received += part.transferred;
        let unpacked = gunzip(&mut packed).map_err(describe)?;
        let mut bytes = verified(&unpacked, part).await.ok_or(DAMAGED)?;

        if let Some(cache) = &self.cache
            && !is_stored_offline(part).await
            && let Ok(copy) = Response::new_with_opt_u8_array(Some(&mut bytes))
        {
            // A full disk only means downloading again next time.
            settle(cache.put_with_str(&part.path, &copy)).await.ok();
        }
        Ok(bytes)
    }
}

async fn read_own(part: &AssetPart) -> Result<Vec<u8>, String> {
    let response = fetch(&part.path, RequestCache::Default).await?;
    read_bytes(response.array_buffer().map_err(describe)?).await
}

fn gunzip(packed: &mut [u8]) -> Result<Response, JsValue> {
    let stream = Response::new_with_opt_u8_array(Some(packed))?.body();
    let stream: Pipe = stream.ok_or("it is empty")?.unchecked_into();
    let unpacked = stream.pipe_through(&DecompressionStream::new("gzip")?);
    Response::new_with_opt_readable_stream(Some(&unpacked))
}

/// The body, if it has the part's hash.
async fn verified(response: &Response, part: &AssetPart) -> Option<Vec<u8>> {
    let bytes = read_body(response, part.bytes, |_| ()).await.ok()?;
    (format!("{:x}", Sha256::digest(&bytes)) == part.sha256).then_some(bytes)
}

async fn open_cache(name: &str) -> Option<Cache> {
    let storage = scope().caches().ok()?;
    if storage.is_undefined() {
        return None;
    }
    Some(settle(storage.open(name)).await.ok()?.unchecked_into())
}

async fn find(cache: Option<&Cache>, part: &AssetPart) -> Option<Response> {
    let found = settle(cache?.match_with_str(&part.path)).await;
    found.ok()?.dyn_into().ok()
}

async fn is_stored_offline(part: &AssetPart) -> bool {
    let cache = open_cache(OFFLINE_CACHE).await;
    find(cache.as_ref(), part).await.is_some()
}
