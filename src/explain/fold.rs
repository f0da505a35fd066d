//! Writes labelled states as few patterns, by folding runs of an index into ranges.

use crate::model::{Family, States};
use crate::syntax::quote;

/// The label of some states, and for each of the last indices the first and last value, unless it has all.
type Block<L> = (L, Vec<[Option<i64>; 2]>);

/// Each label with a pattern for states that have it, in the order of the states.
pub fn fold<L: Clone + PartialEq>(states: &States, label: impl Fn(u32) -> Option<L>) -> Vec<(L, String)> {
    let of_family = |family: &Family| {
        blocks(family, 0, 0, &label)
            .into_iter()
            .map(|(label, ranges)| (label, pattern(family, &ranges)))
            .collect::<Vec<_>>()
    };
    states.families().iter().flat_map(of_family).collect()
}

fn blocks<L: Clone + PartialEq>(
    family: &Family,
    depth: usize,
    prefix: u32,
    label: &impl Fn(u32) -> Option<L>,
) -> Vec<Block<L>> {
    let Some((_, level)) = family.indices.get(depth) else {
        return label(family.states.start + prefix).map(|label| (label, Vec::new())).into_iter().collect();
    };
    let (first, count, base) = level.after(prefix);
    let (mut all, mut start, mut run) = (Vec::new(), 0, Vec::new());
    for offset in 0..=count {
        let inner = (offset < count).then(|| blocks(family, depth + 1, base + offset, label));
        if inner.as_ref() != Some(&run) {
            let ends =
                [(start > 0).then_some(first + start as i64), (offset < count).then_some(first + offset as i64 - 1)];
            // A run of one value is named by it, even at an end of the range.
            let ends = if offset == start + 1 && count > 1 { [Some(first + start as i64); 2] } else { ends };
            all.extend(run.into_iter().map(|(label, inner): Block<L>| (label, [&[ends], &inner[..]].concat())));
            (start, run) = (offset, inner.unwrap_or_default());
        }
    }
    all
}

fn pattern(family: &Family, ranges: &[[Option<i64>; 2]]) -> String {
    let (mut arguments, mut conditions) = (Vec::new(), Vec::new());
    for ((index, _), range) in family.indices.iter().zip(ranges) {
        let index = quote(index);
        match *range {
            [Some(first), Some(last)] if first == last => arguments.push(first.to_string()),
            [first, last] => {
                conditions.extend(
                    first
                        .map(|first| format!("{index} >= {first}"))
                        .into_iter()
                        .chain(last.map(|last| format!("{index} <= {last}"))),
                );
                arguments.push(index.into());
            }
        }
    }
    let arguments = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
    format!(
        "{}{arguments}{}{}",
        quote(&family.name),
        if conditions.is_empty() { "" } else { " if " },
        conditions.join(" and ")
    )
}
