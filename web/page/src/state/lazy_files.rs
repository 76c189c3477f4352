//! Files of the site that are fetched when they are first read.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use doctora_bridge::browser::fetch_text;
use leptos::{prelude::*, task::spawn_local};

/// A file's contents. It is `None` while the file is on its way.
pub type Loaded<T> = Option<Result<Arc<T>, Missing>>;

/// The site lacks the file, or it did not load. The latter is among the [`Failures`].
pub struct Missing;

/// A message about each file that did not load, by its path. Once a message is removed, whoever
/// reads that file fetches it again.
#[derive(Clone, Copy)]
pub struct Failures(RwSignal<BTreeMap<String, String>>);

impl Failures {
    pub fn new() -> Self {
        Self(RwSignal::new(BTreeMap::new()))
    }

    pub fn first_message(self) -> Option<String> {
        self.0.read().values().next().cloned()
    }

    pub fn try_again(self) {
        self.0.write().clear();
    }
}

/// The files of one kind, by their paths.
pub struct LazyFiles<T: 'static> {
    /// What a message calls such a file.
    what: &'static str,
    loaded: RwSignal<HashMap<String, Arc<T>>>,
    on_their_way: StoredValue<HashSet<String>>,
    failures: Failures,
}

// A derived `Clone` or `Copy` would demand the same of `T`.
impl<T> Clone for LazyFiles<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for LazyFiles<T> {}

impl<T: Send + Sync> LazyFiles<T> {
    pub fn new(what: &'static str, failures: Failures) -> Self {
        Self {
            what,
            loaded: RwSignal::new(HashMap::new()),
            on_their_way: StoredValue::new(HashSet::new()),
            failures,
        }
    }

    /// Returns the parsed file, and starts fetching it on the first call. A reactive caller runs
    /// again when it arrives. `path` is `None` for a file that the site lacks.
    pub fn get(self, path: Option<String>, parse: fn(&str) -> Result<T, String>) -> Loaded<T> {
        let Some(path) = path else {
            return Some(Err(Missing));
        };
        if let Some(loaded) = self.loaded.read().get(&path) {
            return Some(Ok(loaded.clone()));
        }
        if self.failures.0.read().contains_key(&path) {
            return Some(Err(Missing));
        }
        if self.on_their_way.write_value().insert(path.clone()) {
            spawn_local(self.fetch(path, parse));
        }
        None
    }

    async fn fetch(self, path: String, parse: fn(&str) -> Result<T, String>) {
        let parsed = fetch_text(&path).await.and_then(|text| parse(&text));
        self.on_their_way.write_value().remove(&path);
        match parsed {
            Ok(parsed) => {
                self.loaded.write().insert(path, Arc::new(parsed));
            }
            Err(cause) => {
                let message = format!("{} did not load: {cause}.", self.what);
                self.failures.0.write().insert(path, message);
            }
        }
    }
}
