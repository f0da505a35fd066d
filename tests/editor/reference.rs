//! A snapshot for every code. Together they are `docs/diagnostics.md`.

use imcc::{Code, Severity};

use crate::support::{path, run_in, snapshot};

const INTRODUCTION: &str = "\
# Diagnostics

Every error and warning has a code that never changes. An error stops the input from being used, and
the exit status is 1. A warning points at a likely mistake and stops nothing.
`imcc check --format json` lists both for programs, and [an editor](editors.md) shows them as you type.

This page is generated from `tests/editor/reference.rs`: each example is run, and the test fails if
its output differs. `IMCC_BLESS=1 cargo test --test editor` writes the page anew.
";

struct Example {
    file: &'static str,
    contents: &'static [u8],
    command: &'static str,
}

fn example(code: Code) -> Example {
    let other = |file, contents: &'static str, command| Example { file, contents: contents.as_bytes(), command };
    let model = match code {
        Code::Syntax => "states up, down\nup -> { down = 0.1, up = rest }",
        Code::UnclosedBracket => "states up, down\nup -> { down: [0.1, 0.2], up: rest\ndown -> up",
        Code::NotUtf8 => {
            return Example { file: "model.imc", contents: b"states neuf, us\xe9", command: "check model.imc" };
        }
        Code::UnknownState => "states good, worn\ngood -> { wron: 0.1, good: rest }",
        Code::UnknownConstant => "const wear = 0.1\nstates good, worn\ngood -> { worn: waer, good: rest }",
        Code::UnknownFunction => "const rate = ln(2) / 30",
        Code::UnknownCost => "states up\nabsorbing up\ncost euros { up: 5 }\nquery cost euro within 10",
        Code::UnknownAction => "states up, down\ndown do repair -> up\ncost euros { down do repiar: 120 }",
        Code::DuplicateName => "states up, down\ntarget down = down",
        Code::Cycle => "const stay = 1 - leave\nconst leave = 1 - stay",
        Code::ArgumentCount => "states at(x: 0..3, y: 0..3)\nstart at(0)",
        Code::Type => "states q(n: 0..3)\ntarget busy = q(n) if n",
        Code::Arithmetic => "states q(n: 0..3)\nq(n) -> { q(0): 1 / n, q(3): rest }",
        Code::AmbiguousPercent => "const wear = 0.3 ± 10%",
        Code::ReversedInterval => "const wear = [0.09, 0.04]",
        Code::OutOfRange => "states q(n: 0..9)\ntarget empty = q(0)\nq(n) -> { q(n + 1): 0.4, q(n - 1): rest }",
        Code::Bound => "states up, down\nup -> { down: [5, 10], up: rest }",
        Code::RowSum => "states up, down\nup -> { down: 0.1, up: 0.8 }",
        Code::Parameter => "states up, down\nup -> confidence(95) { down: 3, up: 97 }",
        Code::Constraint => "states up, down\nup -> { down: [0, 0.2], up: rest } where p(down) >= p(up)",
        Code::DuplicateEntry => "states up, down\nup -> { down: 0.1, down: 0.9 }",
        Code::MisplacedRest => "states up, down\nup -> { down: rest, up: rest }",
        Code::DuplicateRow => "states up, down\nup -> down\nup -> up",
        Code::MissingRow => "states good, worn, broken\ntarget failure = broken\ngood -> worn",
        Code::MixedTime => "states up, down\nup -> rates { down: 0.01 }\ndown -> { up: 0.5, down: rest }",
        Code::NegativeCost => "states up\nabsorbing up\ncost euros { up: -5 }",
        Code::Query => "states up, down\nup -> down\nquery time to down discount 0.9",
        Code::Limit => "states at(x: 1..100_000, y: 1..100_000)",
        Code::File => return other("pump.imc", "states up", "check pmup.imc"),
        Code::Format => return other("model.tra", "2 2\n0 1 1\n1 2 1", "solve model.tra"),
        Code::Unsupported => return other("model.drn", "@type: POMDP\n@nr_states\n1\n@model", "solve model.drn"),
        Code::Export => {
            return other(
                "model.imc",
                "states a, b\na -> rates { b: 2 }\nabsorbing b",
                "export model.imc -o model.tra",
            );
        }
        Code::Data => {
            return other("moves.csv", "from,up,down\nup,90,ten\ndown,5,95", "import moves.csv --values counts");
        }
        Code::NoMatch => "states q(n: 0..3)\nq(n) if n > 3 -> q(0)",
        Code::PinnedInterval => "states up, down\nup -> { down: [0.1, 0.3], up: 0.8 }",
        Code::MeantInterval => "states up, down\nup -> { down: 0.1 +- 0.05, up: rest }",
        Code::Unused => "const wear = 0.1\nstates up, down\nup -> { down: 0.1, up: rest }",
        Code::UnreachableTarget => "states up, down\nstart up\ntarget failure = down\nup -> { down: 0, up: rest }",
        _ => panic!("{} needs an example", code.name()),
    };
    other("model.imc", model, "check model.imc")
}

fn entry(code: Code) -> String {
    let (Example { file, contents, command }, folder) = (example(code), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join(file), [contents, b"\n"].concat()).unwrap();
    let ran = run_in(folder.path(), &Vec::from_iter(command.split(' ')), b"");
    let (kind, status) = if code.severity() == Severity::Error { ("error", 1) } else { ("warning", 0) };
    let headings: Vec<&str> = ran.err.lines().filter(|line| line.contains("[imcc::")).collect();
    assert_eq!((ran.status, headings), (status, vec![&*format!("{kind}[{}]", code.name())]), "{}", ran.err);
    let output: Vec<&str> = ran.err.trim_end().lines().map(str::trim_end).collect();
    format!(
        "\n## `{}`\n\n{}\n\n`{file}`:\n\n```text\n{}\n```\n\n`imcc {command}`:\n\n```text\n{}\n```\n",
        code.name(),
        code.summary(),
        String::from_utf8_lossy(contents),
        output.join("\n"),
    )
}

#[test]
fn the_reference_shows_every_code_as_the_binary_words_it() {
    let row = |code: &Code| {
        let (name, kind) = (code.name(), format!("{:?}", code.severity()).to_lowercase());
        format!("| [`{name}`](#{}) | {kind} | {} |\n", name.replace(':', ""), code.summary())
    };
    let table: String = Code::ALL.iter().map(row).collect();
    let entries: String = Code::ALL.iter().map(|&code| entry(code)).collect();
    let page = format!("{INTRODUCTION}\n| Code | Kind | Meaning |\n|---|---|---|\n{table}{entries}");
    snapshot(&path("docs/diagnostics.md"), &page);
}
