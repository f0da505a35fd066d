//! The numbers of rows, apart from their successors, so that the rows of a family share them.
//!
//! A shape's weights are whole numbers over a common `scale`. Doubles hold most of them exactly;
//! the others are rounded, and the whole numbers are kept beside them.

use std::sync::Arc;

use dashu_int::IBig;

use super::Polytope;
use crate::number::{Arithmetic, Rational, Scalar, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The one distribution `lower`.
    Point,
    /// `lower`, and then `slack` more, of which each entry takes at most its `width`.
    Box,
    /// `lower` with up to `slack` moved between entries. `width[0]` is mass that has no entry yet.
    Ball,
    Polytope,
}

/// How well the stored numbers match the true ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// They are the true ones, and sums of them up to the scale are exact too.
    Exact,
    /// Each has one rounding error.
    Rounded,
    /// They are too far apart for doubles; only their signs hold.
    Extreme,
}

#[derive(Clone, Copy, Debug)]
struct Header {
    offset: usize,
    kind: Kind,
    fit: Fit,
    /// An index into `wholes`, or into `polytopes`.
    detail: u32,
}

/// A store of shapes. Each is a run of numbers: scale, slack, the lower bounds, the widths.
#[derive(Clone, Debug)]
pub struct Shapes<S> {
    headers: Vec<Header>,
    numbers: Vec<S>,
    wholes: Vec<Box<[IBig]>>,
    polytopes: Vec<Arc<Polytope>>,
    /// Some earlier shapes, by a hash of their numbers, so that listed rows share theirs too.
    recent: Vec<u32>,
}

pub struct Shape<'a, S> {
    pub kind: Kind,
    pub fit: Fit,
    pub scale: &'a S,
    pub slack: &'a S,
    pub lower: &'a [S],
    pub width: &'a [S],
    pub polytope: Option<&'a Polytope>,
}

impl<S> Default for Shapes<S> {
    fn default() -> Self {
        Self { headers: Vec::new(), numbers: Vec::new(), wholes: Vec::new(), polytopes: Vec::new(), recent: Vec::new() }
    }
}

impl<S: Scalar> Shapes<S> {
    /// The shape `id`, which has `length` entries.
    #[inline(always)]
    pub fn get(&self, id: u32, length: usize) -> Shape<'_, S> {
        self.get_as(self.kind(id), id, length)
    }

    #[inline(always)]
    pub fn kind(&self, id: u32) -> Kind {
        self.headers[id as usize].kind
    }

    /// The same for a caller who knows the kind, so that the compiler does.
    #[inline(always)]
    pub fn get_as(&self, kind: Kind, id: u32, length: usize) -> Shape<'_, S> {
        let Header { offset, fit, detail, .. } = self.headers[id as usize];
        let widths = match kind {
            Kind::Box => length,
            Kind::Ball => 1,
            Kind::Point | Kind::Polytope => 0,
        };
        let (head, rest) = self.numbers[offset..offset + 2 + length + widths].split_at(2);
        let (lower, width) = rest.split_at(length);
        let polytope = (kind == Kind::Polytope).then(|| &*self.polytopes[detail as usize]);
        Shape { kind, fit, scale: &head[0], slack: &head[1], lower, width, polytope }
    }

    pub fn len(&self) -> usize {
        self.headers.len()
    }

    pub fn are_points(&self) -> bool {
        self.headers.iter().all(|header| header.kind == Kind::Point)
    }

    /// Whether every distribution of every shape gives weight to all entries.
    pub fn have_full_support(&self) -> bool {
        let ends = self.headers.iter().skip(1).map(|next| next.offset).chain([self.numbers.len()]);
        self.headers.iter().zip(ends).all(|(header, end)| match header.kind {
            Kind::Point => true,
            Kind::Box => self.numbers[header.offset + 2..(header.offset + 2 + end) / 2].iter().all(S::is_above_zero),
            Kind::Ball | Kind::Polytope => false,
        })
    }

    pub fn clear(&mut self) {
        self.headers.clear();
        self.numbers.clear();
        self.polytopes.clear();
    }

    pub fn push(&mut self, kind: Kind, fit: Fit, numbers: impl IntoIterator<Item = S>) -> u32 {
        let detail = if kind == Kind::Polytope { self.polytopes.len() } else { self.wholes.len() } as u32;
        self.headers.push(Header { offset: self.numbers.len(), kind, fit, detail });
        self.numbers.extend(numbers);
        self.headers.len() as u32 - 1
    }

    /// Adds the numbers of a shape that is no polytope.
    #[inline]
    pub fn push_copy(&mut self, shape: &Shape<S>) -> u32 {
        let id = self.push(shape.kind, shape.fit, [shape.scale.clone(), shape.slack.clone()]);
        self.numbers.extend_from_slice(shape.lower);
        self.numbers.extend_from_slice(shape.width);
        id
    }

    pub fn push_polytope(&mut self, polytope: Arc<Polytope>, bits: u32) -> u32 {
        let zeros = std::iter::repeat_n(S::zero(), polytope.len() + 1);
        let fit =
            if polytope.is_extreme() && S::ARITHMETIC == Arithmetic::Double { Fit::Extreme } else { Fit::Rounded };
        let id = self.push(Kind::Polytope, fit, std::iter::once(S::from_f64(1.0, bits)).chain(zeros));
        self.polytopes.push(polytope);
        id
    }

    /// Takes over all shapes of `other`, and gives the number by which their ids grow.
    pub fn append(&mut self, mut other: Self) -> u32 {
        let shift = self.headers.len() as u32;
        let (numbers, wholes, polytopes) = (self.numbers.len(), self.wholes.len(), self.polytopes.len());
        self.headers.extend(other.headers.iter().map(|header| Header {
            offset: header.offset + numbers,
            detail: header.detail + if header.kind == Kind::Polytope { polytopes } else { wholes } as u32,
            ..*header
        }));
        self.numbers.append(&mut other.numbers);
        self.wholes.append(&mut other.wholes);
        self.polytopes.append(&mut other.polytopes);
        shift
    }

    /// Makes room for the shapes of all `others` at once.
    pub fn reserve_for<'a>(&mut self, others: impl Iterator<Item = &'a Self> + Clone) {
        self.headers.reserve_exact(others.clone().map(|other| other.headers.len()).sum());
        self.numbers.reserve_exact(others.map(|other| other.numbers.len()).sum());
    }
}

