//! Strongly connected components, by Kosaraju's method on petgraph's searches, which do not recurse.

use std::iter::Copied;
use std::slice::Iter;

use petgraph::visit::{Dfs, DfsPostOrder, GraphBase, IntoNeighbors, VisitMap};

use super::reachable;

/// Components in an order in which each comes after all those that it leads to.
#[derive(Default)]
pub struct Components {
    states: Vec<u32>,
    ends: Vec<u32>,
}

/// A graph given by its lists of neighbours.
#[derive(Clone, Copy)]
pub(super) struct Lists<F>(pub F);

impl<F> GraphBase for Lists<F> {
    type NodeId = u32;
    type EdgeId = ();
}

impl<F: Copy> petgraph::visit::GraphRef for Lists<F> {}

impl<'a, F: Copy + Fn(u32) -> &'a [u32]> IntoNeighbors for Lists<F> {
    type Neighbors = Copied<Iter<'a, u32>>;

    #[inline]
    fn neighbors(self, node: u32) -> Self::Neighbors {
        self.0(node).iter().copied()
    }
}

/// Marks on states. A search never enters a state that is marked from the start.
pub(super) struct Marks(pub Vec<bool>);

impl VisitMap<u32> for Marks {
    #[inline]
    fn visit(&mut self, node: u32) -> bool {
        !std::mem::replace(&mut self.0[node as usize], true)
    }

    #[inline]
    fn is_visited(&self, node: &u32) -> bool {
        self.0[*node as usize]
    }

    fn unvisit(&mut self, node: u32) -> bool {
        std::mem::replace(&mut self.0[node as usize], false)
    }
}

impl Components {
    /// The components that `roots` lead to, among the states that are not `closed`.
    pub fn find<'a>(
        closed: Vec<bool>,
        roots: impl Iterator<Item = u32>,
        successors: impl Copy + Fn(u32) -> &'a [u32],
        predecessors: impl Copy + Fn(u32) -> &'a [u32],
    ) -> Self {
        let mut components = Self { states: Vec::new(), ends: vec![0] };
        let mut roots = roots.filter(|&root| !closed[root as usize]).peekable();
        let Some(&pivot) = roots.peek() else { return components };
        // A large model is often mostly one component. Searches in breadth find it with far fewer cache misses.
        let ahead = reachable(closed.clone(), std::iter::once(pivot), successors);
        // They are stored sources first: what the pivot does not lead to, its own, and what lies beyond.
        let (mut is_past, mut is_apart) = (closed.clone(), vec![true; closed.len()]);
        ahead.iter().for_each(|&state| (is_past[state as usize], is_apart[state as usize]) = (true, false));
        components.append(is_past, roots, successors, predecessors);
        let own = reachable(is_apart.clone(), std::iter::once(pivot), predecessors);
        own.iter().for_each(|&state| is_apart[state as usize] = true);
        components.states.extend(own);
        components.ends.push(components.states.len() as u32);
        components.append(is_apart, ahead.into_iter(), successors, predecessors);
        components
    }

    /// Kosaraju's method. No component that it adds may lead to an earlier one.
    fn append<'a>(
        &mut self,
        closed: Vec<bool>,
        roots: impl Iterator<Item = u32>,
        successors: impl Copy + Fn(u32) -> &'a [u32],
        predecessors: impl Copy + Fn(u32) -> &'a [u32],
    ) {
        let (mut finished, mut unseen) = (Vec::new(), vec![true; closed.len()]);
        let mut forward =
            DfsPostOrder { stack: Vec::new(), finished: Marks(closed.clone()), discovered: Marks(closed) };
        for root in roots {
            if !forward.discovered.is_visited(&root) {
                forward.stack.push(root);
                finished.extend(std::iter::from_fn(|| forward.next(Lists(successors))));
            }
        }
        drop(forward);
        finished.iter().for_each(|&state| unseen[state as usize] = false);
        let mut backward = Dfs::from_parts(Vec::new(), Marks(unseen));
        self.states.reserve_exact(finished.len());
        for &root in finished.iter().rev() {
            if !backward.discovered.is_visited(&root) {
                backward.stack.push(root);
                self.states.extend(std::iter::from_fn(|| backward.next(Lists(predecessors))));
                self.ends.push(self.states.len() as u32);
            }
        }
    }

    /// All states as if they were one component.
    pub fn merge(&mut self) {
        self.ends = if self.states.is_empty() { vec![0] } else { vec![0, self.states.len() as u32] };
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    pub fn len(&self) -> usize {
        self.ends.len().saturating_sub(1)
    }

    /// The component at this position of [`Self::iter`], whose states may be put in any order.
    pub fn get_mut(&mut self, index: usize) -> &mut [u32] {
        let last = self.len() - index;
        &mut self.states[self.ends[last - 1] as usize..self.ends[last] as usize]
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[u32]> {
        self.ends.windows(2).rev().map(|ends| &self.states[ends[0] as usize..ends[1] as usize])
    }
}
