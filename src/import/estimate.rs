//! Makes rows of the moves, with the uncertainty that the user asked for, and checks them.

use super::digits::{Digits, half_unit};
use super::moves::{Move, Moves, Row, canonical};
use super::sheet::Sheet;
use super::{Request, Uncertainty, Values, listed, shown};
use crate::compile::{Wording, word};
use crate::diagnostic::{Checked, Diagnostic, Diagnostics, Span, counted, nearest};
use crate::model::{Entry, Fault, Lowered, RowKind, Shapes};
use crate::number::Rational;

/// The most entries that unseen moves may bring a model to.
const MAX_ENTRIES: usize = 10_000_000;
const MOST_FAULTS: usize = 20;

pub struct Estimate {
    pub states: Vec<String>,
    pub targets: Vec<u32>,
    pub absorbing: Vec<u32>,
    pub values: Values,
    pub uncertainty: Option<Uncertainty>,
    pub periods: u32,
    /// Each with its state and period, in that order.
    pub rows: Vec<(u32, u32, Vec<Entry>)>,
}

impl Estimate {
    pub fn new(moves: Moves, request: &Request, sheet: &Sheet, notes: &mut Vec<String>) -> Result<Self, Diagnostics> {
        let (Moves { states, mut rows }, values) = (moves, request.values());
        let default = (values == Values::Counts).then(|| Uncertainty::Confidence(Rational::ratio(95, 100)));
        let mut estimate = Self {
            targets: find_states(&request.targets, &states, sheet)?,
            absorbing: find_states(&request.absorbing, &states, sheet)?,
            states,
            values,
            uncertainty: request.uncertainty.clone().or(default),
            periods: request.periods,
            rows: Vec::new(),
        };
        if estimate.uncertainty.is_some() && rows.iter().flat_map(|row| &row.moves).any(|step| step.upper.is_some()) {
            return Err(sheet
                .general("the table gives its own intervals")
                .help("leave the option for uncertainty out")
                .into());
        }
        if values == Values::Rates {
            drop_diagonal(&mut rows, notes);
        }
        estimate.settle_absorbing(&mut rows, sheet, notes)?;
        let is_uncertain = !matches!(estimate.uncertainty, None | Some(Uncertainty::Normalize));
        let zeros_possible = is_uncertain && request.zeros_possible != Some(false);
        if values == Values::Counts && zeros_possible && rows.len() * estimate.states.len() > MAX_ENTRIES {
            let error = sheet.limit("10 million entries, when every unseen move is possible");
            return Err(error
                .help(format!("it has {}; pass `--zeros impossible`", counted(estimate.states.len(), "state")))
                .into());
        }
        let digits = Digits::of(&rows, estimate.uncertainty.as_ref(), values);
        estimate.describe(request, rows.len(), &digits, zeros_possible, notes);

        let mut faults = Vec::new();
        for row in &rows {
            let entries = estimate.entries(row, &digits, zeros_possible);
            if let Err(fault) = estimate.check(row.state, entries.clone()) {
                faults.push(*estimate.word(&fault, row, &rows, sheet));
            }
            estimate.rows.push((row.state, row.period, entries));
            if faults.len() == MOST_FAULTS {
                break;
            }
        }
        if faults.is_empty() { Ok(estimate) } else { Err(Diagnostics(faults)) }
    }

    /// Removes the rows that say nothing, and decides about the states that are left without one.
    fn settle_absorbing(&mut self, rows: &mut Vec<Row>, sheet: &Sheet, notes: &mut Vec<String>) -> Checked<()> {
        let is_used =
            |step: &&Move| !step.value.value.is_zero() || step.upper.as_ref().is_some_and(|end| !end.value.is_zero());
        if let Some(Uncertainty::Rounded(_)) = self.uncertainty {
            // Such a row is a definition and not a measurement.
            let stays = |row: &&Row| {
                row.moves
                    .iter()
                    .filter(is_used)
                    .map(|step| (step.to, &step.value.value))
                    .eq([(row.state, &Rational::ONE)])
            };
            let staying: Vec<u32> = rows.iter().filter(stays).map(|row| row.state).collect();
            notes.extend(
                (!staying.is_empty()).then(|| format!("A row that only stays put is exact: {}.", self.list(&staying))),
            );
            self.absorbing.extend(staying);
            self.absorbing.sort_unstable();
        }
        rows.retain(|row| {
            row.moves.iter().any(|step| is_used(&step)) && self.absorbing.binary_search(&row.state).is_err()
        });
        let lacks_row = |state: &u32| {
            rows.binary_search_by_key(state, |row| row.state).is_err() && self.absorbing.binary_search(state).is_err()
        };
        let (targets, others): (Vec<u32>, Vec<u32>) =
            (0..self.states.len() as u32).filter(lacks_row).partition(|state| self.targets.contains(state));
        if self.states.is_empty() {
            return Err(sheet.general("there is no data in it"));
        }
        if !others.is_empty() {
            return Err(sheet
                .general(format!("there is no data on moves out of {}", self.list(&others)))
                .help("if such a state is never left, name it with `--target` or `--absorbing`"));
        }
        notes.extend(
            (!targets.is_empty()).then(|| format!("A target without data is absorbing: {}.", self.list(&targets))),
        );
        self.absorbing.extend(targets);
        self.absorbing.sort_unstable();
        self.absorbing.dedup();
        Ok(())
    }

