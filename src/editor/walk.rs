//! Finds the names in statements, and binds indices as the compiler does.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::index::{Occurrence, Role};
use crate::diagnostic::{Checked, Diagnostic, Span};
use crate::syntax::ast::{Clause, Declaration, Expr, ExprKind, Head, Measure, Name, Pattern, Query, Row, Rule, Set};
use crate::syntax::{KEYWORDS, Piece, TokenKind, parse_declaration, parse_rule, tokens};

/// An index, and the place that declares it.
type Binding = (String, Span);

#[derive(Default)]
pub struct Walk {
    /// The indices of each family.
    families: Arc<FxHashMap<String, Vec<Binding>>>,
    bound: Vec<Binding>,
    found: Vec<Occurrence>,
}

impl Walk {
    /// The names of all statements, in no order. Those that cannot be read add to `errors`.
    pub fn all(text: &str, pieces: &[Piece], errors: &mut Vec<Diagnostic>) -> Vec<Occurrence> {
        let mut walk = Self::default();
        let (rules, declarations): (Vec<Piece>, Vec<Piece>) = pieces.iter().partition(|piece| piece.is_rule);
        let parsed: Vec<_> = declarations.iter().map(|piece| parse_declaration(text, piece.span)).collect();
        for declaration in &parsed {
            let Ok(Declaration::States(families)) = declaration else { continue };
            for family in families {
                let indices = family.indices.iter().map(|index| (index.name.text.to_string(), index.name.span));
                Arc::make_mut(&mut walk.families)
                    .entry(family.name.text.to_string())
                    .or_insert_with(|| indices.collect());
            }
        }
        for (piece, parsed) in declarations.iter().zip(parsed) {
            errors.extend(walk.statement(text, piece, parsed, Self::declaration));
        }
        let of_rules = |rules: &[Piece]| {
            let mut walk = Self { families: walk.families.clone(), ..Self::default() };
            let faults =
                rules.iter().filter_map(|piece| walk.statement(text, piece, parse_rule(text, piece.span), Self::rule));
            (faults.collect::<Vec<_>>(), walk.found)
        };
        let parts: Vec<_> = match text.len() > 1 << 17 {
            true => rules.par_chunks(rules.len() / 64 + 1).map(of_rules).collect(),
            false => vec![of_rules(&rules)],
        };
        for (mut faults, mut found) in parts {
            errors.append(&mut faults);
            walk.found.append(&mut found);
        }
        walk.found
    }

    fn statement<T>(
        &mut self,
        text: &str,
        piece: &Piece,
        parsed: Checked<T>,
        visit: fn(&mut Self, &T),
    ) -> Option<Diagnostic> {
        self.bound.clear();
        match &parsed {
            Ok(statement) => visit(self, statement),
            Err(_) => self.guess(text, piece),
        }
        parsed.err().map(|error| *error)
    }

    fn note(&mut self, name: &Name, role: Role, definition: Option<Span>) {
        self.found.push(Occurrence { span: name.span, role, definition, is_guess: false });
    }

    fn define(&mut self, name: &Name, role: Role) {
        self.note(name, role, Some(name.span));
        if role == Role::Index {
            self.bound.push((name.text.to_string(), name.span));
        }
    }

