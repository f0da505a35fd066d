//! An explanation as tables.

use std::io::{Result, Write};

use imcc::{Explanation, Model, Settings, Wide, printable};

use super::{BOUNDS, HINT};
use crate::cli::check::some_of;
use crate::cli::table::{Table, verdict};

pub struct Report<'a> {
    pub explanation: &'a Explanation<'a>,
    pub model: &'a Model,
    pub hint: Option<&'a str>,
    pub out: &'a mut dyn Write,
}

impl Report<'_> {
    pub fn write(&mut self, settings: &Settings, is_probability: bool) -> Result<()> {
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
        if width.shares.is_empty() {
            return writeln!(
                self.out,
                "  no split among the rows adds up; a finer `--precision` or a larger `--budget` may find one"
            );
        }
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
