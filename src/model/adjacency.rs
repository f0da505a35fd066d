//! Lists of neighbours, stored flat.

/// For each node, some nodes.
#[derive(Debug)]
pub struct Adjacency {
    starts: Vec<u32>,
    nodes: Vec<u32>,
}

impl Adjacency {
    pub fn collect<I: IntoIterator<Item = u32>>(count: usize, mut list: impl FnMut(u32) -> I) -> Self {
        let mut adjacency = Self { starts: vec![0], nodes: Vec::new() };
        for node in 0..count as u32 {
            adjacency.nodes.extend(list(node));
            adjacency.starts.push(adjacency.nodes.len() as u32);
        }
        adjacency
    }

    /// Each node's predecessors, ascending and without repeats. Loops, and successors past
    /// `count`, are left out.
    pub fn reversed<'a>(count: usize, successors: impl Fn(u32) -> &'a [u32]) -> Self {
        let mut seen_from = vec![u32::MAX; count];
        let mut starts = vec![0u32; count + 2];
        for from in 0..count as u32 {
            for &to in successors(from).iter().filter(|&&to| to != from && (to as usize) < count) {
                starts[to as usize + 2] += u32::from(std::mem::replace(&mut seen_from[to as usize], from) != from);
            }
        }
        (2..count + 2).for_each(|node| starts[node] += starts[node - 1]);
        let mut nodes = vec![0; starts[count + 1] as usize];
        seen_from.fill(u32::MAX);
        for from in 0..count as u32 {
            for &to in successors(from).iter().filter(|&&to| to != from && (to as usize) < count) {
                if std::mem::replace(&mut seen_from[to as usize], from) != from {
                    nodes[starts[to as usize + 1] as usize] = from;
                    starts[to as usize + 1] += 1;
                }
            }
        }
        starts.pop();
        Self { starts, nodes }
    }

    /// For each group, the positions in `groups` that name it.
    pub fn grouped(count: usize, groups: impl Iterator<Item = Option<u32>> + Clone) -> Self {
        let mut starts = vec![0u32; count + 2];
        groups.clone().flatten().for_each(|group| starts[group as usize + 2] += 1);
        (2..count + 2).for_each(|group| starts[group] += starts[group - 1]);
        let mut nodes = vec![0; starts[count + 1] as usize];
        for (group, position) in groups.zip(0..).filter_map(|(group, position)| Some((group? as usize, position))) {
            nodes[starts[group + 1] as usize] = position;
            starts[group + 1] += 1;
        }
        starts.pop();
        Self { starts, nodes }
    }

    #[inline]
    pub fn of(&self, node: u32) -> &[u32] {
        &self.nodes[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}
