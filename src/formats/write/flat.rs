//! A model as other tools see it: numbered states, whose choices are each one row of intervals.

use rustc_hash::FxHashSet;

use super::{Bounds, bounds, entry_cost, in_pieces, row_cost, unit};
use crate::compile::Program;
use crate::diagnostic::{Checked, Code, Diagnostic, counted};
use crate::formats::free_name;
use crate::model::{Kind, Model};
use crate::number::{Rational, Scalar};

pub struct Flat<'a> {
    pub model: &'a Model,
    /// The format, as messages name it.
    extension: &'static str,
    pub is_mdp: bool,
    pub has_intervals: bool,
    pub choice_count: usize,
    pub transition_count: usize,
    /// `init`, and then the targets.
    pub labels: Vec<(&'a str, Vec<u32>)>,
    /// Each state with the index of each of its labels, in order.
    marks: Vec<(u32, u32)>,
}

pub struct State {
    pub number: u32,
    /// For each cost, the amount that all choices share.
    pub costs: Vec<Bounds>,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    /// An index into the model's actions.
    pub action: Option<usize>,
    pub successors: Vec<u32>,
    pub bounds: Vec<Bounds>,
    /// For each cost, the amount on top of the state's.
    pub costs: Vec<Bounds>,
    /// For each cost, the amounts of the transitions on top of that. Empty if they cost nothing.
    pub transition_costs: Vec<Vec<Bounds>>,
}

const NOTHING: Bounds = [Rational::ZERO; 2];

impl<'a> Flat<'a> {
    pub fn new(program: &'a Program, extension: &'static str, notes: &mut Vec<String>) -> Checked<Self> {
        let model = program.model();
        let states = 0..model.state_count() as u32;
        let rowless: Vec<u32> = states.clone().filter(|&state| model.rows(state).is_empty()).collect();
        let start = model.start.as_ref().map_or_else(|| states.clone().collect(), |start| start.to_vec());
        let mut flat = Self {
            model,
            extension,
            is_mdp: states.clone().any(|state| model.rows(state).len() > 1),
            has_intervals: (0..model.row_count()).any(|row| model.shape(row).kind != Kind::Point),
            choice_count: model.row_count() + rowless.len(),
            transition_count: model.transition_count() + rowless.len(),
            labels: vec![("init", start)],
            marks: Vec::new(),
        };
        if model.continuous || states.is_empty() {
            return Err(flat.refusal(if model.continuous { "rates" } else { "a model without states" }));
        }
        if let Some(state) = states.clone().find(|&state| model.choices(state).any(|rows| rows.len() > 1)) {
            if model.has_actions() || program.queries().iter().any(|query| query.controller.is_some()) {
                let what = "a choice set (`|` or `where`) beside a controller, who would get to choose from it";
                return Err(flat.refusal(what).at_state(&model.state_name(state)));
            }
            notes.push("choice sets became an MDP's choices: its minimum and maximum are the two bounds".into());
        }
        for (name, states) in &model.targets {
            match name.as_str() {
                "init" if states[..] == flat.labels[0].1 => {}
                "init" => return Err(flat.refusal("a target called `init`, since that label marks the start")),
                _ => flat.labels.push((name, states.to_vec())),
            }
        }
        for (index, (_, states)) in (0..).zip(&flat.labels) {
            flat.marks.extend(states.iter().map(|&state| (state, index)));
        }
        flat.marks.sort_unstable();
        if let Some(&first) = rowless.first() {
            let (count, first) = (counted(rowless.len(), "state"), model.state_name(first));
            notes.push(format!("{count} without a row, such as `{first}`, got the row that stays put"));
        }
        Ok(flat)
    }

    pub fn refusal(&self, what: &str) -> Box<Diagnostic> {
        Diagnostic::general(Code::Export, format!("a {} file cannot hold {what}", self.extension))
            .help("a .imc file holds every model")
    }

    /// Refuses costs that are intervals.
    pub fn require_precise_costs(&self) -> Checked<()> {
        let interval = self.model.costs.iter().find(|cost| !cost.is_precise());
        interval.map_or(Ok(()), |cost| Err(self.refusal(&format!("the intervals of the cost `{}`", cost.name))))
    }

