//! An XLIFF or PO file whose missing translations, its *blanks*, are to be filled in.

use std::{ops::Range, path::Path};

use anyhow::{Context, Result, bail};
use doctora_files::input::{self, Reader};

use super::{
    Format,
    encoding::{TextFile, read_limited},
    placed::Edit,
    po, xliff,
};

pub struct Template {
    file: TextFile,
    pub blanks: Vec<Blank>,
    /// What the file as a whole needs once it has translations, such as their language.
    edits: Vec<Edit>,
}

pub struct Blank {
    /// Such as "line 4".
    pub place: String,
    /// It may have several lines, and has the `stand_ins` in place of inline elements.
    pub english: String,
    pub(super) stand_ins: Vec<StandIn>,
    /// The bytes that the translation replaces, and what comes before and after it there.
    pub(super) span: Range<usize>,
    pub(super) wrapping: [String; 2],
    pub(super) escape: fn(&str) -> String,
    pub(super) review_marks: Vec<Edit>,
}

pub(super) struct StandIn {
    pub text: String,
    /// As the file has it.
    pub original: String,
}

impl Default for Blank {
    fn default() -> Self {
        Self {
            place: String::new(),
            english: String::new(),
            stand_ins: Vec::new(),
            span: 0..0,
            wrapping: Default::default(),
            escape: str::to_owned,
            review_marks: Vec::new(),
        }
    }
}

impl Blank {
    /// `translation` as the file must have it. It is `None` unless each inline element has come
    /// through once, and those that enclose text are properly nested.
    fn written(&self, translation: &str) -> Option<String> {
        let mut found = Vec::new();
        for stand_in in &self.stand_ins {
            let [(start, _)] = Vec::from_iter(translation.match_indices(&stand_in.text))[..] else {
                return None;
            };
            found.push((start, stand_in));
        }
        found.sort_by_key(|(start, _)| *start);

        let mut written = String::new();
        let mut open = Vec::new();
        let mut done = 0;
        for (start, StandIn { text, original }) in found {
            match text.strip_prefix("</") {
                Some(name) if open.pop() != Some(name) => return None,
                None if text.starts_with('<') && !text.ends_with("/>") => open.push(&text[1..]),
                _ => {}
            }
            written += &(self.escape)(&translation[done..start]);
            written += original;
            done = start + text.len();
        }
        Some(written + &(self.escape)(&translation[done..]))
    }

    pub fn can_take(&self, translation: &str) -> bool {
        self.written(translation).is_some()
    }
}

impl Template {
    /// Whether a file with this name, whose text begins with `start`, is XLIFF or PO. Other XML is
    /// refused, since its markup would be translated too.
    pub fn is_template(name: &str, start: &str) -> Result<bool> {
        match Format::of(&name.to_lowercase(), start) {
            Format::Xliff | Format::Po => Ok(true),
            format if format == Format::Tmx || start.starts_with("<?xml") => {
                bail!(
                    "{name} is XML, and `translate` takes plain text, XLIFF or PO; give it the segments, one on each line"
                )
            }
            _ => Ok(false),
        }
    }

    /// `bytes` are those of `path`, and `target` is the code of the language to come.
    pub fn read(bytes: Reader, path: &Path, target: &str) -> Result<Self> {
        let read = || {
            let file = TextFile::decode(read_limited(bytes)?, path)?;
            let (blanks, edits) = match file.format() {
                Format::Xliff => xliff::blanks(&file.text, target)?,
                _ => po::blanks(&file.text)?,
            };
            anyhow::Ok(Self {
                file,
                blanks,
                edits,
            })
        };
        read().with_context(|| input::name(path))
    }

    /// The file with a translation in each blank that has one and can take it, marked for review.
    pub fn filled(&self, translations: &[Option<String>]) -> Result<Vec<u8>> {
        let mut edits = self.edits.clone();
        for (blank, translation) in self.blanks.iter().zip(translations) {
            if let Some(written) = translation
                .as_ref()
                .and_then(|translation| blank.written(translation))
            {
                let [before, after] = &blank.wrapping;
                edits.extend(blank.review_marks.iter().cloned());
                edits.push(Edit::new(
                    blank.span.clone(),
                    format!("{before}{written}{after}"),
                ));
            }
        }
        self.file.with_edits(edits)
    }
}
