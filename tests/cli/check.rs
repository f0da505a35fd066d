use serde_json::json as literal;

use crate::{PUMP, imcc, json, run};

#[test]
fn the_reachability_condition_is_about_sets_and_not_edges() {
    let model = "states s, g1, g2\ntarget goal = g1, g2\ns -> { s: [0, 0.5], g1: [0, 0.5], g2: [0, 0.5] }";
    assert_eq!(json("check", model, &[])["reachability"][0]["holds"], true);
    assert!(run("check", PUMP, &[]).contains("holds for the target `failure`"));
}

#[test]
fn a_failing_condition_names_the_states() {
    let model = "states a, b, c, g\ntarget goal = g\nabsorbing c\na -> { b: [0, 0.5], g: rest }\nb -> b | g";
    let expected =
        literal!({ "target": "goal", "holds": false, "stuck": ["b", "c"], "at_risk": ["a"], "cut_off": ["c"] });
    assert_eq!(json("check", model, &[])["reachability"][0], expected);
}

#[test]
fn the_joint_confidence_level_is_reported() {
    assert!(run("check", include_str!("../../examples/disease.imc"), &[]).contains("at least 97%"));
}

#[test]
fn a_row_is_missing_only_where_a_query_goes_on() {
    let model = "states q(n: 0..3)\ntarget full = q(3)\nq(n) -> q(n + 1)";
    assert_eq!(imcc(&["check", "-"], model).status, 0);
    assert!(imcc(&["check", "-", "-q", "time to q(2)"], model).err.contains("at `q(3)`, there is no state `q(4)`"));
}
