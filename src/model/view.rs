//! A state's rows in plain terms, for showing them.

use super::{Kind, Model, Shape};
use crate::number::Rational;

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
                    .map(|(at, &next)| (next, shape.ends(at)))
                    .map(|(next, (lower, upper))| (next, lower, upper))
                    .collect()
            });
            RowView { action: self.action(row), entries }
        };
        self.rows(state).map(view).collect()
    }
}

impl Shape<'_, Rational> {
    /// The least and the most probability, or rate, of one entry.
    pub(crate) fn ends(&self, at: usize) -> (Rational, Rational) {
        let base = &self.lower[at];
        let (lower, upper) = match (self.polytope, self.kind) {
            (Some(polytope), _) => {
                let keys: Vec<Rational> =
                    (0..polytope.len()).map(|other| Rational::integer((other == at).into())).collect();
                (polytope.optimise(&keys, false).swap_remove(at), polytope.optimise(&keys, true).swap_remove(at))
            }
            (_, Kind::Box) => (base.clone(), base + &self.width[at]),
            (_, Kind::Ball) => ((base - self.slack).max(Rational::ZERO), (base + self.slack).min(self.scale.clone())),
            _ => (base.clone(), base.clone()),
        };
        (&lower / self.scale, &upper / self.scale)
    }
}
