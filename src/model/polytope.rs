//! A row with linear constraints, searched by an exact simplex method with bounded variables.

use std::sync::Mutex;

use crate::number::{Rational, Scalar};

/// `factors · p <= limit`, over the entries of a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    pub factors: Vec<Rational>,
    pub limit: Rational,
}

impl Constraint {
    /// By how much `point` breaks the constraint.
    pub fn excess(&self, point: &[Rational]) -> Rational {
        self.factors.iter().zip(point).fold(-&self.limit, |sum, (factor, value)| sum.plus(&factor.times(value)))
    }
}

/// The distributions that lie within `bounds` and meet the `constraints`. There is at least one.
#[derive(Debug)]
pub struct Polytope {
    pub bounds: Vec<(Rational, Rational)>,
    pub constraints: Vec<Constraint>,
    /// Where the last search ended, for minima and for maxima; the next one starts there.
    warm: [Mutex<Tableau>; 2],
}

/// Variables are the entries, a slack per constraint, and a helper per equation for the first phase.
#[derive(Clone, Debug)]
struct Tableau {
    equations: Vec<Vec<Rational>>,
    basis: Vec<usize>,
    values: Vec<Rational>,
    bounds: Vec<(Rational, Option<Rational>)>,
}

impl Polytope {
    pub fn new(bounds: Vec<(Rational, Rational)>, constraints: Vec<Constraint>) -> Option<Self> {
        let tableau = Tableau::feasible(&bounds, &constraints)?;
        Some(Self { bounds, constraints, warm: [Mutex::new(tableau.clone()), Mutex::new(tableau)] })
    }

    pub fn len(&self) -> usize {
        self.bounds.len()
    }

    /// Whether its numbers are so long that a vertex might not fit in doubles.
    pub fn is_extreme(&self) -> bool {
        self.numbers().any(|number| number.bit_length() > 100)
    }

    pub fn numbers(&self) -> impl Iterator<Item = &Rational> {
        let numbers =
            self.constraints.iter().flat_map(|constraint| constraint.factors.iter().chain([&constraint.limit]));
        numbers.chain(self.bounds.iter().flat_map(|(lower, upper)| [lower, upper]))
    }

    /// A vertex at which `keys · p` is least, or greatest.
    pub fn optimise(&self, keys: &[Rational], maximise: bool) -> Vec<Rational> {
        let costs: Vec<Rational> = keys.iter().map(|key| if maximise { -key } else { key.clone() }).collect();
        let mut tableau = self.warm[usize::from(maximise)].lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        tableau.minimise(&costs);
        tableau.values[..self.len()].to_vec()
    }

    fn indicator(&self, set: impl Fn(usize) -> bool) -> Vec<Rational> {
        (0..self.len()).map(|at| Rational::integer(set(at).into())).collect()
    }

    pub fn can_avoid(&self, banned: impl Fn(usize) -> bool) -> bool {
        let point = self.optimise(&self.indicator(&banned), false);
        (0..self.len()).all(|at| !banned(at) || point[at].is_zero())
    }

    pub fn can_reach(&self, wanted: impl Fn(usize) -> bool, banned: impl Fn(usize) -> bool) -> bool {
        self.support(banned).iter().enumerate().any(|(at, &usable)| usable && wanted(at))
    }

    /// Which entries can get weight from a distribution that gives none to the `banned` ones.
    pub fn support(&self, banned: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut usable = vec![false; self.len()];
        let mut tableau = self.warm[0].lock().unwrap_or_else(|poisoned| poisoned.into_inner()).clone();
        tableau.minimise(&self.indicator(&banned));
        for at in (0..self.len()).filter(|&at| banned(at)) {
            if !tableau.values[at].is_zero() {
                return usable;
            }
            tableau.bounds[at].1 = Some(Rational::ZERO);
        }
        loop {
            let costs: Vec<Rational> = usable.iter().map(|&seen| Rational::integer(i64::from(seen) - 1)).collect();
            tableau.minimise(&costs);
            let new: Vec<usize> = (0..self.len()).filter(|&at| !usable[at] && !tableau.values[at].is_zero()).collect();
            if new.is_empty() {
                return usable;
            }
            new.into_iter().for_each(|at| usable[at] = true);
        }
    }

