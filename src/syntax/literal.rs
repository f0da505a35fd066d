//! Reads the rules that `grammar/literal.pest` matches, straight from the text.

use pest::Parser;
use smallvec::SmallVec;

use crate::number::{Rational, leading_digits};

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

    #[inline(always)]
    fn rest(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.at..]
    }

    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn eat(&mut self, word: &str) -> bool {
        let found = self.text.as_bytes().get(self.at..self.at + word.len()) == Some(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    #[inline(always)]
    fn skip(&mut self, belongs: impl Fn(u8) -> bool) {
        while belongs(self.peek()) {
            self.at += 1;
        }
    }

    #[inline(always)]
    fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    #[inline(always)]
    fn name(&mut self) -> Option<&'s str> {
        let start = self.at;
        if self.eat("\"") {
            self.at += self.text[self.at..].find('"')? + 1;
            return Some(&self.text[start + 1..self.at - 1]);
        }
        self.skip(|c| c.is_ascii_alphanumeric() || c == b'_');
        Some(&self.text[start..self.at]).filter(|name| !name.is_empty())
    }

    #[inline(always)]
    pub fn state(&mut self, state: &mut LiteralState<'s>) -> Option<()> {
        state.name = self.name()?;
        state.indices.clear();
        let mut more = self.eat("(");
        while more {
            let (index, length) = leading_digits(self.rest())?;
            self.at += length;
            state.indices.push(index as i64);
            more = !self.eat(")");
            (!more || self.eat(", ")).then_some(())?;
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
        let has_braces = (self.at < self.text.len()).then(|| self.eat("{"));
        self.skip(|c| c.is_ascii_whitespace());
        has_braces
    }

    /// Moves past the end of an entry, and says whether another follows. Its state comes first, then its value.
    #[inline(always)]
    pub fn next_entry(&mut self) -> Option<bool> {
        let has_comma = self.eat(",");
        self.skip(|c| c.is_ascii_whitespace());
        if self.eat("}") { Some(false) } else { has_comma.then_some(true) }
    }

    /// The bounds of an entry, or `Some(None)` for `rest`.
    #[inline(always)]
    pub fn value(&mut self) -> Option<Option<(Rational, Rational)>> {
        self.expect(": ")?;
        if self.eat("[") {
            let lower = self.number()?;
            self.expect(",")?;
            self.eat(" ");
            let upper = self.number()?;
            self.expect("]")?;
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

    #[inline(always)]
    fn number(&mut self) -> Option<Rational> {
        let mut number = self.decimal()?;
        if self.eat("/") {
            number = &number / &self.decimal().filter(|divisor| !divisor.is_zero())?;
        }
        Some(number)
    }

    #[inline(always)]
    fn decimal(&mut self) -> Option<Rational> {
        let rest = self.rest();
        let (number, length) = Rational::parse_prefix(rest)?;
        self.at += length;
        // The language has no sign on a number, and wants a digit after a point.
        let whole = rest.iter().take_while(|&&c| c.is_ascii_digit() || c == b'_').count();
        (whole > 0 && (rest.get(whole) != Some(&b'.') || rest.get(whole + 1).is_some_and(u8::is_ascii_digit)))
            .then_some(number)
    }
}
