//! The files of `models/languages`, as they are compiled in.
//!
//! `build.rs` makes a static of each file name, such as `NOUNS` of `nouns.tsv`. `FRAMES` has the
//! path and the text of every file of *frames*, such as `de/frames/clients.txt`. A frame is a
//! sentence with slots for people, from which training data is made.

use super::{Language, own};

/// One file name, and its text in each language that has such a file.
pub struct DataFile {
    pub name: &'static str,
    /// By the language's code.
    texts: &'static [(&'static str, &'static str)],
}

include!(concat!(env!("OUT_DIR"), "/files.rs"));

impl DataFile {
    /// The file's text in `language`. It is empty if the language has no such file.
    pub fn of(&self, language: Language) -> &'static str {
        self.of_code(language.code())
    }

    pub fn of_code(&self, code: &str) -> &'static str {
        let found = self.texts.iter().find(|(known, _)| *known == code);
        found.map_or("", |(_, text)| text)
    }

    pub fn english(&self) -> &'static str {
        self.of(Language::English)
    }

    /// The value of `key`, in a file that has a key and its value on each line.
    pub fn value(&self, language: Language, key: &str) -> Option<&'static str> {
        if language == Language::Own {
            return own::value(self, key);
        }
        let found = pairs(self.of(language)).find(|(known, _)| *known == key);
        found.map(|(_, value)| value)
    }
}

/// The lines of a file, without its comments.
pub fn lines(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Each line, split at its first tab.
pub fn pairs(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    lines(text).map(|line| line.split_once('\t').expect("the file has two columns"))
}

/// The words of a file that has several on a line.
pub fn words(text: &'static str) -> impl Iterator<Item = &'static str> {
    lines(text).flat_map(str::split_whitespace)
}

/// The lines between `[name]` and the next empty line.
pub fn section<'a>(text: &'a str, name: &str) -> &'a str {
    let heading = format!("[{name}]\n");
    let found = text
        .split("\n\n")
        .find_map(|section| section.strip_prefix(&heading));
    found.unwrap_or_default()
}
