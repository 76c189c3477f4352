//! gettext's PO files. An *entry* has comments, and then *fields* such as `msgid "Hello"`, whose
//! string may go on over more lines. The flag `fuzzy` marks an entry for review.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;

use super::{
    Blank, Unit,
    placed::{Edit, Placed, lines},
};

#[derive(Default)]
struct Entry {
    /// The line that starts with `#,`.
    flags: Option<Range<usize>>,
    /// Where that line belongs, which is before the earlier strings (`#|`) and the fields.
    place_of_flags: Option<usize>,
    fields: Vec<Field>,
}

struct Field {
    keyword: String,
    line: usize,
    text: Placed,
    /// The offset of the last string's closing quotation mark.
    end: usize,
}

impl Entry {
    fn text_of(&self, keyword: &str) -> Option<&str> {
        let field = self.fields.iter().find(|field| field.keyword == keyword)?;
        Some(&field.text.text)
    }

    /// The fields with a translation, each after its English. The header has none.
    fn translations(mut self) -> Vec<(String, Field)> {
        let singular = self.text_of("msgid").unwrap_or_default().to_owned();
        let plural = self.text_of("msgid_plural").unwrap_or(&singular).to_owned();
        self.fields
            .retain(|field| field.keyword.starts_with("msgstr") && !singular.is_empty());
        let with_english = |field: Field| {
            let is_singular = matches!(field.keyword.as_str(), "msgstr" | "msgstr[0]");
            (
                if is_singular {
                    singular.clone()
                } else {
                    plural.clone()
                },
                field,
            )
        };
        self.fields.into_iter().map(with_english).collect()
    }

    fn review_marks(&self, text: &str) -> Vec<Edit> {
        match (&self.flags, self.place_of_flags) {
            (Some(flags), _) if text[flags.clone()].contains("fuzzy") => Vec::new(),
            (Some(flags), _) => vec![Edit::insertion(flags.start + "#,".len(), " fuzzy,")],
            (None, place) => {
                let start = place.unwrap_or_default();
                let is_crlf = text[start..]
                    .split('\n')
                    .next()
                    .is_some_and(|line| line.ends_with('\r'));
                vec![Edit::insertion(
                    start,
                    if is_crlf {
                        "#, fuzzy\r\n"
                    } else {
                        "#, fuzzy\n"
                    },
                )]
            }
        }
    }
}

pub fn units(text: &str) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    for entry in entries(text)? {
        let review_marks = entry.review_marks(text);
        for (source, field) in entry.translations() {
            units.push(Unit {
                place: format!("line {}", field.line),
                source,
                translation: field.text,
                review_marks: review_marks.clone(),
            });
        }
    }
    Ok(units)
}

/// The empty translations, and the edit that gives a template's header a character set.
pub fn blanks(text: &str) -> Result<(Vec<Blank>, Vec<Edit>)> {
    let mut blanks = Vec::new();
    for entry in entries(text)? {
        let review_marks = entry.review_marks(text);
        for (english, field) in entry.translations() {
            if field.text.text.is_empty() {
                blanks.push(Blank {
                    place: format!("line {}", field.line),
                    english,
                    span: field.end..field.end,
                    escape,
                    review_marks: review_marks.clone(),
                    ..Blank::default()
                });
            }
        }
    }
    let unset = "charset=CHARSET";
    let charset = text
        .find(unset)
        .map(|start| Edit::new(start..start + unset.len(), "charset=UTF-8"));
    Ok((blanks, charset.into_iter().collect()))
}

/// Each character with the letter that stands for it after a backslash.
const ESCAPES: [(char, char); 5] = [
    ('\n', 'n'),
    ('\t', 't'),
    ('\r', 'r'),
    ('"', '"'),
    ('\\', '\\'),
];

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match ESCAPES.iter().find(|(own, _)| *own == character) {
            Some(&(_, letter)) => escaped.extend(['\\', letter]),
            None => escaped.push(character),
        }
    }
    escaped
}

fn entries(text: &str) -> Result<Vec<Entry>> {
    let mut entries = vec![Entry::default()];
    for (number, span) in (1..).zip(lines(text)) {
        let line = text[span.clone()].trim();
        let is_complete = |entry: &Entry| {
            entry
                .fields
                .iter()
                .any(|field| field.keyword.starts_with("msgstr"))
        };
        let goes_on = line.is_empty() || line.starts_with('"') || line.starts_with("msgstr");
        // The comments of an entry that is itself commented out, with `#~`, are not the next one's.
        if entries
            .last()
            .is_some_and(|entry| is_complete(entry) && !goes_on)
            || line.starts_with("#~")
        {
            entries.push(Entry::default());
        }
        let entry = entries.last_mut().expect("there is always one");
        if line.starts_with("#,") {
            entry.flags = Some(span.start + text[span.clone()].find('#').unwrap_or(0)..span.end);
        } else if line.starts_with("#|") || line.starts_with("msg") {
            entry.place_of_flags.get_or_insert(span.start);
        }
        if !line.is_empty() && !line.starts_with('#') {
            read_string(entry, text, span, number).with_context(|| format!("line {number}"))?;
        }
    }
    if let Some(field) = entries
        .last()
        .and_then(|entry| entry.fields.last())
        .filter(|field| !field.keyword.starts_with("msgstr"))
    {
        bail!("line {}: the file is cut short", field.line);
    }
    Ok(entries)
}

/// Reads a line that starts a field, or goes on with one.
fn read_string(entry: &mut Entry, text: &str, span: Range<usize>, number: usize) -> Result<()> {
    let line = &text[span.clone()];
    let quotes = line
        .find('"')
        .zip(line.rfind('"'))
        .filter(|(open, close)| open < close);
    let Some((open, close)) = quotes else {
        bail!("this is neither a comment nor a string in quotation marks");
    };
    let keyword = line[..open].trim();
    if !keyword.is_empty() {
        let name = keyword.split('[').next().unwrap_or_default();
        if !["msgctxt", "msgid", "msgid_plural", "msgstr"].contains(&name) {
            bail!("{keyword:?} is not a keyword of PO");
        }
        entry.fields.push(Field {
            keyword: keyword.into(),
            line: number,
            text: Placed::default(),
            end: 0,
        });
    }
    let field = entry
        .fields
        .last_mut()
        .context("this string has no keyword, such as msgid, before it")?;
    field.end = span.start + close;
    let mut offset = span.start + open + 1;
    while let Some(found) = text[offset..field.end].find('\\') {
        let backslash = offset + found;
        field.text.push(&text[offset..backslash], offset..backslash);
        let letter = text[backslash + 1..field.end]
            .chars()
            .next()
            .context("the string is not closed")?;
        let known = ESCAPES.iter().find(|(_, own)| *own == letter);
        offset = backslash + 1 + letter.len_utf8();
        field.text.push(
            &known.map_or(' ', |&(character, _)| character).to_string(),
            backslash..offset,
        );
    }
    field.text.push(&text[offset..field.end], offset..field.end);
    Ok(())
}

/// The character set that the header names, if `start` is that of a PO file.
pub fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(start);
    let (_, rest) = start
        .split_once("\"Content-Type:")
        .filter(|_| start.contains("msgid"))?;
    let label = rest.split_once("charset=")?.1.split(['\\', '"']).next()?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
