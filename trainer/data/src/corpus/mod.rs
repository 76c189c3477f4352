//! Parallel text: reading it, and making it fit to train on.

mod archive;
mod clean;
mod columns;
mod exclusions;
mod focus;
pub mod gebio;
mod read;
pub mod sentences;
mod swap;
mod tmx;
mod upstream;
mod years;

use std::ops::Range;

pub use self::{
    clean::{Cleaner, Counts, identity},
    columns::{CORPUS_COLUMNS, names_language, read_rows},
    exclusions::Exclusions,
    focus::Focus,
    read::{is_tmx, read},
    swap::Swapper,
    upstream::Upstream,
};
pub(crate) use self::{columns::Columns, tmx::declared_encoding};

/// A sentence and its translation.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub source: String,
    pub target: String,
    /// The words of the target that show a gender, which always count in the loss.
    pub focus: Focus,
    /// The people in the source, for a generated pair. Such a pair may have an empty target, and
    /// then teaches only the encoder.
    pub people: Vec<Mention>,
}

impl Pair {
    pub fn new(source: String, target: String) -> Self {
        Self {
            source,
            target,
            focus: Focus::default(),
            people: Vec::new(),
        }
    }
}

/// A noun for a person, or a word such as "she", in a source. It holds the answers that the encoder
/// is trained to give at that word. `None` means that the question is not asked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mention {
    /// The numbers of its words in the source, or of its tokens once the source is tokenized.
    pub places: Range<usize>,
    /// Whether the English shows the person's gender, by a word such as "she" or by `[+f]` or
    /// `[+m]`.
    pub is_stated: Option<bool>,
    pub is_feminine: Option<bool>,
    /// Where just one of several people is stated, whether that person is named first. With two
    /// people, a noun's `is_stated` is `first_is_stated XOR (the noun comes second)`. An exclusive
    /// or is hardly learned directly, so this answer is taught as a step towards it.
    pub first_is_stated: Option<bool>,
}

pub fn to_tsv(pairs: &[Pair]) -> String {
    pairs
        .iter()
        .flat_map(|pair| [&pair.source, "\t", &pair.target, "\n"])
        .collect()
}
