//! Gives a flat run of operands and operators its precedences, without ever recursing too deep.

use super::ast::{Expr, ExprKind, Operator};
use super::parser::{Parts, Rule};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::number::Rational;

/// The deepest nesting of an expression.
pub const MAX_DEPTH: usize = 200;

/// Precedences, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Or,
    And,
    Comparison,
    PlusMinus,
    Sum,
    Product,
    Power,
}

/// The operator that `text` spells, its level, and the loosest level of its right operand.
fn operator(text: &str) -> (Operator, Level, Level) {
    let comparison = |operator| (operator, Level::Comparison, Level::PlusMinus);
    match text {
        "or" => (Operator::Or, Level::Or, Level::And),
        "and" => (Operator::And, Level::And, Level::Comparison),
        "==" => comparison(Operator::Equal),
        "!=" => comparison(Operator::NotEqual),
        "<" => comparison(Operator::Less),
        "<=" => comparison(Operator::LessEqual),
        ">" => comparison(Operator::Greater),
        ">=" => comparison(Operator::GreaterEqual),
        "+" => (Operator::Add, Level::Sum, Level::Product),
        "-" => (Operator::Subtract, Level::Sum, Level::Product),
        "*" => (Operator::Multiply, Level::Product, Level::Power),
        "/" => (Operator::Divide, Level::Product, Level::Power),
        "mod" => (Operator::Modulo, Level::Product, Level::Power),
        "^" => (Operator::Power, Level::Power, Level::Power),
        _ => (Operator::PlusMinus, Level::PlusMinus, Level::Sum),
    }
}

pub(super) fn too_deep(span: Span) -> Box<Diagnostic> {
    Diagnostic::new(Code::Limit, span, format!("this expression is nested past the limit of {MAX_DEPTH} levels"))
        .help("give its inner parts names with `const`")
}

impl<'s> Parts<'s, '_> {
    /// Builds the expression that these parts make up.
    pub fn expression(&mut self) -> Checked<Expr<'s>> {
        self.nested(Level::Or)
    }

    fn nested(&mut self, loosest: Level) -> Checked<Expr<'s>> {
        if self.depth > MAX_DEPTH {
            return Err(too_deep(Span::at(self.span.end)));
        }
        self.depth += 1;
        let expr = self.climb(loosest);
        self.depth -= 1;
        expr
    }

    fn next_operator(&self) -> Option<(Operator, Level, Level)> {
        self.peek().map(|(_, text)| operator(text))
    }

    fn climb(&mut self, loosest: Level) -> Checked<Expr<'s>> {
        let mut left = self.operand()?;
        while let Some((_, level, _)) = self.next_operator().filter(|&(_, level, _)| level >= loosest) {
            let mut rest: Vec<(Operator, Expr)> = Vec::new();
            while let Some((operator, _, tighter)) = self.next_operator().filter(|&(_, next, _)| next == level) {
                let (_, at) = self.word();
                if level == Level::Comparison && !rest.is_empty() {
                    return Err(Diagnostic::new(Code::Syntax, at, "comparisons do not chain")
                        .help("join two comparisons with `and`, as in `0 < n and n < 9`"));
                }
                rest.push((operator, if level == Level::Power { self.nested(tighter) } else { self.climb(tighter) }?));
            }
            let span = left.span.to(rest.last().map_or(left.span, |(_, last)| last.span));
            left = Expr { kind: ExprKind::Chain(Box::new(left), rest), span };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Checked<Expr<'s>> {
        let spanned = |kind, parts: &Self| Ok(Expr { kind, span: parts.span });
        match self.peek().map(|(rule, _)| rule) {
            Some(Rule::number) => {
                let (text, span) = self.word();
                number(text, span)
            }
            Some(Rule::negation) => {
                let (_, sign) = self.word();
                let inner = self.nested(Level::Power)?;
                Ok(Expr { span: sign.to(inner.span), kind: ExprKind::Negate(Box::new(inner)) })
            }
            Some(Rule::not) => {
                let word = self.build(|parts| Ok(parts.span))?;
                let inner = self.nested(Level::Comparison)?;
                Ok(Expr { span: word.to(inner.span), kind: ExprKind::Not(Box::new(inner)) })
            }
            Some(Rule::condition) => {
                let (word, test, then) = self.build(|parts| Ok((parts.span, parts.expr()?, parts.expr()?)))?;
                let otherwise = self.nested(Level::Or)?;
                Ok(Expr { span: word.to(otherwise.span), kind: ExprKind::If(Box::new([test, then, otherwise])) })
            }
            Some(Rule::interval) => {
                self.build(|parts| spanned(ExprKind::Interval(Box::new([parts.expr()?, parts.expr()?])), parts))
            }
            Some(Rule::group) => self.build(|parts| spanned(parts.expr()?.kind, parts)),
            _ => self.build(|parts| spanned(ExprKind::Reference(parts.pattern()?), parts)),
        }
    }
}

fn number(text: &str, span: Span) -> Checked<Expr<'_>> {
    let percent = text.ends_with('%');
    let value = Rational::parse(text.trim_end_matches(['%', ' ']))
        .ok_or_else(|| Diagnostic::new(Code::Limit, span, "this number is past the limit of 100,000 digits"))?;
    let value = if percent { &value * &Rational::ratio(1, 100) } else { value };
    Ok(Expr { kind: ExprKind::Number { value, percent }, span })
}
