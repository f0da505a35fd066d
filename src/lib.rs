//! Proven lower and upper hitting times, probabilities and costs for Markov chains and decision
//! processes whose probabilities are known only up to intervals or choice sets.
//!
//! ```
//! use imcc::{Program, Settings};
//!
//! let program = Program::compile(
//!     "states working, broken
//!      target failure = broken
//!      working -> { broken: [0.1, 0.25], working: rest }",
//! )?;
//! let query = program.query("time to failure")?;
//! let answer = &imcc::solve(program.model(), &query, &Settings::default())?[0];
//!
//! assert!(answer.error <= 1e-6);
//! assert_eq!(answer.lower.values[0].to_digits(6), "4");
//! assert_eq!(answer.upper.values[0].to_digits(6), "10");
//! # Ok::<(), imcc::Diagnostics>(())
//! ```
//!
//! The library neither prints nor exits.

#![warn(missing_docs)]
#![forbid(unsafe_code)]

mod builder;
mod check;
mod compile;
mod diagnostic;
pub mod editor;
mod explain;
pub mod formats;
mod graph;
pub mod import;
mod memory;
mod model;
mod number;
mod solve;
mod syntax;

pub use builder::{Builder, Estimate};
pub use check::lint;
pub use compile::{Options, Program};
pub use diagnostic::{
    Code, Diagnostic, Diagnostics, Fix, Label, Position, Severity, Source, Span, Style, counted, printable,
};
pub use explain::{Explanation, PolicyRule, Share, Trap, Width, explain};
pub use graph::Reachability;
pub use model::{Bound, Model, Names, Query, RowView};
pub use number::{Rational, Wide};
pub use solve::{Answer, Method, Monitor, Settings, Side, Stop, solve};
