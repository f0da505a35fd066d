//! Statements as they are written, with spans.

use std::borrow::Cow;

use crate::diagnostic::Span;
use crate::number::Rational;

/// A name, without its quotes.
#[derive(Clone, Debug)]
pub struct Name<'s> {
    pub text: Cow<'s, str>,
    pub span: Span,
}

/// Any statement but a rule.
#[derive(Debug)]
pub enum Declaration<'s> {
    Constant(Name<'s>, Expr<'s>),
    States(Vec<Family<'s>>),
    Target(Name<'s>, Set<'s>),
    Start(Set<'s>),
    Absorbing(Set<'s>),
    Cost(Name<'s>, Vec<CostEntry<'s>>),
    Query(Box<Query<'s>>),
}

/// A family of states; a single state is a family without indices.
#[derive(Debug)]
pub struct Family<'s> {
    pub name: Name<'s>,
    pub indices: Vec<Range<'s>>,
    pub span: Span,
}

/// `name: first..last` in a family, or `for name in first..last` in an entry.
#[derive(Debug)]
pub struct Range<'s> {
    pub name: Name<'s>,
    pub first: Expr<'s>,
    pub last: Expr<'s>,
}

#[derive(Debug)]
pub struct Pattern<'s> {
    pub name: Name<'s>,
    pub arguments: Option<Vec<Expr<'s>>>,
    pub span: Span,
}

/// `PATTERN [do ACTION] [if GUARD]`: the head of a rule, or without an action a member of a set.
#[derive(Debug)]
pub struct Head<'s> {
    pub pattern: Pattern<'s>,
    pub action: Option<Name<'s>>,
    pub guard: Option<Expr<'s>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Set<'s> {
    pub members: Vec<Head<'s>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct CostEntry<'s> {
    pub head: Head<'s>,
    pub destination: Option<Pattern<'s>>,
    pub amount: Expr<'s>,
}

#[derive(Debug)]
pub struct Rule<'s> {
    pub head: Head<'s>,
    pub rows: Vec<Row<'s>>,
}

/// One alternative of a rule.
#[derive(Debug)]
pub struct Row<'s> {
    /// What stands before the entries: a kind such as `idm(2)`, or without entries the next state.
    pub lead: Option<Pattern<'s>>,
    pub entries: Option<Vec<Entry<'s>>>,
    pub constraints: Option<Expr<'s>>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Entry<'s> {
    pub state: Pattern<'s>,
    pub value: Expr<'s>,
    pub loops: Vec<Range<'s>>,
    pub guard: Option<Expr<'s>>,
}

#[derive(Debug)]
pub struct Query<'s> {
    /// `Some(true)` for `max`, `Some(false)` for `min`.
    pub maximise: Option<bool>,
    pub measure: Measure<'s>,
    pub target: Option<Set<'s>>,
    pub clauses: Vec<(Clause<'s>, Span)>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Measure<'s> {
    Time,
    Probability,
    Quantile(Expr<'s>),
    Cost(Name<'s>),
}

#[derive(Debug)]
pub enum Clause<'s> {
    Avoiding(Set<'s>),
    Within(Expr<'s>, Option<Expr<'s>>),
    Discount(Expr<'s>),
}

#[derive(Debug)]
pub struct Expr<'s> {
    pub kind: ExprKind<'s>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind<'s> {
    Number {
        value: Rational,
        percent: bool,
    },
    /// A constant or index; with arguments, a function, or a state inside `p(…)`.
    Reference(Pattern<'s>),
    Interval(Box<[Expr<'s>; 2]>),
    Negate(Box<Expr<'s>>),
    Not(Box<Expr<'s>>),
    /// Operators of one precedence, applied from the left. Flat, so that long sums are not deep.
    Chain(Box<Expr<'s>>, Vec<(Operator, Expr<'s>)>),
    If(Box<[Expr<'s>; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Power,
    Multiply,
    Divide,
    Modulo,
    Add,
    Subtract,
    PlusMinus,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}

impl<'s> Expr<'s> {
    /// The name, if the expression is nothing but one.
    pub fn as_name(&self) -> Option<&Name<'s>> {
        match &self.kind {
            ExprKind::Reference(Pattern { name, arguments: None, .. }) => Some(name),
            _ => None,
        }
    }

    /// The two numbers of a subtraction that reads like a range, as `0.1 - 0.2` does.
    pub fn as_rising_dash(&self) -> Option<[&Self; 2]> {
        let ExprKind::Chain(first, rest) = &self.kind else { return None };
        let [(Operator::Subtract, last)] = &rest[..] else { return None };
        match (&first.kind, &last.kind) {
            (ExprKind::Number { value: low, .. }, ExprKind::Number { value: high, .. }) if low < high => {
                Some([first, last])
            }
            _ => None,
        }
    }

    /// Calls `visit` on every name and call in the expression.
    pub fn for_each_reference<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern<'s>)) {
        match &self.kind {
            ExprKind::Number { .. } => {}
            ExprKind::Reference(pattern) => {
                visit(pattern);
                pattern.arguments.iter().flatten().for_each(|argument| argument.for_each_reference(visit));
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) => inner.for_each_reference(visit),
            ExprKind::Interval(parts) => parts.iter().for_each(|part| part.for_each_reference(visit)),
            ExprKind::If(parts) => parts.iter().for_each(|part| part.for_each_reference(visit)),
            ExprKind::Chain(first, rest) => {
                first.for_each_reference(visit);
                rest.iter().for_each(|(_, operand)| operand.for_each_reference(visit));
            }
        }
    }
}