    fn list(&self, states: &[u32]) -> String {
        listed(states.iter().map(|&state| self.states[state as usize].as_str()))
    }

    /// Says how the rows are made.
    fn describe(&self, request: &Request, rows: usize, digits: &Digits, zeros_possible: bool, notes: &mut Vec<String>) {
        notes.push(match &self.uncertainty {
            None => "The numbers are taken as they are.".into(),
            Some(Uncertainty::Normalize) => "Each row is divided by its sum, with no uncertainty.".into(),
            Some(Uncertainty::Idm(strength)) => format!(
                "Each row is the imprecise Dirichlet model of its counts, with s = {}. That is no confidence interval.",
                strength.to_literal()
            ),
            Some(Uncertainty::Confidence(level)) => format!(
                "The counts give intervals that all hold together with {} confidence{}: the risk is divided among {}.",
                percent(level),
                if request.uncertainty.is_none() { " (the default; see `--confidence`)" } else { "" },
                counted(rows, "row")
            ),
            Some(Uncertainty::Rounded(_)) if digits.are_own => {
                "Each number may be off by half a unit of its own last digit.".into()
            }
            Some(Uncertainty::Rounded(_)) => format!(
                "Each number may be off by {}, half a unit of the table's last digit; `--decimals` sets another.",
                self.spell(&half_unit(digits.finest))
            ),
        });
        let zeros = if self.values == Values::Counts { "Unseen moves" } else { "Moves that are printed as 0" };
        match self.uncertainty {
            None | Some(Uncertainty::Normalize) => {}
            _ if zeros_possible => notes.push(format!("{zeros} are possible; `--zeros impossible` rules them out.")),
            _ => notes.push(format!("{zeros} are impossible.")),
        }
        if self.periods > 1 {
            let periods = self.periods;
            notes.push(format!(
                "Each state has a choice set: one row for each of {periods} consecutive periods in which it was left."
            ));
        }
    }

    /// A value in the table's own unit.
    pub fn spell(&self, value: &Rational) -> String {
        if self.values == Values::Percent { percent(value) } else { value.to_literal() }
    }

    fn entries(&self, row: &Row, digits: &Digits, zeros_possible: bool) -> Vec<Entry> {
        if self.values == Values::Counts && zeros_possible {
            let mut entries: Vec<Entry> =
                (0..self.states.len() as u32).map(|to| Entry::new(to, 0, Rational::ZERO, Rational::ZERO)).collect();
            for Move { to, value, .. } in &row.moves {
                entries[*to as usize] = Entry::new(*to, 0, value.value.clone(), value.value.clone());
            }
            return entries;
        }
        let entry = |Move { to, value: printed, upper }: &Move| {
            let (mut lower, mut upper) = (printed.value.clone(), upper.as_ref().unwrap_or(printed).value.clone());
            let is_valid = lower.sign().is_ge() && (self.values == Values::Rates || upper <= Rational::ONE);
            if matches!(self.uncertainty, Some(Uncertainty::Rounded(_)))
                && is_valid
                && (zeros_possible || !upper.is_zero())
            {
                let radius = digits.radius(printed);
                (lower, upper) = ((&lower - &radius).max(Rational::ZERO), &upper + &radius);
                upper = if self.values == Values::Rates { upper } else { upper.min(Rational::ONE) };
            }
            Entry::new(*to, 0, lower, upper)
        };
        row.moves.iter().map(entry).filter(|entry| !entry.lower.is_zero() || !entry.upper.is_zero()).collect()
    }

