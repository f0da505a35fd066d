//! Fills the scope: constants, then states, then targets.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use petgraph::data::FromElements;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::scope::{Constant, Resolver, Scope, Type};
use super::term::{Node, Term};
use super::wording::offer_interval;
use crate::diagnostic::{Checked, Code, Diagnostic, Source, Span, nearest};
use crate::memory;
use crate::model::{Level, MAX_STATES, States, unrank};
use crate::syntax::ast::{Expr, Family, Name, Set};
use crate::syntax::{MAX_DEPTH, Piece, parse_expression, quote, unquote};

/// The least memory that compiling and solving take for each state.
const BYTES_PER_STATE: f64 = 100.0;

/// The error for each name that is declared after another of the same spelling.
pub fn duplicates<'a>(names: impl Iterator<Item = &'a Name<'a>>) -> Vec<Diagnostic> {
    let mut names: Vec<&Name> = names.collect();
    names.sort_by_key(|name| name.span);
    let mut seen: FxHashMap<&str, Span> = FxHashMap::default();
    let repeat = |name: &'a Name| {
        let first = *seen.entry(&name.text).or_insert(name.span);
        let error = || Diagnostic::new(Code::DuplicateName, name.span, format!("`{}` is declared twice", name.text));
        (first != name.span)
            .then(|| *error().label("again here").also(first, "first here").help("rename or remove one of them"))
    };
    names.into_iter().filter_map(repeat).collect()
}

/// The definitions in an order in which each follows those it `uses`. Cycles are reported and left out.
fn in_order<'a>(
    names: &[&'a Name],
    uses: impl Fn(usize) -> Vec<&'a str>,
    scope: &mut Scope,
    errors: &mut Vec<Diagnostic>,
) -> Vec<usize> {
    let numbers: FxHashMap<&str, usize> = names.iter().enumerate().rev().map(|(at, name)| (&*name.text, at)).collect();
    let mut graph =
        DiGraph::<(), ()>::from_elements(names.iter().map(|_| petgraph::data::Element::Node { weight: () }));
    for at in 0..names.len() {
        for &used in uses(at).iter().filter_map(|name| numbers.get(name)) {
            graph.add_edge(NodeIndex::new(at), NodeIndex::new(used), ());
        }
    }
    let mut order = Vec::new();
    for mut group in petgraph::algo::kosaraju_scc(&graph) {
        if group.len() == 1 && !graph.contains_edge(group[0], group[0]) {
            order.push(group[0].index());
            continue;
        }
        group.sort();
        let first = names[group[0].index()];
        let error = Diagnostic::new(Code::Cycle, first.span, format!("`{}` is defined in terms of itself", first.text));
        let error = group[1..]
            .iter()
            .take(5)
            .fold(error, |error, other| error.also(names[other.index()].span, "by way of this"));
        errors.push(*error.help("give one of these definitions a value of its own"));
        scope.broken.extend(group.iter().map(|node| names[node.index()].text.to_string()));
    }
    order
}

