//! Which device translates, and what it is doing.

use leptos::prelude::*;

use super::{
    adapter::Adapter,
    backend::Backend,
    engine::{Activity, Engine},
};

#[component]
pub fn DeviceSwitch(engine: Engine) -> impl IntoView {
    let option = move |backend: Backend, label| {
        view! {
            <label>
                <input type="radio" name="device" value=backend.name() on:change=move |_| engine.choose(backend)
                    prop:checked=move || engine.backend.get() == Some(backend)
                    disabled=move || backend == Backend::Gpu && engine.adapter.get() == Adapter::Missing />
                <span>{label}</span>
            </label>
        }
    };
    let note = move || match (engine.backend.get(), engine.adapter.get(), engine.gpu_failure.get()) {
        (None, ..) => String::new(),
        (_, _, Some(cause)) => format!("WebGPU failed ({cause}), so the CPU took over"),
        (Some(Backend::Gpu), Adapter::Software, _) => "Running on emulated WebGPU, which is very slow".into(),
        (Some(Backend::Gpu), ..) => "Running on your GPU".into(),
        (_, Adapter::Hardware, _) => "Running on your CPU".into(),
        (_, Adapter::Software, _) => "Running on your CPU; WebGPU is only emulated here".into(),
        (_, Adapter::Missing, _) => "Running on your CPU; this browser offers no WebGPU".into(),
    };
    view! {
        <div class="device">
            <span id="device-note" class="hint" role="status">{note}</span>
            <div class="segments" role="radiogroup" aria-label="Device">
                {option(Backend::Cpu, "CPU")} {option(Backend::Gpu, "WebGPU")}
            </div>
        </div>
    }
}

#[component]
pub fn Status(engine: Engine) -> impl IntoView {
    let megabytes = |bytes: usize| format!("{:.0}", bytes as f64 / 1e6);
    let content = move || match engine.activity.get() {
        Activity::Starting => {
            view! { <progress aria-label="Starting" /> <span>"Starting the translator"</span> }.into_any()
        }
        // A patch arrives in a blink, and a bar for it would only flicker.
        Activity::Downloading { received, total } if total > 1_000_000 => view! {
            <progress aria-label="Download" max=total value=received />
            <span>"Downloading the model, once: " {megabytes(received)} " of " {megabytes(total)} " MB"</span>
        }
        .into_any(),
        Activity::Loading => view! { <progress aria-label="Loading" /> <span>"Loading the model"</span> }.into_any(),
        Activity::Failed(message) => view! {
            <span class="problem" role="alert">{message}</span>
            <button id="retry" on:click=move |_| engine.retry()>"Try again"</button>
        }
        .into_any(),
        Activity::Downloading { .. } | Activity::Translating | Activity::Idle => ().into_any(),
    };
    view! { <div id="status" class="status">{content}</div> }
}
