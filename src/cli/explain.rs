//! `imcc explain`.

use std::io::{Result, Write};

use imcc::{Bound, Explanation, Model, Settings, Wide, printable};
use serde_json::{Value, json};

use super::check::some_of;
use super::input::Input;
use super::json::{number, summary, value};
use super::solve::{Effort, require_precision};
use super::table::{Table, verdict};
use super::{Outcome, progress, terminal};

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
                (None, Format::Json) => results.push(as_json(&explanation, model)),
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
            writeln!(out, "{}", json!({ "results": results }))?;
        }
        Ok(())
    }
}

struct Report<'a> {
    explanation: &'a Explanation<'a>,
    model: &'a Model,
    hint: Option<&'a str>,
    out: &'a mut dyn Write,
}

impl Report<'_> {
    fn write(&mut self, settings: &Settings, is_probability: bool) -> Result<()> {
        let (Explanation { answer, reported, .. }, model) = (self.explanation, self.model);
        let shown = |side: &imcc::Side, state: u32| {
            side.values[state as usize].to_proven(answer.error, settings.precision, is_probability)
        };
        let row = |at: usize| {
            vec![model.state_name(reported[at]), shown(&answer.lower, reported[at]), shown(&answer.upper, reported[at])]
        };
        Table::new(["state", "lower", "upper"], 2).write(reported.len(), row, self.hint, self.out)?;
        writeln!(self.out, "{}", verdict([answer].into_iter()))?;
        self.policies()?;
        self.traps()?;
        self.width()?;
        self.distributions()
    }

    fn policies(&mut self) -> Result<()> {
        for (bound, name) in BOUNDS.into_iter().filter(|_| self.model.has_actions()) {
            let rules = self.explanation.policy(bound);
            writeln!(self.out, "\nThe policy at the {name} bound")?;
            Table::new(["action", "states"], 0).write(
                rules.len(),
                |at| vec![rules[at].action.clone(), rules[at].states.clone()],
                Some(HINT),
                self.out,
            )?;
        }
        Ok(())
    }

    fn traps(&mut self) -> Result<()> {
        for (name, trap) in BOUNDS.into_iter().filter_map(|(bound, name)| Some((name, self.explanation.trap(bound)?))) {
            let mut path: Vec<String> =
                trap.path.iter().map(|&state| printable(&self.model.state_name(state))).collect();
            writeln!(self.out, "\nWhy the {name} bound is infinite at {}", path[0])?;
            if path.len() > 12 {
                path.splice(6..path.len() - 5, ["…".to_string()]);
            }
            if path.len() > 1 {
                writeln!(self.out, "  the chain can go {}", path.join(" -> "))?;
            }
            writeln!(self.out, "  it can stay for ever in {}", some_of(self.model, &trap.states))?;
        }
        Ok(())
    }

    fn width(&mut self) -> Result<()> {
        const MOST: usize = 10;
        let Some(width) = self.explanation.width() else { return Ok(()) };
        writeln!(
            self.out,
            "\nWhat makes the interval at {} {} wide",
            printable(&self.model.state_name(width.from)),
            width.total.to_digits(4)
        )?;
        let percent = |part: Wide| 100.0 * width.fraction(part);
        let shares: Vec<_> = width.shares.iter().take(MOST).take_while(|share| percent(share.part) > 1e-4).collect();
        let row = |at: usize| {
            let share = shares[at];
            vec![
                self.model.state_name(share.state),
                share.visits.to_digits(4),
                share.gap.to_digits(4),
                share.part.to_digits(4),
                format!("{:.1}%", percent(share.part)),
            ]
        };
        Table::new(["row", "visits", "gap", "adds", "share"], 4).write(shares.len(), row, None, self.out)?;
        let rest: f64 = width.shares[shares.len()..].iter().map(|share| percent(share.part)).sum();
        if rest.abs() >= 0.05 {
            writeln!(self.out, "  the other rows add {rest:.1}%")?;
        }
        Ok(())
    }

    fn distributions(&mut self) -> Result<()> {
        const WIDEST: usize = 6;
        let states: Vec<u32> =
            (0..self.model.state_count() as u32).filter(|&state| self.explanation.has_a_choice(state)).collect();
        if states.is_empty() {
            return Ok(());
        }
        writeln!(self.out, "\nThe rows at each bound")?;
        let row = |at: usize| {
            let (state, (bound, name)) = (states[at / 2], BOUNDS[at % 2]);
            let moves = self.explanation.distribution(bound, state);
            let entries = moves.iter().take(WIDEST).map(|(next, weight)| {
                format!("{}: {}", self.model.state_name(*next), weight.to_proven(1e-15, 1e-6, true))
            });
            let entries: Vec<String> = entries.chain((moves.len() > WIDEST).then(|| "…".into())).collect();
            let action = self.explanation.action(bound, state).map_or(String::new(), |action| format!(" do {action}"));
            vec![self.model.state_name(state) + &action, name.into(), format!("{{ {} }}", entries.join(", "))]
        };
        Table::new(["state", "bound", "row"], 0).write(2 * states.len(), row, self.hint, self.out)
    }
}

fn as_json(explanation: &Explanation, model: &Model) -> Value {
    let (answer, name) = (&explanation.answer, |state: u32| model.state_name(state));
    let names = |states: &[u32]| states.iter().copied().map(name).collect::<Value>();
    let mut result = summary(answer);
    let state = |&state: &u32| json!({ "state": name(state), "lower": value(&answer.lower, state as usize), "upper": value(&answer.upper, state as usize) });
    result["states"] = explanation.reported.iter().map(state).collect();
    for (bound, side) in BOUNDS {
        let row = |state: u32| {
            let moves: Value = explanation
                .distribution(bound, state)
                .into_iter()
                .map(|(next, weight)| (name(next), number(weight)))
                .collect();
            json!({ "state": name(state), "action": explanation.action(bound, state), "distribution": moves })
        };
        result["policy"][side] = explanation
            .policy(bound)
            .into_iter()
            .map(|rule| json!({ "action": rule.action, "states": rule.states }))
            .collect();
        result["rows"][side] =
            (0..model.state_count() as u32).filter(|&state| explanation.has_a_choice(state)).map(row).collect();
        result["infinite"][side] = explanation
            .trap(bound)
            .map(|trap| json!({ "path": names(&trap.path), "stays_in": names(&trap.states) }))
            .into();
    }
    let share = |share: &imcc::Share| json!({ "state": name(share.state), "visits": number(share.visits), "gap": number(share.gap), "adds": number(share.part) });
    let width = |width: imcc::Width| json!({ "state": name(width.from), "total": number(width.total), "rows": width.shares.iter().map(share).collect::<Value>() });
    result["width"] = explanation.width().map(width).into();
    result
}
