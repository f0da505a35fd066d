//! Random small models, each as text and as lists of vertices that are worked out here.

use std::fmt::Write;

use fastrand::Rng;
use num_traits::{One, Signed, Zero};

use crate::algebra::{Q, ratio, unit, vertices};

/// The last state is the target `goal`.
pub struct Sample {
    pub text: String,
    pub states: Vec<Vec<Action>>,
    pub has_rates: bool,
}

pub struct Action {
    /// Each gives a probability, or a rate, to every state.
    pub vertices: Vec<Vec<Q>>,
    /// The low and high ends of its cost, and of the cost of each move.
    pub cost: [Q; 2],
    pub move_costs: Vec<Q>,
}

pub struct Generator {
    pub random: Rng,
    /// Whether numbers range down to 1e-30. Otherwise they are coarse, so that ties are common.
    pub is_stiff: bool,
}

impl Generator {
    pub fn model(&mut self) -> Sample {
        let count = self.random.usize(3..=5);
        self.model_of(count)
    }

    pub fn model_of(&mut self, count: usize) -> Sample {
        let (has_rates, has_actions) = (self.random.u8(..7) == 0, self.random.bool());
        let mut text = format!(
            "states s(i: 0..{}), pad(j: 1..12)\nstart s\nabsorbing pad\ntarget goal = s({})\n",
            count - 1,
            count - 1
        );
        let (mut states, mut costs, thrift) = (Vec::new(), String::new(), self.random.u8(1..count as u8 + 1));
        for state in 0..count {
            let mut actions = Vec::new();
            for name in
                &["a", "b"][..if has_actions && (state < 3 || count > 5) { self.random.usize(1..=2) } else { 1 }]
            {
                let alternatives = (0..1 + usize::from(self.random.u8(..5) == 0)).map(|_| self.row(count, has_rates));
                let (rows, vertices): (Vec<_>, Vec<_>) = alternatives.unzip();
                writeln!(text, "s({state}) do {name} -> {}", rows.join(" | ")).unwrap();
                let [low, more, extra] = [thrift, 6.max(count as u8), 6.max(count as u8)]
                    .map(|odds| if self.random.u8(..odds) == 0 { self.share() * ratio(4, 1) } else { Q::zero() });
                let (to, high) = (self.random.usize(..count), &low + more);
                write!(costs, "s({state}) do {name}: [{low}, {high}], s({state}) do {name} -> s({to}): {extra}, ")
                    .unwrap();
                let move_costs =
                    unit(count, to, i64::from(!has_rates || to != state)).into_iter().map(|one| one * &extra).collect();
                actions.push(Action { vertices: vertices.concat(), cost: [low, high], move_costs });
            }
            states.push(actions);
        }
        Sample { text: format!("{text}cost fee {{ {costs} }}\n"), states, has_rates }
    }

    /// A number in `[0, 1]`.
    fn share(&mut self) -> Q {
        let coarse = ratio(self.random.i64(0..=4), 4);
        if self.is_stiff && self.random.bool() {
            coarse / Q::from_integer(num_bigint::BigInt::from(10).pow(self.random.u32(1..=30)))
        } else {
            coarse
        }
    }

    fn row(&mut self, count: usize, has_rates: bool) -> (String, Vec<Vec<Q>>) {
        loop {
            let mut listed: Vec<usize> = (0..count).collect();
            self.random.shuffle(&mut listed);
            listed.truncate(self.random.usize(1..=3));
            let (text, vertices) = if has_rates { self.rates(&listed) } else { self.probabilities(&listed) };
            let spread = |vertex: Vec<Q>| {
                (0..count)
                    .map(|state| listed.iter().position(|&to| to == state).map_or(Q::zero(), |at| vertex[at].clone()))
                    .collect()
            };
            if !vertices.is_empty() {
                return (text, vertices.into_iter().map(spread).collect());
            }
        }
    }

    fn rates(&mut self, listed: &[usize]) -> (String, Vec<Vec<Q>>) {
        let bounds: Vec<[Q; 2]> =
            listed.iter().map(|_| [self.share(), self.share()]).map(|[low, more]| [low.clone(), low + more]).collect();
        let mut corners: Vec<Vec<Q>> = (0..1 << listed.len())
            .map(|bits| bounds.iter().enumerate().map(|(at, ends)| ends[bits >> at & 1].clone()).collect())
            .collect();
        corners.sort();
        corners.dedup();
        (
            format!("rates {{ {} }}", entries(listed, bounds.iter().map(|[low, high]| format!("[{low}, {high}]")))),
            corners,
        )
    }

