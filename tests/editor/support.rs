//! Running the binary, finding models, and comparing with snapshots.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const PUMP: &str = "\
const wear = [0.1, 0.25]
states good, worn, broken
target failure = broken
good -> { worn: wear, good: rest }
worn -> broken
";

pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

pub fn imcc() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_imcc"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run_in(folder: &Path, arguments: &[&str], input: &[u8]) -> Run {
    let mut child = imcc().current_dir(folder).args(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn run(arguments: &[&str], input: &str) -> Run {
    run_in(&path(""), arguments, input.as_bytes())
}

/// A path from the root of the repository.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// The `.imc` files of a folder, in order.
pub fn models(folder: &str) -> Vec<PathBuf> {
    let mut files: Vec<_> = std::fs::read_dir(path(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "imc"));
    files.sort();
    assert!(!files.is_empty(), "{folder} has no models");
    files
}

pub fn read(file: &Path) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// Expects `file` to hold `actual`. With `IMCC_BLESS` set, writes it there.
#[track_caller]
pub fn snapshot(file: &Path, actual: &str) {
    if std::env::var_os("IMCC_BLESS").is_some() {
        std::fs::write(file, actual).unwrap();
    }
    let stored = std::fs::read_to_string(file).unwrap_or_default().replace("\r\n", "\n");
    let change = stored.lines().zip(actual.lines()).find(|(stored, actual)| stored != actual);
    assert!(
        stored == actual,
        "{} is stale, first at {change:#?}; `IMCC_BLESS=1 cargo test --test editor` renews it",
        file.display()
    );
}
