//! Results as tables for a person, with only the digits that are proven.

use std::io::{Result, Write};

use imcc::{Answer, Side, Wide, counted, printable};
use unicode_width::UnicodeWidthStr;

use super::solve::Run;

/// A longer table shows only its first and last rows.
const LONGEST: usize = 60;
const ENDS: [usize; 2] = [20, 10];

/// Columns of text. The last few hold numbers and are aligned to the right.
pub struct Table {
    head: Vec<String>,
    numeric: usize,
}

impl Table {
    pub fn new(head: impl IntoIterator<Item = impl ToString>, numeric: usize) -> Self {
        Self { head: head.into_iter().map(|title| title.to_string()).collect(), numeric }
    }

    /// Writes `count` rows. If there is a `hint` on how to see them all, a long table is shortened.
    pub fn write(
        &self,
        count: usize,
        row: impl Fn(usize) -> Vec<String>,
        hint: Option<&str>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let skipped = if hint.is_some() && count > LONGEST { ENDS[0]..count - ENDS[1] } else { count..count };
        let rows = std::iter::once(self.head.clone()).chain((0..skipped.start).chain(skipped.end..count).map(row));
        let rows: Vec<Vec<String>> = rows.map(|cells| cells.iter().map(|cell| printable(cell)).collect()).collect();
        let widths: Vec<usize> = (0..self.head.len())
            .map(|column| rows.iter().map(|cells| cells[column].width()).max().unwrap_or(0).min(80))
            .collect();
        for (index, cells) in rows.iter().enumerate() {
            let mut line = String::new();
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                line.extend(if column + self.numeric < cells.len() {
                    ["  ", cell, &padding]
                } else {
                    ["  ", &padding, cell]
                });
            }
            writeln!(out, "{}", line.trim_end())?;
            if index == skipped.start && !skipped.is_empty() {
                writeln!(out, "  … {}; {}", counted(skipped.len(), "more row"), hint.unwrap_or_default())?;
            }
        }
        Ok(())
    }
}

/// One table per query.
pub fn write(runs: &[Run], precision: f64, is_whole: bool, out: &mut dyn Write) -> Result<()> {
    for (index, (is_probability, first)) in runs[0].results.iter().enumerate() {
        let parts: Vec<(&Run, &Answer)> =
            runs.iter().flat_map(|run| run.results[index].1.iter().map(move |answer| (run, answer))).collect();
        let has_horizons = parts.iter().any(|(_, answer)| answer.horizon != first[0].horizon);
        writeln!(out, "{}{}", if index > 0 { "\n" } else { "" }, printable(&title(first)))?;
        let shown = |answer: &Answer, side: &Side, at: usize| match (side.values[at], side.error()) {
            (_, 0.0) if !side.fractions.is_empty() => side.text(at),
            // The graph has decided these, whatever became of the others.
            (value, _) if value.is_infinite() || value == Wide::ZERO && answer.horizon.is_none() => side.text(at),
            (_, f64::INFINITY) if side.iterations() == 0 => "?".into(),
            (value, error) => {
                value.to_proven(if answer.converged() { answer.error } else { error }, precision, *is_probability)
            }
        };
        let ends: Vec<usize> = parts
            .iter()
            .scan(0, |end, (_, answer)| Some(*end + answer.states.len()).inspect(|sum| *end = *sum))
            .collect();
        let row = |row: usize| {
            let part = ends.partition_point(|&end| end <= row);
            let ((run, answer), at) = (parts[part], row + parts[part].1.states.len() - ends[part]);
            let lead = run
                .constants
                .iter()
                .map(|(_, value)| value.clone())
                .chain(answer.horizon.filter(|_| has_horizons).map(|horizon| horizon.to_string()));
            lead.chain([
                run.names.of(answer.states[at]),
                shown(answer, &answer.lower, at),
                shown(answer, &answer.upper, at),
            ])
            .collect()
        };
        let head = runs[0]
            .constants
            .iter()
            .map(|(name, _)| name.as_str())
            .chain(has_horizons.then_some("within"))
            .chain(["state", "lower", "upper"]);
        let hint = (!is_whole).then_some("`--all` or `--format csv` lists them, and `--from SET` picks states");
        Table::new(head, 2).write(ends.last().copied().unwrap_or(0), row, hint, out)?;
        writeln!(out, "{}", verdict(parts.iter().map(|(_, answer)| *answer)))?;
        parts.iter().try_for_each(|(run, answer)| trace(run, answer, is_whole, out))?;
    }
    Ok(())
}

/// The query, with the range of horizons if it has one.
pub fn title(answers: &[Answer]) -> String {
    match (answers[0].horizon, answers[answers.len() - 1].horizon) {
        (Some(first), Some(last)) if first < last => {
            answers[0].query.replacen(&format!("within {first}"), &format!("within {first}..{last}"), 1)
        }
        _ => answers[0].query.clone(),
    }
}

pub fn verdict<'a>(answers: impl Iterator<Item = &'a Answer> + Clone) -> String {
    let error = answers.clone().map(|answer| answer.error).fold(0.0, f64::max);
    let most = |side: fn(&Answer) -> &Side| answers.clone().map(|answer| side(answer).iterations()).max().unwrap_or(0);
    let effort = match (
        answers.clone().next().map_or("", |answer| answer.method),
        most(|answer| &answer.lower),
        most(|answer| &answer.upper),
    ) {
        ("sweeps", lower, upper) => counted(lower.max(upper) as usize, "step"),
        (method, lower, upper) => format!("{}, {lower} and {upper} iterations", method.replace('-', " ")),
    };
    // Rounded up, so that it is still a bound.
    let bound = format!("{:.0e}", error + 0.5 * 10f64.powf(error.log10().floor()));
    match answers.clone().all(Answer::converged) {
        true if error == 0.0 => format!("exact ({effort})"),
        true => format!("proven to a relative error of {bound} ({effort})"),
        false if error.is_finite() => format!("NOT CONVERGED: proven only to a relative error of {bound} ({effort})"),
        false => format!("NOT CONVERGED: no digit is proven ({effort})"),
    }
}

fn trace(run: &Run, answer: &Answer, is_whole: bool, out: &mut dyn Write) -> Result<()> {
    const WIDEST: usize = 8;
    let columns = if is_whole { answer.states.len() } else { answer.states.len().min(WIDEST) };
    for (name, side) in
        [("lower", &answer.lower), ("upper", &answer.upper)].into_iter().filter(|(_, side)| !side.trace.is_empty())
    {
        writeln!(
            out,
            "\niterates of the {name} bound{}",
            if columns < answer.states.len() { ", at the first states" } else { "" }
        )?;
        let head =
            std::iter::once("n".to_string()).chain(answer.states[..columns].iter().map(|&state| run.names.of(state)));
        let row = |n: usize| {
            std::iter::once(n.to_string())
                .chain(side.trace[n][..columns].iter().map(|value| value.to_digits(8)))
                .collect()
        };
        Table::new(head, columns).write(side.trace.len(), row, (!is_whole).then_some("`--all` lists them"), out)?;
    }
    Ok(())
}
