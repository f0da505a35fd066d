//! States without a row, or whose rule failed. They are mistakes only where a query goes on.

use super::pattern::{Matcher, Share};
use super::scope::{Resolver, Scope};
use crate::diagnostic::{Code, Diagnostic, Span, counted};
use crate::model::{Model, Query};
use crate::syntax::parse_rule;

#[derive(Debug, Default)]
pub struct Gaps {
    /// Each failing rule with a state that it fails at, in the order of the text and then of states.
    pub failures: Vec<(Span, u32)>,
    /// Where each family is declared. Empty if the model has no text.
    pub declarations: Vec<Span>,
    excused: Vec<bool>,
    all_excused: bool,
}

impl Gaps {
    /// Stops reporting missing rows for these states; without a pattern, for any.
    pub fn excuse(&mut self, matcher: Option<Matcher>) {
        let mut mark = |state: u32, _: &mut Vec<i64>| {
            self.excused.resize(self.excused.len().max(state as usize + 1), false);
            self.excused[state as usize] = true;
            Ok(())
        };
        self.all_excused |=
            matcher.is_none_or(|matcher| matcher.for_each(Share::ALL, &mut Vec::new(), &mut mark).is_err());
    }

    /// The gaps at states where one of the `queries` does not stop. With no query, that is all of them.
    pub fn met_by(&self, queries: &[Query], model: &Model, scope: &Scope, text: &str) -> Vec<Diagnostic> {
        let mut stopped = vec![!queries.is_empty(); model.state_count()];
        for query in queries {
            let stops = model.mask(&query.stops().collect::<Vec<_>>());
            stopped.iter_mut().zip(stops).for_each(|(all, stops)| *all &= stops);
        }
        let mut errors = self.failures(|state| !stopped[state as usize], scope, text);
        self.failures.iter().for_each(|&(_, state)| stopped[state as usize] = true);
        stopped.iter_mut().zip(&self.excused).for_each(|(stopped, excused)| *stopped |= excused);
        for (index, family) in model.states.families().iter().enumerate().filter(|_| !self.all_excused) {
            let mut missing =
                family.states.clone().filter(|&state| !stopped[state as usize] && model.rows(state).is_empty());
            let Some(state) = missing.next() else { continue };
            let (name, written) = (model.state_name(state), model.states.written(state));
            let message = match missing.count() {
                0 => format!("`{name}` has no row"),
                more => format!("`{name}` and {} have no row", counted(more, "more state")),
            };
            let going_on = queries.iter().find(|query| query.stops().all(|stop| stop != state));
            let reason = going_on.map_or(String::new(), |query| format!("`{}` does not stop there; ", query.text));
            let error = Diagnostic::general(Code::MissingRow, message);
            let error = error
                .help(format!("{reason}add a rule `{written} -> …`, or `absorbing {written}` if it is never left"));
            let (end, gap) = (Span::at(text.len()), if text.ends_with('\n') { "" } else { "\n" });
            errors.push(*match self.declarations.get(index) {
                Some(&span) => {
                    let mut error = error.also(span, "declared here");
                    if !model.continuous {
                        let rule = format!("{gap}{written} -> {{ {written}: rest }}\n");
                        error = error.fix(format!("Add a row for `{written}`"), end, rule);
                    }
                    error.fix(format!("Make `{written}` absorbing"), end, format!("{gap}absorbing {written}\n"))
                }
                None => error,
            });
        }
        errors
    }

    /// For each rule, its failure at the first state that is `needed`.
    pub fn failures(&self, needed: impl Fn(u32) -> bool, scope: &Scope, text: &str) -> Vec<Diagnostic> {
        let first_failure = |failures: &[(Span, u32)]| {
            let &(span, state) = failures.iter().find(|(_, state)| needed(*state))?;
            Some(*Resolver::new(scope, text).rule(&parse_rule(text, span).ok()?, 0)?.failure_at(state)?)
        };
        self.failures.chunk_by(|a, b| a.0 == b.0).filter_map(first_failure).collect()
    }
}
