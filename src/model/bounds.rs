//! The one check of a row's bounds, shared by the compiler, the readers and the builder.

use std::ops::{Add, Sub};

use dashu_base::Gcd;
use dashu_int::{IBig, UBig};

use super::{Kind, Shapes};
use crate::number::{Rational, power_of_ten};

/// A listed state and the bounds on its probability, rate, weight or count.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub state: u32,
    /// Says where the entry came from; the caller chooses it.
    pub origin: u32,
    pub lower: Rational,
    pub upper: Rational,
    pub is_rest: bool,
}

/// Why a row is no set of distributions.
#[derive(Debug)]
pub enum Fault {
    Negative(Entry),
    AboveOne(Entry),
    Reversed(Entry),
    NotPrecise(Entry),
    NotACount(Entry),
    /// The lower bounds have this sum.
    TooMuch(Rational),
    /// The upper bounds have this sum.
    TooLittle(Rational),
    NoEntries,
    NoWeight,
    Infeasible,
    /// The common denominator is past the limit on digits.
    Oversized,
}

impl Entry {
    pub fn new(state: u32, origin: u32, lower: Rational, upper: Rational) -> Self {
        Self { state, origin, lower, upper, is_rest: false }
    }

    pub fn rest(state: u32, origin: u32) -> Self {
        Self { state, origin, lower: Rational::ZERO, upper: Rational::ONE, is_rest: true }
    }
}

/// Sorts by state and adds up the entries of one state.
pub(super) fn merge(entries: &mut Vec<Entry>) {
    if entries.is_sorted_by(|a, b| a.state < b.state) {
        return;
    }
    entries.sort_by_key(|entry| entry.state);
    entries.dedup_by(|later, first| {
        let same = later.state == first.state;
        if same {
            (first.lower, first.upper) = (&first.lower + &later.lower, &first.upper + &later.upper);
            first.is_rest |= later.is_rest;
        }
        same
    });
}

/// What the bounds are bounds of.
#[derive(Clone, Copy)]
pub(super) enum Reading<'a> {
    Probabilities,
    /// Precise weights, to be divided by their sum.
    Weights,
    /// A precise distribution, and the radius of a ball around it.
    Centre(&'a Rational),
    /// Rates. The entry at this position is the state itself, and takes what the others leave.
    Rates(usize),
}

/// The shape of merged entries, and the origin of an interval that the others pin to a point.
/// Entries that can get no weight are removed.
pub(super) fn shape(
    entries: &mut Vec<Entry>,
    reading: Reading,
    shapes: &mut Shapes<f64>,
    scratch: &mut Vec<i128>,
) -> Result<(u32, Option<u32>), Fault> {
    let radius = if let Reading::Centre(radius) = reading { radius } else { &Rational::ZERO };
    if scale_small(entries, radius, scratch).is_some() {
        let (kind, pinned) = settle(entries, reading, scratch)?;
        return Ok((shapes.push_small(kind, scratch), pinned));
    }
    let mut numbers = scale_large(entries, radius).ok_or(Fault::Oversized)?;
    let (kind, pinned) = settle(entries, reading, &mut numbers)?;
    Ok((shapes.push_large(kind, &numbers), pinned))
}

/// Writes 1, the radius, the lower bounds and the upper bounds over a common denominator, if their
/// sums then fit in an `i128`.
#[inline]
fn scale_small(entries: &[Entry], radius: &Rational, scaled: &mut Vec<i128>) -> Option<()> {
    let (mut common, mut places) = (1u64, 0);
    let mut admit = |number: &Rational| {
        let (_, den, exp) = number.small()?;
        if den != 1 && common % den as u64 != 0 {
            common = common.checked_mul(den as u64 / common.gcd(den as u64))?;
        }
        places = places.max(exp);
        Some(())
    };
    admit(radius)?;
    for entry in entries {
        admit(&entry.lower).and(admit(&entry.upper))?;
    }
    let (most, is_short) = (i128::MAX >> (entries.len() + 2).ilog2() >> 1, common == 1 && places <= 18);
    let whole = |number: &Rational| {
        let (num, den, exp) = number.small()?;
        let power = power_of_ten(places - exp)?;
        let whole = match is_short {
            true => num as i128 * (power as i64) as i128,
            false => (num as i128 * (common / den as u64) as i128).checked_mul(power)?,
        };
        (whole <= most).then_some(whole)
    };
    scaled.resize(2 + 2 * entries.len(), 0);
    (scaled[0], scaled[1]) = (whole(&Rational::ONE)?, whole(radius)?);
    let (lower, upper) = scaled[2..].split_at_mut(entries.len());
    for ((lower, upper), entry) in lower.iter_mut().zip(upper).zip(entries) {
        (*lower, *upper) = (whole(&entry.lower)?, whole(&entry.upper)?);
    }
    Some(())
}

