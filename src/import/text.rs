//! Writes an estimate as a model that a person can go on editing.

use std::fmt::Write;

use super::estimate::{Estimate, percent};
use super::{Uncertainty, Values};
use crate::formats::{free_name, one_line};
use crate::model::Entry;
use crate::number::Rational;
use crate::syntax::quote;

const WIDTH: usize = 100;

pub fn model(estimate: &Estimate, source: &str, notes: &[String]) -> String {
    let names: Vec<_> = estimate.states.iter().map(|name| quote(name)).collect();
    let set = |states: &[u32]| list(states.iter().map(|&state| &*names[state as usize]));
    let mut text = String::new();
    let origin = format!("Made by `imcc import` from {source}.");
    for note in std::iter::once(&origin).chain(notes) {
        let _ = writeln!(text, "# {}", wrapped(one_line(note).split(' '), " ", "\n# "));
    }
    text.push('\n');
    let kind = match &estimate.uncertainty {
        _ if estimate.values == Values::Rates => "rates ".into(),
        _ if estimate.rows.is_empty() => String::new(),
        Some(Uncertainty::Confidence(level)) => {
            let level = level.to_decimal().map_or_else(|| level.to_literal(), |_| percent(level));
            let _ = writeln!(text, "const confidence_level = {level}");
            let _ = writeln!(text, "const row_level = 1 - (1 - confidence_level) / {}\n", estimate.rows.len());
            "confidence(row_level) ".into()
        }
        Some(Uncertainty::Idm(strength)) => {
            let _ = writeln!(text, "const strength = {}\n", strength.to_literal());
            "idm(strength) ".into()
        }
        Some(Uncertainty::Normalize) => "normalized ".into(),
        Some(Uncertainty::Rounded(_)) | None => String::new(),
    };
    let _ = writeln!(text, "states {}", list(names.iter().map(|name| &**name)));
    if !estimate.absorbing.is_empty() {
        let _ = writeln!(text, "absorbing {}", set(&estimate.absorbing));
    }
    let goal = free_name("goal", |name| estimate.states.iter().any(|state| state == name));
    let _ = match &estimate.targets[..] {
        [] => writeln!(text, "# Name the states to reach: target {goal} = {}", names[names.len() - 1]),
        targets => writeln!(text, "target {goal} = {}", set(targets)),
    };
    text.push('\n');

    let entry = |Entry { state, lower, upper, .. }: &Entry| {
        let number = |value: &Rational| match value.to_decimal() {
            Some(_) => estimate.spell(value),
            None => value.to_literal(),
        };
        let value = if lower == upper { number(lower) } else { format!("[{}, {}]", number(lower), number(upper)) };
        format!("{}: {value}", names[*state as usize])
    };
    for rows in estimate.rows.chunk_by(|a, b| a.0 == b.0) {
        let mut head = format!("{} ->", names[rows[0].0 as usize]);
        for (_, period, entries) in rows {
            let entries: Vec<String> = entries.iter().map(entry).collect();
            let _ = match list(entries.iter().map(String::as_str)) {
                lines if lines.contains('\n') => write!(text, "{head} {kind}{{\n  {lines},\n}}"),
                line => write!(text, "{head} {kind}{{ {line} }}"),
            };
            let _ = if estimate.periods > 1 { writeln!(text, "  # period {}", period + 1) } else { writeln!(text) };
            head = "  |".into();
        }
    }
    text
}

fn list<'a>(items: impl Iterator<Item = &'a str>) -> String {
    wrapped(items, ", ", ",\n  ")
}

/// The items with `gap` between them, or `line_break` where a line is full.
fn wrapped<'a>(items: impl Iterator<Item = &'a str>, gap: &str, line_break: &str) -> String {
    let (mut text, mut line_start) = (String::new(), 0);
    for (index, item) in items.enumerate() {
        if index > 0 && text.len() - line_start + gap.len() + item.len() > WIDTH - 4 {
            text += line_break;
            line_start = text.len();
        } else if index > 0 {
            text += gap;
        }
        text += item;
    }
    text
}