/// Evaluates the constants. Each of the `overrides` replaces the expression of one.
pub fn constants(
    written: &[(Name, Expr)],
    overrides: &[(String, String)],
    text: &str,
    scope: &mut Scope,
    errors: &mut Vec<Diagnostic>,
) {
    let names: Vec<&Name> = written.iter().map(|(name, _)| name).collect();
    errors.extend(duplicates(names.iter().copied()));
    let sources: Vec<_> =
        overrides.iter().map(|(name, value)| (name, Source::new(format!("--const {name}"), value.as_str()))).collect();
    let mut replaced: FxHashMap<&str, (Expr, &Arc<Source>)> = FxHashMap::default();
    for (name, source) in &sources {
        if !names.iter().any(|known| known.text == **name) && !scope.broken.contains(*name) {
            errors.push(*unknown_override(name, &names));
        }
        match parse_expression(source.text()) {
            Ok(expr) => drop(replaced.insert(name, (expr, source))),
            Err(error) => errors.push(*error.within(source)),
        }
    }
    let definition = |at: usize| {
        replaced.get(&*names[at].text).map_or((&written[at].1, None), |(expr, source)| (expr, Some(*source)))
    };
    for at in in_order(&names, |at| references(definition(at).0), scope, errors) {
        let (expr, source) = definition(at);
        let is_fraction = |[first, last]: &[&Expr; 2]| {
            first.span.of(text).contains(['.', '%']) && last.span.of(text).contains(['.', '%'])
        };
        if let Some([first, last]) = expr.as_rising_dash().filter(|ends| source.is_none() && is_fraction(ends)) {
            let warning = Diagnostic::new(Code::MeantInterval, expr.span, format!("`{}` is below 0", names[at].text));
            errors.push(*offer_interval(warning, [first.span, last.span], text));
        }
        let mut resolver = Resolver::new(scope, source.map_or(text, |source| source.text()));
        let (term, kind) = resolver.term(expr);
        let value =
            if kind == Type::Condition { term.holds(&[]).map(Node::Truth) } else { term.value(&[]).map(Node::of) };
        let node = resolver.keep(value).filter(|_| resolver.errors.is_empty());
        errors.extend(resolver.errors.into_iter().map(|error| Diagnostic { source: source.cloned(), ..error }));
        let name = names[at].text.to_string();
        match node {
            Some(node) => drop(
                scope.constants.insert(name, Constant { node, span: names[at].span, used: AtomicBool::new(false) }),
            ),
            None => drop(scope.broken.insert(name)),
        }
    }
    let set_aside =
        written.iter().filter(|(name, _)| replaced.contains_key(&*name.text)).flat_map(|(_, expr)| references(expr));
    set_aside
        .filter_map(|name| scope.constants.get(name))
        .for_each(|constant| constant.used.store(true, Ordering::Relaxed));
}

fn references<'a>(expr: &'a Expr) -> Vec<&'a str> {
    let mut names = Vec::new();
    expr.for_each_reference(&mut |pattern| names.extend(pattern.arguments.is_none().then_some(&*pattern.name.text)));
    names
}

pub fn unknown_override(name: &str, known: &[&Name]) -> Box<Diagnostic> {
    let error = Diagnostic::general(Code::UnknownConstant, format!("the model has no constant `{name}` to set"));
    let mut names = known.iter().map(|name| &*name.text);
    match nearest(name, names.clone()) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None if known.is_empty() => error,
        None => error.help(format!("its constants include {}", names.by_ref().take(12).collect::<Vec<_>>().join(", "))),
    }
}

/// Numbers the states. Gives where each family that has no mistake is declared.
pub fn states(families: &[Family], text: &str, scope: &mut Scope, errors: &mut Vec<Diagnostic>) -> Vec<Span> {
    let (mut states, mut places, mut over_limit) = (States::default(), Vec::new(), false);
    for family in families {
        if states.find(&family.name.text).is_some() {
            continue;
        }
        let mut resolver = Resolver::new(scope, text);
        resolver.errors = duplicates(family.indices.iter().map(|index| &index.name));
        let numbered = if over_limit { Err(Diagnostic::echo()) } else { number(family, states.len(), &mut resolver) };
        over_limit |= numbered.as_ref().is_err_and(|error| error.code == Code::Limit);
        let numbered = resolver.keep(numbered).filter(|_| resolver.errors.is_empty());
        errors.append(&mut resolver.errors);
        match numbered {
            Some((indices, count)) => {
                states.push(family.name.text.to_string(), indices, count);
                places.push(family.span);
            }
            None => drop(scope.broken.insert(family.name.text.to_string())),
        }
    }
    scope.states = Arc::new(states);
    places
}

