//! Multifrontal elimination without subtractions, so that every result has a small relative error
//! however stiff the chain is.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::ordering::Front;
use super::{Chain, Ordering, Rows, add_multiple, normalise};
use crate::number::Scalar;
use crate::solve::kernel::{dot, vectorised};
use crate::solve::settings::{Budget, Setback};

/// Pivots that are applied to the rest of a front in one matrix product.
const PANEL: usize = 16;

pub struct Frontal<S> {
    /// For each front: its pivots' rows up to the diagonal, which holds the reciprocal of the pivot;
    /// then the first columns of its other rows.
    multipliers: Vec<S>,
    /// For each pivot, its row right of the diagonal.
    chances: Vec<S>,
}

impl<S: Scalar> Frontal<S> {
    pub fn factor(chain: &Chain<S>, ordering: &Ordering, budget: &Budget) -> Result<Self, Setback> {
        let mut multipliers = Vec::with_capacity(ordering.numbers as usize / 2 + chain.len());
        let chances = assemble(chain, ordering, budget, &mut |_, of_front| multipliers.extend_from_slice(of_front))?;
        Ok(Self { multipliers, chances })
    }

    /// Solves without keeping the multipliers.
    pub fn solve_once(
        chain: &Chain<S>,
        ordering: &Ordering,
        b: &[S],
        x: &mut [S],
        budget: &Budget,
    ) -> Result<(), Setback> {
        permuted(ordering, b, x, |y| {
            let chances =
                assemble(chain, ordering, budget, &mut |front, multipliers| _ = forward(front, multipliers, y))?;
            backward(ordering, &chances, y);
            Ok(())
        })
    }

    pub fn solve(&self, ordering: &Ordering, b: &[S], x: &mut [S]) {
        permuted(ordering, b, x, |y| {
            ordering.fronts().fold(&self.multipliers[..], |multipliers, front| forward(front, multipliers, y));
            backward(ordering, &self.chances, y);
        });
    }

    pub fn solve_transposed(&self, ordering: &Ordering, b: &[S], x: &mut [S]) {
        permuted(ordering, b, x, |y| {
            let mut chances = &self.chances[..];
            for (first, pivots, border) in ordering.fronts() {
                for place in first..first + pivots {
                    let (here, within) = (y[place].clone(), first + pivots - place - 1);
                    add_multiple(&mut y[place + 1..first + pivots], &here, chances);
                    for (&later, chance) in border.iter().zip(&chances[within..]) {
                        y[later as usize].add_product(&here, chance);
                    }
                    chances = &chances[within + border.len()..];
                }
            }
            let mut at = self.multipliers.len();
            for (first, pivots, border) in ordering.fronts().rev() {
                for &place in border.iter().rev() {
                    at -= pivots;
                    let there = y[place as usize].clone();
                    add_multiple(&mut y[first..first + pivots], &there, &self.multipliers[at..]);
                }
                for slot in (0..pivots).rev() {
                    at -= slot + 1;
                    let here = y[first + slot].times(&self.multipliers[at + slot]);
                    add_multiple(&mut y[first..first + slot], &here, &self.multipliers[at..]);
                    y[first + slot] = here;
                }
            }
        });
    }
}

/// Lets `solve` turn `b` into `x`, in the order of elimination.
fn permuted<S: Scalar, T>(ordering: &Ordering, b: &[S], x: &mut [S], solve: impl FnOnce(&mut [S]) -> T) -> T {
    let mut y: Vec<S> = ordering.states.iter().map(|&state| b[state as usize].clone()).collect();
    let outcome = solve(&mut y);
    ordering.states.iter().zip(y).for_each(|(&state, value)| x[state as usize] = value);
    outcome
}

/// Applies one front's `multipliers`, and gives those that follow.
fn forward<'m, S: Scalar>((first, pivots, border): Front, mut multipliers: &'m [S], y: &mut [S]) -> &'m [S] {
    for slot in 0..pivots {
        y[first + slot] = y[first + slot].plus(&dot(&multipliers[..slot], &y[first..])).times(&multipliers[slot]);
        multipliers = &multipliers[slot + 1..];
    }
    for &place in border {
        y[place as usize] = y[place as usize].plus(&dot(&multipliers[..pivots], &y[first..]));
        multipliers = &multipliers[pivots..];
    }
    multipliers
}

fn backward<S: Scalar>(ordering: &Ordering, chances: &[S], y: &mut [S]) {
    let (mut at, mut local) = (chances.len(), Vec::new());
    for (first, pivots, border) in ordering.fronts().rev() {
        local.clear();
        local.extend(y[first..first + pivots].iter().chain(border.iter().map(|&place| &y[place as usize])).cloned());
        for slot in (0..pivots).rev() {
            at -= local.len() - slot - 1;
            local[slot] = local[slot].plus(&dot(&local[slot + 1..], &chances[at..]));
            y[first + slot] = local[slot].clone();
        }
    }
}

