//! Shows diagnostics through miette.
//!
//! miette gets an excerpt and not the file: it rescans its source for each label, never clips a
//! line, and panics past column 65,535.

use std::fmt;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};

use super::{Diagnostic, Diagnostics, Source, Span, printable};

/// Bytes of a long line that are shown before and after the start of a label.
const BEFORE: usize = 60;
const AFTER: usize = 100;

/// Whether to use colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No escape codes.
    Plain,
    /// Colours for a terminal.
    Colour,
}

impl Diagnostics {
    /// The diagnostics as a person reads them.
    pub fn render(&self, style: Style) -> String {
        let reports: Vec<_> = self.0.iter().map(|diagnostic| diagnostic.render(style)).collect();
        reports.join("\n")
    }
}

impl Diagnostic {
    /// The diagnostic as a person reads it, with the lines that it points at.
    pub fn render(&self, style: Style) -> String {
        let theme = match style {
            Style::Plain => GraphicalTheme::unicode_nocolor(),
            Style::Colour => GraphicalTheme::unicode(),
        };
        let handler = GraphicalReportHandler::new_themed(theme)
            .with_links(false)
            .with_width(100)
            .with_context_lines(0)
            .with_break_words(false);
        let mut text = String::new();
        match handler.render_report(&mut text, &Report::new(self)) {
            Ok(()) => text,
            Err(_) => printable(&self.message),
        }
    }
}

/// A diagnostic together with the lines that it shows.
#[derive(Debug)]
struct Report<'a> {
    diagnostic: &'a Diagnostic,
    /// The clipped lines, one after another.
    excerpt: String,
    /// For each of them: its place in `excerpt`, its line in the file, and the column of its label.
    lines: Vec<(Span, usize, usize)>,
    labels: Vec<LabeledSpan>,
}

impl<'a> Report<'a> {
    fn new(diagnostic: &'a Diagnostic) -> Self {
        let mut report = Self { diagnostic, excerpt: String::new(), lines: Vec::new(), labels: Vec::new() };
        let Some(source) = &diagnostic.source else { return report };
        let mut labels: Vec<_> = diagnostic.labels.iter().enumerate().collect();
        labels.sort_by_key(|(_, label)| label.span);
        let mut shown: Option<(Span, usize)> = None;
        for (index, label) in labels {
            let (window, offset) = match shown {
                Some((window, offset)) if label.span.start <= window.end => (window, offset),
                _ => report.push_line(source, label.span.start),
            };
            shown = Some((window, offset));
            let place =
                |at: usize| offset + printable(&source.text()[window.start..at.clamp(window.start, window.end)]).len();
            let span = SourceSpan::from(place(label.span.start)..place(label.span.end));
            let text = Some(printable(&label.text)).filter(|text| !text.is_empty());
            let make = if index == 0 { LabeledSpan::new_primary_with_span } else { LabeledSpan::new_with_span };
            report.labels.push(make(text, span));
        }
        report
    }

    /// Adds the line around `at`. Gives the part of the file shown, and where it is in the excerpt.
    fn push_line(&mut self, source: &Source, at: usize) -> (Span, usize) {
        let (text, position) = (source.text(), source.position(at));
        let line = source.line(position.line - 1);
        let at = at.clamp(line.start, line.end);
        let start = if line.end - line.start <= BEFORE + AFTER {
            line.start
        } else {
            at.saturating_sub(BEFORE).max(line.start)
        };
        let window =
            Span::new(text.floor_char_boundary(start), text.ceil_char_boundary((start + BEFORE + AFTER).min(line.end)));
        let first = self.excerpt.len();
        self.excerpt += if window.start > line.start { "…" } else { "" };
        let offset = self.excerpt.len();
        self.excerpt += &printable(window.of(text));
        self.excerpt += if window.end < line.end { "…\n" } else { "\n" };
        self.lines.push((Span::new(first, self.excerpt.len()), position.line - 1, position.column - 1));
        (window, offset)
    }
}

impl SourceCode for Report<'_> {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let holds = |line: Span| line.start <= span.offset() && span.offset() + span.len() < line.end;
        let &(line, number, column) =
            self.lines.iter().find(|(line, ..)| holds(*line)).ok_or(MietteError::OutOfBounds)?;
        let name = printable(self.diagnostic.source.as_ref().map_or("", |source| source.name()));
        let data = line.of(&self.excerpt).as_bytes();
        Ok(Box::new(MietteSpanContents::new_named(name, data, (line.start..line.end).into(), number, column, 1)))
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&printable(&self.diagnostic.message))
    }
}

impl std::error::Error for Report<'_> {}

impl miette::Diagnostic for Report<'_> {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        let kind = if self.diagnostic.is_error() { "error" } else { "warning" };
        Some(Box::new(format!("{kind}[{}]", self.diagnostic.code.name())))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.diagnostic.is_error() { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(printable(self.diagnostic.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
