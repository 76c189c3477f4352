//! The one place where users' bytes become lines of text.

mod rows;
mod table;

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::{rows::Rows, table::Table};

const MAX_LINE_BYTES: u64 = 1 << 20;

/// How messages refer to an input.
pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".into() } else { path.display().to_string() }
}

/// A file, or standard input for `-`: unpacked if it is gz or xz, and as UTF-8 if it is UTF-16.
pub fn open(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    if path == Path::new("-") {
        return Ok(decode(io::stdin()));
    }
    let failed = || format!("cannot read {}", path.display());
    let mut file = BufReader::new(File::open(path).with_context(failed)?);
    Ok(match file.fill_buf().with_context(failed)? {
        [0x1f, 0x8b, ..] => decode(flate2::bufread::MultiGzDecoder::new(file)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => decode(liblzma::bufread::XzDecoder::new_multi_decoder(file)),
        _ => decode(file),
    })
}

fn decode(bytes: impl Read + Send + 'static) -> Box<dyn BufRead + Send> {
    Box::new(BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}

pub fn read_all(path: &Path) -> Result<Vec<String>> {
    const MAX_MEGABYTES: usize = 256;
    /// About what a string costs beside its text.
    const LINE_BYTES: usize = 64;
    let (mut lines, mut bytes) = (Vec::new(), 0);
    for line in Lines::open(path)? {
        let line = line?;
        bytes += line.len() + LINE_BYTES;
        anyhow::ensure!(
            bytes >> 20 < MAX_MEGABYTES,
            "{} would take over {MAX_MEGABYTES} MB; is it the right file?",
            name(path)
        );
        lines.push(line);
    }
    Ok(lines)
}

/// Removes blank lines from the end, for as long as there are more lines than `expected`.
pub fn drop_surplus_blank_lines(lines: &mut Vec<String>, expected: usize) {
    while lines.len() > expected && lines.last().is_some_and(|line| line.trim().is_empty()) {
        lines.pop();
    }
}

/// Reads UTF-8, UTF-16 with a byte-order mark, or, with a warning, Windows-1252, and composes accents.
/// Only a line end ends a line, so that U+2028 or a form feed cannot shift a file against its translation.
pub struct Lines {
    reader: Box<dyn BufRead + Send>,
    name: String,
    /// Lines read so far.
    count: usize,
    pending: VecDeque<String>,
    warned: bool,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(open(path)?, name(path)))
    }

    pub fn new(reader: Box<dyn BufRead + Send>, name: String) -> Self {
        Self { reader, name, count: 0, pending: VecDeque::new(), warned: false }
    }

    fn read_more(&mut self) -> Result<()> {
        let mut bytes = Vec::new();
        let read = self.reader.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut bytes);
        if read.with_context(|| format!("cannot read {}", self.name))? == 0 {
            return Ok(());
        }
        self.count += 1;
        let place = format!("{}, line {}", self.name, self.count);
        ensure!(bytes.len() as u64 <= MAX_LINE_BYTES, "{place}: the line is longer than 1 MB");
        ensure!(!bytes.contains(&0), "{place}: this is not plain text; save it as UTF-8");
        let (text, is_utf8) = doctora_shared::text::decode_line(&bytes);
        if !is_utf8 && !std::mem::replace(&mut self.warned, true) {
            eprintln!("warning: {place}: not UTF-8; reading such lines as Windows-1252");
        }
        let line = text.trim_end_matches(['\r', '\n']);
        // A carriage return alone ends lines only in a file that has no line feed, as old Macs wrote.
        if self.count == 1 && !text.ends_with('\n') {
            self.pending.extend(text.strip_suffix('\r').unwrap_or(&text).split('\r').map(String::from));
        } else {
            self.pending.push_back(line.into());
        }
        Ok(())
    }
}

impl Iterator for Lines {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Result<String>> {
        if self.pending.is_empty()
            && let Err(error) = self.read_more()
        {
            return Some(Err(error));
        }
        self.pending.pop_front().map(Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<String>> {
        Lines::new(decode(io::Cursor::new(bytes.to_vec())), "file".into()).collect()
    }

    #[test]
    fn every_way_of_saving_gives_the_same_lines() {
        let utf16: Vec<u8> = "\u{feff}café\r\n\r\nend".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let utf8 =
            ["café\n\nend\n", "\u{feff}café\r\n\r\nend", "café\r\rend\r", "cafe\u{301}\n\nend"].map(str::as_bytes);
        for bytes in utf8.into_iter().chain([&utf16[..], b"caf\xe9\n\nend\n"]) {
            assert_eq!(read(bytes).unwrap(), ["café", "", "end"], "{bytes:?}");
        }
    }

    #[test]
    fn only_a_line_end_ends_a_line() {
        assert_eq!(read("a\u{2028}b\x0cc\rd\ne\n".as_bytes()).unwrap().len(), 2);
    }

    #[test]
    fn binary_data_and_endless_lines_are_refused_by_line() {
        assert!(read(b"ok\na\0b").unwrap_err().to_string().starts_with("file, line 2: this is not plain text"));
        assert!(read(&vec![b'a'; 2 << 20]).unwrap_err().to_string().contains("longer than"));
    }
}
