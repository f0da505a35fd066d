//! Runs pest on one statement and builds its tree.

use super::ast::{self, Clause, CostEntry, Declaration, Entry, Expr, Family, Head, Measure, Name, Pattern, Range, Set};
use super::mistake::explain;
use super::token::unquote;
use super::tree::{Node, tree};
use crate::diagnostic::{Checked, Span};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/imc.pest"]
pub(super) struct Grammar;

pub fn parse_declaration(text: &str, span: Span) -> Checked<Declaration<'_>> {
    parse(Rule::declaration, text, span, |whole| declaration(whole.open_next()))
}

fn declaration<'s>((rule, mut parts): (Rule, Parts<'s, '_>)) -> Checked<Declaration<'s>> {
    Ok(match rule {
        Rule::constant => Declaration::Constant(parts.name(), parts.expr()?),
        Rule::states => Declaration::States(parts.each(Rule::family, Parts::family)?),
        Rule::target => Declaration::Target(parts.name(), parts.set()?),
        Rule::start => Declaration::Start(parts.set()?),
        Rule::absorbing => Declaration::Absorbing(parts.set()?),
        Rule::cost => Declaration::Cost(parts.name(), parts.each(Rule::cost_entry, Parts::cost_entry)?),
        _ => Declaration::Query(Box::new(parts.open_next().1.query()?)),
    })
}

pub fn parse_rule(text: &str, span: Span) -> Checked<ast::Rule<'_>> {
    parse(Rule::whole_rule, text, span, |parts| {
        Ok(ast::Rule { head: parts.open_next().1.head()?, rows: parts.each(Rule::row, Parts::row)? })
    })
}

/// The part of a rule before its arrow, whatever follows.
pub fn parse_rule_head(text: &str, span: Span) -> Checked<Head<'_>> {
    parse(Rule::rule_start, text, span, |parts| parts.open_next().1.head())
}

pub fn parse_query(text: &str) -> Checked<ast::Query<'_>> {
    parse(Rule::whole_query, text, Span::new(0, text.len()), |parts| parts.open_next().1.query())
}

pub fn parse_set(text: &str) -> Checked<Set<'_>> {
    parse(Rule::whole_set, text, Span::new(0, text.len()), |parts| parts.set())
}

pub fn parse_expression(text: &str) -> Checked<Expr<'_>> {
    parse(Rule::whole_expr, text, Span::new(0, text.len()), |parts| parts.expr())
}

fn parse<'s, T>(
    rule: Rule,
    text: &'s str,
    span: Span,
    make: impl FnOnce(&mut Parts<'s, '_>) -> Checked<T>,
) -> Checked<T> {
    let nodes = tree(rule, span.of(text)).map_err(|error| explain(&error, rule, text, span))?;
    make(&mut Parts {
        nodes: &nodes,
        statement: span.of(text),
        origin: span.start,
        span: Span::at(span.start),
        depth: 0,
    })
}

/// The children of a node, taken in order.
pub(super) struct Parts<'s, 't> {
    nodes: &'t [Node],
    statement: &'s str,
    /// Where the statement starts in the file.
    origin: usize,
    /// The parent's place. pest lets a rule that ends in an optional part run over the space after
    /// it, so this ends with the last child seen.
    pub span: Span,
    /// How deep in an expression the parent is.
    pub depth: usize,
}

impl<'s, 't> Parts<'s, 't> {
    /// Moves to `nodes`, past a closing bracket if one comes first.
    fn advance(&mut self, nodes: &'t [Node]) {
        self.nodes = match nodes {
            [Node { rule: Rule::close_brace | Rule::close_bracket | Rule::close_paren, span, .. }, rest @ ..] => {
                self.span.end = self.origin + span.end;
                rest
            }
            _ => nodes,
        };
    }

    pub fn peek(&self) -> Option<(Rule, &'s str)> {
        self.nodes.first().map(|node| (node.rule, node.span.of(self.statement)))
    }

    /// The next part, which the grammar guarantees, and its descendants.
    fn take(&mut self) -> (&'t Node, &'t [Node]) {
        let node = &self.nodes[0];
        let (descendants, rest) = self.nodes[1..].split_at(node.descendants);
        self.advance(rest);
        (node, descendants)
    }

    /// Takes a part that has no children.
    pub fn word(&mut self) -> (&'s str, Span) {
        let inside = self.take().0.span;
        let span = Span::new(self.origin + inside.start, self.origin + inside.end);
        self.span.end = self.span.end.max(span.end);
        (inside.of(self.statement), span)
    }

