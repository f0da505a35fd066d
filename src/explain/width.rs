//! Splits the width of an answer among the rows.
//!
//! With `l` and `u` the bounds, `u - l` is the sum over states of the upper chain's expected visits
//! times the gap between the two chains' steps, both applied to `l`.

use rayon::prelude::*;

use super::Explanation;
use crate::graph::{Objective, Status, reachable};
use crate::model::Bound;
use crate::number::{Scalar, Wide};
use crate::solve::visits;

/// Where the width at one state comes from.
#[derive(Clone, Debug)]
pub struct Width {
    /// The reported state with the widest finite interval.
    pub from: u32,
    /// The upper bound less the lower one.
    pub total: Wide,
    /// The rows that add to it, those that add most first. Their parts sum to the total, to within 1%.
    /// Empty if rounding or the budget allows no such split.
    pub shares: Vec<Share>,
}

impl Width {
    /// A part, as a fraction of the total.
    pub fn fraction(&self, part: Wide) -> f64 {
        part.over(&self.total).to_f64()
    }
}

/// What one state's row adds to a width.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// The state.
    pub state: u32,
    /// The steps, or the time, that the upper chain spends there; discounted if the query is.
    pub visits: Wide,
    /// By how much the upper chain's step is ahead of the lower chain's, on the lower values.
    pub gap: Wide,
    /// The product of the two.
    pub part: Wide,
}

impl Explanation<'_> {
    /// The split, unless no reported state has a finite width above 0.
    pub fn width(&self) -> Option<Width> {
        let (model, [lower, upper]) = (self.model(), [Bound::Lower, Bound::Upper].map(|bound| self.values(bound)));
        let widths = self
            .reported
            .iter()
            .filter(|&&state| !upper[state as usize].is_infinite())
            .map(|&state| (state, upper[state as usize].minus(&lower[state as usize])));
        let (from, total) = widths.reduce(|widest, next| if next.1 > widest.1 { next } else { widest })?;
        (total > upper[from as usize].times(&(2.0 * self.answer.error).into())).then_some(())?;

        let objectives = [Bound::Lower, Bound::Upper].map(|bound| Objective::new(model, self.query, bound));
        let (visits, mut shares) = rayon::join(
            || visits(&objectives[1], &self.witnesses[1], from, &self.settings),
            || self.gaps(&objectives, from),
        );
        let Some(visits) = visits else { return Some(Width { from, total, shares: Vec::new() }) };
        shares.retain_mut(|share| {
            share.visits = visits[share.state as usize];
            share.part = share.visits.times(&share.gap);
            share.visits.is_above_zero()
        });
        let miss = shares.iter().fold(total, |miss, share| miss.minus(&share.part));
        if miss.magnitude().over(&total).to_f64() > 0.01 {
            shares.clear();
        }
        shares.par_sort_unstable_by(|a, b| {
            b.part.partial_cmp(&a.part).unwrap_or(std::cmp::Ordering::Equal).then(a.state.cmp(&b.state))
        });
        Some(Width { from, total, shares })
    }

    /// The rows that have a gap and that the upper chain can get to, without their visits.
    fn gaps(&self, objectives: &[Objective; 2], from: u32) -> Vec<Share> {
        let (model, lower, witness) = (self.model(), self.values(Bound::Lower), &self.witnesses[1]);
        // Where the upper value is 0 the chain may go round for ever, but both bounds agree.
        let (moves, ends) =
            (witness.moves(model), witness.statuses.iter().map(|&status| status == Status::Zero).collect());
        let mut states = reachable(ends, std::iter::once(from), |state| moves.of(state));
        states.sort_unstable();
        let discount = self.query.discount.as_ref().map_or(Wide::ONE, Scalar::to_wide);
        let step = |bound: Bound, state: u32| {
            let ((row, weights), objective) =
                (self.witnesses[bound as usize].step(model, state)?, &objectives[bound as usize]);
            let mut sum = Wide::ZERO;
            for ((entry, &next), weight) in model
                .entries(row..row + 1)
                .zip(model.successors(row))
                .zip(weights)
                .filter(|(_, weight)| weight.is_above_zero())
            {
                let rise =
                    self.witnesses[0].rise(entry).unwrap_or_else(|| lower[next as usize].minus(&lower[state as usize]));
                sum.add_product(
                    weight,
                    &rise
                        .times(&discount)
                        .plus(&objective.cost.map_or(Wide::ZERO, |cost| cost.of_entry(entry, bound, 53))),
                );
            }
            Some(
                sum.over(&model.shape(row).scale.to_wide())
                    .plus(&objective.cost.map_or(Wide::ZERO, |cost| cost.of_row(row, bound, 53))),
            )
        };
        let share = |state: u32| {
            let gap = step(Bound::Upper, state)?.minus(&step(Bound::Lower, state)?);
            (gap != Wide::ZERO).then_some(Share { state, visits: Wide::ZERO, gap, part: Wide::ZERO })
        };
        states.into_iter().filter_map(share).collect()
    }
}
