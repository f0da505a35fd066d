//! The values of all states for one bound, as far as they are known.

use crate::graph::Status;
use crate::number::{Big, Rational, Scalar, Wide};

pub struct Store {
    pub statuses: Vec<Status>,
    /// For a state of the component being solved, its place in it.
    pub places: Vec<u32>,
    /// These and their errors are empty until one is set, which leaves the room to a large first component.
    values: Values,
    errors: Vec<f64>,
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
        let values = match grade {
            Grade::Float => Values::Float(Vec::new()),
            Grade::Fine => Values::Fine(Vec::new()),
            Grade::Exact => Values::Exact(Vec::new()),
        };
        Self { errors: Vec::new(), places: vec![0; statuses.len()], statuses, values }
    }

    /// The proven relative error of a finite value.
    #[inline]
    pub fn error(&self, state: u32) -> f64 {
        self.errors.get(state as usize).copied().unwrap_or(0.0)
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
            _ if self.statuses[state as usize] == Status::One => S::from_f64(1.0, bits),
            _ if self.statuses[state as usize] != Status::Solved => S::zero(),
            Values::Float(values) => values[state as usize].convert(bits),
            Values::Fine(values) => values[state as usize].convert(bits),
            Values::Exact(values) => values[state as usize].convert(bits),
        }
    }

    /// Records a value; `error` leaves out the rounding that this adds.
    #[inline]
    pub fn set<S: Scalar>(&mut self, state: u32, value: &S, error: f64) {
        let (at, mut rounding) = (state as usize, 0.0);
        if self.errors.is_empty() {
            self.make_room();
        }
        match &mut self.values {
            Values::Float(values) => (values[at], rounding) = (value.to_wide(), f64::EPSILON),
            Values::Fine(values) => (values[at], rounding) = (value.convert(FINE_BITS), 1e-36),
            Values::Exact(values) => values[at] = value.convert(FINE_BITS),
        }
        self.errors[at] = compound(error, rounding);
        self.statuses[at] = Status::Solved;
    }

    #[cold]
    fn make_room(&mut self) {
        let count = self.statuses.len();
        self.errors.resize(count, 0.0);
        match &mut self.values {
            Values::Float(values) => values.resize(count, Wide::ZERO),
            Values::Fine(values) => values.resize(count, Big::zero()),
            Values::Exact(values) => values.resize(count, Rational::ZERO),
        }
    }
}

/// The relative error after two steps that each have one.
#[inline]
pub fn compound(first: f64, second: f64) -> f64 {
    if first.is_finite() && second.is_finite() { first + second + first * second } else { f64::INFINITY }
}