fn scale_large(entries: &[Entry], radius: &Rational) -> Option<Vec<IBig>> {
    let bounds = entries.iter().map(|entry| &entry.lower).chain(entries.iter().map(|entry| &entry.upper));
    let numbers: Vec<_> = [&Rational::ONE, radius].into_iter().chain(bounds).map(Rational::to_big).collect();
    let mut common = UBig::ONE;
    for number in &numbers {
        common *= number.denominator() / (&common).gcd(number.denominator());
        // The stored row is this long for every entry.
        let bits = dashu_base::BitTest::bit_len(&common);
        (bits <= 1 << 20 && bits * entries.len() <= 1 << 32).then_some(())?;
    }
    Some(numbers.iter().map(|number| number.numerator() * (&common / number.denominator())).collect())
}

trait Whole: Clone + Ord + Default + Add<Output = Self> + Sub<Output = Self> + Into<IBig> {}
impl Whole for i128 {}
impl Whole for IBig {}

/// Turns the scaled numbers into those of a shape.
#[inline]
fn settle<T: Whole>(
    entries: &mut Vec<Entry>,
    reading: Reading,
    numbers: &mut Vec<T>,
) -> Result<(Kind, Option<u32>), Fault> {
    let (count, zero) = (entries.len(), T::default());
    let (head, bounds) = numbers.split_at_mut(2);
    let (lower, upper) = bounds.split_at_mut(count);
    let sum = |numbers: &[T]| numbers.iter().fold(T::default(), |sum, number| sum + number.clone());
    let (least, most) = (sum(lower), sum(upper));
    let mut pinned = None;
    match reading {
        Reading::Rates(own) => {
            head[1] = most.clone() - least;
            upper[own] = if most == zero { head[0].clone() } else { head[1].clone() };
            lower[own] = if most == zero { head[0].clone() } else { zero.clone() };
        }
        Reading::Weights if least == zero => return Err(Fault::NoWeight),
        Reading::Weights => head[0] = least,
        _ if least > head[0] || most < head[0] => {
            let over = least > head[0];
            let total = if over { least } else { most };
            forgive(entries, &Rational::from(total.clone().into()) / &Rational::from(head[0].clone().into()))?;
            if over {
                upper.clone_from_slice(lower)
            } else {
                lower.clone_from_slice(upper)
            }
            head[0] = total;
        }
        Reading::Centre(_) => {}
        Reading::Probabilities => {
            let (slack, excess) = (head[0].clone() - least, most - head[0].clone());
            head[1] = slack.clone();
            for ((lower, upper), entry) in
                lower.iter_mut().zip(upper.iter_mut()).zip(&*entries).filter(|_| slack != zero || excess != zero)
            {
                // Bounds that no distribution attains are drawn in, so that the slack does not cancel.
                let width = upper.clone() - lower.clone();
                *upper = lower.clone() + width.clone().min(slack.clone());
                if width > excess {
                    *lower = lower.clone() + (width.clone() - excess.clone());
                    head[1] = head[1].clone() - (width.clone() - excess.clone());
                }
                if width != zero && lower == upper && !entry.is_rest {
                    pinned.get_or_insert(entry.origin);
                }
            }
        }
    }
    if matches!(reading, Reading::Centre(_)) && head[1] != zero && count > 1 {
        numbers.truncate(2 + count);
        numbers.push(zero);
        return Ok((Kind::Ball, None));
    }
    let is_point = lower == upper;
    if upper.contains(&zero) {
        let keep: Vec<bool> = upper.iter().map(|upper| *upper != zero).collect();
        let mut keep_entry = keep.iter();
        entries.retain(|_| keep_entry.next() == Some(&true));
        let mut keep_number = [true, true].iter().chain(&keep).chain(&keep);
        numbers.retain(|_| keep_number.next() == Some(&true));
    }
    let count = entries.len();
    if is_point {
        numbers.truncate(2 + count);
        return Ok((Kind::Point, pinned));
    }
    (2..2 + count).for_each(|at| numbers[at + count] = numbers[at + count].clone() - numbers[at].clone());
    Ok((Kind::Box, pinned))
}

/// Accepts a sum that misses 1 as machine-written decimals do, unless the miss would swamp an interval.
#[cold]
fn forgive(entries: &[Entry], sum: Rational) -> Result<(), Fault> {
    let over = sum > Rational::ONE;
    let miss = if over { &sum - &Rational::ONE } else { &Rational::ONE - &sum };
    let swamped = &miss * &Rational::integer(1000);
    let is_small = |end: &Rational| end.sign().is_gt() && *end < swamped;
    let harms = |entry: &Entry| entry.lower != entry.upper && (is_small(&entry.lower) || is_small(&entry.upper));
    match miss <= Rational::ratio(1, 1_000_000_000) && !entries.iter().any(harms) {
        true => Ok(()),
        false if over => Err(Fault::TooMuch(sum)),
        false => Err(Fault::TooLittle(sum)),
    }
}
