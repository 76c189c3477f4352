//! The web worker that runs the models, off the page's thread so that typing never stalls.
//!
//! The page sends one job at a time, which names a system (a model with any patches) and the work
//! to do with it. The worker loads the system, reports its progress, and posts the answer.

mod assets;
mod draft;
mod rehearsal;
mod scope;
mod systems;

use std::panic::{self, PanicHookInfo};

use doctora_bridge::{
    browser::within,
    protocol::{Event, Job, Request},
};
use doctora_core::{Error, site::Asset};
use doctora_engine::Device;
use futures::StreamExt;
use js_sys::Date;
use wasm_bindgen_futures::spawn_local;

use self::{
    draft::Draft,
    scope::{listen, post},
    systems::Systems,
};

/// Some WebGPU drivers never answer.
const DEVICE_TIMEOUT_SECONDS: u32 = 30;
/// Some drivers stop answering in the middle of a job. A slow GPU that is compiling its shaders
/// stays well below this limit.
const TRANSLATION_TIMEOUT_SECONDS: u32 = 120;

/// The worker's entry point. It opens `device` and answers the page's requests, and tells the page
/// why if it cannot go on.
pub fn start(device: impl Future<Output = Result<Device, Error>> + 'static) {
    run_constructors_once();
    panic::set_hook(Box::new(report_panic));
    spawn_local(async {
        let failure = match within(DEVICE_TIMEOUT_SECONDS, device).await {
            Some(Ok(device)) => serve(device).await,
            Some(Err(error)) => error.to_string(),
            None => "the device did not answer".into(),
        };
        post(&Event::Broken(failure));
    });
}

/// Unless a module calls its constructors itself, the linker reruns them all on every call from
/// JavaScript, which makes GPU work a hundred times slower.
#[allow(unsafe_code)]
fn run_constructors_once() {
    #[cfg(target_family = "wasm")]
    {
        unsafe extern "C" {
            fn __wasm_call_ctors();
        }
        // SAFETY: the linker defines this function, and nothing has run before it.
        unsafe { __wasm_call_ctors() };
    }
}

fn report_panic(panic: &PanicHookInfo) {
    console_error_panic_hook::hook(panic);
    let cause = panic.payload_as_str().unwrap_or("it crashed");
    post(&Event::Broken(cause.into()));
}

/// Answers requests until the worker cannot go on, and returns why.
async fn serve(device: Device) -> String {
    let mut messages = listen();
    post(&Event::Ready);

    let mut systems = Systems::new(device.clone());
    let mut draft = Draft::default();
    while let Some(json) = messages.next().await
        && let Ok(request) = serde_json::from_str(&json)
    {
        let reply = match request {
            Request::Job(job) => do_job(*job, &mut systems, &mut draft).await,
            Request::Test(config) => test(&config, &device).await,
        };
        match reply {
            Ok(event) => post(&event),
            Err(failure) => return failure,
        }
    }
    "the page is of another version; reload it".into()
}

async fn test(config: &Asset, device: &Device) -> Result<Event, String> {
    let config = assets::load_one(config).await?;
    let tested = rehearsal::test(&config, device).await;
    tested.map(Event::Tested).map_err(|error| error.to_string())
}

/// Returns the event that ends the job, even a failed job. An error means that the device has
/// failed.
async fn do_job(job: Job, systems: &mut Systems, draft: &mut Draft) -> Result<Event, String> {
    let translator = match systems.get(&job.system).await {
        Ok(translator) => translator,
        Err(message) => return Ok(Event::Unloadable(message)),
    };
    post(&Event::Working);
    let started = Date::now();
    let work = translator.answer(&job.work, draft.for_job(&job));
    // An emulated GPU is so slow that any time limit could take it for a broken one.
    let outcome = if translator.device().is_emulated() {
        work.await
    } else {
        let in_time = within(TRANSLATION_TIMEOUT_SECONDS, work).await;
        in_time.ok_or("the device stopped answering")?
    };
    match outcome {
        Ok(answer) => {
            draft.keep(&job, &answer);
            let milliseconds = Date::now() - started;
            Ok(Event::Answered {
                answer,
                milliseconds,
            })
        }
        Err(error @ (Error::Device(_) | Error::NotFinite)) => Err(error.to_string()),
        Err(error) => Ok(Event::Refused(format!("Cannot translate: {error}."))),
    }
}