    fn probabilities(&mut self, listed: &[usize]) -> (String, Vec<Vec<Q>>) {
        let size = listed.len();
        let weights: Vec<Q> = (0..size).map(|at| if at == 0 { Q::one() } else { self.share() }).collect();
        let centre: Vec<Q> = weights.iter().map(|weight| weight / weights.iter().sum::<Q>()).collect();
        let (precise, parameter) = (entries(listed, centre.iter().map(Q::to_string)), self.share());
        let within = |bounds: &[[Q; 2]]| -> Vec<_> {
            bounds
                .iter()
                .enumerate()
                .flat_map(|(at, [low, high])| [(unit(size, at, -1), -low), (unit(size, at, 1), high.clone())])
                .collect()
        };
        match self.random.u8(..11) {
            0 => (format!("{{ {precise} }}"), vec![centre]),
            1 => (format!("normalized {{ {} }}", entries(listed, weights.iter().map(Q::to_string))), vec![centre]),
            2 => {
                let mixed = |to: usize| {
                    centre
                        .iter()
                        .zip(unit(size, to, 1))
                        .map(|(p, q)| (Q::one() - &parameter) * p + &parameter * q)
                        .collect()
                };
                (format!("contaminated({parameter}) {{ {precise} }}"), (0..size).map(mixed).collect())
            }
            3 | 4 => {
                let of_subset = |set: usize| {
                    let factors: Vec<Q> = (0..size).map(|at| ratio((set >> at & 1) as i64, 1)).collect();
                    let mass: Q = factors.iter().zip(&centre).map(|(a, b)| a * b).sum();
                    (factors, mass + &parameter)
                };
                (
                    format!("total_variation({parameter}) {{ {precise} }}"),
                    vertices(size, (1..1 << size).map(of_subset).collect()),
                )
            }
            5 => {
                let counts: Vec<i64> = (0..size).map(|_| self.random.i64(0..3)).collect();
                let total = counts.iter().sum::<i64>() + 2;
                let bounds: Vec<[Q; 2]> =
                    counts.iter().map(|&count| [ratio(count, total), ratio(count + 2, total)]).collect();
                (
                    format!("idm(2) {{ {} }}", entries(listed, counts.iter().map(i64::to_string))),
                    vertices(size, within(&bounds)),
                )
            }
            kind => {
                let mut bounds: Vec<[Q; 2]> =
                    centre.iter().map(|p| [p * self.share(), (p + self.share()).min(Q::one())]).collect();
                let mut written: Vec<String> = bounds.iter().map(|[low, high]| format!("[{low}, {high}]")).collect();
                if self.random.bool() {
                    (bounds[0], written[0]) = ([Q::zero(), Q::one()], "rest".into());
                }
                let (mut halves, listing) = (within(&bounds), entries(listed, written.into_iter()));
                if kind < 9 {
                    return (format!("{{ {listing} }}"), vertices(size, halves));
                }
                let factors: Vec<Q> = (0..size).map(|_| ratio(self.random.i64(-2..=2), 1)).collect();
                let sum: Vec<String> = factors
                    .iter()
                    .zip(listed)
                    .map(|(factor, to)| {
                        format!("{}{} * p(s({to}))", if factor.is_negative() { "- " } else { "+ " }, factor.abs())
                    })
                    .collect();
                let relation = ["<=", "<=", "=="][self.random.usize(..3)];
                halves
                    .extend((relation == "==").then(|| (factors.iter().map(|factor| -factor).collect(), -&parameter)));
                halves.push((factors, parameter.clone()));
                // Entries that get nothing make the row too wide for its vertices to be listed.
                let padding = if kind == 9 { ", pad(j): 0 for j in 1..12" } else { "" };
                (
                    format!("{{ {listing}{padding} }} where 0 {} {relation} {parameter}", sum.join(" ")),
                    vertices(size, halves),
                )
            }
        }
    }
}

fn entries(listed: &[usize], values: impl Iterator<Item = String>) -> String {
    listed.iter().zip(values).map(|(to, value)| format!("s({to}): {value}")).collect::<Vec<_>>().join(", ")
}
