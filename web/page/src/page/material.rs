//! Loads, keeps and removes a presenter's material: their own list and model, and the stored copy
//! of the site. Its state outlives the Workshop view, so that work goes on when they look elsewhere.

use doctora_bridge::browser::describe;
use doctora_core::site::{Manifest, Model};
use leptos::prelude::*;
use web_sys::File;

use super::Page;
use crate::files::{
    caches, import,
    offline::{self, StoredCopy},
    shelf::{self, Place, Shelved},
};

const NOT_KEPT: &str = "This browser would not keep it, so load it again after a reload.";

/// What the last attempt has to say.
#[derive(Clone, Default, PartialEq)]
pub enum News {
    #[default]
    Nothing,
    Busy,
    Problem(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storing {
    Finished(StoredCopy),
    Running { bytes: usize },
}

#[derive(Clone, Copy)]
pub struct Material {
    pub list_news: RwSignal<News>,
    pub model_news: RwSignal<News>,
    pub storing: RwSignal<Storing>,
    pub storing_news: RwSignal<News>,
}

impl Material {
    pub fn new() -> Self {
        Self {
            list_news: RwSignal::default(),
            model_news: RwSignal::default(),
            storing: RwSignal::new(Storing::Finished(StoredCopy::Absent)),
            storing_news: RwSignal::default(),
        }
    }
}

impl Page {
    /// Loads the files of an earlier visit, and checks them as if they were new.
    pub async fn restore_material(self) {
        let own = self.choices.own;
        if let Some(shelved) = shelf::get(Place::List).await
            && let Some(file) = shelved.files.first()
        {
            own.list.set(import::list(file).await.ok());
        }
        if let Some(Shelved { site_model, files }) = shelf::get(Place::Model).await {
            let model = self.library.with_model(&site_model, Model::clone);
            match import::model(&files, &model).await {
                Ok(restored) => own.model.set(Some(restored)),
                Err(cause) => {
                    let message = format!("Your files no longer fit this site: {cause}.");
                    self.material.model_news.set(News::Problem(message));
                }
            }
        }
        own.is_restored.set(true);
        self.look_for_stored_copy().await;
    }

    /// A file that is refused leaves the earlier list in place.
    pub async fn load_list(self, file: File) {
        let news = self.material.list_news;
        news.set(News::Busy);
        match import::list(&file).await {
            Ok(list) => {
                news.set(self.keep(Place::List, &[file]).await);
                self.choices.own.list.set(Some(list));
            }
            Err(cause) => news.set(News::Problem(format!(
                "{} was not loaded: {cause}.",
                file.name()
            ))),
        }
    }

    pub async fn load_model(self, mut files: Vec<File>) {
        let news = self.material.model_news;
        news.set(News::Busy);
        files.retain(import::is_of_model);
        let model = untrack(|| self.choices.with_model(Model::clone));
        match import::model(&files, &model).await {
            Ok(own) => {
                news.set(self.keep(Place::Model, &files).await);
                self.choices.own.model.set(Some(own));
                self.choices.uses_own.set(true);
            }
            Err(cause) => news.set(News::Problem(format!("Nothing was loaded: {cause}."))),
        }
    }

    pub async fn remove_list(self) {
        shelf::put(Place::List, None).await.ok();
        self.choices.own.list.set(None);
        self.material.list_news.set(News::Nothing);
    }

    pub async fn remove_model(self) {
        shelf::put(Place::Model, None).await.ok();
        self.choices.own.model.set(None);
        self.choices.uses_own.set(false);
        self.material.model_news.set(News::Nothing);
    }

    /// If the files cannot be kept, the earlier ones go too, or a reload would bring those back.
    async fn keep(self, place: Place, files: &[File]) -> News {
        let site_model = untrack(|| self.choices.with_model(|model| model.name.clone()));
        let mut shelved = Shelved {
            site_model,
            files: Vec::new(),
        };
        for file in files {
            shelved.files.extend(shelf::copy_of(file).await);
        }
        if shelved.files.len() == files.len() && shelf::put(place, Some(&shelved)).await.is_ok() {
            return News::Nothing;
        }
        shelf::put(place, None).await.ok();
        News::Problem(NOT_KEPT.into())
    }

    pub async fn store_site(self) {
        let storing = self.material.storing;
        storing.set(Storing::Running { bytes: 0 });
        self.material.storing_news.set(News::Nothing);
        let advance = move |added| {
            if let Storing::Running { bytes } = &mut *storing.write() {
                *bytes += added;
            }
        };
        if let Err(cause) = offline::store(&self.manifest(), advance).await {
            let message = format!("It was not stored: {cause}.");
            self.material.storing_news.set(News::Problem(message));
        }
        self.look_for_stored_copy().await;
    }

    pub async fn remove_stored_site(self) {
        let news = match offline::remove(&self.manifest().files).await {
            Ok(()) => News::Nothing,
            Err(error) => News::Problem(format!("It was not removed: {}.", describe(error))),
        };
        self.material.storing_news.set(news);
        self.look_for_stored_copy().await;
    }

    async fn look_for_stored_copy(self) {
        if caches::exist() {
            self.engine.downloads.refresh().await;
            let copy = offline::stored_copy(&self.manifest()).await;
            self.material.storing.set(Storing::Finished(copy));
        }
    }

    fn manifest(self) -> Manifest {
        untrack(|| self.library.with_manifest(Manifest::clone))
    }
}