    fn open_next(&mut self) -> (Rule, Self) {
        let (node, descendants) = self.take();
        let mut parts = Self { span: Span::at(self.origin + node.span.start), ..*self };
        parts.advance(descendants);
        (node.rule, parts)
    }

    /// Takes the next part and builds something from its children.
    pub fn build<T>(&mut self, make: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let (_, mut inner) = self.open_next();
        let made = make(&mut inner)?;
        self.span.end = self.span.end.max(inner.span.end);
        Ok(made)
    }

    fn optional<T>(&mut self, rule: Rule, make: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<Option<T>> {
        self.nodes.first().is_some_and(|next| next.rule == rule).then(|| self.build(make)).transpose()
    }

    fn each<T>(&mut self, rule: Rule, make: impl Fn(&mut Self) -> Checked<T>) -> Checked<Vec<T>> {
        std::iter::from_fn(|| self.optional(rule, &make).transpose()).collect()
    }

    pub fn expr(&mut self) -> Checked<Expr<'s>> {
        self.build(Self::expression)
    }

    fn name(&mut self) -> Name<'s> {
        let (word, span) = self.word();
        Name { text: unquote(word), span }
    }

    pub fn pattern(&mut self) -> Checked<Pattern<'s>> {
        let name = self.name();
        let arguments = self.optional(Rule::arguments, |list| list.each(Rule::expr, Self::expression))?;
        Ok(Pattern { name, arguments, span: self.span })
    }

    fn range(&mut self) -> Checked<Range<'s>> {
        Ok(Range { name: self.name(), first: self.expr()?, last: self.expr()? })
    }

    fn family(&mut self) -> Checked<Family<'s>> {
        Ok(Family { name: self.name(), indices: self.each(Rule::index, Self::range)?, span: self.span })
    }

    fn head(&mut self) -> Checked<Head<'s>> {
        let pattern = self.build(Self::pattern)?;
        let action = self.optional(Rule::action, |action| Ok(action.name()))?;
        Ok(Head { pattern, action, guard: self.optional(Rule::guard, Self::expr)?, span: self.span })
    }

    fn set(&mut self) -> Checked<Set<'s>> {
        self.build(|set| Ok(Set { members: set.each(Rule::member, Self::head)?, span: set.span }))
    }

    fn cost_entry(&mut self) -> Checked<CostEntry<'s>> {
        let mut head = self.head()?;
        let destination = self.optional(Rule::pattern, Self::pattern)?;
        head.guard = head.guard.or(self.optional(Rule::guard, Self::expr)?);
        head.span = self.span;
        Ok(CostEntry { head, destination, amount: self.expr()? })
    }

    fn row(&mut self) -> Checked<ast::Row<'s>> {
        let lead = self.optional(Rule::pattern, Self::pattern)?;
        let entries = self.optional(Rule::entries, |list| list.each(Rule::entry, Self::entry))?;
        Ok(ast::Row { lead, entries, constraints: self.optional(Rule::constraints, Self::expr)?, span: self.span })
    }

    fn entry(&mut self) -> Checked<Entry<'s>> {
        let (state, value) = (self.build(Self::pattern)?, self.expr()?);
        Ok(Entry {
            state,
            value,
            loops: self.each(Rule::repetition, Self::range)?,
            guard: self.optional(Rule::guard, Self::expr)?,
        })
    }

    fn query(&mut self) -> Checked<ast::Query<'s>> {
        let maximise = matches!(self.peek(), Some((Rule::minimum | Rule::maximum, _))).then(|| self.word().0 == "max");
        let kind = self.peek().map(|(rule, _)| rule);
        let (measure, target) = self.build(|parts| {
            let measure = match kind {
                Some(Rule::time) => Measure::Time,
                Some(Rule::probability) => Measure::Probability,
                Some(Rule::quantile) => Measure::Quantile(parts.expr()?),
                _ => Measure::Cost(parts.name()),
            };
            Ok((measure, parts.peek().map(|_| parts.set()).transpose()?))
        })?;
        let mut clauses = Vec::new();
        while let Some((rule, _)) = self.peek() {
            clauses.push(self.build(|parts| {
                let clause = match rule {
                    Rule::avoiding => Clause::Avoiding(parts.set()?),
                    Rule::within => Clause::Within(parts.expr()?, parts.optional(Rule::expr, Self::expression)?),
                    _ => Clause::Discount(parts.expr()?),
                };
                Ok((clause, parts.span))
            })?);
        }
        Ok(ast::Query { maximise, measure, target, clauses, span: self.span })
    }
}
