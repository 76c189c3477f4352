//! The switch between the CPU and WebGPU, and the button that tests them.

use doctora_core::site::Readiness;
use leptos::{prelude::*, task::spawn_local};

use crate::{
    engine::{Adapter, Backend, Engine},
    page::Page,
};

#[component]
pub fn DeviceSwitch(engine: Engine) -> AnyView {
    view! {
        <div class="row start">
            <div class="segments" role="radiogroup" aria-label="Device">
                <DeviceRadio engine choice=None label="Automatic" />
                <DeviceRadio engine choice=Some(Backend::Cpu) label="CPU" />
                <DeviceRadio engine choice=Some(Backend::Gpu) label="WebGPU" />
            </div>
            <span id="device-note" class="hint" role="status">
                {move || device_note(engine)}
            </span>
        </div>
    }
    .into_any()
}

#[component]
fn DeviceRadio(engine: Engine, choice: Option<Backend>, label: &'static str) -> AnyView {
    let devices = engine.devices;
    let is_chosen = move || devices.chosen.get() == choice;
    let is_unusable = move || choice == Some(Backend::Gpu) && !devices.has_webgpu();
    view! {
        <label>
            <input
                type="radio"
                name="device"
                value=choice.map_or("auto".into(), |backend| backend.to_string())
                on:change=move |_| engine.choose_device(choice)
                prop:checked=is_chosen
                disabled=is_unusable
            />
            <span>{label}</span>
        </label>
    }
    .into_any()
}

/// Says which device has translated last, and why. It is empty while neither can.
fn device_note(engine: Engine) -> String {
    let devices = engine.devices;
    let Some(adapter) = devices.adapter.get().filter(|_| engine.library.is_live()) else {
        return String::new();
    };
    if let Some(cause) = devices.gpu_failure.get() {
        return format!("WebGPU failed in this browser ({cause}), so the CPU took over");
    }
    match devices.in_use.get() {
        Backend::Gpu => gpu_note(adapter).into(),
        Backend::Cpu => cpu_note(adapter, engine.library.live.get().gpu).into(),
    }
}

fn gpu_note(adapter: Adapter) -> &'static str {
    if adapter == Adapter::Software {
        "Running on emulated WebGPU, which is very slow"
    } else {
        "Running on your GPU"
    }
}

fn cpu_note(adapter: Adapter, gpu_worker: Readiness) -> &'static str {
    match gpu_worker {
        Readiness::Building => "Running on your CPU; WebGPU is being built",
        Readiness::NoWeights | Readiness::NoWorker => {
            "Running on your CPU; this site was built without WebGPU"
        }
        Readiness::Ready => match adapter {
            Adapter::Hardware => "Running on your CPU",
            Adapter::Software => "Running on your CPU; WebGPU is only emulated here",
            Adapter::Missing => "Running on your CPU; this browser offers no WebGPU",
        },
    }
}

#[component]
pub fn DeviceTest(page: Page) -> AnyView {
    let report = RwSignal::new(Vec::<String>::new());
    let is_running = RwSignal::new(false);
    let config = move || Some(page.library.model_files(&page.choices.model.get())?.config);
    let start = move |_| {
        let Some(config) = config() else { return };
        report.write().clear();
        is_running.set(true);
        // The footer is removed while slides are shown.
        let say = move |line| {
            report.try_update(|report| report.push(line));
        };
        spawn_local(async move {
            page.engine.test_devices(config, say).await;
            is_running.try_set(false);
        });
    };
    let cannot_start = move || is_running.get() || config().is_none();
    let shown = move || {
        let text = report.read().join("\n");
        let is_busy = is_running.get();
        let progress = is_busy.then(|| view! { <progress aria-label="Testing" /> });
        (!text.is_empty()).then(|| {
            view! {
                <pre id="device-report" aria-busy=is_busy.to_string()>
                    {text}
                </pre>
                {progress}
            }
        })
    };
    view! {
        <div class="stack">
            <button id="test-device" disabled=cannot_start on:click=start>
                "Test this device"
            </button>
            {shown}
        </div>
    }
    .into_any()
}