    /// Folds the states into one value for each run of them.
    pub fn fold<T: Send>(
        &self,
        start: impl Fn() -> T + Sync,
        add: impl Fn(&mut T, State) -> Checked<()> + Sync,
    ) -> Checked<Vec<T>> {
        in_pieces(self.model, start, |piece, state| {
            let added = self.state(state).and_then(|state| add(piece, state));
            added.map_err(|error| error.at_state(&self.model.state_name(state)))
        })
    }

    /// The indices of the labels that a state has.
    pub fn labels_of(&self, state: u32) -> impl Iterator<Item = usize> {
        let marks = &self.marks[self.marks.partition_point(|mark| mark.0 < state)..];
        marks.iter().take_while(move |mark| mark.0 == state).map(|mark| mark.1 as usize)
    }

    fn state(&self, number: u32) -> Checked<State> {
        let (rows, count) = (self.model.rows(number), self.model.costs.len());
        let choice = |(position, row)| self.choice(position, row);
        let mut choices = rows.enumerate().map(choice).collect::<Checked<Vec<_>>>()?;
        if choices.is_empty() {
            choices.push(Choice {
                action: None,
                successors: vec![number],
                bounds: vec![[Rational::ONE; 2]],
                costs: vec![NOTHING; count],
                transition_costs: vec![Vec::new(); count],
            });
        }
        let mut costs = vec![NOTHING; count];
        for (index, shared) in costs.iter_mut().enumerate() {
            if choices.iter().all(|choice| choice.costs[index] == choices[0].costs[index]) {
                choices.iter_mut().for_each(|choice| *shared = std::mem::take(&mut choice.costs[index]));
            }
        }
        Ok(State { number, costs, choices })
    }

    fn choice(&self, position: usize, row: usize) -> Checked<Choice> {
        let model = self.model;
        let bounds = model.with_exact_shape(row, |shape| match shape.kind {
            Kind::Point | Kind::Box => Ok(bounds(&shape)),
            // Of three changes that sum to 0, the largest is half their total size, so the ball is a box.
            Kind::Ball if shape.lower.len() <= 3 => {
                let radius = shape.slack * &unit(&shape);
                let widen = |[centre, _]: Bounds| {
                    [(&centre - &radius).max(Rational::ZERO), (&centre + &radius).min(Rational::ONE)]
                };
                Ok(bounds(&shape).into_iter().map(widen).collect())
            }
            Kind::Ball => Err(self.refusal("a `total_variation` row of more than three states, which is no box")),
            Kind::Polytope => Err(self.refusal("the constraints of a `where` clause")),
        })?;
        let (mut costs, mut transition_costs) = (Vec::new(), Vec::new());
        for cost in &model.costs {
            let entries = model.entries(row..row + 1).filter(|_| cost.has_entry_costs());
            let (mut amount, mut amounts): (_, Vec<_>) =
                (row_cost(cost, row), entries.map(|entry| entry_cost(cost, entry)).collect());
            if let Some(first) = amounts.first().filter(|&first| amounts.iter().all(|other| other == first)) {
                amount = [0, 1].map(|end| amount[end].plus(&first[end]));
                amounts.clear();
            }
            costs.push(amount);
            transition_costs.push(amounts);
        }
        let action = model.action_id(row).filter(|&id| model.actions[id].parse() != Ok(position));
        Ok(Choice { action, successors: model.successors(row).into(), bounds, costs, transition_costs })
    }
}

/// Where a name stands in a text format.
#[derive(Clone, Copy)]
pub enum Spelling {
    /// Between spaces.
    Bare,
    /// Between quotes, for which the formats have no escape.
    Quoted,
}

/// The names as a text format can hold them, still distinct. Each change is noted.
pub fn respell<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    spelling: Spelling,
    notes: &mut Vec<String>,
) -> Vec<String> {
    let fits = |c: char| match spelling {
        Spelling::Bare => c.is_alphanumeric() || matches!(c, '_' | '-' | '+' | '.'),
        Spelling::Quoted => c != '"' && !c.is_control(),
    };
    let mut taken: FxHashSet<String> = names.clone().map(Into::into).collect();
    let respelled = |name: &str| {
        if !name.is_empty() && name.chars().all(fits) {
            return name.to_string();
        }
        let wanted: String = name.chars().map(|c| if fits(c) { c } else { '_' }).collect();
        let new = free_name(&wanted, |name| taken.contains(name));
        notes.push(format!("`{name}` is written as `{new}`"));
        taken.insert(new.clone());
        new
    };
    names.map(respelled).collect()
}
