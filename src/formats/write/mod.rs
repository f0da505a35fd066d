//! Models to the bytes of files.

mod drn;
mod flat;
mod imc;
mod rounding;
mod tra;
mod umb;

use rayon::prelude::*;

pub use drn::drn;
pub use imc::imc;
pub use tra::tra;
pub use umb::umb;

use crate::diagnostic::Checked;
use crate::model::{Bound, Cost, Kind, Model, Shape};
use crate::number::{Rational, Scalar, power_of_ten};

/// The two ends of a probability or a cost.
type Bounds = [Rational; 2];

/// Folds runs of states on many threads, and gives the results, or the first error, in order.
fn in_pieces<T: Send>(
    model: &Model,
    start: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, u32) -> Checked<()> + Sync,
) -> Checked<Vec<T>> {
    const PIECE: usize = 1 << 12;
    let fold = |index: usize| {
        let (mut piece, states) = (start(), index * PIECE..model.state_count());
        states.take(PIECE).try_for_each(|state| add(&mut piece, state as u32)).map(|()| piece)
    };
    let pieces: Vec<Checked<T>> = (0..model.state_count().div_ceil(PIECE)).into_par_iter().map(fold).collect();
    pieces.into_iter().collect()
}

/// What one of a shape's whole numbers is worth. A power of ten stays a decimal, which is quick to print.
fn unit(shape: &Shape<Rational>) -> Rational {
    let places = shape
        .scale
        .to_i64()
        .and_then(|scale| scale.checked_ilog10().filter(|&places| power_of_ten(places as u8) == Some(scale.into())));
    places.and_then(|places| Rational::parse(&format!("1e-{places}"))).unwrap_or_else(|| &Rational::ONE / shape.scale)
}

/// The bounds of each entry. For a ball they are its centre.
fn bounds(shape: &Shape<Rational>) -> Vec<Bounds> {
    if let Some(polytope) = shape.polytope {
        return polytope.bounds.iter().cloned().map(Into::into).collect();
    }
    let unit = unit(shape);
    let ends = |(at, lower): (usize, &Rational)| {
        let upper = if shape.kind == Kind::Box { lower.plus(&shape.width[at]) } else { lower.clone() };
        [lower.times(&unit), upper.times(&unit)]
    };
    shape.lower.iter().enumerate().map(ends).collect()
}

fn row_cost(cost: &Cost, row: usize) -> Bounds {
    [Bound::Lower, Bound::Upper].map(|end| cost.of_row(row, end, 0))
}

fn entry_cost(cost: &Cost, entry: usize) -> Bounds {
    [Bound::Lower, Bound::Upper].map(|end| cost.of_entry(entry, end, 0))
}

/// A number, or an interval if its ends differ or `always`.
fn literal([lower, upper]: &Bounds, always: bool) -> String {
    if lower == upper && !always {
        lower.to_literal()
    } else {
        format!("[{}, {}]", lower.to_literal(), upper.to_literal())
    }
}
