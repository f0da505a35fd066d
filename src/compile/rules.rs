//! Compiles all rules, in parallel, and assembles their rows.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::declarations::no_match;
use super::gaps::Gaps;
use super::literal::Shortcut;
use super::pattern::Share;
use super::rule::{Meter, Outcome, Output, Rule};
use super::scope::{Resolver, Scope};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::model::{Choice, Clash, Entry, Lowered, Model, RowKind, StateSet};
use crate::number::Rational;
use crate::syntax::{Piece, parse_rule, parse_rule_head};

/// Text, and entries of a family's rule, per task.
const TASK_BYTES: usize = 1 << 17;
const TASK_STEPS: f64 = 60_000.0;

pub struct Rules<'a> {
    pub pieces: &'a [Piece],
    /// The states of each `absorbing` statement.
    pub absorbing: &'a [(u32, StateSet)],
    pub scope: &'a Scope,
    pub text: &'a str,
}

/// What a run of statements has produced.
#[derive(Default)]
struct Task {
    outputs: Vec<Output>,
    diagnostics: Vec<Diagnostic>,
    broken: Vec<u32>,
    /// The first row with probabilities, and the first with rates.
    first_rows: [Option<Span>; 2],
}

impl Rules<'_> {
    /// The model's rows, and the number and summed risk of those with a confidence level.
    pub fn compile(&self, gaps: &mut Gaps, diagnostics: &mut Vec<Diagnostic>) -> (Model, (usize, f64)) {
        let meter = Meter::default();
        let statements: Vec<u32> =
            (0..self.pieces.len() as u32).filter(|&at| self.pieces[at as usize].is_rule).collect();
        let stretch = |&at: &u32| self.pieces[at as usize].span.start / TASK_BYTES;
        let runs: Vec<&[u32]> = statements.chunk_by(|a, b| stretch(a) == stretch(b)).collect();
        let tasks: Vec<Task> = match runs[..] {
            [only] => vec![self.run_all(only, &meter)],
            _ => runs.par_iter().map(|run| self.run_all(run, &meter)).collect(),
        };

        let first_rows = [0, 1].map(|kind| tasks.iter().find_map(|task| task.first_rows[kind]));
        if let [Some(probabilities), Some(rates)] = first_rows {
            diagnostics.push(*mixed_time(probabilities, rates));
        }
        let (mut batches, mut confidence) = (Vec::new(), (0, 0.0));
        for mut task in tasks {
            diagnostics.append(&mut task.diagnostics);
            task.broken.iter().for_each(|&statement| self.excuse(statement, gaps));
            for output in task.outputs {
                gaps.failures.extend(
                    output.failures.iter().map(|&(state, statement)| (self.pieces[statement as usize].span, state)),
                );
                confidence = (confidence.0 + output.confidence.0, confidence.1 + output.confidence.1);
                batches.push(output.batch);
            }
        }
        batches.push(self.absorb().batch);
        let mut reported = FxHashSet::default();
        let model = Model::assemble(self.scope.states.clone(), batches, first_rows[1].is_some(), |clash| {
            if reported.insert(clash.origins[0].max(clash.origins[1])) {
                diagnostics.push(*self.clash(&clash));
            }
        });
        (model, confidence)
    }

    fn run_all(&self, statements: &[u32], meter: &Meter) -> Task {
        let (mut task, mut output, mut shortcut) = (Task::default(), Output::default(), Shortcut::default());
        for &statement in statements {
            let span = self.pieces[statement as usize].span;
            if shortcut.add(span.of(self.text), statement, &self.scope.states, &mut output.batch) {
                task.first_rows[0].get_or_insert(span);
                continue;
            }
            let mut resolver = Resolver::new(self.scope, self.text);
            if let Some(rule) =
                resolver.keep(parse_rule(self.text, span)).and_then(|rule| resolver.rule(&rule, statement))
            {
                rule.rows
                    .iter()
                    .for_each(|row| _ = task.first_rows[usize::from(row.kind == "rates")].get_or_insert(row.span));
                match resolver.keep(run(&rule, &mut output, &mut task.outputs, meter)) {
                    Some(Outcome { matched: false, .. }) => task.diagnostics.push(*no_match(rule.head, "this rule")),
                    Some(Outcome { pinned: Some(warning), .. }) => task.diagnostics.push(*warning),
                    _ => {}
                }
            }
            task.broken.extend((!resolver.errors.is_empty()).then_some(statement));
            task.diagnostics.append(&mut resolver.errors);
        }
        task.outputs.push(output);
        task
    }

    fn absorb(&self) -> Output {
        let (mut output, mut stay) = (Output::default(), Lowered::default());
        let entries = &mut vec![Entry::new(0, 0, Rational::ONE, Rational::ONE)];
        if stay.lower(0, &RowKind::Bounds, entries, &mut output.batch.shapes).is_ok() {
            for &(origin, ref states) in self.absorbing {
                states
                    .iter()
                    .for_each(|&state| output.batch.push(Choice { state, action: 0, origin }, &stay, |_| state));
            }
        }
        output
    }

    /// The states that a broken rule was meant for are not missing their rows as well.
    fn excuse(&self, statement: u32, gaps: &mut Gaps) {
        let head = parse_rule_head(self.text, self.pieces[statement as usize].span);
        let matcher = head.and_then(|head| Resolver::new(self.scope, self.text).matcher(&head.pattern));
        gaps.excuse(matcher.ok());
    }

    fn clash(&self, clash: &Clash) -> Box<Diagnostic> {
        let head = |statement: u32| {
            let span = self.pieces[statement as usize].span;
            parse_rule_head(self.text, span).map_or((span, false), |head| (head.span, head.action.is_some()))
        };
        let [a, b] = clash.origins;
        let (first, later, state) = (head(a.min(b)), head(a.max(b)), self.scope.states.name(clash.state));
        let (message, help) = match &clash.action {
            Some(action) => (
                format!("`{state}` has two rows for the action `{action}`"),
                "join them with `|` to allow either, or part them with `if`",
            ),
            None if first.1 || later.1 => {
                (format!("`{state}` has a row with an action and one without"), "give both an action with `do`")
            }
            None => (
                format!("`{state}` has two rows"),
                "join them with `|` to allow either, part them with `if`, or give each an action with `do`",
            ),
        };
        Diagnostic::new(Code::DuplicateRow, later.0, message)
            .label("a second row")
            .also(first.0, "the first row")
            .help(help)
    }
}

