//! Reads the text to translate. A thread reads ahead, so that a file is translated in batches while
//! a typed line is answered at once.

use std::{
    io::{self, BufRead, IsTerminal},
    iter,
    path::Path,
    sync::mpsc::{self, Receiver},
    thread,
};

use anyhow::{Context, Result};
use doctora_data::documents::Template;
use doctora_files::input::{self, Lines};
use encoding_rs::UTF_8;

/// At most this many lines are translated together. They are sorted by length before they are cut
/// into batches, so a large window means little padding.
const WINDOW: usize = 1024;

pub enum Input {
    Lines(Reader),
    /// The bytes of an XLIFF or PO file.
    Template(input::Reader),
}

impl Input {
    /// A terminal's input is lines, and is not looked at first, which would wait for the typist.
    pub fn open(path: &Path) -> Result<Self> {
        let mut bytes = input::open(path)?;
        let name = input::name(path);
        if !(path == Path::new("-") && io::stdin().is_terminal()) {
            let start = bytes
                .fill_buf()
                .with_context(|| format!("cannot read {name}"))?;
            let (start, ..) = input::named_encoding(path).unwrap_or(UTF_8).decode(start);
            if Template::is_template(&name, &start)? {
                return Ok(Self::Template(bytes));
            }
        }
        Ok(Self::Lines(Reader::start(Lines::new(bytes, path)?)))
    }
}

pub struct Reader {
    receiver: Receiver<Result<String>>,
}

/// Lines that are translated together.
#[derive(Default)]
pub struct Window {
    pub lines: Vec<String>,
    /// Why the line after these could not be read.
    pub read_error: Option<anyhow::Error>,
}

impl Reader {
    /// No limit is put on the text's size, since few of its lines are held at once.
    fn start(lines: Lines) -> Self {
        let (sender, receiver) = mpsc::sync_channel(WINDOW);
        thread::spawn(move || {
            lines
                .limited_to(None)
                .try_for_each(|line| sender.send(line))
        });
        Self { receiver }
    }

    /// Waits for a line, and takes those that are ready after it. `None` is the end of the text.
    pub fn next_window(&self) -> Option<Window> {
        let first = self.receiver.recv().ok()?;
        let ready = iter::once(first).chain(self.receiver.try_iter());
        let mut window = Window::default();
        for line in ready.take(WINDOW) {
            match line {
                Ok(line) => window.lines.push(line),
                Err(error) => {
                    window.read_error = Some(error);
                    break;
                }
            }
        }
        Some(window)
    }
}
