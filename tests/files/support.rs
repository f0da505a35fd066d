//! A scratch folder in which the real binary runs.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_imcc"));
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    /// The standard output and standard error of a command that succeeds.
    #[track_caller]
    pub fn run(&self, words: &str) -> (String, String) {
        finished(self.command(words).output().unwrap(), 0)
    }

    /// Checks that a command refuses its input with a message that has all these parts.
    #[track_caller]
    pub fn refuses(&self, words: &str, parts: &[&str]) {
        let (out, message) = finished(self.command(words).output().unwrap(), 1);
        assert_eq!(out, "");
        let message = message.split_whitespace().filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
        assert_has(&message, parts);
    }

    /// The exact lower and upper values of a query at the first reported state. `words` start with the model.
    #[track_caller]
    pub fn exact(&self, words: &str, query: &str) -> [String; 2] {
        let output = self.command(&format!("solve {words} --exact --format json")).args(["-q", query]).output();
        let report: Value = serde_json::from_str(&finished(output.unwrap(), 0).0).unwrap();
        ["lower", "upper"].map(|end| report["results"][0]["states"][0][end].as_str().unwrap().into())
    }
}

#[track_caller]
fn finished(output: Output, status: i32) -> (String, String) {
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}{error}");
    (out, error)
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

/// The statements of the model that `imcc import` makes of some data. It must compile without warnings.
#[track_caller]
pub fn imported(data: impl AsRef<[u8]>, options: &str) -> String {
    let (text, _) = Folder::with("data.csv", data).run(&format!("import data.csv {options}"));
    assert_eq!(imcc::Program::compile(&text).unwrap().warnings().to_string(), "");
    let statements = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    statements.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[track_caller]
pub fn import_refuses(data: impl AsRef<[u8]>, options: &str, parts: &[&str]) {
    Folder::with("data.csv", data).refuses(&format!("import data.csv {options}"), parts);
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
