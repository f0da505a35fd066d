//! What a solve gives back.

use std::sync::Arc;

use super::ladder::Report;
use super::settings::Stop;
use super::store::compound;
use crate::number::{Rational, Scalar, Wide};

/// The answer to one query, or to one horizon of a curve.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The query's text.
    pub query: String,
    /// The horizon, if the query has one.
    pub horizon: Option<u64>,
    /// The reported states, in order.
    pub states: Arc<[u32]>,
    /// The lower bound.
    pub lower: Side,
    /// The upper bound.
    pub upper: Side,
    /// A proven bound on the relative error of every value. It may be infinite.
    pub error: f64,
    /// Why the error is more than the precision, if it is.
    pub stop: Option<Stop>,
    /// `policy-iteration`, `value-iteration` or `sweeps`.
    pub method: &'static str,
    /// The time that solving took.
    pub seconds: f64,
}

impl Answer {
    /// Whether the precision was reached.
    pub fn converged(&self) -> bool {
        self.stop.is_none()
    }
}

/// One bound at each reported state.
#[derive(Clone, Debug, Default)]
pub struct Side {
    /// The values. They are 0 or infinite only where the true ones are, and likewise 1 for a probability.
    pub values: Vec<Wide>,
    /// The exact values if those were asked for, with `None` for infinity; otherwise empty.
    pub fractions: Vec<Option<Rational>>,
    /// The iterates if those were asked for.
    pub trace: Vec<Vec<Wide>>,
    pub(super) error: f64,
    pub(super) stop: Option<Stop>,
    pub(super) report: Report,
}

impl Side {
    /// A proven bound on the relative error of this bound alone.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// The most iterations that a component took. The first linear solve is iteration 0.
    pub fn iterations(&self) -> u64 {
        self.report.iterations
    }

    /// The value at this place in the report, with all its digits: a fraction, a decimal or `inf`.
    pub fn text(&self, at: usize) -> String {
        self.fractions.get(at).and_then(Option::as_ref).map_or_else(|| self.values[at].to_string(), Rational::to_string)
    }

    /// The most careful arithmetic that was needed.
    pub fn arithmetic(&self) -> &'static str {
        ["doubles", "wide doubles", "big floats", "rationals"][self.report.arithmetic as usize]
    }

    #[inline]
    pub(super) fn push<S: Scalar>(&mut self, value: &S, error: f64, exact: bool) {
        let near = value.to_wide();
        // Rounding to 53 bits, and then to the shortest decimal, each add half a last place.
        let is_plain = error == 0.0 && (exact || near == Wide::ZERO || near == Wide::ONE);
        self.error = self.error.max(if is_plain { 0.0 } else { compound(error, 1.01 * f64::EPSILON) });
        self.values.push(near);
        self.fractions.extend(exact.then(|| Some(value.convert(64))));
    }

    pub(super) fn push_infinite(&mut self, exact: bool) {
        self.values.push(Wide::INFINITY);
        self.fractions.extend(exact.then_some(None));
    }

    /// For a probability that is known not to be 1.
    #[inline]
    pub(super) fn keep_last_below_one(&mut self) {
        if let Some(last) = self.values.last_mut().filter(|last| **last >= Wide::ONE) {
            *last = 1f64.next_down().into();
        }
    }
}
