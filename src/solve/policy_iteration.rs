//! Policy iteration: solve the chain of the present extreme points, take those that are best for
//! its values, and repeat until the values do.
//!
//! In a game the follower is solved to the end inside each improvement of the leader, because
//! improving both at once can cycle.

use std::borrow::Cow;

use super::block::Block;
use super::classes::Classes;
use super::evaluate::{Evaluator, Mode};
use super::policy::{Movers, Policy, Progress, Round, Unit};
use super::settings::{Budget, Method, Setback, Settings, Stop};
use super::values::Values;
use crate::number::{Arithmetic, Scalar};

/// The value at each place of a block.
pub type Iterate<'a> = &'a dyn Fn(usize) -> crate::number::Wide;

/// What a search has to work with.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub settings: &'a Settings,
    pub budget: &'a Budget<'a>,
    /// Is shown each iterate.
    pub watch: &'a dyn Fn(Iterate),
}

pub struct Search<'s, S: Scalar> {
    pub block: &'s Block<'s, S>,
    pub classes: Option<Classes>,
    pub policy: Policy<S>,
    pub values: Values<S>,
    /// The entries' costs; a proof adds its bonus to them.
    pub costs: Cow<'s, [S]>,
    pub evaluator: Evaluator<S>,
    /// The search ends when no gain is more than `threshold` of these.
    pub unit: Unit,
    pub threshold: S,
    pub means: Means<'s>,
    /// The number of linear systems solved.
    pub solves: u64,
}

impl<'s, S: Scalar> Search<'s, S> {
    /// Starts from the policy that is best for `values`.
    pub fn new(block: &'s Block<'s, S>, mut values: Values<S>, mode: Mode, means: Means<'s>) -> Self {
        // Exact arithmetic needs no classes: strict gains never lead a proper policy into a free loop.
        let classes = (S::ARITHMETIC != Arithmetic::Exact).then(|| Classes::find(block)).flatten();
        let (policy, costs, evaluator) = (
            Policy::greedy(block, &mut values),
            Cow::Borrowed(&block.entry_costs[..]),
            Evaluator::new(mode, block.bits),
        );
        Self {
            block,
            classes,
            policy,
            values,
            costs,
            evaluator,
            unit: Unit::Cost,
            threshold: S::zero(),
            means,
            solves: 0,
        }
    }

    /// Iterates until no state can gain, or until rounding keeps the policy from settling.
    pub fn converge(&mut self) -> Result<(), Setback> {
        let (block, objective) = (self.block, self.block.objective);
        let is_bold = self.means.settings.method != Method::PolicyIteration && S::ARITHMETIC != Arithmetic::Exact;
        let follower = if objective.nature == objective.leader { Movers::Controller } else { Movers::Nature };
        // Without free loops any fixed point is the answer, so both players may try moving at once.
        let mut together = !block.is_game() || is_bold && !(block.traits.may_stall && block.traits.has_free_rows);
        let tight = self.threshold.approx() / 2.0;
        // A linear solve need only be accurate to a share of the last gain. Actions take many rounds to settle.
        let share = if block.traits.has_actions { 0.2 } else { 0.03 };
        let loose = share * if self.unit == Unit::Cost { 3.0 } else { 3e-3 };
        let is_chain = !(block.traits.has_actions || block.traits.has_sets || block.traits.has_mixtures);
        let mut slack = if is_bold && self.solves == 0 && !is_chain { tight.max(loose) } else { tight };
        let (mut leader_moved, mut history) = (true, History::default());
        for round in 0.. {
            // Where every step costs, no improvement by a lone player leads into a loop that is never left.
            let stays_proper = round > 0 && !block.traits.has_free_rows && !block.is_game();
            let against_all =
                if together { block.traits.has_free_rows && (round == 0 || block.is_game()) } else { leader_moved };
            if !self.evaluator.has_chain()
                && !stays_proper
                && !self.policy.make_proper(block, self.classes.as_ref(), against_all)
            {
                return Err(Setback::Stiff);
            }
            self.evaluate(slack)?;
            self.solves += 1;
            (self.means.watch)(&|state| self.values.get(state).to_wide());
            let is_tight = slack <= tight || self.evaluator.solver.is_direct();
            let relaxes =
                is_bold && together && block.len() > 200 && self.classes.is_none() && !objective.model.continuous;
            let mut progress = if is_chain {
                Progress::default()
            } else {
                self.improve(if together { Movers::Both } else { follower }, relaxes)?
            };
            leader_moved = !together && progress.changes == 0 && is_tight;
            if leader_moved {
                progress = self.improve(Movers::Both, false)?;
            }
            if relaxes && progress.changes > 0 && self.evaluator.solver.is_direct() {
                self.look_ahead(round)?;
            }
            if progress.changes == 0 {
                if is_tight {
                    break;
                }
                slack = tight;
                continue;
            }
            if self.means.settings.max_iterations.is_some_and(|most| round >= most) {
                return Err(Stop::Iterations.into());
            }
            self.evaluator.forget_chain();
            let stalls = S::ARITHMETIC != Arithmetic::Exact
                && round > 8
                && history.stalls(&self.values.main[..block.len()], progress.changes);
            if block.is_game() && together && (stalls || round > 100) {
                (together, leader_moved, history) = (false, true, History::default());
            } else if stalls && is_tight {
                break;
            }
            slack = if stalls { tight } else { slack.min(share * progress.gain).max(tight) };
        }
        Ok(())
    }

