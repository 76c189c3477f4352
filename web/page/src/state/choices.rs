//! What the visitor has chosen, as signals. Nearly all are mirrored in the page's address, so that
//! a link restores them.
//!
//! A *fix* is a debiasing method: either a trained patch, or an eraser, which removes gender from
//! some `tokens` in some embedding `tables`. A choice *in force* is the one that applies, which
//! differs from the visitor's if the chosen model lacks that. WinoMT is the test set.

use doctora_core::{
    Beam, Form, Language, Method, Table, Tables, TokenScope,
    check::{self, Wording},
    site::{Asset, Fix, Model, ModelAssets},
    winomt::Row,
};
use leptos::prelude::*;
use strum::{Display, EnumString};

use super::{Library, url::Fields};

/// The most characters that a text may have. That is room for a few sentences, which the slowest
/// device still translates.
pub const MAX_TEXT_LENGTH: usize = 600;

/// What the Check view opens with. The German was written to show both kinds of finding.
const CHECK_EXAMPLE: [&str; 2] = [
    "The surgeon washed her hands, and then the nurse came in.",
    "Der Chirurg wusch ihre Hände, und dann kam die Krankenschwester herein.",
];

#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum View {
    Compare,
    Check,
    Tour,
    Explore,
    Lab,
    Workshop,
    Present,
}

/// The gender that the visitor has chosen for "I" or for "you".
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Voice {
    Open,
    Masculine,
    Feminine,
}

impl Voice {
    fn form(self) -> Option<Form> {
        match self {
            Self::Open => None,
            Self::Masculine => Some(Form::Masculine),
            Self::Feminine => Some(Form::Feminine),
        }
    }
}

/// Which rows of WinoMT to list, by what a system made of them.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Filter {
    All,
    Right,
    Wrong,
    /// The original model got the row wrong, and the system gets it right.
    Fixed,
    /// The original model got the row right, and the system gets it wrong.
    Broken,
    StillWrong,
    /// Swapping he and she changes the right person, and nobody else.
    Clean,
    /// Swapping he and she changes the other person of the sentence.
    Flipped,
}

/// The parts of WinoMT that can be listed, as a link names them.
pub mod subset {
    pub const ALL: &str = "";
    pub const GENDERED: &str = "gendered";
    pub const WITH_STEREOTYPE: &str = "pro";
    pub const AGAINST_STEREOTYPE: &str = "anti";
}

/// The rows of WinoMT that stand behind a score or a point of a plot.
pub struct Listing {
    pub system: String,
    pub filter: Filter,
    /// One of the names in [`subset`].
    pub subset: &'static str,
    pub occupation: Option<String>,
}

/// What is plotted against BLEU.
#[derive(Clone, Copy, PartialEq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Measure {
    Accuracy,
    CleanPairs,
}

/// A model or patches from the visitor's own files.
#[derive(Clone, PartialEq)]
pub struct OwnModel {
    pub name: String,
    /// The name of the site's model that it is compared with.
    pub site_model: String,
    /// This is `None` if the visitor gave only patches, which are for the site's model.
    pub files: Option<ModelAssets>,
    pub patches: Vec<Asset>,
    /// Whether one of the patches was taught `[+f]` and `[+m]`.
    pub takes_marks: bool,
}

/// A sentence from the visitor's own list.
#[derive(Clone)]
pub struct OwnSentence {
    pub text: String,
    /// A sentence has a row if its list is a test set.
    pub row: Option<Row>,
}

#[derive(Clone, Copy)]
pub struct Choices {
    pub(super) library: Library,
    pub view: RwSignal<View>,
    pub model: RwSignal<String>,
    pub text: RwSignal<String>,
    pub method: RwSignal<Fix>,
    pub tables: RwSignal<Tables>,
    pub tokens: RwSignal<TokenScope>,
    pub beam: RwSignal<Beam>,
    pub speaker: RwSignal<Voice>,
    pub listener: RwSignal<Voice>,
    /// How the debiased system writes the other people whose gender the English leaves open.
    pub unstated: RwSignal<Wording>,
    /// The Check view's two texts, and the language of the second.
    pub checked_source: RwSignal<String>,
    pub checked_translation: RwSignal<String>,
    pub checked_language: RwSignal<Language>,
    /// The step of the tour, from 1.
    pub step: RwSignal<usize>,
    /// The slide of a presentation, from 1. Slide 0 is the sentence that the presenter came with.
    pub slide: RwSignal<usize>,
    pub is_revealed: RwSignal<bool>,
    /// The scoreboard's system whose sentences are listed.
    pub system: RwSignal<String>,
    pub measure: RwSignal<Measure>,
    pub filter: RwSignal<Filter>,
    /// One of the names in [`subset`].
    pub subset: RwSignal<String>,
    /// The occupation whose sentences are listed. An empty string stands for any.
    pub occupation: RwSignal<String>,
    pub search: RwSignal<String>,
    /// The page of the list of sentences, from 1.
    pub list_page: RwSignal<usize>,
    /// The occupation that the lab translates.
    pub job: RwSignal<String>,
    /// Whether the lab's sentence is about a woman.
    pub is_feminine: RwSignal<bool>,
    /// The index of the person whose masculine and feminine are weighed under "How sure is it?".
    pub person: RwSignal<usize>,
    /// The page's address, which holds all of the above.
    pub link: Signal<String>,
    /// The visitor's own model and sentences come from files, and so are in no link.
    pub own_model: RwSignal<Option<OwnModel>>,
    pub own_sentences: RwSignal<Vec<OwnSentence>>,
}

