//! Results as JSON. The lists of states are written by hand, since they can be millions long.

use std::io::{Result, Write};

use imcc::{Answer, Side, Wide};
use serde_json::{Value, json};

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
        let head = head.to_string();
        write!(out, "{}\n    {},\n     \"states\": [", if index > 0 { "," } else { "" }, &head[..head.len() - 1])?;
        for (at, &state) in answer.states.iter().enumerate() {
            out.write_all(if at > 0 { b",\n      {\"state\":" } else { b"\n      {\"state\":" })?;
            serde_json::to_writer(&mut *out, &run.names.of(state))?;
            for (key, side) in [(",\"lower\":", &answer.lower), (",\"upper\":", &answer.upper)] {
                out.write_all(key.as_bytes())?;
                serde_json::to_writer(&mut *out, &value(side, at))?;
            }
            out.write_all(b"}")?;
        }
        write!(out, "]}}")?;
    }
    writeln!(out, "\n  ]\n}}")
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

pub fn value(side: &Side, at: usize) -> Value {
    if side.fractions.is_empty() { number(side.values[at]) } else { side.text(at).into() }
}

/// A number if a double holds it, and otherwise a string.
pub fn number(value: Wide) -> Value {
    value.as_f64().filter(|value| value.is_finite()).map_or_else(|| value.to_string().into(), Value::from)
}

fn constant(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(Value::is_number).unwrap_or_else(|| text.into())
}
