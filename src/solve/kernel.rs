//! The best distribution of one row for given keys: the inner loop of every method.

use crate::model::{Aim, Fit, Kind, Shape};
use crate::number::{Arithmetic, Rational, Scalar};

/// Rows up to this length compare all pairs of keys, which needs no branches.
const SHORT: usize = 8;

/// Runs `work` compiled for the widest vector instructions that this processor has.
#[inline(always)]
pub fn vectorised<S: Scalar, T>(work: impl FnOnce() -> T) -> T {
    if const { matches!(S::ARITHMETIC, Arithmetic::Double) } { pulp::Arch::new().dispatch(work) } else { work() }
}

/// The weights at which `Σ weight · key` is least or greatest; they are in `buffer` unless the row has only one set.
#[inline(always)]
pub fn optimise<'a, S: Scalar>(shape: &Shape<'a, S>, keys: &[S], aim: Aim, buffer: &'a mut [S], bits: u32) -> &'a [S] {
    let weights = &mut buffer[..keys.len()];
    match shape.kind {
        Kind::Point => return shape.lower,
        Kind::Box => {
            fill(keys, shape.width, shape.slack, aim, weights);
            for (weight, lower) in weights.iter_mut().zip(&shape.lower[..keys.len()]) {
                *weight = weight.plus(lower);
            }
        }
        Kind::Ball => shift(shape, keys, aim, weights),
        Kind::Polytope => search(shape, keys, aim, weights, bits),
    }
    weights
}

/// Hands out `amount` to the entries in the order that `aim` likes, each up to its `room`.
#[inline(always)]
fn fill<S: Scalar>(keys: &[S], room: &[S], amount: &S, aim: Aim, shares: &mut [S]) {
    match (keys.len(), aim) {
        (..=SHORT, Aim::Min) => fill_by_pairs(keys, room, amount, Aim::Min, shares),
        (..=SHORT, Aim::Max) => fill_by_pairs(keys, room, amount, Aim::Max, shares),
        _ => fill_by_selection(keys, room, amount, aim, shares),
    }
}

#[inline(always)]
fn fill_by_pairs<S: Scalar>(keys: &[S], room: &[S], amount: &S, aim: Aim, shares: &mut [S]) {
    let (room, shares) = (&room[..keys.len()], &mut shares[..keys.len()]);
    for share in shares.iter_mut() {
        share.clone_from(amount);
    }
    for other in 0..keys.len() {
        for at in 0..keys.len() {
            let is_ahead = aim.prefers(&keys[other], &keys[at]) | (other < at) & (keys[other] == keys[at]);
            shares[at] = shares[at].minus(&room[other].kept_if(is_ahead));
        }
    }
    for at in 0..keys.len() {
        shares[at] = shares[at].clone().smaller(room[at].clone()).larger(S::zero());
    }
}

/// Finds the key at which the amount runs out by sampling, with one vector pass per sample.
fn fill_by_selection<S: Scalar>(keys: &[S], room: &[S], amount: &S, aim: Aim, shares: &mut [S]) {
    // The last key known to get all its room, and the first known to get none.
    let (mut full, mut empty): (Option<&S>, Option<&S>) = (None, None);
    let (mut start, mut ahead) = (keys.len() / 2, S::zero());
    let pivot = loop {
        let is_between = |key: &&S| {
            full.is_none_or(|full| aim.prefers(full, key)) && empty.is_none_or(|empty| aim.prefers(*key, empty))
        };
        let Some(key) =
            keys[start..].iter().chain(&keys[..start]).find(|key| is_between(key) && key.partial_cmp(key).is_some())
        else {
            break None;
        };
        let (before, through) = match aim {
            Aim::Min => vectorised::<S, _>(
                #[inline(always)]
                || room_ahead(keys, room, key, Aim::Min),
            ),
            Aim::Max => vectorised::<S, _>(
                #[inline(always)]
                || room_ahead(keys, room, key, Aim::Max),
            ),
        };
        if before > *amount {
            empty = Some(key);
        } else if through < *amount {
            full = Some(key);
        } else {
            ahead = before;
            break Some(key);
        }
        start = (start.wrapping_mul(0x9e37_79b9).wrapping_add(0x7f4a_7c15) >> 7) % keys.len();
    };
    let Some(pivot) = pivot else { return shares.clone_from_slice(room) };
    let mut left = amount.minus(&ahead);
    for ((share, key), room) in shares.iter_mut().zip(keys).zip(room) {
        *share = room.kept_if(aim.prefers(key, pivot));
        if key == pivot {
            *share = left.clone().smaller(room.clone());
            left = left.minus(share);
        }
    }
}

/// The room of the entries that `aim` prefers to `pivot`, and of those that it does not like less.
#[inline(always)]
fn room_ahead<S: Scalar>(keys: &[S], room: &[S], pivot: &S, aim: Aim) -> (S, S) {
    let before = sum_pairs(keys, room, |key, room| room.kept_if(aim.prefers(key, pivot)));
    (before, sum_pairs(keys, room, |key, room| room.kept_if(!aim.prefers(pivot, key))))
}