    fn binding(&self, name: &Name) -> Option<Span> {
        self.bound.iter().rev().find(|(index, _)| *index == name.text).map(|&(_, span)| span)
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Constant(name, value) => {
                self.define(name, Role::Constant);
                self.expr(value);
            }
            Declaration::States(families) => {
                for family in families {
                    self.bound.clear();
                    self.define(&family.name, Role::State);
                    for index in &family.indices {
                        self.exprs([&index.first, &index.last]);
                        self.define(&index.name, Role::Index);
                    }
                }
            }
            Declaration::Target(name, set) => {
                self.define(name, Role::Target);
                self.set(set);
            }
            Declaration::Start(set) | Declaration::Absorbing(set) => self.set(set),
            Declaration::Cost(name, entries) => {
                self.define(name, Role::Cost);
                for entry in entries {
                    self.bound.clear();
                    self.pattern(&entry.head.pattern);
                    entry.head.action.iter().for_each(|action| self.note(action, Role::Action, None));
                    entry.destination.iter().for_each(|pattern| self.pattern(pattern));
                    self.exprs(entry.head.guard.iter().chain([&entry.amount]));
                }
            }
            Declaration::Query(query) => self.query(query),
        }
    }

    fn query(&mut self, query: &Query) {
        match &query.measure {
            Measure::Quantile(level) => self.expr(level),
            Measure::Cost(name) => self.note(name, Role::Cost, None),
            Measure::Time | Measure::Probability => {}
        }
        query.target.iter().for_each(|set| self.set(set));
        for (clause, _) in &query.clauses {
            match clause {
                Clause::Avoiding(set) => self.set(set),
                Clause::Within(first, last) => self.exprs(last.iter().chain([first])),
                Clause::Discount(factor) => self.expr(factor),
            }
        }
    }

    fn set(&mut self, set: &Set) {
        for member in &set.members {
            self.head(member);
            self.bound.clear();
        }
    }

    fn head(&mut self, head: &Head) {
        self.pattern(&head.pattern);
        head.action.iter().for_each(|action| self.define(action, Role::Action));
        self.exprs(&head.guard);
    }

    /// An argument that is its position's declared name binds that index.
    fn pattern(&mut self, pattern: &Pattern) {
        self.note(&pattern.name, Role::State, None);
        for (position, argument) in pattern.arguments.iter().flatten().enumerate() {
            let declared = self.families.get(&*pattern.name.text).and_then(|indices| indices.get(position));
            let unbound = argument.as_name().filter(|name| self.binding(name).is_none());
            let binds = declared.filter(|(index, _)| unbound.is_some_and(|name| name.text == *index));
            self.bound.extend(binds.cloned());
            self.expr(argument);
        }
    }

    fn address(&mut self, pattern: &Pattern, role: Role) {
        self.note(&pattern.name, role, None);
        self.exprs(pattern.arguments.iter().flatten());
    }

    fn rule(&mut self, rule: &Rule) {
        self.head(&rule.head);
        rule.rows.iter().for_each(|row| self.row(row));
    }

    fn row(&mut self, row: &Row) {
        let role = if row.entries.is_some() { Role::RowKind } else { Role::State };
        row.lead.iter().for_each(|lead| self.address(lead, role));
        for entry in row.entries.iter().flatten() {
            let outer = self.bound.len();
            for range in &entry.loops {
                self.exprs([&range.first, &range.last]);
                self.define(&range.name, Role::Index);
            }
            self.address(&entry.state, Role::State);
            let is_rest = entry.value.as_name().is_some_and(|name| name.text == "rest");
            self.exprs(entry.guard.iter().chain((!is_rest).then_some(&entry.value)));
            self.bound.truncate(outer);
        }
        self.exprs(&row.constraints);
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr<'a>>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        // `p(…)` is visited just before the state inside it.
        let mut state = None;
        expr.for_each_reference(&mut |Pattern { name, arguments, .. }| match (arguments, self.binding(name)) {
            _ if state == Some(name.span) => self.note(name, Role::State, None),
            (None, Some(definition)) => self.note(name, Role::Index, Some(definition)),
            (None, None) => self.note(name, Role::Constant, None),
            (Some(arguments), _) => {
                if let ("p", [Expr { kind: ExprKind::Reference(inner), .. }]) = (&*name.text, &arguments[..]) {
                    state = Some(inner.name.span);
                }
                self.note(name, Role::Function, None);
            }
        });
    }

    /// Takes the names of a half-typed statement from its tokens.
    fn guess(&mut self, text: &str, piece: &Piece) {
        let tokens = tokens(text, piece.span);
        let keyword = tokens.first().map(|token| token.text).filter(|word| !piece.is_rule && KEYWORDS.contains(word));
        let mut depth = 0;
        for (at, token) in tokens.iter().enumerate().skip(usize::from(keyword.is_some())) {
            depth += token.nesting();
            let declared = match (keyword, at) {
                (Some("const"), 1) => Some(Role::Constant),
                (Some("target"), 1) => Some(Role::Target),
                (Some("cost"), 1) => Some(Role::Cost),
                (Some("states"), _) if depth == 0 => Some(Role::State),
                _ => None,
            };
            if token.kind == TokenKind::Name {
                let (role, definition) = (declared.unwrap_or(Role::Unknown), declared.map(|_| token.span));
                self.found.push(Occurrence { span: token.span, role, definition, is_guess: true });
            }
        }
    }
}
