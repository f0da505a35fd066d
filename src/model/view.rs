//! A state's rows in plain terms, for showing them.

use super::{Kind, Model, Shape};
use crate::number::{Rational, Scalar};

/// One row of a state.
#[derive(Clone, Debug)]
pub struct RowView<'a> {
    /// Its action.
    pub action: Option<&'a str>,
    /// Each successor with the least and the most probability, or rate, that it can get.
    pub entries: Vec<(u32, Rational, Rational)>,
}

impl Model {
    /// The rows of a state. Where constraints tie entries together, these bounds are not the whole story.
    pub fn describe(&self, state: u32) -> Vec<RowView<'_>> {
        let view = |row: usize| {
            let moves = self.successors(row).iter().enumerate().filter(|&(_, &next)| !self.continuous || next != state);
            let entries = self.with_exact_shape(row, |shape| {
                moves
                    .map(|(at, &next)| {
                        (next, &end(&shape, at, false) / shape.scale, &end(&shape, at, true) / shape.scale)
                    })
                    .collect()
            });
            RowView { action: self.action(row), entries }
        };
        self.rows(state).map(view).collect()
    }
}

/// The least or the most weight of one entry.
fn end(shape: &Shape<Rational>, at: usize, is_upper: bool) -> Rational {
    match (shape.polytope, shape.kind, is_upper) {
        (Some(polytope), ..) => {
            let keys: Vec<Rational> =
                (0..polytope.len()).map(|other| Rational::integer((other == at).into())).collect();
            polytope.optimise(&keys, is_upper).swap_remove(at)
        }
        (_, Kind::Box, true) => &shape.lower[at] + &shape.width[at],
        (_, Kind::Ball, true) => (&shape.lower[at] + shape.slack).smaller(shape.scale.clone()),
        (_, Kind::Ball, false) => (&shape.lower[at] - shape.slack).larger(Rational::ZERO),
        _ => shape.lower[at].clone(),
    }
}