/// Builds and eliminates front after front. Gives the chances, and shows `each` front's multipliers.
fn assemble<S: Scalar>(
    chain: &Chain<S>,
    ordering: &Ordering,
    budget: &Budget,
    each: &mut dyn FnMut(Front, &[S]),
) -> Result<Vec<S>, Setback> {
    let front_count = ordering.starts.len() - 1;
    let mut exits: Vec<S> = ordering.states.iter().map(|&state| chain.exits[state as usize].clone()).collect();
    let (mut chances, mut multipliers) = (Vec::with_capacity(ordering.numbers as usize / 2), Vec::new());
    // What each front leaves to its parent.
    let mut updates: Vec<Vec<S>> = vec![Vec::new(); front_count];
    let (mut cells, mut slots, mut targets, mut panel) = (Vec::new(), vec![0u32; chain.len()], Vec::new(), Vec::new());
    for front in 0..front_count {
        let (first, border) = (ordering.starts[front] as usize, ordering.borders.of(front as u32));
        let pivots = ordering.starts[front + 1] as usize - first;
        // The last column holds the exits.
        let (size, width) = (pivots + border.len(), pivots + border.len() + 1);
        budget.spend(0.0)?;
        cells.clear();
        cells.resize(size * width, S::zero());
        (first..first + pivots)
            .chain(border.iter().map(|&place| place as usize))
            .zip(0..)
            .for_each(|(place, slot)| slots[place] = slot);
        (0..pivots).for_each(|slot| cells[slot * width + size] = exits[first + slot].clone());
        for &entry in ordering.entries.of(front as u32) {
            let (row, column) = ordering.cells[entry as usize];
            cells[row as usize * width + column as usize] = chain.matrix.data()[entry as usize].clone();
        }
        for &child in ordering.children.of(front as u32) {
            targets.clear();
            targets.extend(ordering.borders.of(child).iter().map(|&place| slots[place as usize] as usize));
            for (update, &row) in std::mem::take(&mut updates[child as usize]).chunks_exact(targets.len()).zip(&targets)
            {
                let row = &mut cells[row * width..][..width];
                update.iter().zip(&targets).for_each(|(weight, &column)| row[column] = row[column].plus(weight));
            }
        }
        vectorised::<S, _>(
            #[inline(always)]
            || eliminate(&mut cells, width, pivots, &mut panel),
        )?;
        let (done, rest) = cells.split_at(pivots * width);
        multipliers.clear();
        for (slot, row) in done.chunks_exact(width).enumerate() {
            multipliers.extend_from_slice(&row[..=slot]);
            chances.extend_from_slice(&row[slot + 1..size]);
        }
        updates[front].reserve_exact(border.len() * border.len());
        for (row, &place) in rest.chunks_exact(width).zip(border) {
            multipliers.extend_from_slice(&row[..pivots]);
            updates[front].extend_from_slice(&row[pivots..size]);
            exits[place as usize] = exits[place as usize].plus(&row[size]);
        }
        each((first, pivots, border), &multipliers);
    }
    Ok(chances)
}

/// Eliminates the first `pivots` rows and columns of a front. Its diagonal, which collects loops, is never read.
#[inline(always)]
fn eliminate<S: Scalar>(cells: &mut [S], width: usize, pivots: usize, panel: &mut Vec<f64>) -> Result<(), Setback> {
    for first in (0..pivots).step_by(PANEL) {
        let end = (first + PANEL).min(pivots);
        let (head, rest) = cells[first * width..].split_at_mut((end - first) * width);
        for pivot in first..end {
            let (done, row) = head.split_at_mut((pivot - first) * width);
            apply(done, &mut row[..width], first, width);
            row[pivot] = normalise(&mut row[pivot + 1..width])?;
        }
        let (rows, depth) = (rest.len() / width, end - first);
        let is_large = rows * depth * (width - end) > 1500 && S::doubles(head).is_some();
        rest.chunks_exact_mut(width)
            .for_each(|row| apply(head, &mut row[..if is_large { end } else { width }], first, width));
        if let Some((head, rest)) = S::doubles(head).zip(S::doubles_mut(rest)).filter(|_| is_large) {
            panel.clear();
            rest.chunks_exact(width).for_each(|row| panel.extend_from_slice(&row[first..end]));
            let chances = MatRef::from_row_major_slice(head, depth, width).get(.., end..);
            let target = MatMut::from_row_major_slice_mut(rest, rows, width).get_mut(.., end..);
            matmul(target, Accum::Add, MatRef::from_row_major_slice(panel, rows, depth), chances, 1.0, Par::Seq);
        }
    }
    Ok(())
}

/// Sends the row's weight on each of the pivots from `first` on to where that pivot's row leads.
#[inline(always)]
fn apply<S: Scalar>(pivot_rows: &[S], row: &mut [S], first: usize, width: usize) {
    for (pivot, chances) in (first..).zip(pivot_rows.chunks_exact(width)) {
        let factor = row[pivot].clone();
        add_multiple(&mut row[pivot + 1..], &factor, &chances[pivot + 1..]);
    }
}
