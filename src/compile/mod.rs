//! Statements to a valid model and its queries, with every independent mistake reported once.

mod constraint;
mod cost;
mod declarations;
mod gaps;
mod instance;
mod literal;
mod pattern;
mod program;
mod query;
mod row;
mod rule;
mod rules;
mod scope;
mod statements;
mod term;
mod value;
mod wording;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use program::{Options, Program};
pub(crate) use row::ROW_KINDS;
pub(crate) use value::{FUNCTIONS, Value};
pub(crate) use wording::{Wording, word};

use crate::diagnostic::{Code, Diagnostic, Diagnostics, Source, Span};
use crate::model::{Cost, Measure, Query, StateSet};
use crate::syntax::{plus_minus_signs, statements};
use declarations::{duplicates, no_match};
use gaps::Gaps;
use rules::Rules;
use scope::{Resolver, Scope};
use statements::Statements;

/// Compiles as much as can be. If the program's diagnostics have errors, it must not be solved.
pub(crate) fn analyse(source: &Arc<Source>, options: &Options) -> Program {
    analyse_until(source, options, Arc::default())
}

/// The same, but once `cancelled` is set it soon gives up, with errors that mean nothing.
pub(crate) fn analyse_until(source: &Arc<Source>, options: &Options, cancelled: Arc<AtomicBool>) -> Program {
    let text = source.text();
    let (pieces, mut found) = statements(text);
    let is_partial = !found.is_empty();
    found.extend(plus_minus_signs(text, &pieces));
    let (mut scope, mut gaps) = (Scope { cancelled, ..Scope::default() }, Gaps::default());
    let statements = Statements::parse(&pieces, text, &mut scope, &mut gaps, &mut found);

    declarations::constants(&statements.constants, &options.constants, text, &mut scope, &mut found);
    found.extend(duplicates(
        statements.families.iter().map(|family| &family.name).chain(statements.targets.iter().map(|(name, _)| name)),
    ));
    gaps.declarations = declarations::states(&statements.families, text, &mut scope, &mut found);
    declarations::targets(&statements.targets, text, &mut scope, &mut found);

    let mut resolver = Resolver::new(&scope, text);
    let mut set = |written: &crate::syntax::ast::Set, what: &str| {
        let states = resolver.set(written);
        found.extend(states.as_ref().filter(|states| states.is_empty()).map(|_| *no_match(written.span, what)));
        states
    };
    let mut start: Vec<u32> =
        statements.starts.iter().filter_map(|start| set(start, "`start`")).flat_map(|states| states.to_vec()).collect();
    let absorbing: Vec<(u32, StateSet)> =
        statements.absorbing.iter().filter_map(|(at, states)| Some((*at, set(states, "`absorbing`")?))).collect();
    if absorbing.len() < statements.absorbing.len() {
        gaps.excuse(None);
    }

    let (mut model, confidence) =
        Rules { pieces: &pieces, absorbing: &absorbing, scope: &scope, text }.compile(&mut gaps, &mut found);
    start.sort();
    start.dedup();
    model.start = (!statements.starts.is_empty()).then(|| start.into());
    model.targets = statements
        .targets
        .iter()
        .filter_map(|(name, _)| Some((name.text.to_string(), scope.targets.get(&*name.text)?.clone())))
        .collect();

    let complete = resolver.errors.is_empty() && !found.iter().any(Diagnostic::is_error) && gaps.failures.is_empty();
    found.extend(duplicates(statements.costs.iter().map(|(name, _)| name)));
    for (name, entries) in &statements.costs {
        let mut cost = Cost::new(name.text.to_string(), &model);
        for entry in entries {
            let added = resolver.cost_entry(entry, &model, complete, &mut cost);
            resolver.keep(added);
        }
        model.costs.push(cost);
    }

    let mut queries: Vec<Query> = Vec::new();
    for query in &statements.queries {
        resolver.bound.clear();
        let query = resolver.query(query, &model, &mut found);
        queries.extend(resolver.keep(query));
    }
    found.append(&mut resolver.errors);
    declarations::merge_undeclared(text, &pieces, &mut found);
    let asked_in_file: Vec<Measure> = queries.iter().map(|query| query.measure.clone()).collect();
    let stops_known = match statements.queries.is_empty() {
        true => model.targets.len() == statements.targets.len(),
        false => queries.len() == statements.queries.len(),
    };

    let target_spans = statements.targets.iter().map(|(name, _)| name.span).collect();
    let mut program = Program {
        model,
        scope,
        source: source.clone(),
        gaps,
        queries,
        confidence,
        target_spans,
        query_spans: statements.queries.iter().map(|query| query.span).collect(),
        diagnostics: Diagnostics(found),
    };
    program.settle_queries(options, stops_known && !statements.stops_unknown && !is_partial);
    if !program.diagnostics.has_errors() {
        let is_asked = |index| {
            asked_in_file
                .iter()
                .chain(program.queries.iter().map(|query| &query.measure))
                .any(|measure| *measure == Measure::Cost(index))
        };
        let costs =
            statements.costs.iter().enumerate().filter(|&(index, _)| !asked_in_file.is_empty() && !is_asked(index));
        let costs = costs.map(|(_, (name, _))| unused(name.span, "no query asks for the cost", &name.text));
        let constants = program.scope.constants.iter().filter(|(_, constant)| !constant.used.load(Ordering::Relaxed));
        let warnings: Vec<_> = constants
            .map(|(name, constant)| unused(constant.span, "nothing uses the constant", name))
            .chain(costs)
            .collect();
        program.diagnostics.0.extend(warnings);
    }
    program.diagnostics.tidy(source);
    program
}

fn unused(span: Span, complaint: &str, name: &str) -> Diagnostic {
    *Diagnostic::new(Code::Unused, span, format!("{complaint} `{name}`")).help("use it, or remove it")
}
