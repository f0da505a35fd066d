use serde_json::json as literal;

use crate::{PUMP, bounds, imcc, json, run};

#[test]
fn a_policy_is_folded_into_ranges() {
    let model = "states s(x: 0..9, y: 0..3), g\ns do stay -> g\ns do go -> g\nquery min cost c to g
                 cost c { s do stay: 1, s(x, y) do go if x < 7 or y == 0: 2 }";
    let rules = [("stay", "s(x, y) if x <= 6"), ("stay", "s(x, 0) if x >= 7"), ("go", "s(x, y) if x >= 7 and y >= 1")];
    assert_eq!(
        json("explain", model, &[])["results"][0]["policy"]["upper"],
        literal!(rules.map(|(action, states)| literal!({ "action": action, "states": states })))
    );
}

#[test]
fn an_infinite_value_has_a_path_to_a_trap() {
    let model = "states a, b, c, d, g\ntarget t = g\na -> { b: [0, 0.5], g: rest }\nb -> c\nc -> d | g\nd -> c";
    assert_eq!(
        json("explain", model, &[])["results"][0]["infinite"],
        literal!({ "lower": null, "upper": { "path": ["a", "b", "c"], "stays_in": ["c", "d"] } })
    );
}

#[test]
fn the_chain_keeps_the_names_and_the_query() {
    let chain = run("explain", PUMP, &["--chain", "upper"]);
    assert!(
        chain.contains("good -> { good: 0.96, worn: 0.04 }") && chain.ends_with("query time to failure\n"),
        "{chain}"
    );
    assert_eq!(bounds(&chain, &["--exact"]), [["160", "160"]]);
}

#[test]
fn the_width_of_a_stiff_answer_splits_exactly() {
    let width =
        &json("explain", include_str!("../../examples/queue.imc"), &["--const", "size=300"])["results"][0]["width"];
    let sum: f64 = width["rows"].as_array().unwrap().iter().map(|row| row["adds"].as_f64().unwrap()).sum();
    assert!((sum / width["total"].as_f64().unwrap() - 1.0).abs() < 1e-5);
}

#[test]
fn a_horizon_has_no_single_chain() {
    assert_eq!(imcc(&["explain", "-", "-q", "time to failure within 3"], PUMP).status, 1);
}

#[test]
fn parts_that_are_listed_add_up_to_the_width() {
    // The two bounds take different actions, and their gaps cancel to nine digits.
    let model = "states a, b, goal, bad\nabsorbing goal, bad\nquery max probability of goal
        a do x -> rates { b: 0.36, goal: [5e-10, 6e-10] }
        a do y -> rates { b: [0.43, 0.48], goal: [0.1, 0.2] }
        b do x -> rates { a: [0.3, 0.4], bad: [0, 4e-10] }";
    for precision in ["1e-6", "1e-15"] {
        let width = &json("explain", model, &["--precision", precision])["results"][0]["width"];
        let (rows, total) = (width["rows"].as_array().unwrap(), width["total"].as_f64().unwrap());
        let sum: f64 = rows.iter().map(|row| row["adds"].as_f64().unwrap()).sum();
        assert!(rows.is_empty() || (sum / total - 1.0).abs() <= 0.01, "{width}");
    }
}
