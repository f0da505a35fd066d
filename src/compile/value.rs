//! Exact arithmetic on numbers and intervals.

use dashu_int::IBig;

use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::number::{self, Rational, Scalar};
use crate::syntax::ast::Operator;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(Rational),
    Interval(Rational, Rational),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Min,
    Max,
    Abs,
    Floor,
    Ceil,
    Binomial,
    Exp,
    Log,
    Sqrt,
}

/// Each function with its name and number of arguments; 0 stands for one or more.
pub const FUNCTIONS: [(&str, Function, usize); 9] = [
    ("min", Function::Min, 0),
    ("max", Function::Max, 0),
    ("abs", Function::Abs, 1),
    ("floor", Function::Floor, 1),
    ("ceil", Function::Ceil, 1),
    ("binomial", Function::Binomial, 2),
    ("exp", Function::Exp, 1),
    ("log", Function::Log, 1),
    ("sqrt", Function::Sqrt, 1),
];

fn oversized(span: Span) -> Box<Diagnostic> {
    Diagnostic::new(Code::Limit, span, "this number is past the limit of 100,000 digits")
}

fn undefined(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::new(Code::Arithmetic, span, message).help("rule the case out with `if`")
}

impl Value {
    pub fn interval(lower: Rational, upper: Rational, span: Span) -> Checked<Self> {
        if lower > upper {
            let (lower, upper) = (lower.to_readable(), upper.to_readable());
            let error = Diagnostic::new(
                Code::ReversedInterval,
                span,
                format!("the interval [{lower}, {upper}] ends below its start"),
            );
            return Err(error.help(format!("the lower end comes first: `[{upper}, {lower}]`")));
        }
        Ok(Self::Interval(lower, upper))
    }

    #[inline]
    pub fn ends(&self) -> (&Rational, &Rational) {
        match self {
            Self::Number(number) => (number, number),
            Self::Interval(lower, upper) => (lower, upper),
        }
    }

