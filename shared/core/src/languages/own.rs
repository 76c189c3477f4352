//! A user's own language data, which joins the built-in data row by row.

use std::{collections::BTreeMap, sync::OnceLock};

use super::{
    files::DataFile,
    rows::{self, Row},
};

#[derive(Clone, Debug, Default)]
pub struct OwnData {
    /// By paths such as `de/nouns.tsv`.
    pub tables: BTreeMap<String, Vec<Row>>,
    /// Files of sentences with slots for people, by paths such as `de/frames/garden.txt`.
    pub frames: BTreeMap<String, String>,
    pub language: Option<OwnLanguage>,
}

/// A language that Doctora lacks. Its tables and frames are among the others.
#[derive(Clone, Debug)]
pub struct OwnLanguage {
    pub code: String,
    /// The values of its `facts.tsv` and its `grammar.tsv`, by the file's name and then the key.
    pub values: BTreeMap<String, BTreeMap<String, String>>,
}

static JOINED: OnceLock<OwnData> = OnceLock::new();

/// Adds `data` for the rest of the program's life. It must come before any table is read.
pub fn join(data: OwnData) {
    JOINED.set(data).expect("no table has been read yet");
}

/// The user's data. If [`join`] has not been called yet, the data is empty from now on.
pub fn joined() -> &'static OwnData {
    JOINED.get_or_init(OwnData::default)
}

/// The language that the user's data adds. Unlike [`joined`], this may come before [`join`].
pub fn language() -> Option<&'static OwnLanguage> {
    JOINED.get()?.language.as_ref()
}

/// The value of `key` in a file of the user's own language.
pub fn value(file: &DataFile, key: &str) -> Option<&'static str> {
    let values = language()?.values.get(file.name)?;
    values.get(key).map(String::as_str)
}

/// The rows of a language's table. The user's rows come first, and so win over a built-in row for
/// the same word.
pub fn table(file: &DataFile, code: &str) -> Vec<Row> {
    let own = joined().tables.get(&format!("{code}/{}", file.name));
    let mut all = own.cloned().unwrap_or_default();
    all.extend(rows::parse(file.of_code(code)).expect("the built-in tables are valid"));
    all
}
