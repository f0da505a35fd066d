//! One version of an open text, and all that has been worked out about it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use gen_lsp_types::{Position, Range, TextDocumentContentChangeEvent as Change};
use serde_json::{Value, json};

use super::analysis::Analysis;
use crate::diagnostic::{Source, Span};
use crate::editor::index::Index;
use crate::solve::Monitor;

pub struct Document {
    /// Its name is the document's address.
    pub source: Arc<Source>,
    pub version: i32,
    /// Set once the text has changed or closed. It stops the compiler, as `monitor` stops the solver.
    pub retired: Arc<AtomicBool>,
    pub monitor: Arc<Monitor>,
    /// The inlay hints, each with its place.
    pub answers: OnceLock<Vec<(usize, Value)>>,
    index: OnceLock<Index>,
    analysis: Mutex<Option<Arc<Analysis>>>,
    changed: Condvar,
}

impl Document {
    pub fn new(uri: String, version: i32, text: String) -> Self {
        Self::of(Source::new(uri, text), version)
    }

    fn of(source: Arc<Source>, version: i32) -> Self {
        Self {
            source,
            version,
            retired: Arc::default(),
            monitor: Arc::default(),
            answers: OnceLock::new(),
            index: OnceLock::new(),
            analysis: Mutex::new(None),
            changed: Condvar::new(),
        }
    }

    pub fn edited(&self, version: i32, changes: Vec<Change>) -> Self {
        let apply = |source: Arc<Source>, change| {
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let (span, text) = (span(&source, part.range), source.text());
                    [&text[..span.start], &part.text, &text[span.end..]].concat()
                }
            };
            Source::new(self.uri(), text)
        };
        Self::of(changes.into_iter().fold(self.source.clone(), apply), version)
    }

    pub fn uri(&self) -> &str {
        self.source.name()
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.text()))
    }

    fn slot(&self) -> MutexGuard<'_, Option<Arc<Analysis>>> {
        self.analysis.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops all work on this version.
    pub fn retire(&self) {
        let _slot = self.slot();
        self.retired.store(true, Ordering::Relaxed);
        self.monitor.cancel();
        self.changed.notify_all();
    }

    pub fn is_retired(&self) -> bool {
        self.retired.load(Ordering::Relaxed)
    }

    /// Keeps the analysis and calls `publish`, unless this version is retired. The lock keeps old
    /// diagnostics from arriving after new ones.
    pub fn settle(&self, analysis: Analysis, publish: impl FnOnce()) {
        let mut slot = self.slot();
        if !self.is_retired() {
            *slot = Some(Arc::new(analysis));
            publish();
            self.changed.notify_all();
        }
    }

    /// Waits for the analysis, until this version is retired or `patience` runs out.
    pub fn analysis(&self, patience: Duration) -> Option<Arc<Analysis>> {
        let waited =
            self.changed.wait_timeout_while(self.slot(), patience, |slot| slot.is_none() && !self.is_retired());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    /// The protocol counts columns in UTF-16 units.
    pub fn position(&self, offset: usize) -> Position {
        let index = self.source.line_of(offset);
        let before = &self.text()[line(&self.source, index).start..offset];
        Position { line: index as u32, character: before.encode_utf16().count() as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn location(&self, span: Span) -> Value {
        json!({ "uri": self.uri(), "range": self.range(span) })
    }

    pub fn edit(&self, span: Span, text: &str) -> Value {
        json!({ "range": self.range(span), "newText": text })
    }

    pub fn span(&self, range: Range) -> Span {
        span(&self.source, range)
    }
}

/// To an editor that sends a byte-order mark, it is part of the first line.
fn line(source: &Source, index: usize) -> Span {
    let line = source.line(index);
    Span::new(if index == 0 { 0 } else { line.start }, line.end)
}

/// A position past the end of its line, or of the text, means that end.
fn span(source: &Source, range: Range) -> Span {
    let offset = |position: Position| {
        let (line, mut units) = (line(source, position.line as usize), 0);
        let past = line.of(source.text()).char_indices().find(|(_, c)| {
            units += c.len_utf16();
            units > position.character as usize
        });
        past.map_or(line.end, |(at, _)| line.start + at)
    };
    let start = offset(range.start);
    Span::new(start, offset(range.end).max(start))
}
