//! XLIFF. In version 1.2 a `<trans-unit>` has a `<source>` and a `<target>`, and in version 2 a
//! `<segment>` has them.

use anyhow::{Result, bail, ensure};
use doctora_core::Language;

use super::{
    Blank, Unit, inline,
    placed::{Edit, LineCounter},
    xml::{self, Element},
};
use crate::corpus::names_language;

const NEEDS_REVIEW: &str = "needs-review-translation";

/// A `<trans-unit>` or a `<segment>`.
struct Pair<'a> {
    file: &'a str,
    element: &'a Element,
    source: &'a Element,
    target: Option<&'a Element>,
    /// The element that names the languages.
    header: &'a Element,
}

impl Pair<'_> {
    fn is_version_2(&self) -> bool {
        self.element.name == "segment"
    }

    /// The attributes that name the source's and the target's language.
    fn language_attributes(&self) -> [&'static str; 2] {
        if self.is_version_2() {
            ["srcLang", "trgLang"]
        } else {
            ["source-language", "target-language"]
        }
    }

    fn ensure_languages(&self, target: &str) -> Result<()> {
        for (attribute, expected) in self.language_attributes().into_iter().zip(["en", target]) {
            if let Some(declared) = self
                .header
                .attribute(attribute)
                .filter(|declared| !declared.is_empty())
            {
                ensure!(
                    names_language(declared, expected),
                    "its {attribute} is {declared}, not {expected}"
                );
            }
        }
        Ok(())
    }

    /// Version 2 has no state for a review, so it goes back to "translated", with a note of why.
    fn review_marks(&self) -> Vec<Edit> {
        let set = |element: &Element, name, value| element.set_attribute(self.file, name, value);
        if self.is_version_2() {
            return vec![
                set(self.element, "state", "translated"),
                set(self.element, "subState", "doctora:needs-review"),
            ];
        }
        let mut marks = Vec::new();
        if self.element.attribute("approved") == Some("yes") {
            marks.push(set(self.element, "approved", "no"));
        }
        marks.extend(self.target.map(|target| set(target, "state", NEEDS_REVIEW)));
        marks
    }

    /// `None` if it has a translation, or no English.
    fn blank(&self, place: String) -> Option<Blank> {
        let has_content = |element: &Element| !self.file[element.content()].trim().is_empty();
        if self.target.is_some_and(has_content) || !has_content(self.source) {
            return None;
        }
        // A target has the segments of `<seg-source>`, where there is one.
        let source = self.element.child("seg-source").unwrap_or(self.source);
        let mut blank = Blank {
            place,
            escape: inline::escape,
            review_marks: self.review_marks(),
            ..Blank::default()
        };
        blank.english = inline::with_stand_ins(source, self.file, &mut blank.stand_ins);

        let prefix = source.prefix(self.file);
        let end_tag = format!("</{prefix}target>");
        match self.target {
            Some(target) if target.end_tag.is_empty() => {
                blank.span = target.start_tag.end - "/>".len()..target.start_tag.end;
                blank.wrapping = [">".into(), end_tag];
            }
            Some(target) => blank.span = target.content(),
            None => {
                let before = &self.file[..source.start_tag.start];
                let indent = &before[before.trim_end().len()..];
                let state = if self.is_version_2() {
                    String::new()
                } else {
                    format!(" state=\"{NEEDS_REVIEW}\"")
                };
                blank.span = source.end_tag.end..source.end_tag.end;
                blank.wrapping = [format!("{indent}<{prefix}target{state}>"), end_tag];
            }
        }
        Some(blank)
    }
}

/// Gives `take` each pair that may be translated. `target` is the code that its language must have.
fn for_each_pair(file: &str, target: &str, mut take: impl FnMut(Pair)) -> Result<()> {
    let mut has_any = false;
    xml::for_each(file, &["trans-unit", "segment"], |element, ancestors| {
        has_any = true;
        let header_name = if element.name == "segment" {
            "xliff"
        } else {
            "file"
        };
        let Some(header) = ancestors
            .iter()
            .find(|ancestor| ancestor.name == header_name)
        else {
            bail!("a <{}> stands outside any <{header_name}>", element.name);
        };
        let mut inside_out = [element].into_iter().chain(ancestors.iter().rev());
        let is_locked = inside_out.find_map(|element| element.attribute("translate")) == Some("no");
        if let Some(source) = element.child("source").filter(|_| !is_locked) {
            let pair = Pair {
                file,
                element,
                source,
                target: element.child("target"),
                header,
            };
            pair.ensure_languages(target)?;
            take(pair);
        }
        Ok(())
    })?;
    ensure!(
        has_any,
        "it has no <trans-unit> and no <segment>, so it is not XLIFF 1.2 or 2"
    );
    Ok(())
}

pub fn units(file: &str, language: Language) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    let mut lines = LineCounter::new(file);
    for_each_pair(file, language.code(), |pair| {
        units.push(Unit {
            place: lines.place(pair.target.unwrap_or(pair.source).start_tag.start),
            source: inline::text_of(pair.source).text,
            translation: pair.target.map(inline::text_of).unwrap_or_default(),
            review_marks: pair.review_marks(),
        });
    })?;
    Ok(units)
}

/// The missing translations, and the edits that name their language, whose code is `target`.
pub fn blanks(file: &str, target: &str) -> Result<(Vec<Blank>, Vec<Edit>)> {
    let mut blanks = Vec::new();
    let mut edits = Vec::new();
    let mut lines = LineCounter::new(file);
    for_each_pair(file, target, |pair| {
        blanks.extend(pair.blank(lines.place(pair.source.start_tag.start)));
        let [_, attribute] = pair.language_attributes();
        if pair.header.attribute(attribute).is_none_or(str::is_empty) {
            edits.push(pair.header.set_attribute(file, attribute, target));
        }
    })?;
    Ok((blanks, edits))
}