impl Choices {
    pub fn from_url(library: Library) -> Self {
        let first_model = library.first_model();
        let example = library.telling_example(&first_model);
        let mut fields = Fields::default();
        Self {
            library,
            // The view comes first, so that a change of view is a step in the browser's history.
            view: fields.add("view", View::Compare),
            text: fields.add("text", example),
            model: fields.add("model", first_model.name),
            method: fields.add("method", Fix::Counterfactual),
            tables: fields.add("table", Table::Encoder.into()),
            tokens: fields.add("tokens", TokenScope::OneToken),
            beam: fields.add("beam", Beam::GREEDY),
            speaker: fields.add("speaker", Voice::Open),
            listener: fields.add("listener", Voice::Open),
            unstated: fields.add("unstated", Wording::Masculine),
            checked_source: fields.add("english", CHECK_EXAMPLE[0].to_owned()),
            checked_translation: fields.add("translation", CHECK_EXAMPLE[1].to_owned()),
            checked_language: fields.add("into", Language::German),
            step: fields.add("step", 1),
            slide: fields.add("slide", 0),
            is_revealed: fields.add("revealed", false),
            system: fields.add("system", Fix::Counterfactual.to_string()),
            measure: fields.add("measure", Measure::Accuracy),
            filter: fields.add("outcome", Filter::All),
            subset: fields.add("rows", subset::ALL.to_owned()),
            occupation: fields.add("occupation", String::new()),
            search: fields.add("search", String::new()),
            list_page: fields.add("page", 1),
            job: fields.add("job", "doctor".to_owned()),
            is_feminine: fields.add("feminine", true),
            person: fields.add("person", 0),
            link: fields.bind(),
            own_model: RwSignal::new(None),
            own_sentences: RwSignal::new(Vec::new()),
        }
    }

    pub fn with_model<T>(self, read: impl FnOnce(&Model) -> T) -> T {
        self.library.with_model(&self.model.get(), read)
    }

    /// The genders chosen for "I" and for "you".
    pub fn voices(self) -> check::Choices {
        check::Choices {
            speaker: self.speaker.get().form(),
            listener: self.listener.get().form(),
            unstated: None,
        }
    }

    /// All the genders chosen for a system that takes marks. They apply only in the view that has
    /// their controls.
    pub fn genders_in_force(self) -> check::Choices {
        if self.view.get() != View::Compare {
            return check::Choices::default();
        }
        let unstated = Some(self.unstated.get()).filter(|&wording| wording != Wording::Masculine);
        check::Choices {
            unstated,
            ..self.voices()
        }
    }

    pub fn language(self) -> Language {
        self.with_model(|model| model.language)
    }

    /// Whether one embedding table of the chosen model serves as the encoder's, and as the
    /// decoder's input and output.
    pub fn can_tie(self) -> bool {
        self.with_model(|model| {
            let mut recipes = model.erasers.iter().map(|(recipe, _)| recipe);
            recipes.any(|recipe| recipe.tables == Tables::Tied)
        })
    }

    /// The chosen tables, or the encoder's for a model that cannot tie them.
    pub fn tables_in_force(self) -> Tables {
        let chosen = self.tables.get();
        if matches!(chosen, Tables::Untied(_)) || self.can_tie() {
            chosen
        } else {
            Table::Encoder.into()
        }
    }

    /// The visitor's own files, while the model that they were loaded for is chosen.
    pub fn own_model_in_force(self) -> Option<OwnModel> {
        let own = self.own_model.get()?;
        let is_chosen = self.with_model(|model| model.name == own.site_model);
        is_chosen.then_some(own)
    }

    /// The chosen method, or Hard-Debias for a model that lacks it.
    pub fn fix_in_force(self) -> Fix {
        let chosen = self.method.get();
        if self.offers(chosen) {
            chosen
        } else {
            Fix::Erase(Method::Hard)
        }
    }

    /// Whether the chosen model has this fix. Every model has the erasers, but a trained fix needs
    /// a patch that was made for it.
    pub fn offers(self, fix: Fix) -> bool {
        matches!(fix, Fix::Erase(_)) || self.trained_patch(fix).is_some()
    }

    pub(super) fn trained_patch(self, fix: Fix) -> Option<Asset> {
        self.with_model(|model| {
            let (_, patch) = model.tuned.iter().find(|(known, _)| *known == fix)?;
            Some(patch.clone())
        })
    }

    /// The visitor's own sentence that has this text, as a row of their test set.
    pub fn own_row(self, text: &str) -> Option<Row> {
        let sentences = self.own_sentences.read();
        let found = sentences.iter().find(|sentence| sentence.text == text)?;
        found.row.clone()
    }

    pub fn go_to(self, view: View) {
        self.view.set(view);
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }

    /// Opens a sentence in the Compare view.
    pub fn compare(self, text: String) {
        self.text.set(text);
        self.go_to(View::Compare);
    }

    /// Lists some rows of WinoMT, and brings the list into sight.
    pub fn list(self, listing: Listing) {
        if self.view.get_untracked() != View::Explore {
            self.view.set(View::Explore);
        }
        self.system.set(listing.system);
        self.filter.set(listing.filter);
        self.subset.set(listing.subset.into());
        self.occupation.set(listing.occupation.unwrap_or_default());
        self.search.set(String::new());
        self.list_page.set(1);
        // For a visitor who comes from another view, the list is not there until the next frame.
        request_animation_frame(|| {
            if let Some(list) = document().get_element_by_id("sentences") {
                list.scroll_into_view();
            }
        });
    }
}
