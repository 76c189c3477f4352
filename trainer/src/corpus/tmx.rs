//! Translation Memory eXchange, as OPUS and translators' tools write it.

use std::io::BufRead;

use anyhow::{Context, Result, ensure};
use quick_xml::{Reader, escape::unescape, events::Event};
use unicode_normalization::UnicodeNormalization;

use super::Pair;

/// Elements of a segment that hold the original document's markup, not its text.
const INLINE_CODES: [&[u8]; 5] = [b"bpt", b"ept", b"it", b"ph", b"ut"];

/// Gives `take` each unit that has both languages, in any regional variant.
pub fn read(xml: impl BufRead, languages: [&str; 2], mut take: impl FnMut(Pair)) -> Result<()> {
    let (mut reader, mut buffer) = (Reader::from_reader(xml), Vec::new());
    let mut segments: [Option<String>; 2] = [None, None];
    let (mut side, mut in_segment, mut depth) = (None, false, 0usize);
    loop {
        buffer.clear();
        let position = reader.buffer_position();
        let not_utf8 = || format!("the text near byte {position} is not UTF-8; save the file as UTF-8");
        let text =
            match reader.read_event_into(&mut buffer).with_context(|| format!("broken XML near byte {position}"))? {
                Event::Start(code) if INLINE_CODES.contains(&code.name().as_ref()) => {
                    reader.read_to_end_into(code.name(), &mut Vec::new())?;
                    continue;
                }
                Event::Start(element) => {
                    depth += 1;
                    in_segment |= element.name().as_ref() == b"seg";
                    if element.name().as_ref() == b"tuv" {
                        let code = element
                            .try_get_attribute("xml:lang")?
                            .or(element.try_get_attribute("lang")?)
                            .map(|code| code.value);
                        let code = code
                            .as_deref()
                            .and_then(|code| code.split(|byte| b"-_".contains(byte)).next())
                            .unwrap_or_default();
                        side = languages.iter().position(|language| code.eq_ignore_ascii_case(language.as_bytes()));
                        // Of two variants in one language, the first is taken.
                        side = side.filter(|&side| segments[side].is_none());
                    }
                    continue;
                }
                Event::End(element) => {
                    depth = depth.saturating_sub(1);
                    in_segment &= element.name().as_ref() != b"seg";
                    if element.name().as_ref() == b"tu"
                        && let [Some(source), Some(target)] = std::mem::take(&mut segments)
                    {
                        take(Pair::new(source.nfc().collect(), target.nfc().collect()));
                    }
                    continue;
                }
                Event::Text(text) => text.decode().ok().with_context(not_utf8)?.into_owned(),
                Event::CData(text) => text.decode().ok().with_context(not_utf8)?.into_owned(),
                Event::GeneralRef(entity) => unescape(&format!("&{};", entity.decode()?))?.into_owned(),
                Event::Eof => break,
                _ => continue,
            };
        if let Some(side) = side.filter(|_| in_segment) {
            segments[side].get_or_insert_default().push_str(&text);
        }
    }
    ensure!(depth == 0, "the file is cut short");
    Ok(())
}
