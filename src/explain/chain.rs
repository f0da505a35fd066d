//! An extreme chain as a precise model.

use std::fmt::Write;

use super::Explanation;
use super::fold::fold;
use crate::model::{Bound, Fit, Measure, Query};
use crate::number::{Rational, Scalar};
use crate::syntax::quote;

impl Explanation<'_> {
    /// The chain that attains `bound`, as `.imc` text with the same states and the matching query.
    pub fn chain(&self, bound: Bound) -> String {
        let (model, side) = (self.model(), if bound == Bound::Lower { "lower" } else { "upper" });
        let mut text = format!(
            "# A chain that attains the {side} bound of: {}\n{}\n",
            crate::printable(&self.query.text),
            self.program.declarations()
        );
        let mut costs = String::new();
        let cost = if let Measure::Cost(index) = self.query.measure { Some(&model.costs[index]) } else { None };
        for state in 0..model.state_count() as u32 {
            let Some((row, weights)) = self.witnesses[bound as usize].step(model, state) else { continue };
            let (name, is_exact) = (model.states.written(state), model.shape(row).fit == Fit::Exact);
            let mut entries = Vec::new();
            let mut charge = |what: String, amount: Rational| {
                _ = (!amount.is_zero()).then(|| writeln!(costs, "  {what}: {},", amount.to_literal()))
            };
            cost.into_iter().for_each(|cost| charge(name.clone(), cost.of_row(row, bound, 0)));
            for ((entry, &next), weight) in model.entries(row..row + 1).zip(model.successors(row)).zip(weights) {
                if weight.is_above_zero() && (!model.continuous || next != state) {
                    let (next, scale) = (model.states.written(next), model.shape(row).scale);
                    let share = if is_exact {
                        (&weight.convert::<Rational>(64) / &scale.convert(64)).to_literal()
                    } else {
                        weight.over(&scale.to_wide()).to_string()
                    };
                    cost.into_iter()
                        .for_each(|cost| charge(format!("{name} -> {next}"), cost.of_entry(entry, bound, 0)));
                    entries.push(format!("{next}: {share}"));
                }
            }
            // Rounded shares need not sum to 1 exactly.
            let kind = if model.continuous {
                "rates "
            } else if is_exact {
                ""
            } else {
                "normalized "
            };
            let remark = self
                .action(bound, state)
                .map_or(String::new(), |action| format!(" # do {}", crate::printable(&action)));
            let _ = writeln!(text, "{name} -> {kind}{{ {} }}{remark}", entries.join(", "));
        }
        cost.into_iter().for_each(|cost| _ = write!(text, "\ncost {} {{\n{costs}}}\n", quote(&cost.name)));

        let set = |states: &[u32]| {
            let members: Vec<String> = fold(&model.states, |state| states.binary_search(&state).ok().map(drop))
                .into_iter()
                .map(|((), pattern)| pattern)
                .collect();
            let members = if members.is_empty() { "{}".into() } else { members.join(", ") };
            match model.targets.iter().find(|(_, named)| **named == *states) {
                Some((name, _)) if !text.contains(&format!("\ntarget {} = ", quote(name))) => {
                    let _ = write!(text, "\ntarget {} = {members}\n", quote(name));
                    quote(name).into()
                }
                _ => members,
            }
        };
        let query = Query { controller: None, ..self.query.clone() }.spell(model, set);
        text + &format!("\nquery {query}\n")
    }
}
