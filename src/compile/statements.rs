//! A file's declarations, sorted by kind.

use rayon::prelude::*;

use super::gaps::Gaps;
use super::scope::Scope;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{CostEntry, Declaration, Expr, Family, Name, Query, Set};
use crate::syntax::{Piece, TokenKind, parse_declaration, tokens};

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
                    all.salvage(text, span, scope, gaps);
                }
            }
        }
        all
    }

    /// Keeps a statement that could not be read from causing errors elsewhere.
    fn salvage(&mut self, text: &str, span: Span, scope: &mut Scope, gaps: &mut Gaps) {
        let tokens = tokens(text, span);
        let keyword = tokens.first().map_or("", |token| token.text);
        let declared = match keyword {
            "const" | "target" => tokens.iter().position(|token| token.text == "=").unwrap_or(2),
            "cost" => 2,
            "query" | "start" | "absorbing" => 0,
            _ => tokens.len(),
        };
        scope.broken.extend(
            tokens
                .iter()
                .take(declared)
                .filter(|token| token.kind == TokenKind::Name)
                .map(|token| token.name().into_owned()),
        );
        self.stops_unknown |= !matches!(keyword, "const" | "cost" | "start" | "states" | "absorbing" | "/" | "%" | "-");
        if keyword == "absorbing" {
            gaps.excuse(None);
        }
    }
}
