//! `imcc solve`.

use std::io::Write;

use imcc::{Answer, Diagnostics, Names, Settings, Stop};
use rayon::prelude::*;

use super::input::Input;
use super::sweep::{Sweep, combinations};
use super::{Failure, Outcome, progress, terminal};

/// Give proven lower and upper values for each query
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    effort: Effort,
    /// How to solve
    #[arg(long, value_enum, default_value_t = Method::Auto)]
    method: Method,
    /// Give fractions
    #[arg(long)]
    exact: bool,
    /// Stop each component after this many iterations
    #[arg(long, value_name = "N")]
    max_iterations: Option<u64>,
    /// Show the iterates
    #[arg(long)]
    trace: bool,
    /// Solve for each value: NAME=A..B, NAME=A..B:STEP or NAME=X,Y,Z; may be repeated
    #[arg(long = "sweep", value_name = "NAME=VALUES")]
    sweeps: Vec<Sweep>,
    /// Draw the results too
    #[arg(long, value_name = "FILE.svg", value_parser = |text: &str| super::input::with_extension(text, &["svg"]))]
    plot: Option<std::path::PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

/// What to report, and how hard to try.
#[derive(clap::Args)]
pub struct Effort {
    /// Report every state, and do not shorten the table
    #[arg(long, conflicts_with = "from")]
    all: bool,
    /// Report these states in place of the start set
    #[arg(long, value_name = "SET")]
    from: Option<String>,
    /// The relative error to prove, down to 1e-15
    #[arg(long, default_value = "1e-6", value_parser = precision)]
    precision: f64,
    /// Allow this many times the standard budget of work
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = factor)]
    budget: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Whatever is fastest for each component
    Auto,
    /// Policy iteration
    Pi,
    /// Value iteration
    Vi,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Csv,
}

fn precision(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (Settings::FINEST..1.0).contains(value))
        .ok_or("it is a number from 1e-15 up to 1; `--exact` goes further")
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value| value > 0.0).ok_or("it is a number above 0")
}

/// The answers for one set of values of the swept constants.
pub struct Run {
    pub constants: Vec<(String, String)>,
    pub names: Names,
    pub transitions: usize,
    /// For each query, whether it is a probability, and its answer for each horizon.
    pub results: Vec<(bool, Vec<Answer>)>,
    warnings: Diagnostics,
}

impl Run {
    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.results.iter().flat_map(|(_, answers)| answers)
    }
}

impl Effort {
    pub fn settings(&self, program: &imcc::Program, rest: &Settings) -> Result<Settings, Diagnostics> {
        let every = self.all.then(|| (0..program.model().state_count() as u32).collect());
        let states = self.from.as_ref().map(|set| program.states(set)).transpose()?.or(every);
        if self.from.is_some() && states.as_ref().is_some_and(Vec::is_empty) {
            return Err(imcc::Diagnostic::general(imcc::Code::Query, "`--from` matches no state")
                .help("check its indices against the declared ranges")
                .into());
        }
        Ok(Settings { states, precision: self.precision, budget: self.budget, ..rest.clone() })
    }

    /// Whether the user has asked for these very states, so that none may be left out.
    pub fn is_explicit(&self) -> bool {
        self.all || self.from.is_some()
    }
}

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let method =
            [imcc::Method::Auto, imcc::Method::PolicyIteration, imcc::Method::ValueIteration][self.method as usize];
        let settings = Settings {
            method,
            exact: self.exact,
            max_iterations: self.max_iterations,
            trace: self.trace,
            ..Settings::default()
        };
        let points = combinations(&self.sweeps)?;
        self.input.start_threads();
        let runs: Vec<_> = progress::showing(&settings.monitor, || match &points[..] {
            [only] => vec![self.solve(only, &settings)],
            _ => points.par_iter().map(|constants| self.solve(constants, &settings)).collect(),
        });
        let noted = runs.into_iter().zip(&points).map(|(run, constants)| {
            run.inspect_err(|_| {
                constants.iter().for_each(|(name, value)| terminal::note(&format!("with {name} = {value}:")))
            })
        });
        let runs: Vec<Run> = noted.collect::<Result<_, _>>()?;
        terminal::report(&runs[0].warnings);
        self.plot.iter().try_for_each(|path| imcc::formats::save(path, super::plot::draw(&runs).as_bytes()))?;
        match self.format {
            Format::Table => super::table::write(&runs, self.effort.precision, self.effort.is_explicit(), out)?,
            Format::Json => super::json::write(&runs, out)?,
            Format::Csv => super::csv::write(&runs, out)?,
        }
        out.flush()?;
        self.advise(runs.iter().flat_map(Run::answers))
    }

    fn solve(&self, constants: &[(String, String)], settings: &Settings) -> Result<Run, Diagnostics> {
        let program = self.input.load_with_queries(constants)?;
        let (settings, queries) = (self.effort.settings(&program, settings)?, program.queries().to_vec());
        let (warnings, model) = (program.warnings().clone(), program.into_model());
        let results = queries.iter().map(|query| Ok((query.is_probability(), imcc::solve(&model, query, &settings)?)));
        let results = results.collect::<Result<_, Diagnostics>>()?;
        Ok(Run {
            constants: constants.to_vec(),
            names: model.names(),
            transitions: model.transition_count(),
            results,
            warnings,
        })
    }

    fn advise<'a>(&self, answers: impl Iterator<Item = &'a Answer>) -> Outcome {
        let other_way = match self.method {
            _ if self.exact => ", or leave out `--exact`",
            Method::Vi => ", or use `--method auto`",
            _ => ", or ask for less: a looser `--precision`, a shorter horizon, fewer states",
        };
        require_precision(answers, other_way)
    }
}

/// Says what fell short of the precision, and what would help.
pub fn require_precision<'a>(mut answers: impl Iterator<Item = &'a Answer>, other_way: &str) -> Outcome {
    let Some((answer, stop)) = answers.find_map(|answer| Some((answer, answer.stop?))) else { return Ok(()) };
    let help = match stop {
        Stop::Iterations => "raise `--max-iterations`",
        Stop::Budget | Stop::Cancelled => "raise `--budget`",
        Stop::Memory(_) => "use a machine with more memory",
    };
    terminal::note(&format!("`{}` did not reach the precision: {stop}\nhelp: {help}{other_way}", answer.query));
    Err(Failure::Imprecise)
}
