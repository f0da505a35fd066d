//! The values of all states for one bound, as far as they are known.

use crate::graph::Status;
use crate::number::{Big, Rational, Scalar, Wide};

pub struct Store {
    pub statuses: Vec<Status>,
    /// The proven relative error of each value.
    pub errors: Vec<f64>,
    /// For a state of the component being solved, its place in it.
    pub places: Vec<u32>,
    values: Values,
}

enum Values {
    Float(Vec<Wide>),
    /// For precisions at which rounding once per component would add up to too much.
    Fine(Vec<Big>),
    Exact(Vec<Rational>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Float,
    Fine,
    Exact,
}

pub const FINE_BITS: u32 = 128;

impl Store {
    pub fn new(statuses: Vec<Status>, grade: Grade) -> Self {
        fn start<S: Scalar>(statuses: &[Status]) -> Vec<S> {
            statuses
                .iter()
                .map(|&status| if status == Status::One { S::from_f64(1.0, FINE_BITS) } else { S::zero() })
                .collect()
        }
        let values = match grade {
            Grade::Float => Values::Float(start(&statuses)),
            Grade::Fine => Values::Fine(start(&statuses)),
            Grade::Exact => Values::Exact(start(&statuses)),
        };
        Self { errors: vec![0.0; statuses.len()], places: vec![0; statuses.len()], statuses, values }
    }

    pub fn grade(&self) -> Grade {
        match self.values {
            Values::Float(_) => Grade::Float,
            Values::Fine(_) => Grade::Fine,
            Values::Exact(_) => Grade::Exact,
        }
    }

    /// The finite value of a state.
    #[inline]
    pub fn get<S: Scalar>(&self, state: u32, bits: u32) -> S {
        match &self.values {
            Values::Float(values) => values[state as usize].convert(bits),
            Values::Fine(values) => values[state as usize].convert(bits),
            Values::Exact(values) => values[state as usize].convert(bits),
        }
    }

    /// Records a value; `error` leaves out the rounding that this adds.
    #[inline]
    pub fn set<S: Scalar>(&mut self, state: u32, value: &S, error: f64) {
        let (at, mut rounding) = (state as usize, 0.0);
        match &mut self.values {
            Values::Float(values) => (values[at], rounding) = (value.to_wide(), f64::EPSILON),
            Values::Fine(values) => (values[at], rounding) = (value.convert(FINE_BITS), 1e-36),
            Values::Exact(values) => values[at] = value.convert(FINE_BITS),
        }
        self.errors[at] = compound(error, rounding);
        self.statuses[at] = Status::Solved;
    }
}

/// The relative error after two steps that each have one.
#[inline]
pub fn compound(first: f64, second: f64) -> f64 {
    if first.is_finite() && second.is_finite() { first + second + first * second } else { f64::INFINITY }
}
