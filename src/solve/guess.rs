//! Values to take the first policy from. They worsen for the leader with the distance from the exits.

use super::block::Block;
use super::values::Values;
use crate::number::Scalar;

impl<S: Scalar> Block<'_, S> {
    pub fn guess(&self) -> Values<S> {
        let (count, number) = (self.len(), |value: f64| S::from_f64(value, self.bits));
        let top = self.known.iter().cloned().fold(S::zero(), S::larger);
        // Layers say how far the chain has to go only if every step may bring it nearer, and if it has to go.
        let has_layers = self.ranks.is_empty() && !self.traits.may_stall && self.discount.is_none();
        let (distances, least_step) = match has_layers {
            true => (self.layers(), 1.0),
            false => {
                let rank = |place: usize| self.ranks.get(place).map_or(place as f64, |&rank| rank as f64);
                ((0..count).map(|place| rank(place) + 1.0).collect(), 1.0 / count as f64)
            }
        };
        if self.objective.query.is_probability() {
            return Values::new(self, distances.into_iter().map(|distance| top.over(&number(distance + 1.0))));
        }
        let farthest = distances.iter().copied().fold(1.0, f64::larger);
        let step = top.over(&number(farthest)).larger(number(least_step));
        Values::new(self, distances.into_iter().map(|distance| top.plus(&step.times(&number(distance)))))
    }

    /// The steps from an exit, plus a fraction that is smaller where more ways lead inward.
    ///
    /// Without the fraction, ties would be broken by the states' numbers. The border between two
    /// actions would then start far from its place, and each round moves it only a little.
    fn layers(&self) -> Vec<f64> {
        let count = self.len();
        // For each state its layer, and the time of a walk that tries all moves and takes those to the layer before.
        let (mut layers, mut times) = (Vec::<u32>::with_capacity(count), Vec::<f64>::with_capacity(count));
        let gains = |known: &S| known.is_above_zero() || !self.objective.query.is_probability();
        for state in 0..count {
            let next = self.neighbours(state as u32);
            let layer = |column: u32| match (column as usize).checked_sub(count) {
                Some(known) => gains(&self.known[known]).then_some(0),
                None => layers.get(column as usize).copied(),
            };
            let nearest = next.iter().filter_map(|&column| layer(column)).min();
            let inward = next.iter().filter(|&&column| nearest.is_some() && layer(column) == nearest);
            let (ways, later) = inward.fold((0.0, 0.0), |(ways, sum), &column| {
                (ways + 1.0, sum + times.get(column as usize).unwrap_or(&0.0))
            });
            times.push((next.len() as f64 + later) / ways.larger(1.0));
            layers.push(nearest.or(layers.last().copied()).unwrap_or(0) + 1);
        }
        let unit = 0.5 / times.iter().copied().fold(1.0, f64::larger);
        times.iter_mut().zip(layers).for_each(|(time, layer)| *time = layer as f64 + *time * unit);
        times
    }
}
