//! "Test this device": checks WebGPU's numbers against the CPU's, times both, and writes a report
//! that is fit for a bug report. It runs on made-up weights, so it downloads no model.

use doctora_bridge::{
    browser::within,
    protocol::{DeviceTest, Event, Request},
};
use doctora_core::site::Asset;
use futures::{StreamExt, channel::mpsc};
use leptos::prelude::*;

use super::{Backend, Connection, Engine, adapter};

/// This is enough to download a worker on a slow line, and to compile its shaders.
const SECONDS_PER_DEVICE: u32 = 140;
/// The share by which a GPU's numbers may differ from the CPU's, which rounds in other places.
const TOLERANCE: f32 = 0.005;

impl Engine {
    /// `say` gets the report line by line. `config` describes the model whose size is timed.
    pub async fn test_devices(self, config: Asset, say: impl Fn(String)) {
        let browser = window().navigator().user_agent().unwrap_or_default();
        say(format!(
            "Doctora {} in {browser}",
            env!("CARGO_PKG_VERSION")
        ));
        say(format!("WebGPU adapter: {}", adapter::name().await));
        say("With made-up weights, and sentences of 20 tokens:".into());

        let on_cpu = test(Backend::Cpu, &config).await;
        say(format!("CPU: {}", describe_speed(&on_cpu)));
        if !untrack(|| self.devices.has_webgpu()) {
            return;
        }
        let on_gpu = test(Backend::Gpu, &config).await;
        say(format!("WebGPU: {}", describe_speed(&on_gpu)));
        if let (Ok(cpu), Ok(gpu)) = (on_cpu, on_gpu) {
            let error = relative_error(&gpu.logits, &cpu.logits);
            let verdict = if error < TOLERANCE { "right" } else { "WRONG" };
            say(format!("WebGPU’s numbers: {verdict}, off by {error:.0e}"));
            if error >= TOLERANCE {
                self.devices.give_up_gpu("its numbers are wrong".into());
            }
        }
    }
}

/// Runs in a worker that is started only for this.
async fn test(backend: Backend, config: &Asset) -> Result<DeviceTest, String> {
    let (sender, mut events) = mpsc::unbounded();
    let forward = move |event| {
        sender.unbounded_send(event).ok();
    };
    let connection = Connection::open(backend, forward)?;
    let exchange = async {
        while let Some(event) = events.next().await {
            match event {
                Event::Ready => connection.send(&Request::Test(config.clone())),
                Event::Tested(tested) => return Ok(tested),
                Event::Broken(cause) => return Err(cause),
                _ => {}
            }
        }
        Err("its worker ended".into())
    };
    let in_time = within(SECONDS_PER_DEVICE, exchange).await;
    in_time.unwrap_or(Err("it did not answer in time".into()))
}

fn describe_speed(tested: &Result<DeviceTest, String>) -> String {
    match tested.as_ref().map(|tested| &tested.speed) {
        Ok(Some(speed)) => format!(
            "one sentence in {:.0} ms; a batch at {:.1} sentences/s",
            speed.sentence_milliseconds, speed.batch_sentences_per_second
        ),
        Ok(None) => "emulated in software, and not timed".into(),
        Err(cause) => format!("FAILED: {cause}"),
    }
}

/// The largest difference, as a share of the largest expected number.
fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    let differences = found.iter().zip(expected).map(|(a, b)| (a - b).abs());
    let size = expected.iter().map(|logit| logit.abs()).fold(0.0, f32::max);
    differences.fold(0.0, f32::max) / size
}
