//! Closed forms that doubles cannot reach.

use crate::{assert_near, json};

const QUEUE: &str = "const n = 2000
const up = [0.1, 0.2]
const down = 0.4
states q(i: 0..n)
start q(0)
target full = q(n)
q(i) -> { q(i + 1): up, q(i - 1): down if i > 0, q(i): rest }";

#[test]
fn a_finite_time_is_never_infinite() {
    // With r = down / up, the time is about r^(n + 1) / (up (r - 1)^2).
    assert_near(QUEUE, &[], ["1.14813069527e603", "5.85868485930e1204"]);
}

#[test]
fn a_positive_probability_is_never_0() {
    let query = |text| ["-q", text, "--from", "q(1)"];
    assert_near(QUEUE, &query("probability of full avoiding q(0)"), ["2.27582361104e-1204", "8.70980981622e-603"]);
    assert_near(QUEUE, &query("probability of full within 1999"), ["1e-1999", "5.74065347637e-1398"]);
}

#[test]
fn a_fair_walk_needs_only_refined_doubles() {
    let options = ["--const", "n=200000", "--const", "up=0.3", "--const", "down=0.3"];
    assert_near(QUEUE, &options, ["66667000000"; 2]);
    assert_eq!(json("solve", QUEUE, &options)["results"][0]["arithmetic"]["lower"], "doubles");
}

#[test]
fn two_deep_wells_are_solved() {
    let model = "states q(i: -80..80), g\nstart q(0)\ntarget t = g\ncost c { q(0): 1 }\nquery cost c to t
                 q(0) -> { q(1): 0.25, q(-1): 0.25, g: [0.125, 0.5], q(0): rest }
                 q(i) if i != 0 -> { q(max(min(i + i / abs(i), 80), -80)): 0.8, q(i - i / abs(i)): 0.2 }";
    assert_near(model, &[], ["2", "8"]);
    let result = &json("solve", model, &["-q", "time to t"])["results"][0];
    assert!((result["states"][0]["upper"].as_f64().unwrap() / 4f64.powi(80) - 20.0 / 3.0).abs() < 1e-5);
}

#[test]
fn a_remainder_below_the_last_digit_is_kept() {
    assert_near("states a, g\ntarget t = g\na -> { a: [0, 1 - 1e-400], g: rest }", &[], ["1", "1e400"]);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    assert_near(
        "states s(i: 0..300000)\nstart s(300000)\ntarget t = s(0)\ns(i) -> { s(i - 1): [0.25, 0.5], s(i): rest }",
        &[],
        ["600000", "1200000"],
    );
}
