//! Asks the browser for its WebGPU adapter, which is its handle on a GPU, before any GPU code is
//! downloaded.

use doctora_bridge::browser::within;
use js_sys::{Function, Promise, Reflect};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

/// A browser that takes longer to name its adapter is taken to have none.
const TIMEOUT_SECONDS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Adapter {
    Hardware,
    /// WebGPU is emulated on the CPU, which is a hundred times slower than using the CPU directly.
    Software,
    Missing,
}

pub async fn detect() -> Adapter {
    let Some(adapter) = request().await else {
        return Adapter::Missing;
    };
    let info = property(&adapter, "info").unwrap_or_default();
    // Older browsers have the flag on the adapter itself.
    let is_fallback = has_fallback_flag(&info) || has_fallback_flag(&adapter);
    let is_swiftshader = property(&info, "architecture").is_some_and(|name| name == "swiftshader");
    if is_fallback || is_swiftshader {
        Adapter::Software
    } else {
        Adapter::Hardware
    }
}

/// Whatever the browser tells of its adapter.
pub async fn name() -> String {
    let Some(adapter) = request().await else {
        return "none".into();
    };
    let info = property(&adapter, "info").unwrap_or_default();
    let keys = ["vendor", "architecture", "device", "description"];
    let known = keys
        .into_iter()
        .filter_map(|key| property(&info, key)?.as_string());
    Vec::from_iter(known).join(" ").trim().into()
}

/// Calls `navigator.gpu.requestAdapter` by reflection, since web-sys keeps WebGPU behind a
/// compiler flag.
async fn request() -> Option<JsValue> {
    let gpu = property(&window().navigator(), "gpu")?;
    let request_adapter: Function = property(&gpu, "requestAdapter")?.dyn_into().ok()?;
    let promise: Promise = request_adapter.call0(&gpu).ok()?.unchecked_into();
    let adapter = within(TIMEOUT_SECONDS, JsFuture::from(promise))
        .await?
        .ok()?;
    adapter.is_object().then_some(adapter)
}

fn has_fallback_flag(object: &JsValue) -> bool {
    property(object, "isFallbackAdapter").is_some_and(|flag| flag.is_truthy())
}

fn property(object: &JsValue, key: &str) -> Option<JsValue> {
    Reflect::get(object, &key.into()).ok()
}
