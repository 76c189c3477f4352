//! Starts one web worker, and exchanges JSON messages with it.

use doctora_bridge::{
    browser::describe,
    protocol::{Event, Request},
};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker, WorkerOptions};

use super::Backend;

/// The worker ends when this is dropped.
pub struct Connection {
    worker: Worker,
}

impl Connection {
    pub fn open(
        backend: Backend,
        on_event: impl Fn(Event) + Clone + 'static,
    ) -> Result<Self, String> {
        // `worker.js` loads the module that the worker is named after.
        let options = WorkerOptions::new();
        options.set_name(&format!("{backend}-worker"));
        let worker = Worker::new_with_options("worker.js", &options).map_err(describe)?;

        let on_failure = on_event.clone();
        let on_message =
            Closure::<dyn Fn(MessageEvent)>::new(move |message| on_event(read_message(message)));
        let on_error = Closure::<dyn Fn(JsValue)>::new(move |error| on_failure(read_error(error)));
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        Ok(Self { worker })
    }

    pub fn send(&self, request: &Request) {
        let json = serde_json::to_string(request).expect("requests are plain data");
        let posted = self.worker.post_message(&json.into());
        posted.expect("a string can be posted");
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Events that are already queued must not be taken for the next worker's.
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

fn read_message(message: MessageEvent) -> Event {
    let json = message.data().as_string().unwrap_or_default();
    serde_json::from_str(&json)
        .unwrap_or_else(|_| Event::Broken("it is of another version; reload the page".into()))
}

fn read_error(error: JsValue) -> Event {
    match error.dyn_ref::<ErrorEvent>() {
        Some(error) if !error.message().contains("SyntaxError") => Event::Broken(error.message()),
        _ => Event::Broken(
            "its code did not load; the network may be down, or may want you to log in".into(),
        ),
    }
}
