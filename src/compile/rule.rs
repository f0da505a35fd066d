//! Runs one rule over the states that it matches.

use std::sync::atomic::{AtomicU64, Ordering};

use super::instance::Instancer;
use super::pattern::{Matcher, Share, passes};
use super::row::{Entry, Row};
use super::scope::Resolver;
use super::term::Term;
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::memory;
use crate::model::{Batch, Choice, MAX_ENTRIES, States};
use crate::syntax::ast;

pub struct Rule<'a> {
    pub statement: u32,
    pub matcher: Matcher<'a>,
    guard: Option<Term>,
    action: Option<String>,
    pub rows: Vec<Row<'a>>,
    pub head: Span,
    states: &'a States,
    text: &'a str,
}

/// What running rules has produced.
#[derive(Default)]
pub struct Output {
    pub batch: Batch,
    /// States at which a family's rule failed, each with the statement.
    pub failures: Vec<(u32, u32)>,
    /// The number of rows with a confidence level, and the sum of one less their levels.
    pub confidence: (usize, f64),
}

/// What there is to say about one run.
#[derive(Default)]
pub struct Outcome {
    pub matched: bool,
    pub pinned: Option<Box<Diagnostic>>,
}

/// Counts the work of all rules, against the limit.
#[derive(Default)]
pub struct Meter {
    candidates: AtomicU64,
    steps: AtomicU64,
    entries: AtomicU64,
}

impl<'a> Resolver<'a> {
    /// The rule, unless it has mistakes.
    pub fn rule(&mut self, rule: &ast::Rule, statement: u32) -> Option<Rule<'a>> {
        let matcher = self.matcher(&rule.head.pattern);
        let matcher = self.keep(matcher);
        if matcher.is_none() {
            // The rows may use what the pattern was meant to bind.
            let arguments = rule.head.pattern.arguments.iter().flatten();
            self.bound.extend(arguments.filter_map(|argument| Some(argument.as_name()?.text.to_string())));
        }
        let guard = rule.head.guard.as_ref().map(|guard| self.condition(guard));
        let mut rows = Vec::new();
        for row in &rule.rows {
            let row = self.row(row);
            rows.extend(self.keep(row));
        }
        let action = rule.head.action.as_ref().map(|action| action.text.to_string());
        let matcher = matcher.filter(|_| self.errors.is_empty())?;
        Some(Rule {
            statement,
            matcher,
            guard,
            action,
            rows,
            head: rule.head.span,
            states: &self.scope.states,
            text: self.text,
        })
    }
}

impl Rule<'_> {
    /// Counts the rule's entries and loop steps before any is made, and gives the count.
    pub fn measure(&self, meter: &Meter) -> Checked<f64> {
        let entries = || self.rows.iter().flat_map(|row| &row.entries);
        let charge = |counter: &AtomicU64, amount: f64| {
            let total = counter.fetch_add(amount.min(4e9) as u64, Ordering::Relaxed);
            match (total > MAX_ENTRIES as u64, total as f64 + amount > MAX_ENTRIES as f64) {
                (true, _) => Err(Diagnostic::echo()),
                (_, true) => Err(Diagnostic::new(
                    Code::Limit,
                    self.head,
                    "this rule takes the model past the limit of a billion entries or loop steps",
                )
                .help("use smaller ranges")),
                _ => Ok(amount),
            }
        };
        let mut steps = charge(&meter.candidates, self.matcher.size() as f64)? * entries().count() as f64;
        if entries().any(|entry| !entry.loops.is_empty()) || self.guard.is_some() && steps > 1e8 {
            let most = MAX_ENTRIES as f64;
            steps = 0.0;
            let _ = self.matcher.for_each(Share::ALL, &mut Vec::new(), &mut |_, indices| {
                if passes(&self.guard, indices).unwrap_or(false) {
                    steps += entries().map(|entry| Entry::steps(&entry.loops, indices, most)).sum::<f64>();
                }
                if steps > most { Err(Diagnostic::echo()) } else { Ok(()) }
            });
        }
        charge(&meter.steps, steps)
    }

    /// Gives rows to a `share` of the states. A family's rule may fail at some of them.
    pub fn run(&self, share: Share, output: &mut Output, meter: &Meter) -> Checked<Outcome> {
        let (mut outcome, mut instancers) = (Outcome::default(), self.instancers());
        let (action, is_family) = (output.batch.action(self.action.as_deref()), self.matcher.is_family());
        let mut charged = output.batch.entry_count();
        self.matcher.for_each(share, &mut Vec::new(), &mut |state, indices| {
            let choice = Choice { state, action, origin: self.statement };
            if let Err(error) = self.give_rows(choice, indices, &mut instancers, output, &mut outcome) {
                output.batch.retract(choice);
                if !is_family || error.code == Code::Limit {
                    return Err(error.at_state(&self.states.name(state)));
                }
                outcome.matched = true;
                output.failures.push((state, self.statement));
            }
            if output.batch.entry_count() > charged + (1 << 19) {
                let new =
                    (output.batch.entry_count() - std::mem::replace(&mut charged, output.batch.entry_count())) as u64;
                memory::reserve((meter.entries.fetch_add(new, Ordering::Relaxed) + new) as f64 * 24.0)
                    .map_err(|shortage| shortage.at(self.head))?;
            }
            Ok(())
        })?;
        Ok(outcome)
    }

    fn instancers(&self) -> Vec<Instancer> {
        self.rows.iter().map(|_| Instancer::default()).collect()
    }

    #[inline]
    fn give_rows(
        &self,
        choice: Choice,
        indices: &mut Vec<i64>,
        instancers: &mut [Instancer],
        output: &mut Output,
        outcome: &mut Outcome,
    ) -> Checked<()> {
        if !passes(&self.guard, indices)? {
            return Ok(());
        }
        outcome.matched = true;
        for (row, instancer) in self.rows.iter().zip(instancers) {
            let remarks = instancer.add(row, choice, indices, &mut output.batch, self.states, self.text)?;
            if let Some(risk) = remarks.risk {
                output.confidence = (output.confidence.0 + 1, output.confidence.1 + risk);
            }
            if let Some(span) = remarks.pinned.filter(|_| outcome.pinned.is_none()) {
                let warning =
                    Diagnostic::new(Code::PinnedInterval, span, "the other entries leave this interval only one value");
                outcome.pinned = Some(
                    warning.help("to let it vary, give another entry `rest`").at_state(&self.states.name(choice.state)),
                );
            }
        }
        Ok(())
    }

    /// Why the rule fails at `state`.
    pub fn failure_at(&self, state: u32) -> Option<Box<Diagnostic>> {
        let mut indices = Vec::new();
        self.matcher.matches(state, &mut indices).ok()?;
        let choice = Choice { state, action: 0, origin: self.statement };
        let error = self
            .give_rows(choice, &mut indices, &mut self.instancers(), &mut Output::default(), &mut Outcome::default())
            .err()?;
        Some(error.at_state(&self.states.name(state)))
    }
}