    /// The face on which only the entries to `keep` have weight. It must not be empty.
    pub fn restricted(&self, keep: impl Fn(usize) -> bool) -> Self {
        let kept = || (0..self.len()).filter(|&at| keep(at));
        let narrow = |old: &Constraint| Constraint {
            factors: kept().map(|at| old.factors[at].clone()).collect(),
            limit: old.limit.clone(),
        };
        Self::new(kept().map(|at| self.bounds[at].clone()).collect(), self.constraints.iter().map(narrow).collect())
            .expect("the caller has found a distribution on this face")
    }
}

impl Tableau {
    fn feasible(bounds: &[(Rational, Rational)], constraints: &[Constraint]) -> Option<Self> {
        let total = Constraint { factors: vec![Rational::ONE; bounds.len()], limit: Rational::ONE };
        let (real, all) = (bounds.len() + constraints.len(), bounds.len() + 2 * constraints.len() + 1);
        let mut bounds: Vec<_> = bounds.iter().map(|(lower, upper)| (lower.clone(), Some(upper.clone()))).collect();
        let entries = bounds.len();
        bounds.resize(all, (Rational::ZERO, None));
        let values = bounds.iter().map(|(lower, _)| lower.clone()).collect();
        let mut tableau = Self { equations: Vec::new(), basis: (real..all).collect(), values, bounds };
        for (index, constraint) in constraints.iter().chain([&total]).enumerate() {
            let mut equation = constraint.factors.clone();
            equation.resize(all, Rational::ZERO);
            equation[entries + index] = Rational::ONE;
            let excess = constraint.excess(&tableau.values);
            if excess.sign().is_gt() {
                equation.iter_mut().for_each(|factor| *factor = -&*factor);
            }
            equation[real + index] = Rational::ONE;
            tableau.values[real + index] = excess.magnitude();
            tableau.equations.push(equation);
        }
        tableau.minimise(&(0..all).map(|at| Rational::integer((at >= real).into())).collect::<Vec<_>>());
        tableau.bounds[real..].fill((Rational::ZERO, Some(Rational::ZERO)));
        tableau.values[real..].iter().all(Rational::is_zero).then_some(tableau)
    }

    /// Bland's rule keeps this from cycling. Variables past the end of `costs` cost nothing.
    fn minimise(&mut self, costs: &[Rational]) {
        let mut reduced = costs.to_vec();
        reduced.resize(self.values.len(), Rational::ZERO);
        for (equation, &basic) in self.equations.iter().zip(&self.basis) {
            eliminate(&mut reduced, equation, basic);
        }
        let can_gain = |tableau: &Self, reduced: &[Rational], at: usize| match reduced[at].sign() {
            std::cmp::Ordering::Less => tableau.bounds[at].1.as_ref() != Some(&tableau.values[at]),
            std::cmp::Ordering::Greater => tableau.bounds[at].0 != tableau.values[at],
            std::cmp::Ordering::Equal => false,
        };
        while let Some(entering) = (0..reduced.len()).find(|&at| can_gain(self, &reduced, at)) {
            let direction = Rational::integer(if reduced[entering].sign().is_lt() { 1 } else { -1 });
            let rates = self
                .equations
                .iter()
                .zip(&self.basis)
                .map(|(equation, &basic)| (basic, -&equation[entering].times(&direction)));
            let rates: Vec<(usize, Rational)> =
                rates.chain([(entering, direction.clone())]).filter(|(_, rate)| !rate.is_zero()).collect();
            let room = |(at, rate): &(usize, Rational)| {
                let end = if rate.sign().is_lt() { &self.bounds[*at].0 } else { self.bounds[*at].1.as_ref()? };
                Some((&(end - &self.values[*at]) / rate, *at))
            };
            let (step, leaving) = rates.iter().filter_map(room).min().expect("a set of distributions is bounded");
            rates.iter().for_each(|(at, rate)| self.values[*at].add_product(rate, &step));
            if let Some(row) = self.basis.iter().position(|&basic| basic == leaving) {
                let old = std::mem::take(&mut self.equations[row]);
                let pivot: Vec<Rational> = old.iter().map(|factor| factor / &old[entering]).collect();
                let others = self.equations.iter_mut().filter(|equation| !equation.is_empty());
                others.chain([&mut reduced]).for_each(|equation| eliminate(equation, &pivot, entering));
                (self.equations[row], self.basis[row]) = (pivot, entering);
            }
        }
    }
}

/// Clears `equation[column]` with a multiple of `pivot`, which has a 1 there.
fn eliminate(equation: &mut [Rational], pivot: &[Rational], column: usize) {
    let factor = -&equation[column];
    if !factor.is_zero() {
        equation.iter_mut().zip(pivot).for_each(|(value, pivot)| value.add_product(&factor, pivot));
    }
}