/// Runs a rule into `output`; or, if it is large, in shares that go to `finished` in order.
fn run(rule: &Rule, output: &mut Output, finished: &mut Vec<Output>, meter: &Meter) -> Checked<Outcome> {
    let count = (rule.measure(meter)? / TASK_STEPS).min(64.0) as usize;
    if count < 2 || !rule.matcher.is_family() {
        return rule.run(Share::ALL, output, meter);
    }
    let share = |index| {
        let mut output = Output::default();
        rule.run(Share { index, count }, &mut output, meter).map(|outcome| (output, outcome))
    };
    let shares: Vec<_> = (0..count).into_par_iter().map(share).collect();
    finished.push(std::mem::take(output));
    shares.into_iter().try_fold(Outcome::default(), |all, share| {
        let (output, outcome) = share?;
        finished.push(output);
        Ok(Outcome { matched: all.matched || outcome.matched, pinned: all.pinned.or(outcome.pinned) })
    })
}

fn mixed_time(probabilities: Span, rates: Span) -> Box<Diagnostic> {
    let mut rows = [(probabilities, "probabilities"), (rates, "rates")];
    rows.sort();
    Diagnostic::new(
        Code::MixedTime,
        rows[1].0,
        format!("this row has {}, but an earlier one has {}", rows[1].1, rows[0].1),
    )
    .label(rows[1].1)
    .also(rows[0].0, rows[0].1)
    .help("if one row has rates, all must; a state that is never left is declared `absorbing`")
}
