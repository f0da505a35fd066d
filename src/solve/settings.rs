//! What the caller asks of a solve, and the budget of work that holds it to an end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::memory::Shortage;
use crate::number::{Arithmetic, Scalar};

/// How the equations are solved. Every method's answer is proven in the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Whatever is fastest for each component.
    #[default]
    Auto,
    /// Extreme points and linear solves.
    PolicyIteration,
    /// The iterated lower or upper expectation.
    ValueIteration,
}

/// How to solve.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// The relative error to prove; at least [`Settings::FINEST`].
    pub precision: f64,
    /// Whether to give fractions.
    pub exact: bool,
    /// The most iterations for one component.
    pub max_iterations: Option<u64>,
    /// A multiple of the standard budget of work.
    pub budget: f64,
    /// Whether to keep the iterates.
    pub trace: bool,
    /// The states to report. Without them, the model's start set, or else all.
    pub states: Option<Vec<u32>>,
    /// Lets another thread watch and cancel.
    pub monitor: Arc<Monitor>,
}

impl Settings {
    /// The finest precision that doubles can show.
    pub const FINEST: f64 = 1e-15;
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::Auto,
            precision: 1e-6,
            exact: false,
            max_iterations: None,
            budget: 1.0,
            trace: false,
            states: None,
            monitor: Arc::default(),
        }
    }
}

/// The progress of a solve, shared between threads.
#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    work: AtomicU64,
}

impl Monitor {
    /// Makes the solve end soon, with what it knows.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// The work done so far, in visits to an entry.
    pub fn work(&self) -> u64 {
        self.work.load(Ordering::Relaxed)
    }
}

/// Why a solve ended short of the precision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    /// It reached [`Settings::max_iterations`].
    Iterations,
    /// It used up the budget of work.
    Budget,
    /// It would have run out of memory.
    Memory(Shortage),
    /// It was cancelled.
    Cancelled,
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Iterations => f.write_str("the limit on iterations was reached"),
            Self::Budget => f.write_str("it needs more than the budget of work"),
            Self::Memory(shortage) => write!(f, "going on would take {shortage}"),
            Self::Cancelled => f.write_str("it was cancelled"),
        }
    }
}

/// Why one way of solving a component gave up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setback {
    /// It needs more accurate differences.
    Stiff,
    /// It needs a wider exponent.
    Range,
    Stop(Stop),
}

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// The work that one bound may still take, in visits to an entry in doubles.
pub struct Budget<'a> {
    left: std::cell::Cell<f64>,
    unreported: std::cell::Cell<f64>,
    monitor: &'a Monitor,
}

impl<'a> Budget<'a> {
    const BASE: f64 = 2e10;
    const PER_TRANSITION: f64 = 2e4;

    pub fn new(settings: &'a Settings, transitions: usize) -> Self {
        let left = settings.budget * (Self::BASE + Self::PER_TRANSITION * transitions as f64);
        Self { left: left.into(), unreported: 0.0.into(), monitor: &settings.monitor }
    }

    /// What one visit costs in an arithmetic, with numbers of this many bits.
    pub fn rate<S: Scalar>(bits: u32) -> f64 {
        let words = (bits as f64 / 64.0).max(1.0).powf(1.5);
        match S::ARITHMETIC {
            Arithmetic::Double => 1.0,
            Arithmetic::Wide => 3.0,
            Arithmetic::Big => 40.0 + words,
            Arithmetic::Exact => 200.0 + 10.0 * words,
        }
    }

    pub fn left(&self) -> f64 {
        self.left.get()
    }

    /// Takes the work that is about to be done, unless there is not that much left.
    #[inline]
    pub fn spend(&self, work: f64) -> Result<(), Stop> {
        if self.monitor.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        if work > self.left.get() {
            return Err(Stop::Budget);
        }
        self.left.set(self.left.get() - work);
        self.unreported.set(self.unreported.get() + work);
        if self.unreported.get() > 1e6 {
            self.monitor.work.fetch_add(self.unreported.take() as u64, Ordering::Relaxed);
        }
        Ok(())
    }
}