    /// The compiler's check. Counts skip its confidence intervals, which are slow and cannot fail.
    fn check(&self, state: u32, mut entries: Vec<Entry>) -> Result<(), Fault> {
        let kind = match (&self.uncertainty, self.values) {
            (_, Values::Rates) => RowKind::Rates,
            (_, Values::Counts) | (Some(Uncertainty::Normalize), _) => RowKind::Normalized,
            _ => RowKind::Bounds,
        };
        let mut total = 0i64;
        for entry in entries.iter().filter(|_| matches!(self.uncertainty, Some(Uncertainty::Confidence(_)))) {
            let sum = entry.lower.to_i64().map(|count| total.saturating_add(count));
            total = sum.filter(|&sum| sum <= 10i64.pow(15)).ok_or_else(|| Fault::NotACount(entry.clone()))?;
        }
        Lowered::default().lower(state, &kind, &mut entries, &mut Shapes::default())
    }

    fn word(&self, fault: &Fault, row: &Row, rows: &[Row], sheet: &Sheet) -> Box<Diagnostic> {
        let kind = match self.values {
            Values::Counts => "confidence",
            Values::Rates => "rates",
            Values::Probabilities | Values::Percent => "",
        };
        let name = |entry: &Entry| self.states[entry.state as usize].clone();
        let worded = word(fault, &Wording { kind, row: Span::default(), place: &|_| Span::default(), name: &name });
        let sum = row.moves.iter().fold(Rational::ZERO, |sum, step| &sum + &step.value.value);
        let is_precise = row.moves.iter().all(|step| step.upper.is_none());
        let state = shown(&self.states[row.state as usize]);
        let (message, help) = match fault {
            Fault::TooMuch(_) | Fault::TooLittle(_) | Fault::AboveOne(_) if is_precise => {
                let sums = match self.values {
                    Values::Percent => format!("{}, not 100%", percent(&sum)),
                    _ => format!("{} ({}), not 1", sum.to_readable(), percent(&sum)),
                };
                (format!("the row of {state} sums to {sums}"), Some(self.ways_out(sum.to_f64(), rows)))
            }
            Fault::NotACount(_) => (
                format!("in the row of {state}, {}", worded.message),
                Some("weights take `--idm` or `--normalize`; shares take another `--values`"),
            ),
            _ => (format!("in the row of {state}, {}", worded.message), None),
        };
        let error = row.place.map_or_else(|| sheet.general(&message), |place| sheet.error(place, &message));
        Box::new(Diagnostic { code: worded.code, help: help.map(Into::into), ..*error })
    }

    fn ways_out(&self, sum: f64, rows: &[Row]) -> &'static str {
        let is_near = |sum: f64, goal: f64| (sum / goal - 1.0).abs() < 0.02;
        let mut columns = vec![0.0; self.states.len()];
        rows.iter().flat_map(|row| &row.moves).for_each(|step| columns[step.to as usize] += step.value.value.to_f64());
        match self.values {
            Values::Probabilities if is_near(sum, 100.0) => "if these are percentages, pass `--values percent`",
            Values::Percent if is_near(sum, 0.01) => "if these are shares of 1, pass `--values probabilities`",
            _ if !is_near(sum, 1.0) && columns.iter().all(|&sum| is_near(sum, 1.0)) => {
                "the columns sum to 1, so transpose the table: a row holds the moves out of one state"
            }
            _ if self.uncertainty.is_some() => {
                "rounding does not explain that: add the missing column, \
                 or divide each row by its sum with `--normalize`"
            }
            _ => {
                "add the column that is missing; or pass `--rounded` to allow for the printed digits, \
                 or `--normalize` to divide each row by its sum"
            }
        }
    }
}

pub fn percent(share: &Rational) -> String {
    let percent = share * &Rational::integer(100);
    percent.to_decimal().map_or_else(|| format!("{}%", percent.to_readable()), |decimal| decimal + "%")
}

fn find_states(names: &[String], states: &[String], sheet: &Sheet) -> Checked<Vec<u32>> {
    let find = |name: &String| {
        let found = states.iter().position(|state| state == canonical(name.trim()));
        found.map(|state| state as u32).ok_or_else(|| {
            let states = states.iter().map(String::as_str);
            sheet.general(format!("there is no state {}", shown(name))).help(match nearest(name, states.clone()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the states are {}", listed(states)),
            })
        })
    };
    let mut found = names.iter().map(find).collect::<Checked<Vec<u32>>>()?;
    found.sort_unstable();
    found.dedup();
    Ok(found)
}

fn drop_diagonal(rows: &mut [Row], notes: &mut Vec<String>) {
    let mut any = false;
    for Row { state, moves, .. } in rows {
        any |= moves.extract_if(.., |step| step.to == *state).any(|step| !step.value.value.is_zero());
    }
    notes.extend(any.then(|| "The diagonal is not used: staying needs no rate.".into()));
}
