//! Models from arrays in compressed sparse rows.

use imcc::{Builder, Code, Diagnostic, Diagnostics, Estimate, Program, Rational};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;

/// The fields of the Python class `Recipe`.
#[derive(FromPyObject)]
pub struct Recipe<'py> {
    size: usize,
    names: Option<Vec<String>>,
    /// For each row: its state, its action as an index into `action_names` or else -1, and where its entries start.
    owners: PyReadonlyArray1<'py, i64>,
    actions: PyReadonlyArray1<'py, i64>,
    action_names: Vec<String>,
    starts: PyReadonlyArray1<'py, i64>,
    columns: PyReadonlyArray1<'py, i64>,
    lower: PyReadonlyArray1<'py, f64>,
    upper: PyReadonlyArray1<'py, f64>,
    /// For counts: `shares`, `confidence` or `idm`, with its parameter.
    estimate: Option<(String, f64)>,
    targets: Vec<(String, Vec<u32>)>,
    costs: Vec<(String, Vec<f64>, Vec<f64>)>,
}

/// A double stands for the shortest decimal that gives it, as it would in a file.
fn exact(value: f64) -> Result<Rational, Diagnostics> {
    Rational::from_shortest(value).ok_or_else(|| {
        Diagnostic::general(Code::Bound, format!("an array holds {value}, where a finite number is needed")).into()
    })
}

impl Recipe<'_> {
    pub fn build(&self, python: Python) -> PyResult<Program> {
        let [owners, actions, starts, columns] =
            [self.owners.to_vec()?, self.actions.to_vec()?, self.starts.to_vec()?, self.columns.to_vec()?];
        let (lower, upper) = (self.lower.to_vec()?, self.upper.to_vec()?);
        let Self { size, names, action_names, estimate, targets, costs, .. } = self;
        let build = || {
            let mut builder = names.as_ref().map_or_else(|| Builder::numbered(*size), Builder::named)?;
            let estimate = match estimate.as_ref().map(|(kind, parameter)| (kind.as_str(), *parameter)) {
                Some(("confidence", level)) => Some(Estimate::Confidence(exact(level)?)),
                Some(("idm", strength)) => Some(Estimate::Dirichlet(exact(strength)?)),
                other => other.map(|_| Estimate::Shares),
            };
            let mut row = Vec::new();
            for ((&state, &action), ends) in owners.iter().zip(&actions).zip(starts.windows(2)) {
                let (state, action) =
                    (state as u32, usize::try_from(action).ok().map(|action| action_names[action].as_str()));
                for at in ends[0] as usize..ends[1] as usize {
                    row.push((columns[at] as u32, (exact(lower[at])?, exact(upper[at])?)));
                }
                match &estimate {
                    Some(estimate) => builder.counts(
                        state,
                        action,
                        estimate,
                        row.drain(..).map(|(next, (count, _))| (next, count)),
                    )?,
                    None => builder.intervals(state, action, row.drain(..))?,
                }
            }
            targets.iter().try_for_each(|(name, states)| builder.target(name, states.iter().copied()))?;
            for (name, lower, upper) in costs {
                builder.cost(
                    name,
                    lower.iter().zip(upper).map(|(&low, &high)| Ok((exact(low)?, exact(high)?))).collect::<Result<
                        Vec<_>,
                        Diagnostics,
                    >>(
                    )?,
                )?;
            }
            builder.build()
        };
        python.detach(build).map_err(super::raise)
    }
}
