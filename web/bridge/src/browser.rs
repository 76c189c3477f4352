//! Small bridges to JavaScript that work in a window and in a worker alike.

use std::pin::pin;

use futures::future::{Either, select};
use js_sys::{Function, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestInit, Response,
};

/// A server that sends nothing for this long has stalled.
const STALL_SECONDS: u32 = 20;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetch)]
    fn global_fetch(url: &str, options: &RequestInit) -> Promise;
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, milliseconds: u32);
}

/// The message of a thrown value.
pub fn describe(error: JsValue) -> String {
    match error.dyn_ref::<js_sys::Error>() {
        Some(error) => error.message().into(),
        None => format!("{error:?}"),
    }
}

/// The value of a promise, or the message of what it threw.
pub async fn settle(promise: Promise) -> Result<JsValue, String> {
    JsFuture::from(promise).await.map_err(describe)
}

/// As [`settle`], for a promise that waits for the network and so may never settle.
pub async fn from_network(promise: Promise) -> Result<JsValue, String> {
    match within(STALL_SECONDS, JsFuture::from(promise)).await {
        Some(Ok(value)) => Ok(value),
        Some(Err(_)) => Err("the connection failed".into()),
        None => Err("the server stopped sending".into()),
    }
}

/// A successful response for a path of the site.
pub async fn fetch(path: &str, cache: RequestCache) -> Result<Response, String> {
    let options = RequestInit::new();
    options.set_cache(cache);
    let response: Response = from_network(global_fetch(path, &options))
        .await?
        .unchecked_into();
    if !response.ok() {
        return Err(format!("the server answered {}", response.status()));
    }
    Ok(response)
}

/// For a small file, which must arrive whole before the connection counts as stalled.
pub async fn fetch_text(path: &str) -> Result<String, String> {
    let response = fetch(path, RequestCache::NoCache).await?;
    let text = from_network(response.text().map_err(describe)?).await?;
    Ok(text.as_string().unwrap_or_default())
}

/// A response's body. `report` is told how many bytes have come, and no more than `limit` are read.
pub async fn read_body(
    response: &Response,
    limit: usize,
    report: impl Fn(usize),
) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let Some(stream) = response.body() else {
        return Ok(bytes);
    };
    let reader: ReadableStreamDefaultReader = stream.get_reader().unchecked_into();
    while bytes.len() <= limit {
        let next = from_network(reader.read()).await;
        // A stalled connection would otherwise stay open, and block the next try. The future
        // keeps a failure to cancel from being reported.
        let next = next.inspect_err(|_| drop(JsFuture::from(reader.cancel())))?;
        let next: ReadableStreamReadResult = next.unchecked_into();
        let Ok(chunk) = next.get_value().dyn_into::<Uint8Array>() else {
            break;
        };
        bytes.extend(chunk.to_vec());
        report(bytes.len().min(limit));
    }
    Ok(bytes)
}

/// The bytes of a promised `ArrayBuffer`.
pub async fn read_bytes(promise: Promise) -> Result<Vec<u8>, String> {
    let buffer = settle(promise).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

pub async fn sleep(seconds: u32) {
    let timer = Promise::new(&mut |resolve, _| set_timeout(&resolve, 1000 * seconds));
    JsFuture::from(timer).await.ok();
}

/// The result of `work`, or `None` if it has not finished in time.
pub async fn within<T>(seconds: u32, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(sleep(seconds))).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}
