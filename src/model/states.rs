//! Names and numbers of states. A family's states are numbered by arithmetic.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::syntax::quote;

/// All states, family by family.
#[derive(Clone, Debug, Default)]
pub struct States {
    families: Vec<Family>,
    by_name: FxHashMap<String, usize>,
}

/// A single state is a family without indices.
#[derive(Clone, Debug)]
pub struct Family {
    pub name: String,
    pub indices: Vec<(String, Level)>,
    pub states: Range<u32>,
}

/// The values of one index. A *prefix* numbers the combinations of the indices before it.
#[derive(Clone, Debug)]
pub enum Level {
    Uniform {
        first: i64,
        count: u32,
    },
    /// Per prefix: the first value, and the number of combinations before it.
    Ragged {
        firsts: Vec<i64>,
        offsets: Vec<u32>,
    },
}

impl Level {
    /// The first value, the number of values, and the prefix that the first value makes.
    #[inline]
    pub fn after(&self, prefix: u32) -> (i64, u32, u32) {
        match self {
            &Self::Uniform { first, count } => (first, count, prefix * count),
            Self::Ragged { firsts, offsets } => {
                let at = prefix as usize;
                (firsts[at], offsets[at + 1] - offsets[at], offsets[at])
            }
        }
    }

    /// About how many values the index has.
    pub fn typical_count(&self) -> usize {
        match self {
            Self::Uniform { count, .. } => *count as usize,
            Self::Ragged { firsts, offsets } => offsets[firsts.len()] as usize / firsts.len().max(1),
        }
    }

    /// The prefix that `value` extends `prefix` to, if it is in range.
    #[inline]
    pub fn extend(&self, prefix: u32, value: i64) -> Option<u32> {
        let (first, count, base) = self.after(prefix);
        let offset = value.checked_sub(first)? as u64;
        (offset < count as u64).then(|| base + offset as u32)
    }
}

impl Family {
    #[inline]
    pub fn state(&self, values: &[i64]) -> Option<u32> {
        let mut levels = self.indices.iter().zip(values);
        let rank = levels.try_fold(0, |prefix, ((_, level), &value)| level.extend(prefix, value))?;
        (values.len() == self.indices.len()).then_some(self.states.start + rank)
    }

    /// The family as a `states` statement lists it, if its ranges do not depend on each other.
    pub fn declaration(&self) -> String {
        let range = |(index, level): &(String, Level)| {
            let (first, count, _) = level.after(0);
            format!("{}: {first}..{}", quote(index), first + count as i64 - 1)
        };
        let ranges: Vec<String> = self.indices.iter().map(range).collect();
        if ranges.is_empty() {
            quote(&self.name).into()
        } else {
            format!("{}({})", quote(&self.name), ranges.join(", "))
        }
    }

    pub fn values(&self, state: u32) -> SmallVec<[i64; 4]> {
        unrank(&self.indices, state - self.states.start)
    }
}

/// The values of the indices that make this prefix.
pub fn unrank(indices: &[(String, Level)], mut rank: u32) -> SmallVec<[i64; 4]> {
    let mut values = SmallVec::from_elem(0, indices.len());
    for (value, (_, level)) in values.iter_mut().zip(indices).rev() {
        let prefix = match level {
            Level::Uniform { count, .. } => rank / count,
            Level::Ragged { offsets, .. } => offsets.partition_point(|&offset| offset <= rank) as u32 - 1,
        };
        let (first, _, base) = level.after(prefix);
        *value = first + (rank - base) as i64;
        rank = prefix;
    }
    values
}

/// `name(1, 2)`, or the bare name without values.
pub fn spell(name: &str, values: &[i64]) -> String {
    let mut text = String::with_capacity(name.len() + 10 * values.len());
    text += name;
    for (at, value) in values.iter().enumerate() {
        let _ = write!(text, "{}{value}", if at == 0 { "(" } else { ", " });
    }
    text + if values.is_empty() { "" } else { ")" }
}

/// The names of a model's states, which can outlive the model.
#[derive(Clone, Debug)]
pub struct Names(pub(crate) std::sync::Arc<States>);

impl Names {
    /// The number of states.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The name of a state's family, and the names of its indices.
    pub fn family(&self, state: u32) -> (&str, Vec<&str>) {
        let family = self.0.family_of(state);
        (&family.name, family.indices.iter().map(|(index, _)| index.as_str()).collect())
    }

    /// The values of a state's indices.
    pub fn indices(&self, state: u32) -> Vec<i64> {
        self.0.family_of(state).values(state).to_vec()
    }

    /// A state as the language writes it, without quotes.
    pub fn of(&self, state: u32) -> String {
        self.0.name(state)
    }
}

impl States {
    /// The states `s(0)`, `s(1)` and so on.
    pub fn numbered(count: u32) -> Self {
        let mut states = Self::default();
        states.push("s".into(), vec![("i".into(), Level::Uniform { first: 0, count })], count);
        states
    }

    pub fn push(&mut self, name: String, indices: Vec<(String, Level)>, count: u32) {
        let first = self.len() as u32;
        self.by_name.insert(name.clone(), self.families.len());
        self.families.push(Family { name, indices, states: first..first + count });
    }

    pub fn len(&self) -> usize {
        self.families.last().map_or(0, |family| family.states.end as usize)
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<&Family> {
        Some(&self.families[*self.by_name.get(name)?])
    }

    pub fn family_of(&self, state: u32) -> &Family {
        &self.families[self.families.partition_point(|family| family.states.end <= state)]
    }

    /// The state as model text, with quotes where they are needed.
    pub fn written(&self, state: u32) -> String {
        let family = self.family_of(state);
        spell(&quote(&family.name), &family.values(state))
    }

    pub fn name(&self, state: u32) -> String {
        let family = self.family_of(state);
        spell(&family.name, &family.values(state))
    }
}
