//! Translation Memory eXchange, as OPUS and translators' tools write it.
//!
//! A file is a list of units (`<tu>`). A unit has a variant (`<tuv>`) for each language, and the
//! variant's text is in its segment (`<seg>`).

use std::{
    io::{Read, Take},
    mem,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::text::{composed, kind_of_file};
use doctora_files::input::{self, Limit};
use encoding_rs::Encoding;
use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{Pair, names_language};

/// Enough of a file's start to hold its XML declaration.
const PEEK_BYTES: u64 = 1024;
/// A unit holds a sentence or a paragraph in a few languages.
const MAX_UNIT_BYTES: u64 = 4 << 20;
const MAX_DEPTH: usize = 100;
/// Elements of a segment that hold the original document's markup, not its text.
const INLINE_CODES: [&[u8]; 5] = [b"bpt", b"ept", b"it", b"ph", b"ut"];

/// An XML reader whose input ends after [`MAX_UNIT_BYTES`]. That allowance is renewed after each
/// unit, so one huge unit cannot fill the memory.
type UnitReader = Reader<Take<input::Reader>>;

/// Gives `take` each unit that has both languages, in any regional variant.
pub fn read(path: &Path, languages: [&str; 2], take: impl FnMut(Pair)) -> Result<()> {
    let (start, bytes) = input::open_and_peek(path, PEEK_BYTES)?;
    if let Some(kind) = kind_of_file(&start) {
        bail!("this is not XML: it is {kind}");
    }
    let encoding = input::named_encoding(path).or(declared_encoding(&start));
    let text = input::decode(bytes, encoding);
    let mut reader = Reader::from_reader(text.take(MAX_UNIT_BYTES));
    let outcome = read_units(&mut reader, languages, take);
    // To the parser, a unit that reaches its limit looks like a file that ends.
    ensure!(
        reader.get_ref().limit() > 0,
        "a translation unit is longer than 4 MB, which is the limit"
    );
    outcome
}

/// The encoding that the XML declaration names. If the declaration can be read as ASCII, the file
/// is not in UTF-16, whatever it says.
pub(crate) fn declared_encoding(start: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = Reader::from_reader(start).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    Encoding::for_label(&label).map(Encoding::output_encoding)
}

fn read_units(
    reader: &mut UnitReader,
    languages: [&str; 2],
    mut take: impl FnMut(Pair),
) -> Result<()> {
    let mut buffer = Vec::new();
    let mut corpus_limit = Limit::for_corpus()?;
    let mut unit = Unit::default();
    let mut depth: usize = 0;
    loop {
        buffer.clear();
        let position = reader.buffer_position();
        let event = reader
            .read_event_into(&mut buffer)
            .with_context(|| format!("broken XML near byte {position}"))?;
        match event {
            Event::Start(code) if INLINE_CODES.contains(&code.name().as_ref()) => {
                reader.read_to_end_into(code.name(), &mut Vec::new())?;
            }
            Event::Start(element) => {
                depth += 1;
                ensure!(
                    depth < MAX_DEPTH,
                    "its elements are nested over {MAX_DEPTH} deep"
                );
                match element.name().as_ref() {
                    b"tuv" => unit.start_variant(&element, languages)?,
                    b"seg" => unit.is_in_segment = true,
                    _ => {}
                }
            }
            Event::End(element) => {
                depth = depth.saturating_sub(1);
                match element.name().as_ref() {
                    b"seg" => unit.is_in_segment = false,
                    b"tu" => {
                        renew_allowance(reader, &mut corpus_limit)?;
                        if let Some(pair) = unit.finish() {
                            take(pair);
                        }
                    }
                    _ => {}
                }
            }
            Event::Text(text) => {
                unit.add_text(&text.decode().ok().with_context(|| not_utf8(position))?);
            }
            Event::CData(text) => {
                unit.add_text(&text.decode().ok().with_context(|| not_utf8(position))?);
            }
            Event::GeneralRef(entity) => {
                let escaped = format!("&{};", entity.decode()?);
                unit.add_text(&unescape(&escaped)?);
            }
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(depth == 0, "the file is cut short");
    Ok(())
}

/// Counts the unit that has ended against the whole corpus's limit, and lets the next one be read.
fn renew_allowance(reader: &mut UnitReader, corpus_limit: &mut Limit) -> Result<()> {
    let unit_bytes = MAX_UNIT_BYTES - reader.get_ref().limit();
    // Only half of the bytes count, since the markup is not kept and is mostly longer than the
    // text.
    corpus_limit.spend(unit_bytes as usize / 2)?;
    reader.get_mut().set_limit(MAX_UNIT_BYTES);
    Ok(())
}

fn not_utf8(position: u64) -> String {
    format!("the text near byte {position} is not UTF-8; save the file as UTF-8, or add --encoding")
}

/// The unit that is being read.
#[derive(Default)]
struct Unit {
    /// The text so far in each of the two languages.
    segments: [Option<String>; 2],
    /// Which of the segments the current variant fills, if either.
    side: Option<usize>,
    is_in_segment: bool,
}

impl Unit {
    fn start_variant(&mut self, variant: &BytesStart, languages: [&str; 2]) -> Result<()> {
        let code = language_of(variant)?;
        let side = languages
            .iter()
            .position(|language| names_language(&code, language));
        // Of two variants in one language, the first is taken.
        self.side = side.filter(|&side| self.segments[side].is_none());
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        if self.is_in_segment
            && let Some(side) = self.side
        {
            self.segments[side].get_or_insert_default().push_str(text);
        }
    }

    /// Empties the unit. It gives a pair if it had both languages.
    fn finish(&mut self) -> Option<Pair> {
        let [Some(source), Some(target)] = mem::take(&mut self.segments) else {
            return None;
        };
        Some(Pair::new(composed(&source), composed(&target)))
    }
}

/// The code that a variant gives as its language, which is empty if it gives none.
fn language_of(variant: &BytesStart) -> Result<String> {
    let xml_lang = variant.try_get_attribute("xml:lang")?;
    let lang = variant.try_get_attribute("lang")?;
    Ok(match xml_lang.or(lang) {
        Some(attribute) => String::from_utf8_lossy(&attribute.value).into_owned(),
        None => String::new(),
    })
}
