//! Lines of text and the words and numbers on them.

use memchr::memchr;

use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::number::Rational;

/// Text is handed to threads in pieces of about this many bytes.
const PIECE: usize = 1 << 19;
/// Far outside the range of doubles.
const MAX_EXPONENT: usize = 500;

/// The lines of a stretch of text that are not blank.
#[derive(Clone)]
pub struct Lines<'a> {
    text: &'a str,
    at: usize,
    end: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: text.len() - text.trim_start_matches('\u{feff}').len(), end: text.len() }
    }

    /// The next line that is no `#` comment.
    pub fn next_data(&mut self) -> Option<Line<'a>> {
        self.find(|line| line.peek() != b'#')
    }

    /// The next line, even if it is blank.
    #[inline]
    pub fn next_raw(&mut self) -> Option<Line<'a>> {
        let rest = self.text.as_bytes().get(self.at..self.end).filter(|rest| !rest.is_empty())?;
        let end = self.at + memchr(b'\n', rest).unwrap_or(rest.len());
        Some(Line { text: self.text, at: std::mem::replace(&mut self.at, end + 1), end })
    }

    /// The error for a text that ends before `what`.
    pub fn ends_before(&self, what: &str) -> Box<Diagnostic> {
        let end = Span::at(self.text.trim_end().len());
        Diagnostic::new(Code::Format, end, format!("the file ends before {what}")).help("it may be truncated")
    }

    /// Cuts the lines into pieces, only where `may_cut(line before, line after)` allows it.
    pub fn pieces(mut self, may_cut: impl Fn(Line, Line) -> bool) -> Vec<Self> {
        let mut pieces = Vec::new();
        while self.at + PIECE < self.end {
            let mut rest = Self { at: self.at + PIECE, ..self };
            rest.next_raw();
            let Some(mut before) = rest.next_data() else { break };
            let mut following = std::iter::from_fn(|| rest.next_data());
            let Some(first) = following.find(|&line| may_cut(std::mem::replace(&mut before, line), line)) else {
                break;
            };
            pieces.push(Self { end: first.at, ..self });
            self.at = first.at;
        }
        pieces.push(self);
        pieces
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        loop {
            let mut line = self.next_raw()?;
            line.skip_spaces();
            if !line.is_done() {
                return Some(line);
            }
        }
    }
}

/// What is left of a line. Each method that reads something also skips the spaces after it.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    text: &'a str,
    at: usize,
    end: usize,
}

impl<'a> Line<'a> {
    #[inline]
    fn bytes(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..self.end]
    }

    pub fn rest(&self) -> &'a str {
        self.text[self.at..self.end].trim_end_matches('\r')
    }

    #[inline]
    pub fn span(&self) -> Span {
        Span::new(self.at, self.at + self.bytes().trim_ascii_end().len())
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at == self.end
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.bytes().first().copied().unwrap_or(b'\n')
    }

    #[inline]
    fn skip_spaces(&mut self) {
        self.at = self.end - self.bytes().trim_ascii_start().len();
    }

    #[inline]
    fn advance(&mut self, length: usize) -> Span {
        let span = Span::new(self.at, self.at + length);
        self.at += length;
        self.skip_spaces();
        span
    }

    #[inline(always)]
    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.bytes().starts_with(word.as_bytes());
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, word: &str) -> Checked<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    #[inline]
    pub fn finish(&self) -> Checked<()> {
        if self.is_done() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let word = { *self }.word();
        let span = Span::new(self.at, self.at + word.len());
        let found = match word {
            "" => "the line ends".into(),
            _ => format!("found `{}`", &word[..word.floor_char_boundary(40)]),
        };
        let error = Diagnostic::new(Code::Format, span, format!("expected {what}, but {found}"));
        if self.end == self.text.len() { error.help("the file may be truncated") } else { error }
    }

    /// The text up to the next space.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        let length = self.bytes().iter().take_while(|c| !c.is_ascii_whitespace()).count();
        self.advance(length).of(self.text)
    }

    /// A word, or any text between quotes.
    pub fn name(&mut self) -> Checked<&'a str> {
        let [b'"', rest @ ..] = self.bytes() else { return Ok(self.word()) };
        let length = memchr(b'"', rest).ok_or_else(|| self.expected("a name with a closing quote"))?;
        Ok(&self.advance(length + 2).of(self.text)[1..=length])
    }

    /// A whole number, and its place.
    #[inline(always)]
    pub fn whole(&mut self, what: &str) -> Checked<(u64, Span)> {
        let bytes = self.bytes();
        let length = bytes.iter().take_while(|c| c.is_ascii_digit()).count();
        if length == 0 || bytes.get(length) == Some(&b'.') {
            return Err(self.expected(what));
        }
        let digit = |value: u64, c: &u8| value.saturating_mul(10).saturating_add((c - b'0').into());
        Ok((bytes[..length].iter().fold(0, digit), self.advance(length)))
    }

    /// Whether a number can end after `length` bytes.
    #[inline]
    fn ends_at(&self, length: usize) -> bool {
        self.bytes().get(length).is_none_or(|c| c.is_ascii_whitespace() || matches!(c, b',' | b']'))
    }

    /// A decimal or a fraction.
    #[inline(always)]
    fn number(&mut self) -> Checked<Rational> {
        self.short_number().map_or_else(|| self.any_number(), Ok)
    }

    #[inline(always)]
    pub fn short_number(&mut self) -> Option<Rational> {
        // Digits are read eight at a time, which may look past the end of the line.
        let (number, length) = Rational::parse_short(&self.text.as_bytes()[self.at..])?;
        self.ends_at(length).then(|| self.advance(length))?;
        Some(number)
    }

    fn any_number(&mut self) -> Checked<Rational> {
        let start = Rational::parse_prefix(self.bytes());
        let whole = start.and_then(|(number, length)| match self.bytes()[length..].strip_prefix(b"/") {
            Some(rest) => {
                let (divisor, more) = Rational::parse_prefix(rest).filter(|(divisor, _)| !divisor.is_zero())?;
                Some((&number / &divisor, length + 1 + more))
            }
            None => Some((number, length)),
        });
        let (number, length) =
            whole.filter(|&(_, length)| self.ends_at(length)).ok_or_else(|| self.expected("a number"))?;
        let span = self.advance(length);
        // A few bytes must not stand for a number of many thousand digits.
        if number.small().is_none() && number.bit_length() > 4 * (MAX_EXPONENT + length) {
            let message = format!("the exponent of this number is past the limit of {MAX_EXPONENT}");
            return Err(Diagnostic::new(Code::Limit, span, message));
        }
        Ok(number)
    }

    /// The ends of an interval, or a number twice.
    #[inline(always)]
    pub fn bounds(&mut self) -> Checked<[Rational; 2]> {
        if !self.eat("[") {
            return self.number().map(|number| [number.clone(), number]);
        }
        let lower = self.number()?;
        self.expect(",")?;
        let upper = self.number()?;
        self.expect("]")?;
        Ok([lower, upper])
    }
}