    /// The number; `need` says what takes no interval.
    pub fn number(&self, span: Span, need: &str) -> Checked<&Rational> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Interval(..) => {
                Err(Diagnostic::new(Code::Type, span, format!("{need} needs a number, not the interval {self}"))
                    .help("only probabilities, rates and costs can be intervals; give this one value"))
            }
        }
    }

    pub fn integer(&self, span: Span, need: &str) -> Checked<IBig> {
        let fractional = || {
            Diagnostic::new(Code::Type, span, format!("{need} needs a whole number, not {self}"))
                .help("round it with `floor` or `ceil`")
        };
        self.number(span, need)?.to_integer().ok_or_else(fractional)
    }

    /// The image under a function that is monotone on this value.
    fn map(&self, function: impl Fn(&Rational) -> Checked<Rational>) -> Checked<Self> {
        Ok(match self {
            Self::Number(number) => Self::Number(function(number)?),
            Self::Interval(lower, upper) => {
                let (a, b) = (function(lower)?, function(upper)?);
                if a <= b { Self::Interval(a, b) } else { Self::Interval(b, a) }
            }
        })
    }

    /// All results of a function that is monotone in each argument.
    #[inline]
    fn combine(&self, other: &Self, function: impl Fn(&Rational, &Rational) -> Rational) -> Self {
        if let (Self::Number(a), Self::Number(b)) = (self, other) {
            return Self::Number(function(a, b));
        }
        let ((a, b), (c, d)) = (self.ends(), other.ends());
        let mut corners = [function(a, c), function(a, d), function(b, c), function(b, d)];
        corners.sort();
        let [least, .., most] = corners;
        Self::Interval(least, most)
    }

    pub fn negated(&self) -> Self {
        Self::Number(Rational::ZERO).combine(self, |a, b| a - b)
    }

    fn holds_zero(&self) -> bool {
        self.ends().0.sign().is_le() && self.ends().1.sign().is_ge()
    }

    /// Applies an arithmetic operator. `span` is that of the whole, `right` that of `other`.
    pub fn apply(&self, operator: Operator, other: &Self, span: Span, right: Span) -> Checked<Self> {
        let result = match operator {
            Operator::Add => self.combine(other, |a, b| a + b),
            Operator::Subtract => self.combine(other, |a, b| a - b),
            Operator::Multiply => self.combine(other, |a, b| a * b),
            Operator::Divide | Operator::Modulo if other.holds_zero() => {
                return Err(undefined(right, "division by zero").label(format!("this is {other}")));
            }
            Operator::Divide => self.combine(other, |a, b| a / b),
            Operator::Modulo => {
                let (a, b) = (self.number(span, "`mod`")?, other.number(right, "`mod`")?);
                Self::Number(a - &(b * &(a / b).floor()))
            }
            Operator::Power => {
                let exponent = other.integer(right, "an exponent")?;
                if exponent < IBig::ZERO && self.holds_zero() {
                    return Err(undefined(span, "division by zero: 0 has no negative powers"));
                }
                if self.ends().0.sign().is_lt() {
                    self.number(span, "a power of a negative base")?;
                }
                self.map(|base| base.pow(&exponent).ok_or_else(|| oversized(span)))?
            }
            _ => {
                let radius = other.number(right, "the right side of `±`")?;
                Self::interval(self.ends().0 - radius, self.ends().1 + radius, span)
                    .map_err(|error| error.help("the right side of `±` must not be negative"))?
            }
        };
        if result.ends().0.is_oversized() || result.ends().1.is_oversized() { Err(oversized(span)) } else { Ok(result) }
    }

    pub fn call(function: Function, arguments: &[Self], span: Span) -> Checked<Self> {
        let first = &arguments[0];
        let plain =
            |name: &str, function: fn(&Rational) -> Rational| Ok(Self::Number(function(first.number(span, name)?)));
        match function {
            Function::Min => Ok(arguments[1..]
                .iter()
                .fold(first.clone(), |least, next| least.combine(next, |a, b| a.min(b).clone()))),
            Function::Max => {
                Ok(arguments[1..].iter().fold(first.clone(), |most, next| most.combine(next, |a, b| a.max(b).clone())))
            }
            Function::Abs => plain("`abs`", Rational::magnitude),
            Function::Floor => plain("`floor`", Rational::floor),
            Function::Ceil => plain("`ceil`", Rational::ceil),
            Function::Binomial => {
                binomial(first.integer(span, "`binomial`")?, arguments[1].integer(span, "`binomial`")?, span)
            }
            Function::Exp => first.map(|x| number::exp(x).ok_or_else(|| oversized(span))),
            Function::Log if first.ends().0.sign().is_le() => Err(undefined(span, format!("{first} has no logarithm"))),
            Function::Log => first.map(|x| Ok(number::log(x))),
            Function::Sqrt if first.ends().0.sign().is_lt() => {
                Err(undefined(span, format!("{first} has no square root")))
            }
            Function::Sqrt => first.map(|x| Ok(number::sqrt(x))),
        }
    }
}

fn binomial(n: IBig, k: IBig, span: Span) -> Checked<Value> {
    if n < IBig::ZERO {
        return Err(undefined(span, "`binomial` needs a first argument that is not negative"));
    }
    let k = (&n - &k).min(k);
    if k < IBig::ZERO {
        return Ok(Value::Number(Rational::ZERO));
    }
    // The result is at least (n / k)^k, which is at least 2^k.
    let k = u32::try_from(k).map_err(|_| oversized(span))?;
    if k > 0
        && (Rational::from(n.clone()).to_wide().log10() - (k as f64).log10()) * k as f64 > number::MAX_DIGITS as f64
    {
        return Err(oversized(span));
    }
    let result = Rational::from(product(&(&n - k + 1), k) / product(&IBig::ONE, k));
    if result.is_oversized() { Err(oversized(span)) } else { Ok(Value::Number(result)) }
}

/// The product of `count` whole numbers from `first` on, by halves.
fn product(first: &IBig, count: u32) -> IBig {
    match count {
        0 => IBig::ONE,
        1 => first.clone(),
        _ => product(first, count / 2) * product(&(first + count / 2), count - count / 2),
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => f.write_str(&number.to_readable()),
            Self::Interval(lower, upper) => write!(f, "[{}, {}]", lower.to_readable(), upper.to_readable()),
        }
    }
}
