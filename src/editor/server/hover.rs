//! What a name stands for, and the bounds that a rule really gives.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::analysis::Analysis;
use super::document::Document;
use super::requests::{PATIENCE, Params, Reply};
use crate::compile::Program;
use crate::diagnostic::{Code, Span, counted, printable};
use crate::editor::index::{Occurrence, Role};
use crate::model::Model;
use crate::number::Rational;
use crate::syntax::quote;

/// The most states that are listed.
const MOST: usize = 20;

pub fn hover(document: &Document, params: &Params) -> Reply {
    let (index, cursor) = (document.index(), params.span.start);
    let name = index.at(cursor);
    let rule = index.statement_from(cursor).filter(|piece| piece.is_rule && cursor < piece.span.end);
    let analysis = (name.is_some() || rule.is_some()).then(|| document.analysis(PATIENCE)).flatten();
    let Some(analysis) = analysis else { return Ok(Value::Null) };
    let about_name = name.and_then(|name| describe(name, document, &analysis.program));
    let about_rule = rule.filter(|_| name.is_none_or(|name| name.role != Role::Constant));
    let parts: Vec<String> =
        about_name.into_iter().chain(about_rule.and_then(|rule| row(rule.span, &analysis))).collect();
    if parts.is_empty() {
        return Ok(Value::Null);
    }
    let contents = json!({ "kind": "markdown", "value": fenced(&parts.join("\n\n")) });
    Ok(match name {
        Some(name) => json!({ "contents": contents, "range": document.range(name.span) }),
        None => json!({ "contents": contents }),
    })
}

/// A code block that no name inside it can end.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", printable(text))
}

fn describe(occurrence: &Occurrence, document: &Document, program: &Program) -> Option<String> {
    let (model, name) = (program.model(), occurrence.name(document.text()));
    let written = quote(&name);
    Some(match occurrence.role {
        Role::Constant => format!("const {written} = {}", program.constant(&name)?),
        Role::State => match model.states.find(&name)? {
            family if family.indices.is_empty() => format!("state {written}"),
            family => format!("{}: {}", program.declaration(&name)?, counted(family.states.len(), "state")),
        },
        Role::Target => {
            let (_, states) = model.targets.iter().find(|(target, _)| *target == name)?;
            let listed: Vec<String> = states.iter().take(MOST).map(|&state| model.states.written(state)).collect();
            let more = if states.len() > MOST { ", …" } else { "" };
            format!("target {written} = {}{more}\n{}", listed.join(", "), counted(states.len(), "state"))
        }
        Role::Index => format!("index {written}"),
        Role::Cost => format!("cost {written}"),
        Role::Action => format!("action {written}"),
        Role::Function | Role::RowKind => explain(&name)?.into(),
        Role::Unknown => return None,
    })
}

fn explain(built_in: &str) -> Option<&'static str> {
    Some(match built_in {
        "contaminated" => "contaminated(e): the precise row with weight 1 - e, and any distribution with weight e",
        "total_variation" => "total_variation(r): the precise row, with up to r of its probability moved",
        "normalized" => "normalized: weights, divided by their sum",
        "idm" => "idm(s): counts, under the imprecise Dirichlet model with s unseen observations",
        "confidence" => "confidence(c): counts, as Clopper–Pearson intervals that hold together at level c",
        "rates" => "rates: jumps per unit of continuous time",
        "binomial" => "binomial(n, k): the number of ways to choose k of n",
        "log" => "log(x): the natural logarithm",
        "p" => "p(state): the probability that this row gives to the state",
        _ => return None,
    })
}

/// The least and the most that each successor can get, once the whole rule is taken into account.
fn row(rule: Span, Analysis { program, diagnostics }: &Analysis) -> Option<String> {
    // After a clash, the model's row may come from the other rule.
    let mut errors = diagnostics.0.iter().filter(|found| found.is_error());
    if errors.any(|error| error.code == Code::DuplicateRow || (rule.start..=rule.end).contains(&error.span().start)) {
        return None;
    }
    let (model, (state, rows, matches)) = (program.model(), program.first_choice(rule)?);
    let (bounds, count) = hull(model, state, rows);
    let noun = if model.continuous { "rates" } else { "bounds" };
    let among = if matches > 1 { format!(", the first of {}", counted(matches, "state")) } else { String::new() };
    let mut text = format!("Effective {noun} at {}{among}:", model.states.written(state));
    for (next, (lower, upper)) in bounds {
        let (name, low, high) = (model.states.written(next), lower.to_readable(), upper.to_readable());
        text += &if lower == upper { format!("\n  {name}: {low}") } else { format!("\n  {name}: [{low}, {high}]") };
    }
    Some(if count > MOST { format!("{text}\n  and {}", counted(count - MOST, "more state")) } else { text })
}

/// The bounds over all `rows` for their first few successors, and the number of successors.
fn hull(model: &Model, state: u32, rows: Range<usize>) -> (BTreeMap<u32, (Rational, Rational)>, usize) {
    let mut successors: Vec<u32> = rows.clone().flat_map(|row| model.successors(row)).copied().collect();
    successors.retain(|&next| !model.continuous || next != state);
    successors.sort_unstable();
    successors.dedup();
    let mut hull = BTreeMap::<u32, (Rational, Rational)>::new();
    for row in rows {
        model.with_exact_shape(row, |shape| {
            for &next in successors.iter().take(MOST) {
                let at = model.successors(row).iter().position(|&listed| listed == next);
                let (lower, upper) = at.map_or((Rational::ZERO, Rational::ZERO), |at| shape.ends(at));
                let (least, most) = hull.remove(&next).unwrap_or_else(|| (lower.clone(), upper.clone()));
                hull.insert(next, (least.min(lower), most.max(upper)));
            }
        });
    }
    (hull, successors.len())
}
