//! Excel's XLSX, a zip of XML files. A cell's text is mostly in a list that all cells share, so a
//! changed cell gets a copy of its own, and the other cells with that text stay as they are.

use std::{
    io::{Read, Write},
    ops::Range,
};

use anyhow::{Context, Result};
use doctora_core::{Language, table::Row};
use flate2::{Compression, read::DeflateDecoder, write::DeflateEncoder};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

use super::{
    Unit,
    encoding::{ensure_within_limit, read_limited},
    placed::{Edit, Placed, edited},
    rows::find_columns,
    xml::{self, Element, Node},
};

/// How many rows are looked at to find a sheet's columns.
const FIRST_ROWS: usize = 1000;
/// Text further to the right is not looked at.
const MAX_COLUMNS: usize = 256;

pub struct Workbook {
    original: Vec<u8>,
    members: Vec<Member>,
    /// The translation's cell for each unit.
    cells: Vec<Cell>,
}

struct Member {
    name: String,
    bytes: Vec<u8>,
}

#[derive(Clone, Default)]
struct Cell {
    member: usize,
    /// Such as "B4".
    name: String,
    /// The bytes of the whole cell in its sheet.
    span: Range<usize>,
    /// Its start tag, changed to say that the text is inline, and its namespace's prefix.
    start_tag: String,
    prefix: String,
    /// The runs of its text, as XML. A unit's places are bytes of this.
    runs: String,
    /// Whether a formula gives its text, which then cannot be changed.
    is_computed: bool,
}

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") && memchr::memmem::find(bytes, b"xl/workbook.xml").is_some()
}

impl Workbook {
    /// Every sheet with two columns of text is read.
    pub fn read(bytes: Vec<u8>, language: Language) -> Result<(Self, Vec<Unit>)> {
        let members = unpack(&bytes).context("cannot unpack the workbook")?;
        let mut workbook = Self {
            original: bytes,
            members,
            cells: Vec::new(),
        };
        let mut shared = Vec::new();
        if let Ok((_, strings)) = workbook.member("xl/sharedStrings.xml") {
            xml::for_each(strings, &["si"], |string, _| {
                shared.push(strings[string.content()].to_owned());
                Ok(())
            })?;
        }
        let mut units = Vec::new();
        for (title, path) in workbook.sheets()? {
            let rows = workbook
                .rows(&path, &shared)
                .with_context(|| title.clone())?;
            workbook
                .add_units(&title, rows, language, &mut units)
                .with_context(|| title.clone())?;
        }
        Ok((workbook, units))
    }

    fn member(&self, name: &str) -> Result<(usize, &str)> {
        let index = self.members.iter().position(|member| member.name == name);
        let index = index.with_context(|| format!("the workbook lacks {name}"))?;
        Ok((index, str::from_utf8(&self.members[index].bytes)?))
    }

    /// Each sheet's title and member, in order.
    fn sheets(&self) -> Result<Vec<(String, String)>> {
        let mut paths = Vec::new();
        xml::for_each(
            self.member("xl/_rels/workbook.xml.rels")?.1,
            &["Relationship"],
            |link, _| {
                let target = link.attribute("Target").unwrap_or_default();
                let path = target
                    .strip_prefix('/')
                    .map_or_else(|| format!("xl/{target}"), String::from);
                paths.push((link.attribute("Id").map(String::from), path));
                Ok(())
            },
        )?;
        let mut sheets = Vec::new();
        xml::for_each(self.member("xl/workbook.xml")?.1, &["sheet"], |sheet, _| {
            let (_, path) = paths
                .iter()
                .find(|(id, _)| id.as_deref() == sheet.attribute("id"))
                .context("a sheet is missing")?;
            sheets.push((
                sheet.attribute("name").unwrap_or_default().into(),
                path.clone(),
            ));
            Ok(())
        })?;
        Ok(sheets)
    }

    /// The cells with text of each row that has any, by their columns.
    fn rows(&self, path: &str, shared: &[String]) -> Result<Vec<Vec<Cell>>> {
        let (member, sheet) = self.member(path)?;
        let mut rows = Vec::new();
        xml::for_each(sheet, &["row"], |row, _| {
            let mut cells: Vec<Cell> = Vec::new();
            for (place, element) in row.elements().enumerate() {
                let column = element.attribute("r").map_or(place, column_of);
                if let Some(cell) =
                    Cell::read(element, sheet, shared).filter(|_| column < MAX_COLUMNS)
                {
                    cells.resize_with(cells.len().max(column + 1), Cell::default);
                    cells[column] = Cell { member, ..cell };
                }
            }
            if !cells.is_empty() {
                rows.push(cells);
            }
            Ok(())
        })?;
        Ok(rows)
    }

