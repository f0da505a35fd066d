//! `imcc fmt`.

use std::io::Write;
use std::path::{Path, PathBuf};

use imcc::editor::format;
use imcc::{Diagnostics, Source, printable};

use super::{Failure, Outcome};

/// Rewrite models in the canonical style
#[derive(clap::Args)]
pub struct Arguments {
    /// The .imc files, or - to copy standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

impl Arguments {
    pub fn run(self, out: &mut dyn Write) -> Outcome {
        let (mut errors, mut has_failed) = (Diagnostics::default(), false);
        for path in &self.files {
            match self.format(path, out) {
                Ok(()) => {}
                Err(Failure::Input(found)) => {
                    errors.0.extend(found.0);
                    has_failed = true;
                }
                Err(other) => return Err(other),
            }
        }
        if has_failed { Err(errors.into()) } else { Ok(()) }
    }

    fn format(&self, path: &Path, out: &mut dyn Write) -> Outcome {
        let is_piped = path.as_os_str() == "-";
        let source = if is_piped { super::input::piped() } else { Source::read(path) }?;
        let formatted = format(&source)?;
        let is_changed = formatted != source.text();
        if self.check && is_changed {
            writeln!(out, "{} is not formatted", printable(source.name()))?;
            return Err(Diagnostics::default().into());
        }
        if is_piped && !self.check {
            out.write_all(formatted.as_bytes())?;
        } else if is_changed {
            imcc::formats::save(path, formatted.as_bytes())?;
        }
        Ok(())
    }
}
