//! `imcc check`.

use std::io::Write;

use imcc::{Diagnostic, Diagnostics, Model, Program, Reachability, counted, printable};
use serde_json::{Value, json};

use super::input::Input;
use super::{Failure, Outcome, terminal};

/// Report errors and warnings, and the reachability condition for each target
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let loaded = self.input.load(&[]);
        let found = loaded.as_ref().map_or_else(Diagnostics::clone, imcc::lint);
        let program = loaded.ok().filter(|_| !found.has_errors());
        match self.format {
            Format::Human => {
                terminal::report(&found);
                program.iter().try_for_each(|program| describe(program, out))?;
            }
            Format::Json => writeln!(out, "{:#}", as_json(&found, program.as_ref()))?,
        }
        if found.has_errors() { Err(Failure::Input(Diagnostics::default())) } else { Ok(()) }
    }
}

/// The first few of the states by name.
pub fn some_of(model: &Model, states: &[u32]) -> String {
    const MOST: usize = 6;
    let names: Vec<String> = states.iter().take(MOST).map(|&state| printable(&model.state_name(state))).collect();
    names.join(", ")
        + &if states.len() > MOST { format!(" and {}", counted(states.len() - MOST, "other")) } else { String::new() }
}

fn describe(program: &Program, out: &mut dyn Write) -> std::io::Result<()> {
    let model = program.model();
    writeln!(
        out,
        "The model is valid: {}, {}.",
        counted(model.state_count(), "state"),
        counted(model.transition_count(), "transition")
    )?;
    if let Some((rows, level)) = program.joint_confidence() {
        writeln!(
            out,
            "Its {} hold together at a confidence level of at least {}%.",
            counted(rows, "`confidence` row"),
            (level * 1e4 + 1e-6).floor() / 100.0
        )?;
    }
    for verdict in Reachability::of(model) {
        writeln!(
            out,
            "The reachability condition {} for the target `{}`.",
            if verdict.holds() { "holds" } else { "fails" },
            printable(&verdict.target)
        )?;
        let groups = [
            ("a chain can get stuck among", &verdict.stuck),
            ("no chain reaches it from", &verdict.cut_off),
            ("a chain can get there from", &verdict.at_risk),
        ];
        for (remark, states) in [groups[0], groups[2], groups[1]].into_iter().filter(|(_, states)| !states.is_empty()) {
            writeln!(out, "  {remark}: {}", some_of(model, states))?;
        }
    }
    Ok(())
}

fn as_json(found: &Diagnostics, program: Option<&Program>) -> Value {
    let diagnostic = |diagnostic: &Diagnostic| {
        let (start, end) = diagnostic.positions();
        json!({
            "severity": if diagnostic.is_error() { "error" } else { "warning" }, "code": diagnostic.code.name(),
            "message": diagnostic.message, "help": diagnostic.help, "file": diagnostic.source.as_ref().map(|source| source.name()),
            "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
        })
    };
    let mut report = json!({ "diagnostics": found.0.iter().map(diagnostic).collect::<Value>() });
    if let Some(program) = program {
        let model = program.model();
        let names = |states: &[u32]| states.iter().map(|&state| model.state_name(state)).collect::<Value>();
        let target = |verdict: Reachability| json!({ "target": verdict.target, "holds": verdict.holds(), "stuck": names(&verdict.stuck), "at_risk": names(&verdict.at_risk), "cut_off": names(&verdict.cut_off) });
        report["model"] = json!({ "states": model.state_count(), "transitions": model.transition_count(), "joint_confidence": program.joint_confidence().map(|(_, level)| level) });
        report["reachability"] = Reachability::of(model).into_iter().map(target).collect();
    }
    report
}
