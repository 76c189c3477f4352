//! Text on its way from and to a user's files.

use unicode_normalization::UnicodeNormalization;

/// Windows-1252 differs from Latin-1 in the bytes from 0x80 to 0x9f.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// UTF-8, or else Windows-1252, and which of them it was. Accents are composed.
pub fn decode_line(bytes: &[u8]) -> (String, bool) {
    let latin = |&byte: &u8| {
        byte.checked_sub(0x80).and_then(|place| WINDOWS_1252.chars().nth(place.into())).unwrap_or(byte.into())
    };
    match std::str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => (text.into(), true),
        Ok(text) => (text.nfc().collect(), true),
        Err(_) => (bytes.iter().map(latin).collect(), false),
    }
}

/// A small file with line feeds between its lines, and a warning if it had to be guessed at. `None` if it is not text.
pub fn decode(bytes: &[u8]) -> Option<(String, Option<&'static str>)> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit))).ok()
    };
    let (text, is_unicode) = match bytes {
        [0xff, 0xfe, rest @ ..] => decode_line(utf16(rest, u16::from_le_bytes)?.as_bytes()),
        [0xfe, 0xff, rest @ ..] => decode_line(utf16(rest, u16::from_be_bytes)?.as_bytes()),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => decode_line(rest),
    };
    let warning = (!is_unicode).then_some("It is not UTF-8, and was read as Windows-1252.");
    (!text.contains('\0'))
        .then(|| (text.replace("\r\n", "\n").replace('\r', if text.contains('\n') { " " } else { "\n" }), warning))
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn as_spreadsheet_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}“é”\r\nŸ".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["\u{feff}“e\u{301}”\rŸ".as_bytes(), &utf16, b"\x93\xe9\x94\n\x9f"] {
            assert_eq!(decode(bytes).unwrap().0, "“é”\nŸ");
        }
        assert!(decode(b"PK\x03\x04\0").is_none());
    }
}
