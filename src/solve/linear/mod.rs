//! The linear system of one policy, and the choice among its solvers by estimated cost.
//!
//! This is the only module that uses faer.

mod band;
mod frontal;
mod krylov;
mod ordering;

use faer::linalg::solvers::{PartialPivLu, Solve};
use sprs::CsMatI;

use super::settings::{Budget, Setback};
use crate::number::{Arithmetic, Scalar};
use band::Band;
use frontal::Frontal;
use krylov::Outlook;
use ordering::Ordering;

/// The system `x = b + F x` of a chain without loops. Each row of `F` and its exit sum to 1.
pub struct Chain<S> {
    pub matrix: CsMatI<S, u32>,
    pub exits: Vec<S>,
}

impl<S> Chain<S> {
    pub fn len(&self) -> usize {
        self.exits.len()
    }

    #[inline(always)]
    pub fn row(&self, state: usize) -> (&[u32], &[S]) {
        let starts = self.matrix.indptr().into_raw_storage();
        let entries = starts[state] as usize..starts[state + 1] as usize;
        (&self.matrix.indices()[entries.clone()], &self.matrix.data()[entries])
    }

    /// How far the entries reach below and above the diagonal.
    fn bandwidths(&self) -> (usize, usize) {
        (0..self.len()).fold((0, 0), |(below, above), state| {
            let reach = |column: Option<&u32>| column.map_or(state, |&column| column as usize);
            let (columns, _) = self.row(state);
            (
                below.max(state.saturating_sub(reach(columns.first()))),
                above.max(reach(columns.last()).saturating_sub(state)),
            )
        })
    }
}

/// The residual that an iterative solver may leave at a state, given the value there.
pub type Allowance<'a> = &'a dyn Fn(usize, f64) -> f64;

enum Factors<S> {
    Band(Band<S>),
    Dense(PartialPivLu<f64>),
    Frontal(Frontal<S>),
}

/// Solves with one chain after another, and carries over what it has learnt.
pub struct Solver<S> {
    chain: Option<Chain<S>>,
    factors: Option<Factors<S>>,
    ordering: Option<Ordering>,
    outlook: Option<Outlook>,
    /// Whether an iterative solve has taken longer than elimination would.
    eliminates: bool,
    /// Whether elimination must be free of subtractions.
    is_careful: bool,
    bits: u32,
}

/// Costs in visits to an entry: of a multiplication inside a matrix product, and of a state in
/// ordering and in sparse elimination.
const FLOP: f64 = 0.12;
const SPARSE_OVERHEAD: f64 = 500.0;

impl<S: Scalar> Solver<S> {
    pub fn new(is_careful: bool, bits: u32) -> Self {
        Self {
            chain: None,
            factors: None,
            ordering: None,
            outlook: None,
            eliminates: S::ARITHMETIC != Arithmetic::Double,
            is_careful,
            bits,
        }
    }

    pub fn has_chain(&self) -> bool {
        self.chain.is_some() || self.factors.is_some()
    }

    /// Whether the last solve was by elimination.
    pub fn is_direct(&self) -> bool {
        self.factors.is_some()
    }

    /// The work of the last sparse elimination, if the last solve was one.
    pub fn elimination_work(&self) -> Option<f64> {
        self.ordering.as_ref().filter(|_| self.is_direct()).map(|ordering| ordering.work)
    }

    pub fn forget_chain(&mut self) {
        (self.chain, self.factors) = (None, None);
    }

    pub fn set_chain(&mut self, chain: Chain<S>) {
        (self.chain, self.factors) = (Some(chain), None);
    }

    /// Solves `x = b + Fᵀ x` for a `b` that is not negative, in a careful solver.
    pub fn solve_transposed(&mut self, b: &[S], x: &mut [S], allowed: f64, budget: &Budget) -> Result<(), Setback> {
        let chain = self.chain.take().ok_or(Setback::Stiff)?;
        match self.iterate_or_factor(
            &chain,
            &mut |outlook, work| {
                in_doubles(&chain, b, x, |chain, b, x| {
                    krylov::solve(&chain.transposed(), b, x, &|_, _| allowed, outlook, work, budget)
                })
            },
            budget,
        )? {
            Some(Factors::Band(band)) => band.solve_transposed(b, x),
            Some(Factors::Frontal(frontal)) => {
                frontal.solve_transposed(self.ordering.as_ref().ok_or(Setback::Stiff)?, b, x)
            }
            Some(Factors::Dense(_)) => return Err(Setback::Stiff),
            None => {}
        }
        Ok(())
    }