/// Sums `term` over two slices, in lanes so that the compiler can use vectors.
#[inline(always)]
pub fn sum_pairs<A, S: Scalar>(a: &[A], b: &[S], term: impl Fn(&A, &S) -> S) -> S {
    const LANES: usize = 16;
    let b = &b[..a.len()];
    let (mut total, mut done) = (S::zero(), 0);
    if S::ARITHMETIC == Arithmetic::Double && a.len() >= LANES {
        let mut lanes: [S; LANES] = std::array::from_fn(|_| S::zero());
        for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                lanes[lane] = lanes[lane].plus(&term(&a[lane], &b[lane]));
            }
        }
        for width in [8, 4, 2, 1] {
            for lane in 0..width {
                lanes[lane] = lanes[lane].plus(&lanes[lane + width]);
            }
        }
        (total, done) = (lanes[0].clone(), a.len() / LANES * LANES);
    }
    for at in done..a.len() {
        total = total.plus(&term(&a[at], &b[at]));
    }
    total
}

#[inline(always)]
pub fn dot<S: Scalar>(a: &[S], b: &[S]) -> S {
    sum_pairs(a, b, S::times)
}

/// A total-variation ball: the radius is taken from the worst entries and given to the best.
fn shift<S: Scalar>(shape: &Shape<S>, keys: &[S], aim: Aim, weights: &mut [S]) {
    let best = (1..keys.len()).fold(0, |best, at| if aim.prefers(&keys[at], &keys[best]) { at } else { best });
    fill(keys, shape.lower, shape.slack, aim.opposite(), weights);
    weights[best] = S::zero();
    let taken = weights.iter().fold(shape.width[0].clone(), |sum, share| sum.plus(share));
    weights.iter_mut().zip(shape.lower).for_each(|(weight, centre)| *weight = centre.minus(weight));
    weights[best] = weights[best].plus(&taken);
}

fn search<S: Scalar>(shape: &Shape<S>, keys: &[S], aim: Aim, weights: &mut [S], bits: u32) {
    let keys: Vec<Rational> = keys.iter().map(|key| key.convert(bits)).collect();
    let vertex = shape.polytope.map(|polytope| polytope.optimise(&keys, aim == Aim::Max)).unwrap_or_default();
    weights.iter_mut().zip(&vertex).for_each(|(weight, exact)| *weight = S::from_rational(exact, bits));
}

/// A bound on the relative error of a sum over a row of this length, its conversions included.
#[inline(always)]
pub fn rounding<S: Scalar>(length: usize, bits: u32) -> S {
    S::roundoff(bits).times(&S::from_f64(1.01 * (length + 8) as f64, bits))
}

/// A bound on how far rounding in the row's own numbers can move the weight that is handed out
/// last, times the keys that it can fall on. It is refined only while it is more than `enough`.
#[inline]
pub fn doubt<S: Scalar>(shape: &Shape<S>, keys: &[S], aim: Aim, enough: &S, bits: u32) -> S {
    if shape.fit == Fit::Exact || !matches!(shape.kind, Kind::Box | Kind::Ball) {
        return S::zero();
    }
    let blur = rounding::<S>(keys.len(), bits).times(shape.slack).times(&S::from_f64(4.0, bits));
    let widest = keys.iter().fold(S::zero(), |widest, key| widest.larger(key.magnitude()));
    let crude = blur.times(&widest).times(&S::from_f64(4.0, bits));
    if crude <= *enough { crude } else { borderline(shape, keys, aim, &blur).smaller(crude) }
}

#[cold]
fn borderline<S: Scalar>(shape: &Shape<S>, keys: &[S], aim: Aim, blur: &S) -> S {
    let (room, aim) = if shape.kind == Kind::Box { (shape.width, aim) } else { (shape.lower, aim.opposite()) };
    let shares = |amount: S| {
        let mut shares = vec![S::zero(); keys.len()];
        fill(keys, room, &amount, aim, &mut shares);
        shares
    };
    // An entry's true share lies between those that it gets of a little less and a little more.
    let (less, more) = (shares(shape.slack.minus(blur)), shares(shape.slack.plus(blur)));
    let moved = (0..keys.len())
        .map(|at| more[at].minus(&less[at]).magnitude().times(&keys[at].magnitude()))
        .fold(S::zero(), |sum, part| sum.plus(&part));
    let receiver = keys
        .iter()
        .cloned()
        .reduce(|a, b| if aim.prefers(&a, &b) { b } else { a })
        .filter(|_| shape.kind == Kind::Ball);
    moved.plus(&moved).plus(&receiver.map_or(S::zero(), |key| key.magnitude().times(blur)))
}
