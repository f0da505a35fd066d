//! Exact solutions of a chain's linear system.
//!
//! Elimination in rationals spends its time on common divisors. So the system is factored once in
//! short floats, and refined against exact residuals until the fractions can be read off the digits.
//! They are then checked exactly.

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::linear::{Chain, Rows, Solver};
use super::settings::{Budget, Setback, Stop};
use crate::number::{Big, Rational, Scalar, Wide};

/// A precision at which sums and products of big floats never round.
const UNBOUNDED: u32 = u32::MAX / 2;

/// One equation in whole numbers: `scale · x = reward + Σ weight · x(column)`.
struct Equation<'a> {
    scale: Big,
    reward: Big,
    columns: &'a [u32],
    weights: Vec<Big>,
}

impl<'a> Equation<'a> {
    fn new<S: Scalar>((columns, weights): (&'a [u32], &[S]), reward: &S) -> Self {
        let numbers: Vec<_> =
            weights.iter().chain([reward]).map(|number| number.convert::<Rational>(0).to_big()).collect();
        let scale = numbers
            .iter()
            .fold(UBig::ONE, |scale, number| number.denominator() / (&scale).gcd(number.denominator()) * scale);
        let mut weights: Vec<Big> =
            numbers.iter().map(|number| whole(number.numerator() * (&scale / number.denominator()))).collect();
        Self { reward: weights.pop().unwrap_or_else(Big::zero), scale: whole(scale.into()), columns, weights }
    }

    /// `scale · x - Σ weight · x(column)`, without rounding.
    fn apply(&self, state: usize, x: &[Big]) -> Big {
        self.columns
            .iter()
            .zip(&self.weights)
            .fold(self.scale.times(&x[state]), |sum, (&column, weight)| sum.minus(&weight.times(&x[column as usize])))
    }
}

fn whole(number: IBig) -> Big {
    Big::from_rational(&number.into(), UNBOUNDED)
}

/// Solves `x = rewards + F x`.
pub fn solve<S: Scalar>(chain: &Chain<S>, rewards: &[S], values: &mut [S], budget: &Budget) -> Result<(), Setback> {
    let count = chain.len();
    if count <= 6 {
        return Solver::new(true, 64).solve(chain, rewards, values, |_, _| 0.0, budget);
    }
    let equations: Vec<Equation> = (0..count).map(|state| Equation::new(chain.row(state), &rewards[state])).collect();
    let mut wanted = 256;
    for bits in (8..24).map(|size| 1 << size) {
        let (round, mut solver) = (|number: &S| number.convert::<Big>(bits), Solver::new(true, bits));
        let rounded = Chain { matrix: chain.matrix.map(round), exits: chain.exits.iter().map(round).collect() };
        let mut residuals: Vec<Big> = equations.iter().map(|equation| equation.reward.clone()).collect();
        let (mut sums, mut steps, mut known) =
            (vec![whole(IBig::ZERO); count], vec![Big::zero(); count], -i64::from(bits));
        loop {
            budget.spend(
                4.0 * chain.matrix.nnz() as f64 * Budget::rate::<Big>(bits) + count as f64 * known.max(0) as f64 / 64.0,
            )?;
            let right = residuals
                .iter()
                .zip(&equations)
                .map(|(residual, equation)| residual.convert::<Big>(bits).over(&equation.scale.convert(bits)));
            solver.solve(&rounded, &right.collect::<Vec<_>>(), &mut steps, |_, _| 0.0, budget)?;
            for (state, equation) in equations.iter().enumerate() {
                (sums[state], residuals[state]) =
                    (sums[state].plus(&steps[state]), residuals[state].minus(&equation.apply(state, &steps)));
            }
            // The size of a step tells how many bits were right before it. A stiff chain gains too few.
            let settled = sums
                .iter()
                .zip(&steps)
                .filter(|(_, step)| **step != Big::zero())
                .map(|(sum, step)| sum.top() - step.top())
                .fold(known + 4 * i64::from(bits), i64::min);
            if settled < std::mem::replace(&mut known, settled) + i64::from(bits / 8) {
                break;
            } else if known < wanted {
                continue;
            }
            wanted = known + known / 2;
            crate::memory::reserve(count as f64 * wanted as f64).map_err(Stop::Memory)?;
            budget.spend(count as f64 * Budget::rate::<Big>(known as u32) + (known as f64).powi(2) / 20.0)?;
            let Some((numerators, common)) = fractions(&sums, known) else { continue };
            let (scaled, unit): (Vec<Big>, _) =
                (numerators.iter().cloned().map(whole).collect(), whole(common.clone().into()));
            if equations
                .iter()
                .enumerate()
                .all(|(state, equation)| equation.apply(state, &scaled) == equation.reward.times(&unit))
            {
                values.iter_mut().zip(numerators).for_each(|(value, numerator)| {
                    *value = S::from_rational(&RBig::from_parts(numerator, common.clone()).into(), 0)
                });
                return Ok(());
            }
        }
    }
    Err(Stop::Budget.into())
}

/// The simplest fractions that the numbers could be, as numerators over one denominator; or `None`
/// if their `known` bits are too few to tell.
fn fractions(numbers: &[Big], known: i64) -> Option<(Vec<IBig>, UBig)> {
    let (mut common, sure) = (UBig::ONE, known - 16);
    let scaled = |number: &Big, common: &UBig| number.times(&whole(common.clone().into())).convert::<Big>(known as u32);
    for number in numbers.iter().filter(|number| number.is_above_zero()) {
        let near = Some(scaled(number, &common)).filter(|near| near.top() < sure - 32)?;
        if near.minus(&whole(near.round())).top() < near.top() - sure {
            continue;
        }
        let blur = Big::from_wide(Wide::from_parts(1.0, near.top() - sure), 64);
        let [lower, upper] = [near.minus(&blur), near.plus(&blur)].map(|end| RBig::clone(&end.to_rational().to_big()));
        let simplest = RBig::simplest_in(lower, upper);
        ((simplest.denominator().bit_len() + simplest.numerator().bit_len()) as i64 + 32 < sure).then_some(())?;
        common *= simplest.denominator();
    }
    Some((numbers.iter().map(|number| scaled(number, &common).round()).collect(), common))
}
