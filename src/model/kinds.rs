//! Lowers each kind of row that the language has to shapes.

use std::sync::Arc;

use super::bounds::{Reading, merge, shape};
use super::vertices::vertices;
use super::{Constraint, Entry, Fault, Polytope, Shapes};
use crate::number::{Rational, clopper_pearson};

/// The largest count of observations in a row.
const MAX_COUNT: i64 = 1_000_000_000_000_000;

/// A kind of row, with its parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum RowKind {
    Bounds,
    Constrained(Vec<Constraint>),
    Contaminated(Rational),
    TotalVariation(Rational),
    Normalized,
    Dirichlet(Rational),
    Confidence(Rational),
    Rates,
}

/// The rows that one written row became: each is a shape and a run of `successors`.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    pub rows: Vec<(u32, usize)>,
    pub successors: Vec<u32>,
    /// The origin of an interval that the rest of the row pins to a point.
    pub pinned: Option<u32>,
    scratch: Vec<i128>,
}

impl Lowered {
    /// Checks the row of `state`, and adds its shapes to `shapes`.
    pub fn lower(
        &mut self,
        state: u32,
        kind: &RowKind,
        entries: &mut Vec<Entry>,
        shapes: &mut Shapes<f64>,
    ) -> Result<(), Fault> {
        self.rows.clear();
        self.successors.clear();
        self.pinned = None;
        if let Some((fault, entry)) = entries.iter().find_map(|entry| Some((kind.fault(entry)?, entry))) {
            return Err(fault(entry.clone()));
        }
        if entries.is_empty() && *kind != RowKind::Rates {
            return Err(Fault::NoEntries);
        }
        if *kind == RowKind::Rates {
            entries.retain(|entry| entry.state != state);
            entries.push(Entry::new(state, 0, Rational::ZERO, Rational::ZERO));
        }
        merge(entries);
        let total = || entries.iter().fold(Rational::ZERO, |sum, entry| &sum + &entry.lower);
        let reading = match kind {
            RowKind::Bounds => Reading::Probabilities,
            RowKind::Normalized => Reading::Weights,
            RowKind::TotalVariation(radius) => Reading::Centre(radius),
            RowKind::Rates => Reading::Rates(entries.partition_point(|entry| entry.state < state)),
            RowKind::Constrained(constraints) => return self.constrain(entries, constraints, shapes),
            RowKind::Contaminated(share) => {
                let total = total();
                if total != Rational::ONE {
                    shape(&mut entries.clone(), Reading::Probabilities, &mut Shapes::default(), &mut self.scratch)?;
                }
                let kept = &(&Rational::ONE - share) / &total;
                widen(entries, |weight| (weight * &kept, &(weight * &kept) + share))
            }
            RowKind::Dirichlet(prior) => {
                let total = &total() + prior;
                if total.is_zero() {
                    return Err(Fault::NoWeight);
                }
                widen(entries, |count| (count / &total, &(count + prior) / &total))
            }
            RowKind::Confidence(level) => {
                let total = total()
                    .to_i64()
                    .filter(|&total| total <= MAX_COUNT)
                    .ok_or_else(|| Fault::NotACount(entries[0].clone()))?;
                let tail = (&Rational::ONE - level).to_f64() / (2 * entries.len()) as f64;
                widen(entries, |count| clopper_pearson(count.to_i64().unwrap_or(0) as u64, total as u64, tail))
            }
        };
        self.pinned = self.push(entries, reading, shapes)?;
        Ok(())
    }

    fn push(
        &mut self,
        entries: &mut Vec<Entry>,
        reading: Reading,
        shapes: &mut Shapes<f64>,
    ) -> Result<Option<u32>, Fault> {
        let (id, pinned) = shape(entries, reading, shapes, &mut self.scratch)?;
        self.rows.push((id, entries.len()));
        self.successors.extend(entries.iter().map(|entry| entry.state));
        Ok(pinned)
    }

