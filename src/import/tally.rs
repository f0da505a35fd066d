//! Counts the moves in histories.

use rustc_hash::FxHashMap;

use super::moves::{Move, Moves, Names, Row};
use super::notation::{Printed, is_missing};
use super::sheet::Sheet;

use crate::diagnostic::{Checked, counted};

/// The positions at which moves start: times, or places in a history.
#[derive(Clone, Copy)]
pub struct Extent {
    first: f64,
    last: f64,
    /// The mean length of a move.
    step: f64,
}

#[derive(Default)]
pub struct Tally {
    pub names: Names,
    pub histories: usize,
    missing: usize,
    moves: usize,
    /// By state, period and successor.
    counts: FxHashMap<(u32, u32, u32), i64>,
    /// The extent of this reading, with the sum of the steps for their mean.
    seen: Option<Extent>,
    /// The extent of an earlier reading, and the number of periods to cut it into.
    periods: Option<(Extent, u32)>,
}

impl Extent {
    /// The number of whole steps from the first position.
    #[inline]
    fn index(self, position: f64) -> f64 {
        ((position - self.first) / self.step).round()
    }
}

impl Tally {
    /// Counts with `read`. Periods need the extent of the whole file, and so a second reading.
    pub fn run(sheet: &Sheet, periods: u32, mut read: impl FnMut(&dyn Fn() -> Self) -> Checked<Self>) -> Checked<Self> {
        let whole = read(&Self::default)?;
        let Some(seen) = whole.seen else {
            let error = sheet.general("no history has two states in a row, so there is no move to count");
            return Err(error.help("check the columns: each history needs one id for all its lines"));
        };
        let extent = Extent { step: seen.step / whole.moves as f64, ..seen };
        match extent.index(extent.last) + 1.0 {
            _ if periods == 1 => Ok(whole),
            steps if steps < periods.into() => {
                Err(sheet
                    .general(format!("{} cannot be split into {periods} periods", counted(steps as usize, "step"))))
            }
            _ => read(&|| Self { periods: Some((extent, periods)), ..Self::default() }),
        }
    }

    /// The state that a cell names, unless it is missing.
    #[inline]
    pub fn state(&mut self, cell: &str, sheet: &Sheet, place: u64) -> Checked<Option<u32>> {
        if is_missing(cell) {
            self.missing += 1;
            return Ok(None);
        }
        self.names.number(cell, sheet, place).map(Some)
    }

    /// Counts the move between two observations, each a state and a position.
    #[inline]
    pub fn add(&mut self, from: (Option<u32>, f64), to: (Option<u32>, f64)) {
        let ((Some(state), start), (Some(next), end)) = (from, to) else { return };
        let seen = self.seen.get_or_insert(Extent { first: start, last: start, step: 0.0 });
        *seen = Extent { first: seen.first.min(start), last: seen.last.max(start), step: seen.step + (end - start) };
        let period = self.periods.map_or(0, |(extent, periods)| {
            (extent.index(start) * f64::from(periods) / (extent.index(extent.last) + 1.0)) as u32
        });
        *self.counts.entry((state, period, next)).or_default() += 1;
        self.moves += 1;
    }

    /// The counts, with the states in an order that does not depend on that of the lines.
    pub fn finish(self, notes: &mut Vec<String>) -> Moves {
        let histories = counted(self.histories, "history").replace("ys", "ies");
        notes.push(format!("Counted {} in {histories}.", counted(self.moves, "move")));
        if self.missing > 0 {
            let cells = counted(self.missing, "cell");
            notes.push(format!(
                "The state is missing (blank, or such as NA) in {cells}; no move is counted across one."
            ));
        }
        let mut named: Vec<(String, usize)> = self.names.list.into_iter().zip(0..).collect();
        named.sort_by_cached_key(|(name, _)| natural(name));
        let mut rank = vec![0; named.len()];
        (0..).zip(&named).for_each(|(new, &(_, old))| rank[old] = new);
        let renumber = |((state, period, to), count)| (rank[state as usize], period, rank[to as usize], count);
        let mut counts: Vec<(u32, u32, u32, i64)> = self.counts.into_iter().map(renumber).collect();
        counts.sort_unstable();
        let row = |counts: &[(u32, u32, u32, i64)]| {
            let moves = counts.iter().map(|&(.., to, count)| Move {
                to,
                value: Printed { value: count.into(), ..Printed::default() },
                upper: None,
            });
            Row { state: counts[0].0, period: counts[0].1, place: None, moves: moves.collect() }
        };
        let rows = counts.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)).map(row).collect();
        Moves { states: named.into_iter().map(|(name, _)| name).collect(), rows }
    }
}

/// A key that puts `2` before `10`.
fn natural(name: &str) -> (Vec<(usize, Vec<u8>)>, String) {
    let folded = name.to_lowercase();
    let runs = folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run.to_vec());
    (runs.map(key).collect(), name.into())
}
