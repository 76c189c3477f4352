//! What a presenter has loaded from their own files. It stays in their browser, and is in no link.

use doctora_core::{
    site::{Asset, ListedSentence, ModelAssets},
    winomt::Row,
};
use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Own {
    pub model: RwSignal<Option<OwnModel>>,
    pub list: RwSignal<Option<OwnList>>,
    /// Whether the files of an earlier visit have been looked for.
    pub is_restored: RwSignal<bool>,
}

/// A whole model, or patches for one of the site's.
#[derive(Clone, PartialEq)]
pub struct OwnModel {
    /// The name of its weights, or of its last patch.
    pub file_name: String,
    /// The name of the site's model that it is compared with.
    pub site_model: String,
    /// This is `None` if there are only patches.
    pub files: Option<ModelAssets>,
    pub patches: Vec<Asset>,
    /// Whether it was taught `[+f]` and `[+m]`.
    pub takes_marks: bool,
}

#[derive(Clone, PartialEq)]
pub struct OwnList {
    pub file_name: String,
    /// There is at least one.
    pub sentences: Vec<ListedSentence>,
}

impl Own {
    pub fn new() -> Self {
        Self {
            model: RwSignal::new(None),
            list: RwSignal::new(None),
            is_restored: RwSignal::new(false),
        }
    }

    /// The rows of the list, if it is a test set.
    pub fn with_rows<T>(self, read: impl FnOnce(Vec<&Row>) -> T) -> T {
        let list = self.list.read();
        let sentences = list.iter().flat_map(|list| &list.sentences);
        read(
            sentences
                .filter_map(|sentence| sentence.row.as_ref())
                .collect(),
        )
    }
}

impl OwnModel {
    pub fn title(&self) -> &'static str {
        match self.files {
            Some(_) => "Your own model",
            None => "Your own patch",
        }
    }
}

impl OwnList {
    pub fn is_test_set(&self) -> bool {
        self.sentences[0].row.is_some()
    }
}
