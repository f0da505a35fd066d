//! `imcc explain`.

mod json;
mod report;

use std::io::Write;

use imcc::{Bound, Settings, printable};

use super::input::Input;
use super::solve::{Effort, require_precision};
use super::{Outcome, progress, terminal};
use report::Report;

/// Show the policy, the extreme distributions, and why a value is infinite or an interval wide
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    effort: Effort,
    /// Print the chain that attains this bound of the first query, as a precise model
    #[arg(long, value_enum, conflicts_with = "format")]
    chain: Option<Side>,
    /// How to print the explanation
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    Lower,
    Upper,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

const BOUNDS: [(Bound, &str); 2] = [(Bound::Lower, "lower"), (Bound::Upper, "upper")];
const HINT: &str = "`--format json` lists them all";

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let program = self.input.load_with_queries(&[])?;
        let (model, settings) = (program.model(), self.effort.settings(&program, &Settings::default())?);
        terminal::report(program.warnings());
        let (mut queries, skipped): (Vec<_>, Vec<_>) =
            program.queries().iter().partition(|query| query.is_stationary());
        match queries.is_empty() {
            true => queries = skipped,
            false => skipped.iter().for_each(|query| {
                terminal::note(&format!(
                    "`{}` is left out: it counts steps, so no single chain explains it",
                    query.text()
                ))
            }),
        }
        let mut results = Vec::new();
        for (index, query) in queries.iter().enumerate() {
            let explanation = progress::showing(&settings.monitor, || imcc::explain(&program, query, &settings))?;
            require_precision([&explanation.answer].into_iter(), "")?;
            match (self.chain, self.format) {
                (Some(side), _) => return Ok(out.write_all(explanation.chain(BOUNDS[side as usize].0).as_bytes())?),
                (None, Format::Json) => results.push(explanation),
                (None, Format::Table) => {
                    writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, printable(query.text()))?;
                    Report {
                        explanation: &explanation,
                        model,
                        hint: (!self.effort.is_explicit()).then_some(HINT),
                        out,
                    }
                    .write(&settings, query.is_probability())?;
                }
            }
        }
        if let Format::Json = self.format {
            json::write(&results, model, out)?;
        }
        Ok(())
    }
}
