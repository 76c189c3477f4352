//! What the page knows: the visitor's choices, the data that came with the site, and what follows
//! from both.

mod choices;
mod columns;
mod lazy_files;
mod library;
mod options;
mod own;
mod url;

pub use self::{
    choices::{Choices, focus_list},
    columns::{Column, method_name, scope_name, table_name},
    library::{Library, SiteFiles, fetch_manifest, score_key},
    options::{Filter, Listing, Measure, View, Voice, subset},
    own::{Own, OwnList, OwnModel},
};
