//! Reads the labels, states and rewards that PRISM keeps beside a `.tra` file.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::draft::{Charge, Draft, reward};
use super::line::{Line, Lines};
use super::{Declared, Kind};
use crate::diagnostic::{Checked, Code, Diagnostic, Span};
use crate::formats::companions::{Companion, Role};
use crate::formats::disk;
use crate::model::Model;

/// The line `states [choices] lines` that opens transitions and rewards.
pub struct Counts {
    pub states: Declared,
    pub choices: Option<Declared>,
    pub lines: Declared,
}

impl Counts {
    /// Without a `kind`, the number of counts tells it.
    pub fn read(lines: &mut Lines, kind: Option<Kind>, noun: &'static str) -> Checked<Self> {
        let mut line = lines.next_data().ok_or_else(|| lines.ends_before("its line of counts"))?;
        let has_choices = kind.map_or(line.rest().split_whitespace().count() > 2, |kind| kind == Kind::Mdp);
        let mut count = |noun| {
            let (count, span) = line.whole(&format!("the number of {noun}s"))?;
            Declared::new(count, noun, span)
        };
        let states = count("state")?;
        let choices = has_choices.then(|| count("choice")).transpose()?;
        let counts = Self { states, choices, lines: count(noun)? };
        line.finish().map(|()| counts)
    }

    #[inline]
    fn state(&self, line: &mut Line) -> Checked<u32> {
        line.whole("the number of a state").and_then(|(state, span)| self.states.admit(state, span))
    }

    /// Reads `source [choice] target`.
    #[inline]
    pub fn transition(&self, line: &mut Line) -> Checked<(u32, u32, u32)> {
        let state = self.state(line)?;
        let position = self.choices.map_or(Ok(0), |choices| {
            line.whole("the number of a choice").and_then(|(position, span)| choices.admit(position, span))
        })?;
        Ok((state, position, self.state(line)?))
    }
}

/// The two files of a reward structure, as far as they have been read.
struct Structure {
    name: String,
    number: Option<usize>,
    roles: Vec<Role>,
    charges: Vec<Charge>,
}

pub fn read_companions(tra: &Path, counts: &Counts, draft: &mut Draft) -> Checked<()> {
    let mut structures: Vec<Structure> = Vec::new();
    for Companion { number, role, path } in Companion::find(tra)? {
        let source = disk::read_text(&path)?;
        let lines = Lines::new(source.text());
        let read = || match role {
            Role::Labels => labels(lines, counts, draft),
            Role::States => states(lines, counts),
            Role::StateRewards | Role::TransitionRewards => {
                let (name, span) = reward_name(lines.clone())?;
                let is_same = |other: &Structure| other.name == name && (!name.is_empty() || other.number == number);
                let at = structures.iter().position(is_same).unwrap_or_else(|| {
                    structures.push(Structure { name: name.into(), number, roles: Vec::new(), charges: Vec::new() });
                    structures.len() - 1
                });
                if structures[at].roles.contains(&role) {
                    let message = format!("another file beside {} has the rewards `{name}` too", tra.display());
                    return Err(Diagnostic::new(Code::Format, span, message).help("remove the one that is out of date"));
                }
                structures[at].roles.push(role);
                structures[at].charges.extend(rewards(lines, role, counts, &draft.model)?);
                Ok(())
            }
        };
        read().map_err(|error| error.within(&source))?;
    }
    structures.iter().try_for_each(|structure| draft.add_cost(&structure.name, &structure.charges, Span::default()))
}

