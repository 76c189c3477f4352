//! Stores the whole site in the browser. `offline.js` answers from that copy when the network does not.

use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::Cache;

/// Plain HTTP has neither a cache nor service workers.
pub fn is_possible() -> bool {
    window().is_secure_context()
        && js_sys::Reflect::has(&window().navigator(), &"serviceWorker".into()).unwrap_or(false)
}

/// `advance` is told each file's size once it is stored.
pub async fn store(files: Vec<(String, usize)>, advance: impl Fn(usize)) -> Result<(), JsValue> {
    let cache: Cache = JsFuture::from(window().caches()?.open("doctora-offline")).await?.unchecked_into();
    for (path, bytes) in files.into_iter().chain([("./".into(), 0)]) {
        JsFuture::from(cache.add_with_str(&path)).await?;
        advance(bytes);
    }
    let workers = window().navigator().service_worker();
    JsFuture::from(workers.register("offline.js")).await?;
    JsFuture::from(workers.ready()?).await.map(drop)
}
