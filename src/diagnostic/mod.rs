//! Errors and warnings as data: what is wrong, where, and how to mend it.

mod code;
mod render;
mod source;

use std::sync::Arc;

pub use code::{Code, Severity};
pub use render::Style;
pub(crate) use source::unreadable;
pub use source::{Position, Source, Span};

/// One mistake, or likely mistake, in an input.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The kind of mistake.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// The places involved; the first is the place of the mistake.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Option<String>,
    /// Edits that mend it.
    pub fixes: Vec<Fix>,
    /// The text that the spans point into.
    pub source: Option<Arc<Source>>,
}

/// A remark on a stretch of source text.
#[derive(Clone, Debug)]
pub struct Label {
    /// The stretch.
    pub span: Span,
    /// The remark, which may be empty.
    pub text: String,
}

/// An edit that mends a mistake.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What the edit does.
    pub title: String,
    /// The text to replace.
    pub span: Span,
    /// What to put there.
    pub replacement: String,
}

/// The result of a step that stops at its first mistake.
pub(crate) type Checked<T> = Result<T, Box<Diagnostic>>;

impl Diagnostic {
    /// A mistake that has no place in a text.
    pub fn general(code: Code, message: impl Into<String>) -> Box<Self> {
        Box::new(Self {
            code,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            fixes: Vec::new(),
            source: None,
        })
    }

    #[cold]
    pub(crate) fn new(code: Code, span: Span, message: impl Into<String>) -> Box<Self> {
        Self::general(code, message).also(span, "")
    }

    /// Stands for a mistake that has been reported already. It is never shown.
    #[cold]
    pub(crate) fn echo() -> Box<Self> {
        Self::general(Code::Syntax, "")
    }

    pub(crate) fn is_echo(&self) -> bool {
        self.message.is_empty()
    }

    /// Says at which state the mistake shows.
    pub(crate) fn at_state(mut self: Box<Self>, state: &str) -> Box<Self> {
        if !self.is_echo() {
            self.message = format!("at `{state}`, {}", self.message);
        }
        self
    }

    /// Words the label at the place of the mistake.
    pub(crate) fn label(mut self: Box<Self>, text: impl Into<String>) -> Box<Self> {
        if let Some(label) = self.labels.first_mut() {
            label.text = text.into();
        }
        self
    }

    pub(crate) fn also(mut self: Box<Self>, span: Span, text: impl Into<String>) -> Box<Self> {
        self.labels.push(Label { span, text: text.into() });
        self
    }

    /// Adds advice.
    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn fix(
        mut self: Box<Self>,
        title: impl Into<String>,
        span: Span,
        replacement: impl Into<String>,
    ) -> Box<Self> {
        self.fixes.push(Fix { title: title.into(), span, replacement: replacement.into() });
        self
    }

    /// Names the text that the spans point into, unless one is named already.
    pub(crate) fn within(mut self: Box<Self>, source: &Arc<Source>) -> Box<Self> {
        self.source.get_or_insert_with(|| source.clone());
        self
    }

    /// Whether this stops the input from being used.
    pub fn is_error(&self) -> bool {
        self.code.severity() == Severity::Error
    }

    /// The place of the mistake.
    pub fn span(&self) -> Span {
        self.labels.first().map_or_else(Span::default, |label| label.span)
    }

    /// Where the mistake starts and ends. One that has no place is put at the very start.
    pub fn positions(&self) -> (Position, Position) {
        let at =
            |offset| self.source.as_ref().map_or(Position { line: 1, column: 1 }, |source| source.position(offset));
        (at(self.span().start), at(self.span().end))
    }
}

/// Everything that is wrong with an input, in reading order.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Whether any of them is an error.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// Drops echoes and repeats, and sorts. Places that name no text are places in `source`.
    pub(crate) fn tidy(&mut self, source: &Arc<Source>) {
        self.0.retain(|diagnostic| !diagnostic.is_echo());
        for diagnostic in self.0.iter_mut().filter(|diagnostic| !diagnostic.labels.is_empty()) {
            diagnostic.source.get_or_insert_with(|| source.clone());
        }
        self.0.sort_by_key(|diagnostic| {
            (diagnostic.source.as_ref().is_none_or(|own| !Arc::ptr_eq(own, source)), diagnostic.span().start)
        });
        self.0.dedup_by(|a, b| a.span() == b.span() && a.message == b.message);
    }
}

impl From<Box<Diagnostic>> for Diagnostics {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self(vec![*diagnostic])
    }
}

impl std::fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.render(Style::Plain))
    }
}

impl std::error::Error for Diagnostics {}

/// The candidate that `name` most likely misspells.
pub(crate) fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Looking further than this would make a thousand errors in a large model slow.
    const MOST_CANDIDATES: usize = 2000;
    let length = name.chars().count();
    let allowed = if length > 64 { 0 } else { (length + 1) / 3 };
    let folded = name.to_lowercase();
    let close = candidates
        .into_iter()
        .take(MOST_CANDIDATES)
        .filter(|c| *c != name && c.len().abs_diff(name.len()) <= 2 * allowed);
    let scored = close.map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate));
    scored.filter(|&(distance, _)| distance <= allowed).min().map(|(_, candidate)| candidate)
}

/// `text` with every character that could steer a terminal replaced by a visible one.
pub fn printable(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) && c != '\n' && c != '\t' { '\u{fffd}' } else { c }).collect()
}

/// `count` and the noun, in the plural where needed.
pub fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}
