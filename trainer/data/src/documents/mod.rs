//! Translators' files, read so that they can be written again with just a few words changed.
//!
//! A *document* is a list of *units*, each with some English and its translation. A reader notes
//! where in the file each part of a translation stands, so that writing is a matter of replacing
//! those bytes. Libraries for PO and SRT keep no such places, and lay a file out anew when they
//! write it, so those two formats are read here.

mod blanks;
mod encoding;
mod inline;
mod placed;
mod po;
mod rows;
mod srt;
mod tmx;
mod workbook;
mod xliff;
mod xml;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{
    Language,
    check::{Change, MAX_SEGMENT_BYTES, Segment},
    text::other_language,
};
use doctora_files::input;

pub use self::blanks::{Blank, Template};
use self::{
    encoding::TextFile,
    placed::{Edit, Placed},
    workbook::Workbook,
};

/// How many units are looked at to tell a document's languages.
const LANGUAGE_SAMPLE: usize = 500;

pub struct Document {
    /// How messages refer to it.
    pub name: String,
    pub units: Vec<Unit>,
    /// Whether one unit goes on from the one before, as in subtitles and unlike in a list.
    pub is_running_text: bool,
    container: Container,
}

enum Container {
    Text(TextFile),
    Workbook(Workbook),
}

#[derive(Default)]
pub struct Unit {
    /// Where a user finds it: "line 4", or "cell B4 of Sheet1".
    pub place: String,
    pub source: String,
    translation: Placed,
    /// The edits that mark it for review, where the format can.
    review_marks: Vec<Edit>,
}

impl Unit {
    pub fn translation(&self) -> &str {
        &self.translation.text
    }

    /// Whether these changes can be written, which they cannot where markup splits a word.
    pub fn can_take(&self, changes: &[Change]) -> bool {
        changes
            .iter()
            .all(|change| self.translation.edit(change).is_some())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Xliff,
    Tmx,
    Po,
    Srt,
    /// `source ||| translation`
    Barred,
    Table,
}

impl Format {
    /// A format is known by the file's name, in small letters, or by the start of its text.
    fn of(name: &str, start: &str) -> Self {
        let name = name.trim_end_matches(".gz").trim_end_matches(".xz");
        let is_xml = start.trim_start().starts_with('<');
        let mut lines = start.lines().map(str::trim).filter(|line| !line.is_empty());
        if name.ends_with(".xlf") || name.ends_with("xliff") || (is_xml && start.contains("<xliff"))
        {
            Self::Xliff
        } else if name.ends_with(".tmx") || (is_xml && start.contains("<tmx")) {
            Self::Tmx
        } else if name.ends_with(".po")
            || name.ends_with(".pot")
            || lines.clone().any(|line| line.starts_with("msgid \""))
        {
            Self::Po
        } else if name.ends_with(".srt") || lines.clone().take(2).any(srt::is_timing) {
            Self::Srt
        } else if lines.next().is_some_and(|line| line.contains("|||")) {
            Self::Barred
        } else {
            Self::Table
        }
    }
}

impl Document {
    /// `source` is a file with the English, if `path` has the translations alone.
    pub fn open(path: &Path, source: Option<&Path>, language: Language) -> Result<Self> {
        let name = input::name(path);
        let english = source
            .map(|source| TextFile::open(source).with_context(|| input::name(source)))
            .transpose()?;
        let mut document =
            Self::read(path, english.as_ref(), language).with_context(|| name.clone())?;
        document
            .ensure_fit_to_check(language)
            .with_context(|| name.clone())?;
        document.name = name;
        Ok(document)
    }