    fn add_units(
        &mut self,
        title: &str,
        rows: Vec<Vec<Cell>>,
        language: Language,
        units: &mut Vec<Unit>,
    ) -> Result<()> {
        let mut first_rows = Vec::new();
        for (line, cells) in (1..).zip(rows.iter().take(FIRST_ROWS)) {
            let cells = cells
                .iter()
                .map(|cell| Ok(cell.text()?.text))
                .collect::<Result<_>>()?;
            first_rows.push(Row { line, cells });
        }
        let (columns, heading_line) = find_columns(&first_rows, language)?;
        let is_pair = |cells: &Vec<Cell>| cells.len() > columns.source.max(columns.target);
        if !rows.iter().any(is_pair) {
            return Ok(());
        }
        for cells in rows.into_iter().skip(heading_line) {
            let [source, target] = [columns.source, columns.target]
                .map(|column| cells.get(column).cloned().unwrap_or_default());
            units.push(Unit {
                place: format!("cell {} of {title}", target.name),
                source: source.text()?.text,
                translation: target.text()?,
                ..Unit::default()
            });
            self.cells.push(target);
        }
        Ok(())
    }

    /// `by_unit` has each unit's edits to its cell's runs.
    pub fn with_edits(&self, by_unit: Vec<Vec<Edit>>) -> Result<Vec<u8>> {
        if by_unit.iter().all(Vec::is_empty) {
            return Ok(self.original.clone());
        }
        let mut by_member = vec![Vec::new(); self.members.len()];
        for (cell, edits) in self
            .cells
            .iter()
            .zip(by_unit)
            .filter(|(_, edits)| !edits.is_empty())
        {
            let Cell {
                start_tag, prefix, ..
            } = cell;
            let runs = edited(&cell.runs, edits);
            let element = format!("{start_tag}<{prefix}is>{runs}</{prefix}is></{prefix}c>");
            by_member[cell.member].push(Edit::new(cell.span.clone(), element));
        }

        let mut zip = ZipArchiveWriter::new(Vec::new());
        for (member, edits) in self.members.iter().zip(by_member) {
            let (mut entry, config) = zip
                .new_file(&member.name)
                .compression_method(CompressionMethod::Deflate)
                .start()?;
            let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
            if edits.is_empty() {
                writer.write_all(&member.bytes)?;
            } else {
                writer.write_all(edited(str::from_utf8(&member.bytes)?, edits).as_bytes())?;
            }
            let (encoder, descriptor) = writer.finish()?;
            encoder.finish()?;
            entry.finish(descriptor)?;
        }
        Ok(zip.finish()?)
    }
}

impl Cell {
    /// `None` if it holds no text.
    fn read(element: &Element, sheet: &str, shared: &[String]) -> Option<Self> {
        let content = |name| Some(&sheet[element.child(name)?.content()]);
        let kind = element.attribute("t")?;
        let runs = match kind {
            "s" => shared
                .get(content("v")?.trim().parse::<usize>().ok()?)?
                .clone(),
            "inlineStr" => content("is")?.into(),
            "str" => format!("<t>{}</t>", content("v")?),
            _ => return None,
        };
        let mut as_inline = element.set_attribute(sheet, "t", "inlineStr");
        let start = element.start_tag.start;
        as_inline.span = as_inline.span.start - start..as_inline.span.end - start;
        Some(Self {
            member: 0,
            name: element.attribute("r").unwrap_or_default().into(),
            span: element.span(),
            start_tag: edited(&sheet[element.start_tag.clone()], vec![as_inline]),
            prefix: element.prefix(sheet).into(),
            runs,
            is_computed: kind == "str",
        })
    }

    fn text(&self) -> Result<Placed> {
        let mut placed = Placed::default();
        xml::for_each(&self.runs, &["t"], |run, ancestors| {
            // `<rPh>` is a hint on how to pronounce the text.
            let is_hint = ancestors.iter().any(|ancestor| ancestor.name == "rPh");
            for child in run.children.iter().filter(|_| !is_hint) {
                match child {
                    Node::Text { text, .. } if self.is_computed => placed.push_fixed(text),
                    Node::Text { text, span } => placed.push(text, span.clone()),
                    Node::Element(_) => {}
                }
            }
            Ok(())
        })?;
        Ok(placed)
    }
}

/// 1 for "B4".
fn column_of(cell: &str) -> usize {
    let letters = cell.bytes().take_while(u8::is_ascii_uppercase).take(3);
    letters
        .fold(0, |column, letter| {
            26 * column + usize::from(letter - b'A') + 1
        })
        .saturating_sub(1)
}

/// Together, the members may be as large as any other document.
fn unpack(bytes: &[u8]) -> Result<Vec<Member>> {
    let zip = ZipArchive::from_slice(bytes)?;
    let mut members: Vec<Member> = Vec::new();
    let mut unpacked_bytes = 0;
    for header in zip.entries() {
        let header = header?;
        if header.is_dir() {
            continue;
        }
        let packed = zip.get_entry(header.wayfinder())?;
        let unpacked: Box<dyn Read> = match header.compression_method() {
            CompressionMethod::Store => Box::new(packed.data()),
            _ => Box::new(DeflateDecoder::new(packed.data())),
        };
        let bytes = read_limited(packed.verifying_reader(unpacked))?;
        unpacked_bytes += bytes.len() as u64;
        ensure_within_limit(unpacked_bytes)?;
        members.push(Member {
            name: String::from_utf8_lossy(header.file_path().as_ref()).into(),
            bytes,
        });
    }
    Ok(members)
}