impl Shapes<f64> {
    /// A bound on the length in bits of any scale, or of the denominators of a polytope's vertex.
    pub fn longest_number(&self) -> usize {
        let wholes = self.wholes.iter().map(|numbers| dashu_base::BitTest::bit_len(&numbers[0]));
        wholes
            .chain(
                self.polytopes
                    .iter()
                    .map(|polytope| polytope.numbers().map(|number| 2 * number.bit_length() + 1).sum()),
            )
            .fold(52, usize::max)
    }

    /// Adds a shape of whole numbers that fit in 127 bits.
    #[inline]
    pub fn push_small(&mut self, kind: Kind, numbers: &[i128]) -> u32 {
        if numbers.iter().all(|&number| number <= 1 << 51) {
            return self.push_shared(kind, numbers.iter().map(|&number| number as i64));
        }
        let id = self.push(kind, Fit::Rounded, numbers.iter().map(|&number| number as f64));
        self.wholes.push(numbers.iter().map(|&number| number.into()).collect());
        id
    }

    /// Adds an exact shape, unless an equal one is found.
    #[inline]
    fn push_shared(&mut self, kind: Kind, numbers: impl Iterator<Item = i64> + Clone) -> u32 {
        let doubles = numbers.clone().map(|number| number as f64);
        let hash =
            numbers.take(12).fold(0u64, |hash, number| (hash ^ number as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let slot = (hash >> 56) as usize;
        self.recent.resize(256, 0);
        let id = self.recent[slot] as usize;
        let end = self.headers.get(id + 1).map_or(self.numbers.len(), |next| next.offset);
        let is_equal = |old: &Header| {
            (old.kind, old.fit) == (kind, Fit::Exact)
                && self.numbers[old.offset..end].iter().copied().eq(doubles.clone())
        };
        if !self.headers.get(id).is_some_and(is_equal) {
            self.recent[slot] = self.push(kind, Fit::Exact, doubles);
        }
        self.recent[slot]
    }

    pub fn push_large(&mut self, kind: Kind, numbers: &[IBig]) -> u32 {
        let common = numbers
            .iter()
            .filter(|number| !number.is_zero())
            .fold(numbers[0].clone(), |common, number| dashu_base::Gcd::gcd(&common, number).into());
        let numbers: Box<[IBig]> = numbers.iter().map(|number| number / &common).collect();
        if let Ok(small) = numbers.iter().map(i128::try_from).collect::<Result<Vec<_>, _>>() {
            return self.push_small(kind, &small);
        }
        let wide = |number: &IBig| Rational::from(number.clone()).to_wide();
        // Dividing by a power of two adds no second rounding.
        let unit = Wide::from_parts(1.0, -((wide(&numbers[0]).log10() * std::f64::consts::LOG2_10) as i64));
        let near = |number: &IBig| {
            if number.is_zero() { 0.0 } else { wide(number).times(&unit).to_f64().clamp(1e-300, 1e300) }
        };
        let near: Vec<f64> = numbers.iter().map(near).collect();
        let moderate = near.iter().all(|&number| number == 0.0 || (1e-60..1e40).contains(&number));
        let id = self.push(kind, if moderate { Fit::Rounded } else { Fit::Extreme }, near);
        self.wholes.push(numbers);
        id
    }

    /// Copies a shape into another arithmetic, cut down to the distributions that use only the
    /// entries to `keep`. There must be such a distribution.
    pub fn convert<S: Scalar>(
        &self,
        id: u32,
        length: usize,
        keep: impl Fn(usize) -> bool,
        into: &mut Shapes<S>,
        bits: u32,
    ) -> u32 {
        let Header { offset, kind, fit, detail } = self.headers[id as usize];
        let whole = (0..length).all(&keep);
        if kind == Kind::Polytope {
            let polytope = &self.polytopes[detail as usize];
            return into
                .push_polytope(if whole { polytope.clone() } else { Arc::new(polytope.restricted(keep)) }, bits);
        }
        let count = 2 + length + self.get(id, length).width.len();
        let kept = (0..count).filter(|&at| at < 2 || kind == Kind::Ball && at == count - 1 || keep((at - 2) % length));
        let moves_mass = kind == Kind::Ball && !whole;
        if !moves_mass && (fit == Fit::Exact || fit == Fit::Rounded && S::ARITHMETIC <= Arithmetic::Wide) {
            return into.push(kind, fit, kept.map(|at| S::from_f64(self.numbers[offset + at], bits)));
        }
        let exact = |at: usize| match fit {
            Fit::Exact => Rational::integer(self.numbers[offset + at] as i64),
            _ => self.wholes[detail as usize][at].clone().into(),
        };
        let mut numbers: Vec<Rational> = kept.map(exact).collect();
        if moves_mass {
            let moved = (0..length).filter(|&at| !keep(at)).fold(Rational::ZERO, |sum, at| &sum + &exact(2 + at));
            numbers[1] = &numbers[1] - &moved;
            numbers.pop();
            numbers.push(moved);
        }
        let size = numbers.iter().map(Rational::bit_length).max().unwrap_or(0);
        let fit = match S::ARITHMETIC {
            Arithmetic::Exact => Fit::Exact,
            Arithmetic::Big if size + 2 <= bits as usize => Fit::Exact,
            Arithmetic::Double if size > 130 => Fit::Extreme,
            _ => fit.min(Fit::Rounded),
        };
        into.push(kind, fit, numbers.iter().map(|number| S::from_rational(number, bits)))
    }
}

impl<S: Scalar> Shape<'_, S> {
    /// Whether some distribution gives nothing to the `banned` entries, or `None` if that is too
    /// close for rounded numbers to tell.
    #[inline]
    pub fn can_avoid(&self, banned: impl Fn(usize) -> bool) -> Option<bool> {
        let positions = 0..self.lower.len();
        let sum = |numbers: &[S], of_banned: bool| {
            positions.clone().filter(|&at| banned(at) == of_banned).fold(S::zero(), |sum, at| sum.plus(&numbers[at]))
        };
        let mut any = false;
        for at in positions.clone().filter(|&at| banned(at)) {
            if self.kind != Kind::Ball && self.lower[at].is_above_zero() {
                return Some(false);
            }
            any = true;
        }
        let (needed, room) = match self.polytope {
            _ if !any => return Some(true),
            _ if positions.clone().all(&banned) => return Some(false),
            Some(polytope) => return Some(polytope.can_avoid(banned)),
            None if self.kind == Kind::Ball => (sum(self.lower, true), self.slack.clone()),
            None => (self.slack.clone(), sum(self.width, false)),
        };
        let clear = |small: &S, large: &S| {
            small.to_wide().times(&(1.0 + 1e-15 * (positions.len() + 4) as f64).into()) < large.to_wide()
        };
        match self.fit {
            Fit::Exact => Some(needed <= room),
            Fit::Rounded if clear(&needed, &room) || clear(&room, &needed) => Some(needed <= room),
            _ => None,
        }
    }
}
