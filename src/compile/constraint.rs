//! `where` clauses as linear constraints.

use super::pattern::Address;
use super::scope::Resolver;
use super::term::Term;
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::model::Constraint;
use crate::number::Rational;
use crate::syntax::ast::{Expr, ExprKind, Operator, Pattern};

/// `left - right` compared with 0.
pub struct Relation<'a> {
    difference: Form<'a>,
    operator: Operator,
}

/// An expression that is linear in the probabilities of a row.
enum Form<'a> {
    Plain(Term),
    Probability(Address<'a>),
    /// Each part is added or subtracted.
    Sum(Vec<(Operator, Form<'a>)>),
    /// Multiplied or divided by each term.
    Scaled(Box<Form<'a>>, Vec<(Operator, Term)>),
}

fn mentions_probability(expr: &Expr) -> bool {
    let mut found = false;
    expr.for_each_reference(&mut |pattern| found |= pattern.name.text == "p" && pattern.arguments.is_some());
    found
}

fn not_linear(span: Span) -> Box<Diagnostic> {
    Diagnostic::new(Code::Constraint, span, "this is not linear in the probabilities")
        .help("add and subtract multiples of `p(state)`; write a ratio as `p(a) <= 2 * p(b)`")
}

impl<'a> Resolver<'a> {
    /// `listed` tells whether the row has an entry in a family.
    pub fn relations(
        &mut self,
        expr: &Expr,
        listed: &dyn Fn(&str) -> bool,
        into: &mut Vec<Relation<'a>>,
    ) -> Checked<()> {
        let misshapen = |help: &str| {
            Err(Diagnostic::new(Code::Constraint, expr.span, "a constraint compares with `<=`, `>=` or `==`")
                .help(help))
        };
        let ExprKind::Chain(first, rest) = &expr.kind else { return misshapen("write, say, `where p(a) >= 2 * p(b)`") };
        match rest[0].0 {
            Operator::And => std::iter::once(&**first)
                .chain(rest.iter().map(|(_, part)| part))
                .try_for_each(|part| self.relations(part, listed, into)),
            operator @ (Operator::LessEqual | Operator::GreaterEqual | Operator::Equal) => {
                let sides = vec![
                    (Operator::Add, self.form(first, listed)?),
                    (Operator::Subtract, self.form(&rest[0].1, listed)?),
                ];
                into.push(Relation { difference: Form::Sum(sides), operator });
                Ok(())
            }
            Operator::Less | Operator::Greater => misshapen("a row includes its border, so write `<=` or `>=`"),
            Operator::Or => misshapen("for either of two constraints, write two rows with `|` between them"),
            _ => misshapen("write, say, `where p(a) >= 2 * p(b)`"),
        }
    }

    fn form(&mut self, expr: &Expr, listed: &dyn Fn(&str) -> bool) -> Checked<Form<'a>> {
        if !mentions_probability(expr) {
            return Ok(Form::Plain(self.number(expr)));
        }
        match &expr.kind {
            ExprKind::Reference(Pattern { name, arguments: Some(arguments), .. }) if name.text == "p" => {
                let [Expr { kind: ExprKind::Reference(state), .. }] = &arguments[..] else {
                    return Err(Diagnostic::new(Code::Constraint, expr.span, "`p` takes one state")
                        .help("for several, add them: `p(a) + p(b)`"));
                };
                let address = self.address(state)?;
                if !listed(&address.family.name) {
                    let error = Diagnostic::new(
                        Code::Constraint,
                        state.span,
                        format!("the row does not list `{}`", state.name.text),
                    );
                    return Err(error.help("a state that is not listed gets 0; give it an entry such as `[0, 1]`"));
                }
                Ok(Form::Probability(address))
            }
            ExprKind::Negate(inner) => Ok(Form::Sum(vec![(Operator::Subtract, self.form(inner, listed)?)])),
            ExprKind::Chain(first, rest) => {
                let parts = |opening| {
                    std::iter::once((opening, &**first)).chain(rest.iter().map(|(operator, part)| (*operator, part)))
                };
                if let Operator::Add | Operator::Subtract = rest[0].0 {
                    return Ok(Form::Sum(
                        parts(Operator::Add)
                            .map(|(operator, part)| Ok((operator, self.form(part, listed)?)))
                            .collect::<Checked<_>>()?,
                    ));
                }
                let (linear, factors): (Vec<_>, Vec<_>) =
                    parts(Operator::Multiply).partition(|(_, part)| mentions_probability(part));
                match linear[..] {
                    [(Operator::Multiply, part)]
                        if factors
                            .iter()
                            .all(|(operator, _)| matches!(operator, Operator::Multiply | Operator::Divide)) =>
                    {
                        let factors =
                            factors.into_iter().map(|(operator, factor)| (operator, self.number(factor))).collect();
                        Ok(Form::Scaled(Box::new(self.form(part, listed)?), factors))
                    }
                    _ => Err(not_linear(expr.span)),
                }
            }
            _ => Err(not_linear(expr.span)),
        }
    }
}

impl Relation<'_> {
    /// Adds the relation as constraints over the `listed` states.
    pub fn evaluate(&self, indices: &[i64], listed: &[u32], into: &mut Vec<Constraint>) -> Checked<()> {
        for (sign, skipped) in [(1, Operator::GreaterEqual), (-1, Operator::LessEqual)] {
            if self.operator != skipped {
                let mut constraint = Constraint { factors: vec![Rational::ZERO; listed.len()], limit: Rational::ZERO };
                self.difference.add(&Rational::integer(sign), indices, listed, &mut constraint)?;
                into.push(constraint);
            }
        }
        Ok(())
    }
}

impl Form<'_> {
    fn add(&self, factor: &Rational, indices: &[i64], listed: &[u32], to: &mut Constraint) -> Checked<()> {
        match self {
            Self::Plain(term) => to.limit = &to.limit - &(factor * &term.number(indices, "a constraint")?),
            Self::Probability(address) => {
                if let Some(at) = address.state(indices)?.and_then(|state| listed.binary_search(&state).ok()) {
                    to.factors[at] = &to.factors[at] + factor;
                }
            }
            Self::Sum(parts) => {
                for (operator, part) in parts {
                    part.add(&if *operator == Operator::Add { factor.clone() } else { -factor }, indices, listed, to)?;
                }
            }
            Self::Scaled(inner, terms) => {
                let mut scaled = super::Value::Number(factor.clone());
                for (operator, term) in terms {
                    scaled = scaled.apply(
                        *operator,
                        &super::Value::Number(term.number(indices, "a constraint")?),
                        term.span,
                        term.span,
                    )?;
                }
                inner.add(scaled.ends().0, indices, listed, to)?;
            }
        }
        Ok(())
    }
}
