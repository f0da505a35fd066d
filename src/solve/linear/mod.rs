//! The linear system of one policy, and the choice among its solvers by estimated cost.
//!
//! This is the only module that uses faer.

mod band;
mod chain;
mod frontal;
mod incomplete;
mod krylov;
mod ordering;

use std::borrow::Cow;

use faer::linalg::solvers::{PartialPivLu, Solve};

use super::settings::{Budget, Setback};
use crate::number::{Arithmetic, Scalar};
use band::Band;
use chain::Extent;
pub use chain::{Chain, Rows};
use frontal::Frontal;
use krylov::{Attempt, Outlook, Workspace};
use ordering::Ordering;

/// The residual that an iterative solver may leave at a state, given the value there.
pub trait Allowance: Fn(usize, f64) -> f64 + Copy {}
impl<F: Fn(usize, f64) -> f64 + Copy> Allowance for F {}

/// A way of eliminating.
enum Plan<'a, S: Scalar> {
    Band(Extent),
    Dense(Cow<'a, Chain<S>>),
    Frontal(Cow<'a, Chain<S>>),
}

enum Factors<S> {
    Band(Band<S>),
    Dense(PartialPivLu<f64>),
    Frontal(Frontal<S>),
}

/// Solves with one chain after another, and carries over what it has learnt.
pub struct Solver<S> {
    factors: Option<Factors<S>>,
    ordering: Option<Ordering>,
    outlook: Option<Outlook>,
    space: Workspace,
    /// The extent of the last chain, if that was solved by iterating.
    iterated: Option<Extent>,
    /// The eliminations so far.
    eliminations: u32,
    /// What was left of the budget at the first solve.
    first_budget: Option<f64>,
    /// Whether elimination must be free of subtractions.
    is_careful: bool,
    /// Whether to keep the factors for more right sides. Without that, half of them are never stored.
    pub keeps_factors: bool,
    /// Whether the present chain has been eliminated already.
    is_repeat: bool,
    bits: u32,
}

/// Costs in visits to an entry: of a multiplication inside a matrix product, and of a state in
/// ordering and in sparse elimination.
const FLOP: f64 = 0.12;
const SPARSE_OVERHEAD: f64 = 500.0;

impl<S: Scalar> Solver<S> {
    pub fn new(is_careful: bool, bits: u32) -> Self {
        Self {
            factors: None,
            ordering: None,
            outlook: None,
            space: Workspace::default(),
            iterated: None,
            eliminations: 0,
            first_budget: None,
            is_careful,
            keeps_factors: is_careful,
            is_repeat: false,
            bits,
        }
    }

    /// Whether the last solve was by elimination.
    pub fn is_direct(&self) -> bool {
        self.iterated.is_none()
    }

    /// The work of the last sparse elimination, if the last solve was one.
    pub fn elimination_work(&self) -> Option<f64> {
        self.ordering.as_ref().filter(|_| self.is_direct()).map(|ordering| ordering.work)
    }

    /// Must be called before a solve with another chain.
    pub fn forget_chain(&mut self) {
        (self.factors, self.is_repeat) = (None, false);
    }

    /// Solves for the right side `b`, starting from `x` where that helps.
    pub fn solve(
        &mut self,
        chain: &impl Rows<S>,
        b: &[S],
        x: &mut [S],
        allowance: impl Allowance,
        budget: &Budget,
    ) -> Result<(), Setback> {
        if self.factors.is_none() {
            let iterate =
                |attempt: Attempt| in_doubles(b, x, |b, x| krylov::solve(chain, b, x, allowance, attempt, budget));
            let Some(plan) = self.iterate_or_plan(chain, iterate, budget)? else { return Ok(()) };
            // A band is as quick to eliminate again as to read back.
            self.keeps_factors |= self.is_repeat && matches!(plan, Plan::Frontal(_));
            self.is_repeat = true;
            match plan {
                Plan::Band(extent) if !self.keeps_factors => return Band::solve_once(chain, extent, b, x),
                Plan::Frontal(chain) if !self.keeps_factors => {
                    return Frontal::solve_once(&chain, self.ordering()?, b, x, budget);
                }
                plan => self.factor(chain, plan, budget)?,
            }
        }
        match self.factors.as_ref().ok_or(Setback::Stiff)? {
            Factors::Band(band) => band.solve(b, x),
            Factors::Frontal(frontal) => frontal.solve(self.ordering()?, b, x),
            Factors::Dense(factors) => {
                x.clone_from_slice(b);
                let x = S::doubles_mut(x).ok_or(Setback::Stiff)?;
                factors.solve_in_place(faer::ColMut::from_slice_mut(x).as_mat_mut());
            }
        }
        Ok(())
    }

    /// Solves `x = b + Fᵀ x` for a `b` that is not negative, leaving residuals of at most `allowed`.
    pub fn solve_transposed(
        chain: &Chain<S>,
        b: &[S],
        x: &mut [S],
        allowed: f64,
        budget: &Budget,
    ) -> Result<(), Setback> {
        let mut solver = Self::new(true, 53);
        let iterate = |attempt: Attempt| {
            in_doubles(b, x, |b, x| krylov::solve(&chain.transposed(), b, x, |_, _| allowed, attempt, budget))
        };
        let Some(plan) = solver.iterate_or_plan(chain, iterate, budget)? else { return Ok(()) };
        solver.factor(chain, plan, budget)?;
        solver.substitute_transposed(b, x)
    }

    /// Whether it has factors that were found without subtractions.
    pub fn has_factors(&self) -> bool {
        matches!(self.factors, Some(Factors::Band(_) | Factors::Frontal(_)))
    }

    /// Solves `x = b + Fᵀ x` with those factors.
    pub fn substitute_transposed(&self, b: &[S], x: &mut [S]) -> Result<(), Setback> {
        match &self.factors {
            Some(Factors::Band(band)) => band.solve_transposed(b, x),
            Some(Factors::Frontal(frontal)) => frontal.solve_transposed(self.ordering()?, b, x),
            _ => return Err(Setback::Stiff),
        }
        Ok(())
    }

    fn ordering(&self) -> Result<&Ordering, Setback> {
        self.ordering.as_ref().ok_or(Setback::Stiff)
    }

    fn factor(&mut self, rows: &impl Rows<S>, plan: Plan<S>, budget: &Budget) -> Result<(), Setback> {
        self.factors = Some(match plan {
            Plan::Band(extent) => Factors::Band(Band::factor(rows, extent)?),
            Plan::Dense(chain) => Factors::Dense(dense_factors(&chain)),
            Plan::Frontal(chain) => Factors::Frontal(Frontal::factor(&chain, self.ordering()?, budget)?),
        });
        Ok(())
    }

    /// Either solves with `iterate`, or says how to eliminate.
    fn iterate_or_plan<'a>(
        &mut self,
        rows: &'a impl Rows<S>,
        mut iterate: impl FnMut(Attempt) -> Result<bool, Setback>,
        budget: &Budget,
    ) -> Result<Option<Plan<'a, S>>, Setback> {
        // Chains that follow each other are alike, so one that iterates need not be measured.
        let was_iterated = self.iterated.is_some();
        let extent = self.iterated.take().unwrap_or_else(|| Extent::of(rows));
        let (count, entries, rate) = (rows.len() as f64, extent.entries as f64, Budget::rate::<S>(self.bits));
        let banded = count * (extent.below as f64 + 1.0) * (extent.above as f64 + 1.0) / 2.0;
        if banded <= 30.0 * count + 4.0 * entries || rows.len() <= 40 {
            budget.spend(banded * rate)?;
            return Ok(Some(Plan::Band(extent)));
        }
        // Before any ordering, the band's width stands for the size of a separator.
        let (dense, separator) = (count.powi(3) / 3.0 * FLOP, extent.below.min(extent.above) as f64);
        let guessed = dense.min(count * SPARSE_OVERHEAD + 10.0 * separator.powi(3) * FLOP);
        let cost = self.ordering.as_ref().map_or(guessed, |ordering| ordering.work);
        let outlook = *self.outlook.get_or_insert_with(|| Outlook::of(rows, extent.entries));
        // The guess can be far too high, so long solves get only so much in all before the true cost is found.
        let spent =
            if self.ordering.is_some() { 0.0 } else { *self.first_budget.get_or_insert(budget.left()) - budget.left() };
        let first_try = cost.min((1000.0 * outlook.step - spent).max(60.0 * outlook.step));
        // A later chain starts from values that are near, so iterating is tried again after 1, 2, 4 … eliminations.
        let (is_first, is_due) = (self.eliminations == 0, was_iterated || self.eliminations.is_power_of_two());
        let may_iterate = if is_first { outlook.work < cost } else { is_due && !self.is_careful && !self.is_repeat };
        if may_iterate && iterate(Attempt { outlook, work: first_try, space: &mut self.space })? {
            self.iterated = Some(extent);
            return Ok(None);
        }
        self.space = Workspace::default();
        let chain = rows.stored();
        if entries > 0.1 * count * count && !self.is_careful && S::ARITHMETIC == Arithmetic::Double {
            budget.spend(dense)?;
            self.eliminations += 1;
            return Ok(Some(Plan::Dense(chain)));
        }
        let ordering = match self.ordering.take() {
            Some(ordering) if ordering.fits(&chain) => ordering,
            _ => Ordering::new(&chain, budget)?,
        };
        let ordering = self.ordering.insert(ordering);
        let work = if S::ARITHMETIC == Arithmetic::Double { ordering.work } else { ordering.products * rate };
        let room = crate::memory::reserve(
            ordering.numbers * (size_of::<S>() as f64 + if self.bits > 128 { self.bits as f64 / 8.0 } else { 0.0 }),
        );
        if (room.is_err() || is_first && work > 2.0 * first_try)
            && iterate(Attempt { outlook, work: work.min(budget.left() / 2.0), space: &mut self.space })?
        {
            self.iterated = Some(extent);
            return Ok(None);
        }
        room.map_err(super::Stop::Memory)?;
        budget.spend(work)?;
        self.eliminations += 1;
        Ok(Some(Plan::Frontal(chain)))
    }
}

