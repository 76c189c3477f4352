//! Model files: from the browser's cache or the site, and always checked against their hashes.

use doctora_shared::site::Asset;
use js_sys::Uint8Array;
use sha2::{Digest, Sha256};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, Response};

use super::{post, scope};
use crate::{
    browser::{describe, fetch},
    protocol::Event,
};

pub async fn load(assets: &[&Asset]) -> Result<Vec<Vec<u8>>, String> {
    let cache = open_cache().await;
    let total = assets.iter().map(|asset| asset.bytes).sum();
    let mut files: Vec<Vec<u8>> = Vec::new();
    for asset in assets {
        let earlier: usize = files.iter().map(Vec::len).sum();
        let report = |received| post(&Event::Downloading { received: earlier + received, total });
        files.push(match cached(cache.as_ref(), asset).await {
            Some(bytes) => bytes,
            None => download(cache.as_ref(), asset, report)
                .await
                .map_err(|cause| format!("The model did not download: {cause}."))?,
        });
    }
    Ok(files)
}

/// There is no cache over plain HTTP, or in some private windows.
async fn open_cache() -> Option<Cache> {
    let storage = scope().caches().ok().filter(|storage| !storage.is_undefined())?;
    Some(JsFuture::from(storage.open("doctora-models")).await.ok()?.unchecked_into())
}

async fn cached(cache: Option<&Cache>, asset: &Asset) -> Option<Vec<u8>> {
    let response = JsFuture::from(cache?.match_with_str(&asset.path)).await.ok()?.dyn_into().ok()?;
    read_verified(response, asset, |_| ()).await.ok()
}

async fn download(cache: Option<&Cache>, asset: &Asset, report: impl Fn(usize)) -> Result<Vec<u8>, String> {
    let response =
        fetch(&asset.path, if cache.is_some() { RequestCache::NoStore } else { RequestCache::NoCache }).await?;
    let mut bytes = read_verified(response, asset, report).await?;
    if let (Some(cache), Ok(copy)) = (cache, Response::new_with_opt_u8_array(Some(&mut bytes))) {
        // A full disk only means downloading again next time.
        JsFuture::from(cache.put_with_str(&asset.path, &copy)).await.ok();
    }
    Ok(bytes)
}

async fn read_verified(response: Response, asset: &Asset, report: impl Fn(usize)) -> Result<Vec<u8>, String> {
    let reader: ReadableStreamDefaultReader =
        response.body().ok_or("the answer was empty")?.get_reader().unchecked_into();
    let (mut bytes, mut hash) = (Vec::with_capacity(asset.bytes), Sha256::new());
    while bytes.len() <= asset.bytes {
        let next: ReadableStreamReadResult = JsFuture::from(reader.read()).await.map_err(describe)?.unchecked_into();
        let Ok(chunk) = next.get_value().dyn_into::<Uint8Array>().map(|chunk| chunk.to_vec()) else { break };
        hash.update(&chunk);
        bytes.extend(chunk);
        report(bytes.len().min(asset.bytes));
    }
    if format!("{:x}", hash.finalize()) == asset.sha256 {
        Ok(bytes)
    } else {
        Err("the server sent a damaged or different file".into())
    }
}
