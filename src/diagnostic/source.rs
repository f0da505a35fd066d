//! Source texts and places in them.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::{Code, Diagnostic};

/// A stretch of a text, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset after the last byte.
    pub end: usize,
}

impl Span {
    pub(crate) fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at `offset`.
    pub(crate) fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The place of `part`, which must be a slice of `text`.
    pub(crate) fn locate(part: &str, text: &str) -> Self {
        let start = part.as_ptr() as usize - text.as_ptr() as usize;
        Self::new(start, start + part.len())
    }

    pub(crate) fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    pub(crate) fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

/// A line and a column in characters, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
}

/// A named text.
#[derive(Debug)]
pub struct Source {
    name: String,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// A text to be shown as `name` in messages.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    /// Reads a UTF-8 file.
    pub fn read(path: &Path) -> Result<Arc<Self>, Box<Diagnostic>> {
        Self::decode(path.display().to_string(), std::fs::read(path).map_err(|cause| unreadable(path, &cause))?)
    }

    /// Takes bytes as UTF-8, or says where they are not.
    pub fn decode(name: impl Into<String>, bytes: Vec<u8>) -> Result<Arc<Self>, Box<Diagnostic>> {
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Self::new(name, text)),
            Err(error) => {
                let at = error.utf8_error().valid_up_to();
                let bytes = error.as_bytes();
                let shown = Self::new(name, String::from_utf8_lossy(&bytes[..bytes.len().min(at + 200)]));
                Err(Diagnostic::new(
                    Code::NotUtf8,
                    Span::new(at, at + '\u{fffd}'.len_utf8()),
                    "the file is not UTF-8 text",
                )
                .label(format!("the byte {:#04x} is not UTF-8", bytes[at]))
                .help("save the file again with the encoding UTF-8; it may be in Latin-1, Windows-1252 or UTF-16 now")
                .within(&shown))
            }
        }
    }

    /// The name shown in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
            let bytes = self.text.as_bytes();
            // Editors end a line at a lone carriage return too.
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(first).chain(ends.map(|at| at + 1)).collect()
        })
    }

    /// The index, from 0, of the line that holds `offset`.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1) - 1
    }

    /// The line with this index, without its line end. Past the last line it is empty.
    pub(crate) fn line(&self, index: usize) -> Span {
        let start_of = |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        let start = start_of(index);
        Span::new(
            start,
            start + self.text[start..start_of(index.saturating_add(1))].trim_end_matches(['\n', '\r']).len(),
        )
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = self.text.get(self.line(line).start..offset).unwrap_or_default();
        Position { line: line + 1, column: before.chars().count() + 1 }
    }
}

/// The error for a file that cannot be read.
pub(crate) fn unreadable(path: &Path, cause: &dyn std::fmt::Display) -> Box<Diagnostic> {
    Diagnostic::general(Code::File, format!("cannot read {}: {cause}", path.display()))
}
