//! Findings that need the whole model, and that solving has no use for.

use crate::compile::Program;
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::graph::reachable;

/// The program's warnings, and further ones: targets that no start state reaches. If nothing is
/// asked, no state is excused, so a rule that fails anywhere is an error.
pub fn lint(program: &Program) -> Diagnostics {
    let (model, mut found) = (program.model(), program.warnings().clone());
    if program.queries().is_empty() && !found.has_errors() {
        found.0.extend(program.failed_rules());
    }
    let start = model.start.as_ref().map(|start| {
        model.mask(&reachable(vec![false; model.state_count()], start.iter().copied(), |state| model.neighbours(state)))
    });
    for (index, (name, states)) in model.targets.iter().enumerate().filter(|_| !program.warnings().has_errors()) {
        let is_entered =
            |&state: &u32| model.predecessors().of(state).iter().any(|from| states.binary_search(from).is_err());
        let complaint = match &start {
            Some(seen) if !states.iter().any(|&state| seen[state as usize]) => "no start state can reach",
            None if states.len() < model.state_count() && !states.iter().any(is_entered) => "no move leads into",
            _ => continue,
        };
        if let Some(&span) = program.target_spans.get(index).filter(|_| !states.is_empty()) {
            let warning = Diagnostic::new(Code::UnreachableTarget, span, format!("{complaint} the target `{name}`"));
            found.0.push(*warning.help("check that some row gives its states a probability above 0"));
        }
    }
    found.tidy(program.source());
    found
}