    /// Goes on improving, in both directions, while that changes the policy. Where each elimination
    /// would move a border between two policies by one state, this moves it many.
    fn look_ahead(&mut self, round: u64) -> Result<(), Stop> {
        let worth = self.evaluator.solver.elimination_work().map_or(2.0, |work| work / self.block.pass_cost() / 20.0);
        for _ in 0..(worth as u64).clamp(1, 8).min(round + 1) {
            if self.sweep(Movers::Both, true, true)?.changes + self.sweep(Movers::Both, true, false)?.changes == 0 {
                break;
            }
        }
        Ok(())
    }

    fn improve(&mut self, movers: Movers, relaxes: bool) -> Result<Progress, Stop> {
        self.sweep(movers, relaxes, false)
    }

    fn sweep(&mut self, movers: Movers, relaxes: bool, is_inward: bool) -> Result<Progress, Stop> {
        self.spend_pass(2.0)?;
        let Self { block, values, costs, classes, unit, threshold, .. } = self;
        Ok(self.policy.improve(&mut Round {
            block,
            values,
            relaxes,
            is_inward,
            costs,
            classes: classes.as_ref(),
            movers,
            unit: *unit,
            threshold: Some(threshold),
        }))
    }

    pub fn spend_pass(&self, passes: f64) -> Result<(), Stop> {
        self.means.budget.spend(passes * self.block.pass_cost())
    }
}

/// Notices when the policy keeps changing and the values get nowhere new.
#[derive(Default)]
struct History {
    levels: Vec<f64>,
    fewest_changes: Option<usize>,
    idle_rounds: u32,
}

impl History {
    fn stalls<S: Scalar>(&mut self, values: &[S], changes: usize) -> bool {
        let level = values.iter().map(|value| value.to_wide().log10()).sum::<f64>() / values.len() as f64;
        let is_new = self.levels.iter().rev().take(64).all(|old| (old - level).abs() > 1e-14 * (1.0 + level.abs()));
        let is_calmer = self.fewest_changes.is_none_or(|fewest| changes < fewest);
        self.levels.push(level);
        self.fewest_changes = if is_calmer { Some(changes) } else { self.fewest_changes };
        self.idle_rounds = if is_new && level.is_finite() || is_calmer { 0 } else { self.idle_rounds + 1 };
        self.idle_rounds > 5
    }
}
