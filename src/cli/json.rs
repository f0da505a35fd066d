//! Results as JSON. The lists of states are written by hand, since they can be millions long.

use std::io::{Result, Write};

use imcc::{Answer, Side, Wide};
use rayon::prelude::*;
use serde_json::{Value, json, to_writer};

use super::solve::Run;

pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    write!(out, "{{\n  \"model\": {},\n  \"results\": [", size(&runs[0]))?;
    for (index, (run, answer)) in runs.iter().flat_map(|run| run.answers().map(move |answer| (run, answer))).enumerate()
    {
        let mut head = summary(answer);
        if !run.constants.is_empty() {
            head["constants"] = run.constants.iter().map(|(name, value)| (name.clone(), constant(value))).collect();
            head["model"] = size(run);
        }
        write!(out, "{}\n    {},\n     \"states\": ", if index > 0 { "," } else { "" }, opened(&head))?;
        list(answer.states.len(), out, |at, text| {
            text.extend(b"\n      {\"state\":");
            to_writer(&mut *text, &run.names.of(answer.states[at]))?;
            state_values(answer, at, text)
        })?;
        write!(out, "}}")?;
    }
    writeln!(out, "\n  ]\n}}")
}

/// An object without its closing brace, so that more fields can follow.
pub fn opened(object: &Value) -> String {
    let mut text = object.to_string();
    text.pop();
    text
}

/// Writes an array whose items are made in parallel, a batch at a time.
pub fn list(count: usize, out: &mut dyn Write, item: impl Fn(usize, &mut Vec<u8>) -> Result<()> + Sync) -> Result<()> {
    const TASK: usize = 1024;
    let mut texts = vec![Vec::new(); count.div_ceil(TASK).min(16)];
    out.write_all(b"[")?;
    for first in (0..count).step_by(16 * TASK) {
        texts.par_iter_mut().enumerate().try_for_each(|(task, text)| {
            text.clear();
            (first + task * TASK..count).take(TASK).try_for_each(|at| {
                text.extend((at > 0).then_some(b','));
                item(at, text)
            })
        })?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    out.write_all(b"]")
}

/// Ends a state's object with the values at this place of the answer.
pub fn state_values(answer: &Answer, at: usize, text: &mut Vec<u8>) -> Result<()> {
    for (key, side) in [(",\"lower\":", &answer.lower), (",\"upper\":", &answer.upper)] {
        text.extend(key.as_bytes());
        to_writer(&mut *text, &value(side, at))?;
    }
    text.write_all(b"}")
}

fn size(run: &Run) -> Value {
    json!({ "states": run.names.count(), "transitions": run.transitions })
}

/// Everything about an answer but its states.
pub fn summary(answer: &Answer) -> Value {
    let both = |of: &dyn Fn(&Side) -> Value| json!({ "lower": of(&answer.lower), "upper": of(&answer.upper) });
    let mut summary = json!({
        "query": answer.query, "method": answer.method, "converged": answer.converged(), "error": number(answer.error.into()),
        "iterations": both(&|side| side.iterations().into()), "arithmetic": both(&|side| side.arithmetic().into()), "seconds": answer.seconds,
    });
    if let Some(horizon) = answer.horizon {
        summary["horizon"] = horizon.into();
    }
    if !answer.lower.trace.is_empty() || !answer.upper.trace.is_empty() {
        summary["trace"] = both(&|side| {
            side.trace.iter().map(|iterate| iterate.iter().copied().map(number).collect::<Value>()).collect()
        });
    }
    summary
}

fn value(side: &Side, at: usize) -> Value {
    if side.fractions.is_empty() { number(side.values[at]) } else { side.text(at).into() }
}

/// A number if a double holds it, and otherwise a string.
pub fn number(value: Wide) -> Value {
    value.as_f64().filter(|value| value.is_finite()).map_or_else(|| value.to_string().into(), Value::from)
}

fn constant(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(Value::is_number).unwrap_or_else(|| text.into())
}
