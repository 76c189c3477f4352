//! What the page knows: the visitor's choices, the data that came with the site, and what follows
//! from both.

mod case;
mod choices;
mod columns;
mod examples;
mod lazy_files;
mod library;
mod url;

pub use self::{
    case::{Case, Judged, Verdict},
    choices::{
        Choices, Filter, Listing, MAX_TEXT_LENGTH, Measure, OwnModel, OwnSentence, View, Voice,
        subset,
    },
    columns::{Column, method_name},
    examples::Verdicts,
    library::{FileSizes, Library, fetch_manifest, score_key},
};
