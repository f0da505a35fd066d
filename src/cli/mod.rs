//! Reads the command line, calls the library, and renders what it gives back.

mod check;
mod csv;
mod explain;
mod export;
mod fmt;
mod graph;
mod import;
mod input;
mod json;
mod lsp;
mod plot;
mod progress;
mod solve;
mod sweep;
mod table;
mod terminal;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use imcc::{Code, Diagnostic, Diagnostics};

/// Proven bounds for Markov chains and decision processes whose probabilities are known only up to
/// intervals or choice sets.
#[derive(Parser)]
#[command(name = "imcc", version, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    Solve(solve::Arguments),
    Check(check::Arguments),
    Explain(explain::Arguments),
    Fmt(fmt::Arguments),
    Graph(graph::Arguments),
    Import(import::Arguments),
    Export(export::Arguments),
    Lsp(lsp::Arguments),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  imcc solve pump.imc
  imcc solve pump.imc -q 'probability of failure within 1..52' --plot risk.svg
  imcc solve queue.imc --sweep N=10,100,1000 --format csv
  imcc explain pump.imc
  imcc import ratings.csv --values counts --target D > ratings.imc

Exit status: 0 done, 1 the input is wrong, 2 the usage is wrong, 3 the precision was not reached.";

/// Why a command did not succeed.
pub enum Failure {
    /// The input is wrong. There may be nothing left to say.
    Input(Diagnostics),
    Imprecise,
    Output(std::io::Error),
}

pub type Outcome = Result<(), Failure>;

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<Box<Diagnostic>> for Failure {
    fn from(diagnostic: Box<Diagnostic>) -> Self {
        Self::Input(diagnostic.into())
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Output(error)
    }
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    // Expressions nest 200 deep, which takes more stack than some systems give the first thread.
    let worker = std::thread::Builder::new().stack_size(STACK).spawn(|| execute(command));
    match worker
        .map_err(Failure::from)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Output(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(Failure::Output(error)) => {
            terminal::report(&Diagnostic::general(Code::File, format!("cannot write the output: {error}")).into());
            ExitCode::FAILURE
        }
        Err(Failure::Input(diagnostics)) => {
            terminal::report(&diagnostics);
            ExitCode::FAILURE
        }
        Err(Failure::Imprecise) => ExitCode::from(3),
    }
}

const STACK: usize = 16 << 20;

fn execute(command: Command) -> Outcome {
    let out: &mut dyn Write = &mut std::io::BufWriter::with_capacity(1 << 16, std::io::stdout());
    let outcome = match command {
        Command::Solve(arguments) => arguments.run(out),
        Command::Check(arguments) => arguments.run(out),
        Command::Explain(arguments) => arguments.run(out),
        Command::Fmt(arguments) => arguments.run(out),
        Command::Graph(arguments) => arguments.run(out),
        Command::Import(arguments) => arguments.run(out),
        Command::Export(arguments) => arguments.run(out),
        Command::Lsp(arguments) => arguments.run(out),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "imcc", &mut script);
            Ok(out.write_all(&script)?)
        }
    };
    outcome.and(out.flush().map_err(Failure::from))
}
