//! Any text as a flat list of tokens.

use std::borrow::Cow;

use pest::Parser;

use super::parser::{Grammar, Rule};
use crate::diagnostic::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    Number,
    Comment,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: TokenKind,
    pub text: &'s str,
    pub span: Span,
}

/// The tokens in `span` of `text`. This never fails: a stray character is a symbol.
pub fn tokens(text: &str, span: Span) -> Vec<Token<'_>> {
    let pairs = Grammar::parse(Rule::tokens, span.of(text)).into_iter().flatten().flat_map(|pair| pair.into_inner());
    let token = |pair: pest::iterators::Pair<Rule>| {
        let kind = match pair.as_rule() {
            Rule::name => TokenKind::Name,
            Rule::number => TokenKind::Number,
            Rule::comment => TokenKind::Comment,
            _ => TokenKind::Symbol,
        };
        let span = Span::locate(pair.as_str(), text);
        Token { kind, text: span.of(text), span }
    };
    pairs.map(token).collect()
}

impl<'s> Token<'s> {
    /// The name that the token spells.
    pub fn name(&self) -> Cow<'s, str> {
        unquote(self.text)
    }

    /// 1 for an opening bracket, -1 for a closing one, else 0.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The name that `written` spells. Inside quotes, `""` is one quote.
pub fn unquote(written: &str) -> Cow<'_, str> {
    match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => inner.replace("\"\"", "\"").into(),
        Some(inner) => inner.into(),
        None => written.into(),
    }
}

/// `name` as a model spells it: in quotes unless it is an identifier. Line ends become spaces.
pub fn quote(name: &str) -> Cow<'_, str> {
    let starts = |c| c == '_' || unicode_ident::is_xid_start(c);
    if name.starts_with(starts) && name.chars().all(unicode_ident::is_xid_continue) {
        name.into()
    } else {
        format!("\"{}\"", name.replace('"', "\"\"").replace(['\n', '\r'], " ")).into()
    }
}
