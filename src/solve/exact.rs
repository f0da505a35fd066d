//! Exact solutions of a chain's linear system.
//!
//! Elimination in rationals spends its time on common divisors. So the system is solved in big
//! floats, the fractions are read off the digits, and they are checked exactly.

use dashu_base::BitTest;
use dashu_int::IBig;
use dashu_ratio::RBig;
use sprs::CsMatI;

use super::linear::{Chain, Solver};
use super::settings::{Budget, Setback};
use crate::number::{Big, Rational, Scalar};

pub struct Reconstructor<S> {
    /// The precision that was enough last time.
    bits: u32,
    direct: Solver<S>,
}

impl<S: Scalar> Default for Reconstructor<S> {
    fn default() -> Self {
        Self { bits: 256, direct: Solver::new(true, 64) }
    }
}

impl<S: Scalar> Reconstructor<S> {
    pub fn solve(&mut self, chain: Chain<S>, rewards: &[S], values: &mut [S], budget: &Budget) -> Result<(), Setback> {
        if chain.len() <= 6 {
            self.direct.set_chain(chain);
            return self.direct.solve(rewards, values, &|_, _| 0.0, budget);
        }
        loop {
            let (count, bits) = (chain.len(), self.bits);
            crate::memory::reserve((chain.matrix.nnz() + 8 * count) as f64 * bits as f64 / 4.0)
                .map_err(super::Stop::Memory)?;
            let round = |numbers: &[S]| numbers.iter().map(|number| number.convert(bits)).collect::<Vec<Big>>();
            let (starts, columns) =
                (chain.matrix.indptr().into_raw_storage().to_vec(), chain.matrix.indices().to_vec());
            let (mut solver, mut near) = (Solver::new(true, bits), vec![Big::zero(); count]);
            solver.set_chain(Chain {
                matrix: CsMatI::new((count, count), starts, columns, round(chain.matrix.data())),
                exits: round(&chain.exits),
            });
            solver.solve(&round(rewards), &mut near, &|_, _| 0.0, budget)?;
            if let Some((numerators, denominator)) = fractions(&near, bits) {
                budget.spend(chain.matrix.nnz() as f64 * Budget::rate::<S>(bits))?;
                let [numerators, common] = [&numerators[..], &[denominator]]
                    .map(|wholes| wholes.iter().map(|whole| S::from_rational(whole, bits)).collect::<Vec<S>>());
                let holds = |state: usize| {
                    let (columns, weights) = chain.row(state);
                    let moves =
                        columns.iter().zip(weights).map(|(&column, weight)| weight.times(&numerators[column as usize]));
                    moves.fold(rewards[state].times(&common[0]), |sum, part| sum.plus(&part)) == numerators[state]
                };
                if (0..count).all(holds) {
                    values
                        .iter_mut()
                        .zip(&numerators)
                        .for_each(|(value, numerator)| *value = numerator.over(&common[0]));
                    return Ok(());
                }
            }
            self.bits = bits.checked_mul(2).ok_or(super::Stop::Budget)?;
        }
    }
}

/// The simplest fractions that the numbers could be, as numerators over one denominator; or `None`
/// if they have too few digits to tell.
fn fractions(numbers: &[Big], bits: u32) -> Option<(Vec<Rational>, Rational)> {
    let (mut common, sure) = (IBig::ONE, bits as i64 - 64);
    let scaled = |number: &Big, common: &IBig| number.times(&Big::from_rational(&common.clone().into(), bits));
    for number in numbers {
        let near = Some(scaled(number, &common)).filter(|near| near.top() < sure - 32)?;
        if near.minus(&Big::from_rational(&near.round().into(), bits)).top() < near.top() - sure {
            continue;
        }
        let (centre, blur) =
            (near.to_rational().to_big(), RBig::from_parts(IBig::ONE, dashu_int::UBig::ONE << sure as usize));
        let simplest = RBig::simplest_in(&*centre * (RBig::ONE - &blur), &*centre * (RBig::ONE + &blur));
        ((simplest.denominator().bit_len() + simplest.numerator().bit_len()) as i64 + 32 < sure).then_some(())?;
        common *= simplest.denominator();
    }
    Some((numbers.iter().map(|number| scaled(number, &common).round().into()).collect(), common.into()))
}