    fn read(path: &Path, english: Option<&TextFile>, language: Language) -> Result<Self> {
        let bytes = encoding::read_whole(path)?;
        if workbook::is_workbook(&bytes) && english.is_none() {
            let (workbook, units) = Workbook::read(bytes, language)?;
            return Ok(Self {
                name: String::new(),
                units,
                is_running_text: false,
                container: Container::Workbook(workbook),
            });
        }
        let file = TextFile::decode(bytes, path)?;
        let text = &file.text;
        let format = file.format();
        let units = match (format, english) {
            (Format::Srt, Some(english)) => srt::units(&english.text, text)?,
            (Format::Srt, None) => {
                bail!("subtitles have one language; name the English ones with --source")
            }
            (Format::Table | Format::Barred, Some(english)) => {
                rows::parallel_units(&english.text, text)?
            }
            (_, Some(_)) => bail!("it holds its own English, so it takes no --source"),
            (Format::Xliff, None) => xliff::units(text, language)?,
            (Format::Tmx, None) => tmx::units(text, language)?,
            (Format::Po, None) => po::units(text)?,
            (Format::Barred, None) => rows::barred_units(text)?,
            (Format::Table, None) => rows::table_units(text, file.is_named_csv(), language)?,
        };
        Ok(Self {
            name: String::new(),
            units,
            is_running_text: english.is_some() || format == Format::Xliff,
            container: Container::Text(file),
        })
    }

    /// A file in another language would pass as clean, so it is refused.
    fn ensure_fit_to_check(&self, language: Language) -> Result<()> {
        let translated = || {
            self.units
                .iter()
                .filter(|unit| !unit.translation().trim().is_empty())
        };
        ensure!(translated().next().is_some(), "it has no translations");
        ensure!(
            translated().any(|unit| !unit.source.trim().is_empty()),
            "it has no English beside its translations"
        );
        for (index, unit) in self.units.iter().enumerate() {
            ensure!(
                !self.segment(index).is_too_long(),
                "{}: the segment is longer than {MAX_SEGMENT_BYTES} bytes, which is the limit; split it into paragraphs",
                unit.place
            );
        }
        // A translation that only repeats its English says nothing about the language.
        let sample = || {
            translated()
                .filter(|unit| unit.source != unit.translation())
                .take(LANGUAGE_SAMPLE)
        };
        let sources: Vec<String> = sample().map(|unit| unit.source.clone()).collect();
        let translations: Vec<String> = sample().map(|unit| unit.translation().into()).collect();
        match (
            other_language(&sources, Language::English),
            other_language(&translations, language),
        ) {
            (Some(found), _) if found == language => {
                bail!(
                    "its sources are in {}; put the English first, or head the columns en and {language}",
                    found.name()
                )
            }
            (Some(found), _) => bail!("its sources are in {}, not English", found.name()),
            (None, Some(found)) => bail!(
                "its translations are in {}, not {}",
                found.name(),
                language.name()
            ),
            (None, None) => Ok(()),
        }
    }

    /// The unit `index`, with its neighbours if it is running text.
    pub fn segment(&self, index: usize) -> Segment<'_> {
        let neighbour = |index: Option<usize>| {
            let unit = index
                .and_then(|index| self.units.get(index))
                .filter(|_| self.is_running_text);
            unit.map_or("", |unit| &unit.source)
        };
        let unit = &self.units[index];
        Segment {
            source: &unit.source,
            translation: unit.translation(),
            before: neighbour(index.checked_sub(1)),
            after: neighbour(Some(index + 1)),
        }
    }

    /// The file with these changes to each unit, which the unit must be able to take.
    pub fn with_changes(&self, changes: &[Vec<Change>]) -> Result<Vec<u8>> {
        let mut by_unit = Vec::new();
        for (unit, changes) in self.units.iter().zip(changes) {
            let edits = changes.iter().map(|change| unit.translation.edit(change));
            let mut edits: Vec<Edit> = edits
                .collect::<Option<_>>()
                .context("markup splits a word that must change")?;
            if !edits.is_empty() {
                edits.extend(unit.review_marks.iter().cloned());
            }
            by_unit.push(edits);
        }
        match &self.container {
            Container::Text(file) => file.with_edits(by_unit.concat()),
            Container::Workbook(workbook) => workbook.with_edits(by_unit),
        }
    }
}
