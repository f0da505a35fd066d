//! `imcc export`.

use std::path::PathBuf;

use super::input::Input;
use super::{Outcome, terminal};

/// Write a model for PRISM or Storm, or as plain .imc text
#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The file to write: .imc, .drn, .drn.gz, .umb, or .tra with its .lab, .sta, .srew and .trew
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Arguments {
    pub fn run(self, _: &mut dyn std::io::Write) -> Outcome {
        let program = self.input.load(&[])?;
        terminal::report(program.warnings());
        for note in imcc::formats::export(&program, &self.output)? {
            terminal::note(&format!("note: {note}"));
        }
        Ok(())
    }
}
