//! Expressions with their names resolved and their constant parts folded.

use std::cmp::Ordering;

use super::value::{Function, Value};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::number::Rational;
use crate::syntax::ast::Operator;

/// A well-typed expression. It is evaluated with the values of the indices that are bound.
#[derive(Clone, Debug)]
pub struct Term {
    pub node: Node,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Node {
    Whole(i64),
    Fixed(Value),
    Truth(bool),
    /// An index plus a constant.
    Index(usize, i64),
    Negate(Box<Term>),
    Not(Box<Term>),
    Interval(Box<[Term; 2]>),
    Chain(Box<Term>, Vec<(Operator, Term)>),
    If(Box<[Term; 3]>),
    Call(Function, Vec<Term>),
    /// Stands where a mistake has been reported.
    Invalid,
}

impl Node {
    pub fn of(value: Value) -> Self {
        match &value {
            Value::Number(number) => number.to_i64().map_or(Self::Fixed(value), Self::Whole),
            Value::Interval(..) => Self::Fixed(value),
        }
    }
}

impl Term {
    pub fn is_fixed(&self) -> bool {
        matches!(self.node, Node::Whole(_) | Node::Fixed(_) | Node::Truth(_))
    }

    /// The value if it is whole and machine arithmetic finds it. `None` calls for [`Self::value`].
    #[inline]
    fn quick(&self, indices: &[i64]) -> Option<i64> {
        match self.node {
            Node::Whole(whole) => Some(whole),
            Node::Index(slot, offset) => indices[slot].checked_add(offset),
            _ => self.quick_compound(indices),
        }
    }

    fn quick_compound(&self, indices: &[i64]) -> Option<i64> {
        let floor_divide = |a: i64, b: i64| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)));
        match &self.node {
            Node::Negate(inner) => inner.quick(indices)?.checked_neg(),
            Node::Chain(first, rest) => rest.iter().try_fold(first.quick(indices)?, |a, (operator, term)| {
                let b = term.quick(indices)?;
                match operator {
                    Operator::Add => a.checked_add(b),
                    Operator::Subtract => a.checked_sub(b),
                    Operator::Multiply => a.checked_mul(b),
                    Operator::Modulo => a.checked_sub(b.checked_mul(floor_divide(a, b)?)?),
                    Operator::Divide => a.checked_div(b).filter(|quotient| quotient * b == a),
                    Operator::Power => a.checked_pow(b.try_into().ok()?),
                    _ => None,
                }
            }),
            Node::If(parts) => parts[if parts[0].holds(indices).ok()? { 1 } else { 2 }].quick(indices),
            Node::Call(Function::Min, terms) => {
                terms.iter().try_fold(i64::MAX, |least, term| Some(least.min(term.quick(indices)?)))
            }
            Node::Call(Function::Max, terms) => {
                terms.iter().try_fold(i64::MIN, |most, term| Some(most.max(term.quick(indices)?)))
            }
            Node::Call(Function::Abs, terms) => terms[0].quick(indices)?.checked_abs(),
            Node::Call(Function::Floor, terms) => match &terms[0].node {
                Node::Chain(a, rest) if matches!(rest[..], [(Operator::Divide, _)]) => {
                    floor_divide(a.quick(indices)?, rest[0].1.quick(indices)?)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub fn value(&self, indices: &[i64]) -> Checked<Value> {
        Ok(match &self.node {
            Node::Whole(whole) => Value::Number(Rational::integer(*whole)),
            Node::Fixed(value) => value.clone(),
            &Node::Index(slot, offset) => Value::Number(&Rational::integer(indices[slot]) + &Rational::integer(offset)),
            Node::Negate(inner) => inner.value(indices)?.negated(),
            Node::Interval(ends) => {
                let need = "an end of an interval";
                Value::interval(ends[0].number(indices, need)?, ends[1].number(indices, need)?, self.span)?
            }
            Node::Chain(first, rest) => rest.iter().try_fold(first.value(indices)?, |left, (operator, term)| {
                let right =
                    term.quick(indices).map_or_else(|| term.value(indices), |whole| Ok(Value::Number(whole.into())))?;
                left.apply(*operator, &right, first.span.to(term.span), term.span)
            })?,
            Node::If(parts) => parts[if parts[0].holds(indices)? { 1 } else { 2 }].value(indices)?,
            Node::Call(function, terms) => {
                let arguments: Checked<smallvec::SmallVec<[Value; 2]>> =
                    terms.iter().map(|term| term.value(indices)).collect();
                Value::call(*function, &arguments?, self.span)?
            }
            Node::Truth(_) | Node::Not(_) | Node::Invalid => return Err(Diagnostic::echo()),
        })
    }

    /// The value as a number; `need` says what takes no interval.
    pub fn number(&self, indices: &[i64], need: &str) -> Checked<Rational> {
        self.value(indices)?.number(self.span, need).cloned()
    }

    #[inline]
    pub fn integer(&self, indices: &[i64], need: &str) -> Checked<i64> {
        self.quick(indices).map_or_else(|| self.exact_integer(indices, need), Ok)
    }

    #[cold]
    fn exact_integer(&self, indices: &[i64], need: &str) -> Checked<i64> {
        let whole = self.value(indices)?.integer(self.span, need)?;
        whole.try_into().map_err(|_| {
            Diagnostic::new(Code::Limit, self.span, format!("this is past the limit of 18 digits for {need}"))
        })
    }

    pub fn holds(&self, indices: &[i64]) -> Checked<bool> {
        match &self.node {
            Node::Truth(truth) => Ok(*truth),
            Node::Not(inner) => Ok(!inner.holds(indices)?),
            Node::If(parts) => parts[if parts[0].holds(indices)? { 1 } else { 2 }].holds(indices),
            Node::Chain(first, rest) => {
                let (operator, second) = &rest[0];
                if let Operator::And | Operator::Or = operator {
                    let decisive = *operator == Operator::Or;
                    for term in std::iter::once(&**first).chain(rest.iter().map(|(_, term)| term)) {
                        if term.holds(indices)? == decisive {
                            return Ok(decisive);
                        }
                    }
                    return Ok(!decisive);
                }
                let order = match first.quick(indices).zip(second.quick(indices)) {
                    Some((a, b)) => a.cmp(&b),
                    None => first.number(indices, "a comparison")?.cmp(&second.number(indices, "a comparison")?),
                };
                Ok(match operator {
                    Operator::Equal => order == Ordering::Equal,
                    Operator::NotEqual => order != Ordering::Equal,
                    Operator::Less => order == Ordering::Less,
                    Operator::LessEqual => order != Ordering::Greater,
                    Operator::Greater => order == Ordering::Greater,
                    _ => order != Ordering::Less,
                })
            }
            _ => Err(Diagnostic::echo()),
        }
    }
}
