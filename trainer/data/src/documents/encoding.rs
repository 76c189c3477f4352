//! A whole text file, which can be written again in the encoding that it came in.

use std::{io::Read, path::Path};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::text::kind_of_file;
use doctora_files::input;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{
    Format,
    placed::{Edit, edited},
    po,
};
use crate::corpus::declared_encoding;

/// The most that a document may hold once it is unpacked.
const MAX_MEGABYTES: u64 = 256;
/// Enough of a file's start to tell its format and its declared encoding.
const START_BYTES: usize = 8192;

pub struct TextFile {
    /// In small letters.
    name: String,
    /// Without the byte-order mark.
    pub text: String,
    encoding: &'static Encoding,
    byte_order_mark: Vec<u8>,
}

/// A file's bytes, unpacked if it is gz or xz.
pub fn read_whole(path: &Path) -> Result<Vec<u8>> {
    read_limited(input::open(path)?)
}

pub fn read_limited(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take((MAX_MEGABYTES << 20) + 1)
        .read_to_end(&mut bytes)
        .context("cannot read it")?;
    ensure_within_limit(bytes.len() as u64)?;
    Ok(bytes)
}

pub fn ensure_within_limit(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_MEGABYTES << 20,
        "it holds over {MAX_MEGABYTES} MB, which is the limit; split it"
    );
    Ok(())
}

impl TextFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::decode(read_whole(path)?, path)
    }

    /// The encoding is that of a byte-order mark, or of `--encoding`, or the one that an XML or PO
    /// file declares, or else UTF-8.
    pub fn decode(bytes: Vec<u8>, path: &Path) -> Result<Self> {
        if let Some(kind) = kind_of_file(&bytes) {
            bail!("this is not plain text: it is {kind}");
        }
        let start = &bytes[..bytes.len().min(START_BYTES)];
        let named = input::named_encoding(path)
            .or_else(|| declared_encoding(start))
            .or_else(|| po::declared_encoding(start));
        let (encoding, mark_bytes) =
            Encoding::for_bom(&bytes).unwrap_or((named.unwrap_or(UTF_8), 0));
        let (text, has_errors) = encoding.decode_without_bom_handling(&bytes[mark_bytes..]);
        let is_broken = |character| {
            character == '\0' || (has_errors && character == char::REPLACEMENT_CHARACTER)
        };
        if let Some(offset) = text.find(is_broken) {
            bail!(
                "line {} is not {}; save the file as UTF-8, or name its encoding, as in --encoding windows-1252",
                text[..offset].matches('\n').count() + 1,
                encoding.name()
            );
        }
        Ok(Self {
            name: input::name(path).to_lowercase(),
            text: text.into_owned(),
            encoding,
            byte_order_mark: bytes[..mark_bytes].to_vec(),
        })
    }

    pub fn format(&self) -> Format {
        Format::of(
            &self.name,
            &self.text[..self.text.floor_char_boundary(START_BYTES)],
        )
    }

    pub fn is_named_csv(&self) -> bool {
        self.name.contains(".csv")
    }

    pub fn with_edits(&self, edits: Vec<Edit>) -> Result<Vec<u8>> {
        let text = edited(&self.text, edits);
        let mut bytes = self.byte_order_mark.clone();
        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            // A letter that the encoding lacks is written as XML would have it: "&#339;".
            let (encoded, _, lacks_letters) = self.encoding.encode(&text);
            ensure!(
                !lacks_letters || matches!(self.format(), Format::Xliff | Format::Tmx),
                "the new text has a letter that {} lacks; save the file as UTF-8",
                self.encoding.name()
            );
            bytes.extend(&*encoded);
        }
        Ok(bytes)
    }
}