    /// Solves for the right side `b`, starting from `x` where that helps.
    pub fn solve(&mut self, b: &[S], x: &mut [S], allowance: Allowance, budget: &Budget) -> Result<(), Setback> {
        if self.factors.is_none() {
            let chain = self.chain.take().ok_or(Setback::Stiff)?;
            let outcome = self.iterate_or_factor(
                &chain,
                &mut |outlook, work| {
                    in_doubles(&chain, b, x, |chain, b, x| krylov::solve(chain, b, x, allowance, outlook, work, budget))
                },
                budget,
            );
            self.factors = outcome?;
            self.chain = self.factors.is_none().then_some(chain);
        }
        match &self.factors {
            None => return Ok(()),
            Some(Factors::Band(band)) => band.solve(b, x),
            Some(Factors::Frontal(frontal)) => frontal.solve(self.ordering.as_ref().ok_or(Setback::Stiff)?, b, x),
            Some(Factors::Dense(factors)) => {
                x.clone_from_slice(b);
                let x = S::doubles_mut(x).ok_or(Setback::Stiff)?;
                factors.solve_in_place(faer::ColMut::from_slice_mut(x).as_mat_mut());
            }
        }
        Ok(())
    }

    /// Either solves with `iterate`, which is told how much work it may take, or gives the factors.
    fn iterate_or_factor(
        &mut self,
        chain: &Chain<S>,
        iterate: &mut dyn FnMut(Outlook, f64) -> Result<bool, Setback>,
        budget: &Budget,
    ) -> Result<Option<Factors<S>>, Setback> {
        let (count, entries, rate) = (chain.len() as f64, chain.matrix.nnz() as f64, Budget::rate::<S>(self.bits));
        let (below, above) = chain.bandwidths();
        let banded = count * (below as f64 + 1.0) * (above as f64 + 1.0) / 2.0;
        if banded <= 30.0 * count + 4.0 * entries || chain.len() <= 40 {
            budget.spend(banded * rate)?;
            return Ok(Some(Factors::Band(Band::factor(chain, below, above)?)));
        }
        // Before any ordering, the band's width stands for the size of a separator.
        let dense = count.powi(3) / 3.0 * FLOP;
        let guessed = dense.min(count * SPARSE_OVERHEAD + 10.0 * (below.min(above) as f64).powi(3) * FLOP);
        let cost = self.ordering.as_ref().map_or(guessed, |ordering| ordering.work);
        let outlook = *self.outlook.get_or_insert_with(|| Outlook::of(chain));
        let first_try = cost.min(2000.0 * (entries + 10.0 * count));
        if !self.eliminates && outlook.work < cost && iterate(outlook, first_try)? {
            return Ok(None);
        }
        if entries > 0.1 * count * count && !self.is_careful && S::ARITHMETIC == Arithmetic::Double {
            budget.spend(dense)?;
            self.eliminates = true;
            return Ok(Some(Factors::Dense(dense_factors(chain))));
        }
        let ordering = match self.ordering.take() {
            Some(ordering) if ordering.fits(chain) => ordering,
            _ => Ordering::new(chain, budget)?,
        };
        let ordering = self.ordering.insert(ordering);
        let work = if S::ARITHMETIC == Arithmetic::Double { ordering.work } else { ordering.products * rate };
        let room = crate::memory::reserve(
            ordering.numbers * (size_of::<S>() as f64 + if self.bits > 128 { self.bits as f64 / 8.0 } else { 0.0 }),
        );
        if (room.is_err() || !self.eliminates && work > 2.0 * first_try)
            && iterate(outlook, work.min(budget.left() / 2.0))?
        {
            return Ok(None);
        }
        room.map_err(super::Stop::Memory)?;
        budget.spend(work)?;
        self.eliminates = true;
        Ok(Some(Factors::Frontal(Frontal::factor(chain, ordering, budget)?)))
    }
}

/// Runs an iterative solver, which only doubles have.
fn in_doubles<S: Scalar>(
    chain: &Chain<S>,
    b: &[S],
    x: &mut [S],
    solve: impl FnOnce(&Chain<f64>, &[f64], &mut [f64]) -> Result<bool, Setback>,
) -> Result<bool, Setback> {
    match ((chain as &dyn std::any::Any).downcast_ref(), S::doubles(b), S::doubles_mut(x)) {
        (Some(chain), Some(b), Some(x)) => solve(chain, b, x),
        _ => Ok(false),
    }
}

impl Chain<f64> {
    /// The transposed matrix, with whatever exits make its rows sum to 1.
    fn transposed(&self) -> Self {
        let matrix = self.matrix.transpose_view().to_other_storage();
        Self { exits: matrix.outer_iterator().map(|row| 1.0 - row.data().iter().sum::<f64>()).collect(), matrix }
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
