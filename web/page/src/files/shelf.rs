//! Keeps a presenter's own files in the browser, so that they survive a reload. It uses IndexedDB,
//! which unlike the caches also exists over plain HTTP, as on a room's network.

use idb::{Database, DatabaseEvent, Error, Factory, ObjectStoreParams, TransactionMode};
use js_sys::{Array, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

const DATABASE: &str = "doctora";
const STORE: &str = "own files";

#[derive(Clone, Copy)]
pub enum Place {
    List,
    Model,
}

/// Some files, with the name of the site's model that was chosen when they were loaded.
pub struct Shelved {
    pub site_model: String,
    pub files: Vec<File>,
}

impl Place {
    /// Each site of a host has places of its own.
    fn key(self) -> JsValue {
        let path = window().location().pathname().unwrap_or_default();
        let site = path.trim_end_matches("index.html");
        match self {
            Self::List => format!("{site} list").into(),
            Self::Model => format!("{site} model").into(),
        }
    }
}

/// A copy that stays as it is when the file on the disk is changed or removed.
pub async fn copy_of(file: &File) -> Result<File, JsValue> {
    let contents = Uint8Array::new(&JsFuture::from(file.array_buffer()).await?);
    File::new_with_u8_array_sequence(&Array::of1(&contents), &file.name())
}

/// Replaces what is in a place. `None` empties it.
pub async fn put(place: Place, shelved: Option<&Shelved>) -> Result<(), Error> {
    let entry = Array::new();
    if let Some(Shelved { site_model, files }) = shelved {
        entry.push(&site_model.into());
        for file in files {
            entry.push(file);
        }
    }
    let transaction = open()
        .await?
        .transaction(&[STORE], TransactionMode::ReadWrite)?;
    let store = transaction.object_store(STORE)?;
    store.put(&entry, Some(&place.key()))?.await?;
    if transaction.await?.is_committed() {
        Ok(())
    } else {
        Err(Error::TransactionCommitError(JsValue::NULL))
    }
}

pub async fn get(place: Place) -> Option<Shelved> {
    let database = open().await.ok()?;
    let transaction = database
        .transaction(&[STORE], TransactionMode::ReadOnly)
        .ok()?;
    let request = transaction
        .object_store(STORE)
        .ok()?
        .get(place.key())
        .ok()?;
    let entry: Array = request.await.ok()??.dyn_into().ok()?;
    Some(Shelved {
        site_model: entry.shift().as_string()?,
        files: entry.iter().map(JsCast::unchecked_into).collect(),
    })
}

async fn open() -> Result<Database, Error> {
    let mut request = Factory::new()?.open(DATABASE, Some(1))?;
    request.on_upgrade_needed(|event| {
        // Without the store, every later step fails and says so.
        if let Ok(database) = event.database() {
            database
                .create_object_store(STORE, ObjectStoreParams::new())
                .ok();
        }
    });
    request.await
}
