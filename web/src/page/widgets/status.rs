//! Which device translates, and what it is doing.

use leptos::prelude::*;

use crate::page::{
    Page,
    engine::{Activity, Adapter, Backend, Consent, Engine},
};

pub fn device_switch(engine: Engine) -> AnyView {
    let option = move |backend: Backend, label| {
        view! {
            <label>
                <input type="radio" name="device" value=backend.name() on:change=move |_| engine.choose(backend)
                    prop:checked=move || engine.backend.get() == backend
                    disabled=move || backend == Backend::Gpu && matches!(engine.adapter.get(), None | Some(Adapter::Missing)) />
                <span>{label}</span>
            </label>
        }
    };
    let note = move || match (engine.backend.get(), engine.adapter.get(), engine.gpu_failure.get()) {
        (_, None, _) => String::new(),
        (_, _, Some(cause)) => format!("WebGPU failed ({cause}), so the CPU took over"),
        (Backend::Gpu, Some(Adapter::Software), _) => "Running on emulated WebGPU, which is very slow".into(),
        (Backend::Gpu, ..) => "Running on your GPU".into(),
        (_, Some(Adapter::Hardware), _) => "Running on your CPU".into(),
        (_, Some(Adapter::Software), _) => "Running on your CPU; WebGPU is only emulated here".into(),
        (_, Some(Adapter::Missing), _) => "Running on your CPU; this browser offers no WebGPU".into(),
    };
    view! {
        <div class="row start">
            <div class="segments" role="radiogroup" aria-label="Device">{option(Backend::Cpu, "CPU")} {option(Backend::Gpu, "WebGPU")}</div>
            <span id="device-note" class="hint" role="status">{note}</span>
        </div>
    }
    .into_any()
}

pub fn status(engine: Engine) -> AnyView {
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
            <button id="retry" on:click=move |_| engine.restart()>"Try again"</button>
        }
        .into_any(),
        _ => ().into_any(),
    };
    view! { <div id="status" class="status">{content}</div> }.into_any()
}

/// Shows `content`, afresh for each model, once that is running, and until then a button that states its size.
pub fn with_model(page: Page, action: &'static str, content: impl Fn() -> AnyView + Send + Sync + 'static) -> AnyView {
    let wanted = RwSignal::new(None);
    let state = Memo::new(move |_| {
        let model = Some(page.choices.model.get());
        (page.download().filter(|_| wanted.get() != model), model)
    });
    (move || {
        let (Some(size), model) = state.get() else {
            provide_context(Consent(Signal::derive(move || state.with(|(download, _)| download.is_none()))));
            return untrack(&content);
        };
        view! { <button class="primary load" on:click=move |_| wanted.set(model.clone())>{action} " (downloads " {size} "\u{a0}MB, once)"</button> }.into_any()
    })
    .into_any()
}

pub fn not_loaded(what: &'static str, cause: String) -> AnyView {
    view! { <p class="problem" role="alert">{what} " did not load: " {cause} ". Reload the page to try again."</p> }
        .into_any()
}
