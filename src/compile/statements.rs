//! A file's declarations, sorted by kind.

use rayon::prelude::*;

use super::gaps::Gaps;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{CostEntry, Declaration, Expr, Family, Name, Query, Set};
use crate::syntax::{KEYWORDS, Piece, TokenKind, mend, parse_declaration, tokens};

#[derive(Default)]
pub struct Statements<'s> {
    pub constants: Vec<(Name<'s>, Expr<'s>)>,
    pub families: Vec<Family<'s>>,
    pub targets: Vec<(Name<'s>, Set<'s>)>,
    pub starts: Vec<Set<'s>>,
    /// Each with the number of its statement.
    pub absorbing: Vec<(u32, Set<'s>)>,
    pub costs: Vec<(Name<'s>, Vec<CostEntry<'s>>)>,
    pub queries: Vec<Query<'s>>,
    /// Whether a statement that may say where queries stop could not be read.
    pub stops_unknown: bool,
}

impl<'s> Statements<'s> {
    pub fn parse(
        pieces: &[Piece],
        text: &'s str,
        scope: &mut Scope,
        gaps: &mut Gaps,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut all = Self::default();
        let spans: Vec<(usize, Span)> =
            pieces.iter().enumerate().filter(|(_, piece)| !piece.is_rule).map(|(at, piece)| (at, piece.span)).collect();
        let parse = |&(_, span): &(usize, Span)| parse_declaration(text, span);
        let parsed: Vec<_> =
            if spans.len() > 1000 { spans.par_iter().map(parse).collect() } else { spans.iter().map(parse).collect() };
        for (declaration, (at, span)) in parsed.into_iter().zip(spans) {
            match declaration {
                Ok(Declaration::Constant(name, value)) => all.constants.push((name, value)),
                Ok(Declaration::States(families)) => {
                    scope.states_end = Some(span.end);
                    all.families.extend(families);
                }
                Ok(Declaration::Target(name, set)) => all.targets.push((name, set)),
                Ok(Declaration::Start(set)) => all.starts.push(set),
                Ok(Declaration::Absorbing(set)) => all.absorbing.push((at as u32, set)),
                Ok(Declaration::Cost(name, entries)) => all.costs.push((name, entries)),
                Ok(Declaration::Query(query)) => all.queries.push(*query),
                Err(error) => {
                    errors.push(*error);
                    all.salvage(span.of(text), scope, gaps);
                }
            }
        }
        all
    }

    /// Keeps a statement that could not be read from causing errors elsewhere.
    fn salvage(&mut self, statement: &str, scope: &mut Scope, gaps: &mut Gaps) {
        // A name in curly quotes, say, shows only once the statement is mended.
        scope.broken.extend(declared(statement).into_iter().chain(declared(&mend(statement).text)));
        let keyword = tokens(statement, Span::new(0, statement.len())).first().map_or("", |token| token.text);
        self.stops_unknown |= !matches!(keyword, "const" | "cost" | "start" | "states" | "absorbing" | "/" | "%" | "-");
        // A statement that is no declaration may be a rule without its arrow.
        if keyword == "absorbing" || !KEYWORDS.contains(&keyword) && statement.contains('{') {
            gaps.excuse(None);
        }
    }
}

/// The names that a statement which could not be read may be meant to declare.
fn declared(statement: &str) -> Vec<String> {
    let tokens = tokens(statement, Span::new(0, statement.len()));
    let count = match tokens.first().map_or("", |token| token.text) {
        "const" | "target" => tokens.iter().position(|token| token.text == "=").unwrap_or(2),
        "cost" => 2,
        "query" | "start" | "absorbing" => 0,
        _ => tokens.len(),
    };
    let words = tokens.iter().take(count).filter(|token| token.kind == TokenKind::Name);
    // An item of a list may be one name that lacks its quotes.
    let items = statement.strip_prefix("states").into_iter().flat_map(|list| list.split(','));
    words.map(|token| token.name().into_owned()).chain(items.map(|item| item.trim().into())).collect()
}
