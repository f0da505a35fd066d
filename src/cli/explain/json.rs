//! Explanations as JSON.

use std::io::{Result, Write};

use imcc::{Bound, Explanation, Model, Share};
use rayon::prelude::*;
use serde_json::{Value, json, to_writer};

use super::BOUNDS;
use crate::cli::json::{list, number, opened, state_values, summary};

pub fn write(explanations: &[Explanation], model: &Model, out: &mut dyn Write) -> Result<()> {
    let names =
        (0..model.state_count() as u32).into_par_iter().map(|state| Value::from(model.state_name(state)).to_string());
    let names: Vec<String> = names.collect();
    write!(out, "{{\"results\":[")?;
    for (index, explanation) in explanations.iter().enumerate() {
        write!(out, "{}", if index > 0 { "," } else { "" })?;
        Writer { explanation, model, names: &names }.result(out)?;
    }
    writeln!(out, "]}}")
}

struct Writer<'a> {
    explanation: &'a Explanation<'a>,
    model: &'a Model,
    /// Each state's name as a JSON string.
    names: &'a [String],
}

impl Writer<'_> {
    fn result(&self, out: &mut dyn Write) -> Result<()> {
        let Explanation { answer, reported, .. } = self.explanation;
        write!(out, "{},\"states\":", opened(&summary(answer)))?;
        list(reported.len(), out, |at, text| {
            self.open(reported[at], text);
            state_values(answer, reported[at] as usize, text)
        })?;
        write!(out, ",\"policy\":{}", both(|bound| self.policy(bound)))?;
        let states: Vec<u32> =
            (0..self.names.len() as u32).filter(|&state| self.explanation.has_a_choice(state)).collect();
        for ((bound, side), before) in BOUNDS.into_iter().zip([",\"rows\":{", ","]) {
            write!(out, "{before}\"{side}\":")?;
            list(states.len(), out, |at, text| self.row(bound, states[at], text))?;
        }
        write!(out, "}},\"infinite\":{},\"width\":", both(|bound| self.trap(bound)))?;
        let Some(width) = self.explanation.width() else { return write!(out, "null}}") };
        write!(out, "{{\"state\":{},\"total\":{},\"rows\":", self.names[width.from as usize], number(width.total))?;
        list(width.shares.len(), out, |at, text| self.share(&width.shares[at], text))?;
        write!(out, "}}}}")
    }

    /// Starts the object of a state.
    fn open(&self, state: u32, text: &mut Vec<u8>) {
        text.extend(b"{\"state\":");
        text.extend(self.names[state as usize].as_bytes());
    }

    fn row(&self, bound: Bound, state: u32, text: &mut Vec<u8>) -> Result<()> {
        self.open(state, text);
        text.extend(b",\"action\":");
        to_writer(&mut *text, &self.explanation.action(bound, state))?;
        text.extend(b",\"distribution\":{");
        for (next, weight) in self.explanation.distribution(bound, state) {
            text.extend(self.names[next as usize].as_bytes());
            text.push(b':');
            to_writer(&mut *text, &number(weight))?;
            text.push(b',');
        }
        text.pop_if(|last| *last == b',');
        text.write_all(b"}}")
    }

    fn share(&self, share: &Share, text: &mut Vec<u8>) -> Result<()> {
        self.open(share.state, text);
        for (key, value) in [(",\"visits\":", share.visits), (",\"gap\":", share.gap), (",\"adds\":", share.part)] {
            text.extend(key.as_bytes());
            to_writer(&mut *text, &number(value))?;
        }
        text.write_all(b"}")
    }

    fn policy(&self, bound: Bound) -> Value {
        let rules = self.explanation.policy(bound).into_iter();
        rules.map(|rule| json!({ "action": rule.action, "states": rule.states })).collect()
    }

    fn trap(&self, bound: Bound) -> Value {
        let names = |states: &[u32]| states.iter().map(|&state| self.model.state_name(state)).collect::<Value>();
        let trap = self.explanation.trap(bound);
        trap.map(|trap| json!({ "path": names(&trap.path), "stays_in": names(&trap.states) })).into()
    }
}

fn both(of: impl Fn(Bound) -> Value) -> Value {
    BOUNDS.into_iter().map(|(bound, side)| (side, of(bound))).collect()
}