fn labels(mut lines: Lines, counts: &Counts, draft: &mut Draft) -> Checked<()> {
    let mut declarations = lines.next_data().ok_or_else(|| lines.ends_before("the names of its labels"))?;
    let mut names = FxHashMap::default();
    while !declarations.is_done() {
        let (number, span) = declarations.whole("a declaration such as `0=\"init\"`")?;
        declarations.expect("=")?;
        let name = declarations.name()?;
        draft.label(name);
        if names.insert(number, name).is_some() {
            return Err(Diagnostic::new(Code::Format, span, format!("label {number} is declared twice")));
        }
    }
    while let Some(mut line) = lines.next_data() {
        let state = counts.state(&mut line)?;
        line.expect(":")?;
        loop {
            let (number, span) = line.whole("the number of a label")?;
            let unknown = || Diagnostic::new(Code::Format, span, format!("label {number} is not declared"));
            draft.label(names.get(&number).ok_or_else(unknown)?).push(state);
            if line.is_done() {
                break;
            }
        }
    }
    Ok(())
}

/// States go by number, so the file is only checked to be this model's.
fn states(mut lines: Lines, counts: &Counts) -> Checked<()> {
    lines.next_data().ok_or_else(|| lines.ends_before("the names of its variables"))?.expect("(")?;
    for state in 0..counts.states.count as u32 {
        let line = lines.next_data().ok_or_else(|| lines.ends_before(&format!("state {state}")))?;
        if counts.state(&mut { line })? != state {
            return Err(line.expected(&format!("state {state}")));
        }
    }
    lines.next_data().map_or(Ok(()), |line| Err(line.expected(&format!("only {}", counts.states.spelled()))))
}

fn reward_name(lines: Lines<'_>) -> Checked<(&str, Span)> {
    for mut comment in lines.take_while(|line| line.peek() == b'#') {
        let span = comment.span();
        if comment.eat("#") && comment.eat("Reward structure") {
            comment.eat(":");
            return Ok((comment.name()?, span));
        }
    }
    Ok(("", Span::default()))
}

fn rewards(mut lines: Lines, role: Role, model_counts: &Counts, model: &Model) -> Checked<Vec<Charge>> {
    let has_choices = role == Role::TransitionRewards && model_counts.choices.is_some();
    let counts = Counts::read(&mut lines, Some(if has_choices { Kind::Mdp } else { Kind::Chain }), "reward")?;
    let pairs = [(counts.states, model_counts.states)].into_iter().chain(counts.choices.zip(model_counts.choices));
    if let Some((own, models)) = { pairs }.find(|(own, models)| own.count != models.count) {
        let message = format!("these rewards are for {}, but the model has {}", own.spelled(), models.count);
        return Err(Diagnostic::new(Code::Format, own.span, message).help("the file may belong to another model"));
    }
    let mut charges = Vec::new();
    while let Some(mut line) = lines.next_data() {
        let span = line.span();
        let (state, position, successor) = match role {
            Role::StateRewards => (counts.state(&mut line)?, None, None),
            _ => counts.transition(&mut line).map(|(state, position, next)| (state, Some(position), Some(next)))?,
        };
        if let Some((position, next)) = position.zip(successor) {
            let row = model.rows(state).nth(position as usize);
            if row.is_none_or(|row| model.successors(row).binary_search(&next).is_err())
                && !model_counts.may_have_dropped(model, row)
            {
                return Err(Diagnostic::new(
                    Code::Format,
                    span,
                    "this reward is for a transition that the model lacks",
                ));
            }
        }
        charges.push((Charge { state, position, successor, amount: reward(line.bounds()?, span)? }, span));
        line.finish()?;
    }
    counts.lines.confirm(charges.len())?;
    let key = |(charge, _): &(Charge, Span)| (charge.state, charge.position, charge.successor);
    charges.sort_by_key(key);
    if let Some([first, second]) = charges.array_windows().find(|[a, b]| key(a) == key(b) && a.0.amount != b.0.amount) {
        let error = Diagnostic::new(Code::Format, second.1, "the same step has two different rewards");
        return Err(error.also(first.1, "the other one"));
    }
    charges.dedup_by_key(|charge| key(charge));
    Ok(charges.into_iter().map(|(charge, _)| charge).collect())
}

impl Counts {
    /// Whether the row exists, and the file had transitions that can get no weight and so have no entry.
    fn may_have_dropped(&self, model: &Model, row: Option<usize>) -> bool {
        row.is_some() && model.transition_count() < self.lines.count
    }
}
