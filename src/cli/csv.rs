//! Results as CSV: one line per state, query, horizon and value of a sweep.

use std::io::{Result, Write};

use imcc::{Rational, Wide};

use super::solve::Run;

pub fn write(runs: &[Run], out: &mut dyn Write) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    let mut record = |cells: &mut dyn Iterator<Item = &str>| {
        writer.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => std::io::Error::other(format!("{other:?}")),
        })
    };
    let names: Vec<String> = runs[0].constants.iter().map(|(name, _)| inert(name)).collect();
    record(&mut names.iter().map(String::as_str).chain(["query", "horizon", "state", "lower", "upper", "error"]))?;
    for (run, answer) in runs.iter().flat_map(|run| run.answers().map(move |answer| (run, answer))) {
        let mut lead: Vec<String> = run.constants.iter().map(|(_, value)| inert(value)).collect();
        lead.extend([inert(&answer.query), answer.horizon.map_or(String::new(), |horizon| horizon.to_string())]);
        let error = Wide::from(answer.error).to_string();
        for (at, &state) in answer.states.iter().enumerate() {
            let cells = [inert(&run.names.of(state)), answer.lower.text(at), answer.upper.text(at)];
            record(&mut lead.iter().chain(&cells).chain([&error]).map(String::as_str))?;
        }
    }
    writer.flush()
}

/// Keeps a spreadsheet from running a name as a formula, and a terminal from obeying it.
fn inert(text: &str) -> String {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t']) && Rational::parse(text).is_none();
    format!("{}{}", if is_formula { "'" } else { "" }, imcc::printable(text))
}
