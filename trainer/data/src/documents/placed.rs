//! Text that knows where its parts stand in a file, in which it may be escaped or cut up by markup.

use std::ops::Range;

use doctora_core::check::Change;

/// New text for some bytes of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            span,
            text: text.into(),
        }
    }

    pub fn insertion(offset: usize, text: impl Into<String>) -> Self {
        Self::new(offset..offset, text)
    }
}

/// `text` with `edits` made. An edit that is given twice is made once.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    edits.dedup();
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits {
        result += &text[done..edit.span.start];
        result += &edit.text;
        done = edit.span.end;
    }
    result + &text[done..]
}

#[derive(Default)]
pub struct Placed {
    pub text: String,
    pieces: Vec<Piece>,
}

/// If its two ranges differ in length, it is an escape such as `&#228;`, and changes only whole.
struct Piece {
    in_text: Range<usize>,
    in_file: Range<usize>,
}

impl Placed {
    /// These bytes of `file`, as they are.
    pub fn slice(file: &str, span: Range<usize>) -> Self {
        let mut placed = Self::default();
        placed.push(&file[span.clone()], span);
        placed
    }

    /// Adds `text`, which the file has at `in_file`.
    pub fn push(&mut self, text: &str, in_file: Range<usize>) {
        let start = self.text.len();
        self.text += text;
        self.pieces.push(Piece {
            in_text: start..self.text.len(),
            in_file,
        });
    }

    /// Adds text that stands for something which must not change.
    pub fn push_fixed(&mut self, text: &str) {
        self.text += text;
    }

    /// `None` if markup lies inside the letters that change. The new letters need no escaping.
    pub fn edit(&self, change: &Change) -> Option<Edit> {
        let (span, text) = self.without_unchanged_ends(change);
        let mut touched = self.pieces.iter().filter(|piece| {
            let is_at_end = span.is_empty() && piece.in_text.end == span.start;
            is_at_end
                || (piece.in_text.start < span.end.max(span.start + 1)
                    && span.start < piece.in_text.end)
        });
        let first = touched.next()?;
        let mut last = first;
        for piece in touched.take_while(|_| !span.is_empty()) {
            if piece.in_file.start != last.in_file.end {
                return None;
            }
            last = piece;
        }
        Some(Edit::new(
            first.offset_in_file(span.start)?..last.offset_in_file(span.end)?,
            text,
        ))
    }

    fn without_unchanged_ends<'a>(&self, change: &'a Change) -> (Range<usize>, &'a str) {
        let bytes_alike = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            pairs
                .take_while(|(old, new)| old == new)
                .map(|(old, _)| old.len_utf8())
                .sum()
        };
        let old = &self.text[change.span.clone()];
        let start = bytes_alike(&mut old.chars().zip(change.text.chars()));
        let new = &change.text[start..];
        let end = bytes_alike(&mut old[start..].chars().rev().zip(new.chars().rev()));
        (
            change.span.start + start..change.span.end - end,
            &new[..new.len() - end],
        )
    }
}

impl Piece {
    fn offset_in_file(&self, offset: usize) -> Option<usize> {
        if offset == self.in_text.end {
            Some(self.in_file.end)
        } else if offset == self.in_text.start
            || (self.in_text.contains(&offset) && self.in_text.len() == self.in_file.len())
        {
            Some(self.in_file.start + offset - self.in_text.start)
        } else {
            None
        }
    }
}

/// The byte range of each line of `text`, without its line end. A carriage return alone ends lines
/// only in a file that has no line feed, as old Macs wrote.
pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    text.split_inclusive(line_end).scan(0, |start, line| {
        let span = *start..*start + line.trim_end_matches(['\r', '\n']).len();
        *start += line.len();
        Some(span)
    })
}

/// Tells the lines of offsets that are asked for in order.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            line: 1,
        }
    }

    /// Such as "line 4".
    pub fn place(&mut self, offset: usize) -> String {
        self.line += memchr::memchr_iter(b'\n', &self.text.as_bytes()[self.offset..offset]).count();
        self.offset = offset;
        format!("line {}", self.line)
    }
}
