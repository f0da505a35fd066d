//! Spreads a change backwards through a graph.

use std::collections::VecDeque;

use crate::model::Adjacency;

/// States with this many entries or fewer are cheap to test again.
const SHORT: usize = 64;

/// States to test. Long ones wait for all shorter ones, so that a hub is not tested once per successor.
pub struct Worklist<'a> {
    predecessors: &'a Adjacency,
    /// Each state's class of length; the top bit is set while it waits.
    marks: Vec<u8>,
    queues: Vec<VecDeque<u32>>,
}

const WAITING: u8 = 128;

impl<'a> Worklist<'a> {
    pub fn new(predecessors: &'a Adjacency, lengths: impl Iterator<Item = usize>) -> Self {
        let marks: Vec<u8> = lengths.map(|length| (length / SHORT + 1).ilog2() as u8).collect();
        let queues = vec![VecDeque::new(); marks.iter().max().map_or(0, |&class| class as usize + 1)];
        Self { predecessors, marks, queues }
    }

    #[inline]
    fn push(&mut self, state: u32) {
        let mark = &mut self.marks[state as usize];
        if *mark & WAITING == 0 {
            self.queues[*mark as usize].push_back(state);
            *mark |= WAITING;
        }
    }

    /// Tests the `first` states, and the predecessors of each state that its test `changes`.
    pub fn spread(&mut self, first: impl IntoIterator<Item = u32>, mut changes: impl FnMut(u32) -> bool) {
        first.into_iter().for_each(|state| self.push(state));
        let mut batch = 0;
        while let Some(state) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            self.marks[state as usize] &= !WAITING;
            if changes(state) {
                self.predecessors.of(state).iter().for_each(|&predecessor| self.push(predecessor));
            }
            tidy(&mut self.queues[0], &mut batch);
        }
    }
}

/// Call this after each pop from a `queue`. Once the `batch` that it held has gone, it sorts the
/// next one if that is long, so that memory is read in order.
#[inline(always)]
pub(super) fn tidy(queue: &mut VecDeque<u32>, batch: &mut usize) {
    *batch = batch.saturating_sub(1);
    if *batch == 0 {
        *batch = queue.len();
        if *batch > 10_000 {
            queue.make_contiguous().sort_unstable();
        }
    }
}
