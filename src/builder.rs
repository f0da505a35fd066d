//! Models made in memory, without text.

use std::sync::Arc;

use crate::compile::{Options, Program, Wording, word};
use crate::diagnostic::{Checked, Code, Diagnostic, Diagnostics, Span};
use crate::model::{Batch, Choice, Cost, Entry, Lowered, MAX_STATES, Model, RowKind, StateSet, States};
use crate::number::Rational;

/// Builds a model row by row. Rows go through the same checks as written ones.
///
/// ```
/// use imcc::{Builder, Rational, Settings};
///
/// let mut builder = Builder::named(["working", "broken"])?;
/// let between = |low, high| (Rational::ratio(low, 100), Rational::ratio(high, 100));
/// builder.intervals(0, None, [(0, between(0, 100)), (1, between(10, 25))])?;
/// builder.target("failure", [1])?;
/// let program = builder.build()?;
///
/// let answers = imcc::solve(program.model(), &program.query("time to failure")?, &Settings::default())?;
/// assert_eq!(answers[0].upper.values[0].to_digits(6), "10");
/// # Ok::<(), imcc::Diagnostics>(())
/// ```
pub struct Builder {
    states: Arc<States>,
    batch: Batch,
    lowered: Lowered,
    entries: Vec<Entry>,
    targets: Vec<(String, StateSet)>,
    start: Option<StateSet>,
    costs: Vec<(String, Vec<[Rational; 2]>)>,
}

/// How counts become a set of distributions.
#[derive(Clone, Debug)]
pub enum Estimate {
    /// Their shares, with no uncertainty.
    Shares,
    /// Clopper–Pearson intervals that hold together at this level, for the one row.
    Confidence(Rational),
    /// The imprecise Dirichlet model of this strength.
    Dirichlet(Rational),
}

impl Builder {
    /// A model of the states `s(0)`, `s(1)` and so on.
    pub fn numbered(count: usize) -> Result<Self, Diagnostics> {
        if count > MAX_STATES {
            return Err(Diagnostic::general(Code::Limit, "the model is past the limit of 100 million states").into());
        }
        Ok(Self::of(States::numbered(count as u32)))
    }

