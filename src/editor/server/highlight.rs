//! Semantic tokens. Keywords are contextual, so only the parser can tell them from names.

use gen_lsp_types::Position;
use serde_json::{Value, json};

use super::document::Document;
use super::requests::{Params, Reply};
use crate::diagnostic::Span;
use crate::editor::index::Role;
use crate::syntax::{Token, TokenKind, tokens};

const TYPES: [&str; 11] = [
    "keyword",
    "comment",
    "number",
    "operator",
    "enumMember",
    "enum",
    "variable",
    "parameter",
    "property",
    "method",
    "function",
];
const MODIFIERS: [&str; 3] = ["declaration", "readonly", "defaultLibrary"];

pub fn legend() -> Value {
    json!({ "tokenTypes": TYPES, "tokenModifiers": MODIFIERS })
}

pub fn semantic_tokens(document: &Document, params: &Params) -> Reply {
    let (source, text) = (&document.source, document.text());
    // No token crosses a line end, so reading can start at any line.
    let lines = source.line_of(params.span.start)..=source.line_of(params.span.end);
    let (mut data, mut last) = (Vec::<u32>::new(), Position { line: 0, character: 0 });
    for line in lines.map(|line| source.line(line)) {
        let (mut at, mut offset) = (document.position(line.start), line.start);
        let units = |span: Span| span.of(text).encode_utf16().count() as u32;
        for token in tokens(text, line) {
            let Some((kind, modifiers)) = classify(document, &token) else { continue };
            at.character += units(Span::new(offset, token.span.start));
            let column = if at.line == last.line { at.character - last.character } else { at.character };
            let kind = TYPES.iter().take_while(|known| **known != kind).count() as u32;
            data.extend([at.line - last.line, column, units(token.span), kind, modifiers]);
            (last, offset) = (at, token.span.start);
        }
    }
    Ok(json!({ "data": data }))
}

/// One of the [`TYPES`], and a bit for each of the [`MODIFIERS`].
fn classify(document: &Document, token: &Token) -> Option<(&'static str, u32)> {
    let occurrence = match token.kind {
        TokenKind::Comment => return Some(("comment", 0)),
        TokenKind::Number => return Some(("number", 0)),
        TokenKind::Symbol => {
            return (token.nesting() == 0 && !matches!(token.text, "," | ":")).then_some(("operator", 0));
        }
        TokenKind::Name => document.index().exactly(token.span),
    };
    let Some(occurrence) = occurrence else { return Some(("keyword", 0)) };
    let (kind, modifiers) = match occurrence.role {
        Role::State => ("enumMember", 0),
        Role::Target => ("enum", 0),
        Role::Constant => ("variable", 0b010),
        Role::Index => ("parameter", 0),
        Role::Cost => ("property", 0),
        Role::Action => ("method", 0),
        Role::Function | Role::RowKind => ("function", 0b100),
        Role::Unknown => return None,
    };
    Some((kind, modifiers | u32::from(occurrence.is_definition())))
}
