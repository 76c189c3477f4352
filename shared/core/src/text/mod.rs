//! Work on plain text, before and after translation.

mod alignment;
pub mod dictionary;
mod diff;
pub mod english;
mod files;
pub(crate) mod guard_words;
mod identify;
pub mod marks;
pub(crate) mod scan;
pub mod source;
pub mod spelling;
pub mod truecase;
pub mod words;

pub use alignment::Shift;
pub use diff::differing_words;
pub use files::{composed, decode_lines, kind_of_file};
pub use identify::{identify, other_language};
