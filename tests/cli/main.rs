//! Runs the real binary, a file per feature.

mod check;
mod explain;
mod language;
mod limits;
mod manual;
mod pictures;
mod queries;
mod solve;
mod stiff;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

struct Output {
    status: i32,
    out: String,
    err: String,
}

fn imcc(arguments: &[&str], input: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_imcc"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early does not read its input.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let done = child.wait_with_output().unwrap();
    Output {
        status: done.status.code().unwrap(),
        out: String::from_utf8(done.stdout).unwrap(),
        err: String::from_utf8(done.stderr).unwrap(),
    }
}

/// Runs a command that must succeed on a model given as text.
fn run(command: &str, model: &str, options: &[&str]) -> String {
    let output = imcc(&[&[command, "-"], options].concat(), model);
    assert_eq!(output.status, 0, "{}", output.err);
    output.out
}

fn json(command: &str, model: &str, options: &[&str]) -> Value {
    serde_json::from_str(&run(command, model, &[options, &["--format", "json"]].concat())).unwrap()
}

/// Both bounds at the first reported state of each result, as text.
fn bounds(model: &str, options: &[&str]) -> Vec<[String; 2]> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let results = json("solve", model, options)["results"].take();
    results
        .as_array()
        .unwrap()
        .iter()
        .map(|result| ["lower", "upper"].map(|side| text(&result["states"][0][side])))
        .collect()
}

/// Checks the first result against decimals of any size, to the default precision.
#[track_caller]
fn assert_near(model: &str, options: &[&str], expected: [&str; 2]) {
    for (got, want) in bounds(model, options)[0].iter().zip(expected).filter(|(got, want)| got != want) {
        let size = |text: &str| {
            let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
            digits.parse::<f64>().unwrap().log10() + exponent.parse::<f64>().unwrap()
        };
        assert!((size(got) - size(want)).abs() < 4.4e-7, "{got} is not {want}");
    }
}

const PUMP: &str = include_str!("../../examples/pump.imc");