fn number(family: &Family, declared: usize, resolver: &mut Resolver) -> Checked<(Vec<(String, Level)>, u32)> {
    let too_many = || {
        Diagnostic::new(Code::Limit, family.span, "these states take the model past the limit of 100 million")
            .help("use smaller ranges")
    };
    if family.indices.len() > MAX_DEPTH {
        return Err(Diagnostic::new(
            Code::Limit,
            family.span,
            format!("this family is past the limit of {MAX_DEPTH} indices"),
        ));
    }
    let (mut levels, mut count) = (Vec::new(), 1u32);
    for index in &family.indices {
        let ends: [Term; 2] = [resolver.number(&index.first), resolver.number(&index.last)];
        let range = |values: &[i64]| -> Checked<(i64, u32)> {
            let (first, last) = (ends[0].integer(values, "a range")?, ends[1].integer(values, "a range")?);
            Ok((first, u32::try_from((last as i128 - first as i128 + 1).max(0)).map_err(|_| too_many())?))
        };
        let within_limit =
            |total: Option<u32>| total.filter(|&total| total as usize + declared <= MAX_STATES).ok_or_else(too_many);
        let level = if ends.iter().all(Term::is_fixed) {
            let (first, length) = range(&[])?;
            count = within_limit(count.checked_mul(length))?;
            Level::Uniform { first, count: length }
        } else {
            let (mut firsts, mut offsets, prefixes) = (Vec::new(), vec![0], std::mem::take(&mut count));
            for prefix in 0..prefixes {
                let (first, length) = range(&unrank(&levels, prefix))?;
                count = within_limit(count.checked_add(length))?;
                firsts.push(first);
                offsets.push(count);
            }
            Level::Ragged { firsts, offsets }
        };
        resolver.bound.push(index.name.text.to_string());
        levels.push((index.name.text.to_string(), level));
    }
    if count > 1 {
        memory::reserve((declared + count as usize) as f64 * BYTES_PER_STATE)
            .map_err(|shortage| shortage.at(family.span))?;
    }
    Ok((levels, count))
}

pub fn targets(written: &[(Name, Set)], text: &str, scope: &mut Scope, errors: &mut Vec<Diagnostic>) {
    let names: Vec<&Name> = written.iter().map(|(name, _)| name).collect();
    // A target that shares a state's name has been reported; the name goes on meaning the state.
    let states = scope.states.clone();
    let uses = |at: usize| {
        written[at]
            .1
            .members
            .iter()
            .map(|member| &*member.pattern.name.text)
            .filter(|name| states.find(name).is_none())
            .collect()
    };
    for at in in_order(&names, uses, scope, errors) {
        let (name, set) = &written[at];
        let mut resolver = Resolver::new(scope, text);
        let members = resolver.set(set);
        errors.append(&mut resolver.errors);
        if members.as_ref().is_some_and(|members| members.is_empty()) {
            errors.push(*no_match(set.span, &format!("the target `{}`", name.text)));
        }
        match members.filter(|_| states.find(&name.text).is_none()) {
            Some(members) => drop(scope.targets.insert(name.text.to_string(), members)),
            None => drop(scope.broken.insert(name.text.to_string())),
        }
    }
}

/// In a model without `states`, all the unknown states are one mistake.
pub fn merge_undeclared(text: &str, pieces: &[Piece], found: &mut Vec<Diagnostic>) {
    if pieces.iter().any(|piece| !piece.is_rule && piece.span.of(text).starts_with("state")) {
        return;
    }
    let is_unknown = |error: &Diagnostic| error.code == Code::UnknownState;
    let mut spans: Vec<Span> = found.iter().filter(|error| is_unknown(error)).map(Diagnostic::span).collect();
    spans.sort();
    let (Some(&first), Some(top)) = (spans.first(), pieces.first()) else { return };
    let mut seen = FxHashSet::default();
    spans.retain(|span| seen.insert(unquote(span.of(text))));
    let is_family = |span: &Span| text[span.end..].starts_with('(');
    let declare =
        |span: &Span| format!("{}{}", quote(&unquote(span.of(text))), if is_family(span) { "(n: 0..N)" } else { "" });
    let names: Vec<String> = spans.iter().map(declare).collect();
    let shown = names[..names.len().min(8)].join(", ") + if names.len() > 8 { ", …" } else { "" };
    let error = Diagnostic::new(Code::UnknownState, first, "the model declares no states")
        .label("not declared")
        .help(format!("add `states {shown}`"));
    found.retain(|error| !is_unknown(error));
    found.push(*match spans.iter().any(is_family) {
        true => error,
        false => error.fix("Declare the states", Span::at(top.span.start), format!("states {}\n", names.join(", "))),
    });
}

pub fn no_match(span: Span, what: &str) -> Box<Diagnostic> {
    Diagnostic::new(Code::NoMatch, span, format!("{what} matches no state"))
        .help("check its indices and its condition against the declared ranges")
}
