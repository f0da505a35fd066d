//! Reads the rules that `grammar/literal.pest` matches, straight from the text.

use pest::Parser;
use smallvec::SmallVec;

use crate::number::Rational;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/literal.pest"]
struct Grammar;

/// A rule of one state and plain numbers, read from left to right.
///
/// A method that gives `None` has met a word that is malformed or out of range; the full parser then says which.
pub struct LiteralRule<'s> {
    text: &'s str,
    at: usize,
}

#[derive(Default)]
pub struct LiteralState<'s> {
    pub name: &'s str,
    pub indices: SmallVec<[i64; 4]>,
}

impl<'s> LiteralRule<'s> {
    pub fn parse(text: &'s str) -> Option<Self> {
        Grammar::parse(Rule::rule, text).is_ok().then_some(Self { text, at: 0 })
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn eat(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes().get(self.at..self.at + word.len()) == Some(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    #[inline]
    fn skip(&mut self, belongs: impl Fn(u8) -> bool) {
        while belongs(self.peek()) {
            self.at += 1;
        }
    }

    #[inline]
    fn name(&mut self) -> Option<&'s str> {
        let start = self.at;
        if self.eat("\"") {
            self.at += self.text[self.at..].find('"')? + 1;
            return Some(&self.text[start + 1..self.at - 1]);
        }
        self.skip(|c| c.is_ascii_alphanumeric() || c == b'_');
        Some(&self.text[start..self.at]).filter(|name| !name.is_empty())
    }

    #[inline]
    pub fn state(&mut self, state: &mut LiteralState<'s>) -> Option<()> {
        state.name = self.name()?;
        state.indices.clear();
        let mut more = self.eat("(");
        while more {
            let mut index = self.peek().is_ascii_digit().then_some(0i64)?;
            while self.peek().is_ascii_digit() {
                index = index.checked_mul(10)?.checked_add((self.peek() - b'0') as i64)?;
                self.at += 1;
            }
            state.indices.push(index);
            more = !self.eat(")") && self.eat(", ");
        }
        Some(())
    }

    /// The action, which follows the first state.
    pub fn action(&mut self) -> Option<&'s str> {
        self.eat(" do ").then(|| self.name())?
    }

    /// Moves to the next row, and says whether it has entries in braces or is a single state.
    pub fn next_row(&mut self) -> Option<bool> {
        self.skip(|c| c.is_ascii_whitespace() || matches!(c, b'-' | b'>' | b'|'));
        (self.at < self.text.len()).then(|| self.eat("{"))
    }

    /// Moves to the next entry of the row, if there is one. Its state comes first, then its value.
    #[inline]
    pub fn next_entry(&mut self) -> bool {
        self.skip(|c| c.is_ascii_whitespace() || c == b',');
        !self.eat("}")
    }

    /// The bounds of an entry, or `Some(None)` for `rest`.
    #[inline]
    pub fn value(&mut self) -> Option<Option<(Rational, Rational)>> {
        self.eat(": ");
        if self.eat("[") {
            let lower = self.number()?;
            self.skip(|c| c == b',' || c == b' ');
            let upper = self.number()?;
            self.eat("]");
            return Some(Some((lower, upper)));
        }
        if self.eat("rest") {
            return Some(None);
        }
        let centre = self.number()?;
        if self.eat(" ± ") {
            let radius = self.number()?;
            return Some(Some((&centre - &radius, &centre + &radius)));
        }
        Some(Some((centre.clone(), centre)))
    }

    #[inline]
    fn number(&mut self) -> Option<Rational> {
        let mut number = self.decimal()?;
        if self.eat("/") {
            number = &number / &self.decimal().filter(|divisor| !divisor.is_zero())?;
        }
        (matches!(self.peek(), b',' | b']' | b'}') || self.peek().is_ascii_whitespace()).then_some(number)
    }

    #[inline(always)]
    fn decimal(&mut self) -> Option<Rational> {
        let rest = &self.text.as_bytes()[self.at..];
        let (number, length) = Rational::parse_prefix(rest)?;
        self.at += length;
        // The language has no sign on a number, and wants a digit after a point.
        let whole = rest.iter().take_while(|c| c.is_ascii_digit()).count();
        (whole > 0 && (rest.get(whole) != Some(&b'.') || rest.get(whole + 1).is_some_and(u8::is_ascii_digit)))
            .then_some(number)
    }
}
