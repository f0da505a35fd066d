//! Checks a query against a model.

use super::declarations::no_match;
use super::scope::{Resolver, suggest};
use crate::diagnostic::{Checked, Code, Diagnostic, Span, nearest};
use crate::model::{Aim, Measure, Model, Query, StateSet};
use crate::number::Rational;
use crate::syntax::ast::{self, Clause, Expr};
use crate::syntax::{TokenKind, tokens};

/// The most horizons in one curve.
const MAX_HORIZONS: i64 = 1_000_000;

fn refuse<T>(span: Span, message: impl Into<String>, help: &str) -> Checked<T> {
    Err(Diagnostic::new(Code::Query, span, message).help(help))
}

impl Resolver<'_> {
    /// The query, unless it has mistakes. Sets that match nothing go to `warnings`.
    pub fn query(&mut self, query: &ast::Query, model: &Model, warnings: &mut Vec<Diagnostic>) -> Checked<Query> {
        let mut set = |resolver: &mut Self, set: &ast::Set| -> Checked<StateSet> {
            let states = resolver.set(set).ok_or_else(Diagnostic::echo)?;
            let is_named = set.members.iter().any(|member| {
                member.guard.is_none() && resolver.scope.targets.contains_key(&*member.pattern.name.text)
            });
            warnings.extend(
                (states.is_empty() && !is_named && !set.members.is_empty()).then(|| *no_match(set.span, "this set")),
            );
            Ok(states)
        };
        let measure = self.measure(&query.measure, model);
        let measure = self.keep(measure);
        let target = query.target.as_ref().map(|target| set(self, target)).transpose()?;
        let measure = measure.ok_or_else(Diagnostic::echo)?;
        if model.continuous && matches!(measure, Measure::Quantile(_)) {
            return refuse(
                query.span,
                "a model with rates has no steps to count a quantile in",
                "ask for `time to`, or write the model in steps",
            );
        }
        let controller = query.maximise.map(|maximise| if maximise { Aim::Max } else { Aim::Min });
        let mut checked = Query {
            text: self.one_line(query.span),
            controller,
            measure,
            target,
            avoid: StateSet::default(),
            horizons: None,
            discount: None,
        };
        for (at, (clause, span)) in query.clauses.iter().enumerate() {
            let word = span.of(self.text).split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
            if query.clauses[..at]
                .iter()
                .any(|(earlier, _)| std::mem::discriminant(earlier) == std::mem::discriminant(clause))
            {
                return refuse(*span, format!("the query has `{word}` twice"), "keep one of them");
            }
            match (clause, &checked.measure) {
                (Clause::Avoiding(avoid), Measure::Probability) => checked.avoid = set(self, avoid)?,
                (Clause::Avoiding(_), _) => {
                    return refuse(
                        *span,
                        "only a probability takes `avoiding`",
                        "to stop at those states too, add them to the set",
                    );
                }
                _ if model.continuous => {
                    return refuse(
                        *span,
                        format!("a model with rates has no steps, so it takes no `{word}`"),
                        "leave it out, or write the model in steps",
                    );
                }
                (Clause::Within(..), Measure::Quantile(_)) => {
                    return refuse(*span, "a quantile takes no `within`", "it is itself a number of steps");
                }
                (Clause::Within(first, last), _) => {
                    let (first, last) = (self.horizon(first)?, self.horizon(last.as_ref().unwrap_or(first))?);
                    if first > last {
                        return refuse(
                            *span,
                            format!("the range {first}..{last} has no horizon in it"),
                            "the shorter horizon comes first",
                        );
                    }
                    if last - first >= MAX_HORIZONS {
                        return Err(Diagnostic::new(
                            Code::Limit,
                            *span,
                            "this range is past the limit of a million horizons",
                        )
                        .help("ask for a shorter range"));
                    }
                    let end = self.one_line(query.span.to(*span)).len();
                    checked.horizons = Some((first as u64..=last as u64, end - self.one_line(*span).len()..end));
                }
                (Clause::Discount(factor), Measure::Cost(_)) => {
                    checked.discount = Some(self.fraction(factor, "a discount")?)
                }
                (Clause::Discount(_), _) => {
                    return refuse(
                        *span,
                        "only a cost takes `discount`",
                        "for discounted time, declare a cost of 1 for every state",
                    );
                }
            }
        }
        Ok(checked)
    }

    fn measure(&mut self, measure: &ast::Measure, model: &Model) -> Checked<Measure> {
        let name = match measure {
            ast::Measure::Time => return Ok(Measure::Time),
            ast::Measure::Probability => return Ok(Measure::Probability),
            ast::Measure::Quantile(level) => return Ok(Measure::Quantile(self.fraction(level, "a quantile")?)),
            ast::Measure::Cost(name) => name,
        };
        let names: Vec<&str> = model.costs.iter().map(|cost| cost.name.as_str()).collect();
        names.iter().position(|known| *known == name.text).map(Measure::Cost).ok_or_else(|| {
            let error = Diagnostic::new(Code::UnknownCost, name.span, format!("there is no cost `{}`", name.text));
            match nearest(&name.text, names.iter().copied()) {
                _ if self.scope.broken.contains(&*name.text) => Diagnostic::echo(),
                Some(near) => suggest(error, name.span, near),
                None if names.is_empty() => {
                    error.help(format!("declare it with `cost {} {{ state: 1 }}`", name.span.of(self.text)))
                }
                None => error.help(format!("the model's costs are {}", names.join(", "))),
            }
        })
    }

    fn horizon(&mut self, expr: &Expr) -> Checked<i64> {
        if let Some(ends) = expr.as_rising_dash() {
            let range = ends.map(|end| end.span.of(self.text)).join("..");
            let error = Diagnostic::new(Code::Query, expr.span, "this subtraction makes the horizon negative");
            return Err(error.help(format!("a range is written `{range}`")).fix("Make it a range", expr.span, range));
        }
        match self.number(expr).integer(&[], "a horizon")? {
            ..0 => refuse(expr.span, "a horizon cannot be negative", "`within 0` asks about the first state alone"),
            steps => Ok(steps),
        }
    }

    fn fraction(&mut self, expr: &Expr, what: &str) -> Checked<Rational> {
        let value = self.number(expr).number(&[], what)?;
        match value.sign().is_gt() && value < Rational::ONE {
            true => Ok(value),
            false => refuse(
                expr.span,
                format!("{what} lies strictly between 0 and 1, and this is {}", value.to_readable()),
                "write, say, `0.95` or `95%`",
            ),
        }
    }

    /// The text at `span`, without comments and with single spaces.
    fn one_line(&self, span: Span) -> String {
        let (mut line, mut end) = (String::new(), span.start);
        for token in tokens(self.text, span).iter().filter(|token| token.kind != TokenKind::Comment) {
            line += if token.span.start > end { " " } else { "" };
            line += token.text;
            end = token.span.end;
        }
        line
    }
}