    /// A model of states with these names, numbered from 0.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, Diagnostics> {
        let mut states = States::default();
        for name in names.into_iter().map(Into::into) {
            check_name(&name, states.find(&name).is_some())?;
            states.push(name, Vec::new(), 1);
        }
        Ok(Self::of(states))
    }

    fn of(states: States) -> Self {
        let (batch, lowered) = Default::default();
        Self {
            states: Arc::new(states),
            batch,
            lowered,
            entries: Vec::new(),
            targets: Vec::new(),
            start: None,
            costs: Vec::new(),
        }
    }

    /// Gives a state a row of successors with their lower and upper probabilities. Several rows in
    /// succession for one state and action make a choice set.
    pub fn intervals(
        &mut self,
        state: u32,
        action: Option<&str>,
        row: impl IntoIterator<Item = (u32, (Rational, Rational))>,
    ) -> Result<(), Diagnostics> {
        self.entries.clear();
        self.entries.extend(row.into_iter().map(|(next, (lower, upper))| Entry::new(next, 0, lower, upper)));
        Ok(self.push(state, action, "", &RowKind::Bounds)?)
    }

    /// Gives a state a row from the number of times that each successor was seen. A listed 0 is unseen but possible.
    pub fn counts(
        &mut self,
        state: u32,
        action: Option<&str>,
        estimate: &Estimate,
        row: impl IntoIterator<Item = (u32, Rational)>,
    ) -> Result<(), Diagnostics> {
        let (name, kind) = match estimate {
            Estimate::Shares => ("normalized", Ok(RowKind::Normalized)),
            Estimate::Confidence(level) => ("confidence", RowKind::with_parameter("confidence", level.clone())),
            Estimate::Dirichlet(strength) => ("idm", RowKind::with_parameter("idm", strength.clone())),
        };
        self.entries.clear();
        self.entries.extend(row.into_iter().map(|(next, count)| Entry::new(next, 0, count.clone(), count)));
        Ok(self.push(state, action, name, &kind.map_err(|message| Diagnostic::general(Code::Parameter, message))?)?)
    }

    fn push(&mut self, state: u32, action: Option<&str>, name: &str, kind: &RowKind) -> Checked<()> {
        self.entries.iter().map(|entry| entry.state).chain([state]).try_for_each(|state| self.check_state(state))?;
        action.map_or(Ok(()), |action| check_name(action, false))?;
        self.lowered.lower(state, kind, &mut self.entries, &mut self.batch.shapes).map_err(|fault| {
            let wording = Wording {
                kind: name,
                row: Span::default(),
                place: &|_| Span::default(),
                name: &|entry| self.states.name(entry.state),
            };
            let worded = word(&fault, &wording);
            Diagnostic::general(worded.code, worded.message).at_state(&self.states.name(state))
        })?;
        let choice = Choice { state, action: self.batch.action(action), origin: 0 };
        self.batch.push(choice, &self.lowered, |next| next);
        Ok(())
    }

    fn check_state(&self, state: u32) -> Checked<()> {
        let count = self.states.len();
        if (state as usize) < count {
            Ok(())
        } else {
            Err(Diagnostic::general(Code::UnknownState, format!("there is no state number {state} among {count}")))
        }
    }

    fn set(&self, states: impl IntoIterator<Item = u32>) -> Checked<StateSet> {
        let mut states: Vec<u32> = states.into_iter().collect();
        states.sort_unstable();
        states.dedup();
        states.last().map_or(Ok(()), |&last| self.check_state(last)).map(|()| states.into())
    }

    /// Names a set of states.
    pub fn target(&mut self, name: &str, states: impl IntoIterator<Item = u32>) -> Result<(), Diagnostics> {
        check_name(name, self.states.find(name).is_some() || self.targets.iter().any(|(known, _)| known == name))?;
        self.targets.push((name.into(), self.set(states)?));
        Ok(())
    }

    /// Sets the states to report.
    pub fn start(&mut self, states: impl IntoIterator<Item = u32>) -> Result<(), Diagnostics> {
        self.start = Some(self.set(states)?);
        Ok(())
    }

    /// Names a cost, with the least and the most that a step from each state costs.
    pub fn cost(
        &mut self,
        name: &str,
        amounts: impl IntoIterator<Item = (Rational, Rational)>,
    ) -> Result<(), Diagnostics> {
        check_name(name, self.costs.iter().any(|(known, _)| known == name))?;
        let amounts: Vec<[Rational; 2]> = amounts.into_iter().map(Into::into).collect();
        let (code, complaint) = match amounts.iter().position(|[least, most]| least.sign().is_lt() || least > most) {
            _ if amounts.len() != self.states.len() => {
                (Code::ArgumentCount, format!("has {} amounts for {} states", amounts.len(), self.states.len()))
            }
            Some(state) => (
                Code::NegativeCost,
                format!("of `{}` is below 0, or ends below its start", self.states.name(state as u32)),
            ),
            None => {
                self.costs.push((name.into(), amounts));
                return Ok(());
            }
        };
        Err(Diagnostic::general(code, format!("the cost `{name}` {complaint}")).into())
    }

    /// The model. A state without a row is an error in each query that does not stop there.
    pub fn build(self) -> Result<Program, Diagnostics> {
        let mut clash = None;
        let mut model =
            Model::assemble(self.states, vec![self.batch], false, |found| _ = clash.get_or_insert(found.state));
        if let Some(state) = clash {
            let error = Diagnostic::general(
                Code::DuplicateRow,
                format!("`{}` has one action twice, or rows with and without one", model.state_name(state)),
            );
            return Err(error.help("add the rows of one action in succession").into());
        }
        for (name, amounts) in self.costs {
            let mut cost = Cost::new(name, &model);
            (0..)
                .zip(&amounts)
                .for_each(|(state, amount)| model.rows(state).for_each(|row| cost.add_to_row(row, amount)));
            model.costs.push(cost);
        }
        (model.targets, model.start) = (self.targets, self.start);
        Program::from_model(model, &Options::default())
    }
}

fn check_name(name: &str, is_taken: bool) -> Checked<()> {
    match name {
        _ if is_taken => Err(Diagnostic::general(Code::DuplicateName, format!("`{name}` is declared twice"))),
        _ if name.contains(['\n', '\r']) => {
            Err(Diagnostic::general(Code::Syntax, format!("the name {name:?} has a line end in it")))
        }
        _ => Ok(()),
    }
}
