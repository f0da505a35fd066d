//! `cost` statements.

use super::declarations::no_match;
use super::pattern::{Share, passes};
use super::scope::{Resolver, suggest};
use super::wording::offer_interval;
use crate::diagnostic::{Checked, Code, Diagnostic, nearest};
use crate::model::{Cost, Model};
use crate::syntax::ast::CostEntry;

impl Resolver<'_> {
    /// Adds one entry to `cost`. Unless the model is `complete`, some of its rows are lost to mistakes.
    pub fn cost_entry(&mut self, entry: &CostEntry, model: &Model, complete: bool, cost: &mut Cost) -> Checked<()> {
        self.bound.clear();
        let source = self.matcher(&entry.head.pattern)?;
        let destination = entry.destination.as_ref().map(|pattern| self.matcher(pattern)).transpose()?;
        let guard = entry.head.guard.as_ref().map(|guard| self.condition(guard));
        let term = self.number(&entry.amount);
        let action = entry.head.action.as_ref().map(|name| {
            model.actions.iter().position(|action| *action == name.text).ok_or_else(|| {
                let error =
                    Diagnostic::new(Code::UnknownAction, name.span, format!("no rule has the action `{}`", name.text));
                match nearest(&name.text, model.actions.iter().map(String::as_str)) {
                    _ if !complete => Diagnostic::echo(),
                    Some(near) => suggest(error, name.span, near),
                    None => error.help("an action is named in a rule, as in `worn do repair -> good`"),
                }
            })
        });
        let action = action.transpose()?;
        let amount = |indices: &[i64]| {
            let value = term.value(indices)?;
            match value.ends() {
                (lower, _) if lower.sign().is_lt() => {
                    let error =
                        Diagnostic::new(Code::NegativeCost, term.span, format!("the cost {value} reaches below 0"));
                    Err(match entry.amount.as_rising_dash() {
                        Some(ends) => offer_interval(error, ends.map(|end| end.span), self.text),
                        None => error.help("costs are never negative; declare gains as a second cost"),
                    })
                }
                (lower, upper) => Ok([lower.clone(), upper.clone()]),
            }
        };
        let mut matched = false;
        let mut charge = |state: u32, indices: &mut Vec<i64>| -> Checked<()> {
            let bound = indices.len();
            matched |= destination.is_none() && action.is_none() && passes(&guard, indices).unwrap_or(false);
            for row in model.rows(state).filter(|&row| action.is_none() || model.action_id(row) == action) {
                let Some(destination) = &destination else {
                    if passes(&guard, indices)? {
                        matched = true;
                        cost.add_to_row(row, &amount(indices)?);
                    }
                    continue;
                };
                // In continuous time, staying is no jump.
                for (at, &next) in model
                    .entries(row..row + 1)
                    .zip(model.successors(row))
                    .filter(|(_, next)| !model.continuous || **next != state)
                {
                    if destination.matches(next, indices)? && passes(&guard, indices)? {
                        matched = true;
                        cost.add_to_entry(model, at, &amount(indices)?);
                    }
                    indices.truncate(bound);
                }
            }
            Ok(())
        };
        source.for_each(Share::ALL, &mut Vec::new(), &mut |state, indices| {
            charge(state, indices).map_err(|error| error.at_state(&model.state_name(state)))
        })?;
        if term.is_fixed() {
            amount(&[])?;
        }
        match matched || !complete {
            true => Ok(()),
            false if destination.is_none() && action.is_none() => Err(no_match(entry.head.span, "this cost")),
            false => Err(Diagnostic::new(
                Code::NoMatch,
                entry.head.span,
                "this cost matches no step that the model can take",
            )
            .help("check it against the rules")),
        }
    }
}