    /// A polytope with few vertices becomes a choice between them, which the fast kernels can solve.
    fn constrain(
        &mut self,
        entries: &[Entry],
        constraints: &[Constraint],
        shapes: &mut Shapes<f64>,
    ) -> Result<(), Fault> {
        shape(&mut entries.to_vec(), Reading::Probabilities, &mut Shapes::default(), &mut self.scratch)?;
        let mut bounds: Vec<_> = entries.iter().map(|entry| (entry.lower.clone(), entry.upper.clone())).collect();
        let (least, most) =
            bounds.iter().fold(Default::default(), |(a, b): (Rational, Rational), (low, high)| (&a + low, &b + high));
        if least > Rational::ONE || most < Rational::ONE {
            let repaired =
                |(low, high): &(Rational, Rational)| if least > Rational::ONE { low / &least } else { high / &most };
            bounds = bounds.iter().map(|pair| (repaired(pair), repaired(pair))).collect();
        }
        if let Some(vertices) = vertices(&bounds, constraints) {
            for vertex in vertices {
                let point =
                    |(entry, weight): (&Entry, Rational)| Entry::new(entry.state, entry.origin, weight.clone(), weight);
                self.push(&mut entries.iter().zip(vertex).map(point).collect(), Reading::Probabilities, shapes)?;
            }
            return if self.rows.is_empty() { Err(Fault::Infeasible) } else { Ok(()) };
        }
        let polytope = Polytope::new(bounds, constraints.to_vec()).ok_or(Fault::Infeasible)?;
        let usable = polytope.support(|_| false);
        self.successors
            .extend(entries.iter().zip(&usable).filter(|(_, usable)| **usable).map(|(entry, _)| entry.state));
        self.rows
            .push((shapes.push_polytope(Arc::new(polytope.restricted(|at| usable[at])), 53), self.successors.len()));
        Ok(())
    }
}

/// Replaces each precise number by the bounds that follow from it.
fn widen(entries: &mut [Entry], bounds: impl Fn(&Rational) -> (Rational, Rational)) -> Reading<'static> {
    for entry in entries {
        (entry.lower, entry.upper) = bounds(&entry.lower);
        entry.is_rest = true;
    }
    Reading::Probabilities
}

impl RowKind {
    /// The kind called `name`, or what is wrong with its parameter.
    pub fn with_parameter(name: &str, parameter: Rational) -> Result<Self, String> {
        let (sign, to_one, shown) = (parameter.sign(), parameter.cmp(&Rational::ONE), parameter.to_readable());
        let range = match name {
            "idm" if sign.is_ge() => return Ok(Self::Dirichlet(parameter)),
            "idm" => "is not negative",
            "confidence" if sign.is_gt() && (&Rational::ONE - &parameter).to_f64() >= 1e-100 => {
                return Ok(Self::Confidence(parameter));
            }
            "confidence" => "lies strictly between 0 and 1",
            _ if sign.is_lt() || to_one.is_gt() => "lies between 0 and 1",
            "contaminated" => return Ok(Self::Contaminated(parameter)),
            _ => return Ok(Self::TotalVariation(parameter)),
        };
        Err(format!("the parameter of `{name}` {range}, and this is {shown}"))
    }

    #[inline(always)]
    fn fault(&self, entry: &Entry) -> Option<fn(Entry) -> Fault> {
        let (is_probability, is_precise) = match self {
            Self::Bounds | Self::Constrained(_) => (true, false),
            Self::Contaminated(_) | Self::TotalVariation(_) => (true, true),
            Self::Normalized | Self::Dirichlet(_) | Self::Confidence(_) => (false, true),
            Self::Rates => (false, false),
        };
        let is_count = || entry.lower.to_i64().is_some_and(|count| count <= MAX_COUNT);
        Some(match entry.lower.cmp(&entry.upper) {
            std::cmp::Ordering::Greater => Fault::Reversed,
            _ if entry.lower.sign().is_lt() => Fault::Negative,
            _ if is_probability && entry.upper.cmp(&Rational::ONE).is_gt() => Fault::AboveOne,
            std::cmp::Ordering::Less if is_precise => Fault::NotPrecise,
            _ if matches!(self, Self::Confidence(_)) && !is_count() => Fault::NotACount,
            _ => return None,
        })
    }
}
