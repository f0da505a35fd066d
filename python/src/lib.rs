//! The native half of the Python package. `imcc/__init__.py` has the interface that users see.

mod arrays;

use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use imcc::{Answer, Bound, Diagnostic, Diagnostics, Method, Monitor, Options, Program, Settings, Side, Source, Style};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::import_exception!(imcc._errors, ModelError);

type Found = (&'static str, String, Option<String>, Option<usize>, Option<usize>);

fn found(diagnostic: &Diagnostic) -> Found {
    let place = diagnostic.source.as_ref().map(|_| diagnostic.positions().0);
    (
        diagnostic.code.name(),
        diagnostic.message.clone(),
        diagnostic.help.clone(),
        place.map(|place| place.line),
        place.map(|place| place.column),
    )
}

fn raise(mut diagnostics: Diagnostics) -> PyErr {
    diagnostics.0.retain(Diagnostic::is_error);
    let all: Vec<Found> = diagnostics.0.iter().map(found).collect();
    diagnostics.0.truncate(20);
    ModelError::new_err((diagnostics.render(Style::Plain), all))
}

/// Runs `work` on a thread of its own, without the interpreter's lock, and cancels it on Ctrl-C.
fn interruptibly<T: Send>(
    python: Python,
    monitor: &Monitor,
    work: impl Send + FnOnce() -> Result<T, Diagnostics>,
) -> PyResult<T> {
    python.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = channel();
            std::thread::Builder::new()
                .stack_size(16 << 20)
                .spawn_scoped(scope, move || sender.send(work()).is_ok())?;
            loop {
                match receiver.recv_timeout(Duration::from_millis(50)) {
                    Ok(result) => return result.map_err(raise),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|python| python.check_signals()).inspect_err(|_| monitor.cancel())?
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(pyo3::exceptions::PyRuntimeError::new_err("the solver failed"));
                    }
                }
            }
        })
    })
}

/// The fields of the Python class `Request`.
#[derive(FromPyObject)]
struct Request {
    query: String,
    states: Option<String>,
    all_states: bool,
    method: String,
    precision: f64,
    exact: bool,
    max_iterations: Option<u64>,
    budget: f64,
}

#[pyclass(frozen)]
struct Core(Program);

impl Core {
    fn settings(&self, request: &Request) -> PyResult<Settings> {
        let method = match request.method.as_str() {
            "auto" => Method::Auto,
            "pi" => Method::PolicyIteration,
            "vi" => Method::ValueIteration,
            other => return Err(PyValueError::new_err(format!("the method is 'auto', 'pi' or 'vi', not {other:?}"))),
        };
        let every = request.all_states.then(|| (0..self.0.model().state_count() as u32).collect());
        let states = request.states.as_ref().map(|set| self.0.states(set)).transpose().map_err(raise)?.or(every);
        let &Request { precision, exact, max_iterations, budget, .. } = request;
        Ok(Settings { method, precision, exact, max_iterations, budget, states, ..Settings::default() })
    }
}

#[pymethods]
impl Core {
    #[staticmethod]
    fn compile(python: Python, text: String, constants: Vec<(String, String)>, queries: Vec<String>) -> PyResult<Self> {
        let options = Options { constants, queries, normalize: false };
        interruptibly(python, &Monitor::default(), || {
            Program::compile_source(&Source::new("<text>", text), &options).map(Self)
        })
    }

    #[staticmethod]
    fn load(
        python: Python,
        path: PathBuf,
        constants: Vec<(String, String)>,
        queries: Vec<String>,
        normalize: bool,
    ) -> PyResult<Self> {
        interruptibly(python, &Monitor::default(), || {
            imcc::formats::load(&path, &Options { constants, queries, normalize }).map(Self)
        })
    }

    #[staticmethod]
    fn build(python: Python, recipe: arrays::Recipe) -> PyResult<Self> {
        recipe.build(python).map(Self)
    }

    fn size(&self) -> (usize, usize) {
        (self.0.model().state_count(), self.0.model().transition_count())
    }

    fn queries(&self) -> Vec<&str> {
        self.0.queries().iter().map(imcc::Query::text).collect()
    }

    fn warnings(&self) -> Vec<Found> {
        self.0.warnings().0.iter().map(found).collect()
    }

    fn names(&self, states: Vec<u32>) -> Vec<String> {
        let model = self.0.model();
        states
            .into_iter()
            .filter(|&state| (state as usize) < model.state_count())
            .map(|state| model.state_name(state))
            .collect()
    }

    fn solve<'py>(&self, python: Python<'py>, request: Request) -> PyResult<Vec<Fields<'py>>> {
        let settings = self.settings(&request)?;
        let answers = interruptibly(python, &settings.monitor, || {
            imcc::solve(self.0.model(), &self.0.query(&request.query)?, &settings)
        })?;
        answers.iter().map(|answer| fields(python, answer)).collect()
    }

    /// For each bound, the states that have several actions, each with the one that it takes.
    fn policy(&self, python: Python, request: Request) -> PyResult<[Vec<(String, String)>; 2]> {
        let (settings, model) = (self.settings(&request)?, self.0.model());
        interruptibly(python, &settings.monitor, || {
            let query = self.0.query(&request.query)?;
            let explanation = imcc::explain(&self.0, &query, &settings)?;
            if let Some(stop) = explanation.answer.stop {
                return Err(Diagnostic::general(imcc::Code::Query, format!("no policy was found: {stop}")).into());
            }
            let policy = |bound| {
                (0..model.state_count() as u32)
                    .filter_map(|state| Some((model.state_name(state), explanation.action(bound, state)?)))
                    .collect()
            };
            Ok([Bound::Lower, Bound::Upper].map(policy))
        })
    }

    fn text(&self) -> Option<&str> {
        self.0.text()
    }

    fn export(&self, python: Python, path: PathBuf) -> PyResult<Vec<String>> {
        python.detach(|| imcc::formats::export(&self.0, &path)).map_err(raise)
    }
}

type Fields<'py> = pyo3::Bound<'py, PyDict>;

fn fields<'py>(python: Python<'py>, answer: &Answer) -> PyResult<Fields<'py>> {
    let fields = PyDict::new(python);
    fields.set_item("query", &answer.query)?;
    fields.set_item("horizon", answer.horizon)?;
    fields.set_item("error", answer.error)?;
    fields.set_item("seconds", answer.seconds)?;
    fields.set_item("iterations", (answer.lower.iterations(), answer.upper.iterations()))?;
    fields.set_item("stop", answer.stop.map(|stop| stop.to_string()))?;
    fields.set_item("numbers", PyArray1::from_slice(python, &answer.states))?;
    let fits = |side: &Side| side.fractions.is_empty() && side.values.iter().all(|value| value.as_f64().is_some());
    let are_doubles = fits(&answer.lower) && fits(&answer.upper);
    for (name, side) in [("lower", &answer.lower), ("upper", &answer.upper)] {
        match are_doubles {
            true => {
                fields.set_item(name, PyArray1::from_iter(python, side.values.iter().map(|value| value.to_f64())))?
            }
            false => fields.set_item(name, (0..side.values.len()).map(|at| side.text(at)).collect::<Vec<_>>())?,
        }
    }
    Ok(fields)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::Core;
}
