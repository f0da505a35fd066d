//! The arguments that say which model to read.

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use imcc::{Code, Diagnostic, Diagnostics, Options, Program, Source};

#[derive(clap::Args)]
pub struct Input {
    /// A .imc, .drn, .tra or .umb file, or - for .imc text on standard input
    pub model: PathBuf,
    /// Ask this in place of the model's own queries; may be repeated
    #[arg(short = 'q', long = "query", value_name = "QUERY")]
    pub queries: Vec<String>,
    /// Give a constant another value; may be repeated
    #[arg(long = "const", value_name = "NAME=EXPR", value_parser = assignment)]
    constants: Vec<(String, String)>,
    /// In a .drn, .tra or .umb file, divide a coarsely rounded row by its sum
    #[arg(long)]
    normalize: bool,
    /// Use this many threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[arg(skip)]
    piped: OnceLock<Result<Arc<Source>, Box<Diagnostic>>>,
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write the name, `=`, and the value")?;
    Ok((name.trim().trim_matches('"').into(), value.trim().into()))
}

/// The text on standard input.
pub fn piped() -> Result<Arc<Source>, Box<Diagnostic>> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|cause| Diagnostic::general(Code::File, format!("cannot read standard input: {cause}")))?;
    Source::decode("<stdin>", bytes)
}

/// A path that ends in one of the `extensions`.
pub fn with_extension(text: &str, extensions: &[&str]) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    let is_known = path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)));
    if is_known { Ok(path) } else { Err(format!("the name must end in .{}", extensions.join(" or ."))) }
}

impl Input {
    /// Reads the model, with some `more` constants set.
    pub fn load(&self, more: &[(String, String)]) -> Result<Program, Diagnostics> {
        self.start_threads();
        let options = Options {
            constants: [&self.constants, more].concat(),
            queries: self.queries.clone(),
            normalize: self.normalize,
        };
        if self.model.as_os_str() != "-" {
            return imcc::formats::load(&self.model, &options);
        }
        Program::compile_source(&self.piped.get_or_init(piped).clone()?, &options)
    }

    /// Reads a model that has something to be asked.
    pub fn load_with_queries(&self, more: &[(String, String)]) -> Result<Program, Diagnostics> {
        let program = self.load(more)?;
        if program.queries().is_empty() {
            let error =
                Diagnostic::general(Code::Query, "the model has no query and no target, so there is nothing to solve");
            return Err(error
                .help("add `target NAME = STATES` or `query time to STATES`, or pass `-q 'time to STATES'`")
                .into());
        }
        Ok(program)
    }

    pub fn start_threads(&self) {
        // This fails only if the threads are running already.
        let _ = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .stack_size(super::STACK)
            .use_current_thread()
            .build_global();
    }
}