/// Runs an iterative solver, which only doubles have.
#[inline(always)]
fn in_doubles<S: Scalar>(
    b: &[S],
    x: &mut [S],
    solve: impl FnOnce(&[f64], &mut [f64]) -> Result<bool, Setback>,
) -> Result<bool, Setback> {
    if const { matches!(S::ARITHMETIC, Arithmetic::Double) } {
        S::doubles(b).zip(S::doubles_mut(x)).map_or(Ok(false), |(b, x)| solve(b, x))
    } else {
        Ok(false)
    }
}

fn dense_factors<S: Scalar>(chain: &Chain<S>) -> PartialPivLu<f64> {
    let mut matrix = faer::Mat::identity(chain.len(), chain.len());
    for (weight, (row, column)) in &chain.matrix {
        matrix[(row as usize, column as usize)] = -weight.approx();
    }
    matrix.partial_piv_lu()
}

/// Turns the rest of a pivot's row into the chances of its next jump, and gives the reciprocal of
/// the pivot. The pivot is their sum, so nothing is subtracted (Grassmann, Taksar and Heyman).
#[inline(always)]
fn normalise<S: Scalar>(rest: &mut [S]) -> Result<S, Setback> {
    let pivot = super::kernel::sum_pairs(rest, rest, |weight, _| weight.clone());
    if !pivot.is_above_zero() || !pivot.in_range() {
        return Err(if S::ARITHMETIC == Arithmetic::Double { Setback::Range } else { Setback::Stiff });
    }
    let reciprocal = pivot.reciprocal();
    rest.iter_mut().for_each(|weight| *weight = weight.times(&reciprocal));
    Ok(reciprocal)
}

/// Adds `factor` times `source` to `target`.
#[inline(always)]
fn add_multiple<S: Scalar>(target: &mut [S], factor: &S, source: &[S]) {
    if factor.is_above_zero() {
        target.iter_mut().zip(source).for_each(|(target, source)| target.add_product(factor, source));
    }
}
