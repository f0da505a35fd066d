use crate::{PUMP, assert_near, bounds, imcc, run};

#[test]
fn a_curve_is_one_table_with_a_result_per_horizon() {
    let (model, query) = ("states a, g\nstart a\na -> { g: [0.25, 0.5], a: rest }", "probability of g within 0..2");
    assert_eq!(bounds(model, &["-q", query, "--exact"]), [["0", "0"], ["1/4", "1/2"], ["7/16", "3/4"]]);
    assert_eq!(run("solve", model, &["-q", query]).matches("lower").count(), 1);
}

#[test]
fn a_huge_horizon_ends_once_the_rest_does_not_matter() {
    assert_near(PUMP, &["-q", "time to failure within 1e15"], ["13", "160"]);
}

#[test]
fn a_huge_horizon_that_matters_meets_the_budget() {
    let output = imcc(&["solve", "-", "-q", "time to g within 1e15"], "states a, g\nabsorbing a");
    assert!(output.status == 3 && output.err.contains("--budget") && output.out.contains("NOT CONVERGED"));
}

#[test]
fn a_wide_constrained_row_needs_no_vertices() {
    let constraints: Vec<String> = (1..=10).map(|i| format!("p(s({i})) <= p(s({}))", i + 20)).collect();
    let model = format!(
        "states s(i: 0..30), hub\nstart hub\ntarget t = s(0)\ns(i) -> s(i - 1)\nhub -> {{ s(i): [0, 0.1] for i in 1..30 }} where {}",
        constraints.join(" and ")
    );
    // At the low end, 1 to 3 come with 21 to 23 and cost what 11 to 13 do; the last tenth costs 14.
    assert_eq!(bounds(&model, &["--exact"]), [["66/5", "53/2"]]);
    assert_near(&model, &[], ["13.2", "26.5"]);
}

#[test]
fn confidence_rows_are_clopper_pearson_intervals() {
    // With nothing seen in n trials, the upper limit p has (1 - p)^n = 0.05 / 4.
    let model = "states a, g\na -> confidence(95%) { a: 1e12, g: 0 }\nquery time to g";
    assert_near(model, &[], [&(-1e12 / 0.0125f64.ln()).to_string(), "inf"]);
}

#[test]
fn steps_are_refused_for_rates() {
    for query in ["time to b within 3", "quantile 0.5 of time to b"] {
        assert!(imcc(&["solve", "-", "-q", query], "states a, b\na -> rates { b: 2 }").err.contains("no steps"));
    }
}

#[test]
fn a_maximiser_finds_a_cost_that_a_first_policy_would_never_meet() {
    let model = "states q(n: 0..6)\nstart q(3)\ncost c { q(0): 1 }\nq(n) do left -> q(max(n - 1, 0))\nq(n) do right -> q(min(n + 1, 6))";
    assert_near(model, &["-q", "max cost c discount 0.9"], ["7.29"; 2]);
    assert_eq!(bounds(model, &["-q", "max cost c discount 0.9", "--exact"]), [["729/100"; 2]]);
}
