//! Models from and to files: `.imc`, PRISM's `.tra` and its companions, Storm's `.drn`, and `.umb`.

mod companions;
mod disk;
mod read;
mod write;

use std::path::Path;

pub(crate) use disk::most_unpacked;
pub use disk::save;

use crate::compile::{Options, Program};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Source};

/// Reads a model from a file. The extension gives the format; any unknown one means `.imc`.
pub fn load(path: &Path, options: &Options) -> Result<Program, Diagnostics> {
    let model = match Format::of(path) {
        Some(Format::Drn) => read::drn(path, options.normalize),
        Some(Format::Tra) => read::tra(path, options.normalize),
        Some(Format::Umb) => read::umb(path, options.normalize),
        Some(Format::Imc) | None => return Program::compile_source(&Source::read(path)?, options),
    };
    Program::from_model(model?, options).map_err(|mut found| {
        for missing in found.0.iter_mut().filter(|diagnostic| diagnostic.code == Code::MissingRow) {
            missing.help = Some("a state that is never left needs a transition to itself".into());
        }
        found
    })
}

/// Writes a model in the format that the extension names, or says why that format cannot hold it.
///
/// The result lists what a reader of the new file should know, such as a name that had to change.
pub fn export(program: &Program, path: &Path) -> Result<Vec<String>, Diagnostics> {
    let gaps = Diagnostics(program.gaps_met_by(program.queries()));
    if gaps.has_errors() {
        return Err(gaps);
    }
    let (format, compression) = (Format::of(path), disk::split_compression(path).1);
    let mut notes = Vec::new();
    let files = match (format, compression) {
        (Some(Format::Imc), None) => vec![(path.into(), write::imc(program)?)],
        (Some(Format::Drn), None) => vec![(path.into(), write::drn(program, &mut notes)?)],
        (Some(Format::Drn), Some("gz")) => vec![(path.into(), disk::pack(write::drn(program, &mut notes)?))],
        (Some(Format::Tra), None) => write::tra(program, path, &mut notes)?,
        (Some(Format::Umb), None) => vec![(path.into(), disk::pack(write::umb(program, &mut notes)?))],
        _ => {
            let error = Diagnostic::general(Code::Export, format!("cannot tell a format from {}", path.display()));
            return Err(error.help("end the name in .imc, .drn, .drn.gz, .tra or .umb").into());
        }
    };
    disk::save_all(files.iter().map(|(path, bytes)| (path.as_path(), &bytes[..])))?;
    Ok(notes)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Imc,
    Drn,
    Tra,
    Umb,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match disk::split_compression(path).0.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "imc" => Some(Self::Imc),
            "drn" => Some(Self::Drn),
            "tra" => Some(Self::Tra),
            "umb" => Some(Self::Umb),
            _ => None,
        }
    }
}

/// `wanted`, or else the first of `wanted_2`, `wanted_3`… that is not taken.
pub(crate) fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    std::iter::once(wanted.to_string()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// `text` without anything that could end a line or steer a terminal.
pub(crate) fn one_line(text: &str) -> String {
    crate::diagnostic::printable(&text.replace(['\n', '\r', '\t', '\u{2028}', '\u{2029}'], " "))
}
