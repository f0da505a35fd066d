//! Writes a model as `.imc` text with one rule for each state and action, in exact numbers.

use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{bounds, entry_cost, in_pieces, literal, row_cost, unit};
use crate::compile::Program;
use crate::diagnostic::Checked;
use crate::formats::{free_name, one_line};
use crate::model::{Constraint, Kind, Model, Query};
use crate::number::Rational;
use crate::syntax::quote;

pub fn imc(program: &Program) -> Checked<Vec<u8>> {
    let model = program.model();
    let mut text = program.declarations();
    if let Some(start) = &model.start {
        let _ = writeln!(text, "start {}", set(model, start));
    }
    for (name, states) in &model.targets {
        let _ = writeln!(text, "target {} = {}", quote(name), set(model, states));
    }
    text.push('\n');

    // The rules of a run of states, and their entries in each cost.
    let empty = || (String::new(), vec![String::new(); model.costs.len()]);
    let pieces = in_pieces(model, empty, |(rules, costs), state| {
        for (head, rows) in heads(model, state) {
            let alternatives: Vec<String> = rows.clone().map(|index| row(model, state, index)).collect();
            let _ = writeln!(rules, "{head} -> {}", alternatives.join("\n  | "));
            for (index, entries) in costs.iter_mut().enumerate() {
                cost_entries(model, index, &head, rows.clone(), entries);
            }
        }
        Ok(())
    })?;
    text.extend(pieces.iter().map(|(rules, _)| rules.as_str()));
    for (index, cost) in model.costs.iter().enumerate() {
        let entries: String = pieces.iter().map(|(_, costs)| costs[index].as_str()).collect();
        let _ = writeln!(text, "\ncost {} {{\n{entries}}}", quote(&cost.name));
    }

    let defaults = model.targets().map(|(name, _)| format!("time to {}", quote(name)));
    if !defaults.eq(program.queries().iter().map(Query::text)) {
        text.push('\n');
        text.extend(program.queries().iter().map(|asked| format!("query {}\n", query(model, asked))));
    }
    Ok(text.into_bytes())
}

fn set(model: &Model, states: &[u32]) -> String {
    let line = |states: &[u32]| states.iter().map(|&state| model.states.written(state)).collect::<Vec<_>>().join(", ");
    match &states.chunks(10).map(line).collect::<Vec<_>>()[..] {
        [] => "{}".into(),
        [_] if states.len() == 1 => line(states),
        [only] => format!("{{ {only} }}"),
        lines => format!("{{\n  {},\n}}", lines.join(",\n  ")),
    }
}

/// The text before `->` for each choice of a state. Other tools let actions share a name; rules cannot.
fn heads(model: &Model, state: u32) -> Vec<(String, Range<usize>)> {
    let (written, is_alone) = (model.states.written(state), model.choices(state).nth(1).is_none());
    let mut taken = FxHashSet::default();
    let head = |(position, rows): (usize, Range<usize>)| match model.action(rows.start).map(one_line) {
        Some(action) if !is_alone || action != "0" => {
            let wanted = if taken.contains(&action) { format!("{action}_{position}") } else { action };
            let name = free_name(&wanted, |name| taken.contains(name));
            let head = format!("{written} do {}", quote(&name));
            taken.insert(name);
            (head, rows)
        }
        _ => (written.clone(), rows),
    };
    model.choices(state).enumerate().map(head).collect()
}

fn row(model: &Model, state: u32, index: usize) -> String {
    let successors = model.successors(index);
    let names: Vec<String> = successors.iter().map(|&next| model.states.written(next)).collect();
    model.with_exact_shape(index, |shape| {
        let bounds = bounds(&shape);
        let listed = (0..names.len()).filter(|&at| !model.continuous || successors[at] != state);
        let entries: Vec<String> = listed.map(|at| format!("{}: {}", names[at], literal(&bounds[at], false))).collect();
        let entries = if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) };
        match (shape.kind, shape.polytope) {
            _ if model.continuous => format!("rates {entries}"),
            _ if names.len() == 1 => names[0].clone(),
            (Kind::Ball, _) => format!("total_variation({}) {entries}", (shape.slack * &unit(&shape)).to_literal()),
            (_, Some(polytope)) => {
                let relations: Vec<_> = polytope.constraints.iter().filter_map(|each| relation(each, &names)).collect();
                if relations.is_empty() { entries } else { format!("{entries} where {}", relations.join(" and ")) }
            }
            _ => entries,
        }
    })
}

/// The constraint as text, unless all the entries that it spoke of are gone.
fn relation(constraint: &Constraint, names: &[String]) -> Option<String> {
    let terms = constraint.factors.iter().zip(names).filter(|(factor, _)| !factor.is_zero());
    let terms: Vec<String> = terms.map(|(factor, name)| format!("{} * p({name})", factor.to_literal())).collect();
    (!terms.is_empty()).then(|| format!("{} <= {}", terms.join(" + "), constraint.limit.to_literal()))
}

/// Adds what a choice costs. The rows of a choice set share their costs, since one rule made them.
fn cost_entries(model: &Model, index: usize, head: &str, rows: Range<usize>, text: &mut String) {
    let cost = &model.costs[index];
    let own = row_cost(cost, rows.start);
    if own != [Rational::ZERO; 2] {
        let _ = writeln!(text, "  {head}: {},", literal(&own, false));
    }
    let mut seen = FxHashSet::default();
    for row in rows.filter(|_| cost.has_entry_costs()) {
        for (entry, &next) in model.entries(row..row + 1).zip(model.successors(row)) {
            let amount = entry_cost(cost, entry);
            if !amount[1].is_zero() && seen.insert(next) {
                let _ = writeln!(text, "  {head} -> {}: {},", model.states.written(next), literal(&amount, false));
            }
        }
    }
}

/// The query from its checked parts, because its own text may use constants that are not written.
fn query(model: &Model, query: &Query) -> String {
    let named = |states: &[u32]| match model.targets.iter().find(|(_, target)| target[..] == *states) {
        Some((name, _)) => quote(name).into(),
        None => set(model, states),
    };
    query.spell(model, named)
}
