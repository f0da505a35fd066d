use std::io::Read;
use std::process::{Command, Stdio};

use crate::{PUMP, bounds, imcc, json, run};

#[test]
fn every_method_gives_the_same_values() {
    for (method, name) in [("auto", "policy-iteration"), ("pi", "policy-iteration"), ("vi", "value-iteration")] {
        let result = &json("solve", PUMP, &["--method", method])["results"][0];
        assert_eq!((result["method"].as_str(), result["converged"].as_bool()), (Some(name), Some(true)));
        assert!(
            (result["states"][0]["upper"].as_f64().unwrap() / 160.0 - 1.0).abs() <= result["error"].as_f64().unwrap()
        );
    }
}

#[test]
fn the_trace_of_value_iteration_is_the_time_within_each_horizon() {
    let model = "states a, b\ntarget t = b\na -> { b: [0.5, 0.75], a: rest }";
    let trace = &json("solve", model, &["--method", "vi", "--trace"])["results"][0]["trace"]["upper"];
    assert_eq!([0, 1, 2].map(|n| trace[n][0].as_f64().unwrap()), [1.0, 1.5, 1.75]);
}

#[test]
fn policy_iteration_improves_monotonically_and_counts_as_its_authors_do() {
    let model = "states a, b, c\ntarget t = c\na -> { c: [0.1, 0.2], b: rest } | { c: 0.15, a: rest }\nb -> { c: [0.5, 0.9], a: rest }";
    let result = &json("solve", model, &["--method", "pi", "--trace"])["results"][0];
    let iterates: Vec<f64> =
        result["trace"]["upper"].as_array().unwrap().iter().map(|iterate| iterate[0].as_f64().unwrap()).collect();
    assert!(iterates.len() > 1 && iterates.is_sorted_by(|a, b| a < b));
    assert_eq!(result["iterations"]["upper"], iterates.len() - 1);
}

#[test]
fn a_precision_not_reached_prints_what_is_known_and_exits_with_3() {
    let output = imcc(&["solve", "-", "--method", "vi", "--max-iterations", "300", "--format", "json"], PUMP);
    let result = &serde_json::from_str::<serde_json::Value>(&output.out).unwrap()["results"][0];
    let (upper, error) = (result["states"][0]["upper"].as_f64().unwrap(), result["error"].as_f64().unwrap());
    assert!(output.status == 3 && output.err.contains("--max-iterations") && result["converged"] == false);
    assert!(upper < 150.0 && (160.0 - upper) / 160.0 <= error);
}

#[test]
fn wrong_input_exits_with_1_and_wrong_usage_with_2() {
    let cases: [(&[&str], _); 7] = [
        (&["-q", "time to nowhere"], 1),
        (&["--const", "waer=0.1"], 1),
        (&["--const", "wear=2"], 1),
        (&["--from", "good if 1 > 2"], 1),
        (&["--precision", "0"], 2),
        (&["--sweep", "wear=0.1..0.2"], 2),
        (&["--plot", "x.png"], 2),
    ];
    for (options, status) in cases {
        let output = imcc(&[&["solve", "-"], options].concat(), PUMP);
        assert_eq!((output.status, output.out.as_str()), (status, ""), "{options:?}");
    }
}

#[test]
fn a_table_never_rounds_a_probability_to_1() {
    let model =
        "const e = 1e-9\nstates a, yes, no\nstart a\nabsorbing no\na -> { no: e, yes: rest }\nquery probability of yes";
    assert!(run("solve", model, &[]).contains("1 - 1e-9"));
    assert!(run("solve", model, &["--const", "e=1e-40"]).contains("> 0.99999"));
}

#[test]
fn a_long_table_is_shortened_unless_all_is_asked_for() {
    let model = "states s(i: 0..99)\ntarget t = s(0)\ns(i) -> s(i - 1)";
    assert!(run("solve", model, &[]).contains("… 70 more rows; `--all`"));
    assert_eq!(run("solve", model, &["--all"]).lines().count(), 103);
}

#[test]
fn names_stay_text() {
    let model = "states \"=1+1\", \"a,\"\"b\u{1b}\"\ntarget t = \"a,\"\"b\u{1b}\"\n\"=1+1\" -> t";
    assert_eq!(json("solve", model, &[])["results"][0]["states"][1]["state"], "a,\"b\u{1b}");
    let (csv, table) = (run("solve", model, &["--format", "csv"]), run("solve", model, &[]));
    assert!(csv.contains(",'=1+1,1,1,") && csv.contains("\"a,\"\"b") && !(csv + &table).contains('\u{1b}'));
}

#[test]
fn a_sweep_solves_every_combination_in_order() {
    let model =
        "const n = 1\nconst p = 1\nstates s(i: 0..n)\nstart s(n)\ntarget t = s(0)\ns(i) -> { s(i - 1): p, s(i): rest }";
    let found = bounds(model, &["--exact", "--sweep", "n=1..2", "--sweep", "p=1/3,[0.25, 0.5]"]);
    assert_eq!(found, [["3", "3"], ["2", "4"], ["6", "6"], ["4", "8"]]);
    assert!(
        run("solve", model, &["--sweep", "p=0.25..0.5:0.25", "--format", "csv"]).contains("\n0.5,time to t,,s(1),2,2,")
    );
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let model = include_str!("../../examples/walk.imc");
    assert_eq!(
        run("solve", model, &["--threads", "1", "--format", "csv"]),
        run("solve", model, &["--threads", "3", "--format", "csv"])
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_imcc"));
    let mut child = command
        .args(["solve", "examples/walk.imc", "--format", "csv"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let done = child.wait_with_output().unwrap();
    assert!(done.status.success() && done.stderr.is_empty());
}

#[test]
fn completions_know_the_commands() {
    assert!(imcc(&["completions", "bash"], "").out.contains("--max-iterations"));
}
