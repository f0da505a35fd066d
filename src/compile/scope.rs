//! What names mean, and the resolver that turns expressions into terms.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};

use super::term::{Node, Term};
use super::value::{FUNCTIONS, Value};
use crate::diagnostic::{Checked, Code, Diagnostic, Span, counted, nearest};
use crate::model::{StateSet, States};
use crate::number::Rational;
use crate::syntax::ast::{Expr, ExprKind, Name, Operator, Pattern};
use crate::syntax::quote;

/// The names that a model declares.
#[derive(Debug, Default)]
pub struct Scope {
    pub constants: FxHashMap<String, Constant>,
    pub states: Arc<States>,
    pub targets: FxHashMap<String, StateSet>,
    /// Names whose declaration has a mistake. Using one is no further mistake.
    pub broken: FxHashSet<String>,
    /// Where the last `states` statement ends, for the fix that declares one more.
    pub states_end: Option<usize>,
    /// Set by another thread when nobody waits for the model any more.
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Debug)]
pub struct Constant {
    pub node: Node,
    pub span: Span,
    pub used: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Number,
    Condition,
    /// The type of a mistake, which fits everywhere.
    Any,
}

/// Resolves the parts of one statement. It goes on after a mistake, so that all of them are found.
pub struct Resolver<'a> {
    pub scope: &'a Scope,
    pub text: &'a str,
    /// The indices that are bound; an index's place here is its slot.
    pub bound: Vec<String>,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Resolver<'a> {
    pub fn new(scope: &'a Scope, text: &'a str) -> Self {
        Self { scope, text, bound: Vec::new(), errors: Vec::new() }
    }

    /// Keeps the mistake, if there is one.
    pub fn keep<T>(&mut self, result: Checked<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(*error)).ok()
    }

    pub fn number(&mut self, expr: &Expr) -> Term {
        self.typed(expr, Type::Number)
    }

    pub fn condition(&mut self, expr: &Expr) -> Term {
        self.typed(expr, Type::Condition)
    }

    fn typed(&mut self, expr: &Expr, wanted: Type) -> Term {
        let (term, found) = self.term(expr);
        if found == wanted || found == Type::Any || wanted == Type::Any {
            return term;
        }
        self.errors.push(*match wanted {
            Type::Number => Diagnostic::new(Code::Type, expr.span, "this is a condition, where a number is needed")
                .help("write `if C then 1 else 0`"),
            _ => Diagnostic::new(Code::Type, expr.span, "this is a number, where a condition is needed")
                .help("compare it, as in `n > 0`"),
        });
        Term { node: Node::Invalid, span: expr.span }
    }

    pub fn term(&mut self, expr: &Expr) -> (Term, Type) {
        let built = self.node(expr);
        let (node, kind) = self.keep(built).unwrap_or((Node::Invalid, Type::Any));
        let mut term = Term { node, span: expr.span };
        let parts_are_fixed = match &term.node {
            Node::Negate(inner) | Node::Not(inner) => inner.is_fixed(),
            Node::Interval(parts) => parts.iter().all(Term::is_fixed),
            Node::If(parts) => parts.iter().all(Term::is_fixed),
            Node::Call(_, parts) => parts.iter().all(Term::is_fixed),
            Node::Chain(first, rest) => first.is_fixed() && rest.iter().all(|(_, part)| part.is_fixed()),
            _ => false,
        };
        if parts_are_fixed {
            // A part that fails stays as it is: a guard may keep it from ever being evaluated.
            match if kind == Type::Condition { term.holds(&[]).map(Node::Truth) } else { term.value(&[]).map(Node::of) }
            {
                Ok(node) => term.node = node,
                Err(error) if error.code == Code::Limit => (term.node, _) = (Node::Invalid, self.errors.push(*error)),
                Err(_) => {}
            }
        }
        (term, kind)
    }

    fn node(&mut self, expr: &Expr) -> Checked<(Node, Type)> {
        Ok(match &expr.kind {
            ExprKind::Number { value, .. } => (Node::of(Value::Number(value.clone())), Type::Number),
            ExprKind::Reference(Pattern { name, arguments: None, .. }) => self.name(name)?,
            ExprKind::Reference(Pattern { name, arguments: Some(arguments), .. }) => {
                (self.call(name, arguments, expr.span)?, Type::Number)
            }
            ExprKind::Interval(ends) => {
                (Node::Interval(Box::new([self.number(&ends[0]), self.number(&ends[1])])), Type::Number)
            }
            ExprKind::Negate(inner) => (Node::Negate(Box::new(self.number(inner))), Type::Number),
            ExprKind::Not(inner) => (Node::Not(Box::new(self.condition(inner))), Type::Condition),
            ExprKind::If(parts) => {
                let (test, (then, kind)) = (self.condition(&parts[0]), self.term(&parts[1]));
                (Node::If(Box::new([test, then, self.typed(&parts[2], kind)])), kind)
            }
            ExprKind::Chain(first, rest) => self.chain(first, rest)?,
        })
    }

    fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Checked<(Node, Type)> {
        use Operator::*;
        let (operands, result) = match rest[0].0 {
            And | Or => (Type::Condition, Type::Condition),
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => (Type::Number, Type::Condition),
            PlusMinus => self.check_percent(first, &rest[0].1).map(|()| (Type::Number, Type::Number))?,
            _ => (Type::Number, Type::Number),
        };
        let first = self.typed(first, operands);
        let rest: Vec<_> = rest.iter().map(|(operator, operand)| (*operator, self.typed(operand, operands))).collect();
        let node = match (&first.node, &rest[..]) {
            (&Node::Index(slot, 0), &[(Add, Term { node: Node::Whole(step), .. })]) => Node::Index(slot, step),
            (&Node::Index(slot, 0), &[(Subtract, Term { node: Node::Whole(step @ 0..), .. })]) => {
                Node::Index(slot, -step)
            }
            _ => Node::Chain(Box::new(first), rest),
        };
        Ok((node, result))
    }

    fn check_percent(&self, centre: &Expr, radius: &Expr) -> Checked<()> {
        let ExprKind::Number { value, percent: true } = &radius.kind else { return Ok(()) };
        if matches!(&centre.kind, ExprKind::Number { value, percent } if *percent || *value == Rational::ONE) {
            return Ok(());
        }
        let (span, left, right) = (centre.span.to(radius.span), centre.span.of(self.text), radius.span.of(self.text));
        let factor = if matches!(centre.kind, ExprKind::Chain(..)) && !left.ends_with(')') {
            format!("({left})")
        } else {
            left.into()
        };
        let (absolute, relative) = (format!("{left} ± {}", value.to_readable()), format!("{factor} * (1 ± {right})"));
        let error = Diagnostic::new(Code::AmbiguousPercent, span, format!("`± {right}` could be absolute or relative"));
        let error =
            error.help(format!("write `{absolute}` for an absolute margin, or `{relative}` for a relative one"));
        Err(error.fix("Make the margin absolute", span, absolute).fix("Make the margin relative", span, relative))
    }

    fn name(&self, name: &Name) -> Checked<(Node, Type)> {
        if let Some(slot) = self.bound.iter().rposition(|index| *index == name.text) {
            return Ok((Node::Index(slot, 0), Type::Number));
        }
        if let Some(constant) = self.scope.constants.get(&*name.text) {
            if !constant.used.load(Ordering::Relaxed) {
                constant.used.store(true, Ordering::Relaxed);
            }
            return Ok((
                constant.node.clone(),
                if matches!(constant.node, Node::Truth(_)) { Type::Condition } else { Type::Number },
            ));
        }
        if self.scope.broken.contains(&*name.text) {
            return Err(Diagnostic::echo());
        }
        if name.text == "rest" {
            let error = Diagnostic::new(Code::MisplacedRest, name.span, "`rest` is only a whole value of an entry");
            return Err(error.help("write `state: rest`; it takes what the other entries leave"));
        }
        let error =
            Diagnostic::new(Code::UnknownConstant, name.span, format!("there is no constant or index `{}`", name.text))
                .label("not declared");
        let owner = self
            .scope
            .states
            .families()
            .iter()
            .find(|family| family.indices.iter().any(|(index, _)| *index == name.text));
        let candidates = self.bound.iter().chain(self.scope.constants.keys()).map(String::as_str).chain(["rest"]);
        Err(match (owner, nearest(&name.text, candidates)) {
            (Some(family), _) => {
                let indices: Vec<&str> = family.indices.iter().map(|(index, _)| index.as_str()).collect();
                error.help(format!(
                    "an index is bound by a pattern that names it: `{}({})`",
                    quote(&family.name),
                    indices.join(", ")
                ))
            }
            (_, Some(near)) => suggest(error, name.span, near),
            _ if matches!(&*name.text, "else" | "other" | "otherwise" | "remainder" | "remaining") => suggest(error, name.span, "rest"),
            _ if matches!(&*name.text, "true" | "false") => error.help("a condition is a comparison, such as `1 == 1` or `n > 0`"),
            _ if self.scope.states.find(&name.text).is_some() => {
                error.help(format!("`{}` is a state; `rest` is what the other entries leave, and `p({0})` is its probability in a `where` clause", name.text))
            }
            _ => error.help(format!("declare it with `const {} = …`", quote(&name.text))),
        })
    }

    fn call(&mut self, name: &Name, arguments: &[Expr], span: Span) -> Checked<Node> {
        let Some(&(_, function, count)) = FUNCTIONS.iter().find(|(known, ..)| *known == name.text) else {
            let error =
                Diagnostic::new(Code::UnknownFunction, name.span, format!("there is no function `{}`", name.text));
            let names = FUNCTIONS.map(|(known, ..)| known);
            return Err(match (&*name.text, nearest(&name.text, names)) {
                ("p" | "P", _) => error.help("`p(state)` stands only in a `where` clause, in sums and multiples"),
                ("pow", _) => error.help("write a power as `a^b`"),
                ("ln", _) => suggest(error, name.span, "log"),
                (_, Some(near)) => suggest(error, name.span, near),
                _ if self.name(name).is_ok() => {
                    error.help("a product needs its `*`").fix("Add `*`", Span::at(name.span.end), " * ")
                }
                _ => error.help(format!("the functions are {}", names.join(", "))),
            });
        };
        if arguments.is_empty() || count != 0 && count != arguments.len() {
            let wanted = if count == 0 { "at least 1 argument".into() } else { counted(count, "argument") };
            return Err(Diagnostic::new(
                Code::ArgumentCount,
                span,
                format!("`{}` takes {wanted}, not {}", name.text, arguments.len()),
            ));
        }
        Ok(Node::Call(function, arguments.iter().map(|argument| self.number(argument)).collect()))
    }
}

/// Offers `near` in place of the name at `span`.
pub fn suggest(error: Box<Diagnostic>, span: Span, near: &str) -> Box<Diagnostic> {
    let near = quote(near);
    error.help(format!("did you mean `{near}`?")).fix(format!("Change to `{near}`"), span, near)
}
