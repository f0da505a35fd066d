//! Writes Storm's direct encoding, in exact numbers.

use std::fmt::Write;

use super::flat::{Choice, Flat, Spelling, respell};
use super::{Bounds, literal};
use crate::compile::Program;
use crate::diagnostic::Checked;
use crate::formats::one_line;
use crate::number::{Rational, Scalar};

pub fn drn(program: &Program, notes: &mut Vec<String>) -> Checked<Vec<u8>> {
    let flat = Flat::new(program, ".drn", notes)?;
    flat.require_precise_costs()?;
    let model = flat.model;
    let actions = respell(model.actions.iter().map(String::as_str), Spelling::Bare, notes);
    let costs = respell(model.costs.iter().map(|cost| cost.name.as_str()), Spelling::Bare, notes);
    let mut labels = respell(flat.labels.iter().map(|label| label.0), Spelling::Quoted, notes);
    for label in labels.iter_mut().filter(|label| !label.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
        *label = format!("\"{label}\"");
    }
    for (name, _) in flat.labels.iter().filter(|(_, states)| states.is_empty()) {
        notes.push(format!("`{name}` has no states, and a .drn file cannot declare such a label"));
    }
    let number = |bounds: &Bounds, as_interval| {
        bounds.iter().try_for_each(|end| flat.double(end).map(drop)).map(|()| literal(bounds, as_interval))
    };
    let list = |amounts: &[Bounds]| -> Checked<String> {
        let amounts = amounts.iter().map(|amount| number(amount, false)).collect::<Checked<Vec<_>>>()?;
        Ok(if amounts.is_empty() { String::new() } else { format!(" [{}]", amounts.join(", ")) })
    };

    let header = format!(
        "// Exported by imcc\n@type: {}\n@value_type: {}\n@parameters\n\n@reward_models\n{}\n\
         @nr_states\n{}\n@nr_choices\n{}\n@model\n",
        if flat.is_mdp { "MDP" } else { "DTMC" },
        if flat.has_intervals { "double-interval" } else { "double" },
        costs.join(" "),
        model.state_count(),
        flat.choice_count,
    );
    let mut pieces = flat.fold(String::new, |text, state| {
        let _ = write!(text, "state {}{}", state.number, list(&state.costs)?);
        flat.labels_of(state.number).for_each(|index| text.extend([" ", &labels[index]]));
        let name = model.state_name(state.number);
        if name != format!("s({})", state.number) {
            let _ = write!(text, "\n//[{}]", one_line(&name));
        }
        text.push('\n');
        for (position, choice) in state.choices.iter().enumerate() {
            let name = choice.action.map_or_else(|| position.to_string(), |index| actions[index].clone());
            let _ = writeln!(text, "\taction {name}{}", list(&expected_costs(choice, &flat)?)?);
            for (successor, bounds) in choice.successors.iter().zip(&choice.bounds) {
                let _ = writeln!(text, "\t\t{successor} : {}", number(bounds, flat.has_intervals)?);
            }
        }
        Ok(())
    })?;
    pieces.insert(0, header);
    Ok(pieces.concat().into_bytes())
}

/// The format has no rewards on transitions. Those of a precise row are worth their mean.
fn expected_costs(choice: &Choice, flat: &Flat) -> Checked<Vec<Bounds>> {
    let with_transitions = |(index, amounts): (usize, &Vec<Bounds>)| {
        let mut total: Rational = choice.costs[index][0].clone();
        for ([amount, _], [lower, upper]) in amounts.iter().zip(&choice.bounds) {
            if lower != upper {
                let name = &flat.model.costs[index].name;
                let what = format!("the cost `{name}`, which depends on where an uncertain row leads");
                return Err(flat.refusal(&what).help("a .umb, .tra or .imc file holds it"));
            }
            total.add_product(amount, lower);
        }
        Ok([total.clone(), total])
    };
    choice.transition_costs.iter().enumerate().map(with_transitions).collect()
}
