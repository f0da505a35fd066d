//! Answers by brute force: every pair of memoryless strategies, each solved as a chain.

use num_traits::{One, Signed, Zero};

use crate::algebra::{Q, gauss, ratio};
use crate::generate::{Action, Sample};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Finite(Q),
    Infinite,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Time,
    Probability,
    Cost,
}

#[derive(Clone, Debug)]
pub struct Question {
    /// Whether the controller maximises, if it has an aim.
    pub controller: Option<bool>,
    pub measure: Measure,
    pub has_target: bool,
    pub avoids_first: bool,
    pub horizon: Option<usize>,
    pub discount: Option<Q>,
}

impl std::fmt::Display for Question {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.controller.map_or("", |maximises| if maximises { "max " } else { "min " }))?;
        f.write_str(match self.measure {
            Measure::Time => "time to goal",
            Measure::Probability => "probability of goal",
            Measure::Cost if self.has_target => "cost fee to goal",
            Measure::Cost => "cost fee",
        })?;
        f.write_str(if self.avoids_first { " avoiding s(0)" } else { "" })?;
        self.horizon.iter().try_for_each(|steps| write!(f, " within {steps}"))?;
        self.discount.iter().try_for_each(|factor| write!(f, " discount {factor}"))
    }
}

/// One bound of a question about a sample.
pub struct Problem<'a> {
    pub sample: &'a Sample,
    pub question: &'a Question,
    pub is_upper: bool,
}

fn best<T: Ord>(maximise: bool, values: impl Iterator<Item = T>) -> T {
    if maximise { values.max() } else { values.min() }.expect("there is a choice")
}

/// The best at each state over all ways to pick one of `sizes[state]` things per state.
fn best_over(sizes: &[usize], maximise: bool, values: impl Fn(&[usize]) -> Vec<Value>) -> Vec<Value> {
    let picks = |mut code: usize| -> Vec<usize> { sizes.iter().map(|size| (code % size, code /= size).0).collect() };
    let all = (0..sizes.iter().product()).map(|code| values(&picks(code)));
    all.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| best(maximise, [a, b].into_iter())).collect())
        .expect("there is a strategy")
}

impl Problem<'_> {
    fn is_hit(&self, state: usize) -> bool {
        self.question.has_target && state + 1 == self.sample.states.len()
    }

    fn stops(&self, state: usize) -> bool {
        self.is_hit(state) || self.question.avoids_first && state == 0
    }

    fn at_stop(&self, state: usize) -> Q {
        ratio((self.is_hit(state) && self.question.measure == Measure::Probability).into(), 1)
    }

    /// What one step, or one unit of time, costs on average.
    fn charge(&self, action: &Action, vertex: &[Q]) -> Q {
        match self.question.measure {
            Measure::Time => Q::one(),
            Measure::Probability => Q::zero(),
            Measure::Cost => {
                &action.cost[usize::from(self.is_upper)]
                    + vertex.iter().zip(&action.move_costs).map(|(p, cost)| p * cost).sum::<Q>()
            }
        }
    }

    /// The number of chains that brute force solves.
    pub fn effort(&self) -> usize {
        let chains = |actions: &Vec<Action>| actions.iter().map(|action| action.vertices.len()).sum::<usize>();
        self.sample
            .states
            .iter()
            .enumerate()
            .filter(|(state, _)| !self.stops(*state))
            .map(|(_, actions)| chains(actions))
            .product()
    }

    pub fn solve(&self) -> Vec<Value> {
        if let Some(steps) = self.question.horizon {
            return self.steps().nth(steps).expect("steps never end").into_iter().map(Value::Finite).collect();
        }
        let states = &self.sample.states;
        let sizes = |count: &dyn Fn(usize) -> usize| {
            (0..states.len()).map(|state| if self.stops(state) { 1 } else { count(state) }).collect::<Vec<_>>()
        };
        best_over(&sizes(&|state| states[state].len()), self.question.controller.unwrap_or(self.is_upper), |picked| {
            let actions: Vec<&Action> = states.iter().zip(picked).map(|(actions, &pick)| &actions[pick]).collect();
            best_over(&sizes(&|state| actions[state].vertices.len()), self.is_upper, |picked| {
                self.chain(&actions, picked)
            })
        })
    }

    /// The values within 0, 1, 2 … steps.
    pub fn steps(&self) -> impl Iterator<Item = Vec<Q>> {
        let (states, factor) = (&self.sample.states, self.question.discount.clone().unwrap_or_else(Q::one));
        std::iter::successors(
            Some((0..states.len()).map(|state| self.at_stop(state)).collect()),
            move |values: &Vec<Q>| {
                let of_action = |action: &Action| {
                    let of_vertex = |vertex: &Vec<Q>| {
                        self.charge(action, vertex)
                            + &factor * vertex.iter().zip(values).map(|(p, value)| p * value).sum::<Q>()
                    };
                    best(self.is_upper, action.vertices.iter().map(of_vertex))
                };
                let of_state = |state: usize| {
                    best(self.question.controller.unwrap_or(self.is_upper), states[state].iter().map(of_action))
                };
                Some(
                    (0..states.len())
                        .map(|state| if self.stops(state) { self.at_stop(state) } else { of_state(state) })
                        .collect(),
                )
            },
        )
    }

    fn chain(&self, actions: &[&Action], picked: &[usize]) -> Vec<Value> {
        let (count, question) = (actions.len(), self.question);
        let row = |state: usize| &actions[state].vertices[picked[state]];
        let mut reaches: Vec<Vec<bool>> = (0..count)
            .map(|from| (0..count).map(|to| from == to || !self.stops(from) && row(from)[to].is_positive()).collect())
            .collect();
        for via in 0..count {
            reaches = reaches
                .iter()
                .map(|from| (0..count).map(|to| from[to] || from[via] && reaches[via][to]).collect())
                .collect();
        }
        let is_trapped = |state: usize| {
            question.discount.is_none()
                && !self.stops(state)
                && (0..count).all(|to| !reaches[state][to] || reaches[to][state])
        };
        let is_endless = |state: usize| match question.measure {
            Measure::Probability => false,
            _ => is_trapped(state) && (question.has_target || self.charge(actions[state], row(state)).is_positive()),
        };
        let factor = question.discount.clone().unwrap_or_else(Q::one);
        let equation = |state: usize| {
            let mut equation = vec![Q::zero(); count + 1];
            if self.stops(state) || is_trapped(state) {
                (equation[state], equation[count]) = (Q::one(), self.at_stop(state));
                return equation;
            }
            (0..count).for_each(|to| equation[to] -= &factor * &row(state)[to]);
            equation[state] += row(state).iter().sum::<Q>();
            equation[count] = self.charge(actions[state], row(state));
            equation
        };
        let values = gauss((0..count).map(equation).collect()).expect("transient states have one solution");
        let value = |(state, value): (usize, Q)| {
            if (0..count).any(|to| reaches[state][to] && is_endless(to)) {
                Value::Infinite
            } else {
                Value::Finite(value)
            }
        };
        values.into_iter().enumerate().map(value).collect()
    }
}
